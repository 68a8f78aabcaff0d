/* One table for a spreadsheet. */
#include "formats/format.h"
#include "reader/query/cursor.h"
#include "tables/list.h"
#include "tables/text.h"

/* Here the table of blocks has this name, and "blocks" has a line for each. */
#define STATS "stats"

static GStrv dup_tables(ProfCapture *capture)
{
    g_auto(GStrv) names = prof_tables_dup_names(capture);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, STATS);
    g_strv_builder_addv(all, (const char **)names);
    return g_strv_builder_end(all);
}

static gboolean write_table(const ProfOutput *output, const ProfTable *table,
                            const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfReport) report = prof_report_ask(
        output->capture,
        &(ProfQuestion){table, PROF_WHOLE_SCOPE, .all_rows = TRUE, .budget_ns = output->budget_ns},
        progress, error);
    /* What has a time goes by that. */
    g_autoptr(ProfListing) listing =
        report ? prof_listing_new(report, &(ProfOrder){.column = "time_ns"}) : NULL;
    if (listing)
        prof_listing_print_csv(listing, output->to);
    return listing != NULL;
}

static gboolean write_blocks(const ProfOutput *output, const ProfProgress *progress, GError **error)
{
    ProfCapture *capture = output->capture;
    (void)fputs("name,thread,file,line,os_id,depth,time_ns,duration_ns,self_ns\n", output->to);
    prof_list_omission(output->omissions, prof_capture_get_figures(capture).n_unfinished,
                       "unfinished block");
    g_autoptr(ProfCursor) cursor =
        prof_cursor_new(capture, &(ProfSelection){.lanes = prof_kind_blocks.lanes}, progress);
    const ProfTrack *track = NULL;
    ProfDatum thread = {.text = ""};
    for (const ProfRecord *block; (block = prof_cursor_next(cursor));) {
        if (!prof_kind_has(&prof_kind_blocks, block))
            continue;
        if (!track || block->track != track)
            prof_field_get(&prof_field_thread, capture, block, &thread);
        track = block->track;
        const char *texts[] = {prof_record_get_name(block), thread.text, block->site->file};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            prof_print_csv_text(texts[i], output->to);
            (void)fputc(',', output->to);
        }
        (void)fprintf(output->to,
                      "%u,%" G_GUINT64_FORMAT ",%u,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT
                      ",%" G_GINT64_FORMAT "\n",
                      block->site->line, track->os_id, block->depth,
                      block->begin_ns - prof_capture_get_origin_ns(capture),
                      block->end_ns - block->begin_ns, block->self_ns);
    }
    return prof_cursor_check(cursor, error);
}

static gboolean export(const ProfOutput *output, const ProfProgress *progress, GError **error)
{
    if (!output->table || strcmp(output->table, STATS) == 0)
        return write_table(output, &prof_table_blocks, progress, error);
    const ProfTable *table = prof_tables_find(output->capture, output->table);
    if (!table)
        return prof_fail(error, PROF_ERROR_QUESTION, "there are no %s in that range",
                         output->table);
    return table == &prof_table_blocks ? write_blocks(output, progress, error)
                                       : write_table(output, table, progress, error);
}

const ProfFormat prof_format_csv = {"csv", ".csv", .export = export, .dup_tables = dup_tables};
