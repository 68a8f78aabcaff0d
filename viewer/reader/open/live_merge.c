#include "reader/open/live_merge.h"

#include "base/words.h"
#include "reader/index/indexer.h"
#include "reader/model/bookmarks.h"
#include "reader/open/spool.h"
#include "reader/write/splice.h"
#include "reader/write/transfer.h"

/* Another machine may have been up for years longer, and no time can be moved to before 0. */
#define ROOM_FOR_OTHER_CLOCKS_NS (PROF_TIME_LIMIT_NS / 4)

enum {
    /* The result begins with the earliest input, so it waits this long to hear from them all. */
    BEGIN_PATIENCE_US = 1000000
};

typedef struct {
    ProfCapture *capture;
    ProfTransfer *transfer; /* NULL until it has begun */
    gint64 shift_ns;
    guint32 process;
    guint n_losses; /* that have been written */
} Input;

struct ProfLiveMerge {
    ProfCapture *capture;
    ProfIndexer *indexer;
    GPtrArray *inputs;
    gint64 base_ns, waiting_since_us;

    /* These three are NULL until the result has begun. The decoder lends `first` its texts. */
    ProfWriter *writer;
    ProfSiteUnion *sites;
    ProfDecoder *decoder;
    struct prof_info first;
    guint32 n_tracks, n_processes;
    struct prof_mark mark; /* the latest */
};

static void free_input(gpointer data)
{
    Input *input = data;
    prof_transfer_free(input->transfer);
    prof_capture_unref(input->capture);
    g_free(input);
}

ProfLiveMerge *prof_live_merge_new(gboolean has_other_clocks, GError **error)
{
    ProfCapture *capture = prof_capture_new_spool(error);
    return capture ? g_memdup2(&(ProfLiveMerge){capture, prof_indexer_new(capture),
                                                g_ptr_array_new_with_free_func(free_input),
                                                has_other_clocks ? ROOM_FOR_OTHER_CLOCKS_NS : 0,
                                                .mark.recording = true},
                               sizeof(ProfLiveMerge))
                   : NULL;
}

void prof_live_merge_free(ProfLiveMerge *merge)
{
    if (!merge)
        return;
    g_ptr_array_unref(merge->inputs);
    prof_site_union_free(merge->sites);
    prof_writer_free(merge->writer);
    prof_decoder_free(merge->decoder);
    prof_indexer_free(merge->indexer);
    prof_capture_unref(merge->capture);
    g_free(merge);
}

ProfCapture *prof_live_merge_get_capture(ProfLiveMerge *merge)
{
    return merge->capture;
}

void prof_live_merge_add(ProfLiveMerge *merge, ProfCapture *input)
{
    g_ptr_array_add(merge->inputs,
                    g_memdup2(&(Input){.capture = prof_capture_ref(input)}, sizeof(Input)));
}

static gboolean has_ended(const Input *input)
{
    return input->capture->figures.ending != PROF_ENDING_UNKNOWN;
}

/* FALSE until it has begun. */
static gboolean read_info(const Input *input, ProfDecoder *decoder, struct prof_info *info)
{
    return input->capture->facts[0] &&
           prof_capture_read_info(input->capture, decoder, info, &(guint64){0});
}

static gint64 find_shift_ns(const ProfLiveMerge *merge, const struct prof_info *info)
{
    return merge->base_ns ? MAX(merge->base_ns + prof_info_find_shift_ns(info, &merge->first), 0)
                          : 0;
}

static gboolean can_begin(ProfLiveMerge *merge)
{
    guint n_begun = 0, n_ended = 0;
    for (guint i = 0; i < merge->inputs->len; i++) {
        const Input *input = merge->inputs->pdata[i];
        n_begun += input->capture->facts[0] != NULL;
        n_ended += has_ended(input);
    }
    if (n_begun > 0 && !merge->waiting_since_us)
        merge->waiting_since_us = g_get_monotonic_time();
    return n_begun > 0 && (n_begun == merge->inputs->len || n_ended > 0 ||
                           g_get_monotonic_time() - merge->waiting_since_us > BEGIN_PATIENCE_US);
}

