#include "record/shared.h"

static struct {
    struct prof_mutex lock;
    struct prof_stream stream;
} shared;

struct prof_stream *prof_shared_lock(void)
{
    prof_mutex_lock(&shared.lock);
    shared.stream.kind = PROF_TRACK_SHARED;
    return &shared.stream;
}

void prof_shared_unlock(void)
{
    prof_mutex_unlock(&shared.lock);
}

void prof_shared_forget(void)
{
    memset(&shared, 0, sizeof shared);
}
