/* Snapshots: the flight recorder's window, saved by a thread of our own when a budget is overrun or
 * the signal comes. One caller at a time. Each call returns 0 or a negative errno. */
#pragma once

#include <prof/types.h>

/* Before they start. Fields that are 0 get their defaults. */
int prof_snapshots_configure(const struct prof_snapshots *given);

/* Starts the thread, and a flight recorder if there is none. */
int prof_snapshots_start(void);

/* Installs the handler. It does nothing until they start. */
int prof_snapshots_catch_signal(int number);

/* At exit: one that is due is saved without waiting for what would have followed it. */
void prof_snapshots_finish(void);

/* In a forked child, which keeps the options. */
void prof_snapshots_forget(void);
