/* How a library can wrap prof in macros of its own, so that its code never names the profiler and
 * its users need not have one. The colour is pasted together from a family and a shade. */
#pragma once

#ifdef MEASURE_WITH_PROF

#include <prof/prof.h>

#define MEASURE_AS(family, shade) PROF_COLOR(PROF_##family##_##shade), PROF_GROUP("render")
#define MEASURE_FUNCTION(shade) PROF_FUNCTION(MEASURE_AS(TEAL, shade))
#define MEASURE_PASS(name, family) PROF_BLOCK(name, MEASURE_AS(family, 300))

#else

#define MEASURE_FUNCTION(shade) (void)0
#define MEASURE_PASS(name, family) (void)0

#endif
