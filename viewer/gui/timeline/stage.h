/* One capture's strip and timeline. A comparison has two. */
#pragma once

#include "gui/timeline/timeline.h"
#include "gui/widgets/card.h"

#define PROF_TYPE_STAGE prof_stage_get_type()
G_DECLARE_FINAL_TYPE(ProfStage, prof_stage, PROF, STAGE, GtkBox)

/* The card is lent for the widget's life. */
ProfStage *prof_stage_new(ProfSession *session, ProfCard *card);

ProfViewport *prof_stage_get_viewport(ProfStage *self);
ProfTimeline *prof_stage_get_timeline(ProfStage *self);

/* A line that tells the two of a comparison apart, or NULL. */
void prof_stage_set_title(ProfStage *self, const char *title, gboolean is_active);
