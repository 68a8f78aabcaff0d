/* Saves a range as a capture, the capture in another form, and the view as a picture. */
#include "draw/overview.h"
#include "draw/picture.h"
#include "formats/export.h"
#include "gui/app/capture-page-private.h"
#include "gui/app/start-page.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialogs.h"

/* What is on the screen has been decoded already. */
enum {
    DECODE_BUDGET_US = 20000
};

static void on_written(gpointer data, gpointer result, const GError *error)
{
    g_auto(GStrv) path_and_message = result;
    if (result && prof_format_of_path(path_and_message[0]) == &prof_format_own)
        prof_remember_file(path_and_message[0]);
    if (result)
        prof_toast(data, path_and_message[1]);
    else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        prof_tell_failure(GTK_WINDOW(gtk_widget_get_root(data)), "Could Not Save", error->message);
}

gboolean prof_capture_page_is_writing(ProfCapturePage *self)
{
    return prof_busy_is_working(self->writing);
}

gboolean prof_capture_page_check_saves(ProfCapturePage *self)
{
    if (prof_busy_is_working(self->writing))
        prof_toast(self, "Something is still being saved");
    return !prof_busy_is_working(self->writing);
}

static char *dup_suggestion(ProfCapturePage *self, const char *ending)
{
    g_autofree char *name = prof_session_dup_name(prof_viewport_get_session(self->viewport));
    int stem = (int)strlen(name) - (g_str_has_suffix(name, ".prof") ? 5 : 0);
    return g_strdelimit(g_strdup_printf("%.*s%s", stem, name, ending), "/", '-');
}

typedef struct {
    ProfCapture *capture;
    ProfExcerpt excerpt;
    char *path;
} Cut;

static void free_cut(gpointer data)
{
    prof_capture_unref(((Cut *)data)->capture);
    g_free(((Cut *)data)->path);
    g_free(data);
}

/* A name that says nothing of a format gets a capture. */
static gpointer write_cut(gpointer data, const ProfProgress *progress, GError **error)
{
    Cut *cut = data;
    const ProfFormat *format = prof_format_of_path(cut->path);
    g_autoptr(GString) omissions = g_string_new(NULL);
    if (!prof_export(cut->capture,
                     (ProfExport){format ? format : &prof_format_own, .excerpt = cut->excerpt},
                     cut->path, omissions, progress, error))
        return NULL;
    g_autofree char *message =
        g_strconcat(cut->excerpt.range.from_ns > 0 ? "Range saved" : "Capture exported",
                    omissions->len ? ", without " : "", omissions->str, NULL);
    return g_strdupv((char *[]){cut->path, message, NULL});
}

static void save_range_to(gpointer data, const char *const *paths)
{
    static const ProfWork work = {write_cut, free_cut, (GDestroyNotify)g_strfreev, on_written};
    ProfCapturePage *self = data;
    g_auto(ProfScope) scope = prof_viewport_dup_scope(
        self->viewport, !prof_scope_has_range(&prof_viewport_get_view(self->viewport)->scope));
    if (paths)
        prof_busy_run(
            self->writing, &work,
            g_memdup2(&(Cut){prof_capture_ref(prof_viewport_get_capture(self->viewport)),
                             {scope.range,
                              .budget_ns = prof_viewport_get_view(self->viewport)->budget_ns},
                             g_strdup(*paths)},
                      sizeof(Cut)));
}

PROF_ACTION(export, ProfCapturePage)
{
    g_autofree char *name = dup_suggestion(self, ".html");
    g_autofree char *endings = prof_formats_dup_endings(),
                    *title = g_strconcat("Export as ", endings, NULL);
    if (prof_capture_page_check_saves(self))
        prof_ask_file(self, &(ProfFileQuestion){title, .suggested_name = name}, save_range_to);
}

PROF_ACTION(save_range, ProfCapturePage)
{
    g_auto(ProfScope) scope = prof_viewport_dup_scope(self->viewport, TRUE);
    g_autofree char *name = dup_suggestion(self, "-range.prof");
    if (!prof_scope_has_range(&scope) || scope.range.from_ns == scope.range.to_ns)
        prof_toast(self, "Drag along the ruler, or choose a frame, to say what to save");
    else if (prof_capture_page_check_saves(self))
        prof_ask_file(self, &(ProfFileQuestion){"Save Range", name, .pattern = "*.prof"},
                      save_range_to);
}

static gpointer write_picture(gpointer picture, const ProfProgress *progress G_GNUC_UNUSED,
                              GError **error)
{
    return prof_picture_save(picture, error)
               ? g_strdupv((char *[]){((ProfPicture *)picture)->path, "Picture saved", NULL})
               : NULL;
}

/* The flame graph while it has the focus, and else the timeline. */
static ProfPicture *draw_picture(ProfCapturePage *self, const char *path)
{
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
    int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    ProfFlameGraph *graph = prof_pane_get_flame_graph(self->pane);
    if (graph && prof_flame_graph_get_flame(graph) && gtk_widget_is_focus(GTK_WIDGET(graph))) {
        ProfFlameView view = *prof_flame_graph_get_view(graph);
        view.height = MIN(prof_flame_get_height(prof_flame_graph_get_flame(graph)),
                          (double)PROF_PICTURE_MOST_PIXELS / scale);
        view.scroll_y = 0;
        ProfPicture *picture = prof_picture_new(path, view.width, view.height, is_dark, scale);
        prof_draw_flame(picture->cr, picture->painter, prof_flame_graph_get_flame(graph), &view);
        return picture;
    }
    const ProfView *view = prof_viewport_get_view(self->viewport);
    ProfPicture *picture =
        prof_picture_new(path, view->width, view->height + PROF_OVERVIEW_HEIGHT, is_dark, scale);
    PROF_CAPTURE_LOCKED(prof_viewport_get_capture(self->viewport));
    prof_picture_draw(picture, prof_viewport_get_capture(self->viewport), view, DECODE_BUDGET_US);
    return picture;
}

static void save_picture_to(gpointer data, const char *const *paths)
{
    static const ProfWork work = {write_picture, (GDestroyNotify)prof_picture_free,
                                  (GDestroyNotify)g_strfreev, on_written};
    ProfCapturePage *self = data;
    if (paths && !prof_is_picture_path(*paths))
        prof_tell_failure(GTK_WINDOW(gtk_widget_get_root(data)), "Could Not Save",
                          "the name of a picture must end in .png or .svg");
    else if (paths)
        prof_busy_run(self->writing, &work, draw_picture(self, *paths));
}

PROF_ACTION(save_picture, ProfCapturePage)
{
    g_autofree char *name = dup_suggestion(self, ".png");
    if (prof_capture_page_check_saves(self))
        prof_ask_file(self, &(ProfFileQuestion){"Save View as PNG or SVG", .suggested_name = name},
                      save_picture_to);
}

void prof_capture_page_add_exports(ProfCapturePage *self)
{
    static const GActionEntry entries[] = {
        {.name = "save-range", .activate = save_range},
        {.name = "export", .activate = export},
        {.name = "save-picture", .activate = save_picture},
    };
    g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
}
