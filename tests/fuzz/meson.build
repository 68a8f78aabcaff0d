# Every build compiles these, so that the linters see them. Only tests/fuzz/run links the targets.
fuzz_dep = declare_dependency(
  link_with: static_library(
    'fuzz',
    'decoders.c',
    'explore.c',
    'folder.c',
    'parts.c',
    dependencies: formats_dep,
  ),
  dependencies: formats_dep,
)

executable('fuzz-seed', 'seed.c', dependencies: fuzz_dep)
executable('fuzz-victim', 'victim.c', dependencies: prof_dep)

foreach name : ['packets', 'mapping', 'control', 'foreign']
  if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
    executable(
      'fuzz-' + name,
      name + '.c',
      objects: name == 'control' ? libprof.extract_all_objects(recursive: false) : [],
      dependencies: fuzz_dep,
      link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=prof_decoder_new,--wrap=prof_decoder_free'],
    )
  else
    static_library('fuzz-' + name, name + '.c', dependencies: fuzz_dep)
  endif
endforeach
