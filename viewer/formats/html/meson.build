script = custom_target(
  'bundle.js',
  input: 'page/main.js',
  output: 'bundle.js',
  depfile: 'bundle.js.d',
  command: [import('python').find_installation(), files('bundle.py'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
)
html_sources = import('gnome').compile_resources(
  'page-resources',
  'page/resources.xml',
  source_dir: 'page',
  dependencies: script,
  c_name: 'prof_page',
  extra_args: '--internal',
)
