#include "reader/model/pyramid.h"

enum {
    FAN_OUT = 16,
    /* Small runs, as quiet threads and live captures have, are joined into leaves up to this. */
    LEAF_MOST_BLOCKS = 32768,
    LEAF_MOST_PACKETS = 256,
    /* These set the index's size: about a quarter of a byte for each block. */
    BLOCKS_PER_LEAF_SLICE = 256,
    CHILD_SLICES_PER_SLICE = 4,
    FEWEST_SLICES = 16,
};

static gsize leaf_slices(guint64 n_blocks)
{
    return FEWEST_SLICES + n_blocks / BLOCKS_PER_LEAF_SLICE;
}

/* A first guess, which prof_downsampler_finish() coarsens until the summary fits. */
static gint64 grain_for(const ProfNode *node, gsize n_slices, gsize most_slices)
{
    return n_slices > most_slices ? (node->end_ns - node->first_end_ns) / (gint64)most_slices : 0;
}

ProfNode *prof_node_new(ProfDownsampler *downsampler, const ProfSlice *slices, guint n,
                        guint64 packet)
{
    ProfNode *node = g_new(ProfNode, 1);
    *node = (ProfNode){
        .begin_ns = G_MAXINT64,
        .end_ns = slices[n - 1].end_ns,
        .first_end_ns = slices[0].end_ns,
        .n_blocks = n,
        .n_packets = 1,
        .packets = g_memdup2(&packet, sizeof packet),
    };
    prof_downsampler_begin(downsampler, grain_for(node, n, leaf_slices(n)), PROF_NO_DESCRIPTOR);
    prof_downsampler_add_blocks(downsampler, slices, n);
    node->summary = prof_downsampler_finish(downsampler, leaf_slices(n));
    for (guint32 i = 0; i < node->summary->n_slices; i++) {
        node->begin_ns = MIN(node->begin_ns, node->summary->slices[i].begin_ns);
        node->end_ns = MAX(node->end_ns, node->summary->slices[i].end_ns);
    }
    return node;
}

void prof_node_free(ProfNode *node, ProfSummaryCache *summaries)
{
    if (!node)
        return;
    prof_summary_cache_drop(summaries, &node->fetched);
    prof_summary_cache_drop(summaries, &node->decoded);
    for (guint i = 0; i < node->n_children; i++)
        prof_node_free(node->children[i], summaries);
    g_free(node->children);
    g_free(node->packets);
    g_free(node->summary);
    g_free(node);
}

static void absorb(ProfNode *parent, ProfNode *const *children, guint n_packets,
                   ProfSummaryCache *summaries)
{
    parent->packets = g_new(guint64, n_packets);
    for (int i = 0; i < FAN_OUT; i++) {
        for (guint j = 0; j < children[i]->n_packets; j++)
            parent->packets[parent->n_packets++] = children[i]->packets[j];
        prof_node_free(children[i], summaries);
    }
}

static ProfNode *join(ProfNode *const *children, ProfDownsampler *downsampler,
                      ProfSummaryCache *summaries)
{
    ProfNode *parent = g_new(ProfNode, 1);
    *parent = (ProfNode){
        .begin_ns = G_MAXINT64,
        .first_end_ns = children[0]->first_end_ns,
        .level = children[0]->level + 1,
    };
    gsize n_slices = 0;
    guint n_packets = 0;
    gboolean are_leaves = TRUE;
    for (int i = 0; i < FAN_OUT; i++) {
        parent->begin_ns = MIN(parent->begin_ns, children[i]->begin_ns);
        parent->end_ns = MAX(parent->end_ns, children[i]->end_ns);
        parent->n_blocks += children[i]->n_blocks;
        n_slices += children[i]->summary->n_slices;
        n_packets += children[i]->n_packets;
        are_leaves &= children[i]->n_packets > 0;
    }

    gboolean is_leaf =
        are_leaves && parent->n_blocks <= LEAF_MOST_BLOCKS && n_packets <= LEAF_MOST_PACKETS;
    gsize most_slices =
        is_leaf ? leaf_slices(parent->n_blocks) : FEWEST_SLICES + n_slices / CHILD_SLICES_PER_SLICE;
    prof_downsampler_begin(downsampler, grain_for(parent, n_slices, most_slices),
                           PROF_NO_DESCRIPTOR);
    for (int i = 0; i < FAN_OUT; i++)
        prof_downsampler_add_summary(downsampler, children[i]->summary);
    parent->summary = prof_downsampler_finish(downsampler, most_slices);

    if (is_leaf) {
        absorb(parent, children, n_packets, summaries);
    } else {
        parent->children = g_memdup2(children, FAN_OUT * sizeof(ProfNode *));
        parent->n_children = FAN_OUT;
    }
    return parent;
}

static void cache_children(const ProfNode *parent, ProfIndexCache *cache)
{
    for (guint i = 0; cache && i < parent->n_children; i++) {
        ProfNode *child = parent->children[i];
        if (prof_index_cache_put(cache, child->summary, child->summary->size_bytes, &child->place))
            g_clear_pointer(&child->summary, g_free);
    }
}

void prof_pyramid_append(ProfPyramid *pyramid, ProfNode *leaf, ProfDownsampler *downsampler,
                         ProfSummaryCache *summaries, ProfIndexCache *cache)
{
    if (!pyramid->roots)
        pyramid->roots = g_ptr_array_new();
    GPtrArray *roots = pyramid->roots;
    g_ptr_array_add(roots, leaf);

    /* As a carry ripples through a counter. */
    while (roots->len >= FAN_OUT) {
        ProfNode **last = (ProfNode **)roots->pdata + roots->len - FAN_OUT;
        if (last[0]->level != last[FAN_OUT - 1]->level)
            break;
        last[0] = join(last, downsampler, summaries);
        cache_children(last[0], cache);
        g_ptr_array_set_size(roots, (gint)roots->len - FAN_OUT + 1);
    }
}

void prof_pyramid_clear(ProfPyramid *pyramid, ProfSummaryCache *summaries)
{
    for (guint i = 0; pyramid->roots && i < pyramid->roots->len; i++)
        prof_node_free(pyramid->roots->pdata[i], summaries);
    g_clear_pointer(&pyramid->roots, g_ptr_array_unref);
}
