/* The view bar's menus of groups and of presets. */
#include "gui/app/view-bar-private.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialogs.h"

enum {
    MOST_GROUPS = 200
};

static const char *path_of(ProfViewBar *self)
{
    return prof_session_get_path(prof_viewport_get_session(self->viewport));
}

static void set_group(GSimpleAction *action, GVariant *is_on, gpointer data)
{
    ProfViewBar *self = data;
    g_simple_action_set_state(action, is_on);
    g_autoptr(GStrvBuilder) enabled = g_strv_builder_new();
    gboolean are_all_on = TRUE;
    for (guint i = 0; i < self->group_names->len; i++) {
        g_autofree char *name = g_strdup_printf("group-%u", i);
        if (prof_action_is_on(self->actions, name))
            g_strv_builder_add(enabled, self->group_names->pdata[i]);
        else
            are_all_on = FALSE;
    }
    g_auto(GStrv) groups = g_strv_builder_end(enabled);
    prof_viewport_set_groups(self->viewport, are_all_on ? NULL : groups);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void prof_view_bar_list_groups(ProfViewBar *self)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(self->group_names, 0);
    PROF_CAPTURE_LOCKED(capture);
    for (guint id = 0;
         id < prof_capture_get_sites(capture)->len && self->group_names->len < MOST_GROUPS; id++) {
        const ProfDescriptor *site = prof_capture_get_sites(capture)->pdata[id];
        if (site && *site->group && g_hash_table_add(seen, (gpointer)site->group))
            g_ptr_array_add(self->group_names, g_strdup(site->group));
    }
    g_ptr_array_sort(self->group_names, compare_names);

    g_menu_remove_all(self->groups_menu);
    for (guint i = 0; i < self->group_names->len; i++) {
        g_autofree char *name = g_strdup_printf("group-%u", i);
        const char *group = self->group_names->pdata[i];
        prof_append_switch(
            self->groups_menu, self->actions, name, group,
            prof_groups_contain(prof_viewport_get_view(self->viewport)->scope.groups, group),
            G_CALLBACK(set_group), self);
    }
    if (self->group_names->len == 0)
        g_menu_append(self->groups_menu, "Sites are put in groups with PROF__GROUP", "view.none");
}

static void append_named(GMenu *menu, const char *name, const char *action)
{
    g_autofree char *label = prof_dup_menu_label(name);
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target(item, action, "s", name);
    g_menu_append_item(menu, item);
}

static void complain(ProfViewBar *self, const char *heading, const GError *error)
{
    if (error)
        prof_tell_failure(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), heading,
                          error->message);
}

void prof_view_bar_list_presets(ProfViewBar *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) presets = prof_presets_list(path_of(self), &error);
    g_menu_remove_all(self->own_presets);
    g_menu_remove_all(self->project_presets);
    g_menu_remove_all(self->removals);
    for (guint i = 0; i < presets->len; i++) {
        const ProfPreset *preset = presets->pdata[i];
        append_named(preset->is_read_only ? self->project_presets : self->own_presets, preset->name,
                     "view.preset");
        if (!preset->is_read_only)
            append_named(self->removals, preset->name, "view.remove-preset");
    }
    if (error)
        prof_toast(self, error->message);
}

void prof_view_bar_apply_preset(ProfViewBar *self, const ProfPreset *preset)
{
    static const ProfPreset none;
    preset = preset ? preset : &none;
    prof_capture_lock(prof_viewport_get_capture(self->viewport));
    prof_layout_apply(prof_viewport_get_view(self->viewport)->layout, preset);
    prof_capture_unlock(prof_viewport_get_capture(self->viewport));
    prof_viewport_set_scroll(self->viewport, 0);
    prof_pane_set_hidden_columns(self->pane, preset->lists[PROF_PRESET_HIDDEN_COLUMNS]);
    prof_viewport_set_budget(self->viewport, preset->budget_ns);
    prof_viewport_set_groups(self->viewport, preset->lists[PROF_PRESET_GROUPS]);
    prof_functions_set_patterns(self->functions, preset->lists[PROF_PRESET_TRACE]);
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(self->actions, "preset")),
                              g_variant_new_string(preset->name ? preset->name : ""));
}

PROF_ACTION(choose_preset, ProfViewBar)
{
    const char *name = g_variant_get_string(parameter, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfPreset) preset = *name ? prof_presets_find(name, path_of(self), &error) : NULL;
    if (!error)
        prof_view_bar_apply_preset(self, preset);
    complain(self, "Could Not Use the Preset", error);
}

PROF_ACTION(remove_preset, ProfViewBar)
{
    g_autoptr(GError) error = NULL;
    if (prof_presets_remove(g_variant_get_string(parameter, NULL), &error))
        prof_toast(self, "Preset deleted");
    complain(self, "Could Not Delete the Preset", error);
}

static gboolean check_name_is_free(ProfViewBar *self, const char *name, GError **error)
{
    g_autoptr(ProfPreset) other = prof_presets_find(name, path_of(self), NULL);
    return !other || !other->is_read_only ||
           prof_fail(error, PROF_ERROR_QUESTION,
                     "the project has a preset named “%s”, which is read-only. Choose another name",
                     name);
}

static void save_as(gpointer data, const char *name)
{
    ProfViewBar *self = data;
    const ProfView *view = prof_viewport_get_view(self->viewport);
    g_autoptr(ProfPreset) preset =
        g_memdup2(&(ProfPreset){g_strstrip(g_strdup(name)), .budget_ns = view->budget_ns},
                  sizeof(ProfPreset));
    preset->lists[PROF_PRESET_GROUPS] = g_strdupv(view->scope.groups);
    preset->lists[PROF_PRESET_TRACE] = g_strdupv(prof_functions_get_patterns(self->functions));
    preset->lists[PROF_PRESET_HIDDEN_COLUMNS] = g_strdupv(prof_pane_get_hidden_columns(self->pane));
    prof_capture_lock(prof_viewport_get_capture(self->viewport));
    prof_layout_describe(view->layout, preset);
    prof_capture_unlock(prof_viewport_get_capture(self->viewport));

    g_autoptr(GError) error = NULL;
    if (check_name_is_free(self, preset->name, &error) && prof_presets_save(preset, &error)) {
        g_simple_action_set_state(
            G_SIMPLE_ACTION(g_action_map_lookup_action(self->actions, "preset")),
            g_variant_new_string(preset->name));
        prof_toast(self, "Preset saved");
    }
    complain(self, "Could Not Save the Preset", error);
}

PROF_ACTION(save_preset, ProfViewBar)
{
    g_autoptr(GVariant) present =
        g_action_get_state(g_action_map_lookup_action(self->actions, "preset"));
    prof_ask_name(self, "Save Preset",
                  "It keeps the groups, the traced functions, the threads’ layout, the plots, the "
                  "columns and the budget.",
                  g_variant_get_string(present, NULL), save_as);
}

PROF_ACTION(enable_all_groups, ProfViewBar)
{
    prof_viewport_set_groups(self->viewport, NULL);
}

void prof_view_bar_add_preset_actions(ProfViewBar *self)
{
    static const GActionEntry entries[] = {
        {.name = "preset", .activate = choose_preset, .parameter_type = "s", .state = "''"},
        {.name = "save-preset", .activate = save_preset},
        {.name = "remove-preset", .activate = remove_preset, .parameter_type = "s"},
        {.name = "all-groups", .activate = enable_all_groups},
    };
    g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
}
