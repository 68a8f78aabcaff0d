/* The table of bookmarks. A row's key is its bookmark's id. */
#include "reader/model/bookmarks.h"

#include "tables/report.h"

typedef struct {
    ProfRow row;
    gint64 time_ns;
    const char *color;
} Row;

gboolean prof_answer_bookmarks(ProfReport *report, const ProfQuestion *question,
                               const ProfProgress *progress G_GNUC_UNUSED,
                               GError **error G_GNUC_UNUSED)
{
    PROF_CAPTURE_LOCKED(report->capture);
    for (guint i = 0; i < prof_capture_get_bookmarks(report->capture)->len; i++) {
        const ProfBookmark *bookmark = prof_capture_get_bookmarks(report->capture)->pdata[i];
        if (!prof_range_touches(question->scope.range, bookmark->time_ns, bookmark->time_ns))
            continue;
        Row *row = prof_report_add_row(
            report, sizeof *row,
            (ProfRow){bookmark->id, .name = prof_report_keep(report, bookmark->note)});
        g_autofree char *color = g_strdup_printf("#%06x", bookmark->color);
        row->color = prof_report_keep(report, color);
        row->time_ns = MAX(bookmark->time_ns, prof_capture_get_begin_ns(report->capture)) -
                       prof_capture_get_origin_ns(report->capture);
    }
    PROF_SHEET_ADD(&report->sheet, {PROF_WORDS("Note", "note", ProfRow, name)},
                   {PROF_INTEGER("At", "time_ns", Row, time_ns, MOMENT), .is_rising = TRUE},
                   {PROF_WORDS(NULL, "color", Row, color)});
    return TRUE;
}
