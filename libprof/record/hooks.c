/* The calls of <prof/hooks.h> that keep vector registers. This file is compiled to use none. */
#include "record/quick.h"

#include <prof/hooks.h>

uint32_t prof_hook_begin_quickly(struct prof_site *site)
{
    uint32_t status = prof_site_status(site);
    uint32_t token =
        PROF_SHORTEST(ns) ? prof_quick_begin(status, true) : prof_quick_begin(status, false);
    if (PROF_LIKELY(token) || status == PROF_SITE_OFF || prof_local_busy() == PROF_BUSY_INSIDE)
        return token;
    return prof_local_busy() ? PROF_HOOK_BUSY : PROF_HOOK_SLOWLY;
}

int prof_hook_end_quickly(uint32_t token)
{
    bool may_be_tentative = PROF_SHORTEST(ns) != 0;
    if (PROF_LIKELY(prof_quick_end(token, may_be_tentative)))
        return true;
    /* Functions that were reached by tail calls end with the first. */
    const struct prof_stream *stream = &prof_local.stream;
    uint32_t depth = stream->depth <= PROF_DEPTH_LIMIT ? prof_stream_find_scope(stream, token) : 0;
    while (depth > 0 && stream->depth >= depth)
        if (!prof_quick_end((uint32_t)stream->levels[stream->depth - 1], may_be_tentative))
            return false;
    return depth > 0;
}
