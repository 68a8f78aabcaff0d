# These programs are optimised whatever the build is, since the tests count on their tail calls.
optimised = {'override_options': ['optimization=2', 'b_sanitize=none']}
executable('plain', 'plain.c', 'shapes.S', dependencies: dependency('threads'), kwargs: optimised)
executable('throwing', 'throwing.cpp', dependencies: dependency('threads'), kwargs: optimised)
test('patching', find_program('patching_test.sh'), kwargs: test_options)

executable(
  'unwinding',
  'unwinding.cpp',
  dependencies: [dependency('threads'), dependency('dl')],
  export_dynamic: true,
  kwargs: optimised,
)
test('unwinders', find_program('unwinders_test.sh'), kwargs: sampling_options)

switching_test = executable('switching_test', 'switching_test.c', dependencies: support_dep)
test('switching', switching_test, kwargs: test_options)

yaml = dependency('yaml-cpp', required: false)
if yaml.found()
  executable('yaml-reader', 'yaml_reader.cpp', dependencies: yaml, kwargs: optimised)
endif
test('programs', find_program('programs_test.sh'), kwargs: sampling_options)
test('servers', find_program('servers_test.sh'), kwargs: sampling_options)
