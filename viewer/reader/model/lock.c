#include "reader/model/lock.h"

#include <glib.h>

enum {
    MOST_HELD = 8
};

typedef struct {
    ProfLock *lock; /* NULL while the entry is free */
    guint depth;
    guint writing_from; /* the depth at which it became a writer, or 0 */
} Hold;

static _Thread_local Hold holds[MOST_HELD];

static Hold *find_hold(ProfLock *lock)
{
    Hold *unused = NULL;
    for (Hold *hold = holds; hold < holds + MOST_HELD; hold++) {
        if (hold->lock == lock)
            return hold;
        unused = unused || hold->lock ? unused : hold;
    }
    g_assert(unused);
    unused->lock = lock;
    return unused;
}

void prof_lock_init(ProfLock *lock)
{
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
}

void prof_lock_clear(ProfLock *lock)
{
    pthread_rwlock_destroy(lock);
}

void prof_lock_read(ProfLock *lock)
{
    if (find_hold(lock)->depth++ == 0)
        pthread_rwlock_rdlock(lock);
}

void prof_lock_write(ProfLock *lock)
{
    Hold *hold = find_hold(lock);
    hold->depth++;
    if (hold->writing_from)
        return;
    if (hold->depth > 1)
        pthread_rwlock_unlock(lock);
    pthread_rwlock_wrlock(lock);
    hold->writing_from = hold->depth;
}

void prof_lock_release(ProfLock *lock)
{
    Hold *hold = find_hold(lock);
    gboolean ends_writing = hold->writing_from == hold->depth;
    if (--hold->depth == 0 || ends_writing)
        pthread_rwlock_unlock(lock);
    if (ends_writing)
        hold->writing_from = 0;
    if (hold->depth == 0)
        hold->lock = NULL;
    else if (ends_writing)
        pthread_rwlock_rdlock(lock);
}
