/* The listener, and the thread that serves every viewer. One caller at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `where` is as for prof_listen(). `token` is NULL for a random one. Returns 0 or a negative errno:
 * -EALREADY if the server runs and another address is asked for. */
int prof_server_start(const char *where, const char *token, bool awaits_viewer);

/* A server that awaits a viewer has no thread until one has asked for recording: a thread cannot
 * begin while a DLL is being loaded. This serves for a moment, and says whether it still waits. */
bool prof_server_await_viewer(void);

/* Gives the viewers the rest of their captures, for a bounded time. If the program `is_exiting`,
 * returns whether one of them is left to get that from its remains. */
bool prof_server_stop(bool is_exiting);

/* In a forked child: closes its copies of the sockets. */
void prof_server_forget(void);

/* For any thread. 0 unless it listens. */
uint16_t prof_server_port(void);
