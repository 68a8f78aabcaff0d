#include "tables/compare/interval.h"

#include <math.h>
#include <stdlib.h>

/* A little drift is the CPU's clock rate, from which a run's best batch is nearly free. More is a
 * fight for the caches, which may last a whole run, and does not shrink with the number of batches.
 * These were chosen on the captures of tests/bench/gate. */
#define CLOCK_DRIFT 0.03
#define DRIFTS_OF_CLOCK 1.5
#define DRIFTS_OF_CACHES 3
#define ERRORS_OF_BEST 2.5
/* Where a process happens to lie in memory costs a call up to this, for all of a run. It matters as
 * far as the calls differ among themselves. */
#define LAYOUT_NS 150
#define SCATTERS_OF_LAYOUT 3
#define UNRESTS_FROM_MACHINE 8
#define MOST_FROM_MACHINE 1.5 /* as a factor on a median */

/* In standard deviations of the normal distribution. */
#define QUARTILES_APART 1.35
#define DECILES_APART 2.56
#define MEDIAN_ERROR 1.25
#define ONE_SIDED_99 2.33

double prof_interval_find_z(guint n_rows)
{
    const double for_99_percent = 2.576, few_rows = 10;
    return sqrt(for_99_percent * for_99_percent + 2 * log(MAX(n_rows / few_rows, 1)));
}

