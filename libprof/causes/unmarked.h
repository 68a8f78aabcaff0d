/* A program that has no libprof of its own, into which the sampler has been preloaded. */
#pragma once

#include <stdbool.h>

/* Whether the sampler is loading libprof for it, at this moment. */
bool prof_unmarked_is_loading(void);

bool prof_unmarked_is_worth_recording(void);
