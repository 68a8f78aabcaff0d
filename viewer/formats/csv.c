/* Tables for a spreadsheet. */
#include "formats/export.h"
#include "formats/importer.h"
#include "reader/query/scope.h"
#include "tables/text.h"

static gboolean print_table(ProfCapture *capture, int topic, const char *order, FILE *to,
                            const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfReport) report = prof_report_ask(
        capture, &(ProfQuestion){topic, PROF_WHOLE_SCOPE, .all_frames = TRUE}, progress, error);
    g_autoptr(ProfListing) listing =
        report ? prof_listing_new(report, &(ProfOrder){.column = order}) : NULL;
    if (listing)
        prof_listing_print_csv(listing, to);
    return listing != NULL;
}

gboolean prof_export_csv_stats(ProfCapture *capture, FILE *to, GString *omissions G_GNUC_UNUSED,
                               const ProfProgress *progress, GError **error)
{
    return print_table(capture, PROF_KIND_BLOCK, NULL, to, progress, error);
}

gboolean prof_export_csv_frames(ProfCapture *capture, FILE *to, GString *omissions G_GNUC_UNUSED,
                                const ProfProgress *progress, GError **error)
{
    return print_table(capture, PROF_TOPIC_FRAMES, "frame", to, progress, error);
}

typedef struct {
    ProfCapture *capture;
    FILE *to;
} Work;

static void print_blocks(const ProfRun *run, gpointer data)
{
    const Work *work = data;
    ProfRange limits = prof_run_limits(run, PROF_ALL_TIME);
    g_rec_mutex_lock(&work->capture->lock);
    const ProfTrack *track = prof_capture_get_track(work->capture, run->contents->track.id, FALSE);
    g_autofree char *thread = track ? prof_track_dup_title(track, work->capture) : NULL;
    g_rec_mutex_unlock(&work->capture->lock);
    PROF_FOR_EACH_BLOCK(block, run) {
        if (!thread || block->descriptor < PROF_DESCRIPTOR_FIRST_SITE ||
            prof_block_kind(block) != PROF_KIND_BLOCK || !prof_block_is_within(block, limits))
            continue;
        const ProfDescriptor *site = prof_capture_find_site(work->capture, block->descriptor);
        const char *texts[] = {block->name ? block->name : site->name, thread, site->file};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            prof_print_csv_text(texts[i], work->to);
            (void)fputc(',', work->to);
        }
        (void)fprintf(work->to,
                      "%u,%" G_GUINT64_FORMAT ",%u,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT
                      ",%" G_GINT64_FORMAT "\n",
                      site->line, run->contents->track.os_id,
                      block->lane == PROF_LANE_BLOCKS ? block->depth : 0,
                      block->begin_ns - prof_capture_get_origin_ns(work->capture),
                      block->end_ns - block->begin_ns, block->self_ns);
    }
}

gboolean prof_export_csv_blocks(ProfCapture *capture, FILE *to, GString *omissions,
                                const ProfProgress *progress, GError **error)
{
    (void)fputs("name,thread,file,line,os_id,depth,time_ns,duration_ns,self_ns\n", to);
    prof_list_omission(omissions, capture->n_unfinished, "unfinished block");
    return prof_capture_scan(capture, &(ProfScan){.order = PROF_IN_FILE_ORDER}, print_blocks,
                             &(Work){capture, to}, progress, error);
}
