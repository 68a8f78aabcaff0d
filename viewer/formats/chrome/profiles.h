/* Writes a capture's samples as V8 would: a profile for each thread, in chunks. */
#pragma once

#include "formats/json.h"

/* The ids by which an export knows a track. */
typedef struct {
    guint64 process, thread;
} ProfChromeIds;

/* Adds events to a list. `ids` has, by track id, something that begins with those. */
gboolean prof_chrome_write_profiles(ProfCapture *capture, yajl_gen json, GHashTable *ids,
                                    const ProfProgress *progress, GError **error);
