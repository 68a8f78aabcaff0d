/* A copy of the descriptors in the mapping, for whoever finds it after a death. Used under the
 * descriptor table's lock. */
#pragma once

#include "format/notes.h"

/* The mapping is open. A later copy of a descriptor replaces an earlier. */
void prof_descriptor_log_add(const struct prof_descriptor *descriptor);

void prof_descriptor_log_forget(void);
