#include "reader/model/frame_list.h"

guint prof_frame_list_get_slices(const ProfFrameList *list, guint first, ProfSlice *slices)
{
    guint n = MIN(list->frames->len - first, PROF_FRAMES_PER_LEAF);
    for (guint i = 0; i < n; i++) {
        ProfRange range = g_array_index(list->frames, ProfListedFrame, first + i).range;
        slices[i] = prof_slice_of_block(
            &(struct prof_block){range.from_ns, range.to_ns, .frame_number = first + i + 1,
                                 .descriptor = PROF_DESCRIPTOR_FRAME, .lane = PROF_LANE_FRAMES},
            0);
    }
    return n;
}

ProfFrameList *prof_frame_list_new(GArray *frames, GHashTable *marks, guint n_packets)
{
    ProfFrameList *list = g_new0(ProfFrameList, 1);
    list->frames = frames;
    list->tracks = g_hash_table_new(NULL, NULL);
    const ProfListedFrame *all = (ProfListedFrame *)frames->data;
    for (guint i = 0; i < frames->len; i++)
        if (i == 0 || all[i].track != all[i - 1].track)
            g_hash_table_add(list->tracks, GUINT_TO_POINTER(all[i].track));
    list->marks = marks;
    list->n_packets = n_packets;
    list->track = (ProfTrack){PROF_FRAME_LIST_TRACK, .kind = PROF_TRACK_SHARED, .name = ""};
    ProfPyramid *pyramid = &list->track.pyramids[PROF_LANE_FRAMES];
    *pyramid = (ProfPyramid){PROF_FRAME_LIST_TRACK, .lane = PROF_LANE_FRAMES};

    ProfDownsampler *downsampler = prof_downsampler_new();
    g_autofree ProfSlice *slices = g_new(ProfSlice, PROF_FRAMES_PER_LEAF);
    for (guint first = 0, n; first < frames->len; first += n) {
        n = prof_frame_list_get_slices(list, first, slices);
        for (guint i = 0; i < n; i++)
            prof_stats_add(&list->stats, (guint64)(slices[i].end_ns - slices[i].begin_ns), 0);
        prof_pyramid_append(pyramid, prof_node_new(downsampler, slices, n, first), downsampler,
                            NULL, NULL);
    }
    prof_downsampler_free(downsampler);
    return list;
}

void prof_frame_list_free(ProfFrameList *list, ProfSummaryCache *summaries)
{
    if (!list)
        return;
    prof_pyramid_clear(&list->track.pyramids[PROF_LANE_FRAMES], summaries);
    prof_stats_clear(&list->stats);
    g_array_unref(list->frames);
    g_hash_table_unref(list->tracks);
    g_hash_table_unref(list->marks);
    g_free(list);
}
