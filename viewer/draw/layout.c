#include "draw/layout.h"

#include <math.h>

enum {
    GAP = 4,
    CPU_HEIGHT = 7,
    MARKER_HEIGHT = 16,
    PLOT_HEIGHT = 52,
    /* Hundreds of spans can be open at once. Their rows get thinner, down to a line. */
    MOST_SPANS_HEIGHT = 12 * PROF_ROW_HEIGHT,
};

ProfBand prof_layout_frames(const ProfCapture *capture)
{
    return (ProfBand){capture->frame_track,
                      NULL,
                      PROF_LANE_FRAMES,
                      PROF_RULER_HEIGHT + GAP,
                      PROF_ROW_HEIGHT,
                      1,
                      NULL,
                      0};
}

double prof_layout_top(const ProfCapture *capture)
{
    return PROF_RULER_HEIGHT + (capture->frame_track ? PROF_ROW_HEIGHT + 2 * GAP - 1 : 0);
}

static void add_band(ProfPanel *panel, ProfLaneKind lane, guint n_rows, double row_height)
{
    if (n_rows == 0)
        return;
    panel->bands[panel->n_bands++] =
        (ProfBand){panel->track, panel->series, lane,          panel->y + panel->height,
                   row_height,   n_rows,        panel->folded, panel->n_folded};
    panel->height += n_rows * row_height;
}

static void add_track_bands(ProfPanel *panel)
{
    guint n_rows[PROF_LANE_KINDS];
    gboolean has_events = panel->track->n_events > 0;
    memcpy(n_rows, panel->track->n_rows, sizeof n_rows);
    for (guint i = 0; i < panel->n_folded; i++) {
        has_events |= panel->folded[i]->n_events > 0;
        for (int lane = 0; lane < PROF_LANE_KINDS; lane++)
            n_rows[lane] = MAX(n_rows[lane], panel->folded[i]->n_rows[lane]);
    }
    add_band(panel, PROF_LANE_CPU, n_rows[PROF_LANE_CPU] > 0 && panel->n_folded == 0, CPU_HEIGHT);
    add_band(panel, PROF_LANE_SECTIONS, n_rows[PROF_LANE_SECTIONS], PROF_ROW_HEIGHT);
    add_band(panel, PROF_LANE_POINTS, has_events, MARKER_HEIGHT);
    /* The shared track's only blocks are stalls. */
    add_band(panel, PROF_LANE_BLOCKS, n_rows[PROF_LANE_BLOCKS], PROF_ROW_HEIGHT);
    add_band(panel, PROF_LANE_GIVEN, n_rows[PROF_LANE_GIVEN], PROF_ROW_HEIGHT);
    double span_height = floor((double)MOST_SPANS_HEIGHT / MAX(n_rows[PROF_LANE_SPANS], 1));
    add_band(panel, PROF_LANE_SPANS, n_rows[PROF_LANE_SPANS],
             CLAMP(span_height, 2, PROF_ROW_HEIGHT));
}

gboolean prof_layout_next(ProfLayout *layout, ProfCapture *capture)
{
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    const GPtrArray *series = prof_capture_get_series(capture);
    ProfPanel *panel = &layout->panel;
    double y = layout->index > 0 ? panel->y + panel->height : prof_layout_top(capture);
    while (layout->index < tracks->len + series->len) {
        guint index = layout->index++;
        *panel = (ProfPanel){.y = y, .height = PROF_HEADER_HEIGHT + GAP};
        if (index < tracks->len) {
            panel->track = tracks->pdata[index];
            panel->folded = (ProfTrack **)tracks->pdata + index + 1;
            panel->n_folded = panel->track->n_folded - 1;
            layout->index += panel->n_folded;
            add_track_bands(panel);
        } else {
            panel->series = series->pdata[index - tracks->len];
            gboolean is_text = panel->series->stats.last->point.type == PROF_TYPE_TEXT;
            add_band(panel, PROF_LANE_SERIES, 1, is_text ? MARKER_HEIGHT : PLOT_HEIGHT);
        }
        panel->height += GAP;
        if (panel->n_bands > 0)
            return TRUE;
    }
    *panel = (ProfPanel){.y = y};
    return FALSE;
}

double prof_layout_height(ProfCapture *capture)
{
    ProfLayout layout = {0};
    while (prof_layout_next(&layout, capture)) {
    }
    return MAX(layout.panel.y, prof_layout_top(capture));
}
