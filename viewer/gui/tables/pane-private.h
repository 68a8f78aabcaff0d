/* What the pane's three files share. */
#pragma once

#include "gui/tables/chips.h"
#include "gui/tables/pane.h"
#include "gui/tables/table.h"
#include "gui/widgets/busy.h"

enum {
    PROF_TOPIC_FLAME = PROF_TOPIC_EXPLANATION + 1,
    PROF_TOPIC_CHANGES,
};

struct _ProfPane {
    GtkBox parent;
    GtkMenuButton *more, *status, *options;
    GtkDropDown *groupings;
    GtkWidget *bottom_up, *budget, *filter, *flame_note;
    ProfChips *chips;
    GtkLabel *note;
    GtkStack *stack;
    ProfSheetTable *table, *elements;
    ProfFlameGraph *flame;
    ProfBusy *busy, *copying;
    GMenu *columns_menu;

    GActionMap *actions; /* lent */
    ProfViewport *viewport, *pair[2];
    GSignalGroup *signals;
    int topic;
    GStrv hidden_columns;
    ProfScope asked; /* the scope of the table, as far as it has been asked for */
    gint64 asked_budget_ns;
};

/* pane-rows.c: what choosing a row does. */
void prof_pane_on_chosen(ProfPane *self);
void prof_pane_on_activated(ProfPane *self);
void prof_pane_on_element_chosen(ProfPane *self);
void prof_pane_follow_selection(ProfPane *self);
const ProfRow *prof_pane_get_chosen(ProfPane *self);

/* pane-menus.c: statuses, columns and copying. */
void prof_pane_add_menu_actions(ProfPane *self);
void prof_pane_update_status_menu(ProfPane *self);
void prof_pane_update_columns_menu(ProfPane *self);
