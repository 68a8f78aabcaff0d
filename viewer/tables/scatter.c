#include "tables/scatter.h"

#include "reader/query/cursor.h"

#include <float.h>
#include <math.h>

void prof_bucket_merge(ProfBucket *bucket, const ProfBucket *other)
{
    if (other->count == 0)
        return;
    bucket->least_ns = bucket->count ? MIN(bucket->least_ns, other->least_ns) : other->least_ns;
    if (other->most_ns >= bucket->most_ns) {
        bucket->most_ns = other->most_ns;
        bucket->slowest = other->slowest;
    }
    bucket->count += other->count;
    bucket->sum_ns += other->sum_ns;
}

static guint index_of(double steps)
{
    return (guint)((guint64)(gint64)floor(steps) % PROF_BUCKETS);
}

const ProfBucket *prof_scatter_get_bucket(const ProfScatter *scatter, guint i, double *place)
{
    double first = floor(scatter->least / scatter->step),
           last = floor(scatter->most / scatter->step);
    *place = last > first ? MIN(i / (last - first), 1) : 0.5;
    return &scatter->buckets[index_of(first + i)];
}

/* Numbers up to the largest must have whole steps. */
static gboolean fits(double least, double most, double step)
{
    return fmax(-least, most) / step < 0x1p52 &&
           floor(most / step) - floor(least / step) < PROF_BUCKETS;
}

static void add_call(ProfScatter *scatter, double number, const ProfRecord *call)
{
    double least = MIN(scatter->least, number), most = MAX(scatter->most, number),
           step = scatter->step;
    while (!fits(least, most, step))
        step *= 2;
    if (step > scatter->step && scatter->least <= scatter->most) {
        g_autofree ProfScatter *finer = g_memdup2(scatter, sizeof *scatter);
        memset(scatter->buckets, 0, sizeof scatter->buckets);
        double first = floor(finer->least / finer->step);
        for (guint i = 0; i < PROF_BUCKETS; i++)
            if (finer->buckets[index_of(first + i)].count > 0)
                prof_bucket_merge(
                    &scatter
                         ->buckets[index_of(CLAMP((first + i) * finer->step, least, most) / step)],
                    &finer->buckets[index_of(first + i)]);
    }
    scatter->least = least;
    scatter->most = most;
    scatter->step = step;
    prof_bucket_add(&scatter->buckets[index_of(number / step)], call->end_ns - call->begin_ns,
                    prof_record_get_place(call));
}

/* NULL if there are too many. */
static ProfScatter *find_scatter(GPtrArray *scatters, const char *name)
{
    for (guint i = 0; i < scatters->len; i++)
        if (strcmp(((ProfScatter *)scatters->pdata[i])->name, name) == 0)
            return scatters->pdata[i];
    if (scatters->len == PROF_MOST_SCATTERS)
        return NULL;
    ProfScatter *scatter = g_new(ProfScatter, 1);
    *scatter = (ProfScatter){name, .least = INFINITY, .most = -INFINITY, .step = DBL_MIN};
    g_ptr_array_add(scatters, scatter);
    return scatter;
}

static int compare_scatters(gconstpointer a, gconstpointer b)
{
    return strverscmp((*(ProfScatter *const *)a)->name, (*(ProfScatter *const *)b)->name);
}

GPtrArray *prof_scatters_new(ProfCapture *capture, const ProfDescriptor *site,
                             const ProfScope *scope, const ProfProgress *progress, GError **error)
{
    g_autoptr(GPtrArray) scatters = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(ProfCursor) cursor =
        prof_cursor_new(capture,
                        &(ProfSelection){scope, PROF_LANE_BIT(BLOCKS), PROF_SITE_BIT(site->id),
                                         .with_arguments = TRUE},
                        progress);
    for (const ProfRecord *call; (call = prof_cursor_next(cursor));) {
        for (guint i = 0; call->site == site && i < call->arguments->len; i++) {
            const struct prof_point *point = call->arguments->pdata[i];
            double number = !point->is_array && prof_point_count(point)
                                ? (double)prof_point_number(point, 0)
                                : NAN;
            ProfScatter *scatter =
                isfinite(number)
                    ? find_scatter(scatters,
                                   prof_capture_find_site(capture, point->descriptor)->name)
                    : NULL;
            if (!scatter)
                continue;
            scatter->style = prof_point_style(point, PROF_UNIT_COUNT);
            add_call(scatter, number, call);
        }
    }
    g_ptr_array_sort(scatters, compare_scatters);
    return prof_cursor_check(cursor, error) ? g_steal_pointer(&scatters) : NULL;
}
