/* A pyramid: the index of one lane of one track, or of one series. It is a tree of summaries that
 * only grows at its end, and whose leaves name the packets that hold the blocks themselves. */
#pragma once

#include "reader/model/decoder.h"
#include "reader/model/index_cache.h"
#include "reader/model/summary_cache.h"

typedef struct ProfNode ProfNode;

struct ProfNode {
    gint64 begin_ns, end_ns; /* of all its slices */
    gint64 first_end_ns;     /* a long block begins well before the run that it ends in */
    guint64 n_blocks;
    ProfSummary *summary; /* NULL if it is only in the index cache */
    ProfIndexCachePlace place;
    guint level;

    guint n_children, n_packets; /* one of the two is 0 */
    ProfNode **children;
    guint64 *packets; /* offsets */
    ProfCachedSummary *fetched,
        *decoded; /* its summary from the index cache, and a finer one of a leaf */
};

/* Set all but `roots`, which starts as NULL. */
typedef struct {
    guint32 track;
    ProfLane lane;
    ProfSeriesKey series; /* for PROF_LANE_SERIES */
    GPtrArray *roots;     /* in time order, and so from the highest level down; NULL while empty */
} ProfPyramid;

/* The leaf for one run's slices, of which there is at least one. */
ProfNode *prof_node_new(ProfDownsampler *downsampler, const ProfSlice *slices, guint n,
                        guint64 packet);

void prof_node_free(ProfNode *node, ProfSummaryCache *summaries);

/* Takes over the leaf. All summaries but the roots' go to the index cache, unless that is NULL. */
void prof_pyramid_append(ProfPyramid *pyramid, ProfNode *leaf, ProfDownsampler *downsampler,
                         ProfSummaryCache *summaries, ProfIndexCache *cache);
void prof_pyramid_clear(ProfPyramid *pyramid, ProfSummaryCache *summaries);
