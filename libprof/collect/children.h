/* A forked child that ends by _exit(0) leaves its mapping as a dead one does, and only its parent
 * can know better. So the parent watches its children, and marks the mappings of those that end
 * well. */
#pragma once

#include <stdint.h>

/* In the parent, before fork() returns, with the id that the child's mapping will have. */
void prof_children_add(uint64_t mapping_id);

/* Any thread that is inside. */
void prof_children_check(void);

/* In a forked child. */
void prof_children_forget(void);
