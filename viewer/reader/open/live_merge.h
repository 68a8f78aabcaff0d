/* Merges captures as they grow, into one spool that is indexed as it does. It belongs to the thread
 * that indexes the inputs. */
#pragma once

#include "reader/model/capture.h"

typedef struct ProfLiveMerge ProfLiveMerge;

/* Unless `has_other_clocks`, all inputs are of this machine, and keep their times. */
ProfLiveMerge *prof_live_merge_new(gboolean has_other_clocks, GError **error);
void prof_live_merge_free(ProfLiveMerge *merge);

ProfCapture *prof_live_merge_get_capture(ProfLiveMerge *merge);

/* The first gives the result its facts. Each is let go once it has ended. */
void prof_live_merge_add(ProfLiveMerge *merge, ProfCapture *input);

/* Takes in what is new in each. */
gboolean prof_live_merge_update(ProfLiveMerge *merge, GError **error);

/* Once all have ended. */
gboolean prof_live_merge_close(ProfLiveMerge *merge, GError **error);
