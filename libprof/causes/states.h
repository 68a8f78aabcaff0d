/* Whether each thread is running, pre-empted or waiting, and so when its waits begin and end.
 *
 * Perf events give the switches exactly. A thread that has none is polled: its CPU clock says how
 * much of the time since the last step it has run. Neither says when a wait was over, but only when
 * the thread next ran. The kernel's total of its time spent ready to run gives the difference,
 * which counts as pre-empted. */
#pragma once

#include "causes/events.h"
#include "causes/threads.h"

void prof_states_start(bool has_waits);

/* A step goes through its switches twice, and between the two calls prof_states_share_delays(). */
void prof_states_look_ahead(struct prof_watched_thread *thread, const struct prof_event *event);
void prof_states_share_delays(void);
void prof_states_switch(struct prof_watched_thread *thread, const struct prof_event *event);

/* For a thread that has just been made, and for one that has just been given events. */
void prof_states_begin_life(struct prof_watched_thread *thread, int64_t time_ns);
void prof_states_hand_over(struct prof_watched_thread *thread, int64_t now_ns);

/* For a thread that is due and has no events, before its ticks are taken. */
void prof_states_poll(struct prof_watched_thread *thread, int64_t now_ns);

/* For any thread that is due, after all that came before `now_ns`. It looks at a new wait, records
 * what has lasted long, and says when the thread is next due. False if it has gone. */
bool prof_states_tend(struct prof_watched_thread *thread, int64_t now_ns, bool flushes);

/* Nothing is known of the thread after that time. */
void prof_states_close(struct prof_watched_thread *thread, int64_t time_ns);