static void begin(ProfLiveMerge *merge)
{
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    gint64 begin_ns = PROF_TIME_LIMIT_NS;
    for (guint i = 0; i < merge->inputs->len; i++) {
        struct prof_info info;
        if (!read_info(merge->inputs->pdata[i], decoder, &info))
            continue;
        if (!merge->decoder) {
            merge->decoder = g_steal_pointer(&decoder);
            merge->first = info;
            decoder = prof_decoder_new();
            g_ptr_array_insert(merge->inputs, 0, g_ptr_array_steal_index(merge->inputs, i));
        }
        begin_ns = MIN(begin_ns, info.begin_ns + find_shift_ns(merge, &info));
    }
    if (!merge->decoder)
        return;
    struct prof_info info = merge->first;
    prof_info_move_begin(&info, begin_ns - merge->base_ns);
    info.begin_ns = begin_ns;
    info.mapping_id = 0;
    merge->writer = prof_writer_new(&merge->capture->file, &info);
    merge->sites = prof_site_union_new(merge->writer);
}

static void begin_input(ProfLiveMerge *merge, Input *input)
{
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    struct prof_info info;
    if (!read_info(input, decoder, &info))
        return;
    input->shift_ns = find_shift_ns(merge, &info);
    guint32 number = input->process = merge->n_processes++;
    if (number > 0 && number < PROF_PROCESS_LIMIT)
        prof_writer_add(merge->writer,
                        prof_process_pack(prof_writer_get_packer(merge->writer),
                                          &(struct prof_process){number, info.process_id,
                                                                 info.facts[PROF_FACT_PROGRAM],
                                                                 info.facts[PROF_FACT_HOST],
                                                                 info.main_thread_id}));
    input->transfer =
        prof_transfer_new(&(ProfTransferSpec){{input->capture, input->shift_ns, number},
                                              {0, PROF_TIME_LIMIT_NS - input->shift_ns},
                                              .is_one_of_several = TRUE,
                                              merge->writer,
                                              merge->sites,
                                              &merge->n_tracks});
}

/* The result can say only that some process died or was lost, so a bookmark says which. */
static void note_end(ProfLiveMerge *merge, const Input *input)
{
    const ProfCapture *own = input->capture;
    ProfProcess process = prof_capture_get_process(own, 0);
    gboolean is_cut = own->figures.ending == PROF_ENDING_CUT;
    if (!is_cut && !own->figures.has_died)
        return;
    g_autofree char *note =
        g_strdup_printf("%s %" G_GUINT64_FORMAT "%s%s", process.program, process.id,
                        own->failure ? ": "
                        : is_cut     ? " was lost"
                                     : " died, or called exec or _exit",
                        own->failure ? own->failure : "");
    PROF_CAPTURE_CHANGING(merge->capture);
    merge->capture->has_cut_input |= is_cut;
    merge->capture->figures.has_died |= own->figures.has_died;
    prof_bookmarks_add(merge->capture, &(struct prof_bookmark){
                                           input->transfer ? own->figures.end_ns + input->shift_ns
                                                           : merge->mark.time_ns,
                                           PROF_BOOKMARK_COLOR, note});
}

static gboolean catch_up(ProfLiveMerge *merge, Input *input, GError **error)
{
    const GArray *losses = input->capture->timed_losses;
    for (; input->n_losses < losses->len; input->n_losses++)
        prof_writer_add(merge->writer,
                        prof_loss_pack(prof_writer_get_packer(merge->writer),
                                       g_array_index(losses, ProfLoss, input->n_losses).loss));
    return prof_transfer_catch_up(input->transfer, error) &&
           (!has_ended(input) || prof_transfer_finish(input->transfer, NULL, error));
}

static void add_mark(ProfLiveMerge *merge, struct prof_mark mark)
{
    if (mark.recording == merge->mark.recording &&
        (!mark.recording || mark.time_ns <= merge->mark.time_ns))
        return;
    merge->mark = (struct prof_mark){MAX(mark.time_ns, merge->mark.time_ns), mark.recording};
    prof_writer_add(merge->writer,
                    prof_mark_pack(prof_writer_get_packer(merge->writer), merge->mark));
}

