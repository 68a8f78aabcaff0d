#include "draw/scene.h"

static ProfQuery begin_query(const ProfScene *scene, const ProfBand *band)
{
    const ProfView *view = scene->view;
    return (ProfQuery){
        .range = prof_view_range(view, scene->capture, 0, view->width),
        .pixel_ns = view->visible_ns / view->width / scene->painter->scale,
        .wanted = band->series ? PROF_NO_DESCRIPTOR : prof_view_get_highlight(view),
        .element = prof_view_element_of(view, band->series),
        .budget_us = scene->budget_us,
        .first_depth = band->first_depth,
        .end_depth = band->end_depth,
    };
}

static void end_query(ProfScene *scene, const ProfQuery *query)
{
    scene->budget_us = query->budget_us;
    scene->is_rough |= query->is_rough;
}

void prof_scene_query(ProfScene *scene, const ProfBand *band, ProfSliceFunc *func, gpointer data)
{
    ProfQuery query = begin_query(scene, band);
    if (band->series)
        prof_capture_query_series(scene->capture, band->series, &query, func, data);
    else
        prof_capture_query(scene->capture, band->track, band->lane, &query, func, data);
    for (guint i = 0; i < band->n_folded; i++)
        prof_capture_query(scene->capture, band->folded[i], band->lane, &query, func, data);
    end_query(scene, &query);
}

typedef struct {
    ProfSliceFunc *func;
    gpointer data;
} Receiver;

static void pass_as_wanted(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED,
                           gpointer receiver)
{
    ((Receiver *)receiver)->func(slice, TRUE, ((Receiver *)receiver)->data);
}

void prof_scene_query_matches(ProfScene *scene, const ProfBand *band, ProfSliceFunc *func,
                              gpointer data)
{
    ProfSearch *search = scene->view->search;
    if (!search)
        return;
    ProfQuery query = begin_query(scene, band);
    Receiver receiver = {func, data};
    if (band->series) {
        GHashTableIter pyramids;
        g_hash_table_iter_init(&pyramids, band->series->pyramids);
        for (gpointer pyramid; g_hash_table_iter_next(&pyramids, NULL, &pyramid);)
            prof_search_query(search, pyramid, &query, pass_as_wanted, &receiver);
    } else {
        prof_search_query(search, &band->track->pyramids[band->lane], &query, pass_as_wanted,
                          &receiver);
    }
    for (guint i = 0; i < band->n_folded; i++)
        prof_search_query(search, &band->folded[i]->pyramids[band->lane], &query, pass_as_wanted,
                          &receiver);
    end_query(scene, &query);
}
