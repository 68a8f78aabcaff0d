/* The stream for what belongs to no thread. The caller is inside. */
#pragma once

#include "record/stream.h"

struct prof_stream *prof_shared_lock(void);
void prof_shared_unlock(void);

/* In a forked child. */
void prof_shared_forget(void);
