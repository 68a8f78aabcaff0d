/* Takes out of a packet what was over before a capture's beginning. Readers would hide that, but it
 * would still be in the file. What was open at the beginning stays. */
#pragma once

#include "format/packet.h"

struct prof_trimmer;

/* NULL if there is no memory. It is freed with prof_memory_free(). */
struct prof_trimmer *prof_trimmer_new(void);

/* Takes any one whole packet, which is not trusted. Returns the size of what is left, which may be
 * 0, and if that is not the packet itself, lends it through `*packet` until the next call. */
size_t prof_trimmer_trim(struct prof_trimmer *trimmer, const uint8_t **packet, int64_t from_ns);
