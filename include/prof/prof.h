/* prof: an instrumenting profiler. This header compiles as C11 and as C++11.
 *
 *     cc app.c $(pkg-config --cflags --libs prof)
 *     PROF_OUTPUT=run.prof ./a.out && prof-viewer run.prof
 *
 * Everything here may be used from any thread, needs no set-up, and leaves errno as it was.
 * With -DPROF_DISABLE it all compiles away, and the program needs no libprof. */
#ifndef PROF_PROF_H
#define PROF_PROF_H

#ifndef PROF_DISABLE

#include <prof/site.h>

/* Names the calling thread. The text is copied. */
#define PROF_THREAD(name) prof_thread_name(name)

/* Time the rest of the enclosing scope. The name is a constant, such as a string literal.
 * In C, the three scoped macros need GCC or Clang. */
#define PROF_BLOCK(name) PROF_SCOPE_(name, __COUNTER__)
#define PROF_FUNCTION() PROF_SCOPE_(__func__, __COUNTER__)

/* The same, under a name made at run time. The text is copied. With recording off, the argument
 * is not evaluated. */
#define PROF_BLOCK_NAMED(text) PROF_SCOPE_NAMED_("{" #text "}", text, __COUNTER__)

/* Time a stretch that is not a scope. PROF_NEXT ends one block and begins the next on a single
 * clock read. */
#define PROF_BEGIN(name) PROF_CALL_(prof_begin, name, __COUNTER__)
#define PROF_NEXT(name) PROF_CALL_(prof_next, name, __COUNTER__)
#define PROF_END() prof_end()

/* Marks the boundary between two frames. */
#define PROF_FRAME() prof_frame()

#ifdef __cplusplus
extern "C" {
#endif

/* The control calls return 0 or a negative errno. They can wait for the disk, and are not for
 * signal handlers. */

/* Starts recording, or goes on after prof_stop(). What is recorded is kept for prof_save(). */
PROF_API int prof_start(void);

/* Stops recording, unless a viewer still asks for it. Open blocks get their ends. */
PROF_API int prof_stop(void);

/* Writes all that is kept to a file, which is replaced only if the whole save succeeds.
 * Neither stops nor clears. */
PROF_API int prof_save(const char *path);

/* Forgets all that is kept. Recording goes on if it was on. */
PROF_API int prof_clear(void);

/* Waits for viewers in the background, and records while one asks. `where` is NULL for any free
 * port on loopback, "PORT" for that port on loopback, or "ADDRESS:PORT". */
PROF_API int prof_listen(const char *where);

#ifdef __cplusplus
}
#endif

#else /* PROF_DISABLE */

/* Counts as a use of the argument, so no variable becomes unused, but never evaluates it. */
#define PROF_IGNORE_(argument) \
    do {                       \
        if (0)                 \
            (void)(argument);  \
    } while (0)

#define PROF_THREAD(name) PROF_IGNORE_(name)
#define PROF_BLOCK(name) PROF_IGNORE_(name)
#define PROF_FUNCTION() PROF_IGNORE_(0)
#define PROF_BLOCK_NAMED(text) PROF_IGNORE_(text)
#define PROF_BEGIN(name) PROF_IGNORE_(name)
#define PROF_NEXT(name) PROF_IGNORE_(name)
#define PROF_END() PROF_IGNORE_(0)
#define PROF_FRAME() PROF_IGNORE_(0)

static inline int prof_start(void)
{
    return 0;
}

static inline int prof_stop(void)
{
    return 0;
}

static inline int prof_save(const char *path)
{
    (void)path;
    return 0;
}

static inline int prof_clear(void)
{
    return 0;
}

static inline int prof_listen(const char *where)
{
    (void)where;
    return 0;
}

#endif /* PROF_DISABLE */
#endif
