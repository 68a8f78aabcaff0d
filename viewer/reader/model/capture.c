#include "reader/model/capture.h"

#include "base/words.h"
#include "os/process.h"
#include "reader/model/color.h"
#include "recover/remains.h"

#include <sys/stat.h>

static void define_own(ProfCapture *capture, guint32 id, const char *name, guint32 color)
{
    prof_capture_define(
        capture, &(struct prof_descriptor){id, 0, name, "", "", "", color, .status = PROF_ON});
}

ProfCapture *prof_capture_new(const char *path, struct prof_file file, gboolean is_spool)
{
    ProfCapture *capture = g_atomic_rc_box_new0(ProfCapture);
    g_rec_mutex_init(&capture->lock);
    capture->path = g_strdup(path);
    capture->file = file;
    capture->last_packets = g_hash_table_new(NULL, NULL);
    capture->is_spool = is_spool;
    capture->size_bytes = prof_file_size(&file);
    capture->pauses = g_array_new(FALSE, FALSE, sizeof(ProfRange));
    capture->descriptors = g_ptr_array_new();
    capture->tracks = g_ptr_array_new();
    capture->tracks_by_id = g_hash_table_new(g_int_hash, g_int_equal);
    capture->decoder = prof_decoder_new();
    capture->downsampler = prof_downsampler_new();

    capture->series = g_ptr_array_new();
    capture->series_by_id = g_hash_table_new(prof_series_key_hash, prof_series_key_equal);
    capture->plots = g_ptr_array_new();
    capture->branches = g_hash_table_new(g_str_hash, g_str_equal);
    capture->texts = g_string_chunk_new(4096);
    capture->packets = g_array_new(FALSE, FALSE, sizeof(ProfPacket));
    capture->partitions = prof_partitions_new();
    capture->cached_from_bytes = 8 << 20;
    capture->processes = g_array_new(FALSE, TRUE, sizeof(ProfProcess));
    capture->bookmarks = g_ptr_array_new_with_free_func(g_free);
    capture->timed_losses = g_array_new(FALSE, FALSE, sizeof(ProfLoss));

    static const struct {
        const char *name;
        guint32 color;
    } own[] = {
        [PROF_DESCRIPTOR_STALL] = {"profiler stall", 0xf66151},
        [PROF_DESCRIPTOR_FRAME] = {"frame", 0x8fb8ea},
        [PROF_DESCRIPTOR_FIBER] = {"fiber", 0xb8b8c0},
        [PROF_DESCRIPTOR_RUNNING] = {"running", 0x2ec27e},
        [PROF_DESCRIPTOR_PREEMPTED] = {"pre-empted", 0xed5b3b},
        [PROF_DESCRIPTOR_WAITING] = {"waiting", 0x9a9996},
        [PROF_DESCRIPTOR_GAP] = {"dropped", 0xc01c28},
    };
    for (guint32 id = 0; id < G_N_ELEMENTS(own); id++)
        define_own(capture, id, own[id].name, PROF_RGB(own[id].color));
    return capture;
}

ProfCapture *prof_capture_ref(ProfCapture *capture)
{
    return g_atomic_rc_box_acquire(capture);
}

static void free_descriptor(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    ProfDescriptor *descriptor = data;
    if (!descriptor)
        return;
    prof_stats_clear(&descriptor->stats);
    g_clear_pointer(&descriptor->statuses, g_array_unref);
    g_free(descriptor);
}

static void free_track(gpointer data, gpointer summaries)
{
    ProfTrack *track = data;
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++)
        prof_pyramid_clear(&track->pyramids[kind], summaries);
    for (int kind = 0; kind < PROF_FRAME_KINDS; kind++)
        g_clear_pointer(&track->frame_runs[kind], g_array_unref);
    g_clear_pointer(&track->abandoned, g_ptr_array_unref);
    g_clear_pointer(&track->open_intervals, g_hash_table_unref);
    prof_stats_clear(&track->frames);
    g_free(track->open);
    g_free(track->name);
    g_free(track);
}

