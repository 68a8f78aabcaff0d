#include "os/sanitizers.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* Where we are built with one too, it sees all, and is to find our own faults. */
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) || \
    __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
#define IS_INSTRUMENTED true
#else
#define IS_INSTRUMENTED false
#endif

/* Each is NULL unless that sanitizer's run-time library is in the program. */
#define WEAK __attribute__((weak, visibility("default")))
typedef void annotation(const char *file, int line);
WEAK annotation AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd, AnnotateIgnoreSyncBegin,
    AnnotateIgnoreSyncEnd;
WEAK void __tsan_init(void);
WEAK void __lsan_ignore_object(const void *memory);

bool prof_sanitizer_minds_threads(void)
{
    return __tsan_init || __lsan_ignore_object;
}

bool prof_sanitizer_forbids_threads_in_child(void)
{
    return __tsan_init;
}

/* It has one switch for reads and writes. */
void prof_sanitizer_look_away(void)
{
    if (!IS_INSTRUMENTED && __tsan_init) {
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
        AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
    }
}

void prof_sanitizer_look_back(void)
{
    if (!IS_INSTRUMENTED && __tsan_init) {
        AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    }
}

void prof_sanitizer_excuse(const void *heap_memory)
{
    if (!IS_INSTRUMENTED && __lsan_ignore_object && heap_memory)
        __lsan_ignore_object(heap_memory);
}
