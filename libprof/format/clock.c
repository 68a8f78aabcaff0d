#include "format/clock.h"

#include "format/bytes.h"
#include "os/clock.h"

#include <stdatomic.h>

/* The tightest of a few tries, since the thread can be pre-empted between two reads. */
struct prof_clock_pair prof_clock_read_pair(void)
{
    struct prof_clock_pair best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = prof_ticks_in_order();
        int64_t ns = prof_monotonic_ns();
        uint64_t width = prof_ticks_in_order() - before;
        if (width <= best_width) {
            best = (struct prof_clock_pair){before + width / 2, ns};
            best_width = width;
        }
    }
    return best;
}

static struct prof_clock_pair pair_at(const struct prof_clock_pairs *pairs, uint64_t index)
{
    return pairs->latest[index % PROF_KEPT_PAIRS];
}

struct prof_clock_pair prof_clock_newest(const struct prof_clock_pairs *pairs)
{
    return pair_at(pairs, pairs->count - 1);
}

void prof_clock_add(struct prof_clock_pairs *pairs, struct prof_clock_pair pair)
{
    /* The counter starts again when the machine wakes from sleep. */
    uint64_t index =
        pairs->count > 0 && pair.ticks >= prof_clock_newest(pairs).ticks ? pairs->count : 0;
    if (index == 0)
        pairs->origin = pair;
    pairs->latest[index % PROF_KEPT_PAIRS] = pair;
    /* If we die here, the pair is whole before it counts. */
    atomic_signal_fence(memory_order_release);
    pairs->count = index + 1;
}

static struct prof_clock_line fixed_at(uint64_t ticks, int64_t ns)
{
    return (struct prof_clock_line){ticks, 1, ns >= 0 && ns < PROF_TIME_LIMIT_NS ? ns : 0, 0};
}

static struct prof_clock_line join(struct prof_clock_pair from, struct prof_clock_pair to,
                                   uint64_t ticks)
{
    uint64_t span_ticks = to.ticks - from.ticks;
    if (from.ns < 0 || to.ns < from.ns || to.ns >= PROF_TIME_LIMIT_NS || span_ticks > INT64_MAX)
        return fixed_at(ticks, from.ns);
    return (struct prof_clock_line){from.ticks, span_ticks, from.ns,
                                    (double)(to.ns - from.ns) / (double)span_ticks};
}

struct prof_clock_line prof_clock_find(const struct prof_clock_pairs *pairs, uint64_t ticks)
{
    /* Ticks from a core that runs a little ahead, or from before a restart, are on no line. */
    if (ticks >= prof_clock_newest(pairs).ticks)
        return fixed_at(ticks, prof_clock_newest(pairs).ns);
    if (ticks < pairs->origin.ticks)
        return fixed_at(ticks, pairs->origin.ns);

    /* The oldest of all may have been half overwritten by a program that then died. */
    uint64_t oldest = pairs->count >= PROF_KEPT_PAIRS ? pairs->count - PROF_KEPT_PAIRS + 1 : 0;
    for (uint64_t i = pairs->count - 1; i > oldest; i--)
        if (pair_at(pairs, i - 1).ticks <= ticks)
            return join(pair_at(pairs, i - 1), pair_at(pairs, i), ticks);
    return join(pairs->origin, pair_at(pairs, oldest), ticks);
}

struct prof_clock_line prof_clock_identity(uint64_t ticks)
{
    if (ticks >= (uint64_t)PROF_TIME_LIMIT_NS - UINT32_MAX)
        return fixed_at(ticks, 0);
    return (struct prof_clock_line){ticks, UINT32_MAX, (int64_t)ticks, 1};
}
