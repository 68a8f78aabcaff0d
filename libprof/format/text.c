#include "format/text.h"

#include <string.h>

size_t prof_text_fit(const char *text, size_t most_bytes)
{
    size_t length = strnlen(text, most_bytes);
    /* A UTF-8 character has at most three continuation bytes. */
    for (int back = 0; back < 3 && length > 0 && (text[length] & 0xc0) == 0x80; back++)
        length--;
    return length;
}

void prof_text_copy(char *to, size_t size, const char *text)
{
    size_t length = prof_text_fit(text, size - sizeof PROF_TEXT_CUT_MARK);
    memcpy(to, text, length);
    to[length] = '\0';
    if (text[length])
        memcpy(to + length, PROF_TEXT_CUT_MARK, sizeof PROF_TEXT_CUT_MARK);
}
