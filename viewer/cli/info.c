#include "cli/command.h"

#include "capture/words.h"
#include "cli/output.h"

#include <stdio.h>

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
    {0},
};

static const ProfStats *stats_of(ProfCapture *capture, guint32 id)
{
    return &prof_capture_get_descriptor(capture, id)->stats;
}

static void print_json(ProfCapture *capture)
{
    yajl_gen json = prof_json_begin();
    yajl_gen_map_open(json);
    prof_json_text(json, "program", capture->program ? capture->program : "");
    prof_json_count(json, "pid", capture->process_id);
    prof_json_flag(json, "complete", prof_capture_is_complete(capture));
    prof_json_count(json, "duration_ns", (guint64)(capture->end_ns - capture->begin_ns));
    prof_json_count(json, "blocks", capture->n_blocks);
    prof_json_count(json, "unfinished", capture->n_unfinished);
    prof_json_count(json, "lost", prof_capture_count_lost(capture));
    prof_json_count(json, "stray_ends", capture->losses[PROF_LOSS_STRAY_END]);
    prof_json_count(json, "damaged_packets", capture->n_damages);
    prof_json_count(json, "frames", stats_of(capture, PROF_DESCRIPTOR_FRAME)->count);
    prof_json_count(json, "stalls", stats_of(capture, PROF_DESCRIPTOR_STALL)->count);
    prof_json_count(json, "stall_ns", stats_of(capture, PROF_DESCRIPTOR_STALL)->total_ns);

    prof_json_key(json, "threads");
    yajl_gen_array_open(json);
    GPtrArray *tracks = prof_capture_get_tracks(capture);
    for (guint i = 0; i < tracks->len; i++) {
        const ProfTrack *track = tracks->pdata[i];
        yajl_gen_map_open(json);
        prof_json_text(json, "name", track->name);
        prof_json_count(json, "os_id", track->os_id);
        prof_json_count(json, "blocks", track->n_blocks);
        prof_json_count(json, "depth", track->n_depths);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    prof_json_finish(json);
}

G_GNUC_PRINTF(3, 4)
static void add_fact(ProfTable *table, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    prof_table_add(table, (const char *[]){label, value});
}

static void print_facts(ProfCapture *capture)
{
    ProfTable *table = prof_table_new("ll");
    if (capture->program) {
        g_autoptr(GDateTime) time =
            g_date_time_new_from_unix_local(capture->wall_time_ns / 1000000000);
        g_autofree char *when = g_date_time_format(time, "%F %T %z");
        add_fact(table, "Program", "%s (process %" G_GUINT64_FORMAT ")", capture->program,
                 capture->process_id);
        add_fact(table, "Recorded", "%s", when);
    }
    g_autofree char *size = g_format_size(capture->size_bytes);
    add_fact(table, "File", "%s, %s", size,
             capture->ending == PROF_ENDING_CUT ? "cut"
             : capture->n_damages > 0           ? "damaged"
                                                : "complete");
    add_fact(table, "Duration", "%s",
             prof_words_duration((double)(capture->end_ns - capture->begin_ns)).text);
    add_fact(table, "Blocks", "%s%s", prof_words_count(capture->n_blocks).text,
             prof_capture_is_empty(capture) ? " (the capture is empty)" : "");
    add_fact(table, "Unfinished", "%s", prof_words_count(capture->n_unfinished).text);
    add_fact(table, "Lost", "%s", prof_words_count(prof_capture_count_lost(capture)).text);

    const ProfStats *frames = stats_of(capture, PROF_DESCRIPTOR_FRAME);
    if (frames->count > 0)
        add_fact(table, "Frames", "%s, median %s, slowest %s", prof_words_count(frames->count).text,
                 prof_words_duration((double)prof_stats_median_ns(frames)).text,
                 prof_words_duration((double)frames->max_ns).text);
    const ProfStats *stalls = stats_of(capture, PROF_DESCRIPTOR_STALL);
    if (stalls->count > 0)
        add_fact(table, "Profiler stalls", "%s, %s in all", prof_words_count(stalls->count).text,
                 prof_words_duration((double)stalls->total_ns).text);
    prof_table_finish(table);
}

static void print_threads(ProfCapture *capture)
{
    ProfTable *table = prof_table_new("lrrr");
    prof_table_add(table, (const char *[]){"Thread", "Id", "Blocks", "Depth"});
    GPtrArray *tracks = prof_capture_get_tracks(capture);
    for (guint i = 0; i < tracks->len; i++) {
        const ProfTrack *track = tracks->pdata[i];
        g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, track->os_id);
        prof_table_add(table,
                       (const char *[]){track->name, id, prof_words_count(track->n_blocks).text,
                                        prof_words_count(track->n_depths).text});
    }
    putchar('\n');
    prof_table_finish(table);
}

static int run(const ProfCommand *command G_GNUC_UNUSED, char **operands)
{
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    if (!capture)
        return PROF_EXIT_FAILED;
    if (as_json) {
        print_json(capture);
    } else {
        print_facts(capture);
        if (!prof_capture_is_empty(capture))
            print_threads(capture);
    }
    return PROF_EXIT_OK;
}

const ProfCommand prof_info_command = {
    .name = "info",
    .operands = "FILE [--json]",
    .summary = "Say what a capture holds, and whether it is whole",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
