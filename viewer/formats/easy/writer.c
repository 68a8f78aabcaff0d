/* Writes version 2.1, with times in nanoseconds. Its header and each thread begin with counts, so
 * the records are all sorted by thread first. */
#include "formats/easy/easy.h"
#include "formats/export.h"
#include "formats/sorter.h"
#include "reader/model/bookmarks.h"
#include "reader/query/scope.h"

enum {
    MOST_LEVELS = 255
};

typedef enum {
    SPANS,
    SECTIONS,
    FRAMES,
    TOO_DEEP,
    OMISSIONS,
} Omission;

/* Blocks that do not nest go on threads of their own, one for each row. */
typedef struct {
    ProfTrack *track;
    guint32 row;       /* from 1, or 0 for the track itself */
    guint32 order;     /* among the threads */
    guint64 counts[2]; /* of switches, and of the other records */
} Thread;

typedef struct {
    ProfCapture *capture;
    ProfSorter *sorter; /* by twice the thread's order, and 1 more if it is no switch; then by end,
                           and as they came */
    GPtrArray *threads;
    GHashTable *by_place;     /* by track id and row */
    GHashTable *site_indexes; /* from 1 */
    GByteArray *sites, *item;
    guint64 n_records, record_bytes, omitted[OMISSIONS];
    ProfRange range;
    gint64 item_end_ns;
} Work;

static void put_number(GByteArray *to, guint64 number, gsize size)
{
    guint64 little = GUINT64_TO_LE(number);
    g_byte_array_append(to, (const guint8 *)&little, (guint)size);
}

static void put_text(GByteArray *to, const char *text)
{
    g_byte_array_append(to, (const guint8 *)text, (guint)strlen(text) + 1);
}

static void print_number(FILE *to, guint64 number, gsize size)
{
    guint64 little = GUINT64_TO_LE(number);
    (void)fwrite(&little, size, 1, to);
}

static guint32 find_site(Work *work, guint32 id, int type)
{
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(work->site_indexes, GUINT_TO_POINTER(id)));
    if (index)
        return index - 1;
    index = g_hash_table_size(work->site_indexes);
    g_hash_table_insert(work->site_indexes, GUINT_TO_POINTER(id), GUINT_TO_POINTER(index + 1));
    const ProfDescriptor *site = prof_capture_find_site(work->capture, id);
    put_number(work->sites, 16 + strlen(site->name) + 1 + strlen(site->file) + 1, 2);
    put_number(work->sites, index, 4);
    put_number(work->sites, site->line, 4);
    put_number(work->sites, 0xff000000 | site->color, 4);
    put_number(work->sites, (guint64)type | (guint64)site->status << 8, 2);
    put_number(work->sites, strlen(site->name) + 1, 2);
    put_text(work->sites, site->name);
    put_text(work->sites, site->file);
    return index;
}

/* NULL for a track that the capture does not show. */
static Thread *find_thread(Work *work, guint32 id, guint32 row)
{
    guint64 place = (guint64)row << 32 | id;
    Thread *thread = g_hash_table_lookup(work->by_place, &place);
    if (thread)
        return thread;
    PROF_CAPTURE_LOCKED(work->capture);
    ProfTrack *track = prof_capture_get_track(work->capture, id, FALSE);
    if (!track)
        return NULL;
    thread = g_memdup2(&(Thread){track, row, .order = work->threads->len}, sizeof *thread);
    g_ptr_array_add(work->threads, thread);
    g_hash_table_insert(work->by_place, g_memdup2(&place, sizeof place), thread);
    return thread;
}

static void begin_item(Work *work, gint64 begin_ns, gint64 end_ns)
{
    work->range = (ProfRange){MIN(work->range.from_ns, begin_ns), MAX(work->range.to_ns, end_ns)};
    work->item_end_ns = end_ns;
    put_number(g_byte_array_set_size(work->item, 0), (guint64)begin_ns, 8);
    put_number(work->item, (guint64)end_ns, 8);
}

