/* The timeline widget: it draws the threads, and turns the pointer into zooms, pans and picks. */
#pragma once

#include "gui/card.h"
#include "gui/viewport.h"

#define PROF_TYPE_TIMELINE prof_timeline_get_type()
G_DECLARE_FINAL_TYPE(ProfTimeline, prof_timeline, PROF, TIMELINE, GtkWidget)

/* Once, before it is shown. The card is lent for the widget's life. */
void prof_timeline_bind(ProfTimeline *self, ProfViewport *viewport, ProfCard *card);

/* Zooms at the pointer or, if that is elsewhere, at the selection or the middle. */
void prof_timeline_zoom(ProfTimeline *self, double factor);

void prof_timeline_scroll(ProfTimeline *self, double dy);
