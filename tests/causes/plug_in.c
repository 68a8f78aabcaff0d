#include "causes/work.h"

void plug_in_work(int duration_ms);

void plug_in_work(int duration_ms)
{
    compute_for(duration_ms);
}

static __attribute__((constructor)) void plug_in_start(void)
{
    if (getenv("SLOW_START"))
        plug_in_work(150);
}
