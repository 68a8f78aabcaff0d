/* A program that never gets a signal does not notice that its alternate stack is unfit for one. */
#include "causes/next.h"
#include "causes/ticks.h"

#include <signal.h>
#include <unistd.h>

enum {
    HANDLER_BYTES = 2048,
    LARGEST_FRAME_BYTES = 1 << 20,
};

/* One that is a caller's variable may be gone once that has returned. */
static bool is_unfit(const stack_t *stack)
{
    return stack->ss_size < (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_BYTES ||
           (uintptr_t)stack->ss_sp - (uintptr_t)__builtin_frame_address(0) < LARGEST_FRAME_BYTES;
}

DEFINE_NEXT(sigaltstack)
EXPORTED int sigaltstack(const stack_t *restrict ss, stack_t *restrict oss)
{
    if (ss && !(ss->ss_flags & SS_DISABLE) && is_unfit(ss))
        prof_ticks_avoid_alternate_stacks();
    return NEXT(sigaltstack)(ss, oss);
}
