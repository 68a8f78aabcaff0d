#include "tables/frame_totals.h"

#include "reader/query/frames.h"

#include <math.h>

enum {
    MOST_FRAMES = 10000000
};

typedef struct {
    ProfPerFrame *figures;
    gint64 calls;
    ProfSum ns;
} Entry;

typedef struct {
    ProfRange range;
    guint32 track;
    guint last_ending; /* among those that have begun by its beginning */
    GArray *entries;   /* NULL while it has none, and once it is settled */
} Frame;

struct ProfFrameTotals {
    GArray *frames;       /* in the order of their beginnings */
    GHashTable *by_track; /* a GArray of their places, or NULL if all are on one */
    gboolean do_overlap;
    guint n_settled, latest;
};

static void add_frame(const ProfFrame *frame, gpointer data)
{
    ProfFrameTotals *totals = data;
    const Frame *frames = (Frame *)totals->frames->data;
    guint n = totals->frames->len, last = n > 0 ? frames[n - 1].last_ending : 0;
    if (n > MOST_FRAMES)
        return;
    totals->do_overlap |= n > 0 && frames[last].range.to_ns > frame->range.from_ns;
    last = n > 0 && frames[last].range.to_ns > frame->range.to_ns ? last : n;
    g_array_append_vals(totals->frames, &(Frame){frame->range, frame->track, last, NULL}, 1);
}

static void sort_by_track(ProfFrameTotals *totals)
{
    const Frame *frames = (Frame *)totals->frames->data;
    guint n_alike = 0;
    while (n_alike < totals->frames->len && frames[n_alike].track == frames[0].track)
        n_alike++;
    if (n_alike == totals->frames->len)
        return;
    totals->by_track = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < totals->frames->len; i++) {
        gpointer track = GUINT_TO_POINTER(frames[i].track);
        GArray *places = g_hash_table_lookup(totals->by_track, track);
        if (!places)
            g_hash_table_insert(totals->by_track, track,
                                places = g_array_new(FALSE, FALSE, sizeof i));
        g_array_append_val(places, i);
    }
}

ProfFrameTotals *prof_frame_totals_new(ProfCapture *capture, ProfRange range,
                                       const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfFrameTotals) totals = g_new0(ProfFrameTotals, 1);
    totals->frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    if (!prof_capture_read_frames(capture, range, add_frame, totals, progress, error))
        return NULL;
    sort_by_track(totals);
    if (totals->frames->len == 0)
        prof_fail(error, PROF_ERROR_QUESTION, "there is no whole frame to give figures for");
    else if (totals->frames->len > MOST_FRAMES)
        prof_fail(error, PROF_ERROR_QUESTION,
                  "figures are given for %s at most: choose a shorter range",
                  prof_words_counted(MOST_FRAMES, "frame").text);
    else
        return g_steal_pointer(&totals);
    return NULL;
}

ProfFrameTotals *prof_frame_totals_new_for(const ProfFrame *frames, guint n)
{
    ProfFrameTotals *totals = g_new0(ProfFrameTotals, 1);
    totals->frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    for (guint i = 0; i < n; i++)
        add_frame(&frames[i], totals);
    sort_by_track(totals);
    return totals;
}

void prof_frame_totals_free(ProfFrameTotals *totals)
{
    if (!totals)
        return;
    for (guint i = totals->n_settled; i < totals->frames->len; i++)
        g_clear_pointer(&g_array_index(totals->frames, Frame, i).entries, g_array_unref);
    g_array_unref(totals->frames);
    g_clear_pointer(&totals->by_track, g_hash_table_unref);
    g_free(totals);
}

static gboolean holds(const Frame *frame, gint64 end_ns)
{
    return end_ns > frame->range.from_ns && end_ns <= frame->range.to_ns;
}

/* The last frame that begins before a moment, or else the first. `places` may be NULL for all. */
static guint find_begun(const GArray *frames, const GArray *places, gint64 time_ns)
{
    guint low = 0;
    for (guint high = (places ? places : frames)->len; high - low > 1;) {
        guint middle = low + (high - low) / 2;
        guint place = places ? g_array_index(places, guint, middle) : middle;
        *(g_array_index(frames, Frame, place).range.from_ns < time_ns ? &low : &high) = middle;
    }
    return places ? g_array_index(places, guint, low) : low;
}

