/* Presets: named sets of groups, thread layout, plots and columns. The user's own are in their
 * configuration directory. A project ships its own in .prof-presets, which is only ever read. */
#pragma once

#include "reader/model/capture.h"

#define PROF_PROJECT_PRESETS ".prof-presets"

/* All but the columns and the graphs are patterns, with * and ?. */
typedef enum {
    PROF_PRESET_GROUPS, /* that are enabled; all, if it is NULL */
    PROF_PRESET_PLOTS,  /* that are shown; all, if it is NULL */
    PROF_PRESET_ORDER,  /* threads and plots that come first */
    PROF_PRESET_PINNED,
    PROF_PRESET_COLLAPSED,
    PROF_PRESET_HIDDEN,
    PROF_PRESET_HIDDEN_COLUMNS, /* titles or keys */
    PROF_PRESET_TRACE,          /* functions, in a running program */
    PROF_PRESET_GRAPHS,         /* in a browser; names from by_frame.h */
    PROF_PRESET_LISTS,
} ProfPresetList;

typedef struct {
    char *name;
    gboolean is_read_only;
    GStrv lists[PROF_PRESET_LISTS]; /* each may be NULL */
    gint64 budget_ns;               /* of a frame, or 0 */
} ProfPreset;

void prof_preset_free(ProfPreset *preset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfPreset, prof_preset_free)

/* The user's, and then the project's: those of the nearest file at or above the capture, or else
 * above the present directory. `capture_path` may be NULL. A file that cannot be read is left out,
 * and sets the error. */
GPtrArray *prof_presets_list(const char *capture_path, GError **error);

/* The first of that name. The error lists those that there are. */
ProfPreset *prof_presets_find(const char *name, const char *capture_path, GError **error);

/* A sentence for each group, thread or plot in a preset's lists that matches nothing in a capture.
 */
GStrv prof_preset_dup_warnings(const GStrv lists[PROF_PRESET_LISTS], ProfCapture *capture);

/* Among the user's own. One with no graphs keeps those that were saved under its name. */
gboolean prof_presets_save(const ProfPreset *preset, GError **error);
gboolean prof_presets_remove(const char *name, GError **error);

/* A file of the user's settings, which is empty if there is none. */
GKeyFile *prof_settings_load(const char *name, GError **error);
gboolean prof_settings_save(const char *name, GKeyFile *file, GError **error);
