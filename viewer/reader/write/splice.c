#include "reader/write/splice.h"

#include "base/scratch.h"
#include "reader/index/load.h"
#include "reader/model/bookmarks.h"
#include "reader/model/capture-private.h"
#include "reader/query/frames.h"
#include "reader/write/transfer.h"

enum {
    /* A loss is written with the next sweep, or a while later if the program is overloaded. */
    LOSS_DELAY_NS = 1000000000,
    /* Wall clocks are slewed, so two captures of one boot agree on its time only roughly. */
    SAME_BOOT_NS = 2000000000,
};

/* The capture that is being made. */
typedef struct {
    ProfWriter *writer;
    ProfSiteUnion *sites;
    guint32 n_tracks, n_processes;
    GArray *recorded; /* ProfRange: when some input was recording */
    GPtrArray *bookmarks;
    guint64 losses[PROF_LOSS_CAUSE_LIMIT];
    gboolean has_uncounted_loss, is_cut, has_died;
} Splice;

static Splice begin_splice(const struct prof_file *file, struct prof_info info)
{
    info.mapping_id = 0;
    ProfWriter *writer = prof_writer_new(file, &info);
    return (Splice){writer, prof_site_union_new(writer),
                    .recorded = g_array_new(FALSE, FALSE, sizeof(ProfRange)),
                    .bookmarks = g_ptr_array_new_with_free_func(g_free)};
}

