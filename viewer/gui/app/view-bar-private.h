/* What the view bar's files share. */
#pragma once

#include "gui/app/functions.h"
#include "gui/app/view-bar.h"

struct _ProfViewBar {
    GtkBox parent;
    GtkMenuButton *threads, *groups, *presets, *functions_button;
    ProfFunctions *functions;
    GtkWidget *thread_filter, *follow, *link;
    GtkLabel *selection;
    GMenu *groups_menu, *own_presets, *project_presets, *removals;

    GActionMap *actions;
    ProfPane *pane;
    ProfViewport *viewport;
    GSignalGroup *signals;
    GPtrArray *group_names; /* as the menu has them */
};

/* presets.c */
void prof_view_bar_add_preset_actions(ProfViewBar *self);
void prof_view_bar_list_groups(ProfViewBar *self);
void prof_view_bar_list_presets(ProfViewBar *self);
