#include "reader/model/stack.h"

ProfStack *prof_stack_dup(const ProfStack *stack)
{
    return g_memdup2(stack, offsetof(ProfStack, calls) + stack->n * sizeof(const ProfCall *));
}

/* A program's outermost function is its entry point, which calls the C library. */
guint prof_stack_count_inside_start(const ProfStack *stack)
{
    guint n = stack->n;
    while (!stack->is_cut && n > 1 &&
           g_str_has_prefix(stack->calls[n - 1 - (n == stack->n)]->function->module, "libc.so"))
        n--;
    return n;
}

char *prof_call_dup_location(const ProfCall *call)
{
    return prof_descriptor_dup_location(&(ProfDescriptor){.line = call->line, .file = call->file},
                                        FALSE);
}

char *prof_call_dup_words(const ProfCall *call)
{
    g_autofree char *location = prof_call_dup_location(call);
    const char *name = call->function->site.name;
    return *location ? g_strdup_printf("%s (%s)", name, location) : g_strdup(name);
}

/* "ns::Type<int>::name<T>" is "name" to __func__. */
static gboolean is_called(const char *qualified, const char *name)
{
    const char *begin = qualified, *end = NULL;
    int depth = 0;
    for (const char *at = qualified; *at; at++) {
        if (depth == 0 && at[0] == ':' && at[1] == ':') {
            begin = at + 2;
            end = NULL;
        }
        end = depth == 0 && *at == '<' && !end ? at : end;
        depth += (*at == '<') - (*at == '>');
    }
    gsize length = end ? (gsize)(end - begin) : strlen(begin);
    return strlen(name) == length && strncmp(begin, name, length) == 0;
}

/* A traced function's site has its whole signature. */
gboolean prof_function_has_site(const ProfFunction *function, const ProfDescriptor *site)
{
    const char *name = function->site.name, *signature = strstr(site->function, name);
    return is_called(name, site->function) || strcmp(name, site->function) == 0 ||
           (signature && signature[strlen(name)] == '(' &&
            (signature == site->function || signature[-1] == ' '));
}

guint prof_stack_count_inside(const ProfStack *stack, const ProfDescriptor *block)
{
    for (guint i = 0; block && *block->function && i < stack->n; i++)
        if (prof_function_has_site(stack->calls[i]->function, block))
            return i;
    return prof_stack_count_inside_start(stack);
}

const ProfCall *prof_calls_find_own(const ProfCall *const *calls, guint n)
{
    for (guint i = 0; i < n; i++)
        if (!calls[i]->function->is_system)
            return calls[i];
    return n > 0 ? calls[0] : NULL;
}

gboolean prof_paths_are_alike(const char *a, const char *b)
{
    const char *shorter = strlen(a) < strlen(b) ? a : b, *longer = shorter == a ? b : a;
    if (g_path_is_absolute(shorter) || !*shorter)
        return strcmp(a, b) == 0;
    while (g_str_has_prefix(shorter, "../") || g_str_has_prefix(shorter, "./"))
        shorter = strchr(shorter, '/') + 1;
    const char *tail = longer + strlen(longer) - strlen(shorter);
    return strcmp(tail, shorter) == 0 && (tail == longer || tail[-1] == '/');
}
