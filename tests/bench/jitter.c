/* The reference workload: 16 sites picked by a xorshift, nested three deep. A tree is a root, three
 * middle blocks and two leaves under each, and a leaf runs 20 to 200 dependent multiplies. The seed
 * is fixed: the first 5,000,000 blocks give the checksum b85a14e5756daa8d. */
#include "bench.h"

#include <prof/prof.h>

static uint64_t state = 88172645463325252ULL;
static uint64_t checksum = 1;

static inline uint32_t next_random(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (uint32_t)(state >> 32);
}

static void run_block(int depth);

static __attribute__((noinline)) void run_body(int depth)
{
    if (depth == 3) {
        uint64_t x = checksum;
        for (uint32_t n = 20 + next_random() % 181; n; n--) {
            x *= 6364136223846793005ULL;
            __asm__ volatile("" : "+r"(x));
        }
        checksum = x;
    } else {
        for (int n = depth == 1 ? 3 : 2; n; n--)
            run_block(depth + 1);
    }
}

#define SITE(i)                 \
    case i: {                   \
        PROF_BLOCK("site_" #i); \
        run_body(depth);        \
    } break

static void run_block(int depth)
{
    switch (next_random() & 15) {
        SITE(0);
        SITE(1);
        SITE(2);
        SITE(3);
        SITE(4);
        SITE(5);
        SITE(6);
        SITE(7);
        SITE(8);
        SITE(9);
        SITE(10);
        SITE(11);
        SITE(12);
        SITE(13);
        SITE(14);
        SITE(15);
    }
}

uint64_t jitter_run(long n_blocks)
{
    for (long i = 0; i < n_blocks / 10; i++)
        run_block(1);
    return checksum;
}
