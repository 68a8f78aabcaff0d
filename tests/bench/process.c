/* What recording costs the whole process: CPU, memory and disk. */
#include "trial.h"

enum {
    ROUNDS = 7,
    BLOCKS = 10000000,
};

#define CAPTURE "process.prof"

static double measure_growth(const char *name, long size)
{
    double megabytes[3];
    for (int i = 0; i < 3; i++)
        megabytes[i] =
            run_workload(name, size, CAPTURE).megabytes - run_workload(name, size, NULL).megabytes;
    return median(megabytes, 3);
}

int main(void)
{
    double ratios[ROUNDS], sizes[ROUNDS], missing = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double seconds = run_workload("reference", BLOCKS, CAPTURE).cpu_seconds -
                         run_workload("reference", BLOCKS, NULL).cpu_seconds;
        ratios[round] = seconds * 1e9 / BLOCKS / time_step_ns(two_reads);
        g_autoptr(ProfCapture) capture = load(CAPTURE);
        sizes[round] = (double)prof_capture_get_size_bytes(capture) / BLOCKS;
        missing += BLOCKS - (double)prof_capture_get_figures(capture).n_blocks;
    }
    report("whole process: CPU added for a block of the reference workload", median(ratios, ROUNDS),
           "x reads", 2);
    report("  size in the file and on the wire", median(sizes, ROUNDS), "B/block", 1.75);
    report_none("  blocks missing", missing);
    report("memory added to a lightly instrumented program", measure_growth("light", 60), "MB", 4);
    g_setenv("PROF_MEMORY", "16MB", TRUE);
    report("memory beyond PROF_MEMORY, with 8 threads flat out",
           measure_growth("flood", 100000000) - 16, "MB", 8);
    return verdict();
}
