subdir('html')

formats_dependencies = [view_dep, dependency('yajl')]
formats_dep = declare_dependency(
  link_with: static_library(
    'formats',
    'builder.c',
    'chrome/events.c',
    'chrome/flaws.c',
    'chrome/names.c',
    'chrome/object.c',
    'chrome/pairs.c',
    'chrome/reader.c',
    'chrome/times.c',
    'chrome/writer.c',
    'csv.c',
    'easy/bridge.c',
    'easy/reader.c',
    'easy/writer.c',
    'export.c',
    'html/payload.c',
    'html/rows.c',
    'html/writer.c',
    'import.c',
    'importer.c',
    'input.c',
    'json.c',
    'sorter.c',
    'texts.c',
    html_sources,
    dependencies: formats_dependencies,
  ),
  dependencies: formats_dependencies,
)
