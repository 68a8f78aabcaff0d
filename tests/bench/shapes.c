/* Captures of other shapes, each at a tenth of its size and at all of it. Recording, and viewing
 * with a table and a tour of every zoom, may take about ten times as much, but not a hundred. */
#include "trial.h"

#include "reader/write/writer.h"
#include "tables/list.h"

#define CAPTURE "shape.prof"
#define MOST_GROWTH 20

typedef struct {
    double seconds, megabytes, n_lost;
} Viewing;

static void view(const char *path, void *result)
{
    Viewing *viewing = result;
    int64_t before_ns = read_ns(CLOCK_MONOTONIC);
    g_autoptr(ProfCapture) capture = load(path);
    prof_report_unref(prof_report_ask(
        capture, &(ProfQuestion){&prof_table_blocks, .scope = PROF_WHOLE_SCOPE}, NULL, NULL));
    g_autoptr(Screen) screen = screen_new(capture);
    g_autoptr(GArray) times_ms = g_array_new(FALSE, FALSE, sizeof(double));
    screen_tour(screen, 0.4, times_ms, times_ms);
    *viewing =
        (Viewing){seconds_since(before_ns), peak_megabytes(),
                  (double)(prof_capture_count_lost(capture) + !prof_capture_is_complete(capture))};
}

/* A block and a packet each second, as a program that nobody can wait for would leave them. */
static void write_sparse(long seconds)
{
    struct prof_file file;
    prof_file_remove(CAPTURE);
    prof_file_open(&file, CAPTURE, PROF_FILE_CREATE);
    struct prof_track track = {1, .name = "main", .now_ns = 1};
    g_autoptr(ProfWriter) writer = prof_writer_new(&file, &(struct prof_info){.begin_ns = 1});
    prof_writer_define(writer, &(struct prof_descriptor){PROF_DESCRIPTOR_FIRST_SITE, 0, "tick", "",
                                                         "", "", .status = PROF_ON});
    for (long i = 0; i < seconds; i++, track.now_ns += 1000000000) {
        prof_writer_begin_run(writer, &track, &(struct prof_open_block){0}, 0);
        prof_run_begin(prof_writer_get_run(writer), PROF_DESCRIPTOR_FIRST_SITE, NULL, track.now_ns);
        prof_run_end(prof_writer_get_run(writer), track.now_ns + 1000 + i % 1000);
        prof_writer_end_run(writer, FALSE);
        prof_writer_add(writer, prof_mark_pack(prof_writer_get_packer(writer),
                                               (struct prof_mark){track.now_ns + 2000, true}));
    }
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    prof_writer_finish(writer, &(guint64){0});
    prof_file_close(&file);
}

static void report_shape(const char *title, const char *workload, long size)
{
    Usage usages[2] = {0};
    Viewing viewings[2];
    for (int i = 0; i < 2; i++) {
        if (workload)
            usages[i] = run_workload(workload, i ? size : size / 10, CAPTURE);
        else
            write_sparse(i ? size : size / 10);
        run_apart(view, CAPTURE, &viewings[i], sizeof viewings[i]);
    }
    double growth = MAX(viewings[1].seconds / viewings[0].seconds,
                        viewings[1].megabytes / viewings[0].megabytes);
    if (workload)
        growth = MAX(growth, MAX(usages[1].cpu_seconds / usages[0].cpu_seconds,
                                 usages[1].megabytes / usages[0].megabytes));
    g_autofree char *what = g_strdup_printf("%-20s record %4.1f s %3.0f MB, view %4.1f s %3.0f MB",
                                            title, usages[1].cpu_seconds, usages[1].megabytes,
                                            viewings[1].seconds, viewings[1].megabytes);
    report(what, growth, "x tenth", MOST_GROWTH);
    if (viewings[1].n_lost > 0)
        report_none("  blocks missing", viewings[1].n_lost);
}

int main(void)
{
    report_shape("10,000 threads", "threads", 10000);
    report_shape("depth 1,000", "depth", 1000);
    report_shape("1 million sites", "descriptors", 1000000);
    report_shape("10 million names", "names", 10000000);
    report_shape("10 million values", "values", 10000000);
    report_shape("24 sparse hours", NULL, 86400);
    return verdict();
}
