#include "tables/report.h"

#include "base/self_profile.h"

ProfReport *prof_report_new(ProfCapture *capture)
{
    ProfReport *report = g_atomic_rc_box_new0(ProfReport);
    report->capture = prof_capture_ref(capture);
    report->rows = g_ptr_array_new_with_free_func(g_free);
    report->owned = g_ptr_array_new_with_free_func(g_free);
    report->texts = g_string_chunk_new(4096);
    return report;
}

ProfReport *prof_report_ref(ProfReport *report)
{
    return g_atomic_rc_box_acquire(report);
}

static void clear(gpointer data)
{
    ProfReport *report = data;
    g_ptr_array_unref(report->rows);
    g_ptr_array_unref(report->owned);
    g_string_chunk_free(report->texts);
    g_free(report->note);
    prof_capture_unref(report->capture);
}

void prof_report_unref(ProfReport *report)
{
    g_atomic_rc_box_release_full(report, clear);
}

gpointer prof_report_add_row(ProfReport *report, gsize size, ProfRow head)
{
    ProfRow *row = g_malloc0(size);
    *row = head;
    row->name = head.name || !head.site ? head.name : head.site->name;
    row->index = report->rows->len;
    if (row->parent) {
        row->depth = row->parent->depth + 1;
        row->parent->has_children = TRUE;
    }
    g_ptr_array_add(report->rows, row);
    return row;
}

void prof_report_sort(ProfReport *report, GCompareDataFunc compare, gpointer data)
{
    g_ptr_array_sort_with_data(report->rows, compare, data);
    for (guint i = 0; i < report->rows->len; i++)
        ((ProfRow *)report->rows->pdata[i])->index = i;
}

const char *prof_report_keep(ProfReport *report, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert(report->texts, valid);
}

gboolean prof_topic_can_group(int topic, ProfGroupBy by)
{
    return by == PROF_BY_SITE || topic == PROF_KIND_BLOCK || topic == PROF_KIND_EVENT ||
           (topic == PROF_KIND_SPAN && by == PROF_BY_NAME);
}

gboolean prof_topic_has_frame_figures(int topic)
{
    return topic == PROF_KIND_BLOCK || topic == PROF_TOPIC_TOP_DOWN;
}

ProfReport *prof_report_ask(ProfCapture *capture, const ProfQuestion *question,
                            const ProfProgress *progress, GError **error)
{
    static ProfAnswerFunc *const answers[] = {
        [PROF_KIND_BLOCK] = prof_answer_tallies,
        [PROF_KIND_EVENT] = prof_answer_tallies,
        [PROF_KIND_VALUE] = prof_answer_series,
        [PROF_KIND_COUNTER] = prof_answer_series,
        [PROF_KIND_SPAN] = prof_answer_tallies,
        [PROF_KIND_SECTION] = prof_answer_tallies,
        [PROF_TOPIC_FRAMES] = prof_answer_frames,
        [PROF_TOPIC_THREADS] = prof_answer_threads,
        [PROF_TOPIC_BOOKMARKS] = prof_answer_bookmarks,
        [PROF_TOPIC_TOP_DOWN] = prof_answer_tree,
        [PROF_TOPIC_BOTTOM_UP] = prof_answer_tree,
        [PROF_TOPIC_EXPLANATION] = prof_answer_explanation,
    };
    PROF_FUNCTION();
    /* Spans and counters belong to no thread, and so to no section. */
    ProfQuestion own = *question;
    if (own.topic == PROF_KIND_SPAN || own.topic == PROF_KIND_COUNTER) {
        own.scope.tracks = NULL;
        own.scope.section = NULL;
    }
    own.with_blanks &= prof_scope_is_whole(&own.scope);
    g_autoptr(ProfReport) report = prof_report_new(capture);
    return answers[own.topic](report, &own, progress, error) &&
                   prof_capture_check_reads(capture, error)
               ? g_steal_pointer(&report)
               : NULL;
}
