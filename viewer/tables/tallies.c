#include "tables/tallies.h"

#include "reader/query/arguments.h"
#include "reader/query/gpu.h"
#include "reader/query/observations.h"
#include "tables/report.h"

#include <math.h>

#define OTHER_VALUES "(other values)"

typedef struct {
    ProfReport *report;
    const ProfQuestion *question;
    ProfFilter filter;
    ProfTally **by_site; /* for every possible id, in pages that cost nothing until they are used */
    GHashTable *others;  /* the rows that have a name or a section, by Identity */
    GHashTable *switches;
    ProfObservations *kernel, *faults; /* NULL unless the CPU's use is wanted, and was sampled */
    ProfFrameTotals *totals;
    enum prof_kind kind;
    ProfParents *parents; /* these two are NULL unless the rows are by a value */
    ProfArguments *arguments;
} Work;

typedef struct {
    guint32 site, section;
    const char *name; /* or the words of a value */
} Identity;

static guint hash_identity(gconstpointer data)
{
    const Identity *id = data;
    return id->site * 31 + id->section * 977 + (id->name ? g_str_hash(id->name) : 0);
}

static gboolean is_same_identity(gconstpointer left, gconstpointer right)
{
    const Identity *a = left, *b = right;
    return a->site == b->site && a->section == b->section && g_strcmp0(a->name, b->name) == 0;
}

