/* Keeps a capture's index in its index cache, so that the next reader of the same file need not
 * make it.
 */
#pragma once

#include "reader/model/capture-private.h"

/* Stands for the file as it is now, and for the source that this reader was built from. */
guint64 prof_index_key(const ProfCapture *capture);

/* All of the file has been indexed. It does nothing without an index cache, or if that is full. */
void prof_index_store(ProfCapture *capture, guint64 key);

/* Nothing has been indexed yet. FALSE if no sound index was kept. */
gboolean prof_index_restore(ProfCapture *capture, guint64 key);
