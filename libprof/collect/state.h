/* What a reader needs beside the descriptors, however late it joins. */
#pragma once

#include "format/notes.h"

/* Puts the info in the mapping, which has just been opened. Returns 0 or -ENOMEM. */
int prof_state_store_info(void);

/* The info packet of a capture that begins at `begin_ns`. Returns its size. */
size_t prof_state_pack_info(struct prof_packer *packer, int64_t begin_ns, const char *reason);

/* Records every counter's total, every open span and every thread's open blocks again. */
void prof_state_repeat(void);
