# The function tracer, on libprof's public API. It is always a shared library, to be preloaded.
trace_option = get_option('trace').require(
  host_machine.system() == 'linux' and host_machine.cpu_family() == 'x86_64' and has_shared,
  error_message: 'tracing takes x86-64 Linux and a shared libprof',
)
trace_dependencies = [
  dependency('libdw', required: trace_option),
  dependency('libelf', required: trace_option),
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: trace_option),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h', required: trace_option),
]
has_trace = true
foreach dependency : trace_dependencies
  has_trace = has_trace and dependency.found()
endforeach
if not has_trace
  subdir_done()
endif

trace_calls = static_library(
  'prof-trace-calls',
  'calls.c',
  c_args: plain_register_args,
  include_directories: libprof_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
libprof_trace = shared_library(
  'prof-trace',
  'compiled.c',
  'decode.c',
  'files.c',
  'function.c',
  'glue.S',
  'jumps.c',
  'lines.c',
  'module.c',
  'pages.c',
  'patch.c',
  'requests.c',
  'rules.c',
  'slots.c',
  'starts.c',
  'symbols.c',
  'tracer.c',
  link_whole: trace_calls,
  dependencies: [prof_dep, libprof_common_dep, trace_dependencies],
  gnu_symbol_visibility: 'hidden',
  link_args: libprof_link_args + '-Wl,--exclude-libs,libiberty.a',
  install_rpath: '$ORIGIN',
  install: true,
)
