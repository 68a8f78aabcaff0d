/* One set of functions both writes and reads, so the two cannot differ. Structs go as their bytes:
 * a pointer that is read says only whether something follows, and is then replaced. What is read
 * has passed the index cache's check, and so is trusted. */
#include "reader/index/store.h"

#include "reader/model/bookmarks.h"

#include <sys/stat.h>
#include <xxhash.h>

/* To be raised when the index changes in a way that its sizes do not show. */
enum {
    LAYOUT = 2
};

typedef struct {
    ProfCapture *capture;
    GByteArray *written; /* NULL while reading */
    const guint8 *unread;
    gboolean has_failed;
} Pass;

#define PASS(pass, lvalue) pass_bytes(pass, &(lvalue), sizeof(lvalue))

static void pass_bytes(Pass *pass, gpointer bytes, gsize size)
{
    if (!pass->written && size > 0) {
        memcpy(bytes, pass->unread, size);
        pass->unread += size;
    } else if (pass->written && !(pass->has_failed |= pass->written->len + size > G_MAXINT32)) {
        g_byte_array_append(pass->written, bytes, (guint)size);
    }
}

static gsize pass_number(Pass *pass, gsize number)
{
    PASS(pass, number);
    return number;
}

/* Gives `bytes` back, or a new allocation that has been read. */
static gpointer pass_allocation(Pass *pass, gpointer bytes, gsize size)
{
    size = pass_number(pass, size);
    bytes = pass->written ? bytes : g_malloc(size);
    pass_bytes(pass, bytes, size);
    return bytes;
}

static char *pass_text(Pass *pass, char *text)
{
    return pass_allocation(pass, text, pass->written && text ? strlen(text) + 1 : 0);
}

static const char *pass_kept_text(Pass *pass, const char *text)
{
    char *passed = pass_text(pass, (char *)text);
    if (pass->written || !passed)
        return passed;
    text = g_string_chunk_insert_const(pass->capture->texts, passed);
    g_free(passed);
    return text;
}

static void pass_array(Pass *pass, GArray *array)
{
    g_array_set_size(array, (guint)pass_number(pass, array->len));
    pass_bytes(pass, array->data, (gsize)array->len * g_array_get_element_size(array));
}

static gpointer pass_summary(Pass *pass, gpointer data)
{
    ProfSummary *summary = data;
    return pass->written ? pass_allocation(pass, summary, summary ? summary->size_bytes : 0)
                         : prof_summary_rebase(pass_allocation(pass, NULL, 0));
}

/* Like the others here, it is given NULL while reading. */
typedef gpointer PassFunc(Pass *pass, gpointer data);

static void pass_list(Pass *pass, GPtrArray *list, PassFunc *func)
{
    g_ptr_array_set_size(list, (gint)pass_number(pass, list->len));
    for (guint i = 0; i < list->len; i++)
        list->pdata[i] = func(pass, list->pdata[i]);
}

/* Its keys are numbers. Without `func`, so are its values. */
static void pass_table(Pass *pass, GHashTable *table, PassFunc *func)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, table);
    for (gsize n = pass_number(pass, g_hash_table_size(table)); n > 0; n--) {
        gpointer key = NULL, value = NULL;
        if (pass->written)
            g_hash_table_iter_next(&entries, &key, &value);
        PASS(pass, key);
        if (func)
            value = func(pass, value);
        else
            PASS(pass, value);
        if (!pass->written)
            g_hash_table_insert(table, key, value);
    }
}

/* Nothing is added to what has been read, so it needs no room to grow. */
static void pass_buckets(Pass *pass, ProfStats *stats)
{
    stats->buckets =
        pass_allocation(pass, stats->buckets, prof_stats_count_words(stats) * sizeof(guint64));
}

static gpointer pass_stats(Pass *pass, gpointer stats)
{
    pass_buckets(pass, stats = pass_allocation(pass, stats, sizeof(ProfStats)));
    return stats;
}

