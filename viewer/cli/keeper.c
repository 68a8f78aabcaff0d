#include "cli/keeper.h"

#include "base/words.h"
#include "cli/broker.h"
#include "cli/causes.h"
#include "cli/command.h"
#include "cli/trace.h"
#include "reader/open/programs.h"
#include "reader/write/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128,

    REST_MS = 1000,
    HURRY_MS = 10,
    /* Helpers that end once they see the command go, as Python's do, are no survivors. */
    GRACE_US = 250000,
};

static const int ending_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};

/* `prof record` sends signals' numbers along this, and gets an Outcome back. */
static int line = -1;
static volatile sig_atomic_t keeper_id;

typedef struct {
    int status;
    gboolean has_survivors;
} Outcome;

typedef struct {
    const char *output;
    ProfParts *parts;
    int children, folder; /* each can be read when there is news */
    pid_t command;        /* 0 once it has ended */
    int status;
    gint64 pruned_us;
} Keeper;

/* The keeper does nothing about a signal of its own, unless it is merging. */
static void on_signal(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    /* One from the terminal has reached the others already. */
    if (keeper_id <= 0 || info->si_code > 0)
        return;
    int saved_errno = errno;
    kill(keeper_id, number);
    send(line, &number, sizeof number, MSG_NOSIGNAL | MSG_DONTWAIT);
    errno = saved_errno;
}

/* One that is ignored stays so, for the command too. */
static void handle_signals(const struct sigaction *action)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++) {
        struct sigaction before;
        sigaction(ending_signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], action, NULL);
    }
}

/* Those that were inherited are the command's. We must not hold a pipe open after it has ended. */
static GArray *list_inherited_descriptors(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GDir) directory = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        int fd = (int)g_ascii_strtoll(name, NULL, 10);
        if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            g_array_append_val(all, fd);
    }
    return all;
}

/* Returns 0 or an errno. */
static int spawn(Keeper *keeper, char **command, GStrv environment, const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    g_autoptr(GArray) inherited = list_inherited_descriptors();
    int code = posix_spawnp(&keeper->command, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    for (guint i = 0; i < inherited->len; i++)
        close(g_array_index(inherited, int, i));
    (void)signal(SIGPIPE, SIG_IGN);
    keeper->command = code ? 0 : keeper->command;
    return code;
}

/* Returns whether any child is left. Whoever waits for a daemon to go finds its files in place. */
static gboolean reap(Keeper *keeper, gboolean tends)
{
    for (;;) {
        siginfo_t news = {0};
        gboolean has_children = waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT) == 0;
        if (!has_children || news.si_pid == 0)
            return has_children;
        int status = news.si_code == CLD_EXITED ? news.si_status : SIGNALLED + news.si_status;
        if (status == 0)
            prof_parts_note_success(keeper->parts, (guint64)news.si_pid);
        if (tends)
            prof_parts_tend(keeper->parts);
        waitpid(news.si_pid, NULL, 0);
        if (news.si_pid == keeper->command) {
            keeper->command = 0;
            keeper->status = status;
        }
    }
}

static void wait_for_news(Keeper *keeper, int timeout_ms)
{
    struct pollfd fds[] = {{keeper->children, .events = POLLIN},
                           {keeper->folder, .events = POLLIN},
                           {line, .events = POLLIN}};
    char news[4096];
    poll(fds, G_N_ELEMENTS(fds), timeout_ms);
    while (read(keeper->children, news, sizeof news) > 0 ||
           read(keeper->folder, news, sizeof news) > 0) {
    }
    int number;
    ssize_t size = fds[2].revents ? recv(line, &number, sizeof number, 0) : -1;
    if (size == sizeof number && keeper->command)
        kill(keeper->command, number);
    else if (size == 0)
        g_close(g_steal_fd(&line), NULL);

    /* Processes of another user cannot do this for themselves. */
    if (g_get_monotonic_time() - keeper->pruned_us > REST_MS * 1000 / 2) {
        prof_programs_prune();
        keeper->pruned_us = g_get_monotonic_time();
    }
}

static void say_beside(const char *output, const GPtrArray *beside, gboolean is_failure)
{
    const guint most = 10;
    for (guint i = 0; i < MIN(beside->len, most); i++)
        prof_say(is_failure ? "a process's records are in %s"
                            : "a process is still running, and records to %s",
                 (const char *)beside->pdata[i]);
    if (beside->len > most)
        prof_say("and so are %s more, beside %s", prof_words_count(beside->len - most).text,
                 output);
}

/* The program's files may be gone or rebuilt by the time that anybody looks. */
static gboolean finish_output(const char *output)
{
    g_autoptr(ProfCapture) capture = prof_load_aloud(output);
    g_autoptr(GError) error = NULL;
    ProfProgress progress = prof_progress_on_terminal("Adding symbols");
    if (capture && !prof_capture_append_symbols(capture, &progress, &error))
        prof_say_error(error);
    if (capture)
        prof_say_contents(capture);
    return capture != NULL;
}

