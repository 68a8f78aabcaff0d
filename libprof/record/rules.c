#include "record/rules.h"

#include "format/text.h"
#include "os/memory.h"

#include <errno.h>

enum {
    MOST_RULES = 1024
};

static struct prof_rule rules[MOST_RULES];
static size_t n_rules;

int prof_rules_add(const struct prof_rule *rule)
{
    if (!rule->pattern || !prof_status_name(rule->status))
        return -EINVAL;
    size_t i = 0;
    while (i < n_rules && (rules[i].is_for_group != rule->is_for_group ||
                           rules[i].is_literal != rule->is_literal ||
                           strcmp(rules[i].pattern, rule->pattern) != 0))
        i++;

    struct prof_rule copy = *rule;
    if (i < n_rules) {
        copy.pattern = rules[i].pattern;
        memmove(rules + i, rules + i + 1, (--n_rules - i) * sizeof *rules);
    } else {
        size_t size = strlen(rule->pattern) + 1;
        char *pattern = n_rules < MOST_RULES ? prof_memory_new_small(size) : NULL;
        if (!pattern)
            return n_rules < MOST_RULES ? -ENOMEM : -ENOSPC;
        copy.pattern = memcpy(pattern, rule->pattern, size);
    }
    rules[n_rules++] = copy;
    return 0;
}

bool prof_rule_matches(const struct prof_rule *rule, const struct prof_descriptor *descriptor)
{
    const char *text = rule->is_for_group ? descriptor->group : descriptor->name;
    return rule->is_literal ? strcmp(rule->pattern, text) == 0
                            : prof_text_matches(rule->pattern, text);
}

enum prof_status prof_rules_apply(const struct prof_descriptor *descriptor,
                                  enum prof_status otherwise)
{
    for (size_t i = n_rules; i > 0; i--)
        if (prof_rule_matches(&rules[i - 1], descriptor))
            return rules[i - 1].status;
    return otherwise;
}
