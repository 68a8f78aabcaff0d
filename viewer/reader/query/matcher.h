/* What a search looks for. Any number of threads can use one at once. */
#pragma once

#include "reader/model/capture.h"

typedef struct ProfMatcher ProfMatcher;

/* The text is a substring or a regular expression, in either case. "" matches every name. If it
 * is a number, or such as "bytes>4096", it also matches the values and fields that are so. The
 * error says what is wrong with the expression. */
ProfMatcher *prof_matcher_new(ProfCapture *capture, const char *text, gboolean is_regex,
                              gint64 least_ns, GError **error);

/* For just the records of one site. */
ProfMatcher *prof_matcher_new_for_site(ProfCapture *capture, guint32 site);

gboolean prof_matcher_check_text(const char *text, gboolean is_regex, GError **error);
ProfMatcher *prof_matcher_ref(ProfMatcher *matcher);
void prof_matcher_unref(ProfMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfMatcher, prof_matcher_unref)

/* By the site's name, or by `name`: a run-time name, a text value, or NULL. */
gboolean prof_matcher_takes_name(ProfMatcher *matcher, guint32 descriptor, const char *name);

/* The same, if it also lasted long enough. */
gboolean prof_matcher_takes(ProfMatcher *matcher, guint32 descriptor, const char *name,
                            gint64 duration_ns);

/* By its number, or any in its array. */
gboolean prof_matcher_takes_number(ProfMatcher *matcher, const struct prof_point *point);

/* By its site's name or any of its fields, if it lasted long enough. */
gboolean prof_matcher_takes_general(ProfMatcher *matcher, const struct prof_run_contents *contents,
                                    const struct prof_placed_general *placed);

/* For one that lacks its end. */
gboolean prof_matcher_takes_slice(ProfMatcher *matcher, const ProfSlice *slice);

/* Where in its run a match is. */
typedef struct {
    ProfLane lane;
    guint64 key; /* of a value's series */
    guint index; /* from 1, and different for each */
} ProfFind;

/* Gives a search's matches in a run, as slices: blocks, stalls, spans, sections, events, general
 * records, and values by their texts and numbers. */
typedef void ProfFindFunc(const ProfSlice *slice, ProfFind find, gpointer data);
void prof_matcher_search_run(ProfMatcher *matcher, const struct prof_run_contents *contents,
                             gint64 cutoff_ns, ProfFindFunc *func, gpointer data);

/* FALSE if the expression has taken too long on some name, so that matches may be missing. */
gboolean prof_matcher_check(const ProfMatcher *matcher, GError **error);
