/* What a page says of a capture as a whole. */
#pragma once

#include "formats/json.h"
#include "reader/model/capture.h"

/* Adds to the object that is open. `budget_ns` is the user's, or 0. */
void prof_page_add_summary(yajl_gen json, ProfCapture *capture, gint64 budget_ns);

/* The part of that which the timeline needs: its extent, its frames and its pauses. The caller
 * holds the lock. */
void prof_page_add_extent(yajl_gen json, ProfCapture *capture, gint64 budget_ns);
