/* How much longer a program takes to start when it records. With an argument, it is that program:
 * it records one block and prints the time. */
#include "bench.h"

#include <prof/prof.h>

#include <glib.h>
#include <glib/gstdio.h>

enum {
    ROUNDS = 101
};

#define CAPTURE "start.prof"

static double time_start_ms(const char *program, const char *variable, const char *value)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), variable, value, TRUE);
    g_autofree char *printed = NULL;
    int64_t before_ns = read_ns(CLOCK_MONOTONIC);
    if (!g_spawn_sync(NULL, (char *[]){(char *)program, "child", NULL}, environment, 0, NULL, NULL,
                      &printed, NULL, NULL, NULL))
        g_error("cannot run %s", program);
    (void)g_remove(CAPTURE);
    return (double)(g_ascii_strtoll(printed, NULL, 10) - before_ns) / 1e6;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        PROF_BLOCK("first");
        printf("%lld\n", (long long)read_ns(CLOCK_MONOTONIC));
        return 0;
    }
    double to_file[ROUNDS], to_ring[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        double plain = time_start_ms(argv[0], "NOT_PROF", "1");
        to_file[i] = time_start_ms(argv[0], "PROF_OUTPUT", CAPTURE) - plain;
        to_ring[i] = time_start_ms(argv[0], "PROF_RING", "10s") - plain;
    }
    report("recording to a file delays the first block by", median(to_file, ROUNDS), "ms", 1);
    report("a flight recorder delays it by", median(to_ring, ROUNDS), "ms", 1);
    return verdict();
}
