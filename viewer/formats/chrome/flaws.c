#include "formats/chrome/flaws.h"

enum {
    SHOWN_BYTES = 20 /* on each side */
};

/* The first whose patterns match yajl's complaint, and the text that leads up to it. */
static const struct {
    const char *complaint, *before, *cause;
} causes[] = {
    {"^$", "", "there is something other than an event"},
    {"cancel", "", "it is nested more than 1,000 deep"},
    {"inside a string, '.'|after '.u'", "", "a backslash in a text must be doubled"},
    {"inside string", "", "a text has a tab or a line break in it, or lacks its closing quote"},
    {"", "\\0$|\\{$|\\{\"\\w$", "it breaks off"},
    {"object key", "\\d,\\d[\\deE+-]*$",
     "a number has a comma in it, where only a point is allowed"},
    {"object key", ",\\s*}$", "a comma has nothing after it"},
    {"", "'$", "texts must be in double quotes"},
    {"", "\"[^\\s,:\"]?$|\"[^,:\"]*\"$",
     "a quote in a text must have a backslash before it, or a comma is missing"},
    {"", "", "it is not valid JSON"},
};

/* On one line. */
static char *dup_excerpt(const guint8 *bytes, gsize at, gsize size)
{
    gsize from = at, to = at;
    while (from > 0 && at - from < SHOWN_BYTES && (from == at || bytes[from - 1] >= ' '))
        from--;
    while (to < size && to - at < SHOWN_BYTES && bytes[to] >= ' ' && bytes[at - (at > 0)] != '\n')
        to++;
    g_autofree char *text = g_strndup((const char *)bytes + from, to - from);
    return g_utf8_make_valid(g_strstrip(text), -1);
}

char *prof_explain_flaw(const guint8 *bytes, gsize at, gsize size, const char *complaint)
{
    gsize from = at - MIN(at, SHOWN_BYTES), i = 0;
    for (;; i++) {
        g_autoptr(GRegex) before = g_regex_new(causes[i].before, G_REGEX_RAW, 0, NULL);
        if (g_regex_match_simple(causes[i].complaint, complaint ? complaint : "", 0, 0) &&
            g_regex_match_full(before, (const char *)bytes + from, (gssize)(at - from), 0, 0, NULL,
                               NULL))
            break;
    }
    g_autofree char *excerpt = dup_excerpt(bytes, at, size);
    return g_strdup_printf("%s, near “%s”", causes[i].cause, excerpt);
}
