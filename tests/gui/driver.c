#include "gui/driver.h"

#include "gui/application.h"
#include "gui/capture-page.h"
#include "gui/table.h"
#include "gui/timeline.h"

#include <gdk/x11/gdkx.h>

ProfWindow *window;

void run_main_loop(void)
{
    for (int i = 0; i < 20 && g_main_context_iteration(NULL, FALSE); i++) {
    }
    g_usleep(1000);
}

static void count_frame(int *frames)
{
    (*frames)++;
}

/* Lets the window take in its events, and lay itself out. */
static void settle(void)
{
    int frames = 0;
    GdkFrameClock *clock = window ? gtk_widget_get_frame_clock(GTK_WIDGET(window)) : NULL;
    if (!clock)
        return;
    g_object_ref(clock);
    gdk_display_sync(gdk_display_get_default());
    gulong handler =
        g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(count_frame), &frames);
    gdk_frame_clock_begin_updating(clock);
    RUN_UNTIL(frames >= 3 || !window);
    gdk_frame_clock_end_updating(clock);
    g_signal_handler_disconnect(clock, handler);
    g_object_unref(clock);
}

int window_enter(void **state)
{
    static AdwApplication *application;
    if (!application) {
        application = prof_application_new();
        g_application_register(G_APPLICATION(application), NULL, NULL);
        g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
    }
    int failed = sandbox_enter(state);
    window = prof_window_new(GTK_APPLICATION(application), NULL);
    g_object_add_weak_pointer(G_OBJECT(window), (gpointer *)&window);
    gtk_window_present(GTK_WINDOW(window));
    RUN_UNTIL(gtk_widget_get_mapped(GTK_WIDGET(window)));
    settle();
    return failed;
}

int window_leave(void **state)
{
    g_autoptr(GList) toplevels = gtk_window_list_toplevels();
    for (GList *toplevel = toplevels; toplevel; toplevel = toplevel->next)
        if (ADW_IS_MESSAGE_DIALOG(toplevel->data))
            gtk_window_destroy(toplevel->data);
    if (window)
        gtk_window_destroy(GTK_WINDOW(window));
    RUN_UNTIL(!window);
    return sandbox_leave(state);
}

typedef struct {
    GType type;
    const char *text, *part;
} Wanted;

static GtkWidget *search(GtkWidget *widget, Wanted wanted)
{
    if (!gtk_widget_get_mapped(widget))
        return NULL;
    if (G_TYPE_CHECK_INSTANCE_TYPE(widget, wanted.type) &&
        (!wanted.text || strcmp(gtk_label_get_text(GTK_LABEL(widget)), wanted.text) == 0) &&
        (!wanted.part || strstr(gtk_label_get_text(GTK_LABEL(widget)), wanted.part)))
        return widget;
    GtkWidget *found = NULL;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = search(child, wanted);
    return found;
}

static GtkWidget *search_all(Wanted wanted)
{
    g_autoptr(GList) toplevels = gtk_window_list_toplevels();
    GtkWidget *found = NULL;
    for (GList *toplevel = toplevels; toplevel && !found; toplevel = toplevel->next)
        found = search(toplevel->data, wanted);
    return found;
}

GtkWidget *find_widget(GType type)
{
    return search_all((Wanted){.type = type});
}

GtkWidget *find_label(const char *text)
{
    return search_all((Wanted){.type = GTK_TYPE_LABEL, .text = text});
}

GtkWidget *find_label_with(const char *part)
{
    return search_all((Wanted){.type = GTK_TYPE_LABEL, .part = part});
}

static unsigned long window_id(void)
{
    return gdk_x11_surface_get_xid(gtk_native_get_surface(GTK_NATIVE(window)));
}

void send_input(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* There is no window manager to hand out the focus. */
    g_autofree char *command = g_strdup_printf("xdotool windowfocus %lu %s", window_id(), words);
    int status;
    assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) && status == 0);
    settle();
}

void point_at(GtkWidget *widget, double x, double y)
{
    double shift_x, shift_y;
    gtk_native_get_surface_transform(GTK_NATIVE(window), &shift_x, &shift_y);
    gtk_widget_translate_coordinates(widget, GTK_WIDGET(window), x, y, &x, &y);
    send_input("mousemove --window %lu %d %d", window_id(), (int)(x + shift_x), (int)(y + shift_y));
}

