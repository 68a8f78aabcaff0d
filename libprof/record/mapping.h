/* The memory that chunks live in: a shared mapping of a private file, which outlives the program
 * unless it exits cleanly. Where no such file can be had or grown, it is plain memory. */
#pragma once

#include "record/chunk.h"

#define PROF_MAPPING_SUFFIX ".chunks"

/* Creates the file, and clears old remains. Called once, before the first chunk is asked for. */
void prof_mapping_open(void);

/* The random id that names the file, or 0 if there is none. */
uint64_t prof_mapping_id(void);

/* Adds `n` free chunks of `chunk_bytes`, end to end, which are never unmapped. Their total size is
 * a multiple of 64 KiB. NULL if there is no memory. Takes a lock and makes system calls. */
uint8_t *prof_mapping_add_chunks(size_t n, uint32_t chunk_bytes);

/* At a clean exit: removes the file's name. The memory stays. */
void prof_mapping_remove(void);

/* In a forked child, which has none of the memory. */
void prof_mapping_forget(void);