void prof_tally_fill(ProfTally *tally, const ProfStats *stats)
{
    tally->count = (gint64)stats->count;
    tally->total_ns = stats->count ? stats->total_ns : PROF_NO_NUMBER;
    tally->self_ns = stats->count ? stats->self_ns : PROF_NO_NUMBER;
    gint64 *const figures[] = {&tally->mean_ns, &tally->median_ns, &tally->p90_ns,
                               &tally->p99_ns,  &tally->min_ns,    &tally->max_ns};
    const guint64 values[] = {prof_stats_mean_ns(stats),
                              prof_stats_median_ns(stats),
                              prof_stats_percentile_ns(stats, 90),
                              prof_stats_percentile_ns(stats, 99),
                              stats->min_ns,
                              stats->max_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        *figures[i] = stats->count ? (gint64)values[i] : PROF_NO_NUMBER;
    tally->running_share =
        tally->followed_ns > 0 ? (double)tally->running_ns / (double)tally->followed_ns : NAN;
}

static ProfTally *add_tally(Work *work, Identity id)
{
    ProfCapture *capture = work->report->capture;
    guint64 key =
        prof_key_mix(prof_key_mix(id.section, id.name ? g_str_hash(id.name) : 0), id.site);
    ProfTally *tally =
        prof_report_add_row(work->report, sizeof *tally,
                            (ProfRow){key, work->arguments ? NULL : id.name,
                                      .site = prof_capture_find_site(capture, id.site)});
    tally->value.text = work->arguments ? id.name : NULL;
    tally->section = id.section ? prof_capture_find_site(capture, id.section)->name : "";
    return tally;
}

static ProfTally *find_other(Work *work, Identity id)
{
    g_autofree char *valid =
        id.name && !g_utf8_validate(id.name, -1, NULL) ? g_utf8_make_valid(id.name, -1) : NULL;
    id.name = valid ? valid : id.name;
    ProfTally *tally = g_hash_table_lookup(work->others, &id);
    if (!tally && id.name && work->report->rows->len >= PROF_MOST_ROWS) {
        id.name = work->arguments ? OTHER_VALUES : "(other names)";
        tally = g_hash_table_lookup(work->others, &id);
    }
    if (!tally) {
        id.name = id.name ? prof_report_keep(work->report, id.name) : NULL;
        g_hash_table_insert(work->others, g_memdup2(&id, sizeof id), tally = add_tally(work, id));
    }
    return tally;
}

static inline ProfTally *find_tally(Work *work, guint32 site, const char *name, guint32 section)
{
    ProfGroupBy by = work->question->by;
    if (G_UNLIKELY((by == PROF_BY_NAME && name) || (by == PROF_BY_SECTION && section)))
        return find_other(work, by == PROF_BY_NAME ? (Identity){site, 0, name}
                                                   : (Identity){site, section, NULL});
    if (G_UNLIKELY(!work->by_site[site]))
        work->by_site[site] = add_tally(work, (Identity){site, 0, NULL});
    return work->by_site[site];
}

/* The block's last argument of the question's name, or NULL. */
static const struct prof_point *find_argument(Work *work, const ProfRun *run,
                                              const struct prof_block *block)
{
    if (block->lane != PROF_LANE_BLOCKS)
        return NULL;
    const GPtrArray *arguments = prof_arguments_of_node(
        work->arguments, (guint32)(block - run->contents->blocks), block->depth);
    const struct prof_point *last = NULL;
    for (guint i = 0; i < arguments->len; i++) {
        const struct prof_point *point = arguments->pdata[i];
        if (strcmp(prof_capture_find_site(work->report->capture, point->descriptor)->name,
                   work->question->value) == 0 &&
            (!last || point->time_ns >= last->time_ns))
            last = point;
    }
    return last;
}

static ProfTally *find_by_value(Work *work, const ProfRun *run, const struct prof_block *block)
{
    const struct prof_point *point = find_argument(work, run, block);
    if (!point)
        return find_tally(work, block->descriptor, NULL, 0);
    ProfDatum datum;
    prof_datum_empty(&datum, PROF_STYLE_INTEGER);
    prof_datum_set_point(&datum, point, PROF_UNIT_COUNT);
    g_autofree char *whole = prof_datum_dup_whole(&datum);
    ProfWords digits =
        datum.has_number ? prof_words_exact(datum.number, datum.style) : (ProfWords){""};
    const char *words = datum.has_number ? digits.text : whole ? whole : datum.text;
    ProfTally *tally = find_other(work, (Identity){block->descriptor, 0, words});
    if (datum.has_number && strcmp(tally->value.text, OTHER_VALUES) != 0) {
        tally->value.has_number = TRUE;
        tally->value.number = datum.number;
        tally->value.style = datum.style;
    }
    return tally;
}

static void get_value(const ProfRow *row, gsize field G_GNUC_UNUSED, ProfDatum *datum)
{
    const ProfTally *tally = (const ProfTally *)row;
    if (tally->value.has_number)
        prof_datum_set_number(datum, tally->value.number, tally->value.style);
    else
        datum->text = tally->value.text;
}

/* A site's calls that lack the value have a row only if some others have it. */
static void drop_sites_without_value(Work *work)
{
    GPtrArray *rows = work->report->rows;
    g_autoptr(GHashTable) with_value = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++)
        if (((ProfTally *)rows->pdata[i])->value.text)
            g_hash_table_add(with_value, (gpointer)((ProfRow *)rows->pdata[i])->site);
    for (guint i = rows->len; i-- > 0;)
        if (!g_hash_table_contains(with_value, ((ProfRow *)rows->pdata[i])->site))
            g_ptr_array_remove_index_fast(rows, i);
    for (guint i = 0; i < rows->len; i++)
        ((ProfRow *)rows->pdata[i])->index = i;
}

static inline gboolean is_wanted(Work *work, const struct prof_block *block)
{
    return block->descriptor >= PROF_DESCRIPTOR_FIRST_SITE &&
           prof_block_kind(block) == work->kind && prof_filter_has_block(&work->filter, block);
}

/* A block that crosses the range's edge may have its value outside. */
static gboolean has_edges(const ProfQuestion *question)
{
    return prof_scope_has_range(&question->scope) && question->by != PROF_BY_VALUE;
}

/* One that lasts past the range is counted in the run that has the range's end, since the run in
 * which it ends is not read. Intervals are only ever in one run. */
