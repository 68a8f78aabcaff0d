/* The view of a session that the overview, the timeline and the table share. */
#pragma once

#include "draw/scene.h"
#include "gui/session.h"

#include <gtk/gtk.h>

/* A press that moves less than this is a click. */
#define PROF_DRAG_THRESHOLD 4
#define PROF_ZOOM_PER_NOTCH 1.4

/* Signals: "changed", when the view or the capture under it has; "selected", when the selection
 * has; "reveal", when another series has been chosen, which should come into view. */
#define PROF_TYPE_VIEWPORT prof_viewport_get_type()
G_DECLARE_FINAL_TYPE(ProfViewport, prof_viewport, PROF, VIEWPORT, GObject)

ProfViewport *prof_viewport_new(ProfSession *session);

ProfCapture *prof_viewport_get_capture(ProfViewport *self);
const ProfView *prof_viewport_get_view(ProfViewport *self);

/* For the timeline, as it is laid out and scrolled. This is not a change of view. */
void prof_viewport_set_frame(ProfViewport *self, double width, double height, double scroll_y);

/* Each of these stops following. */
void prof_viewport_zoom(ProfViewport *self, double factor, double around_x);
void prof_viewport_pan(ProfViewport *self, double dx);
void prof_viewport_fit(ProfViewport *self, ProfRange range);
void prof_viewport_fit_all(ProfViewport *self);
void prof_viewport_fit_selection(ProfViewport *self);

/* NULL selects nothing. Selecting something stops following, or it would scroll away. */
void prof_viewport_select(ProfViewport *self, const ProfPick *pick);

/* As ProfView has them. */
void prof_viewport_highlight(ProfViewport *self, guint32 descriptor, const ProfSeries *series,
                             int element);

gboolean prof_viewport_get_following(ProfViewport *self);
void prof_viewport_set_following(ProfViewport *self, gboolean following);

/* Draws a widget with `draw`, in the desktop's style. Where decoding would take too long, it
 * shows summaries and has the widget drawn again. */
void prof_viewport_snapshot(ProfViewport *self, GtkWidget *widget, GtkSnapshot *snapshot,
                            const ProfView *view, void (*draw)(ProfScene *scene, gpointer widget));
