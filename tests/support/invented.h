/* A seeded random capture, with a plain list of all that is in it to check the index against. */
#pragma once

#include "reader/model/capture.h"

enum {
    INVENTED_BEGIN_NS = 1000000
};

typedef struct {
    guint32 seed;
    guint n_tracks, n_sites;
    guint n_packets, most_run_records;
} InventedShape;

typedef struct {
    GByteArray *bytes;
    GPtrArray *tracks; /* for each, a GArray of its finished ProfSlice, in the order they ended */
    GArray *packets;   /* InventedPacket */
    guint64 n_blocks;
} Invented;

typedef struct {
    guint offset, size, n_blocks;
} InventedPacket;

/* Tracks have ids from 1. The capture is written to invented.prof. */
Invented *invented_new(InventedShape shape);
void invented_free(Invented *invented);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invented, invented_free)

void write_file(const char *path, const void *bytes, gsize size);
