#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_missed;

int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int n)
{
    qsort(values, (size_t)n, sizeof *values, compare);
    return values[n / 2];
}

void report(const char *what, double value, const char *unit, double target)
{
    printf("%-52s %10.2f %-9s", what, value, unit);
    if (target > 0)
        printf(" at most %-6g %s", target, value <= target ? "ok" : "MISSED");
    putchar('\n');
    (void)fflush(stdout);
    has_missed |= target > 0 && value > target;
}

int verdict(void)
{
    return has_missed;
}

double peak_megabytes(void)
{
    char line[128];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtod(line + 6, NULL);
    if (status)
        (void)fclose(status);
    return kibibytes * 1024 / 1e6;
}
