#include "tables/spread.h"

#include <float.h>
#include <math.h>

enum {
    MOST_BUCKETS = 4096,
    /* This leaves 128 buckets to each doubling. */
    MOST_DROPPED_BITS = DBL_MANT_DIG - 8,
};

typedef union {
    double number;
    guint64 bits;
} Real;

typedef struct {
    Real key; /* first, so that a bucket is its own key */
    guint64 count;
} Bucket;

/* Round numbers differ only in their first bits, which GLib's own hashes make little use of. */
static guint hash_bucket(gconstpointer bucket)
{
    guint64 bits = ((const Bucket *)bucket)->key.bits;
    return (guint)((bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 32);
}

static GHashTable *new_counts(void)
{
    return g_hash_table_new_full(hash_bucket, g_int64_equal, g_free, NULL);
}

void prof_spread_clear(ProfSpread *spread)
{
    g_clear_pointer(&spread->counts, g_hash_table_unref);
}

static void put(ProfSpread *spread, Bucket added)
{
    added.key.bits &= G_MAXUINT64 << spread->dropped_bits;
    Bucket *bucket = g_hash_table_lookup(spread->counts, &added);
    if (bucket)
        bucket->count += added.count;
    else
        g_hash_table_add(spread->counts, g_memdup2(&added, sizeof added));
}

static void coarsen(ProfSpread *spread)
{
    g_autoptr(GHashTable) finer = spread->counts;
    spread->counts = new_counts();
    spread->dropped_bits++;
    GHashTableIter all;
    g_hash_table_iter_init(&all, finer);
    for (gpointer bucket; g_hash_table_iter_next(&all, &bucket, NULL);)
        put(spread, *(Bucket *)bucket);
}

void prof_spread_add(ProfSpread *spread, double number)
{
    if (isnan(number))
        return;
    spread->counts = spread->counts ? spread->counts : new_counts();
    spread->count++;
    put(spread, (Bucket){{number}, 1});
    while (g_hash_table_size(spread->counts) > MOST_BUCKETS &&
           spread->dropped_bits < MOST_DROPPED_BITS)
        coarsen(spread);
}

static int compare_buckets(gconstpointer left, gconstpointer right)
{
    const Bucket *a = left, *b = right;
    return (a->key.number > b->key.number) - (a->key.number < b->key.number);
}

/* The number that has `rank` others below it. */
static double number_at(const GList *buckets, guint64 rank)
{
    for (guint64 below = 0; (below += ((const Bucket *)buckets->data)->count) <= rank;)
        buckets = buckets->next;
    return ((const Bucket *)buckets->data)->key.number;
}

double prof_spread_get_at_rank(const ProfSpread *spread, guint64 rank)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(spread->counts), compare_buckets);
    return number_at(sorted, rank);
}

ProfPercentiles prof_spread_get_percentiles(const ProfSpread *spread)
{
    guint64 n = spread->count;
    if (n == 0)
        return (ProfPercentiles){0};
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(spread->counts), compare_buckets);
    return (ProfPercentiles){number_at(sorted, (n - 1) / 2) / 2 + number_at(sorted, n / 2) / 2,
                             number_at(sorted, (n * 90 + 99) / 100 - 1),
                             number_at(sorted, (n * 99 + 99) / 100 - 1)};
}