static gboolean place(Keeper *keeper, gboolean has_survivors)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) beside = g_ptr_array_new_with_free_func(g_free);
    /* The signal that has ended the command may still be on its way here, and more than once. */
    prof_ignore_interruptions_for(G_USEC_PER_SEC);
    guint n_earlier = prof_parts_count_beside(keeper->parts);
    ProfProgress progress = prof_progress_of_saving("Merging");
    gboolean is_written,
        is_placed = prof_parts_place(keeper->parts, beside, &is_written, &progress, &error);
    if (!is_placed)
        prof_say_error(error);
    else if (is_written)
        is_placed = finish_output(keeper->output);
    else if (!has_survivors)
        prof_say("nothing was recorded, so %s was not written. The program does not link libprof, "
                 "and has no samples, since %s",
                 keeper->output,
                 prof_causes_get_obstacle() ? prof_causes_get_obstacle() : "it ended at once");
    else
        prof_say("nothing has been recorded so far, so %s was not written", keeper->output);
    say_beside(keeper->output, beside, error != NULL);
    if (has_survivors)
        prof_say("the command has left processes running. Each that records has a file of its own "
                 "beside "
                 "%s, which “prof merge” can join to it",
                 keeper->output);
    if (n_earlier > 0 && (has_survivors || beside->len > 0))
        prof_say("%s of that kind %s from earlier runs, and a merge should leave %s out",
                 prof_words_counted(n_earlier, "file").text, n_earlier > 1 ? "are" : "is",
                 n_earlier > 1 ? "them" : "it");
    return is_placed;
}

static void tidy(Keeper *keeper)
{
    prof_programs_prune();
    prof_parts_finish(keeper->parts);
}

/* It leaves the terminal, the pipes and the directory that `prof record` had. */
static void stay_for_survivors(Keeper *keeper)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    G_GNUC_UNUSED int failed = setsid() < 0 || chdir("/") != 0;
    handle_signals(&(struct sigaction){.sa_handler = SIG_DFL});
    keeper->folder = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(keeper->folder, prof_parts_get_folder(keeper->parts), IN_CREATE);
    for (ProfPartsState state;
         (state = prof_parts_tend(keeper->parts)) != PROF_PARTS_GONE && reap(keeper, TRUE);)
        wait_for_news(keeper, state == PROF_PARTS_UNTIDY ? HURRY_MS : REST_MS);
    tidy(keeper);
}

static GStrv lead_to_parts(GStrv environment, const char *folder, const ProfBroker *broker)
{
    g_autoptr(GString) pattern = g_string_new(folder);
    g_string_replace(pattern, "%", "%%", 0);
    g_string_append(pattern, "/%p.prof");
    environment = g_environ_setenv(environment, "PROF_OUTPUT", pattern->str, TRUE);
    environment = g_environ_setenv(environment, "PROF_RECORDER",
                                   prof_words_exact(getpid(), PROF_STYLE_INTEGER).text, TRUE);
    g_autofree char *setting = broker ? prof_broker_dup_setting(broker) : NULL;
    return setting ? g_environ_setenv(environment, "PROF_BROKER", setting, TRUE)
                   : g_environ_unsetenv(environment, "PROF_BROKER");
}

static void tell(Outcome outcome)
{
    send(line, &outcome, sizeof outcome, MSG_NOSIGNAL);
}

static int keep(const char *output, char **command, GStrv given, const sigset_t *mask)
{
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_SETMASK, mask, NULL);
    sigprocmask(SIG_BLOCK, &children, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    g_autoptr(GError) error = NULL;
    g_autoptr(ProfParts) parts = prof_parts_new(output, (guint64)getppid(), &error);
    if (!parts) {
        tell((Outcome){prof_say_error(error), FALSE});
        return PROF_EXIT_FAILED;
    }
    g_autoptr(ProfBroker) broker = prof_broker_new(parts);
    g_autofree char *report_path = g_build_filename(prof_parts_get_folder(parts), "traced", NULL);
    g_auto(GStrv) environment = prof_trace_set_environment(
        lead_to_parts(g_strdupv(given), prof_parts_get_folder(parts), broker), report_path);
    Keeper keeper = {output, parts, signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC), -1,
                     .pruned_us = g_get_monotonic_time()};
    int code = spawn(&keeper, command, environment, mask);
    prof_parts_set_command(parts, (guint64)keeper.command);
    while (reap(&keeper, FALSE) && keeper.command)
        wait_for_news(&keeper, REST_MS);
    for (gint64 until_us = g_get_monotonic_time() + GRACE_US;
         reap(&keeper, FALSE) && g_get_monotonic_time() < until_us;)
        wait_for_news(&keeper, HURRY_MS);

    prof_trace_say_report(report_path);
    if (code) {
        prof_say("cannot run %s: %s", command[0], g_strerror(code));
        keeper.status = code == ENOENT ? NOT_FOUND : CANNOT_RUN;
    } else if (!place(&keeper, reap(&keeper, FALSE)) && keeper.status == PROF_EXIT_OK) {
        keeper.status = PROF_EXIT_FAILED;
    }
    Outcome outcome = {keeper.status, reap(&keeper, TRUE)};
    if (!outcome.has_survivors)
        tidy(&keeper);
    tell(outcome);
    if (outcome.has_survivors)
        stay_for_survivors(&keeper);
    return PROF_EXIT_OK;
}

static int wait_for_keeper(const char *output)
{
    Outcome outcome = {PROF_EXIT_FAILED, FALSE};
    if (recv(line, &outcome, sizeof outcome, 0) != sizeof outcome)
        prof_say("the process that kept the recording was killed. Open %s to collect its records",
                 output);
    pid_t id = keeper_id;
    keeper_id = 0;
    int status = 0;
    if (!outcome.has_survivors)
        waitpid(id, &status, 0);
    return outcome.status == PROF_EXIT_OK && status != 0 ? PROF_EXIT_FAILED : outcome.status;
}

int prof_keeper_record(const char *output, char **command, GStrv environment)
{
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    handle_signals(
        &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART});
    (void)signal(SIGCHLD, SIG_DFL);
    int ends[2];
    pid_t id = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (id < 0) {
        prof_say("cannot run %s: %s", command[0], g_strerror(errno));
        return CANNOT_RUN;
    }
    line = ends[id == 0];
    close(ends[id != 0]);
    if (id == 0)
        return keep(output, command, environment, &mask);
    keeper_id = id;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return wait_for_keeper(output);
}
