/* The form in which captures and mappings are fuzzed. Almost any change to a real capture only
 * breaks a checksum, and almost any change to a real mapping lands in unused space. So an input is
 * a list of parts, with a separator after each, and a part is one of:
 *
 *     a packet's kind, as a byte; its payload, uncompressed
 *     PART_COLUMN; a tag, as a byte; that column of a run, which goes in front of the next payload
 *     PART_STRETCH; a u32 offset in the mapping; the bytes there
 *
 * The rest of the mapping is zeros, and it ends where its furthest stretch does. */
#pragma once

#include "format/run.h"

#include <glib.h>

enum {
    PART_STRETCH = 0,
    PART_COLUMN = 255,
    PART_OFFSET_LIMIT = 16 << 20,
};

void parts_add_packet(GByteArray *input, guint8 kind, struct prof_bytes payload);
void parts_add_column(GByteArray *input, guint8 tag, struct prof_bytes column);
void parts_add_stretch(GByteArray *input, guint32 offset, const guint8 *bytes, gsize size);

/* These make a new file from the parts of one sort. `writer` is for the preamble. */
void parts_write_capture(const guint8 *input, gsize size, guint32 writer, const char *path);
void parts_write_mapping(const guint8 *input, gsize size, const char *path);

/* Makes a new file of the input as it stands. */
void parts_write_raw(const guint8 *input, gsize size, const char *path);
