#include "cli/browser.h"
#include "cli/causes.h"
#include "cli/family.h"
#include "cli/scope.h"
#include "cli/trace.h"
#include "reader/query/frame_choice.h"
#include "web/server.h"

#include <glib-unix.h>
#include <glib/gstdio.h>

static char *host;
static int port;
static gboolean with_children, opens_browser = TRUE;
static GStrv command_line;

static const GOptionEntry options[] = {
    {"port", 0, 0, G_OPTION_ARG_INT, &port, "Listen on this port, and not on any free one", "N"},
    {"address", 0, 0, G_OPTION_ARG_STRING, &host,
     "Listen there, and not on loopback. 0.0.0.0 is everywhere", "HOST"},
    {"children", 0, 0, G_OPTION_ARG_NONE, &with_children,
     "Show the programs' child processes too, as they appear", NULL},
    {"no-browser", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &opens_browser,
     "Only print the address", NULL},
    {0},
};

typedef struct {
    ProfServed served;
    GPid command; /* its keeper; 0 unless that is running */
    gboolean is_over;
} Serving;

static void clear_serving(Serving *serving)
{
    if (serving->command)
        kill(serving->command, SIGTERM);
    prof_served_clear(&serving->served);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Serving, clear_serving)

static gboolean on_signal(gpointer serving)
{
    ((Serving *)serving)->is_over = TRUE;
    return G_SOURCE_REMOVE;
}

static void on_command_ended(GPid id G_GNUC_UNUSED, int status, gpointer data)
{
    Serving *serving = data;
    g_autoptr(GError) error = NULL;
    serving->command = 0;
    g_spawn_check_wait_status(status, &error);
    prof_say("%s has ended%s%s. The page stays until Ctrl-C", command_line[0], error ? ": " : "",
             error ? error->message : "");
}

/* Each program waits until it is being recorded. A forked child cannot, and so keeps its first
 * moments in a flight recorder, unless that would cut down a file of the user's. */
static GStrv dup_environment(void)
{
    GStrv environment = g_environ_setenv(g_get_environ(), "PROF_WAIT", "1", TRUE);
    if (!g_getenv("PROF_OUTPUT"))
        environment = g_environ_setenv(environment, "PROF_RING", "2s", FALSE);
    return prof_trace_set_environment(
        prof_causes_set_environment(environment, *command_line, FALSE), NULL);
}

static gboolean start_command(Serving *serving, char **operands, GError **error)
{
    g_auto(GStrv) environment = dup_environment();
    if (!prof_family_start(command_line, environment, &serving->command, error))
        return FALSE;
    g_child_watch_add(serving->command, on_command_ended, serving);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, prof_words_exact(serving->command, PROF_STYLE_INTEGER).text);
    g_strv_builder_addv(builder, (const char **)operands);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    ProfLive *live =
        prof_live_open(&(ProfTargets){(const char *const *)names, NULL, TRUE, TRUE}, NULL, error);
    g_autoptr(ProfSession) session = live ? prof_session_new_for_live(live) : NULL;
    if (session)
        prof_served_set_session(&serving->served, session);
    return session != NULL;
}

/* A file is read before its address is given, so that the first answer is the whole one. */
static gboolean open_operands(ProfServed *served, char **operands, GError **error)
{
    g_autoptr(ProfSession) session =
        prof_session_new_for_operands((const char *const *)operands, with_children, error);
    if (!session)
        return FALSE;
    prof_served_set_session(served, session);
    ProfProgress progress = prof_progress_on_terminal("Reading");
    while (prof_session_get_state(session) == PROF_SESSION_LOADING) {
        prof_progress_go_on(&progress, (guint64)(1000 * prof_session_get_progress(session)), 1000,
                            NULL);
        g_main_context_iteration(NULL, TRUE);
    }
    prof_show_status(NULL);
    if (served->failure)
        return prof_fail(error, PROF_ERROR_FILE, "%s", served->failure);
    return prof_session_get_state(session) != PROF_SESSION_LOADED || !served->options.frames_of ||
           prof_capture_choose_frames(served->run->capture, served->options.frames_of, NULL, error);
}

static char *open_browser(const char *address)
{
    g_autoptr(GError) error = NULL;
    gboolean has_display = g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY");
    char *path = opens_browser && has_display ? prof_open_browser(address, &error) : NULL;
    if (error)
        prof_say("cannot open a browser: %s", error->message);
    return path;
}

static int check_usage(const ProfCommand *command, char **operands)
{
    if (port < 0 || port > G_MAXUINT16)
        return prof_say_usage(command, "--port takes a number up to 65535");
    if (!prof_check_scope_options(command) || !prof_check_causes_option(command))
        return PROF_EXIT_USAGE;
    if (!prof_get_preset(*operands))
        return PROF_EXIT_FAILED;
    if (!command_line)
        return prof_trace_is_asked_for()
                   ? prof_say_usage(command,
                                    "the options for tracing are for a COMMAND. In a program "
                                    "that is running, choose functions on the page")
                   : PROF_EXIT_OK;
    if (!*command_line)
        return prof_say_usage(command, "give a command behind --");
    g_autofree char *path = g_find_program_in_path(*command_line);
    if (!path) {
        prof_say("cannot run %s: there is no such program", *command_line);
        return PROF_EXIT_FAILED;
    }
    return prof_trace_prepare(command, *command_line);
}

static int run(const ProfCommand *command, char **operands)
{
    int status = check_usage(command, operands);
    if (status != PROF_EXIT_OK)
        return status;
    const ProfPreset *preset = prof_get_preset(NULL);
    g_auto(Serving) serving = {.served.options = {prof_get_frames_option(), preset->name,
                                                  prof_get_budget_option_ns(),
                                                  !*operands && !command_line}};
    prof_served_set_groups(&serving.served, preset->lists[PROF_PRESET_GROUPS]);
    g_autoptr(GError) error = NULL;
    g_autoptr(ProfServer) server = prof_server_new(&serving.served, host, (guint16)port, &error);
    if (!server ||
        (*operands && !command_line && !open_operands(&serving.served, operands, &error)))
        return prof_say_error(error);

    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_unix_signal_add(signals[i], on_signal, &serving);
    printf("%s\n", prof_server_get_address(server));
    (void)fflush(stdout);
    if (command_line && !start_command(&serving, operands, &error))
        return prof_say_error(error);
    prof_say("open that address in a browser. Ctrl-C stops");
    g_autofree char *opened = open_browser(prof_server_get_address(server));
    while (!serving.is_over)
        g_main_context_iteration(NULL, TRUE);
    if (opened)
        g_remove(opened);
    return PROF_EXIT_OK;
}

const ProfCommand prof_serve_command = {
    .name = "serve",
    .operands = "[FILE | PID | HOST:PORT]... [--port N] [-- COMMAND...]",
    .summary = "Show a capture, or running programs, in a browser",
    .details = "It prints the address to open, whose random token is all that guards it.\n"
               "With no operand, the page lists your programs. Several share one timeline.\n"
               "A COMMAND is shown from its start, with all that it starts, and ends with the "
               "server.",
    .options = {options, prof_frames_options, prof_budget_options, prof_preset_options,
                prof_causes_options, prof_trace_options, prof_trace_start_options},
    .most_operands = G_MAXINT,
    .after_dashes = &command_line,
    .run = run,
};
