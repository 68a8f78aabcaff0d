/* Budgets, and the requests for a snapshot that they and the signal make. They are checked as
 * records are encoded, so the thread that went over one pays nothing. */
#pragma once

#include "format/text.h"

enum {
    PROF_REASON_SIZE = 2 * PROF_SHORT_TEXT_SIZE
};

/* Returns 0, -EINVAL, or -ENOSPC past 64. One for the same pattern is replaced, and 0 removes it.
 */
int prof_budgets_set(const char *pattern, int64_t budget_ns);

/* 0 if there is none. */
int64_t prof_budgets_shortest_ns(void);

/* For the encoder. */
void prof_budgets_check(uint32_t descriptor, const char *name, int64_t begin_ns, int64_t end_ns);

struct prof_overrun {
    int64_t begin_ns, end_ns;
    char reason[PROF_REASON_SIZE];
};

/* Takes the first overrun since the last take, if there is one. */
bool prof_budgets_take_overrun(struct prof_overrun *overrun);

/* In a forked child, which keeps the budgets. */
void prof_budgets_forget(void);
