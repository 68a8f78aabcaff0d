/* The words beside the timeline, which the window and the web page share. The caller holds the
 * capture's lock. */
#pragma once

#include "view/layout.h"

/* In a panel's header. `element` is the one of its arrays that is plotted. */
char *prof_panel_dup_title(const ProfPanel *panel, const ProfCapture *capture);
char *prof_panel_dup_note(const ProfPanel *panel, int element);

/* What a layout leaves out. */
char *prof_layout_dup_note(const ProfLayout *layout);

/* "600 frames · median 16.7 ms · p99 18.1 ms". */
char *prof_frames_dup_caption(ProfFrames frames);

/* "budget 25.0 ms". `wanted_ns` is the user's, or 0, as it is in the next. */
char *prof_budget_dup_caption(ProfCapture *capture, gint64 wanted_ns);

/* How a frame compares with the median and the budget, and what held it up. */
char *prof_frame_dup_verdict(ProfCapture *capture, ProfRange frame, gint64 wanted_ns);
