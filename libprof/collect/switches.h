/* Turns each thread's context switches into intervals on its track: running, pre-empted, waiting.
 */
#pragma once

#include "record/sources.h"

/* What PROF_SWITCHES says. By default they are followed wherever it is safe to ask. */
void prof_switches_set_wanted(bool is_wanted);

/* Why perf events must not even be asked for. */
enum prof_switches_lack prof_switches_find_objection(void);

/* Why the sampler has none, which its tracks then say. */
void prof_switches_set_sampler_lack(enum prof_switches_lack lack);

/* For the collector's thread, outside a sweep: starts or stops following threads. */
void prof_switches_follow(bool is_recording);

/* These two are for whoever holds the source's turn. The first opens the source's ring if it
 * should have one, and says whether there is anything to write. */
bool prof_switches_prepare(struct prof_source *source, bool is_last);
void prof_switches_write(struct prof_source *source, struct prof_run_writer *run, uint32_t room,
                         bool is_last);

/* The most records that a ring can make at once. */
enum {
    PROF_SWITCHES_MOST_RECORDS = 4096
};

void prof_switches_forget(void);