/* The only frame that can hold a block's end. Most blocks end near the one before. */
static inline guint find_frame(const ProfFrameTotals *totals, guint32 track, gint64 end_ns)
{
    const Frame *frames = (Frame *)totals->frames->data;
    guint near = totals->latest;
    if (!holds(&frames[near], end_ns))
        near += end_ns > frames[near].range.to_ns ? 1 : -1;
    if (near < totals->frames->len && holds(&frames[near], end_ns) &&
        (totals->by_track ? frames[near].track == track : !totals->do_overlap))
        return near;
    const GArray *own =
        totals->by_track ? g_hash_table_lookup(totals->by_track, GUINT_TO_POINTER(track)) : NULL;
    guint begun = find_begun(totals->frames, own, end_ns);
    return own || holds(&frames[begun], end_ns) ? begun : frames[begun].last_ending;
}

guint prof_frame_totals_find(ProfFrameTotals *totals, guint32 track, gint64 end_ns)
{
    totals->latest = find_frame(totals, track, end_ns);
    return holds(&g_array_index(totals->frames, Frame, totals->latest), end_ns) ? totals->latest
                                                                                : G_MAXUINT;
}

void prof_frame_totals_add(ProfFrameTotals *totals, ProfPerFrame *figures, guint32 track,
                           const struct prof_block *block)
{
    Frame *frames = (Frame *)totals->frames->data;
    totals->latest = find_frame(totals, track, block->end_ns);
    Frame *frame = &frames[totals->latest];
    if (!holds(frame, block->end_ns) || totals->latest < totals->n_settled)
        return;
    if (figures->frame != totals->latest + 1) {
        frame->entries = frame->entries ? frame->entries : g_array_new(FALSE, FALSE, sizeof(Entry));
        figures->frame = totals->latest + 1;
        figures->entry = frame->entries->len;
        g_array_append_vals(frame->entries, &(Entry){figures, 0, 0}, 1);
    }
    Entry *entry = &g_array_index(frame->entries, Entry, figures->entry);
    entry->ns += block->end_ns - block->begin_ns;
    entry->calls++;
}

static void settle_entries(const Entry *entries, guint n)
{
    for (const Entry *entry = entries; entry < entries + n; entry++) {
        ProfPerFrame *figures = entry->figures;
        figures->sum_ns += entry->ns;
        figures->sum_calls += entry->calls;
        figures->frame_ns += entry->ns;
        figures->frame_calls += entry->calls;
        figures->most_ns = MAX(figures->most_ns, figures->frame_ns);
        figures->most_calls = MAX(figures->most_calls, figures->frame_calls);
    }
    for (const Entry *entry = entries; entry < entries + n; entry++)
        entry->figures->frame_ns = entry->figures->frame_calls = 0;
}

void prof_frame_totals_settle(ProfFrameTotals *totals, gint64 time_ns)
{
    for (; totals->n_settled < totals->frames->len; totals->n_settled++) {
        Frame *frame = &g_array_index(totals->frames, Frame, totals->n_settled);
        if (frame->range.to_ns >= time_ns)
            break;
        g_autoptr(GArray) entries = g_steal_pointer(&frame->entries);
        if (entries)
            settle_entries((Entry *)entries->data, entries->len);
    }
}

void prof_frame_totals_finish(ProfFrameTotals *totals, ProfSheet *sheet, const GPtrArray *rows,
                              gsize field)
{
    prof_frame_totals_settle(totals, G_MAXINT64);
    for (guint i = 0; i < rows->len; i++) {
        ProfPerFrame *figures = &G_STRUCT_MEMBER(ProfPerFrame, rows->pdata[i], field);
        if (!((ProfRow *)rows->pdata[i])->site)
            figures->mean_ns = figures->most_ns = figures->most_calls = PROF_NO_NUMBER;
        else
            figures->mean_ns = (figures->sum_ns + totals->frames->len / 2) / totals->frames->len;
        figures->mean_calls = ((ProfRow *)rows->pdata[i])->site
                                  ? (double)figures->sum_calls / totals->frames->len
                                  : NAN;
    }
    int first = sheet->n_columns;
    PROF_SHEET_ADD(sheet,
                   {PROF_INTEGER("Time/Frame", "frame_mean_ns", ProfPerFrame, mean_ns, DURATION)},
                   {PROF_INTEGER("Max/Frame", "frame_max_ns", ProfPerFrame, most_ns, DURATION)},
                   {PROF_REAL("Calls/Frame", "frame_mean_calls", ProfPerFrame, mean_calls, RATE)},
                   {PROF_INTEGER("Max Calls", "frame_max_calls", ProfPerFrame, most_calls, COUNT)});
    for (int column = first; column < sheet->n_columns; column++)
        sheet->columns[column].field += field;
}
