#include "formats/html/rows.h"

#include "format/rows.h"
#include "formats/importer.h"
#include "kinds/list.h"
#include "reader/model/bookmarks.h"
#include "reader/model/counters.h"
#include "reader/query/cursor.h"
#include "reader/query/frames.h"

#include <math.h>

enum {
    /* A browser holds the whole page in memory. */
    MOST_RECORDS = 5000000,
    MOST_NAME_MIB = 64,
    /* Rows for the spans, or the blocks with given times, that overlap on one track. */
    MOST_LAYERS = 256,
};

#define ASK_FOR_A_RANGE "choose a range (with prof export: --from and --to, or --frame)"

const ProfHtmlTraits prof_html_traits[PROF_HTML_KINDS] = {
    [PROF_HTML_FRAMES] = {"frame", PROF_HTML_AT_TOP},
    [PROF_HTML_BOOKMARKS] = {"bookmark", PROF_HTML_AT_TOP},
    [PROF_HTML_SECTIONS] = {"section", PROF_HTML_IN_TRACK},
    [PROF_HTML_EVENTS] = {"event", PROF_HTML_IN_TRACK},
    [PROF_HTML_BLOCKS] = {"block", PROF_HTML_IN_TRACK},
    [PROF_HTML_GIVEN] = {"given", PROF_HTML_IN_TRACK},
    [PROF_HTML_SPANS] = {"span", PROF_HTML_IN_TRACK},
    [PROF_HTML_PLOT] = {"plot", PROF_HTML_AT_BOTTOM},
};

typedef struct {
    ProfCapture *capture;
    const ProfKinds *kinds;
    ProfHtmlRows *result;
    ProfFrames frames;
    GHashTable *positions; /* from 1, by ProfTrack or ProfSeries */
    GHashTable *heaps;     /* a set of ProfHtmlRow, whose items are still in any order */
    GHashTable *labels;    /* a set */
    guint64 name_bytes, n_switches, n_arrays, n_crowded, n_other_frames, n_overlapping_frames;
    gint64 framed_ns; /* the end of the latest frame */
} Work;

static guint hash_label(gconstpointer key)
{
    const ProfHtmlLabel *label = key;
    return g_direct_hash(label->site) + (label->name ? g_str_hash(label->name) : 0);
}

static gboolean equal_labels(gconstpointer a, gconstpointer b)
{
    const ProfHtmlLabel *left = a, *right = b;
    return left->site == right->site && left->is_cut == right->is_cut &&
           left->color == right->color && g_strcmp0(left->name, right->name) == 0;
}

static gboolean has_too_many_names(const Work *work)
{
    return work->name_bytes > (guint64)MOST_NAME_MIB << 20;
}

static guint32 intern(Work *work, ProfHtmlLabel wanted)
{
    ProfHtmlLabel *label = g_hash_table_lookup(work->labels, &wanted);
    if (label)
        return label->index;
    if (wanted.name) {
        work->name_bytes += strlen(wanted.name);
        wanted.name = g_string_chunk_insert(work->result->names, wanted.name);
    }
    wanted.index = work->result->labels->len;
    label = g_memdup2(&wanted, sizeof wanted);
    g_ptr_array_add(work->result->labels, label);
    g_hash_table_add(work->labels, label);
    return label->index;
}

static ProfHtmlRow *new_row(ProfHtmlRow place)
{
    place.items = g_array_new(FALSE, FALSE, sizeof(ProfHtmlItem));
    return g_memdup2(&place, sizeof place);
}

static void free_row(gpointer row)
{
    g_array_unref(((ProfHtmlRow *)row)->items);
    g_free(row);
}

static guint hash_row(gconstpointer key)
{
    const ProfHtmlRow *row = key;
    return (row->owner * 1031 + row->depth) * 11 + (guint)row->kind;
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const ProfHtmlRow *left = a, *right = b;
    int order = (int)prof_html_traits[left->kind].part - (int)prof_html_traits[right->kind].part;
    if (order)
        return order;
    if (left->owner != right->owner)
        return (int)left->owner - (int)right->owner;
    if (left->kind != right->kind)
        return (int)left->kind - (int)right->kind;
    return (int)left->depth - (int)right->depth;
}