static gpointer pass_node(Pass *pass, gpointer data)
{
    ProfNode *node = data;
    if (node && node->summary)
        pass->has_failed |= !prof_index_cache_put(pass->capture->cache, node->summary,
                                                  node->summary->size_bytes, &node->place);
    node = pass_allocation(pass, node, sizeof *node);
    if (!pass->written) {
        node->summary = NULL;
        node->fetched = node->decoded = NULL;
        node->children = g_new0(ProfNode *, node->n_children);
    }
    node->packets = pass_allocation(pass, node->packets, node->n_packets * sizeof(guint64));
    for (guint i = 0; i < node->n_children; i++)
        node->children[i] = pass_node(pass, node->children[i]);
    return node;
}

static void pass_roots(Pass *pass, ProfPyramid *pyramid)
{
    if (pyramid->roots)
        pass_list(pass, pyramid->roots = pass->written ? pyramid->roots : g_ptr_array_new(),
                  pass_node);
}

static gpointer pass_track(Pass *pass, gpointer data)
{
    ProfTrack *track = pass_allocation(pass, data, sizeof *track);
    track->name = pass_text(pass, track->name);
    pass_buckets(pass, &track->frames);
    track->open = pass_summary(pass, track->open);
    for (ProfLaneKind kind = 0; kind < PROF_LANE_KINDS; kind++)
        pass_roots(pass, &track->pyramids[kind]);
    for (GArray **runs = track->frame_runs; runs < track->frame_runs + PROF_FRAME_KINDS; runs++)
        if (*runs)
            pass_array(pass,
                       *runs = data ? *runs : g_array_new(FALSE, FALSE, sizeof(ProfFrameRun)));
    if (track->abandoned)
        pass_list(pass,
                  track->abandoned =
                      data ? track->abandoned : g_ptr_array_new_with_free_func(g_free),
                  pass_summary);
    if (track->open_intervals)
        pass_table(pass,
                   track->open_intervals = data ? track->open_intervals
                                                : g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   pass_summary);
    if (!data)
        g_hash_table_insert(pass->capture->tracks_by_id, &track->id, track);
    return track;
}

static ProfTrack *pass_track_id(Pass *pass, const ProfTrack *track)
{
    gsize number = pass_number(pass, track ? (gsize)track->id + 1 : 0);
    return number ? prof_capture_get_track(pass->capture, (guint32)(number - 1), FALSE) : NULL;
}

static void pass_series(Pass *pass, ProfSeries *series)
{
    ProfSeriesKey id = series ? series->id : (ProfSeriesKey){0};
    PASS(pass, id);
    series = prof_capture_find_series(pass->capture, id, TRUE);
    PASS(pass, series->stats);
    ProfSample *last = series->stats.last;
    last = series->stats.last =
        pass_allocation(pass, last, pass->written ? sizeof *last + last->point.size_bytes + 1 : 0);
    if (!pass->written)
        last->point.data = last->data;

    GHashTableIter pyramids;
    g_hash_table_iter_init(&pyramids, series->pyramids);
    for (gsize n = pass_number(pass, g_hash_table_size(series->pyramids)); n > 0; n--) {
        gpointer found = NULL;
        if (pass->written)
            g_hash_table_iter_next(&pyramids, NULL, &found);
        ProfPyramid *pyramid = pass_allocation(pass, found, sizeof *pyramid);
        pass_roots(pass, pyramid);
        if (!pass->written)
            g_hash_table_insert(series->pyramids, &pyramid->track, pyramid);
    }
}

/* One that is there already stays at its address, since others may have that. */
static gpointer pass_descriptor(Pass *pass, gpointer data)
{
    if (!pass_number(pass, data != NULL))
        return data;
    ProfDescriptor copy = {0}, *site = data ? data : g_new0(ProfDescriptor, 1);
    if (pass->written)
        copy = *site;
    PASS(pass, copy);
    copy.name = pass_kept_text(pass, copy.name);
    copy.function = pass_kept_text(pass, copy.function);
    copy.file = pass_kept_text(pass, copy.file);
    copy.group = pass_kept_text(pass, copy.group);
    pass_buckets(pass, &copy.stats);
    if (copy.statuses)
        pass_array(pass, copy.statuses = pass->written
                                             ? copy.statuses
                                             : g_array_new(FALSE, FALSE, sizeof(ProfStatusChange)));
    if (!data)
        *site = copy;
    else
        site->stats = copy.stats;
    return site;
}

