/* The common case of a scope's begin and end, as code that calls nothing. */
#pragma once

#include "record/gate.h"

/* How long a tentative block must last, in the CPU's ticks and in nanoseconds. 0 if none is
 * tentative. Relaxed: a block is whole under either setting. */
extern PROF_UNEXPORTED struct prof_shortest {
    _Atomic uint64_t cpu_ticks, ns;
} prof_shortest;
#define PROF_SHORTEST(unit) atomic_load_explicit(&prof_shortest.unit, memory_order_relaxed)

/* Returns its token, or 0 if this is not the common case. */
PROF_INLINE uint32_t prof_quick_begin(uint32_t status, bool is_tentative)
{
    struct prof_stream *stream = &prof_local.stream;
    if (!PROF_LIKELY(status - PROF_CODE_BEGIN <= PROF_SITE_CODE - PROF_CODE_BEGIN &&
                     prof_ticks_from_cpu && prof_gate_try_enter()))
        return 0;
    uint32_t depth = stream->depth, token = 0;
    if (PROF_LIKELY(depth < stream->depth_limit && !stream->silenced_at &&
                    (uintptr_t)stream->at < (uintptr_t)stream->limit &&
                    !(is_tentative && prof_stream_is_cramped(stream)))) {
        token = prof_token_make(status - PROF_CODE_BEGIN, ++stream->serial);
        stream->levels[depth] = token;
        stream->depth = depth + 1;
        if (is_tentative)
            prof_stream_put_tentative(stream, status, prof_cpu_ticks());
        else
            prof_stream_put(stream, status, prof_cpu_ticks());
    }
    prof_gate_leave();
    return token;
}

/* False unless the scope is the innermost level, and was recorded. */
PROF_INLINE bool prof_quick_end(uint32_t token, bool may_be_tentative)
{
    struct prof_stream *stream = &prof_local.stream;
    if (!PROF_LIKELY(prof_ticks_from_cpu && prof_gate_try_enter()))
        return false;
    uint32_t level = stream->depth - 1;
    bool is_common = level < PROF_DEPTH_LIMIT && stream->levels[level] == token &&
                     !stream->silenced_at && (uintptr_t)stream->at < (uintptr_t)stream->limit;
    if (PROF_LIKELY(is_common)) {
        uint64_t ticks = prof_cpu_ticks();
        if (!may_be_tentative || !prof_stream_retract(stream, ticks, PROF_SHORTEST(cpu_ticks)))
            prof_stream_put(stream, PROF_CODE_END, ticks);
        stream->depth = level;
    }
    prof_gate_leave();
    return is_common;
}
