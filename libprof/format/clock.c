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

static void append(struct prof_clock_pairs *pairs, struct prof_clock_pair pair)
{
    pairs->latest[pairs->count % PROF_KEPT_PAIRS] = pair;
    /* If we die here, the pair is whole before it counts. */
    atomic_signal_fence(memory_order_release);
    pairs->count++;
}

/* Since the last jump, or 0 if that was under `least_ns` ago. */
static double ticks_per_ns(const struct prof_clock_pairs *pairs, double least_ns)
{
    struct prof_clock_pair last = prof_clock_newest(pairs);
    double span_ns = (double)last.ns - (double)pairs->origin.ns;
    return span_ns >= least_ns && last.ticks > pairs->origin.ticks
               ? (double)(last.ticks - pairs->origin.ticks) / span_ns
               : 0;
}

/* A clock that is being slewed is off by a tenth at most, and a pair by microseconds. */
static bool is_jump(struct prof_clock_pair from, struct prof_clock_pair to, double rate)
{
    const double noise_ns = 1e6;
    if (to.ticks < from.ticks || rate == 0)
        return to.ticks < from.ticks;
    double passed_ns = (double)(to.ns - from.ns);
    double excess_ns = (double)(to.ticks - from.ticks) / rate - passed_ns;
    return (excess_ns < 0 ? -excess_ns : excess_ns) > passed_ns / 8 + noise_ns;
}

void prof_clock_add(struct prof_clock_pairs *pairs, struct prof_clock_pair pair)
{
    const double settled_ns = 1e5;
    struct prof_clock_pair last = pairs->count > 0 ? prof_clock_newest(pairs) : pair;
    double rate = pairs->count > 0 ? ticks_per_ns(pairs, settled_ns) : 0;
    if (pairs->count == 0) {
        pairs->origin = pair;
    } else if (is_jump(last, pair, rate)) {
        /* It may have come at any moment between the two, so both sides get all of that time. The
         * line from the one made-up pair to the other runs backward, and is never used. */
        uint64_t awake_ticks = (uint64_t)((double)(pair.ns - last.ns) * rate);
        append(pairs, (struct prof_clock_pair){last.ticks + awake_ticks, pair.ns});
        append(pairs,
               awake_ticks <= pair.ticks
                   ? (struct prof_clock_pair){pair.ticks - awake_ticks, last.ns}
                   : (struct prof_clock_pair){0, pair.ns - (int64_t)((double)pair.ticks / rate)});
        pairs->origin = pair;
    }
    append(pairs, pair);
}

void prof_clock_extend(struct prof_clock_pairs *pairs, uint64_t ticks_per_second)
{
    const double far_ns = 1e14, fastest = 1000;
    struct prof_clock_pair last = prof_clock_newest(pairs);
    double rate = ticks_per_second ? (double)ticks_per_second / 1e9 : ticks_per_ns(pairs, 1);
    if (rate > 0 && rate < fastest && last.ns < PROF_TIME_LIMIT_NS)
        append(pairs, (struct prof_clock_pair){last.ticks + (uint64_t)(far_ns * rate),
                                               last.ns + (int64_t)far_ns});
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

static bool covers(struct prof_clock_pair from, struct prof_clock_pair to, uint64_t ticks)
{
    return from.ticks <= ticks && ticks < to.ticks && from.ns <= to.ns;
}

struct prof_clock_line prof_clock_find(const struct prof_clock_pairs *pairs, uint64_t ticks)
{
    /* The oldest of all may have been half overwritten by a program that then died. */
    uint64_t oldest = pairs->count >= PROF_KEPT_PAIRS ? pairs->count - PROF_KEPT_PAIRS + 1 : 0;
    for (uint64_t i = pairs->count - 1; i > oldest; i--)
        if (covers(pair_at(pairs, i - 1), pair_at(pairs, i), ticks))
            return join(pair_at(pairs, i - 1), pair_at(pairs, i), ticks);
    if (covers(pairs->origin, pair_at(pairs, oldest), ticks))
        return join(pairs->origin, pair_at(pairs, oldest), ticks);

    /* Ticks from a core that runs a little ahead, or from long before a jump, are on no line. */
    struct prof_clock_pair newest = prof_clock_newest(pairs);
    return fixed_at(ticks, ticks >= newest.ticks ? newest.ns : pairs->origin.ns);
}

struct prof_clock_line prof_clock_identity(uint64_t ticks)
{
    if (ticks >= (uint64_t)PROF_TIME_LIMIT_NS - UINT32_MAX)
        return fixed_at(ticks, 0);
    return (struct prof_clock_line){ticks, UINT32_MAX, (int64_t)ticks, 1};
}
