/* prof-viewer. */
#include "formats/import.h"
#include "gui/app/application.h"
#include "gui/app/window.h"
#include "gui/widgets/settings.h"
#include "reader/open/open.h"

#include <locale.h>

enum {
    EXIT_USAGE = 2
};

/* What the command line asks for. */
typedef struct {
    ProfSession *session, *other;
    ProfPreset *preset;
    gboolean with_children;
} Start;

static gboolean open_all(Start *start, char **operands, const char *other_path,
                         const char *preset_name, GError **error)
{
    if (preset_name && !(start->preset = prof_presets_find(preset_name, *operands, error)))
        return FALSE;
    ProfCapture *other = other_path ? prof_capture_open(other_path, error) : NULL;
    start->other = other ? prof_session_new_for_reference(other) : NULL;
    return (other || !other_path) &&
           (!*operands || (start->session = prof_session_new_for_operands(
                               (const char *const *)operands, start->with_children, error)));
}

static void clear_start(Start *start)
{
    g_clear_object(&start->session);
    g_clear_object(&start->other);
    g_clear_pointer(&start->preset, prof_preset_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Start, clear_start)

static void on_activate(GtkApplication *application, Start *start)
{
    ProfWindow *window =
        prof_window_new(application, start->session, g_steal_pointer(&start->preset));
    if (start->other)
        prof_capture_page_compare(prof_window_get_page(window), start->other, FALSE);
    clear_start(start);
    gtk_window_present(GTK_WINDOW(window));
}

static int complain(const char *message, int status)
{
    g_printerr("prof-viewer: %s\n", message);
    return status;
}

int main(int argc, char **argv)
{
    (void)setlocale(LC_ALL, "");
    prof_import_register();
    gboolean shows_version = FALSE;
    g_autofree char *other_path = NULL, *preset_name = NULL;
    g_auto(GStrv) source_map = NULL;
    g_auto(Start) start = {0};
    const GOptionEntry options[] = {
        {"children", 0, 0, G_OPTION_ARG_NONE, &start.with_children,
         "Show the programs' child processes too, as they appear", NULL},
        {"compare", 0, 0, G_OPTION_ARG_FILENAME, &other_path,
         "Show this capture below, with what has changed", "FILE"},
        {"preset", 0, 0, G_OPTION_ARG_STRING, &preset_name,
         "Use a preset of yours, or of the project", "NAME"},
        {"source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &source_map,
         "Look under TO for source files that were built under FROM; may be repeated", "FROM=TO"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &shows_version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE | PID | HOST:PORT]...");
    g_option_context_set_summary(
        context, "Show a capture, or a running program, as timelines. Several are merged.");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return complain(error->message, EXIT_USAGE);
    if (shows_version) {
        g_print("prof-viewer %s (capture format %d)\n", PROF_VERSION, PROF_FORMAT_VERSION);
        return EXIT_SUCCESS;
    }
    char **operands = argv + 1 + (g_strcmp0(argv[1], "--") == 0);
    if (other_path && !*operands)
        return complain("--compare needs a capture to compare with: prof-viewer A --compare B",
                        EXIT_USAGE);
    for (char **entry = source_map; entry && *entry; entry++)
        if (!strchr(*entry, '='))
            return complain("--source-map takes two folders, as in /build/game=/home/me/game",
                            EXIT_USAGE);
    prof_set_source_map(source_map);
    gboolean has_display = gtk_init_check();
    if (!open_all(&start, operands, other_path, preset_name, &error))
        return complain(error->message, EXIT_FAILURE);
    if (!has_display)
        return complain("cannot open a display. “prof stats” and “prof render” need none.",
                        EXIT_FAILURE);

    g_autoptr(AdwApplication) application = prof_application_new();
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), &start);
    return g_application_run(G_APPLICATION(application), 1, argv);
}
