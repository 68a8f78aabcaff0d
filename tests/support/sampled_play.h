/* The capture of a sampled program with made-up times, so that a test knows each cause.
 *
 * Its thread "main" has 30 frames, each with one block, "update", in which usual_work() runs for
 * 10 ms. There is a sample each millisecond. All its functions are in game.c. */
#pragma once

#include <glib.h>

enum {
    SAMPLED_BEGIN_NS = 1000000000,
    /* Here edge_cost(), under rebuild_navmesh(), runs for 30 ms more, of which the last 10 ms are
     * in distance(), which is inlined. A run ends in the middle of it. */
    SAMPLED_CODE_FRAME = 10,
    SAMPLED_CODE_NS = SAMPLED_BEGIN_NS + 100000000, /* when that begins */
    /* Here the function autosave() waits for 60 ms in fsync, which comes in three pieces. */
    SAMPLED_WAIT_FRAME = 20,
    SAMPLED_WAIT_NS = SAMPLED_BEGIN_NS + 230000000,
    /* Here edge_cost() runs for 20 ms. */
    SAMPLED_LESSER_FRAME = 25,

    SAMPLED_EDGE_COST_LINE = 22,
    SAMPLED_INLINED_LINE = 23,
    SAMPLED_AUTOSAVE_LINE = 32,
    SAMPLED_BUDGET_NS = 25000000,
};

#define SAMPLED_OBJECT "/saves/<b>&.dat"

typedef enum {
    SAMPLED_PLAIN,
    SAMPLED_SNAPSHOT, /* for SAMPLED_CODE_FRAME, with that budget */
    SAMPLED_UNMARKED, /* with no blocks and no frames */
} SampledPlay;

void write_sampled_play(const char *path, SampledPlay play);
