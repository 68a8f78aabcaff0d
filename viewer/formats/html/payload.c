#include "formats/html/payload.h"

#include "formats/html/rows.h"
#include "formats/json.h"
#include "reader/model/counters.h"
#include "tables/list.h"
#include "tables/series.h"

static void add_printable(yajl_gen json, const char *key, const char *text)
{
    g_autofree char *printable = prof_printable(text);
    prof_json_text(json, key, printable);
}

static void open_list(yajl_gen json, const char *key)
{
    prof_json_key(json, key);
    yajl_gen_array_open(json);
}

static void add_summary(yajl_gen json, const ProfOutput *output)
{
    ProfCapture *capture = output->capture;
    ProfFigures figures = prof_capture_get_figures(capture);
    g_autofree char *name = g_path_get_basename(
        prof_capture_get_path(capture) ? prof_capture_get_path(capture) : "capture");
    g_autofree char *started = prof_capture_dup_start_time(capture, FALSE);
    g_auto(GStrv) warnings = prof_capture_dup_warnings(capture);
    const char *program = prof_capture_get_process(capture, 0).program;
    /* That is what imports call a program whose name they lack. */
    add_printable(json, "title", *program && strcmp(program, "process") != 0 ? program : name);
    prof_json_text(json, "started", started);
    prof_json_count(json, "lead", (guint64)figures.origin.lead_ns);
    prof_json_count(json, "budget",
                    (guint64)(prof_capture_get_frames(capture).choice ? output->budget_ns
                                                                      : figures.origin.budget_ns));
    prof_json_count(
        json, "duration",
        (guint64)MAX(prof_capture_get_end_ns(capture) - prof_capture_get_begin_ns(capture), 0));
    prof_json_count(json, "blocks", figures.n_blocks);
    prof_json_text(json, "omissions", output->omissions->str);
    open_list(json, "warnings");
    for (char **warning = warnings; *warning; warning++) {
        g_autofree char *printable = prof_printable(*warning);
        prof_json_key(json, printable);
    }
    yajl_gen_array_close(json);
}

