/* A lock that any number of threads can hold to read, or one to write. A thread may take it again
 * while it holds it. A writer that waits goes before new readers.
 *
 * A reader that asks to write lets go first, so others may write in between. */
#pragma once

#include <pthread.h>

/* POSIX locks, here and elsewhere, since ThreadSanitizer cannot see into GLib's own. */
typedef pthread_rwlock_t ProfLock;

void prof_lock_init(ProfLock *lock);
void prof_lock_clear(ProfLock *lock);

void prof_lock_read(ProfLock *lock);
void prof_lock_write(ProfLock *lock);

/* Undoes this thread's latest of those two. */
void prof_lock_release(ProfLock *lock);
