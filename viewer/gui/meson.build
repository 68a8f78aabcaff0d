gui_resources = import('gnome').compile_resources(
  'resources',
  'ui/resources.xml',
  source_dir: 'ui',
  c_name: 'prof',
  extra_args: '--manual-register',
)

gui_dependencies = [draw_dep, gtk, adwaita]
gui_dep = declare_dependency(
  link_with: static_library(
    'gui',
    'application.c',
    'capture-page.c',
    'card.c',
    'dialogs.c',
    'overview.c',
    'pane.c',
    'positions.c',
    'session.c',
    'start-page.c',
    'table.c',
    'timeline.c',
    'viewport.c',
    'window.c',
    gui_resources,
    dependencies: gui_dependencies,
  ),
  dependencies: gui_dependencies,
)

prof_viewer = executable('prof-viewer', 'main.c', dependencies: gui_dep, install: true)
