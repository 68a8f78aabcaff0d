/* The limit on names, and how longer ones are cut. */
#pragma once

#include <stddef.h>

#define PROF_TEXT_CUT_MARK "\xe2\x80\xa6" /* an ellipsis */

enum {
    /* This much of a block's name or a source path is kept. */
    PROF_TEXT_KEPT_BYTES = 4096,
    /* The longest text in a packet: what is kept, and the mark. */
    PROF_TEXT_MAX_BYTES = PROF_TEXT_KEPT_BYTES + sizeof PROF_TEXT_CUT_MARK - 1,
    /* Room for the name of a thread or a program, with its mark and NUL. */
    PROF_SHORT_TEXT_SIZE = 256,
};

/* How many bytes to keep: all of them, or the whole characters that fit in `most_bytes`. */
size_t prof_text_fit(const char *text, size_t most_bytes);

/* Copies `text` with its NUL into `size` bytes, cut and marked if it is too long. */
void prof_text_copy(char *to, size_t size, const char *text);
