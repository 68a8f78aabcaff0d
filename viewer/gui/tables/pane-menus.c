/* The pane's menus: statuses in the running program, columns, and copying. */
#include "gui/tables/pane-private.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/settings.h"
#include "tables/text.h"

void prof_pane_update_status_menu(ProfPane *self)
{
    const ProfRow *row = prof_pane_get_chosen(self);
    gtk_widget_set_sensitive(GTK_WIDGET(self->status), row && row->site);
    prof_enable_action(self->actions, "group-status", row && row->site && *row->site->group);
}

static void set_status(GSimpleAction *action, GVariant *name, gpointer data)
{
    ProfPane *self = data;
    const ProfRow *row = prof_pane_get_chosen(self);
    for (int status = 0; row && row->site && status <= PROF_AS_DECLARED; status++)
        if (g_strcmp0(prof_status_name((guint)status), g_variant_get_string(name, NULL)) == 0)
            prof_session_set_status(prof_viewport_get_session(self->viewport), row->site->id,
                                    strcmp(g_action_get_name(G_ACTION(action)), "group-status") ==
                                        0,
                                    (enum prof_status)status);
}

GStrv prof_pane_get_hidden_columns(ProfPane *self)
{
    return self->hidden_columns;
}

void prof_pane_set_hidden_columns(ProfPane *self, GStrv titles)
{
    g_strfreev(self->hidden_columns);
    self->hidden_columns = g_strdupv(titles);
    prof_sheet_table_set_hidden_columns(self->table, titles);
}

/* Each action is named for its column's number in the present table. */
static void show_column(GSimpleAction *action, GVariant *is_shown, gpointer data)
{
    ProfPane *self = data;
    const ProfListing *listing = prof_sheet_table_get_listing(self->table);
    int column =
        (int)g_ascii_strtoll(g_action_get_name(G_ACTION(action)) + strlen("column-"), NULL, 10);
    if (!listing || column >= listing->report->sheet.n_columns ||
        !listing->report->sheet.columns[column].title)
        return;
    g_autoptr(GStrvBuilder) hidden = g_strv_builder_new();
    for (char **title = self->hidden_columns; title && *title; title++)
        if (prof_sheet_find_column(&listing->report->sheet, *title) != column)
            g_strv_builder_add(hidden, *title);
    if (!g_variant_get_boolean(is_shown))
        g_strv_builder_add(hidden, listing->report->sheet.columns[column].title);
    g_auto(GStrv) titles = g_strv_builder_end(hidden);
    prof_pane_set_hidden_columns(self, titles);
    prof_remember_list("hidden-columns", titles);
    g_simple_action_set_state(action, is_shown);
}

void prof_pane_update_columns_menu(ProfPane *self)
{
    const ProfListing *listing = prof_sheet_table_get_listing(self->table);
    guint64 shown =
        listing ? prof_listing_get_columns(listing, (const char *const *)self->hidden_columns) : 0;
    g_menu_remove_all(self->columns_menu);
    for (int column = 0; listing && column < listing->report->sheet.n_columns; column++) {
        g_autofree char *name = g_strdup_printf("column-%d", column);
        if (listing->columns >> column & 1 && column != listing->report->sheet.main_column)
            prof_append_switch(self->columns_menu, self->actions, name,
                               listing->report->sheet.columns[column].title, shown >> column & 1,
                               G_CALLBACK(show_column), self);
    }
}

typedef struct {
    ProfListing *listing;
    guint64 columns; /* or 0 for CSV */
} Copy;

static void free_copy(gpointer copy)
{
    prof_listing_unref(((Copy *)copy)->listing);
    g_free(copy);
}

static gpointer write_text(gpointer data, const ProfProgress *progress, GError **error)
{
    const Copy *copy = data;
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (copy->columns)
        prof_listing_print(copy->listing, copy->columns, to);
    else
        prof_listing_print_csv(copy->listing, to);
    (void)fclose(to);
    return prof_progress_go_on(progress, 1, 1, error)
               ? g_bytes_new_take(g_steal_pointer(&text), size)
               : NULL;
}

static void fill_clipboard(gpointer self, gpointer result, const GError *error G_GNUC_UNUSED)
{
    g_autoptr(GBytes) text = result;
    if (!text)
        return;
    g_autoptr(GdkContentProvider) content =
        gdk_content_provider_new_for_bytes("text/plain;charset=utf-8", text);
    gdk_clipboard_set_content(gtk_widget_get_clipboard(self), content);
    prof_toast(self, "Table copied");
}

PROF_ACTION(copy_table, ProfPane)
{
    static const ProfWork work = {write_text, free_copy, (GDestroyNotify)g_bytes_unref,
                                  fill_clipboard};
    const ProfFlame *flame = prof_flame_graph_get_flame(self->flame);
    ProfListing *listing = flame ? flame->listing : prof_sheet_table_get_listing(self->table);
    gboolean as_csv = strcmp(g_variant_get_string(parameter, NULL), "csv") == 0;
    if (listing)
        prof_busy_run(
            self->copying, &work,
            g_memdup2(&(Copy){prof_listing_ref(listing),
                              as_csv ? 0
                                     : prof_listing_get_columns(
                                           listing, (const char *const *)self->hidden_columns)},
                      sizeof(Copy)));
}

void prof_pane_add_menu_actions(ProfPane *self)
{
    static const GActionEntry entries[] = {
        {.name = "status", .activate = set_status, .parameter_type = "s"},
        {.name = "group-status", .activate = set_status, .parameter_type = "s"},
        {.name = "copy-table", .activate = copy_table, .parameter_type = "s"},
    };
    g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
}
