/* Lets captures be opened from foreign files, and connections be made to foreign programs. */
#pragma once

/* Once, before any capture is opened. */
void prof_import_register(void);
