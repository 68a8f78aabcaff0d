#include "tables/threads.h"

typedef struct {
    ProfRange range;
    GHashTable *rows; /* by track id */
} Threads;

static void take_thread_run(const ProfRun *run, gpointer data)
{
    const Threads *threads = data;
    ProfThreadRow *row = g_hash_table_lookup(threads->rows, GUINT_TO_POINTER(run->thread));
    ProfRange limits = prof_run_limits(run, threads->range),
              part = prof_run_part(run, threads->range);
    if (!row)
        return;
    PROF_FOR_EACH_BLOCK(block, run) {
        if (block->lane == PROF_LANE_CPU && (!block->is_open || !run->source)) {
            gint64 *sum_ns = &row->cpu_ns[block->descriptor - PROF_DESCRIPTOR_RUNNING];
            *sum_ns =
                prof_add_ns(*sum_ns, prof_range_overlap_ns(limits, block->begin_ns, block->end_ns));
        } else if (block->lane == PROF_LANE_BLOCKS && block->depth == 0) {
            row->busy_ns = prof_add_ns(row->busy_ns,
                                       prof_range_overlap_ns(part, block->begin_ns, block->end_ns));
        }
        row->n_blocks += block->descriptor >= PROF_DESCRIPTOR_FIRST_SITE &&
                         prof_block_kind(block) == PROF_KIND_BLOCK &&
                         prof_block_is_within(block, limits);
    }
    if (run->contents->n_open > 0)
        row->busy_ns = prof_add_ns(
            row->busy_ns, prof_range_overlap_ns(part, run->contents->open[0].begin_ns, G_MAXINT64));
}

static void add_thread(ProfReport *report, Threads *threads, ProfTrack *track, gboolean is_whole)
{
    g_autofree char *title = prof_track_dup_title(track, report->capture);
    ProfThreadRow *row = prof_report_add_row(
        report, sizeof *row,
        (ProfRow){(guint64)track->id + 1, .name = prof_report_keep(report, title)});
    row->track = track->id;
    row->os_id = track->os_id ? (gint64)(track->os_id & G_MAXINT64) : PROF_NO_NUMBER;
    row->kind = prof_track_name_kind(track);
    g_hash_table_insert(threads->rows, GUINT_TO_POINTER(track->id), row);
    if (!is_whole)
        return;
    row->n_blocks = (gint64)track->n_blocks;
    prof_capture_sum_rows(report->capture, track, PROF_LANE_BLOCKS, PROF_ALL_TIME, &row->busy_ns,
                          1);
    prof_capture_sum_rows(report->capture, track, PROF_LANE_CPU, PROF_ALL_TIME, row->cpu_ns,
                          PROF_CPU_STATES);
}

gboolean prof_answer_threads(ProfReport *report, const ProfQuestion *question,
                             const ProfProgress *progress, GError **error)
{
    ProfCapture *capture = report->capture;
    const ProfScope *scope = &question->scope;
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    Threads threads = {scope->range, rows};
    gint64 since_us = 0;
    prof_capture_lock(capture);
    g_autoptr(GPtrArray) tracks =
        g_ptr_array_copy((GPtrArray *)prof_capture_get_tracks(capture), NULL, NULL);
    for (guint i = 0; i < tracks->len; i++) {
        ProfTrack *track = tracks->pdata[i];
        if (track->kind != PROF_TRACK_SHARED &&
            (!scope->tracks || g_hash_table_contains(scope->tracks, GUINT_TO_POINTER(track->id))))
            add_thread(report, &threads, track, !prof_scope_has_range(scope));
        prof_capture_breathe(capture, &since_us);
    }
    prof_capture_unlock(capture);

    PROF_SHEET_ADD(&report->sheet, {PROF_WORDS("Name", "name", ProfRow, name)},
                   {PROF_WORDS("Kind", "kind", ProfThreadRow, kind)},
                   {PROF_INTEGER("Id", "os_id", ProfThreadRow, os_id, INTEGER), .is_rising = TRUE},
                   {PROF_INTEGER("Blocks", "blocks", ProfThreadRow, n_blocks, COUNT)},
                   {PROF_INTEGER("In Blocks", "busy_ns", ProfThreadRow, busy_ns, DURATION)},
                   {PROF_INTEGER("Running", "running_ns", ProfThreadRow, cpu_ns[0], DURATION),
                    .is_optional = TRUE},
                   {PROF_INTEGER("Pre-empted", "preempted_ns", ProfThreadRow, cpu_ns[1], DURATION),
                    .is_optional = TRUE},
                   {PROF_INTEGER("Waiting", "waiting_ns", ProfThreadRow, cpu_ns[2], DURATION),
                    .is_optional = TRUE});
    return !prof_scope_has_range(scope) ||
           prof_capture_scan(capture,
                             &(ProfScan){&scope->range, 1, scope->tracks, .with_tails = TRUE},
                             take_thread_run, &threads, progress, error);
}
