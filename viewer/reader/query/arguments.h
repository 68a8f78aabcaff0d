/* A block's arguments: of each name, the last value that was recorded while it was the innermost.
 * They may be in earlier runs than the block's end, so a track's runs must come in order. */
#pragma once

#include "reader/query/parents.h"

typedef struct ProfArguments ProfArguments;

ProfArguments *prof_arguments_new(void);
void prof_arguments_free(ProfArguments *arguments);

void prof_arguments_enter_run(ProfArguments *arguments, const ProfRun *run,
                              const ProfParents *parents);

/* These give struct prof_point, lent until the next call: for a node of that run, and for a block
 * that some run has left open. */
const GPtrArray *prof_arguments_of_node(ProfArguments *arguments, guint32 node, guint32 depth);
const GPtrArray *prof_arguments_of_open(ProfArguments *arguments, guint32 track, guint32 depth,
                                        gint64 begin_ns);