static void clear_splice(Splice *splice)
{
    prof_writer_free(splice->writer);
    prof_site_union_free(splice->sites);
    g_array_unref(splice->recorded);
    g_ptr_array_unref(splice->bookmarks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splice, clear_splice)

static void add_processes(Splice *splice, ProfCapture *capture)
{
    for (guint i = 0; i < MAX(capture->processes->len, 1); i++, splice->n_processes++) {
        ProfProcess process = prof_capture_get_process(capture, i);
        if (splice->n_processes > 0 && splice->n_processes < PROF_PROCESS_LIMIT)
            prof_writer_add(splice->writer,
                            prof_process_pack(prof_writer_get_packer(splice->writer),
                                              &(struct prof_process){
                                                  splice->n_processes, process.id, process.program,
                                                  process.host, process.main_thread_id}));
    }
}

/* Damage takes its times with it, so any part of the capture may lack some of those blocks. */
static void add_losses(Splice *splice, const ProfCapture *capture, ProfRange range)
{
    gboolean is_whole =
        range.from_ns <= capture->figures.begin_ns && range.to_ns >= capture->figures.end_ns;
    for (guint i = 0; i < capture->timed_losses->len; i++) {
        const ProfLoss *loss = &g_array_index(capture->timed_losses, ProfLoss, i);
        gboolean is_damage = loss->loss.cause == PROF_LOSS_DAMAGE;
        if (is_whole ||
            (!is_damage && prof_range_touches(range, loss->time_ns - LOSS_DELAY_NS, loss->time_ns)))
            splice->losses[loss->loss.cause] += loss->loss.count;
        splice->has_uncounted_loss |=
            prof_loss_is_uncounted(loss->loss) || (is_damage && !is_whole);
    }
}

/* All of an input but its records. */
static void add_notes(Splice *splice, ProfCapture *capture, ProfRange range, gint64 shift_ns)
{
    gint64 from_ns = MAX(range.from_ns, capture->figures.begin_ns),
           to_ns = MIN(range.to_ns, capture->figures.end_ns);
    for (guint i = 0; i <= capture->pauses->len; i++) {
        ProfRange pause = i < capture->pauses->len ? g_array_index(capture->pauses, ProfRange, i)
                                                   : (ProfRange){to_ns, to_ns};
        if (MIN(pause.from_ns, to_ns) >= from_ns)
            g_array_append_vals(
                splice->recorded,
                &(ProfRange){from_ns + shift_ns, MIN(pause.from_ns, to_ns) + shift_ns}, 1);
        from_ns = MAX(from_ns, pause.to_ns);
    }
    add_losses(splice, capture, range);
    g_ptr_array_extend_and_steal(splice->bookmarks, prof_bookmarks_dup(capture, range, shift_ns));
    splice->is_cut |= range.to_ns >= capture->figures.end_ns &&
                      (capture->figures.ending == PROF_ENDING_CUT || capture->has_cut_input);
    splice->has_died |= range.to_ns >= capture->figures.end_ns && capture->figures.has_died;
}

static gboolean add_unknown_packets(Splice *splice, ProfCapture *capture, GError **error)
{
    PROF_CAPTURE_LOCKED(capture);
    int code = 0;
    for (guint i = 0; i < capture->unknown_packets->len && !code; i++)
        code = prof_writer_copy_packet(splice->writer, &capture->file,
                                       g_array_index(capture->unknown_packets, guint64, i));
    return !code || prof_fail_on_file(error, "read", capture->path, code);
}

static gboolean add_input(Splice *splice, ProfTransferSpec spec, const ProfProgress *progress,
                          GError **error)
{
    ProfCapture *capture = spec.input.capture;
    spec.input.first_process = splice->n_processes;
    spec.writer = splice->writer;
    spec.sites = splice->sites;
    spec.n_tracks = &splice->n_tracks;

    prof_capture_lock(capture);
    gboolean fits = capture->figures.end_ns < PROF_TIME_LIMIT_NS - spec.input.shift_ns;
    spec.range.to_ns = MIN(spec.range.to_ns, capture->figures.end_ns);
    if (fits) {
        add_processes(splice, capture);
        add_notes(splice, capture, spec.range, spec.input.shift_ns);
    }
    prof_capture_unlock(capture);
    if (!fits)
        return prof_fail(error, PROF_ERROR_FORMAT, "%s is too far in time from the others",
                         capture->path);
    if (!add_unknown_packets(splice, capture, error))
        return FALSE;
    g_autoptr(ProfTransfer) transfer = prof_transfer_new(&spec);
    return prof_transfer_finish(transfer, progress, error);
}

static int compare_ranges(gconstpointer left, gconstpointer right)
{
    const ProfRange *a = left, *b = right;
    return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

static void add_mark(Splice *splice, gint64 time_ns, bool is_recording)
{
    prof_writer_add(splice->writer, prof_mark_pack(prof_writer_get_packer(splice->writer),
                                                   (struct prof_mark){time_ns, is_recording}));
}

/* There is a pause wherever no input was recording. */
static void add_pauses(Splice *splice, gint64 begin_ns, gint64 end_ns)
{
    g_array_sort(splice->recorded, compare_ranges);
    for (guint i = 0; i < splice->recorded->len; i++) {
        ProfRange range = g_array_index(splice->recorded, ProfRange, i);
        if (range.from_ns > begin_ns) {
            add_mark(splice, begin_ns, false);
            add_mark(splice, range.from_ns, true);
        }
        begin_ns = MAX(begin_ns, range.to_ns);
    }
    if (end_ns > begin_ns)
        add_mark(splice, begin_ns, false);
    add_mark(splice, MAX(begin_ns, end_ns), true);
}

static gboolean finish(Splice *splice, gint64 begin_ns, gint64 end_ns, const char *path,
                       GError **error)
{
    ProfWriter *writer = splice->writer;
    add_pauses(splice, begin_ns, end_ns);
    for (enum prof_loss_cause cause = 0; cause < PROF_LOSS_CAUSE_LIMIT; cause++)
        if (splice->losses[cause] > 0)
            prof_writer_add(writer,
                            prof_loss_pack(prof_writer_get_packer(writer),
                                           (struct prof_loss){cause, splice->losses[cause]}));
    if (splice->has_uncounted_loss)
        prof_writer_add(writer,
                        prof_loss_pack(prof_writer_get_packer(writer), PROF_UNCOUNTED_LOSS));
    prof_writer_add_bookmarks(writer, splice->bookmarks);
    if (!splice->is_cut)
        prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), splice->has_died));
    int code = prof_writer_finish(writer, &(guint64){0});
    return !code || prof_fail_on_file(error, "write", path, code);
}

