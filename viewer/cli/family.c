#include "cli/family.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_TOLD = 4096
};

/* The keeper is a fork of a program with threads, so it makes system calls and little else. */

/* Once each, since many programs take a second signal as an order not to clean up. */
static void tell_to_end(pid_t child)
{
    static pid_t told[MOST_TOLD];
    static size_t n_told;
    for (size_t i = 0; i < MIN(n_told, MOST_TOLD); i++)
        if (told[i] == child)
            return;
    told[n_told++ % MOST_TOLD] = child;
    kill(child, SIGTERM);
}

/* Theirs become ours as they end. */
static void end_children(void)
{
    int fd = open("/proc/thread-self/children", O_RDONLY);
    pid_t child = 0;
    for (char digit; read(fd, &digit, 1) == 1; child = digit == ' ' ? 0 : 10 * child + digit - '0')
        if (digit == ' ' && child > 0)
            tell_to_end(child);
    close(fd);
}

G_GNUC_NORETURN static void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t others;
        sigfillset(&others);
        prctl(PR_SET_DUMPABLE, 0);
        (void)signal(WTERMSIG(status), SIG_DFL);
        kill(getpid(), WTERMSIG(status));
        sigdelset(&others, WTERMSIG(status));
        pthread_sigmask(SIG_SETMASK, &others, NULL);
    }
    _exit(WEXITSTATUS(status));
}

G_GNUC_NORETURN static void keep(pid_t command, const sigset_t *blocked)
{
    close_range(0, G_MAXINT, 0);
    int commands_status = 0;
    for (gboolean is_ending = FALSE;;) {
        is_ending |= sigwaitinfo(blocked, NULL) == SIGTERM;
        int status;
        pid_t child;
        while ((child = waitpid(-1, &status, WNOHANG)) > 0)
            commands_status = child == command ? status : commands_status;
        if (child < 0)
            end_as(commands_status);
        if (is_ending)
            end_children();
    }
}

/* It returns in the process that is to be the command. */
static void fork_from_keeper(gpointer unused G_GNUC_UNUSED)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command = _Fork();
    if (command > 0)
        keep(command, &all);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    (void)signal(SIGPIPE, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

gboolean prof_family_start(char **command, char **environment, GPid *keeper, GError **error)
{
    return g_spawn_async(NULL, command, environment,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                             G_SPAWN_CHILD_INHERITS_STDIN,
                         fork_from_keeper, NULL, keeper, error);
}
