#include "collect/snapshots.h"

#include "collect/budgets.h"
#include "collect/drain.h"
#include "collect/feed.h"
#include "collect/kept.h"
#include "collect/output.h"
#include "collect/workers.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/replace.h"
#include "record/local.h"

#include <errno.h>

#define SECOND_NS ((int64_t)1000000000)
/* Signals that come sooner after a snapshot of theirs share the next. */
#define SIGNAL_REST_NS SECOND_NS

enum {
    PERIOD_MS = 25,
    MOST_NAMES_TRIED = 100000
};

static struct prof_snapshots options;
static char pattern[PROF_PATH_SIZE];

static struct {
    bool is_running;
    struct prof_semaphore wake;
    _Atomic bool is_signalled; /* relaxed: it carries no data */

    /* The rest is the worker's. */
    unsigned number, n_overruns;
    int64_t rest_until_ns, signal_rest_until_ns;
    bool has_complained;

    /* The one that is being written, if it has a feed. It is written while the time after passes,
     * so that a busy ring cannot drop the very moment that it is about. */
    struct {
        struct prof_feed *feed;
        struct prof_replacement target; /* which has only a path and a file, unless it `replaces` */
        bool replaces;
        uint64_t size;
        int64_t until_ns;
        int error;
        struct prof_overrun reason;
    } now;

    /* The last that was of a hang. */
    int64_t hang_begin_ns;
    char hang_path[PROF_PATH_SIZE];
} snapshots;

int prof_snapshots_configure(const struct prof_snapshots *given)
{
    if (snapshots.is_running)
        return -EALREADY;
    if (!given || given->before_ns < 0 || given->after_ns < 0 || given->every_ns < 0)
        return -EINVAL;
    options = *given;
    options.before_ns = options.before_ns ? options.before_ns : 2 * SECOND_NS;
    options.after_ns = options.after_ns ? options.after_ns : SECOND_NS / 2;
    options.every_ns = options.every_ns ? options.every_ns : 10 * SECOND_NS;
    options.most_files = options.most_files ? options.most_files : 10;
    const char *path = options.path ? options.path : "snapshot-%p-%n.prof";
    int error = strstr(path, "%n") ? prof_path_make_absolute(pattern, path) : -EINVAL;
    options.path = error ? NULL : pattern;
    return error;
}

/* Takes the next number that no earlier run or other process has. The file is written in place, so
 * that a crash soon after an overrun leaves a cut capture of it. */
static int create_file(struct prof_replacement *target)
{
    int error = -EEXIST;
    for (int i = 0; error == -EEXIST && i < MOST_NAMES_TRIED; i++) {
        error = prof_output_expand(pattern, ++snapshots.number, target->path);
        if (!error)
            error = prof_file_open(&target->file, target->path, PROF_FILE_CREATE);
    }
    if (!error)
        prof_file_lock(&target->file, target->path);
    return error;
}

static void write_so_far(void)
{
    if (!snapshots.now.error)
        snapshots.now.error =
            prof_feed_write(snapshots.now.feed, &snapshots.now.target.file, &snapshots.now.size);
}

static void finish(void)
{
    struct prof_replacement *target = &snapshots.now.target;
    if (!snapshots.now.feed)
        return;
    int64_t now_ns = prof_timebase_now_ns();
    prof_drain_all(true);
    prof_feed_pause(snapshots.now.feed, now_ns);
    prof_feed_close(snapshots.now.feed, 0);
    write_so_far();
    int error = snapshots.now.error;
    if (snapshots.now.replaces)
        error = prof_replace_finish(target, error);
    prof_file_unlock(&target->file);
    prof_file_close(&target->file);
    prof_feed_free(snapshots.now.feed);
    snapshots.now.feed = NULL;

    /* There is no call to return this from. */
    if (error && !snapshots.has_complained)
        prof_complain("cannot save a snapshot to %s: %s", target->path, prof_error_text(error));
    snapshots.has_complained |= error != 0;
}

/* Returns the capture's beginning, or 0 if there is no memory. It has no file yet. */
static int64_t begin(int64_t from_ns, int64_t until_ns, const struct prof_overrun *reason)
{
    finish();
    snapshots.now.replaces = false;
    snapshots.now.size = 0;
    snapshots.now.until_ns = until_ns;
    snapshots.now.reason = *reason;
    snapshots.now.feed = prof_feed_new(false);
    return snapshots.now.feed
               ? prof_feed_begin_in_window(snapshots.now.feed, from_ns, &snapshots.now.reason)
               : 0;
}

