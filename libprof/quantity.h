/* Sizes and times as users write them. Each is 0 if the text is none, or an absurd one. */
#pragma once

#include <stdint.h>

/* "64M", "64MB" and "64MiB" are the same. At most 64G. */
uint64_t prof_parse_size(const char *text);

/* "10s", "16.7ms", "250us" or "800ns", with a full stop in every locale. */
int64_t prof_parse_time_ns(const char *text);
