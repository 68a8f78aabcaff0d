/* What the benchmarks of whole processes share. They run in a scratch folder, with the program
 * `workloads` on the PATH. */
#pragma once

#include "bench.h"

#include "draw/scene.h"
#include "reader/open/open.h"

typedef struct {
    double cpu_seconds, megabytes;
} Usage;

/* Runs one of workloads.c, and records it to `path` unless that is NULL. */
Usage run_workload(const char *name, long size, const char *path);

/* Calls `func` in a new process, whose memory is then its own, and gives back what it left in
 * `result`. */
void run_apart(void (*func)(const char *path, void *result), const char *path, void *result,
               size_t size);

double seconds_since(int64_t before_ns);

/* Empties the cache, so that the next load is a first one. */
void forget_indexes(void);
ProfCapture *load(const char *path);

/* A timeline of 1920 x 1080, off screen, which is drawn as the window draws it. */
typedef struct {
    ProfView view;
    ProfScene scene;
} Screen;

Screen *screen_new(ProfCapture *capture);
void screen_free(Screen *screen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screen, screen_free)

/* Returns how many milliseconds it took. Afterwards, the scene says whether it was rough. */
double screen_draw(Screen *screen);

/* Zooms from the whole capture to a microsecond, pans at each step, and draws each view until it is
 * sharp. Adds each drawing's milliseconds to the first array, and each view's to the second. */
void screen_tour(Screen *screen, double share, GArray *draws_ms, GArray *views_ms);
