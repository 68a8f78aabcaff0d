/* What the macros of <prof/prof.h> expand to. Programs include that header, not this one. */
#ifndef PROF_SITE_H
#define PROF_SITE_H

#include <stdint.h>

#if defined(__has_attribute)
#if __has_attribute(noplt)
#define PROF_API __attribute__((visibility("default"), noplt))
#elif __has_attribute(visibility)
#define PROF_API __attribute__((visibility("default")))
#endif
#endif
#ifndef PROF_API
#define PROF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One marked place in the source. The library copies what it needs and keeps no pointer to it. */
struct prof_site {
    /* Zero behind this pointer means "off". It points to `unbound` until the first call into the
     * library, and to a word that the library owns from then on. */
    const uint32_t *status;
    uint32_t unbound;
    uint32_t line;
    const char *name;
    const char *file;
};

/* Whether the site is really on. An unbound site only seems so, and must not evaluate a name. */
PROF_API int prof_site_bind(struct prof_site *site);

/* These return a token for prof_scope_end(), or 0 if the block is not recorded. */
PROF_API uint32_t prof_scope_begin(struct prof_site *site);
PROF_API uint32_t prof_scope_begin_named(struct prof_site *site, const char *name);
PROF_API void prof_scope_end(uint32_t token);

PROF_API void prof_begin(struct prof_site *site);
PROF_API void prof_next(struct prof_site *site);
PROF_API void prof_end(void);
PROF_API void prof_frame(void);
PROF_API void prof_thread_name(const char *name);

#ifdef __cplusplus
}
#endif

/* Acquire: the word exists before the site leads to it. Relaxed for the word itself, which only
 * decides whether to call the library. */
static inline int prof_site_is_on(const struct prof_site *site)
{
#ifdef __GNUC__
    const uint32_t *status = __atomic_load_n(&site->status, __ATOMIC_ACQUIRE);
    return __builtin_expect(__atomic_load_n(status, __ATOMIC_RELAXED), 0) != 0;
#else
    return **(const volatile uint32_t *const volatile *)&site->status != 0;
#endif
}

#ifdef __cplusplus

class prof_scope
{
public:
    explicit prof_scope(uint32_t token) : token_(token)
    {
    }
    ~prof_scope()
    {
        if (token_)
            prof_scope_end(token_);
    }
    prof_scope(const prof_scope &) = delete;
    prof_scope &operator=(const prof_scope &) = delete;

private:
    uint32_t token_;
};

#define PROF_GUARD_(variable, token) const prof_scope variable(token)

/* A name that varies would stick at its first value, so it is refused, as C refuses it. */
#define PROF_CONSTANT_(name) static_assert((name)[0] || true, "use PROF_BLOCK_NAMED");

#else

static inline void prof_scope_leave(const uint32_t *token)
{
    if (*token)
        prof_scope_end(*token);
}

#define PROF_GUARD_(variable, token) \
    const uint32_t variable __attribute__((cleanup(prof_scope_leave), unused)) = (token)
#define PROF_CONSTANT_(name)

#endif

#define PROF_SITE_(site, name) \
    PROF_CONSTANT_(name)       \
    static struct prof_site site = {&(site).unbound, 1, __LINE__, name, __FILE__}

/* Each of these has two steps, so that __COUNTER__ is expanded before it is pasted. */
#define PROF_SCOPE_(name, n) PROF_SCOPE_AT_(name, n)
#define PROF_SCOPE_AT_(name, n)      \
    PROF_SITE_(prof_site_##n, name); \
    PROF_GUARD_(prof_scope_##n,      \
                prof_site_is_on(&prof_site_##n) ? prof_scope_begin(&prof_site_##n) : 0)

#define PROF_SCOPE_NAMED_(name, text, n) PROF_SCOPE_NAMED_AT_(name, text, n)
#define PROF_SCOPE_NAMED_AT_(name, text, n)                                                       \
    PROF_SITE_(prof_site_##n, name);                                                              \
    PROF_GUARD_(prof_scope_##n, prof_site_is_on(&prof_site_##n) && prof_site_bind(&prof_site_##n) \
                                    ? prof_scope_begin_named(&prof_site_##n, text)                \
                                    : 0)

#define PROF_CALL_(function, name, n) PROF_CALL_AT_(function, name, n)
#define PROF_CALL_AT_(function, name, n) \
    do {                                 \
        PROF_SITE_(prof_site_##n, name); \
        function(&prof_site_##n);        \
    } while (0)

#endif
