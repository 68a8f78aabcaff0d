/* A card of facts. The one that follows the pointer is a child of an overlay. */
#pragma once

#include "reader/query/facts.h"

#include <gtk/gtk.h>

#define PROF_TYPE_CARD prof_card_get_type()
G_DECLARE_FINAL_TYPE(ProfCard, prof_card, PROF, CARD, GtkBox)

void prof_card_fill(ProfCard *self, const ProfFacts *facts);

/* Shows the card beside a point of `widget`, or hides it if the pick is NULL or not set. */
void prof_card_show(ProfCard *self, ProfCapture *capture, const ProfPick *pick, GtkWidget *widget,
                    double x, double y);
