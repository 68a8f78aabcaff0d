#include "capture/capture.h"

#include "capture/color.h"
#include "capture/words.h"

ProfCapture *prof_capture_new(const char *path, struct prof_file file, gboolean is_spool)
{
    ProfCapture *capture = g_atomic_rc_box_new0(ProfCapture);
    g_rec_mutex_init(&capture->lock);
    capture->path = g_strdup(path);
    capture->file = file;
    capture->is_spool = is_spool;
    capture->size_bytes = prof_file_size(&file);
    capture->pauses = g_array_new(FALSE, FALSE, sizeof(ProfRange));
    capture->descriptors = g_ptr_array_new();
    capture->tracks = g_ptr_array_new();
    capture->tracks_by_id = g_hash_table_new(g_int_hash, g_int_equal);
    capture->decoder = prof_decoder_new();
    capture->folder = prof_folder_new();

    prof_capture_define(capture,
                        &(struct prof_descriptor){PROF_DESCRIPTOR_STALL, 0, "profiler stall", ""});
    prof_capture_define(capture, &(struct prof_descriptor){PROF_DESCRIPTOR_FRAME, 0, "frame", ""});
    prof_capture_get_descriptor(capture, PROF_DESCRIPTOR_STALL)->color = 0xf66151;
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
    g_free(descriptor->name);
    g_free(descriptor->file);
    g_free(descriptor);
}

static void free_track(gpointer data, gpointer details)
{
    ProfTrack *track = data;
    for (int kind = 0; kind < PROF_LANE_KINDS; kind++)
        prof_lane_clear(&track->lanes[kind], details);
    g_clear_pointer(&track->abandoned, g_ptr_array_unref);
    g_free(track->open);
    g_free(track->name);
    g_free(track);
}

static void clear(gpointer data)
{
    ProfCapture *capture = data;
    if (capture->is_spool)
        prof_file_remove(capture->path);
    prof_file_close(&capture->file);
    g_ptr_array_foreach(capture->descriptors, free_descriptor, NULL);
    g_ptr_array_foreach(capture->tracks, free_track, &capture->details);
    g_ptr_array_unref(capture->descriptors);
    g_ptr_array_unref(capture->tracks);
    g_hash_table_unref(capture->tracks_by_id);
    g_array_unref(capture->pauses);
    prof_decoder_free(capture->decoder);
    prof_folder_free(capture->folder);
    g_free(capture->failure);
    g_free(capture->program);
    g_free(capture->path);
    g_rec_mutex_clear(&capture->lock);
}

void prof_capture_unref(ProfCapture *capture)
{
    g_atomic_rc_box_release_full(capture, clear);
}

void prof_capture_define(ProfCapture *capture, const struct prof_descriptor *definition)
{
    if (definition->id >= capture->descriptors->len)
        g_ptr_array_set_size(capture->descriptors, (gint)definition->id + 1);
    gpointer *slot = &capture->descriptors->pdata[definition->id];
    if (!*slot)
        *slot = g_new0(ProfDescriptor, 1);

    ProfDescriptor *descriptor = *slot;
    g_free(descriptor->name);
    g_free(descriptor->file);
    descriptor->id = definition->id;
    descriptor->line = definition->line;
    descriptor->name = g_utf8_make_valid(definition->name, -1);
    descriptor->file = g_utf8_make_valid(definition->file, -1);
    descriptor->color = prof_color_for_name(descriptor->name);
}

ProfDescriptor *prof_capture_get_descriptor(ProfCapture *capture, guint32 id)
{
    if (G_UNLIKELY(id >= capture->descriptors->len || !capture->descriptors->pdata[id])) {
        g_autofree char *name = g_strdup_printf("unknown site %u", id);
        prof_capture_define(capture, &(struct prof_descriptor){id, 0, name, ""});
    }
    return capture->descriptors->pdata[id];
}

GPtrArray *prof_capture_dup_sites(ProfCapture *capture)
{
    GPtrArray *sites = g_ptr_array_new();
    for (guint id = PROF_DESCRIPTOR_FIRST_SITE; id < capture->descriptors->len; id++) {
        ProfDescriptor *descriptor = capture->descriptors->pdata[id];
        if (descriptor && descriptor->stats.count > 0)
            g_ptr_array_add(sites, descriptor);
    }
    return sites;
}

char *prof_descriptor_dup_location(const ProfDescriptor *descriptor, gboolean is_full)
{
    if (!*descriptor->file)
        return g_strdup("");
    const char *slash = strrchr(descriptor->file, '/');
    g_autofree char *file = prof_printable(slash && !is_full ? slash + 1 : descriptor->file);
    return g_strdup_printf("%s:%u", file, descriptor->line);
}

static int compare_tracks(gconstpointer left, gconstpointer right, gpointer data)
{
    const ProfCapture *capture = data;
    const ProfTrack *a = *(ProfTrack *const *)left;
    const ProfTrack *b = *(ProfTrack *const *)right;
    int order = (b->os_id == capture->process_id) - (a->os_id == capture->process_id);
    if (!order)
        order = strverscmp(a->name, b->name);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

GPtrArray *prof_capture_get_tracks(ProfCapture *capture)
{
    if (!capture->are_tracks_sorted)
        g_ptr_array_sort_with_data(capture->tracks, compare_tracks, capture);
    capture->are_tracks_sorted = TRUE;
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
        track->lanes[kind] = (ProfLane){.track = id, .kind = kind};
    g_hash_table_insert(capture->tracks_by_id, &track->id, track);
    g_ptr_array_add(capture->tracks, track);
    capture->are_tracks_sorted = FALSE;
    return track;
}

guint64 prof_capture_count_lost(const ProfCapture *capture)
{
    guint64 lost = capture->damaged_blocks;
    for (int cause = 0; cause < PROF_LOSS_CAUSES; cause++)
        lost += cause == PROF_LOSS_STRAY_END ? 0 : capture->losses[cause];
    return lost;
}

gboolean prof_capture_is_empty(const ProfCapture *capture)
{
    return capture->tracks->len == 0;
}

gboolean prof_capture_is_complete(const ProfCapture *capture)
{
    return capture->ending == PROF_ENDING_WHOLE && capture->n_damages == 0;
}
