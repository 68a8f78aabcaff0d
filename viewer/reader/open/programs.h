/* This user's programs that are waiting for a viewer, or have died with records that no file has.
 */
#pragma once

#include "os/directory.h"

#include <glib.h>

typedef struct {
    guint64 process_id;
    guint16 port;
    char *name;    /* printable */
    char *address; /* HOST:PORT */
    char *token;
    char *remains;     /* the path of a dead one's mapping; it has no address or token */
    gboolean has_ring; /* in those */
} ProfProgram;

/* Of ProfProgram, by process id. The second leaves out the dead. */
GPtrArray *prof_programs_list(void);
GPtrArray *prof_programs_list_listening(void);

/* A sentence for each program whose remains have been removed unread, to keep within the caps. */
GStrv prof_programs_dup_removals(void);

/* Does the pruning that a program does as it starts, and leaves none of it for later. */
void prof_programs_prune(void);

/* The paths of files in all places of one of the library's directories that end in `suffix`, and
 * either have a living owner or have none. */
GStrv prof_list_own_files(enum prof_directory which, const char *suffix, gboolean in_use);

/* The remains that stand alone of the process whose id is `target`, unless a listening program has
 * that id; or `target` itself, if it names a mapping. Else NULL. */
char *prof_dup_remains_path(const char *target);

/* Spools that a viewer left behind when it died. Each opens as a capture. */
GStrv prof_list_abandoned_spools(void);
