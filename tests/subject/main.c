#include "subject.h"

#include <string.h>
#include <time.h>

static struct {
    const char *name;
    void (*run)(void);
} scenarios[256];
static int n_scenarios;

void subject_add(const char *name, void (*run)(void))
{
    scenarios[n_scenarios].name = name;
    scenarios[n_scenarios++].run = run;
}

void subject_fail(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    _Exit(1);
}

int wait_for_test(void)
{
    puts("waiting");
    (void)fflush(stdout);
    return getchar() != EOF;
}

long given_number(void)
{
    const char *text = getenv("GIVEN");
    return text ? strtol(text, NULL, 10) : 0;
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void spin(int64_t ns)
{
    for (int64_t until_ns = now_ns() + ns; now_ns() < until_ns;) {
    }
}

struct task {
    pthread_t thread;
    void (*run)(int number);
    int number;
};

static void *run_task(void *data)
{
    const struct task *task = data;
    task->run(task->number);
    return NULL;
}

void run_threads(int n, void (*run)(int number))
{
    struct task *tasks = calloc((size_t)n, sizeof *tasks);
    CHECK(tasks);
    for (int i = 0; i < n; i++) {
        tasks[i] = (struct task){.run = run, .number = i};
        CHECK(pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]) == 0);
    }
    for (int i = 0; i < n; i++)
        pthread_join(tasks[i].thread, NULL);
    free(tasks);
}

void start_detached(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    pthread_detach(thread);
}

void *record_for_ever(void *data)
{
    for (;;) {
        PROF_BLOCK("busy");
        spin(2000);
    }
    return data;
}

void record_plenty(void)
{
    for (int i = 0; i < 300000; i++)
        LEAF("plenty");
}

int main(int argc, char **argv)
{
    for (int i = 0; argc == 2 && i < n_scenarios; i++) {
        if (strcmp(scenarios[i].name, argv[1]) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    subject_fail(__FILE__, __LINE__, "the argument names a scenario");
}
