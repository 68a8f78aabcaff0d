/* A made-up GPU on a made-up clock, and a stand-in for libprof that keeps what the core writes. The
 * GPU checks the rules of queries, and knows when each timestamp was really taken. */
#pragma once

#include "gpu/backend.h"

#include <glib.h>

typedef struct {
    gboolean has_jobs, can_calibrate;
    double ns_per_tick, drift; /* the second is how much faster it really runs */
    guint valid_bits;
} Model;

typedef struct {
    char name[32];
    gint64 begin_ns, end_ns;
    guint depth;
} Block;

extern struct Simulation {
    gint64 now_ns;
    gint64 idle_at_ns; /* when the GPU will have done all that it has been given */
    gint64 clock_jump_ns;
    gboolean is_recording, is_disjoint, is_lost;
    guint n_stamps, n_sleeps, n_jobs;
    GArray *blocks; /* as they end */
    guint64 losses[PROF_QUEUE_UNFINISHED + 1];
} sim;

struct prof_gpu *sim_open(Model wanted);

/* Command buffers. With NULL, work goes straight to the GPU, and the true time is returned. */
GArray *sim_new_commands(void);
gint64 sim_work(GArray *commands, gint64 ns);

/* Returns when the GPU begins it. */
gint64 sim_run(const GArray *commands);

/* The blocks so far, such as "a(b c) d", which are then forgotten. Lent until the next call. */
const char *sim_take_outline(void);
