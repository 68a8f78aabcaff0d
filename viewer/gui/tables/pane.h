/* The pane under the timeline: one table at a time, or the flame graph, for the viewport's scope.
 */
#pragma once

#include "gui/tables/flame-graph.h"
#include "gui/timeline/viewport.h"

#define PROF_TYPE_PANE prof_pane_get_type()
G_DECLARE_FINAL_TYPE(ProfPane, prof_pane, PROF, PANE, GtkBox)

/* Once, before it is shown. */
void prof_pane_add_actions(ProfPane *self, GActionMap *actions);

void prof_pane_set_viewport(ProfPane *self, ProfViewport *viewport);

/* The two whose changes it can show. `second` is NULL when there is no comparison. */
void prof_pane_set_pair(ProfPane *self, ProfViewport *first, ProfViewport *second);

/* Titles, in every table. The first lends them. */
GStrv prof_pane_get_hidden_columns(ProfPane *self);
void prof_pane_set_hidden_columns(ProfPane *self, GStrv titles);

/* NULL unless it is shown. */
ProfFlameGraph *prof_pane_get_flame_graph(ProfPane *self);

/* Shows the samples in place of the blocks, for this capture only. */
void prof_pane_prefer_samples(ProfPane *self);
