/* The timeline widget: it draws the threads, scrolls, and describes what is under the pointer. */
#pragma once

#include "gui/timeline/viewport.h"
#include "gui/widgets/card.h"

#define PROF_TYPE_TIMELINE prof_timeline_get_type()
G_DECLARE_FINAL_TYPE(ProfTimeline, prof_timeline, PROF, TIMELINE, GtkWidget)

/* Once, before it is shown. The card is lent for the widget's life. */
void prof_timeline_bind(ProfTimeline *self, ProfViewport *viewport, ProfCard *card);

/* Where a key acts: at the pointer or, if that is elsewhere, at the selection or the middle. */
double prof_timeline_get_aim(ProfTimeline *self);
