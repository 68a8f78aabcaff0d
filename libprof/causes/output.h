/* What the sampler writes, by way of libprof. */
#pragma once

#include "causes/threads.h"
#include "record/sampler.h"

/* NULL until a libprof has connected. */
extern const struct prof_sampler_host *prof_host;

/* These return the module's key, and the site of a call's waits. */
uint32_t prof_output_module(const char *path, const char *id);
uint32_t prof_output_call(const char *name);

void prof_output_sample(struct prof_watched_thread *thread, enum prof_mode mode, int64_t time_ns,
                        int64_t duration_ns, const struct prof_stack *stack);
void prof_output_faults(struct prof_watched_thread *thread, int64_t time_ns, int64_t count);

/* The present wait, from where its last piece ended. */
void prof_output_wait(struct prof_watched_thread *thread, int64_t until_ns);

/* The present state. An `until_ns` of 0 leaves it open. */
void prof_output_state(struct prof_watched_thread *thread, int64_t until_ns);

/* Whether states are recorded at all. */
void prof_output_start(bool has_states);
