/* A program with no race and no leak, to be built for a sanitizer. Four threads and a forked child
 * record 20,000 blocks each. */
#include <prof/prof.h>

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *record(void *data)
{
    PROF_THREAD("worker");
    for (int i = 0; i < 20000; i++) {
        PROF_BLOCK("work");
        if (i % 100 == 0) {
            uint64_t span;
            PROF_SPAN_BEGIN_FORMAT(&span, "request %d", i);
            PROF_EVENT_FORMAT("event %d", i);
            PROF_VALUE("number", i);
            PROF_COUNTER_ADD("requests", 1);
            PROF_FRAME();
            PROF_SPAN_END(span);
        }
    }
    if (data && prof_save(data) != 0)
        abort();
    return data;
}

int main(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        if (pthread_create(&threads[i], NULL, record, i == 0 ? "saved.prof" : NULL) != 0)
            abort();
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    int status = 0;
    if (fork() == 0)
        record(NULL);
    else if (wait(&status) < 0)
        abort();
    return status != 0;
}
