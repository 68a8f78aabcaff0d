/* A device's pages of queries. Any thread may take and release them.
 *
 *     clean --(a list takes it)--> held --(its last holder lets go)--> dirty
 *       ^                                                                |
 *       `------(that job finishes)---- washing <--(a job resets it)
 *
 * Only clean pages are handed out, so a command buffer is valid whenever and wherever it runs. With
 * no jobs, a page that is let go is clean at once. */
#pragma once

#include "gpu/backend.h"
#include "os/thread.h"

struct prof_gpu_pool {
    struct prof_mutex lock;
    bool needs_washing;
    uint32_t n_clean, n_dirty;
    uint16_t clean[PROF_GPU_PAGES], dirty[PROF_GPU_PAGES];
    uint32_t holders[PROF_GPU_PAGES];
};

/* It starts as zeros. */
void prof_gpu_pool_init(struct prof_gpu_pool *pool, bool needs_washing);

/* False if none is clean. */
bool prof_gpu_pool_take(struct prof_gpu_pool *pool, uint16_t *page);
void prof_gpu_pool_hold(struct prof_gpu_pool *pool, const uint16_t *pages, uint32_t n);
void prof_gpu_pool_release(struct prof_gpu_pool *pool, const uint16_t *pages, uint32_t n);

uint32_t prof_gpu_pool_count_dirty(struct prof_gpu_pool *pool);

/* `pages` has room for all. Returns how many are now washing. */
uint32_t prof_gpu_pool_take_dirty(struct prof_gpu_pool *pool, uint16_t *pages);
void prof_gpu_pool_put_clean(struct prof_gpu_pool *pool, const uint16_t *pages, uint32_t n);