/* The end of a hang is saved however soon it comes. If the window still has all that was saved of
 * the hang, the new file takes the place of that one. */
static void begin_for(const struct prof_overrun *overrun)
{
    bool may_add = snapshots.n_overruns < options.most_files;
    if (!overrun->ends_awaited && (overrun->end_ns < snapshots.rest_until_ns || !may_add))
        return;
    int64_t until_ns = overrun->end_ns + options.after_ns;
    int64_t begin_ns = begin(overrun->begin_ns - options.before_ns, until_ns, overrun);
    snapshots.now.replaces = begin_ns && overrun->ends_awaited &&
                             begin_ns <= snapshots.hang_begin_ns &&
                             prof_replace_begin(&snapshots.now.target, snapshots.hang_path) == 0;
    if (!begin_ns || (!snapshots.now.replaces && !may_add)) {
        prof_feed_free(snapshots.now.feed);
        snapshots.now.feed = NULL;
        return;
    }
    snapshots.now.error = snapshots.now.replaces ? 0 : create_file(&snapshots.now.target);
    snapshots.n_overruns += !snapshots.now.replaces;
    snapshots.rest_until_ns =
        overrun->end_ns +
        (options.every_ns > options.after_ns ? options.every_ns : options.after_ns);
    prof_budgets_note_saved(until_ns);
    if (overrun->is_open) {
        prof_budgets_await(overrun);
        snapshots.hang_begin_ns = begin_ns;
        memcpy(snapshots.hang_path, snapshots.now.target.path, sizeof snapshots.hang_path);
    }
}

static void save_for_signal(void)
{
    static const struct prof_overrun reason = {.reason = "a signal asked for it"};
    if (!atomic_exchange_explicit(&snapshots.is_signalled, false, memory_order_relaxed) ||
        !begin(0, 0, &reason))
        return;
    snapshots.now.error = create_file(&snapshots.now.target);
    finish();
    snapshots.signal_rest_until_ns = prof_monotonic_ns() + SIGNAL_REST_NS;
}

static void begin_for_overrun(void)
{
    struct prof_overrun overrun;
    if (prof_budgets_take_overrun(&overrun))
        begin_for(&overrun);
}

static bool step(void)
{
    prof_semaphore_take_within(&snapshots.wake, PERIOD_MS);
    if (!snapshots.now.feed && prof_monotonic_ns() >= snapshots.signal_rest_until_ns)
        save_for_signal();
    begin_for_overrun();
    if (snapshots.now.feed)
        write_so_far();
    if (snapshots.now.error || prof_monotonic_ns() >= snapshots.now.until_ns)
        finish();
    return true;
}

static void wake(void)
{
    prof_semaphore_post(&snapshots.wake);
}

static struct prof_worker worker = {.name = "prof-snapshots", .step = step, .wake = wake};

int prof_snapshots_start(void)
{
    if (snapshots.is_running)
        return 0;
    int error = options.path ? 0 : prof_snapshots_configure(&(struct prof_snapshots){0});
    if (!error && !prof_kept_has_ring())
        error = prof_kept_start_ring(10 * SECOND_NS, 0);
    if (error)
        return error;
    prof_semaphore_init(&snapshots.wake, 0);
    error = prof_worker_start(&worker);
    snapshots.is_running = !error;
    return error;
}

static void on_signal(int number __attribute__((unused)))
{
    atomic_store_explicit(&snapshots.is_signalled, true, memory_order_relaxed);
}

int prof_snapshots_catch_signal(int number)
{
    return prof_signal_catch(number, on_signal);
}

void prof_snapshots_finish(void)
{
    if (!snapshots.is_running)
        return;
    snapshots.is_running = false;
    prof_worker_stop(&worker);
    prof_drain_all(false);
    begin_for_overrun();
    save_for_signal();
    finish();
}

void prof_snapshots_forget(void)
{
    prof_file_close(&snapshots.now.target.file);
    memset(&snapshots, 0, sizeof snapshots);
    prof_budgets_forget();
}
