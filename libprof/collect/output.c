#include "collect/output.h"

#include "format/packet.h"
#include "os/process.h"
#include "os/replace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_TRIES = 1000
};

static int expand(const char *pattern, char *path)
{
    size_t length = 0;
    for (const char *at = pattern; *at; at++) {
        if (length > PROF_PATH_SIZE - 32) {
            path[length] = '\0';
            return -ENAMETOOLONG;
        }
        if (at[0] == '%' && at[1] == 'p') {
            length += (size_t)sprintf(path + length, "%" PRIu64, prof_process_id());
            at++;
        } else {
            path[length++] = *at;
            at += at[0] == '%' && at[1] == '%';
        }
    }
    path[length] = '\0';
    return 0;
}

/* run.prof, then run.PID.prof, then run.PID-2.prof, and so on. */
static int name_beside(const char *wanted, int try, char *path)
{
    size_t stem = strlen(wanted);
    if (stem > 5 && strcmp(wanted + stem - 5, ".prof") == 0)
        stem -= 5;
    char tag[48] = "";
    if (try > 0)
        (void)snprintf(tag, sizeof tag, try == 1 ? ".%" PRIu64 : ".%" PRIu64 "-%d",
                       prof_process_id(), try);
    return snprintf(path, PROF_PATH_SIZE, "%.*s%s%s", (int)stem, wanted, tag, wanted + stem) <
                   PROF_PATH_SIZE
               ? 0
               : -ENAMETOOLONG;
}

static bool is_from_this_process(const struct prof_file *file)
{
    uint8_t bytes[PROF_PREAMBLE_BYTES];
    struct prof_preamble preamble;
    return prof_file_read(file, 0, bytes, sizeof bytes) == 0 &&
           prof_preamble_read(bytes, sizeof bytes, &preamble) == PROF_PREAMBLE_WHOLE &&
           preamble.writer == prof_process_tag();
}

/* A viewer may still have the earlier capture open, so it is replaced rather than emptied, where
 * the directory allows. */
static int start_afresh(struct prof_file *file, const char *path)
{
    struct prof_replacement replacement;
    if (prof_replace_begin(&replacement, path) != 0 ||
        prof_replace_commit(&replacement, false) != 0)
        return prof_file_truncate(file, 0);
    prof_file_close(file);
    *file = replacement.file;
    return 0;
}

static int claim(const char *path, struct prof_file *file)
{
    int error = prof_file_open(file, path, PROF_FILE_UPDATE_OR_CREATE);
    if (!error)
        error = prof_file_lock(file, path);
    if (!error && prof_file_size(file) > 0)
        error = is_from_this_process(file) ? -EBUSY : start_afresh(file, path);
    if (error)
        prof_file_close(file);
    return error;
}

int prof_output_open(const char *pattern, char path[PROF_PATH_SIZE], struct prof_file *file)
{
    char wanted[PROF_PATH_SIZE];
    int error = expand(pattern, wanted);
    if (error) {
        memcpy(path, wanted, sizeof wanted);
        return error;
    }
    error = -EBUSY;
    for (int try = 0; error == -EBUSY && try < MOST_TRIES; try++) {
        error = name_beside(wanted, try, path);
        if (!error)
            error = claim(path, file);
    }
    return error;
}
