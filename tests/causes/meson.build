# As users build them: optimised, and with no frame pointers.
as_shipped = {
  'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'],
  'include_directories': test_includes,
}
causes_programs = [
  libprof_causes,
  executable('without-perf', 'without_perf.c', kwargs: as_shipped),
  shared_module('plug-in', 'plug_in.c', kwargs: as_shipped),
]
if get_option('b_sanitize') == 'none'
  causes_programs += executable('hitches', 'hitches.c', dependencies: [prof_dep, threads], kwargs: as_shipped)
endif
test(
  'causes-formats',
  find_program('formats_test.sh'),
  suite: 'tools',
  kwargs: test_options + {'depends': [prof_cli, causes_programs]},
)
