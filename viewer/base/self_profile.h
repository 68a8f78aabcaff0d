/* The viewer's own instrumentation, which is compiled away unless it is built with
 * -Dself_profile=true. */
#pragma once

#ifndef PROF_SELF_PROFILE
#define PROF_DISABLE
#endif

#include <prof/prof.h>
