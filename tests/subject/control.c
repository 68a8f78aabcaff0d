/* Scenarios for the control calls, and for the life of a process. */
#include "subject.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_entries(const char *path)
{
    int n = 0;
    DIR *directory = opendir(path);
    CHECK(directory);
    while (readdir(directory))
        n++;
    closedir(directory);
    return n - 2;
}

static const char *must_not_run(void)
{
    CHECK(!"evaluated");
    return NULL;
}

SCENARIO(unasked)
{
    PROF_THREAD("main");
    PROF_FRAME();
    PROF_BEGIN("a");
    PROF_NEXT("b");
    PROF_END();
    PROF_BLOCK_NAMED(must_not_run());
    PROF_BLOCK_FORMAT("%s", must_not_run());
    PROF_BEGIN_NAMED(must_not_run());
    PROF_END();
    PROF_EVENT_NAMED(must_not_run());
    PROF_VALUE("value", *must_not_run());
    PROF_TEXT("text", must_not_run());
    PROF_ARRAY("array", must_not_run(), 1);
    PROF_BLOCK_AT("given", *must_not_run(), 0);
    uint64_t token = 1;
    PROF_SPAN_BEGIN_NAMED(must_not_run(), &token);
    CHECK(token == 0);
    PROF_SPAN_END_NAMED(must_not_run());
    PROF_COUNTER_ADD("counter", 1);
    PROF_SECTION("section");
    CHECK(count_entries("/proc/self/task") == 1);
    /* The standard three, and the one that lists them. */
    CHECK(count_entries("/proc/self/fd") == 4);
    CHECK(count_entries("run") == 0);
}

SCENARIO(save_inside_blocks)
{
    PROF_THREAD("main");
    CHECK(prof_start() == 0);
    PROF_BLOCK("outer");
    LEAF("first");
    PROF_BLOCK_NAMED("inner");
    LEAF("second");
    CHECK(prof_save("early.prof") == 0);
    LEAF("third");
    CHECK(prof_save("out.prof") == 0);
}

SCENARIO(switching)
{
    PROF_THREAD("main");
    PROF_BEGIN("before the start");
    CHECK(prof_start() == 0);
    LEAF("a");
    PROF_END();
    PROF_FRAME();
    PROF_FRAME();

    PROF_BEGIN("across");
    CHECK(prof_stop() == 0);
    LEAF("while stopped");
    PROF_BEGIN("begun while stopped");
    CHECK(prof_start() == 0);
    LEAF("b");
    PROF_END();
    LEAF("c");
    PROF_END();
    PROF_FRAME();
    PROF_FRAME();

    PROF_BEGIN("ends after the stop");
    CHECK(prof_stop() == 0);
    PROF_END();
    CHECK(prof_save("out.prof") == 0);
}

SCENARIO(stopping)
{
    LEAF("before");
    CHECK(prof_start() == 0 && prof_stop() == 0);
    LEAF("after");
}

SCENARIO(clearing)
{
    PROF_THREAD("main");
    CHECK(prof_save("never-started.prof") == 0);
    CHECK(prof_start() == 0);
    LEAF("gone");
    {
        PROF_BLOCK("across");
        LEAF("gone too");
        CHECK(prof_clear() == 0);
        LEAF("kept");
    }
    CHECK(prof_save("out.prof") == 0);
    CHECK(prof_stop() == 0 && prof_clear() == 0 && prof_save("cleared.prof") == 0);
}

static void record_plenty(void)
{
    for (int i = 0; i < 300000; i++)
        LEAF("plenty");
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &limit);
}

SCENARIO(failing_calls)
{
    CHECK(prof_start() == 0);
    LEAF("earlier");
    CHECK(prof_save("out.prof") == 0);
    record_plenty();
    CHECK(prof_stop() == 0);

    errno = EDOM;
    CHECK(prof_save("no/such/folder.prof") == -ENOENT);
    CHECK(prof_save("run") == -EISDIR);
    CHECK(prof_save(NULL) == -EINVAL);
    CHECK(prof_listen("eighty") == -EINVAL && prof_listen("65536") == -EINVAL);
    limit_files(20000);
    CHECK(prof_save("out.prof") == -EFBIG);
    CHECK(errno == EDOM);
}

SCENARIO(full_disk)
{
    LEAF("earlier");
    CHECK(prof_stop() == 0 && prof_start() == 0);
    limit_files(20000);
    record_plenty();
    CHECK(prof_stop() == -EFBIG);
    CHECK(prof_stop() == 0);
}

SCENARIO(save_onto_output)
{
    CHECK(prof_save("out.prof") == -EBUSY);
    LEAF("after");
}

SCENARIO(killed)
{
    {
        PROF_BLOCK_NAMED("words that only a chunk holds");
    }
    (void)raise(SIGKILL);
}

SCENARIO(listening)
{
    CHECK(prof_listen(NULL) == 0 && prof_listen(NULL) == 0);
    CHECK(prof_listen("0") == -EALREADY);
    wait_for_test();
    LEAF("heard");
}

SCENARIO(forking)
{
    PROF_THREAD("main");
    PROF_BLOCK("parent");
    pid_t child = fork();
    if (child == 0) {
        record_plenty();
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    LEAF("after");
}

SCENARIO(executing)
{
    LEAF("before");
    CHECK(prof_stop() == 0);
    execl("/proc/self/exe", "subject", "macros", NULL);
    CHECK(!"exec failed");
}

SCENARIO(main_leaves_first)
{
    LEAF("only");
    pthread_exit(NULL);
}
