/* The recording path: what the macros call. A begin decides whether its block is recorded, and the
 * end obeys, whatever has been switched in between. */
#include "record/descriptors.h"
#include "record/local.h"
#include "record/losses.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

static __attribute__((cold, noinline)) uint32_t lose(enum prof_loss_cause cause)
{
    prof_loss_count(cause, 1);
    return PROF_SITE_OFF;
}

static __attribute__((cold, noinline)) uint32_t learn_status(struct prof_site *site)
{
    if (prof_site_park(site))
        return PROF_SITE_OFF;
    if (prof_local_busy() == PROF_BUSY_INSIDE)
        return lose(PROF_LOSS_REENTRY);

    struct prof_inside inside = prof_inside_enter();
    bool registered = prof_site_register(site);
    prof_inside_leave(inside);
    if (!registered)
        return lose(PROF_LOSS_NO_MEMORY);
    uint32_t status = prof_site_status(site);
    return status == PROF_SITE_UNKNOWN ? PROF_SITE_OFF : status;
}

/* The code that begins the site's blocks, or PROF_SITE_OFF. */
INLINE uint32_t code_of(struct prof_site *site)
{
    uint32_t status = prof_site_status(site);
    return LIKELY(status != PROF_SITE_UNKNOWN) ? status : learn_status(site);
}

/* False if this is a signal handler that has interrupted the library. */
INLINE bool enter(void)
{
    if (!LIKELY(prof_local_busy() == PROF_IDLE))
        return false;
    prof_local_set_busy(PROF_BUSY_WRITING);
    return true;
}

INLINE void leave(void)
{
    prof_local_set_busy(PROF_IDLE);
}

/* Whether a block can open at the present depth. If not, it is counted. */
INLINE bool can_open(void)
{
    if (!LIKELY(prof_local.depth < PROF_DEPTH_LIMIT))
        return lose(PROF_LOSS_TOO_DEEP);
    return prof_local_make_room() || lose(PROF_LOSS_NO_MEMORY);
}

INLINE uint32_t open_level(uint32_t code, uint64_t ticks)
{
    prof_local_put(code, ticks);
    return ++prof_local.depth;
}

INLINE void skip_level(void)
{
    uint32_t level = prof_local.depth;
    if (level == 0) {
        prof_local.outer++;
        return;
    }
    if (level < PROF_DEPTH_LIMIT)
        prof_local.skipped[level / 64] |= (uint64_t)1 << level % 64;
    prof_local.depth++;
}

/* Takes off the innermost level, and says whether it was recorded. */
INLINE bool pop_level(void)
{
    uint32_t level = --prof_local.depth;
    if (!LIKELY(level < PROF_DEPTH_LIMIT))
        return false;
    uint64_t bit = (uint64_t)1 << level % 64;
    if (LIKELY(!(prof_local.skipped[level / 64] & bit)))
        return true;
    prof_local.skipped[level / 64] &= ~bit;
    return false;
}

/* The same for PROF_END and PROF_NEXT, which may find no level at all. */
INLINE bool pop_begin(void)
{
    if (prof_local.depth > 0)
        return pop_level();
    if (prof_local.outer > 0)
        prof_local.outer--;
    else if (prof_descriptors_recording())
        lose(PROF_LOSS_STRAY_END);
    return false;
}

/* An end goes into the slack, and room is made afterwards, so a stall falls outside the block. */
INLINE void put_end(void)
{
    prof_local_put(PROF_CODE_END, prof_ticks());
    prof_local_make_room();
}

int prof_site_bind(struct prof_site *site)
{
    return code_of(site) != PROF_SITE_OFF;
}

uint32_t prof_scope_begin(struct prof_site *site)
{
    uint32_t code = code_of(site);
    if (!LIKELY(code))
        return 0;
    if (!enter())
        return lose(PROF_LOSS_REENTRY);
    uint32_t token = can_open() ? open_level(code, prof_ticks()) : 0;
    leave();
    return token;
}

static void put_name(const char *name)
{
    size_t length = prof_text_fit(name, PROF_TEXT_KEPT_BYTES);
    prof_local_put_text(name, length);
    if (name[length])
        prof_local_put_text(PROF_TEXT_CUT_MARK, strlen(PROF_TEXT_CUT_MARK));
    prof_local_make_room();
}

uint32_t prof_scope_begin_named(struct prof_site *site, const char *name)
{
    uint32_t code = code_of(site);
    if (!LIKELY(code))
        return 0;
    if (!enter())
        return lose(PROF_LOSS_REENTRY);
    uint32_t token = 0;
    if (can_open()) {
        put_name(name ? name : "");
        token = open_level(code, prof_ticks());
    }
    leave();
    return token;
}

void prof_scope_end(uint32_t token)
{
    if (!enter())
        return;
    /* More than one level goes if a PROF_END was missed, or a longjmp passed over inner scopes. */
    while (prof_local.depth >= token && prof_local.depth > 0)
        if (pop_level())
            put_end();
    leave();
}

void prof_begin(struct prof_site *site)
{
    uint32_t code = code_of(site);
    if (!enter()) {
        if (code)
            lose(PROF_LOSS_REENTRY);
        return;
    }
    if (code && can_open())
        open_level(code, prof_ticks());
    else
        skip_level();
    leave();
}

void prof_next(struct prof_site *site)
{
    uint32_t code = code_of(site);
    if (!enter()) {
        if (code)
            lose(PROF_LOSS_REENTRY);
        return;
    }
    bool ends = pop_begin();
    if (code && can_open()) {
        uint64_t ticks = prof_ticks();
        if (ends)
            prof_local_put(PROF_CODE_END, ticks);
        open_level(code, ticks);
    } else {
        if (ends)
            put_end();
        skip_level();
    }
    leave();
}

void prof_end(void)
{
    if (!enter())
        return;
    if (pop_begin())
        put_end();
    leave();
}

void prof_frame(void)
{
    uint32_t recording = prof_descriptors_recording();
    if (!recording || !enter())
        return;
    if (prof_local_make_room()) {
        /* The time across a pause is not a frame. */
        bool follows = prof_local.frame_recording == recording;
        prof_local_put(follows ? PROF_CODE_FRAME : PROF_CODE_FIRST_FRAME, prof_ticks());
        prof_local.frame_recording = recording;
    }
    leave();
}
