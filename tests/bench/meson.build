executable('cost', 'cost.c', 'bench.c', dependencies: [prof_dep, libprof_common_dep])
executable('write', 'write.c', 'jitter.c', 'bench.c', dependencies: prof_dep)
executable('open', 'open.c', 'bench.c', dependencies: draw_dep)