/* The result is paused while all its inputs are. */
static void pass_time(ProfLiveMerge *merge)
{
    gint64 end_ns = 0, resumed_ns = PROF_TIME_LIMIT_NS;
    for (guint i = 0; i < merge->inputs->len; i++) {
        const Input *input = merge->inputs->pdata[i];
        const ProfCapture *own = input->capture;
        if (!input->transfer)
            continue;
        end_ns = MAX(end_ns, own->figures.end_ns + input->shift_ns);
        gint64 since_ns = own->pauses->len > 0
                              ? g_array_index(own->pauses, ProfRange, own->pauses->len - 1).to_ns
                              : own->figures.begin_ns;
        resumed_ns = MIN(resumed_ns, since_ns + input->shift_ns);
    }
    gboolean is_recording = resumed_ns < PROF_TIME_LIMIT_NS;
    if (is_recording && !merge->mark.recording)
        add_mark(merge, (struct prof_mark){resumed_ns, true});
    if (end_ns > 0)
        add_mark(merge, (struct prof_mark){end_ns, is_recording});
}

static gboolean index_spool(ProfLiveMerge *merge, GError **error)
{
    guint64 size_bytes;
    int step = 1, code = prof_writer_finish(merge->writer, &size_bytes);
    while (!code && step > 0)
        step = prof_indexer_step(merge->indexer, size_bytes, error);
    return code ? prof_fail_on_file(error, "write", merge->capture->path, code) : step == 0;
}

static gboolean is_running(const ProfLiveMerge *merge, const ProfTrack *track)
{
    for (guint i = 0; i < merge->inputs->len; i++) {
        const Input *input = merge->inputs->pdata[i];
        if (input->transfer && input->process == track->process)
            return TRUE;
    }
    return FALSE;
}

/* The last frames are never those of a process that has gone while another marks some. */
static void follow_frames(const ProfLiveMerge *merge)
{
    ProfCapture *capture = merge->capture;
    if (!capture->frame_track || is_running(merge, capture->frame_track))
        return;
    ProfTrack *best = NULL;
    prof_capture_lock(capture);
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    for (guint i = 0; i < tracks->len; i++) {
        ProfTrack *track = tracks->pdata[i];
        if (track->n_frames > (best ? best->n_frames : 0) && is_running(merge, track))
            best = track;
    }
    prof_capture_unlock(capture);
    if (!best)
        return;
    PROF_CAPTURE_CHANGING(capture);
    capture->frame_track = best;
}

gboolean prof_live_merge_update(ProfLiveMerge *merge, GError **error)
{
    if (!merge->writer && can_begin(merge))
        begin(merge);
    if (!merge->writer)
        return TRUE;
    for (guint i = 0; i < merge->inputs->len; i++) {
        Input *input = merge->inputs->pdata[i];
        if (!input->transfer && input->capture->facts[0])
            begin_input(merge, input);
        if (input->transfer && !catch_up(merge, input, error))
            return FALSE;
    }
    pass_time(merge);
    for (guint i = merge->inputs->len; i > 0; i--) {
        const Input *input = merge->inputs->pdata[i - 1];
        if (!has_ended(input))
            continue;
        if (input->transfer || input->capture->failure)
            note_end(merge, input);
        g_ptr_array_remove_index(merge->inputs, i - 1);
    }
    if (!index_spool(merge, error))
        return FALSE;
    follow_frames(merge);
    return TRUE;
}

gboolean prof_live_merge_close(ProfLiveMerge *merge, GError **error)
{
    gboolean is_written = prof_live_merge_update(merge, error);
    if (is_written && !merge->capture->has_cut_input) {
        if (!merge->writer)
            merge->writer = prof_writer_new(&merge->capture->file, NULL);
        prof_writer_add(merge->writer, prof_end_pack(prof_writer_get_packer(merge->writer),
                                                     merge->capture->figures.has_died));
        is_written = index_spool(merge, error);
    }
    prof_indexer_finish(merge->indexer);
    return is_written;
}
