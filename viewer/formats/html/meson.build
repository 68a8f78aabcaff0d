html_sources = import('gnome').compile_resources(
  'page-resources',
  'page/resources.xml',
  source_dir: 'page',
  c_name: 'prof_page',
  extra_args: '--internal',
)
