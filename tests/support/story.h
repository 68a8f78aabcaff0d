/* A seeded random capture with every kind of record, and a plain list of all that is in it.
 *
 * It begins in the middle of things and ends with some still open. Few sites nest at random, so
 * there is recursion, and many records share a moment, so there are ties at every edge. */
#pragma once

#include "reader/query/scope.h"

enum {
    STORY_MAIN = 1, /* marks the frames */
    STORY_WORKER,
    STORY_ENDED_WORKER,
    STORY_SHARED,

    STORY_BLOCK_SITES = 5, /* "site 0" and so on; the odd ones are in the group "odd" */
    STORY_FIRST_SECTION = PROF_DESCRIPTOR_FIRST_SITE + STORY_BLOCK_SITES, /* "menu" and "level" */
    STORY_GIVEN = STORY_FIRST_SECTION + 2,
    STORY_SPAN,
    STORY_EVENT,
    STORY_NUMBER,
    STORY_TEXT,
    STORY_COUNTER,
    STORY_MESSAGE, /* its number is its level, and its name its text */
    STORY_SITES_END,
};

/* Whatever lasts, or a point, which begins and ends at once. */
typedef struct Thing {
    guint32 track, descriptor, section;
    ProfLane lane;    /* PROF_LANE_POINTS for an event, and PROF_LANE_SERIES for other points */
    const char *name; /* or a text value */
    gint64 begin_ns, end_ns, number;
    gboolean is_open; /* it then ends when its track is last known of */
    guint depth;
    const struct Thing *parent; /* the block around a block or a point */
    gint64 self_ns;
} Thing;

typedef struct {
    GPtrArray *things;
    gint64 begin_ns, end_ns;
    ProfRange lives[STORY_SHARED + 1]; /* of each track, within the capture */
    ProfCapture *capture;
    GRand *random;
} Story;

/* Writes story.prof, and loads it. */
Story *story_new(guint32 seed, guint n_records);
void story_free(Story *story);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Story, story_free)

#define FOR_EACH_THING(thing, story)                                                              \
    for (const Thing *const *thing##_at = (const Thing *const *)(story)->things->pdata, *(thing); \
         thing##_at < (const Thing *const *)(story)->things->pdata + (story)->things->len &&      \
         ((thing) = *thing##_at);                                                                 \
         thing##_at++)

const char *story_site_name(guint32 descriptor);

/* Its edges are mostly the moments of records. */
ProfRange story_draw_range(Story *story);

/* A scope, and what its matcher looks for. */
typedef struct {
    ProfScope scope;
    const char *text;
    gint64 least_ns;
} Drawn;

void drawn_clear(Drawn *drawn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drawn, drawn_clear)

/* Each of its parts is there or not, at random. */
Drawn story_draw_scope(Story *story, gboolean with_least_duration);

/* The plain rules, each for one thing. */
gboolean thing_is_whole(const Story *story, const Thing *thing, ProfRange range);
gboolean thing_has_text(const Thing *thing, const char *text);
gboolean thing_is_on_tracks(const Thing *thing, const ProfScope *scope);
gboolean thing_is_of_sites(const Thing *thing, const ProfScope *scope); /* by group and section */
gboolean thing_is_chosen(const Thing *thing, const Drawn *drawn);       /* by all but its time */
gint64 thing_part_ns(const Story *story, const Thing *thing, ProfRange range);
