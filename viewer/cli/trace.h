/* The options by which `prof record` and `prof capture` trace functions. */
#pragma once

#include "cli/command.h"
#include "reader/open/connection.h"

/* --trace; and those that only a program's start can take. */
extern const GOptionEntry prof_trace_options[], prof_trace_start_options[];

/* Whether one of those was given. */
gboolean prof_trace_is_asked_for(void);

/* Before the command is run. Returns an exit status. */
int prof_trace_prepare(const ProfCommand *command, const char *program);

/* Has the tracer preloaded, if it is wanted. It takes over the environment, and gives it back.
 * With no `report_path`, the report goes straight to where the user wants it. */
GStrv prof_trace_set_environment(GStrv environment, const char *report_path);

/* Says what the command's processes have reported, and removes that file. */
void prof_trace_say_report(const char *report_path);

/* In a running program. FALSE once it has said why that failed. */
gboolean prof_trace_live(ProfConnection *connection);
