/* The one pass over a capture's packets, on all cores. A file and a live spool are read alike. */
#pragma once

#include "reader/model/capture-private.h"

typedef struct ProfIndexer ProfIndexer;

/* The file has a preamble. The indexer belongs to one thread. */
ProfIndexer *prof_indexer_new(ProfCapture *capture);
void prof_indexer_free(ProfIndexer *indexer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfIndexer, prof_indexer_free)

/* Indexes a few megabytes of the file's first `size_bytes`. Returns 1 if it got further, 0 if no
 * whole packet is left, or -1 if the file cannot be read. */
int prof_indexer_step(ProfIndexer *indexer, guint64 size_bytes, GError **error);

/* No more will come: a capture that has not been closed is cut. */
void prof_indexer_finish(ProfIndexer *indexer);