static void end_item(Work *work, Thread *thread, gboolean is_record)
{
    thread->counts[is_record]++;
    work->record_bytes += work->item->len;
    prof_sorter_add(work->sorter,
                    &(ProfItem){2 * thread->order + (guint32)is_record, work->item_end_ns,
                                (gint64)work->n_records++, .size_bytes = (guint16)work->item->len},
                    work->item->data);
}

static void add_block(Work *work, Thread *thread, const struct prof_block *block)
{
    static const Omission omissions[PROF_TIMED_LANES] = {TOO_DEEP, FRAMES,
                                                         SECTIONS, [PROF_LANE_SPANS] = SPANS};
    if (block->lane == PROF_LANE_CPU && block->descriptor != PROF_DESCRIPTOR_RUNNING) {
        begin_item(work, block->begin_ns, block->end_ns);
        put_number(work->item, 0, 8);
        put_text(work->item, "");
        end_item(work, thread, FALSE);
    } else if (block->lane == PROF_LANE_GIVEN ||
               (block->lane == PROF_LANE_BLOCKS && block->depth < MOST_LEVELS)) {
        thread = block->lane == PROF_LANE_GIVEN
                     ? find_thread(work, thread->track->id, block->depth + 1)
                     : thread;
        begin_item(work, block->begin_ns, block->end_ns);
        put_number(work->item, find_site(work, block->descriptor, PROF_EASY_BLOCK), 4);
        put_text(work->item, block->name ? block->name : "");
        end_item(work, thread, TRUE);
    } else if (block->lane != PROF_LANE_CPU) {
        work->omitted[omissions[block->lane]]++;
    }
}

static void add_point(Work *work, Thread *thread, const struct prof_placed_point *placed)
{
    const struct prof_point *point = &placed->point;
    gboolean is_text = point->type == PROF_TYPE_TEXT;
    if (placed->depth >= MOST_LEVELS) {
        work->omitted[TOO_DEEP]++;
        return;
    }
    begin_item(work, point->time_ns, point->time_ns);
    put_number(work->item,
               find_site(work, point->descriptor,
                         point->kind == PROF_KIND_EVENT ? PROF_EASY_EVENT : PROF_EASY_VALUE),
               4);
    if (point->kind == PROF_KIND_EVENT) {
        put_text(work->item, is_text ? (const char *)point->data : "");
    } else {
        put_number(work->item, (point->size_bytes + is_text) << 16, 4);
        put_number(work->item, point->type == PROF_TYPE_BOOL ? PROF_EASY_BOOL : point->type, 1);
        put_number(work->item, point->is_array || is_text, 1);
        put_number(work->item, point->key, 8);
        g_byte_array_append(work->item, point->data, point->size_bytes + is_text);
    }
    end_item(work, thread, TRUE);
}

/* In the order in which they ended, so that a point comes before the block that it is in. */
static void add_run(const ProfRun *run, gpointer data)
{
    Work *work = data;
    Thread *thread = find_thread(work, run->contents->track.id, 0);
    const struct prof_placed_point *placed = run->contents->points,
                                   *end = placed + run->contents->n_points;
    if (!thread)
        return;
    while (placed < end && placed->point.time_ns < run->cutoff_ns)
        placed++;
    PROF_FOR_EACH_BLOCK(block, run) {
        while (placed < end && block->lane == PROF_LANE_BLOCKS &&
               (placed->point.time_ns < block->end_ns ||
                (placed->point.time_ns == block->end_ns && placed->depth > block->depth)))
            add_point(work, thread, placed++);
        if (prof_block_is_within(block, prof_run_limits(run, PROF_ALL_TIME)))
            add_block(work, thread, block);
    }
    while (placed < end)
        add_point(work, thread, placed++);
}

