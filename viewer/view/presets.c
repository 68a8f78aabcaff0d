#include "view/presets.h"

#include "base/words.h"
#include "format/text.h"
#include "reader/model/counters.h"
#include "reader/write/save.h"

#include <errno.h>

#define OWN_PRESETS "presets"
#define BUDGET_KEY "budget"

enum {
    MOST_FILE_BYTES = 1 << 20
};

static const char *const keys[] = {"groups", "plots",          "order", "pinned", "collapsed",
                                   "hidden", "hidden-columns", "trace", "graphs", BUDGET_KEY,
                                   NULL};

void prof_preset_free(ProfPreset *preset)
{
    if (!preset)
        return;
    for (int list = 0; list < PROF_PRESET_LISTS; list++)
        g_strfreev(preset->lists[list]);
    g_free(preset->name);
    g_free(preset);
}

/* Editors on Windows put a byte order mark first, and may save as UTF-16. */
static GKeyFile *load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&file);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, &cause);
    gsize size = mapped ? g_mapped_file_get_length(mapped) : 0;
    if (size > MOST_FILE_BYTES) {
        prof_fail(error, PROF_ERROR_FORMAT, "cannot read %s: it is larger than 1 MiB", path);
        return NULL;
    }
    const char *bytes = size ? g_mapped_file_get_contents(mapped) : "";
    gboolean is_wide =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    g_autofree char *text = mapped ? g_convert(bytes, (gssize)size, "UTF-8",
                                               is_wide ? "UTF-16" : "UTF-8", NULL, NULL, &cause)
                                   : NULL;
    if (text && g_key_file_load_from_data(file, text + (g_str_has_prefix(text, "\ufeff") ? 3 : 0),
                                          (gsize)-1, G_KEY_FILE_KEEP_COMMENTS, &cause))
        return g_steal_pointer(&file);
    prof_fail(error, PROF_ERROR_FORMAT, "cannot read %s: %s", path,
              cause->domain == G_CONVERT_ERROR ? "it is not in UTF-8" : cause->message);
    return NULL;
}

static char *dup_settings_path(const char *name)
{
    return g_build_filename(g_get_user_config_dir(), "prof", name, NULL);
}

GKeyFile *prof_settings_load(const char *name, GError **error)
{
    g_autofree char *path = dup_settings_path(name);
    return load(path, error);
}

gboolean prof_settings_save(const char *name, GKeyFile *file, GError **error)
{
    g_autofree char *path = dup_settings_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return prof_fail_on_file(error, "write", path, -errno);
    return prof_save_text(path, text, error);
}

static gboolean read_key(ProfPreset *preset, GKeyFile *file, const char *key, const char *path,
                         GError **error)
{
    int list = 0;
    while (keys[list] && strcmp(keys[list], key) != 0)
        list++;
    if (!keys[list]) {
        g_autofree char *all = g_strjoinv(", ", (char **)keys);
        return prof_fail(error, PROF_ERROR_FORMAT, "cannot read %s: “%s” in [%s] is not one of: %s",
                         path, key, preset->name, all);
    }
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) words = g_key_file_get_string_list(file, preset->name, key, NULL, &cause);
    if (cause)
        return prof_fail(error, PROF_ERROR_FORMAT, "cannot read %s: %s", path, cause->message);
    for (char **word = words; *word; word++)
        g_strstrip(*word);
    double ns = 0;
    if (list < PROF_PRESET_LISTS) {
        g_strfreev(preset->lists[list]);
        preset->lists[list] = g_steal_pointer(&words);
    } else if (words[0] && (words[1] || !prof_parse_duration(words[0], &ns))) {
        return prof_fail(error, PROF_ERROR_FORMAT,
                         "cannot read %s: the budget in [%s] is not a time, such as 16.7ms", path,
                         preset->name);
    } else {
        preset->budget_ns = (gint64)ns;
    }
    return TRUE;
}

static gboolean add_presets(GPtrArray *presets, const char *path, gboolean is_read_only,
                            GError **error)
{
    g_autoptr(GKeyFile) file = load(path, error);
    g_auto(GStrv) names = file ? g_key_file_get_groups(file, NULL) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autoptr(ProfPreset) preset = g_memdup2(
            &(ProfPreset){g_strdup(*name), .is_read_only = is_read_only}, sizeof(ProfPreset));
        g_auto(GStrv) own_keys = g_key_file_get_keys(file, *name, NULL, NULL);
        for (char **key = own_keys; *key; key++)
            if (!read_key(preset, file, *key, path, error))
                return FALSE;
        g_ptr_array_add(presets, g_steal_pointer(&preset));
    }
    return file != NULL;
}

