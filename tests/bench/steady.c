/* Computes for some seconds, twelve calls down. It touches no memory, so its time hardly varies. */
#include <stdint.h>

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    for (uint64_t i = 0, sum = 1; depth == 0 && i < 2500000000; i++)
        __asm__ volatile("" : "=r"(sum) : "0"(sum * sum + i));
    __asm__ volatile("");
}

int main(void)
{
    descend(12);
    return 0;
}
