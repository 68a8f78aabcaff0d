/* Turns the pointer on a timeline into zooms, pans, ranges, picks and changes of its layout. */
#pragma once

#include "draw/timeline.h"
#include "gui/timeline/viewport.h"

enum {
    PROF_NOTCH_PIXELS = 60
};

typedef struct {
    GtkWidget *widget;
    ProfViewport *viewport; /* lent, and set before the widget is shown */
    GtkWidget *menu;        /* of a panel */

    gboolean has_pointer;
    double pointer_x, pointer_y;

    enum {
        PROF_NO_DRAG,
        PROF_PRESSED,
        PROF_PANNING,
        PROF_FRAMING, /* a stretch to zoom to */
        PROF_RANGING,
        PROF_REORDERING,
    } drag;
    gboolean is_panning_time;
    double from_x, from_y, dragged_x, dragged_y;
    gint64 anchor_ns;      /* the edge of the range that stays */
    gconstpointer carried; /* the owner of the panel that is being moved */
    double pinch_scale;
} ProfGestures;

/* They last as long as the widget. `on_hover` is called with it when the pointer has moved. */
void prof_gestures_attach(ProfGestures *self, GtkWidget *widget, GCallback on_hover);
void prof_gestures_clear(ProfGestures *self);

/* What a drag that is under way would do. */
void prof_gestures_draw(const ProfGestures *self, ProfScene *scene);

/* Makes a panel's threads the only ones that figures are for or, with `toggles`, adds or removes
 * them. */
void prof_choose_panel(ProfViewport *viewport, const ProfPanel *panel, gboolean toggles);
