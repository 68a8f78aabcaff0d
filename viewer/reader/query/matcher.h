/* What a search looks for. Any number of threads can use one at once. */
#pragma once

#include "reader/model/capture.h"

typedef struct ProfMatcher ProfMatcher;

/* The text is a substring or a regular expression, in either case. "" matches every name. The
 * error says what is wrong with the expression. */
ProfMatcher *prof_matcher_new(ProfCapture *capture, const char *text, gboolean is_regex,
                              gint64 least_ns, GError **error);
gboolean prof_matcher_check_text(const char *text, gboolean is_regex, GError **error);
ProfMatcher *prof_matcher_ref(ProfMatcher *matcher);
void prof_matcher_unref(ProfMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfMatcher, prof_matcher_unref)

/* For each possible site, what has been found out about its name. A loop over many blocks can pass
 * over those that have PROF_SITE_LEFT and no name of their own. */
enum {
    PROF_SITE_UNJUDGED,
    PROF_SITE_TAKEN,
    PROF_SITE_LEFT
};
const _Atomic guint8 *prof_matcher_get_verdicts(const ProfMatcher *matcher);

/* By the site's name, or by `name`: a run-time name, a text value, or NULL. */
gboolean prof_matcher_takes_name(ProfMatcher *matcher, guint32 descriptor, const char *name);

/* The same, if it also lasted long enough. */
gboolean prof_matcher_takes(ProfMatcher *matcher, guint32 descriptor, const char *name,
                            gint64 duration_ns);

/* FALSE if the expression has taken too long on some name, so that matches may be missing. */
gboolean prof_matcher_check(const ProfMatcher *matcher, GError **error);
