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
    GArray *entries; /* NULL while it has none, and once it is settled */
} Frame;

struct ProfFrameTotals {
    GArray *frames;
    guint n_settled, latest;
};

static void add_frame(const ProfFrame *frame, gpointer frames)
{
    if (((GArray *)frames)->len <= MOST_FRAMES)
        g_array_append_vals(frames, &(Frame){frame->range, NULL}, 1);
}

ProfFrameTotals *prof_frame_totals_new(ProfCapture *capture, ProfRange range,
                                       const ProfProgress *progress, GError **error)
{
    g_autoptr(ProfFrameTotals) totals = g_new0(ProfFrameTotals, 1);
    totals->frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    if (!prof_capture_read_frames(capture, range, add_frame, totals->frames, progress, error))
        return NULL;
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

void prof_frame_totals_free(ProfFrameTotals *totals)
{
    if (!totals)
        return;
    for (guint i = totals->n_settled; i < totals->frames->len; i++)
        g_clear_pointer(&g_array_index(totals->frames, Frame, i).entries, g_array_unref);
    g_array_unref(totals->frames);
    g_free(totals);
}

static gboolean holds(const Frame *frame, gint64 end_ns)
{
    return end_ns > frame->range.from_ns && end_ns <= frame->range.to_ns;
}

/* The first frame that ends no earlier than a moment, or else the last. */
static guint find_frame(const ProfFrameTotals *totals, gint64 time_ns)
{
    guint low = MIN(totals->n_settled, totals->frames->len - 1);
    for (guint high = totals->frames->len - 1; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(totals->frames, Frame, middle).range.to_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void prof_frame_totals_add(ProfFrameTotals *totals, ProfPerFrame *figures,
                           const struct prof_block *block)
{
    Frame *frames = (Frame *)totals->frames->data;
    if (!holds(&frames[totals->latest], block->end_ns)) {
        guint beside = block->end_ns > frames[totals->latest].range.to_ns ? totals->latest + 1
                                                                          : totals->latest - 1;
        totals->latest = beside < totals->frames->len && holds(&frames[beside], block->end_ns)
                             ? beside
                             : find_frame(totals, block->end_ns);
    }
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
