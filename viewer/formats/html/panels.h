/* How a page knows the parts of a layout. The caller holds the capture's lock. */
#pragma once

#include "formats/json.h"
#include "view/layout.h"

/* Of the panel that shows a series or, if that is NULL, begins with a track. */
ProfWords prof_page_key(const ProfTrack *track, const ProfSeries *series);

/* "KEY/LANE/DEPTH". */
ProfWords prof_page_row_id(ProfWords key, ProfLane lane, guint depth);

/* By track id: the first track of the panel that draws it. */
GHashTable *prof_page_dup_first_tracks(ProfCapture *capture);

/* "" if the capture has no such row. */
ProfWords prof_page_row_of_place(ProfCapture *capture, GHashTable *first_tracks,
                                 const ProfPlace *place);

/* How the page is to write numbers of that style. */
const char *prof_page_name_style(ProfStyle style);

/* An object, with its bands. */
void prof_page_add_panel(yajl_gen json, const ProfCapture *capture, const ProfPanel *panel);
