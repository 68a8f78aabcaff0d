/* What the benchmarks share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

int64_t read_ns(clockid_t clock);

/* The median of `n` values, which it sorts. */
double median(double *values, int n);

/* Prints a row of the table. With a `target` above 0, the value must not be above it. */
void report(const char *what, double value, const char *unit, double target);

/* The exit status: 1 if a target was missed. */
int verdict(void);

/* The most memory that this process has had, with shared pages. */
double peak_megabytes(void);

/* The reference workload. Returns its checksum. */
uint64_t jitter_run(long n_blocks);
