#include "gui/sidebar/source-page.h"

#include "gui/sidebar/inquiry.h"
#include "gui/sidebar/sample-gutter.h"
#include "gui/widgets/busy.h"
#include "gui/widgets/dialogs.h"
#include "gui/widgets/settings.h"
#include "tables/sampled.h"
#include "view/sources.h"

#include <glib/gstdio.h>
#include <gtksourceview/gtksource.h>

enum {
    MOST_BYTES = 8 << 20
};

/* What is to be shown. Its texts last as long as the capture, and are NULL if there is nothing. */
typedef struct {
    const char *name, *file;
    guint32 line;
} Spot;

struct _ProfSourcePage {
    GtkBox parent;
    AdwStatusPage *absent;
    GtkWidget *locate, *content;
    GtkLabel *path, *caution, *legend;
    GtkSourceView *view;
    GtkSourceBuffer *buffer;
    GtkTextTag *marked;
    ProfSampleGutter *gutter;
    ProfBusy *busy, *counting;

    ProfViewport *viewport;
    GSignalGroup *signals;
    Spot spot;
    ProfScope counted; /* the scope of the samples */
    char *loaded;      /* the path of what the buffer has all of, or NULL */
    GCancellable *loading;
};

G_DEFINE_FINAL_TYPE(ProfSourcePage, prof_source_page, GTK_TYPE_BOX)

G_GNUC_PRINTF(4, 5)
static void show_note(ProfSourcePage *self, gboolean can_locate, const char *title,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = prof_printable(text);
    g_autofree char *markup = g_markup_escape_text(printable, -1);
    g_object_set(self->absent, "title", title, "description", markup, "visible", TRUE, NULL);
    gtk_widget_set_visible(self->locate, can_locate);
    gtk_widget_set_visible(self->content, FALSE);
}

static void mark_line(ProfSourcePage *self)
{
    GtkTextBuffer *buffer = GTK_TEXT_BUFFER(self->buffer);
    GtkTextIter from, to;
    gtk_text_buffer_get_bounds(buffer, &from, &to);
    gtk_text_buffer_remove_tag(buffer, self->marked, &from, &to);
    if (self->spot.line > (guint)gtk_text_buffer_get_line_count(buffer)) {
        gtk_label_set_text(self->caution, "This file has fewer lines than the one that was built");
        gtk_widget_set_visible(GTK_WIDGET(self->caution), TRUE);
    } else if (self->spot.line > 0) {
        gtk_text_buffer_get_iter_at_line(buffer, &from, (int)self->spot.line - 1);
        to = from;
        gtk_text_iter_forward_line(&to);
        gtk_text_buffer_apply_tag(buffer, self->marked, &from, &to);
    }
    gtk_text_buffer_place_cursor(buffer, &from);
    gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self->view), gtk_text_buffer_get_insert(buffer), 0,
                                 TRUE, 0, 0.3);
}

static void on_loaded(GObject *loader, GAsyncResult *result, gpointer data)
{
    g_autoptr(ProfSourcePage) self = data;
    g_autoptr(GError) error = NULL;
    gtk_source_file_loader_load_finish(GTK_SOURCE_FILE_LOADER(loader), result, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) || !self->viewport)
        return;
    const char *path =
        g_file_peek_path(gtk_source_file_loader_get_location(GTK_SOURCE_FILE_LOADER(loader)));
    /* With bytes that it could not convert, the rest is still there to read. */
    if (error && !g_error_matches(error, GTK_SOURCE_FILE_LOADER_ERROR,
                                  GTK_SOURCE_FILE_LOADER_ERROR_CONVERSION_FALLBACK)) {
        show_note(self, TRUE, "Cannot Read the Source", "%s: %s", path, error->message);
        return;
    }
    self->loaded = g_strdup(path);
    mark_line(self);
}

static void follow_style(ProfSourcePage *self)
{
    const char *name =
        adw_style_manager_get_dark(adw_style_manager_get_default()) ? "Adwaita-dark" : "Adwaita";
    gtk_source_buffer_set_style_scheme(self->buffer,
                                       gtk_source_style_scheme_manager_get_scheme(
                                           gtk_source_style_scheme_manager_get_default(), name));
}

/* Into a buffer of its own, since a load that is cancelled may still be writing to the last. */
static void load(ProfSourcePage *self, const char *path)
{
    g_clear_pointer(&self->loaded, g_free);
    g_autoptr(GtkSourceBuffer) buffer = self->buffer = gtk_source_buffer_new(NULL);
    gtk_text_view_set_buffer(GTK_TEXT_VIEW(self->view), GTK_TEXT_BUFFER(buffer));
    self->marked = gtk_text_buffer_create_tag(
        GTK_TEXT_BUFFER(buffer), "marked", "paragraph-background", "rgba(240,180,41,0.35)", NULL);
    gtk_source_buffer_set_language(buffer,
                                   gtk_source_language_manager_guess_language(
                                       gtk_source_language_manager_get_default(), path, NULL));
    follow_style(self);

    g_autoptr(GFile) location = g_file_new_for_path(path);
    g_autoptr(GtkSourceFile) file = g_object_new(GTK_SOURCE_TYPE_FILE, "location", location, NULL);
    g_autoptr(GtkSourceFileLoader) loader = gtk_source_file_loader_new(buffer, file);
    /* The loader holds neither of them. */
    g_object_set_data_full(G_OBJECT(loader), "file", g_object_ref(file), g_object_unref);
    g_object_set_data_full(G_OBJECT(loader), "buffer", g_object_ref(buffer), g_object_unref);
    self->loading = g_cancellable_new();
    gtk_source_file_loader_load_async(loader, G_PRIORITY_LOW, self->loading, NULL, NULL, NULL,
                                      on_loaded, g_object_ref(self));
}

