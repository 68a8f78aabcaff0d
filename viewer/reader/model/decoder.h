/* Decodes packets and runs into slices. Each thread that decodes has one of these. */
#pragma once

#include "format/run_reader.h"
#include "os/file.h"
#include "reader/model/summary.h"

/* A track's slices are kept apart by kind, since each kind is drawn in a place of its own. The
 * first kinds are those of enum prof_lane. */
typedef int ProfLaneKind;
enum {
    /* Events at depth 0, and each value that is in a block at that block's depth plus 1. */
    PROF_LANE_POINTS = PROF_TIMED_LANES,
    PROF_LANE_KINDS,
    /* What one track has of one value or counter. The series owns it, and not the track. */
    PROF_LANE_SERIES = PROF_LANE_KINDS,
};

typedef struct {
    guint64 key;
    guint32 descriptor;
} ProfSeriesKey;

enum {
    PROF_ALL_ELEMENTS = -1
};

/* What the last run held. Names are lent until the next packet is unpacked. */
typedef struct {
    ProfSlice *slices[PROF_LANE_KINDS];
    guint n_slices[PROF_LANE_KINDS];
    struct prof_run_contents contents;

    ZSTD_DCtx *context;
    guint8 *stored, *payload;
    int code; /* of the last read: a negative errno, or 0 if the file gave its bytes */
} ProfDecoder;

ProfDecoder *prof_decoder_new(void);
void prof_decoder_free(ProfDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfDecoder, prof_decoder_free)

/* These give a packet's payload. The cursor has failed if the packet is damaged or unreadable. */
struct prof_cursor prof_decoder_unpack(ProfDecoder *decoder, const struct prof_header *header,
                                       const guint8 *stored);
struct prof_cursor prof_decoder_read(ProfDecoder *decoder, const struct prof_file *file,
                                     guint64 offset);

/* Reads a packet, and finds a track's run in it, of which it has at most one. */
gboolean prof_decoder_find_run(ProfDecoder *decoder, const struct prof_file *file, guint64 offset,
                               guint32 track, struct prof_run *run);

/* Fills in the slices. What ended before `begin_ns` is left out, and what began before it is cut.
 * FALSE if the run is malformed. */
gboolean prof_decoder_decode(ProfDecoder *decoder, const struct prof_run *run, gint64 begin_ns);

/* An interval as a slice, in the row where it is drawn. */
ProfSlice prof_slice_of_block(const struct prof_block *block, gint64 cutoff_ns);

/* An event or a text value as a slice. */
ProfSlice prof_slice_of_instant(const struct prof_point *point);

/* A value as a slice: a sample of a plot, or for a text an instant with that name. An array stands
 * for one of its elements, or for the range of them all. */
ProfSlice prof_slice_of_value(const struct prof_point *point, int element);