static void pass_partitions(Pass *pass, GArray *partitions)
{
    if (!pass->written)
        g_array_set_size(partitions, 0);
    pass_array(pass, partitions);
    for (guint i = 0; i < partitions->len; i++) {
        GHashTable **stats = &g_array_index(partitions, ProfPartition, i).stats;
        if (*stats)
            pass_table(pass, *stats = pass->written ? *stats : prof_partition_new_stats(),
                       pass_stats);
    }
}

static void pass_capture(Pass *pass)
{
    ProfCapture *capture = pass->capture;
    pass_bytes(pass, (char *)capture + offsetof(ProfCapture, indexed_bytes),
               offsetof(ProfCapture, facts) - offsetof(ProfCapture, indexed_bytes));
    for (int fact = 0; fact < PROF_FACTS; fact++)
        capture->facts[fact] = pass_text(pass, capture->facts[fact]);
    capture->failure = pass_text(pass, capture->failure);
    pass_array(pass, capture->pauses);
    pass_array(pass, capture->timed_losses);
    pass_array(pass, capture->packets);
    pass_table(pass, capture->last_packets, NULL);
    pass_partitions(pass, capture->partitions);
    pass_array(pass, capture->processes);
    for (guint i = 0; i < capture->processes->len; i++) {
        ProfProcess *process = &g_array_index(capture->processes, ProfProcess, i);
        process->program = pass_kept_text(pass, process->program);
        process->host = pass_kept_text(pass, process->host);
    }

    pass_list(pass, capture->descriptors, pass_descriptor);
    pass_list(pass, capture->tracks, pass_track);
    capture->frame_track = pass_track_id(pass, capture->frame_track);
    capture->main_track = pass_track_id(pass, capture->main_track);
    for (gsize i = 0, n = pass_number(pass, capture->series->len); i < n; i++)
        pass_series(pass, pass->written ? capture->series->pdata[i] : NULL);
}

guint64 prof_index_key(const ProfCapture *capture)
{
    struct stat file = {0};
    fstat(capture->file.fd, &file);
    const guint64 parts[] = {
        file.st_dev,
        file.st_ino,
        (guint64)file.st_size,
        (guint64)file.st_mtim.tv_sec,
        (guint64)file.st_mtim.tv_nsec,
        (guint64)file.st_ctim.tv_sec,
        (guint64)file.st_ctim.tv_nsec,
        LAYOUT,
        g_str_hash(PROF_VERSION),
        sizeof(ProfCapture),
        sizeof(ProfDescriptor),
        sizeof(ProfTrack),
        sizeof(ProfSeries),
        sizeof(ProfSample),
        sizeof(ProfNode),
        sizeof(ProfSummary),
        sizeof(ProfSlice),
        sizeof(ProfPacket),
        sizeof(ProfPartition),
    };
    return XXH3_64bits(parts, sizeof parts);
}

void prof_index_store(ProfCapture *capture, guint64 key)
{
    PROF_CAPTURE_LOCKED(capture);
    if (!capture->cache)
        return;
    g_autoptr(GByteArray) written = g_byte_array_new();
    Pass pass = {capture, .written = written};
    pass_capture(&pass);
    ProfIndexCachePlace place;
    if (!pass.has_failed &&
        prof_index_cache_put(capture->cache, written->data, written->len, &place))
        prof_index_cache_keep(capture->cache, key, place);
}

gboolean prof_index_restore(ProfCapture *capture, guint64 key)
{
    ProfIndexCachePlace place;
    g_autoptr(ProfIndexCache) cache = capture->size_bytes >= capture->cached_from_bytes
                                          ? prof_index_cache_find(key, &place)
                                          : NULL;
    g_autofree guint8 *bytes = cache ? prof_index_cache_get(cache, place) : NULL;
    if (!bytes)
        return FALSE;
    PROF_CAPTURE_LOCKED(capture);
    capture->cache = g_steal_pointer(&cache);
    pass_capture(&(Pass){capture, .unread = bytes});
    capture->are_tracks_sorted = FALSE;
    capture->generation++;
    /* They come from the file, since the user may have changed them before the index was kept. */
    if (capture->bookmarks_end) {
        struct prof_cursor payload =
            prof_decoder_read(capture->decoder, &capture->file, capture->bookmarks_offset);
        prof_bookmarks_read(capture, &payload);
    }
    return TRUE;
}
