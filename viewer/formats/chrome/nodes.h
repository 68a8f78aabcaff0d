/* Makes stacks of a trace's nodes. Their addresses are made up, in one module whose symbols are
 * written with the capture. */
#pragma once

#include "formats/chrome/gatherer.h"
#include "formats/chrome/names.h"

typedef struct ProfNodes ProfNodes;
typedef struct ProfLinkedNode ProfLinkedNode;

ProfNodes *prof_nodes_new(void);
void prof_nodes_free(ProfNodes *nodes);

/* Each of V8's profiles has a `space` of its own for ids, and all else is in 0. The texts are lent.
 */
void prof_nodes_add(ProfNodes *nodes, guint32 space, const ProfGathered *gathered);

/* After the last has been added, and before any is looked for. */
void prof_nodes_link(ProfNodes *nodes);

/* A sample's innermost frame. */
typedef struct {
    const ProfLinkedNode *node; /* NULL if the trace lacks it */
    guint32 offset;             /* in the module */
} ProfLeaf;

/* `line` is 0 if it is not known. */
ProfLeaf prof_nodes_find_leaf(ProfNodes *nodes, guint32 space, guint64 id, guint32 line);

/* Whether it is what V8 gives for a thread that has nothing to do. */
gboolean prof_leaf_is_idle(ProfLeaf leaf);

/* After the last leaf has been found, and before any stack is asked for. */
void prof_nodes_define_module(ProfNodes *nodes, ProfNames *names);

/* As a capture has it. Returns how many entries that is. */
guint prof_nodes_get_stack(const ProfNodes *nodes, ProfLeaf leaf,
                           guint64 entries[PROF_STACK_MOST_FRAMES]);

/* Between runs. */
void prof_nodes_write_symbols(const ProfNodes *nodes, ProfWriter *writer);

/* How many there was no room for. */
guint64 prof_nodes_count_excess(const ProfNodes *nodes);
