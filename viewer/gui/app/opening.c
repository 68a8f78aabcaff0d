/* What a file opens on: a snapshot on what it was saved for, and a program with no marks on its
 * samples. */
#include "gui/app/capture-page-private.h"
#include "tables/why/why.h"

/* NULL if it was saved for something outside any frame. */
static gpointer find_offender(gpointer capture, const ProfProgress *progress G_GNUC_UNUSED,
                              GError **error G_GNUC_UNUSED)
{
    ProfFrame frame;
    if (!prof_capture_find_offending_frame(capture, &frame))
        return NULL;
    PROF_CAPTURE_LOCKED(capture);
    ProfPlace place = prof_frame_get_place(&frame, capture);
    return g_memdup2(&place, sizeof place);
}

static void show_offender(gpointer data, gpointer result, const GError *error)
{
    ProfCapturePage *self = data;
    g_autofree ProfPlace *place = result;
    ProfViewport *viewport = prof_stage_get_viewport(self->stages[0]);
    ProfCapture *capture = prof_viewport_get_capture(viewport);
    /* The user may have been quicker. */
    if (error || prof_viewport_can_step(viewport, FALSE))
        return;
    PROF_CAPTURE_LOCKED(capture);
    struct prof_overrun_note overrun = prof_capture_get_figures(capture).overrun;
    if (place)
        prof_viewport_choose_frame(viewport, place);
    else
        prof_viewport_fit(viewport, (ProfRange){overrun.begin_ns, overrun.end_ns}, TRUE);
}

void prof_capture_page_open(ProfCapturePage *self)
{
    static const ProfWork work = {find_offender, (GDestroyNotify)prof_capture_unref, g_free,
                                  show_offender};
    ProfCapture *capture = prof_session_get_capture(self->session);
    PROF_CAPTURE_LOCKED(capture);
    ProfFigures figures = prof_capture_get_figures(capture);
    if (figures.overrun.end_ns > figures.overrun.begin_ns)
        prof_busy_run(self->finding, &work, prof_capture_ref(capture));
    if (figures.n_blocks == 0 && prof_capture_has_lane(capture, PROF_LANE_SAMPLES))
        prof_pane_prefer_samples(self->pane);
}