static void take_crossing(Work *work, const ProfRun *run, const struct prof_block *block)
{
    ProfRange limits = prof_run_limits(run, work->question->scope.range);
    gboolean has_own_times = prof_lane_get_traits(block->lane).has_own_times;
    gint64 part_ns = prof_range_overlap_ns(limits, block->begin_ns, block->end_ns);
    gboolean is_here = block->is_open && run->source
                           ? !has_own_times && run->covers.from_ns <= limits.to_ns &&
                                 limits.to_ns < run->covers.to_ns
                           : has_own_times || run->covers.from_ns <= limits.to_ns;
    if (!is_here || part_ns == 0 || !has_edges(work->question) || !is_wanted(work, block))
        return;
    ProfTally *tally = find_tally(work, block->descriptor, block->name, block->section);
    tally->n_crossing++;
    tally->crossing_ns += part_ns;
}

static void take_open(Work *work, const ProfRun *run)
{
    const struct prof_track *track = &run->contents->track;
    ProfNesting nesting = {.run = run};
    for (guint32 i = 0; i < run->contents->n_open; i++)
        take_crossing(work, run, prof_nesting_next(&nesting));
    /* A tail has its section among its intervals. */
    if (track->section && run->source)
        take_crossing(work, run,
                      &(struct prof_block){track->section_begin_ns, track->now_ns,
                                           .descriptor = track->section, .lane = PROF_LANE_SECTIONS,
                                           .is_open = true});
}

static void take_blocks(const ProfRun *run, gpointer data)
{
    Work *work = data;
    ProfRange limits = prof_run_limits(run, work->question->scope.range);
    const GArray *stretches =
        work->switches
            ? g_hash_table_lookup(work->switches, GUINT_TO_POINTER(run->contents->track.id))
            : NULL;
    if (work->arguments) {
        prof_parents_find(work->parents, work->report->capture, run);
        prof_arguments_enter_run(work->arguments, run, work->parents);
    } else if (work->totals) {
        prof_frame_totals_settle(work->totals, run->settled_ns);
    }
    /* Most questions only add each block to its site's row. */
    const gboolean is_direct = work->kind == PROF_KIND_BLOCK &&
                               work->question->by == PROF_BY_SITE && !work->filter.sites &&
                               !work->question->scope.matcher && !work->totals &&
                               !work->question->with_cpu;
    ProfTally *const *by_site = work->by_site;
    PROF_FOR_EACH_BLOCK(block, run) {
        if (G_UNLIKELY(!prof_block_is_within(block, limits))) {
            take_crossing(work, run, block);
            continue;
        }
        if (is_direct && block->lane == PROF_LANE_BLOCKS && by_site[block->descriptor]) {
            prof_stats_add(&by_site[block->descriptor]->stats,
                           (guint64)(block->end_ns - block->begin_ns), (guint64)block->self_ns);
            continue;
        }
        if (!is_wanted(work, block))
            continue;
        ProfTally *tally = work->arguments
                               ? find_by_value(work, run, block)
                               : find_tally(work, block->descriptor, block->name, block->section);
        prof_stats_add(&tally->stats, (guint64)(block->end_ns - block->begin_ns),
                       (guint64)block->self_ns);
        if (work->totals)
            prof_frame_totals_add(work->totals, &tally->per_frame, run->contents->track.id, block);
        if (stretches && block->lane != PROF_LANE_GIVEN) {
            ProfCpuTimes times = prof_switches_sum(stretches, block->begin_ns, block->end_ns);
            tally->followed_ns +=
                times.ns[PROF_RUNNING] + times.ns[PROF_PREEMPTED] + times.ns[PROF_WAITING];
            tally->running_ns += times.ns[PROF_RUNNING];
        }
        if (work->kernel && block->lane != PROF_LANE_GIVEN) {
            ProfRange range = {block->begin_ns, block->end_ns};
            tally->kernel_ns += prof_observations_sum(work->kernel, run->thread, range);
            tally->n_faults += prof_observations_sum(work->faults, run->thread, range);
        }
    }
    take_open(work, run);
}

static void take_events(const ProfRun *run, gpointer data)
{
    Work *work = data;
    PROF_FOR_EACH_POINT(placed, run) {
        const struct prof_point *point = &placed->point;
        if (point->kind == PROF_KIND_EVENT && prof_filter_has_point(&work->filter, run, placed))
            prof_stats_add(
                &find_tally(work, point->descriptor, prof_point_text(point), placed->around.section)
                     ->stats,
                0, 0);
    }
}

