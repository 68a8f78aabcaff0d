#include "collect/budgets.h"

#include "os/thread.h"
#include "record/descriptors.h"

#include <errno.h>
#include <stdio.h>

enum {
    MOST_BUDGETS = 64
};

static struct {
    _Atomic int64_t shortest_ns; /* relaxed: only a first sieve */

    struct prof_mutex lock;
    size_t n;
    struct {
        char pattern[PROF_SHORT_TEXT_SIZE];
        int64_t ns;
    } all[MOST_BUDGETS];

    /* The words are made later, since this may be a thread in a signal handler. */
    bool has_overrun;
    int64_t begin_ns, end_ns, budget_ns;
    char name[PROF_SHORT_TEXT_SIZE];
} budgets;

int prof_budgets_set(const char *pattern, int64_t budget_ns)
{
    if (!pattern || strlen(pattern) >= PROF_SHORT_TEXT_SIZE || budget_ns < 0)
        return -EINVAL;
    prof_mutex_lock(&budgets.lock);
    size_t index = 0;
    while (index < budgets.n && strcmp(budgets.all[index].pattern, pattern) != 0)
        index++;
    if (index < MOST_BUDGETS) {
        memcpy(budgets.all[index].pattern, pattern, strlen(pattern) + 1);
        budgets.all[index].ns = budget_ns;
        budgets.n += index == budgets.n;
    }
    int64_t shortest_ns = 0;
    for (size_t i = 0; i < budgets.n; i++)
        if (budgets.all[i].ns && (!shortest_ns || budgets.all[i].ns < shortest_ns))
            shortest_ns = budgets.all[i].ns;
    atomic_store_explicit(&budgets.shortest_ns, shortest_ns, memory_order_relaxed);
    prof_mutex_unlock(&budgets.lock);
    return index < MOST_BUDGETS ? 0 : -ENOSPC;
}

int64_t prof_budgets_shortest_ns(void)
{
    return atomic_load_explicit(&budgets.shortest_ns, memory_order_relaxed);
}

void prof_budgets_check(uint32_t descriptor, const char *name, int64_t begin_ns, int64_t end_ns)
{
    const struct prof_entry *entry = prof_descriptors_find(descriptor);
    if (!entry && descriptor != PROF_DESCRIPTOR_FRAME)
        return;
    const char *site_name = entry ? entry->descriptor.name : "frame";
    name = name ? name : site_name;

    prof_mutex_lock(&budgets.lock);
    for (size_t i = 0; i < budgets.n && !budgets.has_overrun; i++) {
        const char *pattern = budgets.all[i].pattern;
        if (!budgets.all[i].ns || end_ns - begin_ns <= budgets.all[i].ns ||
            !(prof_text_matches(pattern, name) || prof_text_matches(pattern, site_name)))
            continue;
        budgets.has_overrun = true;
        budgets.begin_ns = begin_ns;
        budgets.end_ns = end_ns;
        budgets.budget_ns = budgets.all[i].ns;
        prof_text_copy(budgets.name, sizeof budgets.name, name);
    }
    prof_mutex_unlock(&budgets.lock);
}

bool prof_budgets_take_overrun(struct prof_overrun *overrun)
{
    prof_mutex_lock(&budgets.lock);
    bool has_overrun = budgets.has_overrun;
    budgets.has_overrun = false;
    overrun->begin_ns = budgets.begin_ns;
    overrun->end_ns = budgets.end_ns;
    /* Whole numbers, since the program's locale would choose the decimal mark. */
    long long took_us = (budgets.end_ns - budgets.begin_ns) / 1000,
              budget_us = budgets.budget_ns / 1000;
    if (has_overrun)
        (void)snprintf(overrun->reason, sizeof overrun->reason,
                       "%s took %lld.%03lld ms, over its budget of %lld.%03lld ms", budgets.name,
                       took_us / 1000, took_us % 1000, budget_us / 1000, budget_us % 1000);
    prof_mutex_unlock(&budgets.lock);
    return has_overrun;
}

void prof_budgets_forget(void)
{
    memset(&budgets.lock, 0, sizeof budgets.lock);
    budgets.has_overrun = false;
}
