/* How long a site's calls took, against a number that each of them has as an argument. */
#pragma once

#include "reader/query/pick.h"
#include "reader/query/scope.h"

enum {
    PROF_BUCKETS = 256,
    PROF_MOST_SCATTERS = 16,
};

/* Calls that are near each other on some axis. All zeros is empty. */
typedef struct {
    guint64 count;
    gint64 least_ns, most_ns;
    double sum_ns;
    ProfPlace slowest;
} ProfBucket;

void prof_bucket_merge(ProfBucket *bucket, const ProfBucket *other);

static inline void prof_bucket_add(ProfBucket *bucket, gint64 duration_ns, ProfPlace place)
{
    prof_bucket_merge(bucket,
                      &(ProfBucket){1, duration_ns, duration_ns, (double)duration_ns, place});
}

typedef struct {
    const char *name; /* of the value; it lasts as long as the capture */
    ProfStyle style;
    double least, most;
    /* A number's bucket is the whole number of steps in it, modulo how many there are. The step is
     * a power of two, and doubles when the numbers no longer fit. */
    double step;
    ProfBucket buckets[PROF_BUCKETS];
} ProfScatter;

/* The `i`th bucket from the least number up, and where it is between the two ends, from 0 to 1. */
const ProfBucket *prof_scatter_get_bucket(const ProfScatter *scatter, guint i, double *place);

/* ProfScatter, for each name that has a finite number in some call, by name. NULL if the capture
 * cannot be read. The caller does not hold the lock. */
GPtrArray *prof_scatters_new(ProfCapture *capture, const ProfDescriptor *site,
                             const ProfScope *scope, const ProfProgress *progress, GError **error);
