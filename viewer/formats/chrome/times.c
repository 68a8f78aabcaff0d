#include "formats/chrome/times.h"

#include "format/bytes.h"

#include <math.h>

enum {
    MOST_EXPONENT = 9999,
    SAFE_DIGITS = 18,
};

static const char *skip_digits(const char *at)
{
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

gboolean prof_parse_microseconds(const char *text, gint64 *ns)
{
    gboolean is_negative = *text == '-';
    const char *digits = text + is_negative, *point = skip_digits(digits);
    const char *end = *point == '.' ? skip_digits(point + 1) : point;
    char *rest = (char *)end;
    gint64 exponent = *end == 'e' || *end == 'E' ? g_ascii_strtoll(end + 1, &rest, 10) : 0;
    if (point == digits || *rest || exponent > MOST_EXPONENT || exponent < -MOST_EXPONENT)
        return FALSE;

    /* So many of the digits make up whole nanoseconds, and the next one rounds. */
    gint64 n_whole = point - digits + 3 + exponent, value = 0;
    /* The first few of them cannot overflow. */
    gint64 i = 0;
    for (gint64 n_plain = MIN(MIN(point - digits, n_whole), SAFE_DIGITS); i < n_plain; i++)
        value = 10 * value + (*digits++ - '0');
    for (; i <= n_whole; i++) {
        digits += digits == point && digits < end;
        int digit = digits < end ? *digits++ - '0' : 0;
        if (i < n_whole && value > PROF_TIME_LIMIT_NS / 10)
            return FALSE;
        value = i < n_whole ? 10 * value + digit : value + (digit >= 5);
    }
    *ns = is_negative ? -value : value;
    return value < PROF_TIME_LIMIT_NS;
}

char *prof_explain_time(const char *key, const char *text)
{
    if (!*text)
        return g_strdup_printf("it has no “%s”", key);
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    g_autofree char *shown = g_utf8_make_valid(text, (gssize)strnlen(text, 40));
    return g_strdup_printf("“%s” is %s, %s", key, shown,
                           !*rest && isfinite(number) && fabs(number) * 2000 >= PROF_TIME_LIMIT_NS
                               ? "which is too large for microseconds, and may be nanoseconds"
                               : "but must be a plain number of microseconds");
}
