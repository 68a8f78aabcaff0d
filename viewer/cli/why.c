#include "tables/why/why.h"

#include "cli/scope.h"
#include "formats/json.h"
#include "reader/query/frame_choice.h"
#include "tables/list.h"

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON, with times in nanoseconds", NULL},
    {0},
};

static void add_cause(yajl_gen json, const ProfCauseRow *row)
{
    const ProfCause *cause = &row->cause;
    yajl_gen_map_open(json);
    prof_json_text(json, "kind", row->kind);
    prof_json_real(json, "excess_ns", cause->excess_ns);
    prof_json_printable(json, "description", row->row.name);
    prof_json_printable(json, "thread", row->thread);
    prof_json_printable(json, "block", row->block);
    prof_json_list(json, "stack");
    for (guint i = 0; i < cause->n_calls; i++)
        prof_json_key(json, cause->calls[i]->function->site.name);
    yajl_gen_array_close(json);
    prof_json_printable(json, "location", row->location);
    prof_json_printable(json, "call", cause->call);
    prof_json_printable(json, "object", cause->object);
    prof_json_real(json, "samples", cause->n_samples);
    prof_json_real(json, "time_ns", row->time_ns);
    prof_json_texts(json, "because", NULL);
    yajl_gen_map_close(json);
}

static void print_json(const ProfReport *report, const ProfWhy *why)
{
    yajl_gen json = prof_json_begin(stdout, TRUE);
    yajl_gen_map_open(json);
    prof_json_printable(json, "summary", report->summary);
    prof_json_count(json, "frame", why->frame.number);
    prof_json_real(json, "duration_ns", why->frame.range.to_ns - why->frame.range.from_ns);
    prof_json_real(json, "typical_ns", why->typical_ns);
    prof_json_list(json, "causes");
    for (guint i = 0; i < report->rows->len; i++)
        add_cause(json, report->rows->pdata[i]);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    prof_json_finish(json);
}

static void print_words(ProfReport *report)
{
    g_autofree char *summary = prof_printable(report->summary);
    printf("%s\n%s", summary, report->rows->len > 0 ? "\n" : "");
    g_autoptr(ProfListing) listing = prof_listing_new(report, &(ProfOrder){0});
    if (report->rows->len > 0)
        prof_listing_print(listing, listing->columns, stdout);
}

static gboolean find_frame(ProfCapture *capture, ProfFrame *frame, const ProfProgress *progress,
                           GError **error)
{
    if (prof_get_frames_option() &&
        !prof_capture_choose_frames(capture, prof_get_frames_option(), progress, error))
        return FALSE;
    if (prof_capture_count_frames(capture) == 0)
        return prof_fail(error, PROF_ERROR_QUESTION,
                         "%s has no whole frame. Mark frames with PROF_FRAME(), or take a block or "
                         "a traced function for them with --frames-of. Without any, “prof stats "
                         "--of samples” and “--of waits” say where the time went",
                         prof_capture_get_path(capture));
    if (prof_get_frame_number_option())
        return prof_capture_find_frame(capture, prof_get_frame_number_option(), frame, error);
    return (!prof_has_frame_option() && prof_capture_find_offending_frame(capture, frame)) ||
           prof_capture_find_slowest_frame(capture, PROF_WHOLE_SCOPE.range, frame, progress, error);
}

static int run(const ProfCommand *command, char **operands)
{
    if (!prof_check_scope_options(command))
        return PROF_EXIT_USAGE;
    if (prof_has_range_option() && !prof_has_frame_option())
        return prof_say_usage(command, "--frame takes one number here, or “worst”");
    g_autoptr(ProfCapture) capture = prof_load_aloud(operands[0]);
    if (!capture)
        return PROF_EXIT_FAILED;

    g_autoptr(GError) error = NULL;
    ProfProgress progress = prof_progress_on_terminal("Comparing frames");
    ProfFrame frame;
    g_autoptr(ProfReport) report = prof_report_new(capture);
    g_autoptr(GArray) whys = find_frame(capture, &frame, &progress, &error)
                                 ? prof_capture_dup_whys(capture, &PROF_WHOLE_SCOPE, &frame, 1,
                                                         &report->note, &progress, &error)
                                 : NULL;
    if (!whys)
        return prof_say_error(error);
    prof_show_status(NULL);
    prof_why_fill_report(report, (const ProfWhy *)whys->data);
    if (as_json)
        print_json(report, (const ProfWhy *)whys->data);
    else
        print_words(report);
    if (report->note)
        prof_say("%s", report->note);
    return PROF_EXIT_OK;
}

const ProfCommand prof_why_command = {
    .name = "why",
    .operands = "FILE [--frame N|worst] [--json]",
    .summary = "Say why a frame was slow",
    .details = "With no --frame, it is about the frame that a snapshot was saved for, or else the\n"
               "slowest. The causes add up to the time by which it is longer than a typical one.",
    .options = {options, prof_one_frame_options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
