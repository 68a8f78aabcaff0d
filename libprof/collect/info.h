/* The info packet: what a capture says of its program and its machine. */
#pragma once

#include "collect/budgets.h"
#include "format/notes.h"

/* Puts the info in the mapping, which has just been opened. Returns 0 or -ENOMEM. */
int prof_own_info_store(void);

/* The info packet of a capture that begins at `begin_ns`. Returns its size. */
size_t prof_own_info_pack(struct prof_packer *packer, int64_t begin_ns,
                          const struct prof_overrun *overrun);
