/* The process that we are a guest in. */
#pragma once

#include <prof/types.h>
#include <stdbool.h>

enum {
    PROF_RANDOM_NAME_SIZE = 33
};

uint64_t prof_process_id(void);
const char *prof_process_name(void);

/* Never 0. It survives an exec, and differs for a later process with the same id. */
uint32_t prof_process_tag(void);

/* The same of another process, or 0 if that is not running. */
uint32_t prof_process_tag_of(uint64_t id);

static inline bool prof_process_is_running(uint64_t id, uint32_t tag)
{
    return tag && prof_process_tag_of(id) == tag;
}

/* NULL if the variable is unset or empty, or if the program runs with raised privileges. */
const char *prof_environment(const char *name);

/* A daemon clears its environment, or writes its title over it and over its name. The first of
 * these copies that name, and the variables that are read after the library has loaded; one caller
 * at a time. The second gives a variable as it was when it was last found set, to any thread. In a
 * program that never calls the first, it is prof_environment(). */
void prof_environment_keep(void);
const char *prof_environment_kept(const char *name);

/* Whether a filter on system calls is in force. Such a filter may answer an unusual one with death.
 */
bool prof_process_is_filtered(void);

/* Prints a line to standard error, behind "prof: ". */
void prof_complain(const char *format, ...) PROF_PRINTF_;

/* What a negative errno from the library means, in words. */
const char *prof_error_text(int error);

/* These return 0 or a negative errno. A name is 128 random bits in hexadecimal. */
int prof_random(void *bytes, size_t size);
int prof_random_name(char name[PROF_RANDOM_NAME_SIZE]);

/* Has `finish` called once, as late in a normal exit as it can be. Other threads may be running, or
 * may all be gone. Where the system ends them first, `warn` is called before that, if it can be. */
void prof_process_on_exit(void (*warn)(void), void (*finish)(void));

/* Whether that has ended a thread in the middle of our work, so that a lock may never be free. */
bool prof_process_is_torn(void);

void prof_process_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* The number of a signal given as "USR1", "SIGUSR1" or "10". 0 if there is none. */
int prof_signal_number(const char *name);

/* Installs a handler that restarts system calls. Returns 0, -EBUSY if the program has one of its
 * own there, -EINVAL, or -ENOTSUP where there are no signals. */
int prof_signal_catch(int number, void (*handler)(int number));