static gboolean read_info(ProfCapture *capture, ProfDecoder *decoder, struct prof_info *info,
                          GError **error)
{
    return prof_capture_read_info(capture, decoder, info, &(guint64){0}) ||
           prof_fail(error, PROF_ERROR_FORMAT, "the beginning of %s is missing or damaged",
                     capture->path);
}

typedef struct {
    ProfCapture *capture;
    ProfExcerpt excerpt;
} Cutting;

static gboolean fill_with_cut(const struct prof_file *file, const char *path, gpointer data,
                              const ProfProgress *progress, GError **error)
{
    ProfCapture *capture = ((const Cutting *)data)->capture;
    ProfExcerpt excerpt = ((const Cutting *)data)->excerpt;
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    struct prof_info info;
    if (!read_info(capture, decoder, &info, error))
        return FALSE;
    prof_info_move_begin(&info, excerpt.range.from_ns);
    info.origin = excerpt.starts_afresh
                      ? (struct prof_cut_origin){0}
                      : prof_capture_find_cut_origin(capture, excerpt.range, excerpt.budget_ns);
    g_auto(Splice) splice = begin_splice(file, info);
    return add_input(&splice, (ProfTransferSpec){{.capture = capture}, .range = excerpt.range},
                     progress, error) &&
           finish(&splice, info.begin_ns, excerpt.range.to_ns, path, error);
}

static gboolean fit_range(ProfCapture *capture, ProfRange *range, GError **error)
{
    PROF_CAPTURE_LOCKED(capture);
    *range = (ProfRange){MAX(range->from_ns, capture->figures.begin_ns),
                         MIN(range->to_ns, capture->figures.end_ns)};
    return range->from_ns <= range->to_ns ||
           prof_fail(error, PROF_ERROR_QUESTION, "the range is outside the capture");
}

gboolean prof_capture_cut(ProfCapture *capture, ProfExcerpt excerpt, const char *path,
                          const ProfProgress *progress, GError **error)
{
    return fit_range(capture, &excerpt.range, error) &&
           prof_save_with(path, fill_with_cut, &(Cutting){capture, excerpt}, progress, error);
}

gboolean prof_capture_cut_into(ProfCapture *capture, ProfExcerpt excerpt,
                               const struct prof_file *file, const char *path,
                               const ProfProgress *progress, GError **error)
{
    return fit_range(capture, &excerpt.range, error) &&
           fill_with_cut(file, path, &(Cutting){capture, excerpt}, progress, error);
}

ProfCapture *prof_capture_dup_range(ProfCapture *capture, ProfExcerpt excerpt,
                                    const ProfProgress *progress, GError **error)
{
    struct prof_file file;
    if (!prof_open_scratch(&file, error))
        return NULL;
    g_autoptr(ProfCapture) part = prof_capture_new(capture->path, file, FALSE);
    ProfProgress cutting = prof_progress_part(progress, 0, 2),
                 loading = prof_progress_part(progress, 1, 2);
    if (!prof_capture_cut_into(capture, excerpt, &part->file, PROF_SCRATCH_NAME, &cutting, error))
        return NULL;
    part->is_imported = TRUE;
    part->size_bytes = prof_file_size(&part->file);
    return prof_capture_index(part, &loading, error) ? g_steal_pointer(&part) : NULL;
}