/* There may be a label for every block, so what they have from their sites is written once. */
static void add_labels(yajl_gen json, const GPtrArray *labels)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    prof_json_key(json, "sites");
    yajl_gen_map_open(json);
    for (guint i = 0; i < labels->len; i++) {
        const ProfDescriptor *site = ((const ProfHtmlLabel *)labels->pdata[i])->site;
        if (!site || !g_hash_table_add(seen, (gpointer)site))
            continue;
        g_autofree char *location = prof_descriptor_dup_location(site, FALSE);
        prof_json_key(json, prof_words_exact(site->id, PROF_STYLE_INTEGER).text);
        yajl_gen_map_open(json);
        add_printable(json, "name", site->name);
        add_printable(json, "location", location);
        prof_json_count(json, "color", site->color);
        yajl_gen_map_close(json);
    }
    yajl_gen_map_close(json);

    open_list(json, "labels");
    for (guint i = 0; i < labels->len; i++) {
        const ProfHtmlLabel *label = labels->pdata[i];
        yajl_gen_map_open(json);
        prof_json_count(json, label->site ? "site" : "color",
                        label->site ? label->site->id : label->color);
        if (label->name)
            add_printable(json, "name", label->name);
        if (label->is_cut)
            prof_json_flag(json, "isCut", TRUE);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void describe_plot(yajl_gen json, const ProfSeries *series)
{
    const ProfDescriptor *site = series->site;
    add_printable(json, "title", site->name);
    prof_json_count(json, "color", site->color);
    prof_json_text(json, "unit",
                   site->unit == PROF_UNIT_BYTES         ? "bytes"
                   : site->unit == PROF_UNIT_NANOSECONDS ? "ns"
                                                         : "");
}

static void describe_track(yajl_gen json, const ProfTrack *track, const ProfCapture *capture)
{
    g_autofree char *title = prof_track_dup_title(track, capture);
    add_printable(json, "title", title);
    prof_json_count(json, "thread", track->os_id);
    prof_json_count(json, "blocks", track->n_blocks);
}

static void add_rows(yajl_gen json, ProfCapture *capture, const GPtrArray *rows)
{
    const ProfTrack *last_track = NULL;
    open_list(json, "rows");
    for (guint i = 0; i < rows->len; i++) {
        const ProfHtmlRow *row = rows->pdata[i];
        yajl_gen_map_open(json);
        prof_json_text(json, "kind", prof_html_traits[row->kind].name);
        prof_json_count(json, "count", row->items->len);
        if (row->kind == PROF_HTML_PLOT) {
            describe_plot(json, prof_capture_get_plots(capture)->pdata[row->owner]);
        } else if (prof_html_traits[row->kind].part == PROF_HTML_IN_TRACK) {
            const ProfTrack *track = prof_capture_get_tracks(capture)->pdata[row->owner];
            if (track != last_track)
                describe_track(json, track, capture);
            last_track = track;
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

/* Each cell is the words that `prof stats` prints and, for a figure, the number to sort by. */
static void add_table_row(yajl_gen json, const ProfListing *listing, const ProfRow *row)
{
    const ProfSheet *sheet = &listing->report->sheet;
    yajl_gen_map_open(json);
    if (row->site)
        prof_json_count(json, "color", prof_site_get_mark_color(row->site, row->level));
    open_list(json, "cells");
    for (int column = 0; column < sheet->n_columns; column++) {
        if (!(listing->columns >> column & 1))
            continue;
        ProfDatum datum;
        prof_sheet_get(sheet, row, column, &datum);
        /* The page's tables are flat, so the only tree, of counters, needs its whole names. */
        g_autofree char *words = column == 0 && sheet->is_tree
                                     ? prof_printable(((const ProfSeriesRow *)row)->path)
                                     : prof_sheet_dup_words(sheet, row, column);
        yajl_gen_array_open(json);
        prof_json_key(json, words);
        if (datum.has_number)
            prof_json_number(json, datum.number, PROF_STYLE_DOUBLE);
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void add_table(yajl_gen json, const char *title, const ProfListing *listing)
{
    const ProfSheet *sheet = &listing->report->sheet;
    int sorted = sheet->sorted_by ? prof_sheet_find_column(sheet, sheet->sorted_by) : PROF_UNSORTED;
    yajl_gen_map_open(json);
    prof_json_text(json, "title", title);
    open_list(json, "columns");
    for (int column = 0; column < sheet->n_columns; column++) {
        if (!(listing->columns >> column & 1))
            continue;
        yajl_gen_map_open(json);
        prof_json_text(json, "title", sheet->columns[column].title);
        prof_json_flag(json, "isFigure", sheet->columns[column].is_figure);
        prof_json_flag(json, "isMain", column == sheet->main_column);
        prof_json_flag(json, "isSorted", column == sorted);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    open_list(json, "rows");
    for (guint i = 0; i < listing->rows->len; i++)
        add_table_row(json, listing, listing->rows->pdata[i]);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static gboolean add_tables(yajl_gen json, ProfCapture *capture, const ProfProgress *progress,
                           GError **error)
{
    g_autoptr(GPtrArray) tables = prof_tables_dup(capture);
    open_list(json, "tables");
    for (guint i = 0; i < tables->len; i++) {
        const ProfTable *table = tables->pdata[i];
        if (!table->is_on_page)
            continue;
        ProfProgress part = prof_progress_part(progress, i, tables->len);
        g_autoptr(ProfReport) report = prof_report_ask(
            capture, &(ProfQuestion){table, PROF_WHOLE_SCOPE, .all_rows = TRUE}, &part, error);
        if (!report)
            return FALSE;
        g_autoptr(ProfListing) listing = prof_listing_new(report, &(ProfOrder){0});
        if (listing->rows->len > 0)
            add_table(json, table->title, listing);
    }
    yajl_gen_array_close(json);
    return TRUE;
}

static void put_number(guint64 number, FILE *to)
{
    for (; number >= 0x80; number >>= 7)
        (void)putc_unlocked((int)(number & 0x7f) | 0x80, to);
    (void)putc_unlocked((int)number, to);
}

static void put_columns(const ProfHtmlRow *row, FILE *to)
{
    const ProfHtmlItem *items = &g_array_index(row->items, ProfHtmlItem, 0);
    for (guint i = 0; i < row->items->len; i++)
        put_number((guint64)(items[i].begin_ns - (i > 0 ? items[i - 1].end_ns : 0)), to);
    for (guint i = 0; i < row->items->len; i++)
        put_number((guint64)(items[i].end_ns - items[i].begin_ns), to);
    for (guint i = 0; i < row->items->len; i++) {
        if (row->kind == PROF_HTML_PLOT)
            (void)fwrite(&(guint64){GUINT64_TO_LE(items[i].tag)}, sizeof(guint64), 1, to);
        else
            put_number(items[i].tag, to);
    }
}

gboolean prof_html_write_payload(const ProfOutput *output, const ProfProgress *progress,
                                 GError **error)
{
    ProfCapture *capture = output->capture;
    FILE *to = output->to;
    ProfProgress reading = prof_progress_part(progress, 0, 2),
                 asking = prof_progress_part(progress, 1, 2);
    g_autoptr(ProfHtmlRows) rows = prof_html_rows_new(capture, output->omissions, &reading, error);
    if (!rows)
        return FALSE;

    yajl_gen json = prof_json_begin(to, FALSE);
    yajl_gen_map_open(json);
    prof_capture_lock(capture);
    add_summary(json, output);
    add_rows(json, capture, rows->rows);
    prof_capture_unlock(capture);
    add_labels(json, rows->labels);
    gboolean is_answered = add_tables(json, capture, &asking, error);
    yajl_gen_map_close(json);
    prof_json_finish(json);

    (void)fputc('\0', to);
    for (guint i = 0; is_answered && i < rows->rows->len; i++)
        put_columns(rows->rows->pdata[i], to);
    return is_answered;
}
