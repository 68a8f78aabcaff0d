#include "reader/query/typical.h"

#include "reader/model/capture-private.h"

#include <math.h>

/* One from each equal stretch, at places that share no period with the program's. */
static GArray *dup_from_all(ProfCapture *capture)
{
    guint64 n_frames = prof_capture_count_frames(capture), numbers[PROF_TYPICAL_FRAMES];
    guint n = (guint)MIN(n_frames, PROF_TYPICAL_FRAMES);
    for (guint i = 0; i < n; i++) {
        guint64 first = n_frames / n * i + n_frames % n * i / n,
                end = n_frames / n * (i + 1) + n_frames % n * (i + 1) / n;
        numbers[i] = prof_capture_number_frame(
            capture, first + (guint64)(fmod((i + 1) * 0.6180339887, 1) * (double)(end - first)));
    }
    return prof_capture_dup_frames(capture, numbers, n);
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    const ProfStatusChange *a = left, *b = right;
    return (a->since_ns > b->since_ns) - (a->since_ns < b->since_ns);
}

/* Whether a site is forced makes no difference while recording is on. */
static gboolean records_alike(enum prof_status a, enum prof_status b)
{
    const unsigned forced_bit = PROF_FORCED ^ PROF_ON;
    return (a | forced_bit) == (b | forced_bit);
}

/* Adds the stretches in which a site recorded otherwise than at some moment. Before its first known
 * status, it had another. */
static void add_unlike_stretches(GArray *stretches, GArray *statuses, gint64 time_ns)
{
    g_autoptr(GArray) sorted = g_array_copy(statuses);
    g_array_sort(sorted, compare_changes);
    const ProfStatusChange *changes = (ProfStatusChange *)sorted->data, *wanted = NULL;
    for (guint i = 0; i < sorted->len && changes[i].since_ns < time_ns; i++)
        wanted = &changes[i];
    if (wanted)
        g_array_append_vals(stretches, &(ProfRange){0, changes[0].since_ns}, 1);
    for (guint i = 0; i < sorted->len; i++) {
        ProfRange stretch = {changes[i].since_ns,
                             i + 1 < sorted->len ? changes[i + 1].since_ns : PROF_TIME_LIMIT_NS};
        if (!wanted || !records_alike(changes[i].status, wanted->status))
            g_array_append_val(stretches, stretch);
    }
}

static int compare_ranges(gconstpointer left, gconstpointer right)
{
    const ProfRange *a = left, *b = right;
    return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

/* Those of all sites that overlap any frames, in order of their beginnings. */
static GArray *dup_unlike_stretches(ProfCapture *capture, gint64 time_ns)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ProfRange));
    PROF_CAPTURE_LOCKED(capture);
    for (guint id = 0; id < capture->descriptors->len; id++) {
        const ProfDescriptor *site = capture->descriptors->pdata[id];
        if (site && site->statuses && site->kind == PROF_KIND_BLOCK)
            add_unlike_stretches(all, site->statuses, time_ns);
    }
    GArray *framed = g_array_new(FALSE, FALSE, sizeof(ProfRange));
    ProfRange frames = prof_capture_get_framed_range(capture);
    for (guint i = 0; i < all->len; i++) {
        ProfRange stretch = g_array_index(all, ProfRange, i);
        if (prof_range_overlap_ns(frames, stretch.from_ns, stretch.to_ns) > 0)
            g_array_append_val(framed, stretch);
    }
    g_array_sort(framed, compare_ranges);
    return framed;
}

typedef struct {
    const GArray *unlike;
    guint n_passed; /* of those, by the end of the latest frame */
    gint64 unlike_until_ns;
    GRand *random;
    guint64 n_alike;
    GArray *chosen;
} Draw;

/* Each frame that is alike has the same chance to be among those that stay. */
static void consider(const ProfFrame *frame, gpointer data)
{
    Draw *draw = data;
    for (; draw->n_passed < draw->unlike->len; draw->n_passed++) {
        ProfRange stretch = g_array_index(draw->unlike, ProfRange, draw->n_passed);
        if (stretch.from_ns >= frame->range.to_ns)
            break;
        draw->unlike_until_ns = MAX(draw->unlike_until_ns, stretch.to_ns);
    }
    if (draw->unlike_until_ns > frame->range.from_ns)
        return;
    guint64 place = (guint64)(g_rand_double(draw->random) * (double)++draw->n_alike);
    if (draw->chosen->len == PROF_TYPICAL_FRAMES && place < PROF_TYPICAL_FRAMES)
        g_array_remove_index(draw->chosen, (guint)place);
    if (draw->chosen->len < PROF_TYPICAL_FRAMES)
        g_array_append_vals(draw->chosen, frame, 1);
}

GArray *prof_capture_dup_typical_frames(ProfCapture *capture, ProfRange frame, char **note,
                                        const ProfProgress *progress, GError **error)
{
    g_autoptr(GArray) unlike = dup_unlike_stretches(capture, frame.to_ns);
    if (unlike->len > 0) {
        g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(ProfFrame));
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        Draw draw = {unlike, .random = random, .chosen = chosen};
        if (!prof_capture_read_frames(capture, PROF_ALL_TIME, consider, &draw, progress, error))
            return NULL;
        if (chosen->len > 1) {
            *note =
                g_strdup_printf("It is compared only with the %s in which the same sites were on.",
                                prof_words_counted(draw.n_alike, "frame").text);
            return g_steal_pointer(&chosen);
        }
        *note = g_strdup("Too few frames had the same sites on, so it is compared with all. A site "
                         "that was off in those has all its time as excess.");
    }
    g_autoptr(GArray) chosen = dup_from_all(capture);
    return prof_capture_check_reads(capture, error) ? g_steal_pointer(&chosen) : NULL;
}