static gboolean equal_rows(gconstpointer a, gconstpointer b)
{
    return compare_rows(a, b) == 0;
}

static void add_item(Work *work, gconstpointer owner, ProfHtmlKind kind, guint depth,
                     ProfHtmlItem item)
{
    ProfHtmlRow place = {GPOINTER_TO_UINT(g_hash_table_lookup(work->positions, owner)), kind, depth,
                         NULL};
    place.owner -= place.owner > 0;
    ProfHtmlRow *heap = g_hash_table_lookup(work->heaps, &place);
    if (!heap)
        g_hash_table_add(work->heaps, heap = new_row(place));
    item.begin_ns = MAX(item.begin_ns - prof_capture_get_begin_ns(work->capture), 0);
    item.end_ns = MAX(item.end_ns - prof_capture_get_begin_ns(work->capture), item.begin_ns);
    g_array_append_val(heap->items, item);
}

/* The page's strip has one row of them. */
static void add_frame(const ProfFrame *frame, gpointer data)
{
    Work *work = data;
    if (frame->range.from_ns < work->framed_ns) {
        work->n_overlapping_frames++;
        return;
    }
    work->framed_ns = frame->range.to_ns;
    add_item(work, NULL, PROF_HTML_FRAMES, 0,
             (ProfHtmlItem){frame->range.from_ns, frame->range.to_ns, .tag = frame->number});
}

static void add_labelled(Work *work, const ProfRecord *record, ProfHtmlKind kind, const char *name)
{
    ProfHtmlLabel label = {record->site, name, record->cut != 0, .color = record->site->color};
    add_item(work, record->track, kind, kind == PROF_HTML_BLOCKS ? record->row : 0,
             (ProfHtmlItem){record->begin_ns, record->end_ns, .tag = intern(work, label)});
}

static void add_value(Work *work, const ProfRecord *record)
{
    const struct prof_point *point = record->point;
    if (point->is_array && point->type != PROF_TYPE_TEXT) {
        work->n_arrays++;
        return;
    }
    PROF_CAPTURE_LOCKED(work->capture);
    const ProfSeries *series =
        prof_capture_find_series(work->capture, (ProfSeriesKey){point->key, point->descriptor});
    double number = prof_point_count(point) > 0 ? (double)prof_point_number(point, 0) : NAN;
    if (series && isfinite(number)) {
        add_item(work, series, PROF_HTML_PLOT, 0,
                 (ProfHtmlItem){point->time_ns, point->time_ns, .number = number});
        return;
    }
    g_autofree char *words = prof_point_dup_words(point, record->site->unit, 1);
    g_autofree char *sentence = g_strdup_printf("%s = %s", record->site->name, words);
    add_labelled(work, record, PROF_HTML_EVENTS, sentence);
}

static void add_general(Work *work, const ProfRecord *record, ProfHtmlKind row)
{
    const ProfKind *kind = prof_kinds_find_for_record(work->kinds, record);
    g_autofree char *summary = kind ? prof_record_dup_summary(kind, work->capture, record) : NULL;
    g_autofree char *sentence = kind && kind->hides_name
                                    ? g_steal_pointer(&summary)
                                    : g_strjoin("  ", record->site->name, summary, NULL);
    add_labelled(work, record, row, sentence);
}

