/* Turns perf's samples, and ticks, into the capture's. Together they count each moment once:
 *
 *     in the kernel                      ticks
 *     in user code                       perf events, if the thread has them; else ticks
 *     in user code, in a traced call     ticks, since only they can find its caller
 */
#pragma once

#include "causes/threads.h"

void prof_samples_take_event(struct prof_watched_thread *thread, struct prof_frame *frame);
void prof_samples_take_tick(struct prof_watched_thread *thread, struct prof_tick *tick);
