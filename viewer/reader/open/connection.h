/* A live capture: what a running program sends is spooled to disk and indexed as it arrives. */
#pragma once

#include "reader/model/capture.h"
#include "reader/open/tracing.h"

typedef struct ProfConnection ProfConnection;

/* Whether the text has the form of a PID or of HOST:PORT. */
gboolean prof_is_target(const char *text);

/* Connects to a PID or HOST:PORT, shows a token and waits for the answer. The token is the first
 * that there is of: `token`; PROF_TOKEN, for HOST:PORT; the one that the program has published to
 * this user. Recording is not asked for yet. */
ProfConnection *prof_connection_open(const char *target, const char *token,
                                     GCancellable *cancellable, GError **error);
void prof_connection_free(ProfConnection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfConnection, prof_connection_free)

ProfCapture *prof_connection_get_capture(ProfConnection *connection);

/* The program runs another profiler, and sends nothing until it is stopped. */
gboolean prof_connection_is_bridged(const ProfConnection *connection);

/* NULL if it is bridged. */
ProfTracer *prof_connection_dup_tracer(const ProfConnection *connection);

/* Any thread; does not wait. Once a stop has taken effect, the capture `is_paused`. */
void prof_connection_set_recording(ProfConnection *connection, gboolean recording);

/* Any thread; does not wait. Asks for no more than that set of enum prof_cause_set. */
void prof_connection_choose_causes(ProfConnection *connection, guint causes);

/* Any thread; does not wait. The program answers with the descriptors that it has changed. */
void prof_connection_set_status(ProfConnection *connection, guint32 descriptor,
                                gboolean is_for_group, enum prof_status status);

/* Any thread. Switches off the groups that match none of the patterns, now and as they appear, and
 * puts back those that it had switched off and that now do. NULL enables all. */
void prof_connection_set_groups(ProfConnection *connection, GStrv groups);

/* Any thread. Sets a group's status, now or once the program has that group. */
void prof_connection_switch_group(ProfConnection *connection, const char *group,
                                  enum prof_status status);

/* Waits for `wait_us` at most, and takes in what has come. Returns 1 while the connection
 * lasts, 0 once the program has gone, or -1 if the spool fails. If the program has died on this
 * machine, the rest of the capture comes from its remains. One thread at a time. */
int prof_connection_receive(ProfConnection *connection, gint64 wait_us, GError **error);

/* Can be read when there is something to receive. */
int prof_connection_get_fd(const ProfConnection *connection);

/* Gives up on the program. Unless the capture was closed or stopped, it is now cut. */
void prof_connection_close(ProfConnection *connection);