/* Whether the index has its figures. */
static gboolean is_plain(const ProfQuestion *question, const ProfScope *scope)
{
    return prof_scope_is_whole(scope) && question->by == PROF_BY_SITE && !question->with_cpu &&
           !question->per_frame;
}

static void take_partition_site(gpointer id, gpointer stats, gpointer data)
{
    Work *work = data;
    guint32 site = GPOINTER_TO_UINT(id);
    if (prof_capture_find_site(work->report->capture, site)->kind == PROF_KIND_BLOCK &&
        prof_filter_has_site(&work->filter, site, 0))
        prof_stats_merge(&find_tally(work, site, NULL, 0)->stats, stats);
}

/* Returns which packets that has covered. */
static GByteArray *take_partitions(Work *work)
{
    const ProfQuestion *question = work->question;
    ProfCapture *capture = work->report->capture;
    ProfScope but_for_time = question->scope;
    but_for_time.range = PROF_ALL_TIME;
    if (work->kind != PROF_KIND_BLOCK || !is_plain(question, &but_for_time))
        return NULL;
    GByteArray *is_known = g_byte_array_new();
    gint64 since_us = 0;
    PROF_CAPTURE_LOCKED(capture);
    /* The last may still grow. */
    for (guint i = 0; i + 1 < prof_capture_get_partitions(capture)->len; i++) {
        const ProfPartition *partition =
            &g_array_index(prof_capture_get_partitions(capture), ProfPartition, i);
        gboolean is_inside = partition->stats &&
                             partition->range.from_ns >= question->scope.range.from_ns &&
                             partition->range.to_ns < question->scope.range.to_ns;
        if (is_inside)
            g_hash_table_foreach(partition->stats, take_partition_site, work);
        g_byte_array_set_size(is_known, partition->end_packet);
        memset(is_known->data + partition->first_packet, is_inside,
               partition->end_packet - partition->first_packet);
        prof_capture_breathe(capture, &since_us);
    }
    return is_known;
}

static gboolean read_sums(const Work *work, guint what, ProfObservations **sums, GError **error)
{
    ProfObservationQuery query = prof_observation_query(&work->question->scope, what);
    query.matcher = NULL;
    if ((*sums = prof_observations_new(work->report->capture, query, NULL, error)))
        prof_observations_accumulate(*sums);
    return *sums != NULL;
}

static gboolean read_runs(Work *work, const ProfProgress *progress, GError **error)
{
    const ProfQuestion *question = work->question;
    const ProfScope *scope = &question->scope;
    ProfCapture *capture = work->report->capture;
    guint n_parts = 1 + question->with_cpu + question->per_frame;
    ProfProgress part = prof_progress_part(progress, 0, n_parts);
    if (question->with_cpu &&
        !(work->switches = prof_switches_read(
              capture, (ProfScan){&scope->range, 1, .tracks = scope->tracks}, &part, error)))
        return FALSE;
    if (question->with_cpu && prof_capture_has_lane(capture, PROF_LANE_SAMPLES) &&
        !(read_sums(work, 1 << PROF_OBSERVED_KERNEL | 1 << PROF_OBSERVED_FAULT, &work->kernel,
                    error) &&
          read_sums(work, 1 << PROF_OBSERVED_FAULTS, &work->faults, error)))
        return FALSE;
    part = prof_progress_part(progress, (guint)question->with_cpu, n_parts);
    if (question->per_frame &&
        !(work->totals = prof_frame_totals_new(capture, scope->range, &part, error)))
        return FALSE;

    /* A section can be open all through a packet that has nothing else of it. */
    guint32 lanes = work->kind == PROF_KIND_SECTION ? 0 : question->table->kind->lanes;
    part = prof_progress_part(progress, n_parts - 1, n_parts);
    g_autoptr(GByteArray) is_known = take_partitions(work);
    ProfScan scan = {.lanes = lanes | (work->arguments ? PROF_LANE_BIT(SERIES) : 0),
                     .is_known = is_known,
                     .with_tails = has_edges(question),
                     .order = work->arguments       ? PROF_IN_FILE_ORDER
                              : question->per_frame ? PROF_BY_TIME
                                                    : PROF_IN_ANY_ORDER};
    gboolean is_read = prof_filter_scan(&work->filter, scan,
                                        work->kind == PROF_KIND_EVENT ? take_events : take_blocks,
                                        work, &part, error);
    for (guint i = 0; i < work->report->rows->len; i++) {
        ProfTally *tally = work->report->rows->pdata[i];
        prof_tally_fill(tally, &tally->stats);
        prof_stats_clear(&tally->stats);
    }
    return is_read;
}

