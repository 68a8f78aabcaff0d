/* Plays the viewer. Each of these waits for its effect, and fails the test without it. */
#pragma once

#include "reader/open/connection.h"
#include "support/child.h"

/* Connects, and starts recording. */
ProfConnection *watch(const char *target);
void start_recording(ProfConnection *connection);
void stop_recording(ProfConnection *connection);

/* As prof_connection_receive(). */
int receive(ProfConnection *connection);
ProfCapture *receive_to_the_end(ProfConnection *connection);

/* Each returns once the subject is in wait_for_test(). */
Child *start_waiting(const char *scenario, const char *settings);
void step(Child *child);

/* Records a scenario, from its first wait on, to a file and over TCP at once, and checks both. */
void check_file_and_socket(const char *scenario, const char *settings,
                           void (*check)(ProfCapture *capture));
