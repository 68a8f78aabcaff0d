#include "reader/query/stack_slices.h"

#include "reader/model/capture-private.h"

enum {
    /* Of a stack that is too deep for its rows, these outermost are kept, and then the innermost.
     */
    OUTER_ROWS = 3
};

typedef struct {
    ProfDownsampler *downsampler;
    ProfSlice open[PROF_STACK_ROWS];
    guint depth;
    gboolean has_begun;
} Boxes;

static void close_from(Boxes *boxes, guint depth)
{
    for (; boxes->depth > depth; boxes->depth--) {
        ProfSlice *slice = &boxes->open[boxes->depth - 1];
        slice->longest_ns = (float)(slice->end_ns - slice->begin_ns);
        prof_downsampler_add_blocks(boxes->downsampler, slice, 1);
    }
}

/* Outermost first. Returns how many there are. */
static guint list_rows(ProfCapture *capture, const ProfStack *stack, const ProfDescriptor *site,
                       guint32 rows[PROF_STACK_ROWS])
{
    gboolean is_user = prof_site_get_mode(site) == PROF_MODE_USER;
    guint n = 0, room = PROF_STACK_ROWS - !is_user;
    if (stack->is_cut)
        rows[n++] = prof_capture_make_up_function(capture, PROF_CUT_STACK_NAME)->site.id;
    for (guint left = prof_stack_count_inside_start(stack); left > 0; left--) {
        if (n == OUTER_ROWS && left > room - n) {
            rows[n++] = prof_capture_make_up_function(capture, PROF_TEXT_CUT_MARK)->site.id;
            left = room - n;
        }
        rows[n++] = stack->calls[left - 1]->function->site.id;
    }
    if (!is_user)
        rows[n++] = site->id;
    return n;
}

static guint16 make_joint(const Boxes *boxes, guint depth)
{
    guint32 hash = 0;
    for (guint i = 0; i < depth; i++)
        hash = hash * 31 + boxes->open[i].descriptor;
    return (guint16)(1 + hash % G_MAXUINT16);
}

static void add_sample(Boxes *boxes, const ProfSlice *sample, const guint32 *rows, guint n_rows)
{
    gint64 last_ns = boxes->depth ? boxes->open[0].end_ns : 0;
    gboolean follows = sample->begin_ns - last_ns <= sample->end_ns - sample->begin_ns;
    guint n_shared = 0;
    while (follows && n_shared < MIN(n_rows, boxes->depth) &&
           boxes->open[n_shared].descriptor == rows[n_shared])
        n_shared++;
    close_from(boxes, n_shared);
    for (; boxes->depth < n_rows; boxes->depth++)
        boxes->open[boxes->depth] =
            (ProfSlice){follows ? last_ns : sample->begin_ns, .descriptor = rows[boxes->depth],
                        .count = 1, .depth = (guint16)boxes->depth};
    for (guint i = 0; i < n_rows; i++) {
        boxes->open[i].end_ns = sample->end_ns;
        boxes->open[i].n_samples++;
        if (!boxes->has_begun)
            boxes->open[i].begin_joint = make_joint(boxes, i);
    }
    boxes->has_begun = TRUE;
}

void prof_stack_slices_add(ProfCapture *capture, const ProfDecoder *decoder,
                           ProfDownsampler *downsampler)
{
    const struct prof_run_contents *contents = &decoder->contents;
    gint64 cutoff_ns = prof_capture_cutoff_for(capture, &contents->track);
    g_autofree ProfStack *stack = g_new(ProfStack, 1);
    Boxes boxes = {.downsampler = downsampler};
    for (const struct prof_placed_general *placed = contents->generals;
         placed < contents->generals + contents->n_generals; placed++) {
        if (placed->lane != PROF_LANE_SAMPLES || placed->general.time_ns < cutoff_ns)
            continue;
        struct prof_field fields[PROF_FIELD_LIMIT];
        guint32 rows[PROF_STACK_ROWS];
        ProfSlice sample = prof_slice_of_general(placed, cutoff_ns);
        prof_run_get_fields(contents, placed, fields);
        prof_capture_read_stack(capture, prof_general_find_stack(&placed->general, fields), stack);
        add_sample(
            &boxes, &sample, rows,
            list_rows(capture, stack, prof_capture_find_site(capture, sample.descriptor), rows));
    }
    for (guint i = 0; i < boxes.depth; i++)
        boxes.open[i].end_joint = make_joint(&boxes, i);
    close_from(&boxes, 0);
}