static void add_record(Work *work, const ProfRecord *record)
{
    switch (record->lane) {
    case PROF_LANE_BLOCKS:
        if (!record->is_abandoned)
            add_labelled(work, record, PROF_HTML_BLOCKS, record->name);
        break;
    case PROF_LANE_SECTIONS:
        add_labelled(work, record, PROF_HTML_SECTIONS, record->name);
        break;
    case PROF_LANE_GIVEN:
        add_labelled(work, record, PROF_HTML_GIVEN, record->name);
        break;
    case PROF_LANE_SPANS:
        add_labelled(work, record, PROF_HTML_SPANS, record->name);
        break;
    case PROF_LANE_POINTS:
        add_labelled(work, record, PROF_HTML_EVENTS, record->name);
        break;
    case PROF_LANE_SERIES:
        add_value(work, record);
        break;
    case PROF_LANE_MARKS:
        add_general(work, record, PROF_HTML_EVENTS);
        break;
    case PROF_LANE_INTERVALS:
        add_general(work, record, PROF_HTML_SPANS);
        break;
    case PROF_LANE_FRAMES:
        work->n_other_frames += !work->frames.choice && record->track != work->frames.track;
        break;
    case PROF_LANE_CPU:
        work->n_switches++;
        break;
    case PROF_LANES:
        break;
    }
}

static void begin_work(Work *work)
{
    ProfCapture *capture = work->capture;
    PROF_CAPTURE_LOCKED(capture);
    work->frames = prof_capture_get_frames(capture);
    const GPtrArray *owners[] = {prof_capture_get_tracks(capture), prof_capture_get_plots(capture)};
    for (size_t list = 0; list < G_N_ELEMENTS(owners); list++)
        for (guint i = 0; i < owners[list]->len; i++)
            g_hash_table_insert(work->positions, owners[list]->pdata[i], GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < prof_capture_get_bookmarks(capture)->len; i++) {
        const ProfBookmark *bookmark = prof_capture_get_bookmarks(capture)->pdata[i];
        ProfHtmlLabel label = {.name = *bookmark->note ? bookmark->note : "bookmark",
                               .color = bookmark->color};
        add_item(work, NULL, PROF_HTML_BOOKMARKS, 0,
                 (ProfHtmlItem){bookmark->time_ns, bookmark->time_ns, .tag = intern(work, label)});
    }
}

static int compare_items(gconstpointer a, gconstpointer b)
{
    const ProfHtmlItem *left = a, *right = b;
    return (left->begin_ns > right->begin_ns) - (left->begin_ns < right->begin_ns);
}

static ProfHtmlRow place_plot(const Work *work, const ProfSeries *series)
{
    return (ProfHtmlRow){GPOINTER_TO_UINT(g_hash_table_lookup(work->positions, series)) - 1,
                         .kind = PROF_HTML_PLOT};
}

/* How much a counter changed at a moment. */
typedef struct {
    ProfHtmlItem item; /* first, for compare_items() */
    long double change;
} Step;

static ProfHtmlRow *new_sum(const Work *work, const ProfSeries *series)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < series->parts->len; i++) {
        ProfHtmlRow place = place_plot(work, series->parts->pdata[i]);
        const ProfHtmlRow *part = g_hash_table_lookup(work->heaps, &place);
        if (!part)
            continue;
        g_array_sort(part->items, compare_items);
        const ProfHtmlItem *items = (ProfHtmlItem *)part->items->data;
        for (guint j = 0; j < part->items->len; j++)
            g_array_append_vals(
                steps,
                &(Step){items[j], (long double)items[j].number - (j > 0 ? items[j - 1].number : 0)},
                1);
    }
    g_array_sort(steps, compare_items);
    ProfHtmlRow *row = new_row(place_plot(work, series));
    long double sum = 0;
    for (guint i = 0; i < steps->len; i++) {
        Step *step = &g_array_index(steps, Step, i);
        step->item.number = (double)(sum += step->change);
        if (i + 1 == steps->len || step[1].item.begin_ns > step->item.begin_ns)
            g_array_append_val(row->items, step->item);
    }
    return row;
}

/* A sum takes the place of its counter's own plot, once no other sum needs that. */
static void add_sums(Work *work)
{
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    PROF_CAPTURE_LOCKED(work->capture);
    const GPtrArray *plots = prof_capture_get_plots(work->capture);
    for (guint i = 0; i < plots->len; i++)
        if (((ProfSeries *)plots->pdata[i])->parts)
            g_ptr_array_add(sums, new_sum(work, plots->pdata[i]));
    for (guint i = 0; i < sums->len; i++)
        g_hash_table_add(work->heaps, sums->pdata[i]);
}

