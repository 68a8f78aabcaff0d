/* The program's threads: their names, and what is done as each ends. */
#pragma once

/* Once, as the library is loaded. */
void prof_record_threads_init(void);
