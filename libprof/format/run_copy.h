/* Writes a record that has just been decoded into another run. */
#pragma once

#include "format/run_reader.h"
#include "format/run_writer.h"

/* What becomes of the ids in a record, on the way. */
struct prof_renumbering {
    uint32_t (*site)(uint32_t descriptor, void *data);
    uint32_t (*track)(uint32_t id, void *data);
    void *data;
};

/* For an observer of prof_run_replay(), which has seen to it that the run has room. The record is
 * later by `shift_ns`. Without `ids` they stay as they are. Intervals are left to the caller, who
 * knows which of them are wanted. */
void prof_run_copy(struct prof_run_writer *run, enum prof_code code,
                   const struct prof_run_contents *contents, int64_t shift_ns,
                   const struct prof_renumbering *ids);
