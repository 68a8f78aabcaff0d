# As users build them: optimised, and with no frame pointers.
as_shipped = {
  'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'],
  'include_directories': test_includes,
}
causes_programs = [
  libprof_causes,
  executable('without-perf', 'without_perf.c', kwargs: as_shipped),
  executable('stacks', 'stacks.cpp', dependencies: [threads, dependency('dl')], kwargs: as_shipped),
  shared_module('plug-in', 'plug_in.c', kwargs: as_shipped),
]
test(
  'demo',
  find_program('demo_test.sh'),
  suite: 'core',
  kwargs: test_options + {'depends': [prof_cli, flock, causes_programs]},
)
if get_option('b_sanitize') == 'none'
  causes_programs += executable('hitches', 'hitches.c', dependencies: [prof_dep, threads], kwargs: as_shipped)
  foreach name : ['why', 'stacks', 'symbols']
    test(
      name,
      find_program(name + '_test.sh'),
      kwargs: test_options + {'depends': [prof_cli, flock, causes_programs]},
    )
  endforeach
endif
