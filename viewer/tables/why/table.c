/* The causes of one frame, as a table. */
#include "tables/why/why.h"

static void add_row(ProfReport *report, const ProfWhy *why, const ProfCause *cause)
{
    ProfCapture *capture = report->capture;
    const ProfCall *call = prof_cause_get_own_call(cause);
    g_autofree char *phrase = prof_cause_dup_phrase(cause);
    g_autofree char *location = call           ? prof_call_dup_location(call)
                                : cause->block ? prof_descriptor_dup_location(cause->block, FALSE)
                                               : g_strdup("");
    PROF_CAPTURE_LOCKED(capture);
    const ProfTrack *track = prof_capture_find_track(
        capture, cause->place.lane == PROF_LANE_FRAMES ? why->frame.track : cause->place.track);
    g_autofree char *thread = track ? prof_track_dup_title(track, capture) : g_strdup("");
    ProfCauseRow *row =
        prof_report_add_row(report, sizeof *row,
                            (ProfRow){prof_key_mix(g_str_hash(phrase), report->rows->len),
                                      prof_report_keep(report, phrase),
                                      .site = call ? &call->function->site : cause->block});
    *row = (ProfCauseRow){row->row,
                          *cause,
                          prof_cause_kind_names[cause->kind],
                          prof_report_keep(report, thread),
                          cause->block ? cause->block->name : "",
                          prof_report_keep(report, location),
                          cause->n_samples ? cause->n_samples : PROF_NO_NUMBER,
                          cause->place.begin_ns - prof_capture_get_origin_ns(capture)};
}

static void add_note(ProfReport *report, const char *sentence)
{
    g_autofree char *before = g_steal_pointer(&report->note);
    report->note = g_strconcat(before ? before : "", before ? " " : "", sentence, NULL);
}

void prof_why_fill_report(ProfReport *report, const ProfWhy *why)
{
    const ProfCause *causes = (const ProfCause *)why->causes->data;
    for (guint i = 0; i < why->causes->len; i++)
        add_row(report, why, &causes[i]);
    g_autofree char *frame =
        why->frame.number ? g_strconcat("Frame ", prof_words_count(why->frame.number).text, NULL)
                          : g_strdup("The frame");
    report->summary =
        prof_dup_why_sentence(frame, why->frame.range.to_ns - why->frame.range.from_ns,
                              why->typical_ns, why->causes->len ? causes : NULL);
    if (why->causes->len > 0 && !prof_capture_has_lane(report->capture, PROF_LANE_SAMPLES) &&
        !prof_capture_has_lane(report->capture, PROF_LANE_WAITS))
        add_note(report, "The capture has no samples or waits, which would see inside a block. On "
                         "Linux, prof record and PROF_CAUSES=samples,waits record them.");
    prof_capture_lock(report->capture);
    ProfFrames frames = prof_capture_get_frames(report->capture);
    prof_capture_unlock(report->capture);
    if (frames.lane == PROF_LANE_BLOCKS && !frames.choice)
        add_note(report, "No frames are marked, so they are the main thread's top-level blocks, "
                         "whatever their names.");

    PROF_SHEET_ADD(
        &report->sheet,
        {PROF_INTEGER("Excess", "excess_ns", ProfCauseRow, cause.excess_ns, DURATION)},
        {PROF_WORDS("Kind", "kind", ProfCauseRow, kind)},
        {PROF_WORDS("Thread", "thread", ProfCauseRow, thread)},
        {PROF_INTEGER("Samples", "samples", ProfCauseRow, n_samples, COUNT), .is_optional = TRUE},
        {PROF_INTEGER("At", "time_ns", ProfCauseRow, time_ns, MOMENT), .is_rising = TRUE},
        {PROF_WORDS("Cause", "name", ProfRow, name)});
    report->sheet.main_column = report->sheet.n_columns - 1;
}

gboolean prof_answer_why(ProfReport *report, const ProfQuestion *question,
                         const ProfProgress *progress, GError **error)
{
    ProfFrame frame = prof_capture_find_frame_of(report->capture, question->scope.range);
    g_autoptr(GArray) whys = prof_capture_dup_whys(report->capture, &question->scope, &frame, 1,
                                                   &report->note, progress, error);
    if (whys)
        prof_why_fill_report(report, (const ProfWhy *)whys->data);
    return whys != NULL;
}
