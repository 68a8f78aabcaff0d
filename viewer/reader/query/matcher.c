#include "reader/query/matcher.h"

/* The drawing thread matches too, and must not be held by an expression that backtracks. */
#define STEP_LIMIT "(*LIMIT_MATCH=100000)"

struct ProfMatcher {
    ProfCapture *capture;
    char *text;
    GRegex *regex; /* NULL for a substring in ASCII, which libc finds ten times faster */
    gint64 least_ns;
    _Atomic guint8 *sites; /* by id, in pages that cost nothing until they are used */
    _Atomic gboolean has_given_up;
};

static GRegex *compile(const char *text, gboolean is_regex, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *pattern = is_regex ? g_strdup(valid) : g_regex_escape_string(valid, -1);
    g_autofree char *limited = g_strconcat(STEP_LIMIT, pattern, NULL);
    g_autoptr(GError) cause = NULL;
    GRegex *regex = g_regex_new(limited, G_REGEX_CASELESS, 0, &cause);
    if (!regex) {
        /* GLib's message begins by quoting the pattern, with our limit. */
        const char *reason = g_strrstr(cause->message, ": ");
        prof_fail(error, PROF_ERROR_QUESTION, "not a regular expression: %s",
                  reason ? reason + 2 : cause->message);
    }
    return regex;
}

gboolean prof_matcher_check_text(const char *text, gboolean is_regex, GError **error)
{
    g_autoptr(GRegex) regex = compile(text, is_regex, error);
    return regex != NULL;
}

ProfMatcher *prof_matcher_new(ProfCapture *capture, const char *text, gboolean is_regex,
                              gint64 least_ns, GError **error)
{
    gboolean needs_regex = is_regex || !g_str_is_ascii(text);
    GRegex *regex = needs_regex ? compile(text, is_regex, error) : NULL;
    if (needs_regex && !regex)
        return NULL;
    ProfMatcher *matcher = g_atomic_rc_box_new(ProfMatcher);
    *matcher = (ProfMatcher){prof_capture_ref(capture),        g_strdup(text), regex, least_ns,
                             g_malloc0(PROF_DESCRIPTOR_LIMIT), FALSE};
    return matcher;
}

ProfMatcher *prof_matcher_ref(ProfMatcher *matcher)
{
    return g_atomic_rc_box_acquire(matcher);
}

static void clear(gpointer data)
{
    ProfMatcher *matcher = data;
    g_clear_pointer(&matcher->regex, g_regex_unref);
    g_free(matcher->text);
    g_free((gpointer)matcher->sites);
    prof_capture_unref(matcher->capture);
}

void prof_matcher_unref(ProfMatcher *matcher)
{
    g_atomic_rc_box_release_full(matcher, clear);
}

static gboolean takes_text(ProfMatcher *matcher, const char *text)
{
    if (!matcher->regex)
        return strcasestr(text, matcher->text) != NULL;
    if (matcher->has_given_up)
        return FALSE;
    g_autofree char *valid = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    g_autoptr(GError) error = NULL;
    gboolean is_taken =
        g_regex_match_full(matcher->regex, valid ? valid : text, -1, 0, 0, NULL, &error);
    if (error)
        matcher->has_given_up = TRUE;
    return is_taken;
}

static G_GNUC_NO_INLINE guint8 judge_site(ProfMatcher *matcher, guint32 id)
{
    const char *name = prof_capture_find_site(matcher->capture, id)->name;
    guint8 verdict = takes_text(matcher, name) ? PROF_SITE_TAKEN : PROF_SITE_LEFT;
    matcher->sites[id] = verdict;
    return verdict;
}

const _Atomic guint8 *prof_matcher_get_verdicts(const ProfMatcher *matcher)
{
    return matcher->sites;
}

gboolean prof_matcher_takes_name(ProfMatcher *matcher, guint32 descriptor, const char *name)
{
    guint8 verdict = matcher->sites[descriptor];
    return (verdict == PROF_SITE_UNJUDGED ? judge_site(matcher, descriptor) : verdict) ==
               PROF_SITE_TAKEN ||
           (name && takes_text(matcher, name));
}

gboolean prof_matcher_takes(ProfMatcher *matcher, guint32 descriptor, const char *name,
                            gint64 duration_ns)
{
    return duration_ns >= matcher->least_ns && prof_matcher_takes_name(matcher, descriptor, name);
}

gboolean prof_matcher_check(const ProfMatcher *matcher, GError **error)
{
    return !matcher->has_given_up ||
           prof_fail(error, PROF_ERROR_QUESTION,
                     "the regular expression takes too long on some names: make it simpler");
}
