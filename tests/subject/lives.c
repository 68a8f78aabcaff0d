/* Scenarios for the ways in which threads and processes begin, split and end. */
#include "subject.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void start_detached(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    pthread_detach(thread);
}

static int overflow_stack(volatile const char *above) /* NOLINT(misc-no-recursion): on purpose */
{
    volatile char here[1024];
    here[0] = *above;
    return here[0] ? overflow_stack(here) + here[0] : 0;
}

/* GIVEN is a signal, or 0 for _exit(), or -1 for a stack overflow. */
SCENARIO(dying)
{
    PROF_THREAD("main");
    PROF_BLOCK("outer");
    for (int i = 0; i < 100000; i++)
        LEAF("finished");
    PROF_BLOCK_NAMED("last words");
    if (given_number() < 0)
        overflow_stack("x");
    if (given_number() > 0)
        (void)raise((int)given_number());
    _exit(3);
}

SCENARIO(handlers_are_unchanged)
{
    LEAF("recording");
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK(sigaction(number, NULL, &action) == 0);
        CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

static volatile uint64_t *n_finished;

static void count_for_ever(int number)
{
    PROF_THREAD(number ? "second" : "first");
    PROF_BLOCK("outer");
    for (;; n_finished[number]++) {
        PROF_BLOCK_NAMED("counted");
    }
}

/* Keeps each thread's count of finished blocks in a file, where it outlives the process. */
SCENARIO(counting_until_killed)
{
    int file = open("counts", O_RDWR | O_CLOEXEC);
    n_finished = mmap(NULL, 2 * sizeof *n_finished, PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(n_finished != MAP_FAILED);
    run_threads(2, count_for_ever);
}

static int has_odd_places;

static __attribute__((constructor)) void before_main(void)
{
    has_odd_places = getenv("ODD_PLACES") != NULL;
    if (has_odd_places)
        LEAF("constructor");
}

static __attribute__((destructor)) void after_main(void)
{
    if (has_odd_places)
        LEAF("destructor");
}

static void at_exit(void)
{
    LEAF("atexit");
}

static void destroy_key(void *value)
{
    (void)value;
    LEAF("key destructor");
}

static void leave_early(int number)
{
    pthread_key_t key;
    CHECK(pthread_key_create(&key, destroy_key) == 0 && pthread_setspecific(key, &key) == 0);
    PROF_BLOCK("left early");
    if (number == 0)
        pthread_exit(NULL);
}

static void *be_cancelled(void *data)
{
    pthread_cancel(pthread_self());
    for (int i = 0; i < 100000; i++)
        LEAF("before the cancellation");
    pthread_testcancel();
    LEAF("after the cancellation");
    return data;
}

static void *record_for_ever(void *data)
{
    for (;;) {
        PROF_BLOCK("busy");
        spin(2000);
    }
    return data;
}

SCENARIO(odd_places)
{
    CHECK(atexit(at_exit) == 0);
    start_detached(record_for_ever);
    run_threads(2, leave_early);
    pthread_t thread;
    void *result;
    CHECK(pthread_create(&thread, NULL, be_cancelled, NULL) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

SCENARIO(forking_while_others_record)
{
    start_detached(record_for_ever);
    start_detached(record_for_ever);
    for (int i = 0; i < 20; i++) {
        PROF_BLOCK("parent");
        pid_t child = fork();
        if (child == 0) {
            for (int j = 0; j < 1000; j++)
                LEAF("child");
            exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        printf("%d\n", child);
        (void)fflush(stdout);
    }
}

static void *save_for_ever(void *data)
{
    for (;;)
        CHECK(prof_save("out.prof") == 0);
    return data;
}

SCENARIO(forking_while_saving)
{
    int until_the_end[2];
    CHECK(prof_start() == 0 && pipe(until_the_end) == 0);
    start_detached(save_for_ever);
    for (int i = 0; i < 50; i++) {
        usleep(2000);
        if (fork() == 0) {
            close(until_the_end[1]);
            _exit((int)read(until_the_end[0], &i, 1));
        }
    }
    _exit(0);
}

SCENARIO(closing_after_the_start)
{
    CHECK(prof_start() == 0);
    LEAF("before");
    CHECK(prof_stop() == 0 && prof_start() == 0);
    closefrom(3);
    /* On some file systems, each of these gets the inode that has just been freed. */
    for (int i = 0; i < 8; i++)
        CHECK(open("cache/prof/own", O_RDWR | O_CREAT | O_CLOEXEC, 0600) >= 0);
    LEAF("after");
    CHECK(prof_save("out.prof") == 0);
    struct stat status;
    CHECK(stat("cache/prof/own", &status) == 0 && status.st_size == 0);
}

SCENARIO(hanging)
{
    PROF_BLOCK("hung");
    usleep(1000000);
    (void)raise(SIGKILL);
}

SCENARIO(closing_every_descriptor)
{
    LEAF("before");
    wait_for_test();
    closefrom(3);
    int own[32];
    for (int i = 0; i < 32; i++)
        own[i] = open("own", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    for (int i = 0; i < 100000; i++)
        LEAF("after");
    CHECK(prof_stop() == 0);
    wait_for_test();
    for (int i = 0; i < 32; i++) {
        struct stat status;
        CHECK(fstat(own[i], &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0);
    }
}
