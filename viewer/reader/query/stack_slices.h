/* Turns a run's samples into the boxes that are drawn for them: one for each function, which lasts
 * for as long as samples follow each other that have it under the same callers. */
#pragma once

#include "reader/model/decoder.h"
#include "reader/model/symbols.h"

/* The decoder has just decoded the run. */
void prof_stack_slices_add(ProfCapture *capture, const ProfDecoder *decoder,
                           ProfDownsampler *downsampler);