static void print_header(const Work *work, guint n_threads, guint n_bookmarks, FILE *to)
{
    guint n_sites = g_hash_table_size(work->site_indexes);
    const guint64 fields[][2] = {
        {PROF_EASY_SIGNATURE, 4},
        {PROF_EASY_VERSION(2, 1, 0), 4},
        {work->capture->process_id, 8},
        {0, 8},
        {(guint64)work->range.from_ns, 8},
        {(guint64)work->range.to_ns, 8},
        {work->record_bytes, 8},
        {work->sites->len - 2 * n_sites, 8},
        {work->n_records, 4},
        {n_sites, 4},
        {n_threads, 4},
        {n_bookmarks, 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        print_number(to, fields[i][0], fields[i][1]);
    (void)fwrite(work->sites->data, work->sites->len, 1, to);
}

/* Its reader joins threads that have the same id. */
static void print_threads(Work *work, FILE *to)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < work->threads->len; i++) {
        const Thread *thread = work->threads->pdata[i];
        ProfTrack *track = thread->track;
        g_autofree char *title = prof_track_dup_title(track, work->capture);
        g_autofree char *name =
            thread->row ? g_strdup_printf("%s, row %u", title, thread->row) : g_strdup(title);
        print_number(to,
                     track->os_id && g_hash_table_add(ids, &track->os_id) ? track->os_id
                                                                          : (guint64)1 << 48 | i,
                     8);
        print_number(to, strlen(name) + 1, 2);
        (void)fwrite(name, strlen(name) + 1, 1, to);
        for (int list = 0; list < 2; list++) {
            print_number(to, thread->counts[list], 4);
            const ProfItem *item;
            for (guint64 n = thread->counts[list]; n > 0 && (item = prof_sorter_next(work->sorter));
                 n--) {
                print_number(to, item->size_bytes, 2);
                (void)fwrite(prof_item_data(item), item->size_bytes, 1, to);
            }
        }
    }
    print_number(to, PROF_EASY_SIGNATURE, 4);
}

static void print_bookmarks(const GPtrArray *bookmarks, FILE *to)
{
    for (guint i = 0; i < bookmarks->len; i++) {
        const ProfBookmark *bookmark = bookmarks->pdata[i];
        print_number(to, 12 + strlen(bookmark->note) + 1, 2);
        print_number(to, (guint64)bookmark->time_ns, 8);
        print_number(to, 0xff000000 | bookmark->color, 4);
        (void)fwrite(bookmark->note, strlen(bookmark->note) + 1, 1, to);
    }
    if (bookmarks->len > 0)
        print_number(to, PROF_EASY_SIGNATURE, 4);
}

gboolean prof_export_easy(ProfCapture *capture, FILE *to, GString *omissions,
                          const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfSorter) sorter = prof_sorter_new(PROF_SORTER_BYTES);
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_place =
                              g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                          site_indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) sites = g_byte_array_new(), item = g_byte_array_new();
    Work work = {capture,      sorter, threads, by_place,
                 site_indexes, sites,  item,    .range = {G_MAXINT64, 0}};
    g_rec_mutex_lock(&capture->lock);
    g_autoptr(GPtrArray) bookmarks = prof_bookmarks_dup(capture, PROF_ALL_TIME, 0);
    g_rec_mutex_unlock(&capture->lock);

    if (capture->n_records > G_MAXUINT32)
        return prof_fail(
            error, PROF_ERROR_FORMAT,
            "easy_profiler's files hold at most 4,294,967,295 records: choose a range");
    if (!prof_capture_scan(capture, &(ProfScan){.order = PROF_IN_FILE_ORDER}, add_run, &work,
                           progress, error))
        return FALSE;
    if (sites->len == 0)
        return prof_fail(error, PROF_ERROR_FORMAT,
                         "there is no finished block, event or value, and easy_profiler cannot "
                         "open an empty file");
    print_header(&work, threads->len, bookmarks->len, to);
    print_threads(&work, to);
    print_bookmarks(bookmarks, to);

    static const char *const nouns[OMISSIONS] = {"span", "section", "marked frame",
                                                 "too deeply nested record"};
    for (Omission omission = 0; omission < OMISSIONS; omission++)
        prof_list_omission(omissions, work.omitted[omission], nouns[omission]);
    prof_list_omission(omissions, capture->n_unfinished, "unfinished block");
    return prof_sorter_check(sorter, error);
}
