#include "gui/app/start-page.h"

#include "base/words.h"
#include "reader/open/open.h"
#include "reader/open/programs.h"

#include <glib/gstdio.h>

#define MIME_TYPE "application/x-prof-capture"

enum {
    REFRESH_MS = 500,
    MOST_RECENT_FILES = 6,
};

struct _ProfStartPage {
    AdwBin parent;
    GtkListBox *programs, *recent, *recovered;
    GtkWidget *recent_group, *recovered_group;
    GtkEditable *address, *token;
    GtkCheckButton *children;
    guint timer;
};

G_DEFINE_FINAL_TYPE(ProfStartPage, prof_start_page, ADW_TYPE_BIN)

void prof_remember_file(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *uri = g_file_get_uri(file);
    GtkRecentData data = {
        .mime_type = MIME_TYPE, .app_name = "prof-viewer", .app_exec = "prof-viewer %f"};
    gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static GVariant *new_entry(const char *title, const char *subtitle, GVariant *target)
{
    g_autofree char *printable_title = prof_printable(title);
    g_autofree char *printable_subtitle = prof_printable(subtitle);
    return g_variant_new("(ssv)", printable_title, printable_subtitle, target);
}

/* Shows (title, subtitle, action target) entries. A list that has not changed is left alone, so
 * that it keeps its focus. Returns whether there are any. */
static gboolean fill_list(GtkListBox *list, GVariantBuilder *builder, const char *icon,
                          const char *action)
{
    g_autoptr(GVariant) entries = g_variant_ref_sink(g_variant_builder_end(builder));
    GVariant *shown = g_object_get_data(G_OBJECT(list), "entries");
    if (shown && g_variant_equal(shown, entries))
        return g_variant_n_children(entries) > 0;
    g_object_set_data_full(G_OBJECT(list), "entries", g_variant_ref(entries),
                           (GDestroyNotify)g_variant_unref);

    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
    for (gsize i = 0; i < g_variant_n_children(entries); i++) {
        const char *title, *subtitle;
        g_autoptr(GVariant) target = NULL;
        g_variant_get_child(entries, i, "(&s&sv)", &title, &subtitle, &target);
        g_autofree char *title_markup = g_markup_escape_text(title, -1);
        g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);
        AdwActionRow *row =
            g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                         "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE,
                         "action-target", target, "action-name", action, NULL);
        adw_action_row_add_prefix(row, gtk_image_new_from_icon_name(icon));
        adw_action_row_add_suffix(row, gtk_image_new_from_icon_name("go-next-symbolic"));
        gtk_list_box_append(list, GTK_WIDGET(row));
    }
    return g_variant_n_children(entries) > 0;
}

static GVariant *new_request(ProfStartPage *self, const char *const *names, const char *token)
{
    return g_variant_new("(^assb)", names, token, gtk_check_button_get_active(self->children));
}

static void list_programs(ProfStartPage *self)
{
    g_autoptr(GStrvBuilder) running = g_strv_builder_new();
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("a(ssv)"));
    g_autoptr(GPtrArray) programs = prof_programs_list();
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, program->process_id);
        g_autofree char *subtitle =
            g_strdup_printf("Process %s · %s", id,
                            program->address    ? program->address
                            : program->has_ring ? "died, and left its flight recorder"
                                                : "died, and left its records");
        g_variant_builder_add_value(
            &entries,
            new_entry(program->name, subtitle, new_request(self, (const char *[]){id, NULL}, "")));
        if (program->address)
            g_strv_builder_add(running, id);
    }
    g_auto(GStrv) all = g_strv_builder_end(running);
    if (g_strv_length(all) > 1)
        g_variant_builder_add_value(&entries,
                                    new_entry("All of Them", "On one timeline",
                                              new_request(self, (const char *const *)all, "")));
    fill_list(self->programs, &entries, "system-run-symbolic", "win.connect");
}

/* FALSE if the file is no longer there. */
static gboolean add_file(GVariantBuilder *entries, const char *title, const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return FALSE;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(status.st_mtime);
    g_autofree char *when = time ? g_date_time_format(time, "%F %R") : g_strdup("");
    g_autofree char *size = g_format_size((guint64)status.st_size);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *subtitle = g_strjoin(" · ", when, size, title ? NULL : folder, NULL);
    g_variant_builder_add_value(
        entries, new_entry(title ? title : name, subtitle, g_variant_new_bytestring(path)));
    return TRUE;
}

static int latest_first(gconstpointer a, gconstpointer b)
{
    return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                               gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

static void list_files(ProfStartPage *self)
{
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("a(ssv)"));
    GList *items =
        g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()), latest_first);
    int n = 0;
    for (GList *item = items; item && n < MOST_RECENT_FILES; item = item->next) {
        g_autofree char *path =
            g_filename_from_uri(gtk_recent_info_get_uri(item->data), NULL, NULL);
        if (path && strcmp(gtk_recent_info_get_mime_type(item->data), MIME_TYPE) == 0)
            n += add_file(&entries, NULL, path);
    }
    g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
    gtk_widget_set_visible(
        self->recent_group,
        fill_list(self->recent, &entries, "document-open-recent-symbolic", "win.open-path"));

    g_variant_builder_init(&entries, G_VARIANT_TYPE("a(ssv)"));
    g_auto(GStrv) spools = prof_list_abandoned_spools();
    for (char **spool = spools; *spool; spool++)
        add_file(&entries, "Unsaved capture", *spool);
    gtk_widget_set_visible(
        self->recovered_group,
        fill_list(self->recovered, &entries, "document-revert-symbolic", "win.open-path"));
}

static gboolean on_timer(gpointer self)
{
    list_programs(self);
    return G_SOURCE_CONTINUE;
}

static void on_connect(ProfStartPage *self)
{
    g_autofree char *address = g_strstrip(g_strdup(gtk_editable_get_text(self->address)));
    g_auto(GStrv) names = g_regex_split_simple("[\\s,]+", address, 0, 0);
    if (*address)
        gtk_widget_activate_action_variant(
            GTK_WIDGET(self), "win.connect",
            new_request(self, (const char *const *)names, gtk_editable_get_text(self->token)));
    else
        gtk_widget_grab_focus(GTK_WIDGET(self->address));
}

static void prof_start_page_map(GtkWidget *widget)
{
    ProfStartPage *self = PROF_START_PAGE(widget);
    GTK_WIDGET_CLASS(prof_start_page_parent_class)->map(widget);
    list_programs(self);
    list_files(self);
    self->timer = g_timeout_add(REFRESH_MS, on_timer, self);
}

static void prof_start_page_unmap(GtkWidget *widget)
{
    g_clear_handle_id(&PROF_START_PAGE(widget)->timer, g_source_remove);
    GTK_WIDGET_CLASS(prof_start_page_parent_class)->unmap(widget);
}

static void prof_start_page_class_init(ProfStartPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->map = prof_start_page_map;
    widget_class->unmap = prof_start_page_unmap;
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/start-page.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, programs);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, recent);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, recent_group);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, recovered);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, recovered_group);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, address);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, token);
    gtk_widget_class_bind_template_child(widget_class, ProfStartPage, children);
    gtk_widget_class_bind_template_callback(widget_class, list_programs);
    gtk_widget_class_bind_template_callback(widget_class, on_connect);
}

static void prof_start_page_init(ProfStartPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
