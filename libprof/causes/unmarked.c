/* Most such programs are shells and wrappers, which count on having one thread. So the library's
 * threads make way for the calls that would otherwise fail, or make glibc abort. */
#include "causes/unmarked.h"

#include "causes/next.h"
#include "causes/output.h"
#include "causes/system.h"
#include "os/linux/linux.h"
#include "os/process.h"

#include <errno.h>
#include <grp.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LEAST_CPU_NS = 10000000,
    /* A thread that has been joined is still counted by the kernel for a moment. */
    MOST_TRIES = 20,
    TRY_REST_US = 500,
};

static bool is_loading, is_unmarked;
static pid_t command_id; /* of the process that the user has asked for, if this is or was that */

bool prof_unmarked_is_loading(void)
{
    return is_loading;
}

bool prof_unmarked_is_worth_recording(void)
{
    return getpid() == command_id ||
           prof_system_read_clock(CLOCK_PROCESS_CPUTIME_ID) >= LEAST_CPU_NS;
}

/* By words, and unwatched: a sanitizer may have put gaps between the notes. */
static __attribute__((no_sanitize("address"))) int has_note(struct dl_phdr_info *info,
                                                            size_t size __attribute__((unused)),
                                                            void *unused __attribute__((unused)))
{
    static const union {
        struct {
            Elf64_Nhdr header;
            char name[sizeof PROF_NOTE_NAME];
        };
        uint32_t words[(sizeof(Elf64_Nhdr) + sizeof PROF_NOTE_NAME) / sizeof(uint32_t)];
    } note = {{{sizeof note.name, 0, 1}, PROF_NOTE_NAME}};
    for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        const uint32_t *words = (const uint32_t *)(info->dlpi_addr + segment->p_vaddr);
        size_t n_alike = 0;
        for (size_t i = 0; segment->p_type == PT_NOTE && i < segment->p_filesz / sizeof *words;
             i++) {
            n_alike = words[i] == note.words[n_alike] ? n_alike + 1 : words[i] == note.words[0];
            if (n_alike * sizeof *words == sizeof note)
                return true;
        }
    }
    return false;
}

/* `prof record` names the process whose child its command is. Release 0.1.0 has no note. */
static __attribute__((constructor)) void on_load(void)
{
    int saved_errno = errno;
    if (!dl_iterate_phdr(has_note, NULL) && !dlsym(RTLD_DEFAULT, "prof_start")) {
        const char *recorder = secure_getenv("PROF_RECORDER");
        command_id = !recorder || strtol(recorder, NULL, 10) == getppid() ? getpid() : 0;
        is_loading = true;
        is_unmarked = prof_library_load("libprof.so.0") && prof_host;
        is_loading = false;
        dlerror();
    }
    errno = saved_errno;
}

/* A thread cannot be started in a handler of pthread_atfork(), where the program's allocator may
 * still be locked. */
static int follow_fork(int result, bool is_child)
{
    if (is_child && is_unmarked)
        prof_host->follow_fork();
    return result;
}

static void leave_alone(bool is_alone)
{
    int saved_errno = errno;
    if (is_unmarked)
        prof_host->leave_alone(is_alone);
    errno = saved_errno;
}

DEFINE_NEXT(fork)
EXPORTED pid_t fork(void)
{
    pid_t id = NEXT(fork)();
    return follow_fork(id, id == 0);
}

/* That is how some shells always end. */
DEFINE_NEXT(_exit)
EXPORTED void _exit(int status)
{
    if (is_unmarked)
        prof_host->note_exit();
    NEXT(_exit)(status);
    __builtin_unreachable();
}

DEFINE_NEXT(daemon)
EXPORTED int daemon(int nochdir, int noclose)
{
    int result = NEXT(daemon)(nochdir, noclose);
    return follow_fork(result, result == 0);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists have theirs */
#define DEFINE_ALONE_IF(condition, name, parameters, arguments, fails_with_threads)               \
    DEFINE_NEXT(name)                                                                             \
    EXPORTED int name parameters                                                                  \
    {                                                                                             \
        if (!(condition))                                                                         \
            return NEXT(name) arguments;                                                          \
        leave_alone(true);                                                                        \
        int result = NEXT(name) arguments;                                                        \
        for (int i = 0; i < MOST_TRIES && result && is_unmarked && errno == (fails_with_threads); \
             i++) {                                                                               \
            usleep(TRY_REST_US);                                                                  \
            result = NEXT(name) arguments;                                                        \
        }                                                                                         \
        leave_alone(false);                                                                       \
        return result;                                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* `fails_with_threads` is the errno with which it does, or 0. */
#define DEFINE_ALONE(...) DEFINE_ALONE_IF(true, __VA_ARGS__)

/* Behind a new namespace for process ids, no thread could be started again. */
DEFINE_ALONE_IF(flags &(CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM), unshare,
                (int flags), (flags), EINVAL)
DEFINE_ALONE(setns, (int fd, int nstype), (fd, nstype), EINVAL)
DEFINE_ALONE(setuid, (uid_t uid), (uid), 0)
DEFINE_ALONE(setgid, (gid_t gid), (gid), 0)
DEFINE_ALONE(seteuid, (uid_t uid), (uid), 0)
DEFINE_ALONE(setegid, (gid_t gid), (gid), 0)
DEFINE_ALONE(setreuid, (uid_t ruid, uid_t euid), (ruid, euid), 0)
DEFINE_ALONE(setregid, (gid_t rgid, gid_t egid), (rgid, egid), 0)
DEFINE_ALONE(setresuid, (uid_t ruid, uid_t euid, uid_t suid), (ruid, euid, suid), 0)
DEFINE_ALONE(setresgid, (gid_t rgid, gid_t egid, gid_t sgid), (rgid, egid, sgid), 0)
DEFINE_ALONE(setgroups, (size_t n, const gid_t *groups), (n, groups), 0)
DEFINE_ALONE(initgroups, (const char *user, gid_t group), (user, group), 0)
