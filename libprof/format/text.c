#include "format/text.h"

#include <string.h>

struct prof_fitted prof_text_fit(const char *text, size_t length, size_t most_bytes)
{
    text = text ? text : "";
    length = strnlen(text, length <= most_bytes ? length : most_bytes + 1);
    if (length <= most_bytes)
        return (struct prof_fitted){text, length, false};
    /* A UTF-8 character has at most three continuation bytes. */
    length = most_bytes;
    for (int back = 0; back < 3 && length > 0 && (text[length] & 0xc0) == 0x80; back++)
        length--;
    return (struct prof_fitted){text, length, true};
}

char *prof_text_put(char *to, struct prof_fitted fitted)
{
    const char *tail = fitted.is_cut ? PROF_TEXT_CUT_MARK : "";
    memcpy(to, fitted.text, fitted.length);
    memcpy(to + fitted.length, tail, strlen(tail) + 1);
    return to + fitted.length + strlen(tail) + 1;
}

void prof_text_copy(char *to, size_t size, const char *text)
{
    prof_text_put(to, prof_text_fit(text, SIZE_MAX, size - sizeof PROF_TEXT_CUT_MARK));
}

uint32_t prof_text_hash(const char *text, uint32_t seed)
{
    uint32_t hash = 2166136261U ^ seed;
    do
        hash = (hash ^ (uint8_t)*text) * 16777619U;
    while (*text++);
    return hash ^ hash >> 16;
}

bool prof_text_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text || *pattern == '?') {
            for (text++; *pattern == '?' && (*text & 0xc0) == 0x80;)
                text++;
            pattern++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}
