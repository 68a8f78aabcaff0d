/* The parts of a `prof record`: each process of its command writes a file of its own into a folder
 * beside the output. Only when the command has ended are they merged, so an earlier capture
 * outlives a run that records nothing.
 *
 * A process that still runs then is a survivor. Its file moves beside the output, and leaves a link
 * in the folder, which stays until the command's last descendant has gone.
 *
 * A marker in the folder says which output it is for, and what that was like at the start. While it
 * is still so, the merge is owed, and if `prof record` has been killed, the next reader does it. */
#pragma once

#include "base/progress.h"
#include "os/file.h"

typedef struct ProfParts ProfParts;

/* For the process that keeps them. `recorder` is the one that the user waits for. */
ProfParts *prof_parts_new(const char *output, guint64 recorder, GError **error);
void prof_parts_free(ProfParts *parts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfParts, prof_parts_free)

const char *prof_parts_get_folder(const ProfParts *parts);

/* Its process comes first in the capture. */
void prof_parts_set_command(ProfParts *parts, guint64 id);

/* That process has exited with the status 0, so its file is not a dead program's. */
void prof_parts_note_success(ProfParts *parts, guint64 id);

/* Any thread. Opens a file in the folder, which may be a survivor's link. Returns 0 or a negative
 * errno. */
int prof_parts_open(ProfParts *parts, const char *name, enum prof_file_mode mode,
                    struct prof_file *file);

/* How many files beside the output are named as survivors' are. */
guint prof_parts_count_beside(const ProfParts *parts);

/* Makes the output of those that have ended, and moves the others beside it. If they cannot be
 * merged, all go beside it. It adds those paths to `beside`, and says whether the output
 * `is_written`. */
gboolean prof_parts_place(ProfParts *parts, GPtrArray *beside, gboolean *is_written,
                          const ProfProgress *progress, GError **error);

/* After that: moves newcomers beside the output, and completes the files of survivors that have
 * ended.
 */
typedef enum {
    PROF_PARTS_TIDY,
    PROF_PARTS_UNTIDY, /* a newcomer has not begun its file yet */
    PROF_PARTS_GONE,   /* somebody has removed the folder */
} ProfPartsState;
ProfPartsState prof_parts_tend(ProfParts *parts);

/* Tends them once more, and removes the folder unless a survivor is still writing. */
void prof_parts_finish(ProfParts *parts);

/* For readers. */

/* Those of a killed `prof record` whose merge is owed to that output, or NULL. */
ProfParts *prof_parts_find(const char *output);

/* Places them if their command has ended. Otherwise, merges what there is so far into a scratch
 * file, which it opens as `copy`. */
gboolean prof_parts_collect(ProfParts *parts, struct prof_file *copy, const ProfProgress *progress,
                            GError **error);
