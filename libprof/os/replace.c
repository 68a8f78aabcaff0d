#include "os/replace.h"

#include "os/directory.h"
#include "os/parts.h"
#include "os/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define DRAFT_SUFFIX ".prof-draft"

static bool remove_draft(const struct prof_directory_entry *entry __attribute__((unused)),
                         const char *path, void *data __attribute__((unused)))
{
    prof_file_remove(path);
    return false;
}

/* Those of writers that were killed. */
static void remove_abandoned_drafts(char *own_path)
{
    char *name = strrchr(own_path, '/') + 1, first = *name;
    *name = '\0';
    prof_directory_visit_abandoned(own_path, DRAFT_SUFFIX, remove_draft, NULL);
    *name = first;
}

int prof_replace_begin(struct prof_replacement *replacement, const char *path)
{
    char name[PROF_RANDOM_NAME_SIZE];
    int error = prof_os_resolve(path, replacement->path);
    if (!error)
        error = prof_random_name(name);
    if (error)
        return error;

    int directory_length = (int)(strrchr(replacement->path, '/') + 1 - replacement->path);
    if (snprintf(replacement->draft_path, PROF_PATH_SIZE, "%.*s.%s" DRAFT_SUFFIX, directory_length,
                 replacement->path, name) >= PROF_PATH_SIZE)
        return -ENAMETOOLONG;

    error = prof_file_create_like(&replacement->file, replacement->draft_path, replacement->path);
    /* An empty file never counts as abandoned. The contents go over this byte. */
    if (!error && prof_file_lock(&replacement->file, replacement->draft_path) == 0 &&
        prof_file_write(&replacement->file, 0, "\n", 1) == 0)
        remove_abandoned_drafts(replacement->draft_path);
    return error;
}

int prof_replace_commit(struct prof_replacement *replacement, bool durable)
{
    int error =
        prof_os_rename(&replacement->file, replacement->draft_path, replacement->path, durable);
    if (error)
        prof_replace_cancel(replacement);
    return error;
}

void prof_replace_cancel(struct prof_replacement *replacement)
{
    prof_file_remove(replacement->draft_path);
    prof_file_close(&replacement->file);
}

int prof_replace_finish(struct prof_replacement *replacement, int error)
{
    if (error)
        prof_replace_cancel(replacement);
    else
        error = prof_replace_commit(replacement, true);
    prof_file_unlock(&replacement->file);
    prof_file_close(&replacement->file);
    return error;
}
