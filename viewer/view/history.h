/* The views that the user can go back and forward to. */
#pragma once

#include "reader/query/pick.h"

typedef struct {
    double from_ns, visible_ns, scroll_y;
    ProfRange range;
    gboolean has_frame, has_selection;
    ProfPlace frame, selection;
} ProfStop;

/* All zeros is empty. */
typedef struct {
    GQueue back, forward;
    gint64 moved_us;
} ProfHistory;

void prof_history_clear(ProfHistory *history);

/* Before the view leaves `present`. The steps of one pan or zoom are no jumps, and count as one. */
void prof_history_leave(ProfHistory *history, const ProfStop *present, gboolean is_jump);

/* Swaps `present` for its neighbour. FALSE if it has none. */
gboolean prof_history_step(ProfHistory *history, ProfStop *present, gboolean is_forward);