static void free_series(gpointer data, gpointer summaries)
{
    ProfSeries *series = data;
    GHashTableIter pyramids;
    g_hash_table_iter_init(&pyramids, series->pyramids);
    for (gpointer pyramid; g_hash_table_iter_next(&pyramids, NULL, &pyramid);)
        prof_pyramid_clear(pyramid, summaries);
    g_hash_table_unref(series->pyramids);
    g_clear_pointer(&series->parts, g_ptr_array_unref);
    g_free(series->stats.last);
    g_free(series);
}

static void free_branch(gpointer path G_GNUC_UNUSED, gpointer series, gpointer summaries)
{
    g_free(((ProfSeries *)series)->site);
    free_series(series, summaries);
}

static void clear(gpointer data)
{
    ProfCapture *capture = data;
    if (capture->is_spool)
        prof_file_remove(capture->path);
    prof_file_close(&capture->file);
    prof_file_close(&capture->foreign);
    g_ptr_array_foreach(capture->descriptors, free_descriptor, NULL);
    g_ptr_array_foreach(capture->tracks, free_track, &capture->summaries);
    g_ptr_array_unref(capture->descriptors);
    g_ptr_array_unref(capture->tracks);
    g_hash_table_unref(capture->tracks_by_id);
    g_ptr_array_foreach(capture->series, free_series, &capture->summaries);
    g_ptr_array_unref(capture->series);
    g_hash_table_unref(capture->series_by_id);
    g_hash_table_foreach(capture->branches, free_branch, &capture->summaries);
    g_hash_table_unref(capture->branches);
    g_ptr_array_unref(capture->plots);
    g_array_unref(capture->processes);
    g_ptr_array_unref(capture->bookmarks);
    g_array_unref(capture->timed_losses);
    g_string_chunk_free(capture->texts);
    g_array_unref(capture->packets);
    g_array_unref(capture->partitions);
    prof_index_cache_free(capture->cache);
    g_hash_table_unref(capture->last_packets);
    g_array_unref(capture->pauses);
    prof_decoder_free(capture->decoder);
    prof_downsampler_free(capture->downsampler);
    g_free(capture->failure);
    for (int fact = 0; fact < PROF_FACTS; fact++)
        g_free(capture->facts[fact]);
    g_free(capture->path);
    prof_remains_free(capture->remains);
    g_rec_mutex_clear(&capture->lock);
}

void prof_capture_unref(ProfCapture *capture)
{
    g_atomic_rc_box_release_full(capture, clear);
}

void prof_capture_breathe(ProfCapture *capture, gint64 *since_us)
{
    if (*since_us && g_get_monotonic_time() - *since_us < 3000)
        return;
    /* The lock is not fair: taken again at once, it would not reach a thread that sleeps on it. */
    if (*since_us) {
        g_rec_mutex_unlock(&capture->lock);
        g_usleep(100);
        g_rec_mutex_lock(&capture->lock);
    }
    *since_us = g_get_monotonic_time();
}

const char *prof_capture_keep_text(ProfCapture *capture, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(capture->texts, valid);
}

/* A saved window has the latest definition first, and then the earlier ones. */
static void note_status(const ProfCapture *capture, ProfDescriptor *site,
                        const struct prof_descriptor *definition)
{
    gboolean is_new = !site->name;
    ProfStatusChange change = {definition->status_since_ns, definition->status};
    if (change.since_ns == site->status_since_ns && (is_new || change.status == site->status))
        return;
    /* Release 0.1.0 did not write the time, which the place in the file gives roughly. */
    if (!change.since_ns && !site->status_since_ns)
        change.since_ns = capture->end_ns;
    if (!site->statuses) {
        site->statuses = g_array_new(FALSE, FALSE, sizeof change);
        g_array_append_vals(site->statuses, &(ProfStatusChange){0, site->status}, !is_new);
    }
    g_array_append_val(site->statuses, change);
    site->status_since_ns = definition->status_since_ns;
}

