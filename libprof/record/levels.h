/* Levels: what a stream has open. Every recorded block is one. So is a block that silences its
 * children, and a PROF_BEGIN that was not recorded, so that its PROF_END knows.
 *
 * A scope's level holds the token that its begin returned, and its end must bring that back. So an
 * end that comes on another thread, or after its block was closed, ends no other block. */
#pragma once

#include <stdint.h>

/* Beside the token, which is in the lower half. */
#define PROF_LEVEL_SKIPPED ((uint64_t)1 << 32) /* it has no begin in the chunks */
#define PROF_LEVEL_BY_HAND ((uint64_t)1 << 33) /* a PROF_BEGIN's, which has no token */

/* A token names its site, and has as much of a serial number as there is room for. Nearly all sites
 * have small ids, which leave 19 bits. The others leave 9. No token is 0, or PROF_HOOK_BUSY or
 * above. */
#define PROF_TOKEN_IS_SMALL 0x80000000U
enum {
    PROF_TOKEN_SMALL_BITS = 12,
    PROF_TOKEN_LARGE_BITS = 22,
};

static inline uint32_t prof_token_make(uint32_t descriptor, uint32_t serial)
{
    return descriptor < (1 << PROF_TOKEN_SMALL_BITS) - 2
               ? descriptor | serial << PROF_TOKEN_SMALL_BITS | PROF_TOKEN_IS_SMALL
               : descriptor | (serial << PROF_TOKEN_LARGE_BITS & ~PROF_TOKEN_IS_SMALL);
}

static inline uint32_t prof_token_descriptor(uint32_t token)
{
    return token %
           (1U << (token & PROF_TOKEN_IS_SMALL ? PROF_TOKEN_SMALL_BITS : PROF_TOKEN_LARGE_BITS));
}
