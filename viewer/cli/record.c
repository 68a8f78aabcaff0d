/* Every process of the command writes a file of its own into a folder beside the output. Only when
 * the command has ended do they take their names, so an earlier capture outlives a run that
 * records nothing. */
#include "cli/command.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128
};

static char *output;
static gboolean waits;
static volatile sig_atomic_t child_id;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The capture to write", "FILE"},
    {"wait", 0, 0, G_OPTION_ARG_NONE, &waits,
     "Hold the program at its start until a viewer connects", NULL},
    {0},
};

static void on_signal(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    /* One from the terminal has reached the command already. */
    if (child_id > 0 && info->si_code <= 0)
        kill(child_id, number);
}

static void outlive_signals(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        /* One that is ignored stays so, for the command too. */
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(
                numbers[i],
                &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
                NULL);
    }
}

/* Returns the exit status as a shell gives it, or -errno if the command could not be run. */
static int run_command(char **arguments, const char *folder)
{
    g_autoptr(GString) pattern = g_string_new(folder);
    g_string_replace(pattern, "%", "%%", 0);
    g_string_append(pattern, "/%p.prof");
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "PROF_OUTPUT", pattern->str, TRUE);
    if (waits)
        environment = g_environ_setenv(environment, "PROF_WAIT", "1", TRUE);
    outlive_signals();
    pid_t id;
    int code = posix_spawnp(&id, arguments[0], NULL, NULL, arguments, environment);
    if (code)
        return -code;
    child_id = id;
    int status = 0;
    waitpid(id, &status, 0);
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static goffset size_of(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_size : 0;
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    goffset a = size_of(*(char *const *)left), b = size_of(*(char *const *)right);
    return (a < b) - (a > b);
}

/* The largest capture takes the output's name. The others go beside it, under their process ids. */
static gboolean place_captures(const char *folder, const char *target)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, largest_first);
    if (paths->len == 0)
        prof_say("nothing was recorded, so %s was not written. Does the program link libprof?",
                 output);

    int stem = (int)strlen(output) - (g_str_has_suffix(output, ".prof") ? 5 : 0);
    gboolean has_placed_all = TRUE;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *beside = g_strdup_printf("%.*s.%s", stem, output, strrchr(path, '/') + 1);
        if (g_rename(path, i ? beside : target) == 0) {
            /* Reading it completes it after a death, and brings out a cut or a loss. */
            G_GNUC_UNUSED g_autoptr(ProfCapture) capture = prof_load_aloud(i ? beside : output);
            g_autofree char *size = g_format_size((guint64)size_of(i ? beside : target));
            prof_say("wrote %s (%s)%s", i ? beside : output, size,
                     i ? ", from another process" : "");
        } else {
            prof_say("cannot move %s to %s: %s", path, i ? beside : output, g_strerror(errno));
            has_placed_all = FALSE;
        }
    }
    return has_placed_all;
}

static int run(const ProfCommand *command, char **operands)
{
    if (!output)
        return prof_say_usage(command, "name the file to write with -o");
    g_autoptr(GError) error = NULL;
    if (!prof_check_writable(output, &error))
        return prof_say_error(error);

    char real_path[PROF_PATH_SIZE];
    g_autofree char *target = realpath(output, real_path) ? g_strdup(real_path) : g_strdup(output);
    g_autofree char *parent = g_path_get_dirname(target);
    g_autofree char *folder = realpath(parent, real_path)
                                  ? g_build_filename(real_path, "prof-record-XXXXXX", NULL)
                                  : NULL;
    if (!folder || !g_mkdtemp(folder)) {
        prof_fail_on_file(&error, "write", output, -errno);
        return prof_say_error(error);
    }

    int status = run_command(operands, folder);
    if (status < 0) {
        prof_say("cannot run %s: %s", operands[0], g_strerror(-status));
        status = status == -ENOENT ? NOT_FOUND : CANNOT_RUN;
    } else if (!place_captures(folder, target) && status == PROF_EXIT_OK) {
        status = PROF_EXIT_FAILED;
    }
    g_rmdir(folder);
    return status;
}

const ProfCommand prof_record_command = {
    .name = "record",
    .operands = "-o FILE [--wait] -- COMMAND...",
    .summary = "Run a command and record it from start to exit",
    .details = "The program must link libprof. prof exits with the command's status.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = G_MAXINT,
    .run = run,
};
