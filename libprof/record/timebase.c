#include "record/timebase.h"

#include "os/clock.h"
#include "os/thread.h"

#include <string.h>

/* Records wait far less time than it takes to read this many pairs. */
enum {
    KEPT_PAIRS = 4096
};

struct pair {
    uint64_t ticks;
    int64_t ns;
};

static struct {
    struct prof_mutex lock;
    struct pair origin;
    uint64_t n_pairs;
    struct pair pairs[KEPT_PAIRS];
} timebase;

/* The tightest of a few tries, since the thread can be pre-empted between two reads. */
static struct pair read_pair(void)
{
    struct pair best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = prof_ticks_in_order();
        int64_t ns = prof_monotonic_ns();
        uint64_t width = prof_ticks_in_order() - before;
        if (width <= best_width) {
            best = (struct pair){before + width / 2, ns};
            best_width = width;
        }
    }
    return best;
}

static struct pair *pair_at(uint64_t index)
{
    return &timebase.pairs[index % KEPT_PAIRS];
}

static void restart(struct pair origin)
{
    timebase.origin = timebase.pairs[0] = origin;
    timebase.n_pairs = 1;
}

void prof_timebase_open(void)
{
    prof_ticks_choose();
    restart(read_pair());
}

static void add_pair(void)
{
    struct pair pair = read_pair();
    /* The counter starts again when the machine wakes from sleep. */
    if (pair.ticks < pair_at(timebase.n_pairs - 1)->ticks)
        restart(pair);
    else
        *pair_at(timebase.n_pairs++) = pair;
}

static struct prof_timebase join(struct pair from, struct pair to)
{
    uint64_t span_ticks = to.ticks - from.ticks;
    return (struct prof_timebase){from.ticks, span_ticks, from.ns,
                                  (double)(to.ns - from.ns) / (double)span_ticks};
}

static struct prof_timebase find(uint64_t ticks)
{
    if (ticks >= pair_at(timebase.n_pairs - 1)->ticks || ticks < timebase.origin.ticks)
        add_pair();

    /* Ticks from a core that runs a little ahead, or from before a restart, are on no line. */
    struct pair newest = *pair_at(timebase.n_pairs - 1);
    if (ticks >= newest.ticks)
        return (struct prof_timebase){ticks, 1, newest.ns, 0};
    if (ticks < timebase.origin.ticks)
        return (struct prof_timebase){ticks, 1, timebase.origin.ns, 0};

    uint64_t oldest = timebase.n_pairs > KEPT_PAIRS ? timebase.n_pairs - KEPT_PAIRS : 0;
    for (uint64_t i = timebase.n_pairs - 1; i > oldest; i--)
        if (pair_at(i - 1)->ticks <= ticks)
            return join(*pair_at(i - 1), *pair_at(i));
    return join(timebase.origin, *pair_at(oldest));
}

struct prof_timebase prof_timebase_find(uint64_t ticks)
{
    if (!prof_ticks_from_cpu)
        return (struct prof_timebase){ticks, UINT32_MAX, (int64_t)ticks, 1};
    prof_mutex_lock(&timebase.lock);
    struct prof_timebase line = find(ticks);
    prof_mutex_unlock(&timebase.lock);
    return line;
}

int64_t prof_timebase_now_ns(void)
{
    struct prof_timebase line = {0};
    return prof_timebase_ns(&line, prof_ticks_in_order());
}

void prof_timebase_forget(void)
{
    memset(&timebase.lock, 0, sizeof timebase.lock);
}