typedef struct {
    char *file, *capture_path;
    GStrv map;
    GStatBuf status;
} Lookup;

static void free_lookup(gpointer data)
{
    Lookup *lookup = data;
    g_free(lookup->file);
    g_free(lookup->capture_path);
    g_strfreev(lookup->map);
    g_free(lookup);
}

/* A path may lead to a network's disk, which can take its time. */
static gpointer look_up(gpointer data, const ProfProgress *progress G_GNUC_UNUSED,
                        GError **error G_GNUC_UNUSED)
{
    const Lookup *wanted = data;
    Lookup *found = g_new0(Lookup, 1);
    found->file =
        prof_source_find(wanted->file, (const char *const *)wanted->map, wanted->capture_path);
    if (found->file)
        g_stat(found->file, &found->status);
    return found;
}

static void show_file(ProfSourcePage *self, const Lookup *found)
{
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    g_autoptr(GFile) here = g_file_new_for_path("."), file = g_file_new_for_path(found->file);
    g_autofree char *relative = g_file_get_relative_path(here, file);
    g_autofree char *place =
        g_strdup_printf("%s:%u", relative ? relative : found->file, self->spot.line);
    g_autofree char *printable = prof_printable(place);
    gtk_label_set_text(self->path, printable);
    gtk_label_set_text(self->caution,
                       "This file was changed after the capture began, so the line may have moved");
    prof_capture_lock(capture);
    gtk_widget_set_visible(GTK_WIDGET(self->caution),
                           found->status.st_mtime >
                               prof_capture_get_figures(capture).wall_time_ns / 1000000000);
    prof_capture_unlock(capture);
    gtk_widget_set_visible(GTK_WIDGET(self->absent), FALSE);
    gtk_widget_set_visible(self->content, TRUE);
    if (g_strcmp0(found->file, self->loaded) == 0)
        mark_line(self);
    else
        load(self, found->file);
}

static void on_looked_up(gpointer data, gpointer result, const GError *error G_GNUC_UNUSED)
{
    ProfSourcePage *self = data;
    Lookup *found = result;
    if (!found)
        return;
    if (!found->file)
        show_note(self, TRUE, "Source Not Found",
                  "%s, line %u, is not on this machine under that name. Point out one file, and "
                  "the others beside it are found too.",
                  self->spot.file, self->spot.line);
    else if (found->status.st_size > MOST_BYTES)
        show_note(self, TRUE, "Source Too Large", "%s has more than 8 MiB.", found->file);
    else
        show_file(self, found);
    free_lookup(found);
}

static void begin(gpointer data)
{
    static const ProfWork work = {look_up, free_lookup, free_lookup, on_looked_up};
    ProfSourcePage *self = data;
    if (!self->spot.file)
        show_note(self, FALSE, "No Site",
                  "Click a block, or a row of the table, to see where it is marked.");
    else if (!*self->spot.file)
        show_note(self, FALSE, "No Source", "The capture names no file for “%s”.", self->spot.name);
    else
        prof_busy_run(self->busy, &work,
                      g_memdup2(&(Lookup){g_strdup(self->spot.file),
                                          g_strdup(prof_session_get_path(
                                              prof_viewport_get_session(self->viewport))),
                                          .map = prof_dup_source_map()},
                                sizeof(Lookup)));
}

static gpointer count_samples(gpointer data, const ProfProgress *progress, GError **error)
{
    const ProfInquiry *inquiry = data;
    return prof_capture_dup_line_samples(inquiry->capture, &inquiry->scope, inquiry->subject,
                                         progress, error);
}

static void show_samples(gpointer data, gpointer lines, const GError *error)
{
    ProfSourcePage *self = data;
    g_autofree char *failure = error ? prof_error_dup_sentence(error) : NULL;
    gtk_label_set_text(self->legend, failure ? failure
                                     : prof_viewport_get_frame(self->viewport)->is_set
                                         ? "Samples by line, in the chosen frame"
                                     : prof_scope_is_whole(&self->counted)
                                         ? "Samples by line"
                                         : "Samples by line, in what is chosen");
    gtk_widget_set_visible(GTK_WIDGET(self->legend),
                           failure || (lines && g_hash_table_size(lines) > 0));
    prof_sample_gutter_set_lines(self->gutter, lines);
}

