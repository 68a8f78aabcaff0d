#include "collect/kept.h"

#include "collect/collector.h"
#include "collect/drain.h"
#include "collect/feed.h"
#include "collect/output.h"
#include "collect/state.h"
#include "os/replace.h"

#include <errno.h>

static struct {
    struct prof_wish wish, output_wish;
    int64_t begin_ns; /* 0 while nothing is kept */
    struct prof_journal_cursor cursor;
    char output_path[PROF_PATH_SIZE];
} kept;

static int keep_from_now(void)
{
    prof_journal_attach(&kept.cursor, NULL, PROF_JOURNAL_KEPT_BYTES);
    kept.begin_ns = prof_timebase_now_ns();
    return prof_journal_prepare();
}

static void keep_nothing(void)
{
    prof_journal_detach(&kept.cursor);
    kept.begin_ns = 0;
}

static int start(struct prof_wish *wish)
{
    int error = prof_collector_open();
    if (error)
        return error;
    if (kept.begin_ns) {
        error = prof_journal_prepare();
    } else if ((error = keep_from_now())) {
        keep_nothing();
    }
    if (!error)
        prof_collector_ask(wish);
    return error;
}

int prof_kept_start(void)
{
    return start(&kept.wish);
}

int prof_kept_start_to_file(const char *pattern, const char **path)
{
    struct prof_file file;
    *path = kept.output_path;
    int error = prof_output_open(pattern, kept.output_path, &file);
    if (error)
        return error;
    prof_collector_set_output_name(kept.output_path);
    error = prof_collector_open();
    if (error) {
        prof_file_close(&file);
        return error;
    }
    error = prof_journal_set_output(file, prof_timebase_now_ns());
    return error ? error : start(&kept.output_wish);
}

int prof_kept_stop(void)
{
    prof_collector_withdraw(&kept.wish);
    return 0;
}

int prof_kept_clear(void)
{
    if (!kept.begin_ns)
        return 0;
    prof_drain_all(false);
    keep_nothing();
    if (!prof_collector_is_granted(&kept.wish) && !prof_collector_is_granted(&kept.output_wish))
        return 0;
    int error = keep_from_now();
    prof_state_repeat();
    return error;
}

static int write_feed(struct prof_feed *feed, const struct prof_file *file)
{
    if (kept.begin_ns) {
        int64_t now_ns = prof_timebase_now_ns();
        prof_drain_all(true);
        prof_feed_begin(feed, &kept.cursor, kept.begin_ns, PROF_JOURNAL_KEPT_BYTES);
        prof_feed_pause(feed, now_ns);
    }
    prof_feed_close(feed, 0);

    int error = 0;
    for (uint64_t offset = 0; !error && !prof_feed_is_closed(feed);) {
        const uint8_t *bytes;
        long size = prof_feed_next(feed, &bytes);
        error = size < 0 ? (int)size : prof_file_write(file, offset, bytes, (size_t)size);
        offset += (uint64_t)size;
    }
    return error;
}

int prof_kept_save(const char *path)
{
    if (!path)
        return -EINVAL;
    if (prof_file_is_locked(path))
        return -EBUSY;
    struct prof_replacement replacement;
    int error = prof_replace_begin(&replacement, path);
    if (error)
        return error;

    struct prof_feed *feed = prof_feed_new();
    error = feed ? write_feed(feed, &replacement.file) : -ENOMEM;
    prof_feed_free(feed);
    if (error) {
        prof_replace_cancel(&replacement);
        return error;
    }
    error = prof_replace_commit(&replacement, true);
    prof_file_close(&replacement.file);
    return error;
}

void prof_kept_forget(void)
{
    memset(&kept, 0, sizeof kept);
}
