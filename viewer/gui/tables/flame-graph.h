/* The flame graph. A click chooses a branch, and a double click or Enter widens it. */
#pragma once

#include "draw/flame.h"

#include <gtk/gtk.h>

/* Signal: "chosen", when the user has chosen another branch, or none. */
#define PROF_TYPE_FLAME_GRAPH prof_flame_graph_get_type()
G_DECLARE_FINAL_TYPE(ProfFlameGraph, prof_flame_graph, PROF, FLAME_GRAPH, GtkWidget)

/* Takes it over. It may be NULL. What is chosen and widened stays, by its key. */
void prof_flame_graph_set_flame(ProfFlameGraph *self, ProfFlame *flame);
const ProfFlame *prof_flame_graph_get_flame(ProfFlameGraph *self);
const ProfFlameView *prof_flame_graph_get_view(ProfFlameGraph *self);

void prof_flame_graph_set_filter(ProfFlameGraph *self, const char *text);
void prof_flame_graph_unchoose(ProfFlameGraph *self);