void prof_capture_define(ProfCapture *capture, const struct prof_descriptor *definition)
{
    if (definition->id >= capture->descriptors->len)
        g_ptr_array_set_size(capture->descriptors, (gint)definition->id + 1);
    gpointer *slot = &capture->descriptors->pdata[definition->id];
    if (!*slot)
        *slot = g_memdup2(&(ProfDescriptor){.id = definition->id}, sizeof(ProfDescriptor));

    ProfDescriptor *descriptor = *slot;
    note_status(capture, descriptor, definition);
    descriptor->line = definition->line;
    descriptor->name = prof_capture_keep_text(capture, definition->name);
    descriptor->function = prof_capture_keep_text(capture, definition->function);
    descriptor->file = prof_capture_keep_text(capture, definition->file);
    descriptor->group = prof_capture_keep_text(capture, definition->group);
    descriptor->color =
        definition->color ? definition->color & 0xffffff : prof_color_for_name(descriptor->name);
    descriptor->kind = definition->kind;
    descriptor->status = definition->status;
    descriptor->unit = descriptor->own_unit = definition->unit;
    capture->has_new_counters |= definition->kind == PROF_KIND_COUNTER;
    descriptor->limit = definition->limit;
    descriptor->is_unreliable = definition->is_unreliable;
}

ProfDescriptor *prof_capture_get_descriptor(ProfCapture *capture, guint32 id)
{
    if (G_UNLIKELY(id >= capture->descriptors->len || !capture->descriptors->pdata[id])) {
        g_autofree char *name = g_strdup_printf("unknown site %u", id);
        define_own(capture, id, name, 0);
    }
    return capture->descriptors->pdata[id];
}

const ProfDescriptor *prof_capture_find_site(ProfCapture *capture, guint32 id)
{
    PROF_CAPTURE_LOCKED(capture);
    return prof_capture_get_descriptor(capture, id);
}

ProfProcess prof_capture_get_process(const ProfCapture *capture, guint32 number)
{
    const GArray *processes = capture->processes;
    return number < processes->len && g_array_index(processes, ProfProcess, number).program
               ? g_array_index(processes, ProfProcess, number)
               : (ProfProcess){0, "", "", 0};
}

ProfFrames prof_capture_get_frames(ProfCapture *capture)
{
    if (capture->frame_track)
        return (ProfFrames){capture->frame_track, PROF_LANE_FRAMES, &capture->frame_track->frames};
    const ProfStats *stats =
        &prof_capture_get_descriptor(capture, PROF_DESCRIPTOR_TOP_LEVEL)->stats;
    if (capture->main_track && stats->count > 0)
        return (ProfFrames){capture->main_track, PROF_LANE_BLOCKS, stats};
    /* A run can name the id itself, so the figures alone do not show that there is a track. */
    static const ProfStats none;
    return (ProfFrames){NULL, PROF_LANE_BLOCKS, &none};
}

guint prof_series_key_hash(gconstpointer key)
{
    const ProfSeriesKey *id = key;
    return g_int64_hash(&id->key) * 31 + id->descriptor;
}

gboolean prof_series_key_equal(gconstpointer a, gconstpointer b)
{
    const ProfSeriesKey *left = a, *right = b;
    return left->key == right->key && left->descriptor == right->descriptor;
}

ProfSeries *prof_capture_find_series(ProfCapture *capture, ProfSeriesKey id, gboolean create)
{
    ProfSeries *series = g_hash_table_lookup(capture->series_by_id, &id);
    if (series || !create)
        return series;
    series = g_new0(ProfSeries, 1);
    series->id = id;
    series->site = prof_capture_get_descriptor(capture, id.descriptor);
    series->site->has_series = TRUE;
    series->pyramids = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free);
    g_hash_table_insert(capture->series_by_id, &series->id, series);
    g_ptr_array_add(capture->series, series);
    capture->are_plots_listed = FALSE;
    return series;
}

