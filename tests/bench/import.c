/* Imports a Chrome trace of 2 GB, which is written as Chrome writes them. */
#include "trial.h"

#include "formats/import.h"

#include <stdio.h>

#define TRACE "trace.json"
#define TRACE_BYTES 2e9

/* Returns the count of slices. A third of them are pairs, and the threads take turns. */
static double write_trace(void)
{
    FILE *file = fopen(TRACE, "w");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double n_slices = 0, size_bytes = 0;
    (void)fputs("{\"traceEvents\":[\n", file);
    for (gint64 us = 1700000000; size_bytes < TRACE_BYTES; us += 20, n_slices += 3) {
        static const char *const phases[] = {"\"ph\":\"B\"", "\"ph\":\"X\",\"dur\":2.125",
                                             "\"ph\":\"X\",\"dur\":3", "\"ph\":\"E\""};
        int thread = g_rand_int_range(random, 100, 132);
        for (int i = 0; i < 4; i++)
            size_bytes +=
                fprintf(file,
                        "{\"args\":{\"src_func\":\"Run\"},\"cat\":\"toplevel\",\"name\":"
                        "\"Scheduler::Task%d\",%s,\"pid\":100,\"tid\":%d,\"ts\":%" G_GINT64_FORMAT
                        ",\"tts\":%d},\n",
                        g_rand_int_range(random, 0, 1000), phases[i], thread, us + 4 * i,
                        (int)(us % 1000000));
    }
    (void)fputs("{}]}\n", file);
    if (fclose(file) != 0)
        g_error("cannot write " TRACE);
    return n_slices;
}

int main(void)
{
    double n_slices = write_trace();
    prof_import_register();
    int64_t before_ns = read_ns(CLOCK_MONOTONIC);
    g_autoptr(ProfCapture) capture = load(TRACE);
    report_at_least("importing a Chrome trace of 2 GB, with statistics",
                    TRACE_BYTES / 1e6 / seconds_since(before_ns), "MB/s", 100);
    report("  memory", peak_megabytes(), "MB", 500);
    report_none("  blocks missing", n_slices - (double)prof_capture_get_figures(capture).n_blocks);
    prof_file_remove(TRACE);
    return verdict();
}
