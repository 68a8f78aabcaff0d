/* What the viewport's three files share. */
#pragma once

#include "gui/timeline/viewport.h"
#include "view/history.h"

struct _ProfViewport {
    GObject parent;
    ProfSession *session;
    ProfCapture *capture;
    guint64 seen_generation;
    ProfView view; /* it owns the layout and the scope, and has a reference to the search */
    enum {
        STILL,
        FOLLOWING,
        FITTING_ALL
    } motion; /* as the capture grows */
    ProfHistory history;

    ProfPick frame;
    guint32 site;
    const ProfCall *call;
    gconstpointer owner;
};

/* Where the program made a wait that is picked. Else NULL. */
const ProfCall *prof_viewport_find_call(ProfViewport *self, const ProfPick *pick);

/* Before the view moves: notes where it is, and holds it still from now on. */
void prof_viewport_leave(ProfViewport *self, gboolean is_jump);
