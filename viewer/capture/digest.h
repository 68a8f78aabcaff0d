/* What the index keeps of records packets. Digesting needs nothing but the packet, so any number
 * of threads can do it at once. Applying is quick, and is done in the order of the file. */
#pragma once

#include "capture/capture.h"

/* One thread's tools, and the statistics of all that it has digested since they were applied. */
typedef struct {
    ProfDecoder *decoder;
    ProfFolder *folder;
    GPtrArray *stats; /* by descriptor id, or NULL */
    GArray *touched;  /* the ids that have stats */
} ProfDigester;

void prof_digester_init(ProfDigester *digester);
void prof_digester_clear(ProfDigester *digester);

/* All zeros is empty. */
typedef struct {
    GArray *runs;
    guint64 n_blocks; /* in the runs that could be read, as a header counts them */
    gboolean is_damaged;
} ProfDigest;

/* `stored` is what follows the header. */
ProfDigest prof_digester_digest(ProfDigester *digester, const struct prof_header *header,
                                const guint8 *stored, guint64 offset, gint64 cutoff_ns);

/* These two hand their contents over to the capture, which is locked. */
void prof_digest_apply(ProfDigest *digest, ProfCapture *capture);
void prof_digester_apply(ProfDigester *digester, ProfCapture *capture);

void prof_digest_clear(ProfDigest *digest);

/* Widens the capture's time range to take in a moment. */
void prof_capture_reach(ProfCapture *capture, gint64 time_ns);