static void copy_from_index(Work *work)
{
    const ProfQuestion *question = work->question;
    ProfCapture *capture = work->report->capture;
    gint64 since_us = 0;
    PROF_CAPTURE_LOCKED(capture);
    for (guint32 id = PROF_DESCRIPTOR_FIRST_SITE; id < prof_capture_get_sites(capture)->len; id++) {
        const ProfDescriptor *site = prof_capture_get_sites(capture)->pdata[id];
        if (!site || site->kind != work->kind ||
            !prof_groups_contain(question->scope.groups, site->group) ||
            !(question->with_blanks || site->stats.count > 0))
            continue;
        prof_tally_fill(find_tally(work, id, NULL, 0), &site->stats);
        prof_capture_breathe(capture, &since_us);
    }
}

static void take_delays(const ProfRun *run, gpointer data)
{
    Work *work = data;
    ProfRange limits = prof_run_limits(run, work->question->scope.range);
    PROF_FOR_EACH_BLOCK(block, run) {
        const struct prof_issue *issue = prof_run_issue_of(run->contents, block);
        if (!issue || !prof_block_is_within(block, limits) || !is_wanted(work, block))
            continue;
        /* A live capture may have grown since the rows were made. */
        guint n_rows = work->report->rows->len;
        ProfTally *tally = find_tally(work, block->descriptor, block->name, block->section);
        if (work->report->rows->len > n_rows)
            prof_tally_fill(tally, &tally->stats);
        tally->n_issued++;
        tally->delay_ns += issue->delay_ns;
        tally->max_delay_ns = MAX(tally->max_delay_ns, issue->delay_ns);
    }
}

/* The index does not have these, but a GPU's blocks are few. */
static gboolean read_delays(Work *work, GHashTable *queues, const ProfProgress *progress,
                            GError **error)
{
    gboolean is_read = prof_capture_scan(
        work->report->capture, &(ProfScan){&work->question->scope.range, 1, .tracks = queues},
        take_delays, work, progress, error);
    for (guint i = 0; i < work->report->rows->len; i++) {
        ProfTally *tally = work->report->rows->pdata[i];
        tally->mean_delay_ns =
            tally->n_issued ? (gint64)(tally->delay_ns / tally->n_issued) : PROF_NO_NUMBER;
        tally->max_delay_ns = tally->n_issued ? tally->max_delay_ns : PROF_NO_NUMBER;
    }
    return is_read;
}

