#include "record/timebase.h"

#include "os/clock.h"
#include "os/thread.h"
#include "record/mapping.h"

static struct prof_mutex lock;

static struct prof_clock_pair first;

void prof_timebase_choose(void)
{
    prof_ticks_choose();
    first = prof_clock_read_pair();
}

void prof_timebase_open(void)
{
    struct prof_head_piece *head = prof_mapping_head();
    head->ticks_from_cpu = prof_ticks_from_cpu;
    head->ticks_per_second = prof_cpu_ticks_per_second();
    prof_clock_add(&head->clock, first);
    prof_clock_add(&head->clock, prof_clock_read_pair());
}

struct prof_clock_line prof_timebase_find(uint64_t ticks, void *unused __attribute__((unused)))
{
    if (!prof_ticks_from_cpu)
        return prof_clock_identity(ticks);
    struct prof_clock_pairs *pairs = &prof_mapping_head()->clock;
    prof_mutex_lock(&lock);
    /* A counter that has started again gives ticks that may pass for old ones. */
    uint64_t newest_ticks = prof_clock_newest(pairs).ticks;
    if (ticks >= newest_ticks || prof_ticks_in_order() < newest_ticks)
        prof_clock_add(pairs, prof_clock_read_pair());
    struct prof_clock_line line = prof_clock_find(pairs, ticks);
    prof_mutex_unlock(&lock);
    return line;
}

int64_t prof_timebase_now_ns(void)
{
    uint64_t ticks = prof_ticks_in_order();
    struct prof_clock_line line = prof_timebase_find(ticks, NULL);
    return prof_clock_ns(&line, ticks);
}

void prof_timebase_lock(void)
{
    prof_mutex_lock(&lock);
}

void prof_timebase_unlock(void)
{
    prof_mutex_unlock(&lock);
}

void prof_timebase_forget(void)
{
    memset(&lock, 0, sizeof lock);
}
