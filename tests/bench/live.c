/* Ten million blocks a second over loopback, received and drawn as the window does it. The argument
 * is the number of seconds. */
#include "trial.h"

#include "reader/open/connection.h"

#include <sys/wait.h>

enum {
    BLOCKS_PER_SECOND = 10000000,
    POLL_US = 25000,
    SHOWN_NS = 2000000000,
};

static int has_ended;

static gpointer receive(gpointer connection)
{
    while (prof_connection_receive(connection, 100000, NULL) > 0) {
    }
    g_atomic_int_set(&has_ended, TRUE);
    return NULL;
}

/* A block that just missed one picture waits until the next has been drawn. */
static void watch(ProfCapture *capture, GArray *delays_ms)
{
    g_autoptr(Screen) screen = screen_new(capture);
    for (gint64 shown_ns = 0; !g_atomic_int_get(&has_ended); g_usleep(POLL_US)) {
        PROF_CAPTURE_LOCKED(capture);
        screen->view.visible_ns = SHOWN_NS;
        screen->view.from_ns = (double)(prof_capture_get_end_ns(capture) -
                                        prof_capture_get_begin_ns(capture) - SHOWN_NS);
        screen_draw(screen);
        double ms = seconds_since(shown_ns) * 1e3;
        if (shown_ns && prof_capture_get_figures(capture).ending == PROF_ENDING_UNKNOWN)
            g_array_append_val(delays_ms, ms);
        const GPtrArray *tracks = prof_capture_get_tracks(capture);
        shown_ns = tracks->len > 0 ? ((ProfTrack *)tracks->pdata[0])->last_ns : 0;
    }
}

int main(int argc, char **argv)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PROF_WAIT", "1", TRUE);
    GPid program;
    if (!g_spawn_async(NULL, (char *[]){"workloads", "paced", argv[argc - 1], NULL}, environment,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                           G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                       NULL, NULL, &program, NULL))
        g_error("cannot run the workload");
    g_autofree char *target = g_strdup_printf("%d", program);
    g_autoptr(ProfConnection) connection = NULL;
    while (!(connection = prof_connection_open(target, NULL, NULL, NULL)) &&
           waitpid(program, NULL, WNOHANG) == 0)
        g_usleep(10000);
    if (!connection)
        g_error("the workload has ended early");

    ProfCapture *capture = prof_connection_get_capture(connection);
    g_autoptr(GArray) delays_ms = g_array_new(FALSE, FALSE, sizeof(double));
    prof_connection_set_recording(connection, TRUE);
    GThread *receiver = g_thread_new("receiver", receive, connection);
    watch(capture, delays_ms);
    g_thread_join(receiver);
    waitpid(program, NULL, 0);

    double seconds = g_ascii_strtod(argv[argc - 1], NULL);
    g_autofree char *what =
        g_strdup_printf("live, 10 million blocks a second for %g s: it took", seconds);
    report(what,
           (double)(prof_capture_get_end_ns(capture) - prof_capture_get_begin_ns(capture)) / 1e9 /
               seconds,
           "x that", 1.01);
    report_none("  blocks missing",
                seconds * BLOCKS_PER_SECOND - (double)prof_capture_get_figures(capture).n_blocks);
    report("  on screen after, median", median((double *)delays_ms->data, delays_ms->len), "ms", 0);
    report("  on screen after, at worst",
           percentile((double *)delays_ms->data, delays_ms->len, 100), "ms", 200);
    report("  the viewer's memory", peak_megabytes(), "MB", 0);
    return verdict();
}
