/* Runs a scenario of the subject, the instrumented program that tests record. */
#pragma once

#include "reader/model/capture.h"

#include <stdio.h>

#define TO_FILE "PROF_OUTPUT=out.prof"

typedef struct {
    GPid id;
    char target[16]; /* the id that it knows itself by, for prof_connection_open() */
    FILE *input, *output;
    char errors_path[32];
} Child;

/* `settings` are NAME=VALUE, apart by spaces. The child belongs to the sandbox. */
Child *child_start(const char *scenario, const char *settings);

/* The next line that it prints, without its end. Lent until the next call. */
const char *child_read(Child *child);

/* Lets it past its next wait_for_test(). */
void child_go(Child *child);

/* Lets it past all its waits, and returns its status as waitpid() gives it. */
int child_finish(Child *child);

/* The same for one that must succeed, and print no errors. */
void child_succeed(Child *child);

void child_kill(Child *child);

/* What it has printed on standard error. Lent until the next call. */
const char *child_errors(Child *child);

/* Runs a scenario, which must succeed, and loads out.prof. */
ProfCapture *child_record(const char *scenario, const char *settings);

void child_kill_all(void);

/* As prof_programs_list(), which also has whatever else the user is running. These are the
 * children. */
GPtrArray *child_list(void);

/* The files with that suffix in the sandbox's runtime directory. */
GStrv child_list_files(const char *suffix);
