/* Lets a widget be drawn by viewer/draw, in the desktop's style. */
#pragma once

#include "draw/painter.h"

#include <adwaita.h>

/* Pixels of our own: a cairo node would be recorded, and replayed at every hover. */
typedef struct {
    cairo_t *cr;
    ProfPainter *painter;
    int width, height;
} ProfCanvas;

/* FALSE if the widget has no room. It is drawn again when the style changes. */
gboolean prof_canvas_begin(ProfCanvas *canvas, GtkWidget *widget);
void prof_canvas_end(ProfCanvas *canvas, GtkSnapshot *snapshot);

/* The widget's own, in the present style. */
ProfPainter *prof_get_painter(GtkWidget *widget);

/* A small square of one colour, or nothing for PROF_NO_COLOR. */
#define PROF_NO_COLOR G_MAXUINT32
GtkWidget *prof_swatch_new(void);
void prof_swatch_set(GtkWidget *swatch, guint32 color);
