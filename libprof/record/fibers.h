/* Fibers. A thread that enters one swaps streams with it, so the recording path knows nothing of
 * them. The job system's own hand-over orders the stream between threads. */
#pragma once

#include "record/stream.h"

/* The calling thread's own stream, wherever that is just now. */
struct prof_stream *prof_thread_stream(void);

/* In a forked child: no stream has its source any more. */
void prof_fibers_forget(void);
