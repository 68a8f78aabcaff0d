/* Records in a signal handler, and exits with the number of allocations that were made there. */
#include <prof/prof.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local volatile int is_in_handler;
static volatile int n_allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): glibc's own names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    n_allocations += is_in_handler;
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size)
{
    n_allocations += is_in_handler;
    return __libc_calloc(nmemb, size);
}

__attribute__((visibility("default"))) void *realloc(void *ptr, size_t size)
{
    n_allocations += is_in_handler;
    return __libc_realloc(ptr, size);
}

static void record(int number)
{
    is_in_handler = 1;
    {
        PROF_BLOCK("plain");
        PROF_BLOCK_FORMAT("signal %d", number);
        PROF_EVENT_FORMAT("event %s", "in a handler");
        PROF_VALUE("number", number);
        PROF_COUNTER_ADD("signals", 1);
    }
    is_in_handler = 0;
}

static void *be_signalled(void *data)
{
    (void)raise(SIGUSR1);
    return data;
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = record}, NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, be_signalled, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    int status = 0;
    if (fork() == 0)
        be_signalled(NULL);
    else if (wait(&status) < 0 || !WIFEXITED(status))
        abort();
    return n_allocations + WEXITSTATUS(status);
}
