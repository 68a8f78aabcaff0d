/* The environment variables. What cannot be done is reported on standard error. */
#pragma once

#include <stdbool.h>

/* Reads them and acts on them, as the library is loaded. */
void prof_settings_apply(void);

/* Whether they started anything that a forked child should start again for itself, and the two
 * parts of that. The first does not use the heap. */
bool prof_settings_start_anything(void);
void prof_settings_record_in_child(void);
void prof_settings_listen_in_child(void);
