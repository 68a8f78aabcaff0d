/* The strip of frame times. A click goes to a frame, and a drag moves the timeline. */
#pragma once

#include "gui/timeline/viewport.h"
#include "gui/widgets/card.h"

#define PROF_TYPE_OVERVIEW prof_overview_get_type()
G_DECLARE_FINAL_TYPE(ProfOverview, prof_overview, PROF, OVERVIEW, GtkWidget)

/* Once, before it is shown. The card is lent for the widget's life. */
void prof_overview_bind(ProfOverview *self, ProfViewport *viewport, ProfCard *card);
