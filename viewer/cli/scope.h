/* The options by which several commands choose a part of a capture. */
#pragma once

#include "cli/command.h"
#include "reader/query/scope.h"
#include "view/presets.h"

/* --from, --to and --frame; --thread, --section, --match and its like; --preset; --budget. */
extern const GOptionEntry prof_range_options[], prof_filter_options[], prof_preset_options[],
    prof_budget_options[];

/* Before any file is read. FALSE once it has said what is wrong. */
gboolean prof_check_scope_options(const ProfCommand *command);

/* Fills a scope that is whole. FALSE once it has said why the capture has no such part. */
gboolean prof_resolve_scope(ProfCapture *capture, ProfScope *scope);

gboolean prof_has_range_option(void);
gboolean prof_has_frame_option(void);

/* 0 if none was given. */
gint64 prof_get_budget_option_ns(void);

/* The first of these that was given, or NULL. */
const char *prof_find_filter_option(gboolean of_threads, gboolean of_sections, gboolean of_names,
                                    gboolean of_durations);

/* The one that is named, or else an empty one. NULL once the error has been said. It is lent. */
const ProfPreset *prof_get_preset(const char *capture_path);

/* Says what that preset, once it has been got, names in vain. */
void prof_say_preset_warnings(ProfCapture *capture);
