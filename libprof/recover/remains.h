/* Remains: the mapping and the journal that a program leaves behind unless it exits cleanly. They
 * are checked like any other input. */
#pragma once

#include "format/mapping.h"
#include "os/directory.h"

struct prof_remains {
    char path[PROF_PATH_SIZE];
    uint64_t id;
    struct prof_file file;
    struct prof_file output; /* open only while it is watched */
    struct prof_head_piece head;
    struct prof_info info; /* its texts are the head's, and empty if that does not say */
};

/* NULL if the file is not there, or is no mapping of this version. Its program may still be
 * running.
 */
struct prof_remains *prof_remains_open(const char *path);

/* The same for the mapping that a capture's info names. It is looked for where that says, in the
 * places of this user and of the capture's `owner`, and in `directory` if that is not NULL. */
struct prof_remains *prof_remains_find(const struct prof_info *info, const char *directory,
                                       uint64_t owner);

void prof_remains_free(struct prof_remains *remains);

bool prof_remains_are_in_use(const struct prof_remains *remains);

/* For a viewer of the living program: holds on to what it would need after a death, and has that
 * left in place until it is freed. */
void prof_remains_watch(struct prof_remains *remains);

/* Reads the head again, as it was left. False if the mapping has moved, or is no longer needed. */
bool prof_remains_refresh(struct prof_remains *remains);

/* Whether its records belong to an output file. */
static inline bool prof_remains_have_output(const struct prof_remains *remains)
{
    return remains->head.output_inode || remains->head.output_path[0];
}

/* Whether they can be made into a capture without that file. */
static inline bool prof_remains_stand_alone(const struct prof_remains *remains)
{
    return remains->head.has_ring ||
           (remains->head.has_readers && !prof_remains_have_output(remains));
}

/* Whether nobody but its viewers had asked for its records. */
static inline bool prof_remains_are_for_viewers(const struct prof_remains *remains)
{
    return !prof_remains_have_output(remains) && !remains->head.has_ring &&
           !remains->head.kept_from_ns;
}

/* False if the program is known to have ended in some other way. What is learnt of that is noted.
 */
bool prof_remains_check_death(struct prof_remains *remains);
void prof_remains_note_ended(struct prof_remains *remains);

/* Opens a segment of the journal that is in the cache directory. Returns 0 or a negative errno. */
int prof_remains_open_segment(const struct prof_remains *remains, unsigned number,
                              struct prof_file *file);

/* With those segments. */
void prof_remains_remove(const struct prof_remains *remains);
