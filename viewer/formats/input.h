/* The bytes of a file in order, unpacked if it is gzip or zstd. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "os/file.h"

typedef struct ProfInput ProfInput;

/* All three are lent. Messages call the file `name`. */
ProfInput *prof_input_new(const struct prof_file *file, const char *name,
                          const ProfProgress *progress);
void prof_input_free(ProfInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfInput, prof_input_free)

enum {
    PROF_INPUT_MOST_BYTES = 1 << 17
};

/* Lends the next bytes, until the next call, and sets how many there are. That is at least `least`,
 * which is at most PROF_INPUT_MOST_BYTES, unless the input has ended or failed. */
const guint8 *prof_input_peek(ProfInput *input, gsize least, gsize *size);
void prof_input_skip(ProfInput *input, gsize size);

/* Both of those. NULL if there are not so many. */
const guint8 *prof_input_take(ProfInput *input, gsize size);

/* In the unpacked bytes. */
guint64 prof_input_tell(const ProfInput *input);

/* The line, from 1, of the byte that is so far ahead in what has been peeked at. */
guint64 prof_input_find_line(const ProfInput *input, gsize ahead);

const char *prof_input_get_name(const ProfInput *input);

/* FALSE if it has ended early: it could not be read or unpacked, or was cancelled. A packed file
 * that is only cut short has not. */
gboolean prof_input_check(const ProfInput *input, GError **error);
