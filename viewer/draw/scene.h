/* Everything that one drawing needs. The capture is locked throughout. */
#pragma once

#include "draw/layout.h"
#include "draw/painter.h"
#include "draw/view.h"

typedef struct {
    cairo_t *cr;
    ProfPainter *painter;
    ProfCapture *capture;
    const ProfView *view;
    gint64 budget_us;  /* for decoding, or PROF_NO_BUDGET */
    gboolean is_rough; /* set if drawing again would show more */
} ProfScene;

static inline double prof_scene_x(const ProfScene *scene, gint64 time_ns)
{
    return prof_view_x(scene->view, scene->capture, time_ns);
}

/* The same, but no further outside the view than cairo's coordinates can go. */
static inline double prof_scene_near_x(const ProfScene *scene, gint64 time_ns)
{
    double x = prof_scene_x(scene, time_ns);
    return prof_painter_snap(scene->painter, CLAMP(x, -8, scene->view->width + 8));
}

/* Queries a band for what the view shows. */
static inline void prof_scene_query(ProfScene *scene, const ProfBand *band, ProfSpanFunc *func,
                                    gpointer data)
{
    const ProfView *view = scene->view;
    ProfQuery query = {
        .range = prof_view_range(view, scene->capture, 0, view->width),
        .pixel_ns = view->span_ns / view->width / scene->painter->scale,
        .wanted = band->series ? PROF_NO_DESCRIPTOR : view->highlight,
        .element = prof_view_element_of(view, band->series),
        .budget_us = scene->budget_us,
    };
    if (band->series)
        prof_capture_query_series(scene->capture, band->series, &query, func, data);
    else
        prof_capture_query(scene->capture, band->track, band->lane, &query, func, data);
    for (guint i = 0; i < band->n_folded; i++)
        prof_capture_query(scene->capture, band->folded[i], band->lane, &query, func, data);
    scene->budget_us = query.budget_us;
    scene->is_rough |= query.is_rough;
}