gint64 prof_info_find_shift_ns(const struct prof_info *info, const struct prof_info *first)
{
    gint64 shift_ns = first->begin_ns - info->begin_ns +
                      CLAMP(info->wall_time_ns - first->wall_time_ns, -PROF_TIME_LIMIT_NS / 4,
                            PROF_TIME_LIMIT_NS / 4);
    /* An import has no wall clock, and its own clock is all that there is to go by. */
    gboolean has_walls = info->wall_time_ns && first->wall_time_ns;
    gboolean is_same_boot = ABS(shift_ns) < SAME_BOOT_NS &&
                            strcmp(info->facts[PROF_FACT_HOST], first->facts[PROF_FACT_HOST]) == 0;
    return has_walls && !is_same_boot ? shift_ns : 0;
}

/* Gives each input's shift, and the info of the result, whose texts are lent from `decoder`.
 * Inputs in scratch files are kept in `imports`, so as not to make those twice. */
static gboolean place_inputs(const ProfMerge *merge, const ProfOpener *opener, guint n,
                             gint64 *shifts_ns, GPtrArray *imports, ProfDecoder *decoder,
                             struct prof_info *first, const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfDecoder) other_decoder = prof_decoder_new();
    gint64 least_shift_ns = 0, begin_ns = G_MAXINT64;
    for (guint i = 0; i < n; i++) {
        g_autoptr(ProfCapture) capture = opener->open(merge->paths[i], error);
        struct prof_info info;
        ProfProgress part = prof_progress_part(progress, i, n);
        if (!capture || !opener->prepare(capture, &part, error) ||
            !read_info(capture, i ? other_decoder : decoder, &info, error))
            return FALSE;
        imports->pdata[i] =
            capture->is_imported || capture->is_copy ? prof_capture_ref(capture) : NULL;
        *first = i ? *first : info;
        shifts_ns[i] = merge->aligns_starts ? first->begin_ns - info.begin_ns
                                            : prof_info_find_shift_ns(&info, first);
        least_shift_ns = MIN(least_shift_ns, shifts_ns[i]);
        begin_ns = MIN(begin_ns, info.begin_ns + shifts_ns[i]);
    }
    for (guint i = 0; i < n; i++)
        shifts_ns[i] -= least_shift_ns;
    prof_info_move_begin(first, begin_ns);
    first->origin = (struct prof_cut_origin){0};
    first->overrun = (struct prof_overrun_note){0};
    first->begin_ns = MIN(begin_ns - least_shift_ns, PROF_TIME_LIMIT_NS);
    return TRUE;
}

static void drop_import(gpointer capture)
{
    if (capture)
        prof_capture_unref(capture);
}

gboolean prof_splice_merge(const struct prof_file *file, const char *path, const ProfMerge *merge,
                           const ProfOpener *opener, const ProfProgress *progress, GError **error)
{
    guint n = g_strv_length((char **)merge->paths);
    g_autofree gint64 *shifts_ns = g_new(gint64, n);
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    struct prof_info info;
    g_autoptr(GPtrArray) imports = g_ptr_array_new_with_free_func(drop_import);
    g_ptr_array_set_size(imports, (gint)n);
    ProfProgress placing = prof_progress_part(progress, 0, 3);
    if (!place_inputs(merge, opener, n, shifts_ns, imports, decoder, &info, &placing, error))
        return FALSE;

    g_auto(Splice) splice = begin_splice(file, info);
    for (guint i = 0; i < n; i++) {
        ProfProgress loading = prof_progress_part(progress, n + 2 * i, 3 * n),
                     writing = prof_progress_part(progress, n + 2 * i + 1, 3 * n);
        g_autoptr(ProfCapture) capture = imports->pdata[i] ? g_steal_pointer(&imports->pdata[i])
                                                           : opener->open(merge->paths[i], error);
        if (!capture || !opener->prepare(capture, &loading, error) ||
            !prof_capture_index(capture, &loading, error) ||
            !add_input(&splice,
                       (ProfTransferSpec){{capture, .shift_ns = shifts_ns[i]},
                                          PROF_ALL_TIME,
                                          .is_one_of_several = TRUE},
                       &writing, error))
            return FALSE;
    }
    return finish(&splice, info.begin_ns, 0, path, error);
}
