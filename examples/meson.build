example_dependencies = [prof_dep, dependency('threads'), math]
flock = executable('flock', 'flock.c', 'jobs.c', dependencies: example_dependencies)
squeeze = executable(
  'squeeze',
  'squeeze.c',
  'jobs.c',
  dependencies: example_dependencies + dependency('libzstd'),
)