/* Each item goes into the first row that has room for it. Only intervals need more than one. */
static void spread_heap(Work *work, const ProfHtmlRow *heap)
{
    GPtrArray *rows = work->result->rows;
    guint first_row = rows->len;
    struct prof_row layers[MOST_LAYERS] = {0};
    g_array_sort(heap->items, compare_items);
    for (guint i = 0; i < heap->items->len; i++) {
        const ProfHtmlItem *item = &g_array_index(heap->items, ProfHtmlItem, i);
        guint layer = prof_rows_take(layers, MOST_LAYERS, item->begin_ns, item->end_ns);
        if (layer == MOST_LAYERS) {
            work->n_crowded++;
            continue;
        }
        if (first_row + layer == rows->len)
            g_ptr_array_add(rows, new_row(*heap));
        g_array_append_vals(((ProfHtmlRow *)rows->pdata[first_row + layer])->items, item, 1);
    }
}

static void list_omissions(const Work *work, GString *omissions)
{
    if (work->n_switches > 0)
        g_string_append_printf(omissions, "%scontext switches", omissions->len ? ", " : "");
    prof_list_omission(omissions, work->n_arrays, "array value");
    prof_list_omission(omissions, work->n_other_frames, "other-thread frame");
    prof_list_omission(omissions, work->n_overlapping_frames, "overlapping frame");
    prof_list_omission(omissions, work->n_crowded, "overlapping interval");
    prof_list_omission(omissions, prof_capture_get_figures(work->capture).n_abandoned,
                       "abandoned block");
}

ProfHtmlRows *prof_html_rows_new(ProfCapture *capture, GString *omissions,
                                 const ProfProgress *progress, GError **error)
{
    if (prof_capture_get_figures(capture).n_records > MOST_RECORDS) {
        prof_fail(error, PROF_ERROR_QUESTION,
                  "a web page holds up to %s blocks and other records, not %s: " ASK_FOR_A_RANGE,
                  prof_words_count(MOST_RECORDS).text,
                  prof_words_count(prof_capture_get_figures(capture).n_records).text);
        return NULL;
    }
    g_autoptr(ProfHtmlRows) result = g_new(ProfHtmlRows, 1);
    *result = (ProfHtmlRows){g_ptr_array_new_with_free_func(free_row),
                             g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1 << 16)};
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL),
                          heaps = g_hash_table_new_full(hash_row, equal_rows, free_row, NULL),
                          labels = g_hash_table_new(hash_label, equal_labels);
    g_autoptr(ProfKinds) kinds = prof_kinds_new(capture);
    Work work = {capture, kinds, result, .positions = positions, .heaps = heaps, .labels = labels};
    begin_work(&work);
    g_autoptr(ProfCursor) cursor =
        prof_cursor_new(capture, &(ProfSelection){.with_cut = TRUE}, progress);
    for (const ProfRecord *record;
         !has_too_many_names(&work) && (record = prof_cursor_next(cursor));)
        add_record(&work, record);
    if (!prof_cursor_check(cursor, error) ||
        !prof_capture_read_frames(capture, PROF_ALL_TIME, add_frame, &work, NULL, error))
        return NULL;
    if (has_too_many_names(&work)) {
        prof_fail(error, PROF_ERROR_QUESTION,
                  "a web page holds up to %d MiB of different names: " ASK_FOR_A_RANGE,
                  MOST_NAME_MIB);
        return NULL;
    }

    add_sums(&work);
    g_autoptr(GList) in_order = g_list_sort(g_hash_table_get_keys(heaps), compare_rows);
    for (const GList *link = in_order; link; link = link->next) {
        spread_heap(&work, link->data);
        g_hash_table_remove(heaps, link->data);
    }
    list_omissions(&work, omissions);
    return g_steal_pointer(&result);
}

void prof_html_rows_free(ProfHtmlRows *rows)
{
    if (!rows)
        return;
    g_ptr_array_unref(rows->rows);
    g_ptr_array_unref(rows->labels);
    g_string_chunk_free(rows->names);
    g_free(rows);
}
