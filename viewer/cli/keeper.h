/* The keeper: the process that `prof record` forks to run its command. The command's orphans become
 * its children, so it knows when the whole family has gone. `prof record` itself only passes
 * signals on, and returns once the keeper has made the output. The keeper stays for as long as
 * there are survivors. */
#pragma once

#include <glib.h>

/* Returns the exit status, in both processes. */
int prof_keeper_record(const char *output, char **command, GStrv environment);
