example_dependencies = [prof_dep, dependency('threads'), math]
flock = executable('flock', 'flock.c', 'jobs.c', dependencies: example_dependencies)
squeeze = executable(
  'squeeze',
  'squeeze.c',
  'jobs.c',
  dependencies: example_dependencies + dependency('libzstd'),
)
fibers = executable('fibers', 'fibers.c', dependencies: example_dependencies)

lua = dependency('lua5.4', 'lua', version: '>= 5.4', required: get_option('tests'))
script = lua.found() ? executable('script', 'script.c', dependencies: [prof_dep, lua]) : []
