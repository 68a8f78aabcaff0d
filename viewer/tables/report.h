/* A report: the answer to a question about a capture, as the rows of a sheet. It is made on any
 * thread, without the capture's lock, and never changes afterwards. */
#pragma once

#include "reader/query/scope.h"
#include "tables/sheet.h"

typedef struct {
    ProfCapture *capture;
    ProfSheet sheet;
    GPtrArray *rows; /* ProfRow; in a tree, each comes after its parent */
    GStringChunk *texts;
    GPtrArray *owned; /* whatever else the rows point to, for g_free() */
    char *note;       /* a sentence on what was left out, or NULL */
} ProfReport;

/* The first six are those of enum prof_kind. */
typedef enum {
    PROF_TOPIC_FRAMES = PROF_KIND_SECTION + 1,
    PROF_TOPIC_THREADS,
    PROF_TOPIC_BOOKMARKS,
    PROF_TOPIC_TOP_DOWN,
    PROF_TOPIC_BOTTOM_UP,
    PROF_TOPIC_EXPLANATION, /* of the frame that is the scope's range */
} ProfTopic;

typedef enum {
    PROF_BY_SITE,
    PROF_BY_NAME,    /* each run-time name of a site apart */
    PROF_BY_SECTION, /* each section that a site's blocks began in apart */
} ProfGroupBy;

/* Past this many rows, a site's further names share one, and so do a tree's further branches. */
enum {
    PROF_MOST_ROWS = 250000
};

typedef struct {
    int topic; /* a ProfTopic or an enum prof_kind */
    ProfScope scope;
    ProfGroupBy by;
    gboolean with_cpu, per_frame;
    gboolean with_blanks; /* rows for sites that have recorded nothing, if the scope is whole */
    gboolean all_frames;  /* and not only the slowest PROF_MOST_ROWS */
    gint64 budget_ns;     /* of a frame, or 0 */
} ProfQuestion;

gboolean prof_topic_can_group(int topic, ProfGroupBy by);
gboolean prof_topic_has_frame_figures(int topic);

/* NULL if it is cancelled, or the question has no answer. */
ProfReport *prof_report_ask(ProfCapture *capture, const ProfQuestion *question,
                            const ProfProgress *progress, GError **error);

/* The elements of an array. A row's `index` is its element's. */
ProfReport *prof_report_elements(ProfCapture *capture, const struct prof_point *array);

ProfReport *prof_report_ref(ProfReport *report);
void prof_report_unref(ProfReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfReport, prof_report_unref)

/* For those that make reports. */

ProfReport *prof_report_new(ProfCapture *capture);

/* A row of `size` bytes, with zeros behind its head. With no name of its own, it has its site's. */
gpointer prof_report_add_row(ProfReport *report, gsize size, ProfRow head);

/* For a report that is no tree, and has an order of its own. */
void prof_report_sort(ProfReport *report, GCompareDataFunc compare, gpointer data);

/* A copy that is valid UTF-8, and lasts as long as the report. */
const char *prof_report_keep(ProfReport *report, const char *text);

/* Each fills an empty report. */
typedef gboolean ProfAnswerFunc(ProfReport *report, const ProfQuestion *question,
                                const ProfProgress *progress, GError **error);
ProfAnswerFunc prof_answer_tallies, prof_answer_series, prof_answer_frames, prof_answer_threads,
    prof_answer_bookmarks, prof_answer_tree, prof_answer_explanation;
