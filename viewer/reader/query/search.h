/* A search. It keeps no list of matches, so there can be any number. It builds pyramids of its own,
 * which hold only the matches and are drawn like any other, and notes which packets have some. */
#pragma once

#include "base/progress.h"
#include "reader/query/matcher.h"
#include "reader/query/pick.h"

typedef struct ProfSearch ProfSearch;

/* It finds what prof_matcher_search_run() does. */
ProfSearch *prof_search_new(ProfCapture *capture, ProfMatcher *matcher);
ProfSearch *prof_search_ref(ProfSearch *search);
void prof_search_unref(ProfSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfSearch, prof_search_unref)

ProfMatcher *prof_search_get_matcher(const ProfSearch *search);

/* Takes in what has been indexed since the last call. One thread at a time, without the capture's
 * lock. After a failure, the search is of no further use. */
gboolean prof_search_update(ProfSearch *search, const ProfProgress *progress, GError **error);

/* So far: all, and those of them that lack their begin or their end. */
guint64 prof_search_count(ProfSearch *search);
guint64 prof_search_count_cut(ProfSearch *search);

/* Matches are in order of their beginnings. */
typedef struct {
    ProfPlace place;
    guint packet, index; /* which tell apart those that begin together */
    guint64 number;      /* from 1 */
} ProfMatch;

/* Moves to the next match or the one before, and round the ends. A match that has only a time, and
 * else zeros, is a start. Without the lock. FALSE if there is none. */
gboolean prof_search_step(ProfSearch *search, ProfMatch *match, gboolean is_forward,
                          const ProfProgress *progress);

/* As prof_capture_query(), for the matches in one of the capture's pyramids. Under the lock. */
void prof_search_query(ProfSearch *search, const ProfPyramid *pyramid, ProfQuery *query,
                       ProfSliceFunc *func, gpointer data);