/* Student's t, by Wallace's bound, which is a little wide. */
static double t_for(int degrees, double z)
{
    return sqrt(degrees * expm1(z * z / (degrees - 0.5)));
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort(double *numbers, guint n)
{
    qsort(numbers, n, sizeof *numbers, compare_reals);
}

static double quantile(const double *sorted, guint n, double share)
{
    double place = share * (n - 1);
    guint below = (guint)place;
    return sorted[below] + (sorted[MIN(below + 1, n - 1)] - sorted[below]) * (place - below);
}

static double sort_to_median(double *numbers, guint n)
{
    sort(numbers, n);
    return quantile(numbers, n, 0.5);
}

/* A standard deviation that a few outliers do not move. */
static double find_scatter(const double *sorted, guint n)
{
    return (quantile(sorted, n, 0.9) - quantile(sorted, n, 0.1)) / DECILES_APART;
}

static ProfInterval around(double log_value, double reach)
{
    return (ProfInterval){exp(log_value), exp(log_value - reach), exp(log_value + reach)};
}

ProfBatch prof_batch_new(double *durations_ns, guint n, double mean_ns)
{
    const guint fewest = 4;
    for (guint i = 0; i < n; i++)
        durations_ns[i] = MAX(durations_ns[i], PROF_LEAST_NS);
    double median_ns = sort_to_median(durations_ns, n);
    double scatter =
        log(quantile(durations_ns, n, 0.75) / quantile(durations_ns, n, 0.25)) / QUARTILES_APART;
    return (ProfBatch){(float)median_ns, (float)MAX(mean_ns, PROF_LEAST_NS),
                       (float)quantile(durations_ns, n, 0.1),
                       n < fewest ? NAN : (float)(MEDIAN_ERROR * scatter / sqrt(n))};
}

/* The deciles of fewer numbers lie closer together than their scatter would have it, and say less
 * than their variance would. */
static double reach_of_median(double scatter, int n, double z)
{
    double for_few = (1 + 2.0 / n) / (1 + 2.0 / PROF_MOST_BATCHES);
    return n < PROF_FEWEST_BATCHES ? INFINITY
                                   : t_for(n - 2, z) * MEDIAN_ERROR * scatter * for_few / sqrt(n);
}

ProfInterval prof_interval_of_median(const ProfBatches *batches, double z)
{
    double logs[PROF_MOST_BATCHES] = {0}, errors[PROF_MOST_BATCHES] = {0};
    guint n = (guint)batches->n;
    for (guint i = 0; i < n; i++) {
        logs[i] = log((double)batches->all[i].median_ns);
        errors[i] = isnan(batches->all[i].error) ? INFINITY : batches->all[i].error;
    }
    double middle = sort_to_median(logs, n);
    sort(errors, n);
    /* A run's phases are no noise, as long as other runs have them too. */
    return around(middle,
                  reach_of_median(MIN(find_scatter(logs, n), errors[n / 2]), batches->n, z));
}

ProfInterval prof_interval_of_mean(const ProfBatches *batches, double mean_ns, double z)
{
    double squares = 0;
    int n = batches->n;
    mean_ns = MAX(mean_ns, PROF_LEAST_NS);
    for (int i = 0; i < n; i++)
        squares += pow(batches->all[i].mean_ns / mean_ns - 1, 2);
    return around(log(mean_ns), n < PROF_FEWEST_BATCHES
                                    ? INFINITY
                                    : t_for(n - 1, z) * sqrt(squares / (n - 1) / n));
}

/* Of two like runs, one hardly ever has `more` beyond a value that the other has `fewer` beyond. */
static double surely_more_than(double fewer, double z)
{
    return ceil(fewer + z * z / 2 + z * sqrt(2 * fewer + z * z / 4));
}

static double from_the_top(const ProfStats *stats, double place)
{
    guint64 rank = stats->count - (guint64)CLAMP(place, 1, (double)stats->count);
    return MAX((double)prof_stats_at_rank_ns(stats, rank), PROF_LEAST_NS);
}

ProfInterval prof_interval_of_percentile(const ProfStats *stats, guint percent, double z)
{
    double value = MAX((double)prof_stats_percentile_ns(stats, percent), PROF_LEAST_NS);
    double n_beyond = (double)stats->count * (100 - percent) / 100;
    if (n_beyond < 1)
        return (ProfInterval){value, 0, INFINITY};
    z -= prof_interval_find_z(1) - ONE_SIDED_99;
    double fewer = MAX(floor(n_beyond - z * sqrt(n_beyond / 2)), 1);
    return (ProfInterval){value, from_the_top(stats, surely_more_than(fewer, z)),
                          from_the_top(stats, fewer)};
}

/* The square root of a count of rare events has a standard deviation of a half. */
ProfInterval prof_interval_of_share(gint64 n_events, gint64 n_chances)
{
    double root = sqrt((double)n_events + 0.375), reach = ONE_SIDED_99 / G_SQRT2 / 2;
    double n = (double)n_chances;
    return (ProfInterval){root * root / n, pow(MAX(root - reach, 0), 2) / n,
                          pow(root + reach, 2) / n};
}

/* Its least median, and its least time of a fast call. */
static ProfBatch find_best(const ProfBatches *batches)
{
    ProfBatch best = batches->all[0];
    for (int i = 1; i < batches->n; i++) {
        best.median_ns = MIN(best.median_ns, batches->all[i].median_ns);
        best.fast_ns = MIN(best.fast_ns, batches->all[i].fast_ns);
    }
    return best;
}

static double find_layout_noise(const ProfBatches *batches)
{
    double noises[PROF_MOST_BATCHES] = {0};
    for (int i = 0; i < batches->n; i++) {
        const ProfBatch *batch = &batches->all[i];
        noises[i] = MIN(LAYOUT_NS / batch->median_ns,
                        SCATTERS_OF_LAYOUT * log((double)batch->median_ns / batch->fast_ns));
    }
    return sort_to_median(noises, (guint)batches->n);
}

/* The logarithms of the ratio of B to A, and of the least that it can be. */
static double find_least(const ProfBatches *a, const ProfBatches *b, double z, double *middle)
{
    double medians[PROF_MOST_BATCHES] = {0}, fast[PROF_MOST_BATCHES] = {0},
           variances[PROF_MOST_BATCHES] = {0};
    int n = MIN(a->n, b->n);
    for (int i = 0; i < n; i++) {
        const ProfBatch *first = &a->all[(2 * i + 1) * a->n / (2 * n)],
                        *second = &b->all[(2 * i + 1) * b->n / (2 * n)];
        medians[i] = log((double)second->median_ns / first->median_ns);
        fast[i] = log((double)second->fast_ns / first->fast_ns);
        variances[i] = first->error * first->error + second->error * second->error;
        variances[i] = isnan(variances[i]) ? INFINITY : variances[i];
    }
    *middle = sort_to_median(medians, (guint)n);
    sort(variances, (guint)n);
    double scatter = find_scatter(medians, (guint)n), reach = reach_of_median(scatter, n, z);
    /* Twice, since both of these are rough. */
    double drift = sqrt(MAX(scatter * scatter - 2 * variances[n / 2], 0));

    /* A neighbour slows some calls and spares others, where a change in the code slows them all. */
    double least = fmin(*middle, sort_to_median(fast, (guint)n)) - reach;
    if (drift > 0) {
        ProfBatch first = find_best(a), second = find_best(b);
        double of_best = log(MIN((double)second.median_ns / first.median_ns,
                                 (double)second.fast_ns / first.fast_ns));
        least = MIN(of_best - ERRORS_OF_BEST * sqrt(variances[n / 2]),
                    least + DRIFTS_OF_CLOCK * drift) -
                DRIFTS_OF_CACHES * MAX(drift - CLOCK_DRIFT, 0);
    }
    /* Where the medians are steady, the fast calls are a path of their own, and no sign of noise.
     */
    double unrest = scatter + (isinf(variances[n / 2]) ? 0 : sqrt(variances[n / 2]));
    least =
        MAX(least, *middle - reach - MIN(UNRESTS_FROM_MACHINE * unrest, log(MOST_FROM_MACHINE)));
    return least - CLAMP(least, 0, find_layout_noise(b));
}

ProfInterval prof_interval_of_paired(const ProfBatches *a, const ProfBatches *b, double z)
{
    double middle, high = -find_least(b, a, z, &middle), low = find_least(a, b, z, &middle);
    return (ProfInterval){exp(CLAMP(middle, low, high)), exp(MIN(low, high)), exp(high)};
}

/* The runs of one side. From five on, a fifth at each end is trimmed, as in Yuen's test. */
typedef struct {
    double middle, squares;
    int n_kept;
    double down, up; /* how far the middle could be off, by what each run knows of itself */
} Side;

static Side summarize(const GArray *runs)
{
    guint n = runs->len, n_trimmed = n / 5;
    g_autofree double *logs = g_new(double, 3 * (gsize)n);
    double *downs = logs + n, *ups = downs + n;
    for (guint i = 0; i < n; i++) {
        const ProfInterval *run = &g_array_index(runs, ProfInterval, i);
        logs[i] = log(run->value);
        downs[i] = log(run->value / run->low);
        ups[i] = log(run->high / run->value);
    }
    for (gsize i = 0; i < 3; i++)
        sort(logs + i * n, n);
    Side side = {.n_kept = (int)(n - 2 * n_trimmed),
                 .down = downs[n / 2] / sqrt(n),
                 .up = ups[n / 2] / sqrt(n)};
    double pulled_in = 0;
    for (guint i = 0; i < n; i++) {
        side.middle += i >= n_trimmed && i < n - n_trimmed ? logs[i] / side.n_kept : 0;
        logs[i] = CLAMP(logs[i], logs[n_trimmed], logs[n - 1 - n_trimmed]);
        pulled_in += logs[i] / n;
    }
    for (guint i = 0; i < n; i++)
        side.squares += pow(logs[i] - pulled_in, 2);
    return side;
}

ProfInterval prof_interval_of_ratio(const GArray *a, const GArray *b, double z, double typical[2])
{
    Side first = summarize(a), second = summarize(b);
    typical[0] = exp(first.middle);
    typical[1] = exp(second.middle);
    double middle = second.middle - first.middle;
    double down = second.down + first.up, up = second.up + first.down;
    int degrees = first.n_kept + second.n_kept - 2;
    if (degrees > 0) {
        double between = t_for(degrees, z) * sqrt((first.squares + second.squares) / degrees *
                                                  (1.0 / first.n_kept + 1.0 / second.n_kept));
        /* Where a run has too few calls to know its own noise, enough runs show it. */
        gboolean is_enough = degrees + 2 > PROF_FEWEST_BATCHES;
        down = isinf(down) && is_enough ? between : MAX(down, between);
        up = isinf(up) && is_enough ? between : MAX(up, between);
    }
    return (ProfInterval){exp(middle), exp(middle - down), exp(middle + up)};
}
