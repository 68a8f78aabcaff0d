#include "os/process.h"

#include "os/file.h"
#include "os/stat.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

uint64_t prof_process_id(void)
{
    return (uint64_t)getpid();
}

const char *prof_process_name(void)
{
    return program_invocation_short_name;
}

uint32_t prof_process_tag(void)
{
    char status[PROF_STAT_SIZE];
    prof_file_read_text("/proc/self/stat", status, sizeof status);
    uint32_t started = (uint32_t)strtoull(prof_stat_field(status, PROF_STAT_START), NULL, 10);
    return (started * 0x9e3779b1U + (uint32_t)getpid()) | 1U << 31;
}

const char *prof_environment(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void prof_complain(const char *format, ...)
{
    char line[PROF_PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "prof: %s\n", line);
}

const char *prof_error_text(int error)
{
    switch (-error) {
    case ESPIPE:
        return "Not a regular file";
    case EBUSY:
        return "A running program is recording to it";
    case EUSERS:
        return "It has as many viewers as it can take";
    default:
        return strerror(-error);
    }
}

int prof_random(void *bytes, size_t size)
{
    return getentropy(bytes, size) == 0 ? 0 : -errno;
}

int prof_random_name(char name[PROF_RANDOM_NAME_SIZE])
{
    int error = prof_random(name, PROF_RANDOM_NAME_SIZE - 1);
    for (size_t i = 0; !error && i < PROF_RANDOM_NAME_SIZE - 1; i++)
        name[i] = "0123456789abcdef"[name[i] & 15];
    name[PROF_RANDOM_NAME_SIZE - 1] = '\0';
    return error;
}

int prof_descriptor_lift(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int lifted = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return lifted;
}

void prof_process_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

int prof_signal_number(const char *name)
{
    char *end;
    long given = strtol(name, &end, 10);
    name += strncasecmp(name, "SIG", 3) == 0 ? 3 : 0;
    for (int number = 1; number < NSIG; number++)
        if ((number == given && !*end) ||
            (sigabbrev_np(number) && strcasecmp(name, sigabbrev_np(number)) == 0))
            return number;
    return 0;
}

int prof_signal_catch(int number, void (*handler)(int number))
{
    /* After a fault, a handler that returns only meets the fault again. */
    struct sigaction before;
    if (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
        sigaction(number, NULL, &before) != 0)
        return -EINVAL;
    if (before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN &&
        before.sa_handler != handler)
        return -EBUSY;
    return sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                     NULL) == 0
               ? 0
               : -errno;
}
