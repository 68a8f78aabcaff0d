/* The memory that outlives the program unless it exits cleanly: a shared mapping of a private
 * file, laid out as format/mapping.h says. Where the file cannot grow, it is plain memory. */
#pragma once

#include "format/mapping.h"
#include "os/file.h"

/* Creates the file and its head, and clears old remains. Returns 0 or -ENOMEM. */
int prof_mapping_open(void);

/* NULL until the mapping is open. */
struct prof_head_piece *prof_mapping_head(void);

/* The random id that names the file, or 0 if it has no name. */
uint64_t prof_mapping_id(void);

/* Adds `n` zeroed pieces, end to end, which are never unmapped. Their total size is a multiple of
 * PROF_MAPPING_STEP_BYTES. NULL if there is no memory. Takes a lock and makes system calls. */
uint8_t *prof_mapping_add(enum prof_piece_kind kind, size_t n, uint32_t piece_bytes);

/* The same for pieces that are written through the file, and take no space until then. Gives the
 * offset of the first. Returns 0 or a negative errno. */
int prof_mapping_add_unmapped(enum prof_piece_kind kind, size_t n, uint32_t piece_bytes,
                              uint64_t *offset);

/* The caller must not close it. */
struct prof_file prof_mapping_file(void);

/* At a clean exit: removes the file's name. The memory stays. */
void prof_mapping_remove(void);

/* In a forked child, which has none of the memory. */
void prof_mapping_forget(void);

/* A default size, cut down to a quarter of the room there is. A container often has only 64 MiB. */
uint64_t prof_mapping_fit(uint64_t wanted_bytes, uint64_t least_bytes);
