#pragma once

#include "reader/model/capture.h"

/* Loads an opened capture, and asks of it what the viewer would: warnings, spans at two scales,
 * picks and sheets. It aborts if a text that is meant to be UTF-8 is not. */
void explore_capture(ProfCapture *capture);