void click_label(const char *text)
{
    RUN_UNTIL(find_label(text));
    settle();
    GtkWidget *label = find_label(text);
    point_at(label, 4, gtk_widget_get_height(label) / 2.0);
    send_input("click 1");
}

void answer_question(const char *response)
{
    RUN_UNTIL(find_widget(ADW_TYPE_MESSAGE_DIALOG));
    GtkWidget *dialog = find_widget(ADW_TYPE_MESSAGE_DIALOG);
    adw_message_dialog_set_close_response(ADW_MESSAGE_DIALOG(dialog), response);
    gtk_window_close(GTK_WINDOW(dialog));
}

static gboolean has_file(GtkFileChooser *chooser, const char *path)
{
    g_autoptr(GFile) file = gtk_file_chooser_get_file(chooser);
    return file && g_strcmp0(g_file_peek_path(file), path) == 0;
}

void choose_file_to_save(const char *path)
{
    RUN_UNTIL(find_widget(GTK_TYPE_FILE_CHOOSER_DIALOG));
    GtkWidget *dialog = find_widget(GTK_TYPE_FILE_CHOOSER_DIALOG);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), absolute);
    RUN_UNTIL(has_file(GTK_FILE_CHOOSER(dialog), absolute));
    gtk_dialog_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    RUN_UNTIL(!find_widget(GTK_TYPE_FILE_CHOOSER_DIALOG));
}

ProfViewport *get_viewport(void)
{
    RUN_UNTIL(find_widget(PROF_TYPE_CAPTURE_PAGE));
    return prof_capture_page_get_viewport(PROF_CAPTURE_PAGE(find_widget(PROF_TYPE_CAPTURE_PAGE)));
}

const ProfView *get_view(void)
{
    return prof_viewport_get_view(get_viewport());
}

const char *read_table(void)
{
    static GString *text;
    text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
    ProfSheetTable *table =
        window
            ? (ProfSheetTable *)search(GTK_WIDGET(window), (Wanted){.type = PROF_TYPE_SHEET_TABLE})
            : NULL;
    if (!table)
        return "";
    PROF_CAPTURE_LOCKED(prof_session_get_capture(prof_window_get_session(window)));
    const ProfSheet *sheet = prof_sheet_table_get_sheet(table);
    const GPtrArray *rows = prof_sheet_table_get_shown(table);
    for (guint row = 0; row < rows->len; row++) {
        for (int column = 0; column < sheet->n_columns; column++) {
            const ProfColumn *spec = &sheet->columns[column];
            ProfDatum datum;
            prof_sheet_get(sheet, rows->pdata[row], column, &datum);
            if (spec->title && (column == 0 || spec->is_figure || spec->is_optional) &&
                (datum.has_number || datum.text))
                g_string_append_printf(
                    text, "%s ",
                    datum.text ? datum.text : prof_words_exact(datum.number, datum.style).text);
        }
        g_string_append_c(text, '\n');
    }
    return text->str;
}

void choose_in_list(const char *shown, guint position)
{
    RUN_UNTIL(find_label(shown));
    gtk_drop_down_set_selected(
        GTK_DROP_DOWN(gtk_widget_get_ancestor(find_label(shown), GTK_TYPE_DROP_DOWN)), position);
}

void point_at_band(ProfLaneKind lane, const char *series, gint64 time_ns)
{
    ProfCapture *capture = prof_viewport_get_capture(get_viewport());
    ProfBand found = {0};
    g_rec_mutex_lock(&capture->lock);
    for (ProfLayout layout = {0}; !found.n_rows && prof_layout_next(&layout, capture);)
        for (const ProfBand *band = layout.panel.bands;
             band < layout.panel.bands + layout.panel.n_bands; band++)
            if (band->lane == lane && (!series || strcmp(band->series->site->name, series) == 0))
                found = *band;
    double x = prof_view_x(get_view(), capture, time_ns);
    g_rec_mutex_unlock(&capture->lock);
    assert_true(found.n_rows > 0);
    point_at(find_widget(PROF_TYPE_TIMELINE), x,
             found.y + found.row_height / 2 - get_view()->scroll_y);
}
