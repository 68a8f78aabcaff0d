/* A thousand threads with no marks work and sleep by turns for some seconds. It prints its peak
 * memory, in megabytes. */
#include "bench.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    N_THREADS = 1000
};

static int64_t until_ns;

static void *work_and_sleep(void *unused)
{
    while (read_ns(CLOCK_MONOTONIC) < until_ns) {
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("");
        usleep(100000);
    }
    return unused;
}

int main(int argc, char **argv)
{
    static pthread_t threads[N_THREADS];
    until_ns = read_ns(CLOCK_MONOTONIC) + (argc > 1 ? strtol(argv[1], NULL, 10) : 1) * 1000000000;
    for (int i = 0; i < N_THREADS; i++)
        if (pthread_create(&threads[i], NULL, work_and_sleep, NULL) != 0)
            return 1;
    for (int i = 0; i < N_THREADS; i++)
        pthread_join(threads[i], NULL);
    return printf("%f\n", peak_megabytes()) < 0;
}
