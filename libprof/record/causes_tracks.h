/* Tracks of causes: one for each thread that the sampler watches. Their streams count in
 * nanoseconds. sampler.h describes the calls. */
#pragma once

#include "record/sampler.h"

/* These two may use the library's files. */
struct prof_causes_track *prof_causes_track_new(uint64_t os_id, const char *name, int64_t time_ns);
void prof_causes_track_free(struct prof_causes_track *track);

void prof_causes_track_rename(struct prof_causes_track *track, const char *name);
void prof_causes_track_put_record(struct prof_causes_track *track,
                                  const struct prof_general *general,
                                  const struct prof_field *fields);
void prof_causes_track_put_state(struct prof_causes_track *track,
                                 const struct prof_interval *state);