static char *dup_project_path(const char *start)
{
    g_autoptr(GFile) folder = g_file_new_for_path(start);
    while (folder) {
        g_autofree char *path =
            g_build_filename(g_file_peek_path(folder), PROF_PROJECT_PRESETS, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
        g_autoptr(GFile) child = folder;
        folder = g_file_get_parent(child);
    }
    return NULL;
}

GPtrArray *prof_presets_list(const char *capture_path, GError **error)
{
    GPtrArray *presets = g_ptr_array_new_with_free_func((GDestroyNotify)prof_preset_free);
    g_autofree char *own = dup_settings_path(OWN_PRESETS);
    gboolean has_read_own = add_presets(presets, own, FALSE, error);
    g_autofree char *project = capture_path ? dup_project_path(capture_path) : NULL;
    project = project ? project : dup_project_path(".");
    if (project)
        add_presets(presets, project, TRUE, has_read_own ? error : NULL);
    return presets;
}

ProfPreset *prof_presets_find(const char *name, const char *capture_path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) presets = prof_presets_list(capture_path, &cause);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < presets->len; i++) {
        const ProfPreset *preset = presets->pdata[i];
        if (strcmp(preset->name, name) == 0)
            return g_ptr_array_steal_index(presets, i);
        g_string_append_printf(names, "%s%s", i ? ", " : "", preset->name);
    }
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        prof_fail(error, PROF_ERROR_QUESTION, "no preset is named “%s”. %s%s", name,
                  presets->len ? "There are: "
                               : "Save one in the viewer, or write a " PROF_PROJECT_PRESETS " file",
                  names->str);
    return NULL;
}

static gboolean matches_anything(ProfCapture *capture, ProfPresetList list, const char *pattern)
{
    /* Each table has other columns, but none has these in its name. */
    if (list == PROF_PRESET_HIDDEN_COLUMNS)
        return !strpbrk(pattern, "#,\"'");
    const GPtrArray *plots = prof_capture_get_plots(capture);
    for (guint i = 0; list == PROF_PRESET_GROUPS && i < prof_capture_get_sites(capture)->len; i++) {
        const ProfDescriptor *site = prof_capture_get_sites(capture)->pdata[i];
        if (site && *site->group && prof_text_matches(pattern, site->group))
            return TRUE;
    }
    for (guint i = 0; list != PROF_PRESET_GROUPS && i < plots->len; i++)
        if (prof_text_matches(pattern, ((const ProfSeries *)plots->pdata[i])->site->name))
            return TRUE;
    gboolean has_threads = list != PROF_PRESET_GROUPS && list != PROF_PRESET_PLOTS;
    for (guint i = 0; has_threads && i < prof_capture_get_tracks(capture)->len; i++)
        if (prof_text_matches(pattern,
                              prof_track_get_name(prof_capture_get_tracks(capture)->pdata[i])))
            return TRUE;
    return FALSE;
}

GStrv prof_preset_dup_warnings(const GStrv lists[PROF_PRESET_LISTS], ProfCapture *capture)
{
    static const char *const things[PROF_PRESET_LISTS] = {
        [PROF_PRESET_GROUPS] = "group",
        [PROF_PRESET_PLOTS] = "plot",
        [PROF_PRESET_ORDER] = "thread or plot",
        [PROF_PRESET_PINNED] = "thread or plot",
        [PROF_PRESET_COLLAPSED] = "thread or plot",
        [PROF_PRESET_HIDDEN] = "thread or plot",
        [PROF_PRESET_HIDDEN_COLUMNS] = "column",
    };
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    PROF_CAPTURE_LOCKED(capture);
    for (ProfPresetList list = 0; list < PROF_PRESET_LISTS; list++) {
        for (char **pattern = lists[list]; things[list] && pattern && *pattern; pattern++) {
            if (!**pattern || matches_anything(capture, list, *pattern))
                continue;
            g_autofree char *printable = prof_printable(*pattern);
            g_autofree char *warning =
                g_strdup_printf("“%s”, under “%s” in the preset, matches no %s.%s", printable,
                                keys[list], things[list],
                                strchr(*pattern, '#')   ? " A comment needs a line of its own."
                                : strchr(*pattern, ',') ? " Put “;” between names."
                                                        : "");
            g_strv_builder_add(warnings, warning);
        }
    }
    return g_strv_builder_end(warnings);
}

gboolean prof_presets_save(const ProfPreset *preset, GError **error)
{
    g_autofree char *printable = prof_printable(preset->name);
    if (!*preset->name || strpbrk(preset->name, "[]") || strcmp(printable, preset->name) != 0)
        return prof_fail(error, PROF_ERROR_QUESTION,
                         "the name of a preset cannot be empty, or have [ or ] in it");
    g_autoptr(GKeyFile) file = prof_settings_load(OWN_PRESETS, error);
    if (!file)
        return FALSE;
    for (int list = 0; list < PROF_PRESET_LISTS; list++)
        if (!preset->lists[list] && list != PROF_PRESET_GRAPHS)
            g_key_file_remove_key(file, preset->name, keys[list], NULL);
        else if (preset->lists[list])
            g_key_file_set_string_list(file, preset->name, keys[list],
                                       (const char *const *)preset->lists[list],
                                       g_strv_length(preset->lists[list]));
    g_key_file_set_string(file, preset->name, BUDGET_KEY,
                          preset->budget_ns ? prof_words_exact_duration(preset->budget_ns).text
                                            : "");
    return prof_settings_save(OWN_PRESETS, file, error);
}

gboolean prof_presets_remove(const char *name, GError **error)
{
    g_autoptr(GKeyFile) file = prof_settings_load(OWN_PRESETS, error);
    return file && (!g_key_file_remove_group(file, name, NULL) ||
                    prof_settings_save(OWN_PRESETS, file, error));
}