static void begin_counting(gpointer data)
{
    static const ProfWork work = {count_samples, prof_inquiry_free,
                                  (GDestroyNotify)g_hash_table_unref, show_samples};
    ProfSourcePage *self = data;
    if (self->spot.file && *self->spot.file &&
        prof_capture_has_lane(prof_viewport_get_capture(self->viewport), PROF_LANE_SAMPLES))
        prof_busy_run(self->counting, &work,
                      prof_inquiry_new(self->viewport, &self->counted, self->spot.file));
}

static void count_again(ProfSourcePage *self)
{
    prof_scope_clear(&self->counted);
    self->counted = prof_viewport_dup_scope(self->viewport, TRUE);
    show_samples(self, NULL, NULL);
    prof_busy_restart(self->counting);
}

static void on_scoped(ProfSourcePage *self)
{
    g_auto(ProfScope) scope = prof_viewport_dup_scope(self->viewport, TRUE);
    if (!prof_scope_equal(&scope, &self->counted))
        count_again(self);
}

static void look_again(ProfSourcePage *self)
{
    g_cancellable_cancel(self->loading);
    g_clear_object(&self->loading);
    prof_busy_restart(self->busy);
}

static Spot find_spot(ProfViewport *viewport)
{
    const ProfCall *call = prof_viewport_get_call(viewport);
    if (call && *call->file)
        return (Spot){call->function->site.name, call->file, call->line};
    guint32 id = prof_viewport_get_site(viewport);
    if (id == PROF_NO_DESCRIPTOR)
        return (Spot){0};
    const ProfDescriptor *site = prof_capture_find_site(prof_viewport_get_capture(viewport), id);
    return (Spot){site->name, site->file, site->line};
}

static void on_selected(ProfSourcePage *self)
{
    Spot before = self->spot;
    self->spot = find_spot(self->viewport);
    gboolean is_same_file = g_strcmp0(self->spot.file, before.file) == 0;
    if (!is_same_file)
        count_again(self);
    if (!is_same_file || self->spot.line != before.line || self->spot.name != before.name)
        look_again(self);
}

void prof_source_page_set_viewport(ProfSourcePage *self, ProfViewport *viewport)
{
    g_set_object(&self->viewport, viewport);
    g_signal_group_set_target(self->signals, viewport);
    self->spot = find_spot(viewport);
    count_again(self);
    look_again(self);
}

static void on_located(gpointer data, const char *const *paths)
{
    ProfSourcePage *self = data;
    if (!paths || !self->spot.file)
        return;
    g_autofree char *entry = prof_source_dup_mapping(self->spot.file, *paths);
    prof_extend_source_map(entry);
    look_again(self);
}

static void on_locate(ProfSourcePage *self)
{
    prof_ask_file(self, &(ProfFileQuestion){.title = "Locate Source"}, on_located);
}

static void prof_source_page_dispose(GObject *object)
{
    ProfSourcePage *self = PROF_SOURCE_PAGE(object);
    g_cancellable_cancel(self->loading);
    g_clear_object(&self->loading);
    g_clear_object(&self->signals);
    g_clear_object(&self->viewport);
    g_clear_pointer(&self->loaded, g_free);
    prof_scope_clear(&self->counted);
    G_OBJECT_CLASS(prof_source_page_parent_class)->dispose(object);
}

/* A load keeps the page alive, so it must stop when the page is let go. */
static void prof_source_page_unroot(GtkWidget *widget)
{
    g_cancellable_cancel(PROF_SOURCE_PAGE(widget)->loading);
    GTK_WIDGET_CLASS(prof_source_page_parent_class)->unroot(widget);
}

static void prof_source_page_class_init(ProfSourcePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_source_page_dispose;
    widget_class->unroot = prof_source_page_unroot;
    gtk_source_init();
    g_type_ensure(PROF_TYPE_BUSY);
    g_type_ensure(GTK_SOURCE_TYPE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/source-page.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, absent);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, locate);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, content);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, path);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, caution);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, view);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, busy);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, counting);
    gtk_widget_class_bind_template_child(widget_class, ProfSourcePage, legend);
    gtk_widget_class_bind_template_callback(widget_class, on_locate);
}

static void prof_source_page_init(ProfSourcePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_busy_bind(self->busy, self, begin);
    prof_busy_bind(self->counting, self, begin_counting);
    self->gutter = g_object_new(PROF_TYPE_SAMPLE_GUTTER, NULL);
    gtk_source_gutter_insert(gtk_source_view_get_gutter(self->view, GTK_TEXT_WINDOW_LEFT),
                             GTK_SOURCE_GUTTER_RENDERER(self->gutter), 0);
    self->buffer = GTK_SOURCE_BUFFER(gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->view)));
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_style), self, G_CONNECT_SWAPPED);
    self->signals = g_signal_group_new(PROF_TYPE_VIEWPORT);
    g_signal_group_connect_swapped(self->signals, "selected", G_CALLBACK(on_selected), self);
    g_signal_group_connect_swapped(self->signals, "scoped", G_CALLBACK(on_scoped), self);
    g_signal_group_connect_swapped(self->signals, "grown", G_CALLBACK(prof_busy_refresh),
                                   self->counting);
}
