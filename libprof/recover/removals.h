/* The record of remains that were removed unread, which `prof list` shows. It is one small file in
 * the directory that they were in, with a tally for each program. */
#pragma once

#include "recover/remains.h"

enum {
    PROF_REMOVAL_TALLIES = 32
};

struct prof_removal {
    uint64_t n_processes; /* 0 if the tally is unused */
    uint64_t blocks;
    uint64_t last_process_id;
    int64_t last_wall_time_ns;
    uint32_t had_output; /* which had gone */
    char
        program[92]; /* empty if that is not known, or for those that found no tally of their own */
};

/* `remains` is NULL for a file that could not be read. */
void prof_removals_add(const char *directory, const struct prof_remains *remains, uint64_t blocks);

/* False if there are none. */
bool prof_removals_read(const char *directory, struct prof_removal tallies[PROF_REMOVAL_TALLIES]);
