/* Decodes packets and runs into slices. Each thread that decodes has one of these. */
#pragma once

#include "format/run_reader.h"
#include "os/file.h"
#include "reader/model/lane.h"
#include "reader/model/summary.h"

typedef struct {
    guint64 key;
    guint32 descriptor;
} ProfSeriesKey;

enum {
    PROF_ALL_ELEMENTS = -1
};

/* What the last run held. Names are lent until the next packet is unpacked. */
typedef struct {
    ProfSlice slices[PROF_LANES][PROF_RUN_MAX_RECORDS];
    guint n_slices[PROF_LANES];
    struct prof_run_contents contents;

    ZSTD_DCtx *context;
    guint8 stored[PROF_PACKET_MAX_BYTES], payload[PROF_PAYLOAD_MAX_BYTES];
    int code; /* of the last read: a negative errno, or 0 if the file gave its bytes */
} ProfDecoder;

ProfDecoder *prof_decoder_new(void);
void prof_decoder_free(ProfDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfDecoder, prof_decoder_free)

/* These give a packet's payload. It has failed if the packet is damaged or unreadable. */
struct prof_bytes prof_decoder_unpack(ProfDecoder *decoder, const struct prof_header *header,
                                      const guint8 *stored);
struct prof_bytes prof_decoder_read(ProfDecoder *decoder, const struct prof_file *file,
                                    guint64 offset);

/* Reads a packet, and finds a track's run in it, of which it has at most one. */
gboolean prof_decoder_find_run(ProfDecoder *decoder, const struct prof_file *file, guint64 offset,
                               guint32 track, struct prof_run *run);

/* Fills in the slices. What ended before `begin_ns` is left out, and what began before it is cut.
 * FALSE if the run is malformed. */
gboolean prof_decoder_decode(ProfDecoder *decoder, const struct prof_run *run, gint64 begin_ns);

/* An interval as a slice, in the row where it is drawn. */
ProfSlice prof_slice_of_block(const struct prof_block *block, gint64 cutoff_ns);

/* A general record as a slice. A mark's `longest_ns` is its rank. */
ProfSlice prof_slice_of_general(const struct prof_placed_general *placed, gint64 cutoff_ns);

/* An event or a value as a slice that takes no time. */
ProfSlice prof_slice_of_instant(const struct prof_point *point);

/* A value as a slice: a sample of a plot, or for a text an instant with that name. An array stands
 * for one of its elements, or for the range of them all. */
ProfSlice prof_slice_of_value(const struct prof_point *point, int element);
