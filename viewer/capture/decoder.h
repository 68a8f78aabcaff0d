/* Decodes packets and runs into spans. Each thread that decodes has one of these. */
#pragma once

#include "capture/summary.h"
#include "format/run_reader.h"
#include "os/file.h"

/* A track's spans are kept apart by kind, since each kind is drawn in a place of its own. */
typedef enum {
    PROF_LANE_BLOCKS, /* and stalls */
    PROF_LANE_FRAMES,
    PROF_LANE_KINDS,
} ProfLaneKind;

/* What the last run held. Names are lent until the next packet is unpacked. */
typedef struct {
    ProfSpan *spans[PROF_LANE_KINDS];
    guint n_spans[PROF_LANE_KINDS];
    struct prof_run_contents contents;

    ZSTD_DCtx *context;
    guint8 *stored, *payload;
} ProfDecoder;

ProfDecoder *prof_decoder_new(void);
void prof_decoder_free(ProfDecoder *decoder);

/* These give a packet's payload. The cursor has failed if the packet is damaged or unreadable. */
struct prof_cursor prof_decoder_unpack(ProfDecoder *decoder, const struct prof_header *header,
                                       const guint8 *stored);
struct prof_cursor prof_decoder_read(ProfDecoder *decoder, const struct prof_file *file,
                                     guint64 offset);

/* Fills in the spans. What ended before `begin_ns` is left out, and what began before it is cut.
 * FALSE if the run is malformed. */
gboolean prof_decoder_decode(ProfDecoder *decoder, const struct prof_run *run, gint64 begin_ns);
