#include "collect/output.h"

#include "collect/info.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/replace.h"
#include "record/mapping.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_TRIES = 1000
};

int prof_output_expand(const char *pattern, unsigned number, char path[PROF_PATH_SIZE])
{
    size_t length = 0;
    for (const char *at = pattern; *at; at++) {
        if (length > PROF_PATH_SIZE - 32) {
            path[length] = '\0';
            return -ENAMETOOLONG;
        }
        if (at[0] == '%' && (at[1] == 'p' || at[1] == 'n')) {
            length += (size_t)sprintf(path + length, "%" PRIu64,
                                      at[1] == 'p' ? prof_process_id() : number);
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

static int open_and_lock(struct prof_file *file, const char *path)
{
    int error = prof_file_open(file, path, PROF_FILE_UPDATE_OR_CREATE);
    return error ? error : prof_file_lock(file, path);
}

static bool replace(struct prof_file *file, const char *path)
{
    PROF_AUTO_FREE struct prof_replacement *replacement = prof_memory_new(sizeof *replacement);
    if (!replacement || prof_replace_begin(replacement, path) != 0 ||
        prof_replace_commit(replacement, false) != 0)
        return false;
    prof_file_close(file);
    *file = replacement->file;
    return true;
}

/* A viewer may still have the earlier capture open, so it is replaced rather than emptied, where
 * the directory allows. */
static int start_afresh(struct prof_file *file, const char *path)
{
    if (replace(file, path))
        return 0;
    /* Some systems replace no file that is open, which guards it as well as our lock does. */
    prof_file_close(file);
    if (replace(file, path))
        return 0;
    int error = open_and_lock(file, path);
    return error ? error : prof_file_truncate(file, 0);
}

static int claim(const char *path, struct prof_file *file)
{
    int error = open_and_lock(file, path);
    if (!error && prof_file_size(file) > 0)
        error = is_from_this_process(file) ? -EBUSY : start_afresh(file, path);
    if (error)
        prof_file_close(file);
    return error;
}

int prof_output_open(const char *pattern, bool is_inherited, char path[PROF_PATH_SIZE],
                     struct prof_file *file)
{
    PROF_AUTO_FREE char *wanted = prof_memory_new(PROF_PATH_SIZE);
    int error = prof_output_expand(pattern, 1, path);
    if (error || !wanted)
        return error ? error : -ENOMEM;
    memcpy(wanted, path, strlen(path) + 1);
    error = -EBUSY;
    for (int try = is_inherited && !strstr(pattern, "%p"); error == -EBUSY && try < MOST_TRIES;
         try++) {
        error = name_beside(wanted, try, path);
        /* One that goes beside a private file is as private. */
        if (!error && try > 0 && prof_file_create_like(file, path, wanted) == 0)
            prof_file_close(file);
        if (!error)
            error = claim(path, file);
    }
    return error;
}

int prof_output_start(const struct prof_file *file, const char *path, struct prof_packer *packer,
                      int64_t begin_ns, uint64_t *size)
{
    uint8_t preamble[PROF_PREAMBLE_BYTES];
    struct prof_head_piece *head = prof_mapping_head();
    prof_preamble_write(preamble, head->process_tag);
    memcpy(head->output_path, path, strlen(path) + 1);
    head->output_device = file->device;
    head->output_inode = file->inode;
    *size = sizeof preamble + prof_own_info_pack(packer, begin_ns, NULL);
    int error = prof_file_write(file, 0, preamble, sizeof preamble);
    return error ? error
                 : prof_file_write(file, sizeof preamble, packer->packet, *size - sizeof preamble);
}
