/* A job system with fibers: each job counts primes, and yields now and then. Whichever thread is
 * free resumes it, and its blocks go with it.
 *
 *     fibers [SECONDS]
 */
#include <prof/prof.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum {
    WORKERS = 2,
    JOBS = 5,
    STACK_BYTES = 256 << 10,
    STEP = 8000
};

struct job {
    ucontext_t context, *worker;
    struct prof_fiber *fiber;
    int64_t queued_ns;
    long primes;
    struct job *next;
    char stack[STACK_BYTES];
};

static struct job jobs[JOBS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct job *first, **end = &first;
static int64_t deadline_ns = INT64_MAX;

static void queue(struct job *job)
{
    job->queued_ns = prof_now_ns();
    job->next = NULL;
    pthread_mutex_lock(&lock);
    *end = job;
    end = &job->next;
    pthread_mutex_unlock(&lock);
}

/* There are more jobs than workers, so there is always one. */
static struct job *take(void)
{
    pthread_mutex_lock(&lock);
    struct job *job = first;
    first = job->next;
    end = first ? end : &first;
    pthread_mutex_unlock(&lock);
    return job;
}

static bool is_prime(int n)
{
    for (int divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return n > 1;
}

static void sift(struct job *job, int from)
{
    PROF_FUNCTION();
    for (int n = from; n < from + STEP; n++)
        job->primes += is_prime(n);
}

static void run_job(int number)
{
    struct job *job = &jobs[number];
    for (;;) {
        PROF_BLOCK("count primes");
        for (int step = 0; step < 3 + number; step++) {
            sift(job, 1000000 + step * STEP);
            swapcontext(&job->context, job->worker);
        }
    }
}

static void *work(void *name)
{
    PROF_THREAD((const char *)name);
    while (prof_now_ns() < deadline_ns) {
        struct job *job = take();
        PROF_BLOCK_AT("in the queue", job->queued_ns, prof_now_ns());
        ucontext_t here;
        job->worker = &here;
        PROF_FIBER_ENTER(job->fiber);
        swapcontext(&here, &job->context);
        PROF_FIBER_LEAVE();
        queue(job);
    }
    return NULL;
}

static void start_job(int number)
{
    struct job *job = &jobs[number];
    struct prof_text name = prof_format("job %d", number + 1);
    job->fiber = prof_fiber_new(name.text, name.length);
    getcontext(&job->context);
    job->context.uc_stack = (stack_t){.ss_sp = job->stack, .ss_size = sizeof job->stack};
    makecontext(&job->context, (void (*)(void))run_job, 1, number);
    queue(job);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        deadline_ns = prof_now_ns() + (int64_t)(strtod(argv[1], NULL) * 1e9);
    for (int i = 0; i < JOBS; i++)
        start_job(i);

    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, i ? "worker 2" : "worker 1");
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    for (int i = 0; i < JOBS; i++) {
        printf("job %d found %ld primes\n", i + 1, jobs[i].primes);
        prof_fiber_free(jobs[i].fiber);
    }
    return 0;
}
