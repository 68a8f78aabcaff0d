#include "collect/upkeep.h"

#include "collect/drain.h"
#include "collect/journal.h"
#include "collect/workers.h"
#include "os/clock.h"
#include "os/process.h"
#include "record/blocks.h"
#include "record/descriptors.h"
#include "record/mapping.h"
#include "recover/prune.h"

enum {
    CHECK_EVERY_NS = 250000000,
    PRUNER_REST_MS = 250,
    /* A forked child leaves the pruning to its parent, until that is this many times behind. */
    MOST_EXCESS_IN_CHILD = 2,
};

static struct {
    int64_t checked_ns;
    bool has_failed, has_complained;

    bool has_pruned, is_child;
    char directory[PROF_PATH_SIZE];

    _Atomic bool has_pruner, has_forked, is_put_off,
        is_pruning_due; /* relaxed: they carry no data */
    struct prof_semaphore wake;
} upkeep;

/* Only the threads' own writing goes on meanwhile. */
static bool move_mapping(void)
{
    prof_blocks_keep_all(true);
    prof_drain_lock();
    prof_journal_lock();
    prof_sources_lock();
    prof_descriptors_lock();
    prof_timebase_lock();
    bool is_moved = prof_mapping_move(prof_journal_copy_ring);
    prof_timebase_unlock();
    prof_descriptors_unlock();
    prof_sources_unlock();
    prof_journal_unlock();
    prof_drain_unlock();
    prof_blocks_keep_all(false);
    return is_moved;
}

void prof_upkeep_check_mapping(void)
{
    int64_t now_ns = prof_monotonic_ns();
    bool is_urgent = prof_mapping_lacks_pieces() && !upkeep.has_failed;
    if (!is_urgent && now_ns - upkeep.checked_ns < CHECK_EVERY_NS)
        return;
    upkeep.checked_ns = now_ns;
    upkeep.has_failed = prof_mapping_is_astray() && !move_mapping();
    if (upkeep.has_failed && !upkeep.has_complained)
        prof_complain(
            "no directory has room for the records of %s, so they cannot be recovered if it "
            "dies. Set XDG_RUNTIME_DIR or TMPDIR to one that has",
            prof_process_name());
    upkeep.has_complained |= upkeep.has_failed;
}

static bool take_flag(_Atomic bool *flag)
{
    return atomic_exchange_explicit(flag, false, memory_order_relaxed);
}

static void wake(void)
{
    prof_semaphore_post(&upkeep.wake);
}

static bool prune_in_background(void);

static struct prof_worker pruner = {
    .name = "prof-pruner", .step = prune_in_background, .wake = wake};

static bool may_go_on(void *unused __attribute__((unused)))
{
    return !prof_worker_is_stopping(&pruner);
}

static bool prune_in_background(void)
{
    static char directory[PROF_PATH_SIZE];
    prof_mapping_get_directory(directory);
    if (take_flag(&upkeep.is_pruning_due))
        prof_remains_prune(directory, PROF_PRUNE_FULLY, &(struct prof_patience){may_go_on, NULL});
    else
        prof_semaphore_take_within(&upkeep.wake, PRUNER_REST_MS);
    return true;
}

static void ask_pruner(void)
{
    atomic_store_explicit(&upkeep.is_pruning_due, true, memory_order_relaxed);
    if (atomic_exchange_explicit(&upkeep.has_pruner, true, memory_order_relaxed))
        return;
    prof_semaphore_init(&upkeep.wake, 0);
    prof_worker_start(&pruner);
}

static void prune_quickly(const char *directory)
{
    if (!prof_remains_prune(directory, PROF_PRUNE_QUICKLY, NULL))
        ask_pruner();
}

void prof_upkeep_prune(void)
{
    if (upkeep.has_pruned)
        return;
    upkeep.has_pruned = true;
    prof_mapping_get_directory(upkeep.directory);
    double fullness = prof_remains_measure(upkeep.directory);
    if (fullness > (upkeep.is_child ? MOST_EXCESS_IN_CHILD : 1))
        prune_quickly(upkeep.directory);
    else if (fullness > 0 && !upkeep.is_child)
        atomic_store_explicit(&upkeep.is_put_off, true, memory_order_relaxed);
}

void prof_upkeep_note_fork(void)
{
    atomic_store_explicit(&upkeep.has_forked, true, memory_order_relaxed);
}

void prof_upkeep_check_remains(void)
{
    static char directory[PROF_PATH_SIZE];
    bool is_put_off = take_flag(&upkeep.is_put_off);
    if (!take_flag(&upkeep.has_forked) && !is_put_off)
        return;
    prof_mapping_get_directory(directory);
    if (is_put_off)
        prune_quickly(directory);
    else if (prof_remains_measure(directory) > 1)
        ask_pruner();
}

void prof_upkeep_stop(void)
{
    prof_worker_stop(&pruner);
    take_flag(&upkeep.has_pruner);
}

void prof_upkeep_forget(void)
{
    memset(&upkeep, 0, sizeof upkeep);
    upkeep.is_child = true;
}
