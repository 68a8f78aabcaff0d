/* The part of a capture that a question is about. */
#pragma once

#include "reader/query/matcher.h"
#include "reader/query/scan.h"

/* It owns what it points to, each of which is NULL for no limit and is never changed. */
typedef struct {
    ProfRange range;
    GHashTable *tracks; /* a set of ids */
    char *section;      /* the name of the one that blocks began in */
    GStrv groups;       /* patterns; a site that is in no group is always in scope */
    ProfMatcher *matcher;
    char *level; /* the lowest, of general records that have one; any others are out */
} ProfScope;

#define PROF_WHOLE_SCOPE ((ProfScope){.range = PROF_ALL_TIME})

ProfScope prof_scope_copy(const ProfScope *scope);
void prof_scope_clear(ProfScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfScope, prof_scope_clear)

/* The same of another capture: its range is as far from the beginning, and its threads have the
 * same names. It has no matcher. */
ProfScope prof_scope_translate(const ProfScope *scope, ProfCapture *from, ProfCapture *to);

gboolean prof_scope_equal(const ProfScope *a, const ProfScope *b);

static inline gboolean prof_scope_has_range(const ProfScope *scope)
{
    return scope->range.from_ns > 0 || scope->range.to_ns < PROF_TIME_LIMIT_NS;
}

/* Whether it leaves out whole sites at most, so that the index has its figures. */
gboolean prof_scope_is_whole(const ProfScope *scope);

gboolean prof_groups_contain(GStrv groups, const char *group);

/* Tells what is in a scope, and remembers what it has found out about each site. */
typedef struct {
    ProfCapture *capture;
    const ProfScope *scope;
    guint8 *sites; /* NULL if the scope has neither groups nor a section */
} ProfFilter;

ProfFilter prof_filter_new(ProfCapture *capture, const ProfScope *scope);
void prof_filter_clear(ProfFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfFilter, prof_filter_clear)

/* Reads the scope's range and tracks, of a capture that has things in those lanes. */
gboolean prof_filter_scan(const ProfFilter *filter, ProfScan scan, ProfRunFunc *func, gpointer data,
                          const ProfProgress *progress, GError **error);

/* For prof_filter_has_site(). */
gboolean prof_filter_judge(ProfFilter *filter, guint32 descriptor, guint32 section);

/* By its group and its section alone. */
static inline gboolean prof_filter_has_site(ProfFilter *filter, guint32 descriptor, guint32 section)
{
    return !filter->sites || prof_filter_judge(filter, descriptor, section);
}

/* By all but its place in time. */
static inline gboolean prof_filter_has_block(ProfFilter *filter, const struct prof_block *block)
{
    guint32 section = block->lane == PROF_LANE_SECTIONS ? block->descriptor : block->section;
    ProfMatcher *matcher = filter->scope->matcher;
    return prof_filter_has_site(filter, block->descriptor, section) &&
           (!matcher || prof_matcher_takes(matcher, block->descriptor, block->name,
                                           block->end_ns - block->begin_ns));
}

/* By everything. */
gboolean prof_filter_has_point(ProfFilter *filter, const ProfRun *run,
                               const struct prof_placed_point *placed);

/* By all but its place in time. */
gboolean prof_filter_has_general(ProfFilter *filter, const ProfRun *run,
                                 const struct prof_placed_general *placed);

/* The part of a range in which a run's blocks are not cut by the capture. */
static inline ProfRange prof_run_limits(const ProfRun *run, ProfRange range)
{
    return (ProfRange){MAX(range.from_ns, run->cutoff_ns), range.to_ns};
}

/* The part of a range that a run accounts for. It ends before it begins if there is none. */
static inline ProfRange prof_run_part(const ProfRun *run, ProfRange range)
{
    return (ProfRange){MAX(range.from_ns, run->covers.from_ns),
                       MIN(range.to_ns, run->covers.to_ns)};
}

static inline gboolean prof_block_is_within(const struct prof_block *block, ProfRange limits)
{
    return block->begin_ns >= limits.from_ns && block->end_ns <= limits.to_ns && !block->is_open;
}

/* A block, a span or a section. Stalls, frames and switches are told by their descriptors. */
static inline enum prof_kind prof_block_kind(const struct prof_block *block)
{
    return block->lane == PROF_LANE_SPANS      ? PROF_KIND_SPAN
           : block->lane == PROF_LANE_SECTIONS ? PROF_KIND_SECTION
                                               : PROF_KIND_BLOCK;
}
