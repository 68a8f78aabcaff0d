viewer_includes = include_directories('.')

capture_dependencies = [
  libprof_common_dep,
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('libxxhash', version: '>= 0.8'),
  math,
]
if get_option('self_profile')
  capture_dependencies += declare_dependency(
    dependencies: prof_dep,
    compile_args: '-DPROF_SELF_PROFILE',
  )
endif
capture_dep = declare_dependency(
  link_with: static_library(
    'capture',
    'capture/bookmarks.c',
    'capture/capture.c',
    'capture/color.c',
    'capture/counters.c',
    'capture/describe.c',
    'capture/error.c',
    'capture/file.c',
    'capture/index/apply.c',
    'capture/index/census.c',
    'capture/index/chapters.c',
    'capture/index/decoder.c',
    'capture/index/details.c',
    'capture/index/digest.c',
    'capture/index/guard.c',
    'capture/index/indexer.c',
    'capture/index/lane.c',
    'capture/index/shelf.c',
    'capture/index/stats.c',
    'capture/index/store.c',
    'capture/index/summary.c',
    'capture/live/connection.c',
    'capture/live/parts.c',
    'capture/live/programs.c',
    'capture/live/recovery.c',
    'capture/live/tracing.c',
    'capture/presets.c',
    'capture/progress.c',
    'capture/compare/delays.c',
    'capture/compare/diff.c',
    'capture/compare/interval.c',
    'capture/compare/measure.c',
    'capture/compare/table.c',
    'capture/query/facts.c',
    'capture/query/frames.c',
    'capture/query/gpu.c',
    'capture/query/matcher.c',
    'capture/query/pick.c',
    'capture/query/query.c',
    'capture/query/scan.c',
    'capture/query/scope.c',
    'capture/query/search.c',
    'capture/query/switches.c',
    'capture/query/typical.c',
    'capture/query/walk.c',
    'capture/report/callers.c',
    'capture/report/counters.c',
    'capture/report/dossier.c',
    'capture/report/explain.c',
    'capture/report/ledger.c',
    'capture/report/listing.c',
    'capture/report/lists.c',
    'capture/report/report.c',
    'capture/report/series.c',
    'capture/report/sheet.c',
    'capture/report/spread.c',
    'capture/report/tallies.c',
    'capture/report/text.c',
    'capture/report/tree.c',
    'capture/sample.c',
    'capture/sources.c',
    'capture/words.c',
    'capture/write/save.c',
    'capture/write/splice.c',
    'capture/write/transfer.c',
    'capture/write/writer.c',
    dependencies: capture_dependencies,
  ),
  include_directories: viewer_includes,
  dependencies: capture_dependencies,
)

subdir('convert/html')
convert_dependencies = [capture_dep, dependency('yajl')]
convert_dep = declare_dependency(
  link_with: static_library(
    'convert',
    'convert/builder.c',
    'convert/chrome/events.c',
    'convert/chrome/flaws.c',
    'convert/chrome/names.c',
    'convert/chrome/object.c',
    'convert/chrome/pairs.c',
    'convert/chrome/reader.c',
    'convert/chrome/times.c',
    'convert/chrome/writer.c',
    'convert/csv.c',
    'convert/easy/bridge.c',
    'convert/easy/reader.c',
    'convert/easy/writer.c',
    'convert/export.c',
    'convert/html/payload.c',
    'convert/html/rows.c',
    'convert/html/writer.c',
    'convert/import.c',
    'convert/input.c',
    'convert/json.c',
    'convert/sorter.c',
    'convert/texts.c',
    html_sources,
    dependencies: convert_dependencies,
  ),
  dependencies: convert_dependencies,
)

draw_dependencies = [capture_dep, dependency('pangocairo'), dependency('cairo-svg')]
draw_dep = declare_dependency(
  link_with: static_library(
    'draw',
    'draw/bands.c',
    'draw/boxes.c',
    'draw/cells.c',
    'draw/charts.c',
    'draw/flame.c',
    'draw/headers.c',
    'draw/layout.c',
    'draw/links.c',
    'draw/markers.c',
    'draw/marks.c',
    'draw/overview.c',
    'draw/painter.c',
    'draw/picture.c',
    'draw/plot.c',
    'draw/rows.c',
    'draw/ruler.c',
    'draw/scene.c',
    'draw/text.c',
    'draw/timeline.c',
    'draw/view.c',
    dependencies: draw_dependencies,
  ),
  dependencies: draw_dependencies,
)

# So that the installation can move. A folder is relative unless it is outside the prefix.
libdir_from_bindir = get_option('libdir')
bindir = get_option('bindir')
if bindir.startswith('/') or libdir_from_bindir.startswith('/')
  bindir = get_option('prefix') / bindir
  libdir_from_bindir = get_option('prefix') / libdir_from_bindir
endif
foreach step : bindir.split('/')
  libdir_from_bindir = '../' + libdir_from_bindir
endforeach

prof_cli = executable(
  'prof',
  'cli/broker.c',
  'cli/capture.c',
  'cli/cut.c',
  'cli/diff.c',
  'cli/dump.c',
  'cli/export.c',
  'cli/info.c',
  'cli/keeper.c',
  'cli/list.c',
  'cli/listing.c',
  'cli/main.c',
  'cli/merge.c',
  'cli/record.c',
  'cli/render.c',
  'cli/scope.c',
  'cli/stats.c',
  'cli/terminal.c',
  'cli/trace.c',
  c_args: '-DPROF_LIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  dependencies: [draw_dep, convert_dep],
  install: true,
)

gtk = dependency('gtk4', version: '>= 4.8', required: get_option('gui'))
adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'))
sourceview = dependency('gtksourceview-5', version: '>= 5.6', required: get_option('gui'))
has_gui = gtk.found() and adwaita.found() and sourceview.found()
if has_gui
  # Newer versions would warn of calls that the oldest we support has no successor for.
  gtk = declare_dependency(
    dependencies: gtk,
    compile_args: '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  )
  adwaita = declare_dependency(
    dependencies: adwaita,
    compile_args: '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  )
  subdir('gui')
endif

subdir('package')