static void add_columns(Work *work, gboolean has_delays)
{
    const ProfQuestion *question = work->question;
    ProfSheet *sheet = &work->report->sheet;
    prof_sheet_add_name(sheet);
    if (question->by == PROF_BY_SECTION)
        PROF_SHEET_ADD(sheet, {PROF_WORDS("Section", "section", ProfTally, section)});
    if (question->by == PROF_BY_VALUE)
        PROF_SHEET_ADD(sheet, {"Value", "value", get_value, .is_rising = TRUE});
    PROF_SHEET_ADD(sheet, {PROF_INTEGER("Count", "count", ProfTally, count, COUNT)});
    sheet->sorted_by = work->kind == PROF_KIND_EVENT ? "count" : "total_ns";
    if (work->kind != PROF_KIND_EVENT)
        PROF_SHEET_ADD(sheet, {PROF_INTEGER("Total", "total_ns", ProfTally, total_ns, DURATION)});
    if (work->kind == PROF_KIND_BLOCK)
        PROF_SHEET_ADD(sheet, {PROF_INTEGER("Self", "self_ns", ProfTally, self_ns, DURATION)});
    if (work->totals)
        prof_frame_totals_finish(work->totals, sheet, work->report->rows,
                                 offsetof(ProfTally, per_frame));
    if (work->kind != PROF_KIND_EVENT)
        PROF_SHEET_ADD(sheet, {PROF_INTEGER("Mean", "mean_ns", ProfTally, mean_ns, DURATION)},
                       {PROF_INTEGER("Median", "median_ns", ProfTally, median_ns, DURATION)},
                       {PROF_INTEGER(NULL, "p90_ns", ProfTally, p90_ns, DURATION)},
                       {PROF_INTEGER("p99", "p99_ns", ProfTally, p99_ns, DURATION)},
                       {PROF_INTEGER("Min", "min_ns", ProfTally, min_ns, DURATION)},
                       {PROF_INTEGER("Max", "max_ns", ProfTally, max_ns, DURATION)});
    if (work->kind != PROF_KIND_EVENT && has_edges(question))
        PROF_SHEET_ADD(sheet, {PROF_INTEGER(NULL, "crossing", ProfTally, n_crossing, COUNT)},
                       {PROF_INTEGER("At Edges", "crossing_ns", ProfTally, crossing_ns, DURATION),
                        .is_optional = TRUE});
    if (has_delays)
        PROF_SHEET_ADD(sheet,
                       {PROF_INTEGER("GPU Delay", "delay_ns", ProfTally, mean_delay_ns, DURATION)},
                       {PROF_INTEGER(NULL, "max_delay_ns", ProfTally, max_delay_ns, DURATION)});
    if (question->with_cpu)
        PROF_SHEET_ADD(sheet, {PROF_REAL("On CPU", NULL, ProfTally, running_share, PERCENT)},
                       {PROF_INTEGER(NULL, "followed_ns", ProfTally, followed_ns, DURATION)},
                       {PROF_INTEGER(NULL, "running_ns", ProfTally, running_ns, DURATION)});
    if (work->kernel)
        PROF_SHEET_ADD(sheet,
                       {PROF_ESTIMATE("Kernel", "kernel_ns", ProfTally, kernel_ns, DURATION)},
                       {PROF_ESTIMATE("Faults", "faults", ProfTally, n_faults, COUNT)});
    prof_sheet_add_site(sheet);
}

gboolean prof_answer_tallies(ProfReport *report, const ProfQuestion *question,
                             const ProfProgress *progress, GError **error)
{
    Work work = {report,
                 question,
                 prof_filter_new(report->capture, &question->scope),
                 g_new0(ProfTally *, PROF_DESCRIPTOR_LIMIT),
                 .others = g_hash_table_new_full(hash_identity, is_same_identity, g_free, NULL),
                 .kind = question->table->kind->site_kind};
    if (question->by == PROF_BY_VALUE) {
        work.parents = g_new(ProfParents, 1);
        work.arguments = prof_arguments_new();
    }
    gboolean is_answered = TRUE;
    if (is_plain(question, &question->scope))
        copy_from_index(&work);
    else
        is_answered = read_runs(&work, progress, error);
    g_autoptr(GHashTable) queues =
        work.kind == PROF_KIND_BLOCK && !work.arguments
            ? prof_capture_dup_queues(report->capture, question->scope.tracks)
            : NULL;
    is_answered = is_answered && (!queues || read_delays(&work, queues, progress, error));
    add_columns(&work, queues != NULL);
    if (work.arguments)
        drop_sites_without_value(&work);

    prof_arguments_free(work.arguments);
    g_free(work.parents);
    prof_observations_free(work.kernel);
    prof_observations_free(work.faults);
    prof_frame_totals_free(work.totals);
    g_clear_pointer(&work.switches, g_hash_table_unref);
    g_hash_table_unref(work.others);
    g_free(work.by_site);
    prof_filter_clear(&work.filter);
    return is_answered;
}
