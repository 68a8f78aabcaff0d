/* The limit on names, and how longer ones are cut. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROF_TEXT_CUT_MARK "\xe2\x80\xa6" /* an ellipsis */

enum {
    /* This much of a block's name or a source path is kept. */
    PROF_TEXT_KEPT_BYTES = 4096,
    /* The longest text in a packet: what is kept, and the mark. */
    PROF_TEXT_MAX_BYTES = PROF_TEXT_KEPT_BYTES + sizeof PROF_TEXT_CUT_MARK - 1,
    /* Room for the name of a thread, a group or a program, with its mark and NUL. */
    PROF_SHORT_TEXT_SIZE = 256,
    PROF_SHORT_TEXT_KEPT_BYTES = PROF_SHORT_TEXT_SIZE - sizeof PROF_TEXT_CUT_MARK,
};

/* Text as it is kept: all of it, or the whole characters that fit in some limit. */
struct prof_fitted {
    const char *text;
    size_t length;
    bool is_cut;
};

/* The text ends at `length` or at its NUL, and nothing behind that is read. NULL is empty. */
struct prof_fitted prof_text_fit(const char *text, size_t length, size_t most_bytes);

/* Writes the text, the mark if it is cut, and a NUL. Returns the place behind that. */
char *prof_text_put(char *to, struct prof_fitted fitted);

/* Copies `text` with its NUL into `size` bytes, cut and marked if it is too long. */
void prof_text_copy(char *to, size_t size, const char *text);

/* FNV-1a, for the library's own tables. */
uint32_t prof_text_hash(const char *text, uint32_t seed);

/* Whether the text matches a pattern with `*` and `?`. Unlike fnmatch(), it never allocates. */
bool prof_text_matches(const char *pattern, const char *text);