char *prof_descriptor_dup_location(const ProfDescriptor *descriptor, gboolean is_full)
{
    if (!*descriptor->file)
        return g_strdup("");
    const char *slash = strrchr(descriptor->file, '/');
    g_autofree char *file = prof_printable(slash && !is_full ? slash + 1 : descriptor->file);
    return descriptor->line ? g_strdup_printf("%s:%u", file, descriptor->line)
                            : g_steal_pointer(&file);
}

static int rank_of(const ProfTrack *track, guint64 main_id)
{
    if (track->kind == PROF_TRACK_THREAD && track->os_id == main_id)
        return -2;
    return track->kind == PROF_TRACK_QUEUE ? -1 : (int)track->kind;
}

static int compare_tracks(gconstpointer left, gconstpointer right, gpointer data)
{
    const ProfCapture *capture = data;
    const ProfTrack *a = *(ProfTrack *const *)left;
    const ProfTrack *b = *(ProfTrack *const *)right;
    guint64 main_id = prof_capture_get_process(capture, a->process).main_thread_id;
    int order = (int)a->process - (int)b->process;
    if (!order)
        order = rank_of(a, main_id) - rank_of(b, main_id);
    if (!order)
        order = strverscmp(a->name, b->name);
    if (!order)
        order = a->has_ended - b->has_ended;
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static gboolean can_fold(const ProfTrack *a, const ProfTrack *b)
{
    return a->has_ended && b->has_ended && a->kind == b->kind && a->process == b->process &&
           strcmp(a->name, b->name) == 0;
}

GPtrArray *prof_capture_get_tracks(ProfCapture *capture)
{
    enum {
        MOST_UNFOLDED = 8
    };
    if (capture->are_tracks_sorted)
        return capture->tracks;
    g_ptr_array_sort_with_data(capture->tracks, compare_tracks, capture);
    capture->are_tracks_sorted = TRUE;
    ProfTrack **tracks = (ProfTrack **)capture->tracks->pdata;
    for (guint first = 0, end; first < capture->tracks->len; first = end) {
        for (end = first + 1; end < capture->tracks->len && can_fold(tracks[first], tracks[end]);)
            tracks[end++]->n_folded = 1;
        tracks[first]->n_folded = end - first > MOST_UNFOLDED ? end - first : 1;
    }
    return capture->tracks;
}

ProfTrack *prof_capture_get_track(ProfCapture *capture, guint32 id, gboolean create)
{
    ProfTrack *track = g_hash_table_lookup(capture->tracks_by_id, &id);
    if (track || !create)
        return track;
    track = g_new0(ProfTrack, 1);
    track->id = id;
    track->name = g_strdup("");
    for (ProfLaneKind kind = 0; kind < PROF_LANE_KINDS; kind++)
        track->pyramids[kind] = (ProfPyramid){.track = id, .kind = kind};
    g_hash_table_insert(capture->tracks_by_id, &track->id, track);
    g_ptr_array_add(capture->tracks, track);
    capture->are_tracks_sorted = FALSE;
    return track;
}

gint64 prof_track_known_until(const ProfTrack *track, const ProfCapture *capture)
{
    if (track->has_ended)
        return track->last_ns;
    if (track->n_pauses < capture->pauses->len)
        return MAX(g_array_index(capture->pauses, ProfRange, track->n_pauses).from_ns,
                   track->last_ns);
    return capture->end_ns;
}

const char *prof_track_name_kind(const ProfTrack *track)
{
    return track->kind == PROF_TRACK_FIBER   ? "fiber"
           : track->kind == PROF_TRACK_QUEUE ? "GPU queue"
                                             : "thread";
}

const char *prof_track_get_name(const ProfTrack *track)
{
    return track->kind == PROF_TRACK_SHARED ? "Spans" : track->name;
}

char *prof_track_dup_title(const ProfTrack *track, const ProfCapture *capture)
{
    const char *name = prof_track_get_name(track);
    ProfProcess process = prof_capture_get_process(capture, track->process);
    return capture->processes->len > 1
               ? g_strdup_printf("%s (%s %" G_GUINT64_FORMAT ")", name, process.program, process.id)
               : g_strdup(name);
}

guint64 prof_capture_read_stamp(const ProfCapture *capture)
{
    struct stat status = {0};
    fstat(capture->file.fd, &status);
    return (guint64)status.st_mtim.tv_sec * 1000000000 + (guint64)status.st_mtim.tv_nsec +
           (guint64)status.st_size;
}

gboolean prof_capture_check_file(const ProfCapture *capture, GError **error)
{
    return !capture->stamp || capture->stamp == prof_capture_read_stamp(capture) ||
           prof_fail(error, PROF_ERROR_FORMAT,
                     "the file has been overwritten since it was opened. Open it again");
}

void prof_capture_note_unreadable(ProfCapture *capture, guint64 offset, int code)
{
    PROF_CAPTURE_LOCKED(capture);
    if (capture->unreadable_offset)
        return;
    capture->unreadable_offset = offset;
    capture->unreadable_code = code;
    /* The next reader then makes a new index, which counts the damage. */
    if (capture->cache)
        prof_index_cache_discard(capture->cache);
}

gboolean prof_capture_check_reads(ProfCapture *capture, GError **error)
{
    PROF_CAPTURE_LOCKED(capture);
    return !capture->unreadable_offset ||
           (prof_capture_check_file(capture, error) &&
            prof_fail(error, PROF_ERROR_FILE,
                      "cannot read the packet at offset %" G_GUINT64_FORMAT
                      " of %s: %s. Open the file again to read what is left",
                      capture->unreadable_offset, capture->path,
                      capture->unreadable_code ? prof_error_text(capture->unreadable_code)
                                               : "it has been damaged since it was indexed"));
}

guint64 prof_capture_count_lost(const ProfCapture *capture)
{
    guint64 lost = capture->damaged_blocks;
    for (int cause = 0; cause < PROF_LOSS_CAUSES; cause++)
        lost += cause == PROF_LOSS_STRAY_END || cause == PROF_LOSS_DROPPED_POINT
                    ? 0
                    : capture->losses[cause];
    return lost;
}

gboolean prof_capture_may_have_lost_more(const ProfCapture *capture)
{
    return capture->has_uncounted_damage || capture->has_uncounted_loss;
}

gboolean prof_capture_is_empty(const ProfCapture *capture)
{
    return capture->tracks->len == 0;
}

gboolean prof_capture_has_inherited_damage(const ProfCapture *capture)
{
    return capture->losses[PROF_LOSS_DAMAGE] > 0 || capture->has_uncounted_loss;
}

gboolean prof_capture_is_complete(const ProfCapture *capture)
{
    return capture->ending == PROF_ENDING_WHOLE && capture->n_damages == 0 &&
           !prof_capture_has_inherited_damage(capture);
}

gboolean prof_capture_read_info(ProfCapture *capture, ProfDecoder *decoder, struct prof_info *info,
                                guint64 *end)
{
    guint8 bytes[PROF_HEADER_BYTES];
    struct prof_header header;
    if (prof_file_read(&capture->file, PROF_PREAMBLE_BYTES, bytes, sizeof bytes) != 0 ||
        !prof_header_read(bytes, &header) || header.kind != PROF_PACKET_INFO)
        return FALSE;
    *end = PROF_PREAMBLE_BYTES + PROF_HEADER_BYTES + header.stored_bytes;
    struct prof_cursor payload = prof_decoder_read(decoder, &capture->file, PROF_PREAMBLE_BYTES);
    return prof_info_read(&payload, info);
}
