/* Each thing costs what the index takes for it, when it is first met. A bitmap of hashes says which
 * have been met, so the census itself needs little memory. */
#include "reader/index/census.h"

#include "reader/model/decoder.h"
#include "reader/model/stats.h"

#include <xxhash.h>

enum {
    HASH_BITS = 28,
    /* So many open blocks count as one thing. */
    LEVELS_PER_THING = 16,
    BUCKETS_PER_DOUBLING = 64,
};

typedef enum {
    SITE,
    TEXT,
    TRACK,
    LANE,
    SERIES,
    SERIES_LANE,
    OPEN_LEVELS,
    OPEN_INTERVAL,
    THINGS,
} Thing;

/* As measured, and rounded down. */
static const guint32 thing_bytes[THINGS] = {
    [SITE] = 150,
    [TEXT] = 24,
    [TRACK] = 700,
    [LANE] = 350,
    [SERIES] = 450,
    [SERIES_LANE] = 400,
    [OPEN_LEVELS] = LEVELS_PER_THING * sizeof(ProfSlice),
    [OPEN_INTERVAL] = 120,
};

/* The width of a site's histogram, in doublings, which it has once it has many blocks. */
typedef struct {
    guint16 count;
    guint8 least, most;
} Spread;

typedef struct {
    guint8 *met;
    Spread *spreads; /* by site */
    guint64 need_bytes;
} Census;

static void meet(Census *census, Thing thing, guint64 first, guint64 second, gsize more_bytes)
{
    const guint64 identity[] = {thing, first, second};
    guint64 hash = XXH3_64bits(identity, sizeof identity) >> (64 - HASH_BITS);
    if (!(census->met[hash / 8] & 1 << hash % 8))
        census->need_bytes += thing_bytes[thing] + more_bytes;
    census->met[hash / 8] |= 1 << hash % 8;
}

static void meet_text(Census *census, const char *text)
{
    gsize length = strlen(text);
    if (length > 0)
        meet(census, TEXT, XXH3_64bits(text, length), 0, length);
}

static gsize size_of_name(const char *name)
{
    return name ? strlen(name) : 0;
}

static guint64 size_of_histogram(Spread spread)
{
    return spread.count > PROF_STATS_FEW && spread.most > spread.least
               ? (guint64)(spread.most - spread.least - 1) * BUCKETS_PER_DOUBLING * sizeof(guint64)
               : 0;
}

static void meet_block(Census *census, guint32 track, const struct prof_block *block)
{
    if (block->is_open) {
        meet(census, OPEN_INTERVAL, track, (guint64)block->depth << 8 | block->lane,
             size_of_name(block->name));
        return;
    }
    Spread *spread = &census->spreads[block->descriptor], before = *spread;
    guint8 doubling = (guint8)(prof_stats_bucket((guint64)(block->end_ns - block->begin_ns)) /
                               BUCKETS_PER_DOUBLING);
    *spread =
        (Spread){MIN(before.count, PROF_STATS_FEW) + 1,
                 before.count ? MIN(before.least, doubling) : doubling, MAX(before.most, doubling)};
    census->need_bytes += size_of_histogram(*spread) - size_of_histogram(before);
    if (before.count == 0)
        meet(census, SITE, block->descriptor, 0, 0);
}

static void meet_run(Census *census, const struct prof_run_contents *contents)
{
    guint32 track = contents->track.id, lanes = 0;
    for (guint32 i = 0; i < contents->n_blocks; i++) {
        meet_block(census, track, &contents->blocks[i]);
        lanes |= (guint32)!contents->blocks[i].is_open << contents->blocks[i].lane;
    }
    for (guint32 i = 0; i < contents->n_points; i++) {
        const struct prof_point *point = &contents->points[i].point;
        if (point->kind == PROF_KIND_EVENT) {
            lanes |= 1U << PROF_LANE_POINTS;
            continue;
        }
        meet(census, SERIES, point->key, point->descriptor, point->size_bytes);
        meet(census, SERIES_LANE, point->key, (guint64)track << 32 | point->descriptor, 0);
    }
    for (guint32 i = 0; i < contents->n_generals; i++)
        lanes |= 1U << contents->generals[i].lane;
    for (guint32 depth = LEVELS_PER_THING; depth <= contents->n_open; depth += LEVELS_PER_THING) {
        gsize name_bytes = 0;
        for (guint32 i = depth - LEVELS_PER_THING; i < depth; i++)
            name_bytes += size_of_name(contents->open[i].name);
        meet(census, OPEN_LEVELS, track, depth, name_bytes);
    }
    for (ProfLane lane = 0; lane < PROF_LANES; lane++)
        if (lanes & 1U << lane)
            meet(census, LANE, track, (guint64)lane, 0);
    if (contents->n_blocks + contents->n_points + contents->n_generals + contents->n_open > 0)
        meet(census, TRACK, track, 0, strlen(contents->track.name));
}

static void meet_packet(Census *census, guint32 kind, struct prof_bytes payload,
                        struct prof_run_contents *contents)
{
    for (struct prof_descriptor site; kind == PROF_PACKET_DESCRIPTORS &&
                                      prof_bytes_left(&payload) > 0 &&
                                      prof_descriptor_read(&payload, &site);) {
        meet(census, SITE, site.id, 0, 0);
        meet_text(census, site.name);
        meet_text(census, site.function);
        meet_text(census, site.file);
        meet_text(census, site.group);
    }
    for (struct prof_run run; kind == PROF_PACKET_RECORDS && prof_bytes_left(&payload) > 0 &&
                              prof_run_read(&payload, &run) && prof_run_decode(&run, contents);)
        meet_run(census, contents);
}

/* Moves `offset` past any damage. FALSE if no header follows. */
static gboolean find_header(const struct prof_file *file, guint64 *offset,
                            struct prof_header *header)
{
    for (guint64 end = prof_file_size(file); *offset + PROF_HEADER_BYTES <= end;) {
        guint8 bytes[4096];
        gsize size = (gsize)MIN(end - *offset, sizeof bytes);
        if (prof_file_read(file, *offset, bytes, size) != 0)
            return FALSE;
        for (gsize at = 0; at + PROF_HEADER_BYTES <= size; at++, ++*offset)
            if (prof_header_read(bytes + at, header))
                return TRUE;
    }
    return FALSE;
}

gboolean prof_census_take(const struct prof_file *file, guint64 most_bytes, guint64 *need_bytes,
                          const ProfProgress *progress, GError **error)
{
    g_autofree guint8 *met = g_malloc0((1 << HASH_BITS) / 8);
    g_autofree Spread *spreads = g_new0(Spread, PROF_DESCRIPTOR_LIMIT);
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    Census census = {met, spreads, 0};
    struct prof_header header;
    for (guint64 offset = PROF_PREAMBLE_BYTES;
         census.need_bytes <= most_bytes && find_header(file, &offset, &header) &&
         header.kind != PROF_PACKET_END;
         offset += PROF_HEADER_BYTES + header.stored_bytes) {
        if (progress && g_cancellable_set_error_if_cancelled(progress->cancellable, error))
            return FALSE;
        meet_packet(&census, header.kind, prof_decoder_read(decoder, file, offset),
                    &decoder->contents);
    }
    *need_bytes = census.need_bytes;
    return TRUE;
}
