/* Runs a command under a process of ours, the keeper, which adopts its orphans. So all that the
 * command starts descends from one id, which lasts as long as any of them. */
#pragma once

#include <glib.h>

/* The keeper is the caller's to reap, and has the command's status. On SIGTERM, or when the calling
 * thread has gone, it sends SIGTERM to them all. */
gboolean prof_family_start(char **command, char **environment, GPid *keeper, GError **error);
