/* Memory straight from the system: zeroed, costing only the pages touched, and safe to ask for in
 * a signal handler. Both kinds are NULL on failure. */
#pragma once

#include "os/file.h"

void *prof_memory_new(size_t size);
void prof_memory_free(void *memory, size_t size);

/* Maps reserved pages of a file, or plain memory if `file` is NULL, and faults them in. The
 * mapping keeps the file's lock alive. A forked child does not inherit it. */
void *prof_memory_map(const struct prof_file *file, uint64_t offset, size_t size);
