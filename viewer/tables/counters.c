/* Counters as a tree, by the slashes in their names. */
#include "reader/model/counters.h"
#include "tables/series.h"

/* `branches` has the rows so far, by path. */
static ProfSeriesRow *find_branch(ProfReport *report, GHashTable *branches, const char *name)
{
    g_auto(GStrv) paths = prof_counter_dup_paths(name);
    ProfSeriesRow *branch = NULL;
    for (char **path = paths; *path; path++) {
        ProfSeriesRow *parent = branch;
        if ((branch = g_hash_table_lookup(branches, *path)))
            continue;
        const char *kept = prof_report_keep(report, *path);
        branch = prof_report_add_row(report, sizeof *branch,
                                     (ProfRow){prof_key_mix(strlen(kept), g_str_hash(kept)),
                                               kept + (parent ? strlen(parent->path) + 1 : 0),
                                               .parent = (ProfRow *)parent});
        branch->path = kept;
        branch->has_sum = TRUE;
        g_hash_table_insert(branches, (gpointer)kept, branch);
    }
    return branch;
}

/* A branch takes the unit of all that is below it, or has no sum. */
static void add_to_branches(ProfSeriesRow *counter)
{
    enum prof_unit unit = counter->row.site->unit;
    for (ProfSeriesRow *branch = counter; branch; branch = (ProfSeriesRow *)branch->row.parent) {
        branch->sum += counter->stats.last ? prof_point_number(&counter->stats.last->point, 0) : 0;
        branch->unit = branch->n_counters++ ? branch->unit : unit;
        branch->has_sum &= branch->unit == unit;
    }
}

enum {
    SUM,
    UNIT,
    LIMIT,
    LIMIT_SHARE,
};

static void get_of_counter(const ProfRow *row, gsize field, ProfDatum *datum)
{
    static const char *const units[] = {"count", "bytes", "nanoseconds"};
    const ProfSeriesRow *counter = (const ProfSeriesRow *)row;
    gint64 limit = row->site ? row->site->limit : 0;
    if (field == SUM && counter->has_sum)
        prof_datum_set_number(datum, counter->sum, prof_style_of_unit(counter->unit));
    else if (field == UNIT && counter->has_sum)
        datum->text = units[counter->unit];
    else if (field == LIMIT && limit)
        prof_datum_set_number(datum, limit, prof_style_of_unit(row->site->unit));
    else if (field == LIMIT_SHARE && limit && counter->has_sum)
        prof_datum_set_number(datum, counter->sum / limit, PROF_STYLE_PERCENT);
}

void prof_report_add_counters(ProfReport *report, GHashTable *table)
{
    g_autoptr(GHashTable) branches = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter all;
    g_hash_table_iter_init(&all, table);
    for (gpointer key, stats; g_hash_table_iter_next(&all, &key, &stats);) {
        const ProfSeriesKey *id = key;
        const ProfDescriptor *site = prof_capture_find_site(report->capture, id->descriptor);
        prof_series_row_fill(find_branch(report, branches, site->name), report, *id, stats)
            ->row.site = site;
    }
    for (guint i = 0; i < report->rows->len; i++)
        if (((ProfRow *)report->rows->pdata[i])->site)
            add_to_branches(report->rows->pdata[i]);

    ProfSheet *sheet = &report->sheet;
    sheet->is_tree = TRUE;
    sheet->sorted_by = "name";
    PROF_SHEET_ADD(
        sheet, {PROF_WORDS("Name", NULL, ProfRow, name)},
        {PROF_WORDS(NULL, "name", ProfSeriesRow, path)},
        {"Total", "total", get_of_counter, SUM, .is_figure = TRUE},
        {NULL, "unit", get_of_counter, .field = UNIT},
        {"Limit", "limit", get_of_counter, LIMIT, .is_figure = TRUE, .is_optional = TRUE},
        {"Used", NULL, get_of_counter, LIMIT_SHARE, .is_figure = TRUE, .is_optional = TRUE},
        {"Own", "own", prof_cell_of_series, PROF_SERIES_LAST, .is_figure = TRUE},
        {"Min", "min", prof_cell_of_series, PROF_SERIES_LEAST, .is_figure = TRUE},
        {"Max", "max", prof_cell_of_series, PROF_SERIES_MOST, .is_figure = TRUE},
        {"Updates", "updates", prof_cell_of_series, PROF_SERIES_COUNT, .is_figure = TRUE});
    prof_sheet_add_site(sheet);
}
