#include "tables/why/cause.h"

#include "base/words.h"

const char *const prof_cause_kind_names[PROF_CAUSE_KINDS] = {
    "code", "kernel", "faults", "lock", "wait", "io", "sleep", "preempted", "profiler", "unknown"};

static const char *name_of(const ProfCall *call)
{
    return call->function->site.name;
}

/* The outermost of the system's functions is the one that the program called. */
static const ProfCall *find_system_call(const ProfCause *cause)
{
    guint n = 0;
    while (n < cause->n_calls && cause->calls[n]->function->is_system)
        n++;
    return n > 0 && n < cause->n_calls ? cause->calls[n - 1] : NULL;
}

static const char *shorten_path(const char *object)
{
    if (g_regex_match_simple("/#[0-9]+ \\(deleted\\)$", object, 0, 0))
        return "a temporary file";
    return *object == '/' && !g_str_has_prefix(object, "/dev/") && strrchr(object, '/')[1]
               ? strrchr(object, '/') + 1
               : object;
}

/* NULL for code, of which the function says it all. */
static char *dup_activity(const ProfCause *cause, const char *object)
{
    static const char *const unknowns[] = {[PROF_KNOWN_NOTHING] = "not accounted for",
                                           [PROF_KNOWN_RUNNING] = "running",
                                           [PROF_KNOWN_TOO_BRIEF] = "running",
                                           [PROF_KNOWN_WAITING] = "waiting"};
    switch (cause->kind) {
    case PROF_CAUSE_KERNEL:
        return *cause->call ? g_strconcat("waiting for ", cause->call, NULL)
                            : g_strdup("in the kernel");
    case PROF_CAUSE_FAULTS:
        return g_strdup(*cause->call ? "waiting for a page" : "in page faults");
    case PROF_CAUSE_LOCK:
        return g_strconcat("waiting for a lock", *object ? " on " : "", object, NULL);
    case PROF_CAUSE_WAIT:
        return g_strdup(strcmp(cause->call, "futex") == 0 ? "waiting for another thread"
                                                          : "waiting for another process");
    case PROF_CAUSE_IO:
        return g_strconcat(cause->known == PROF_KNOWN_RUNNING ? "in " : "waiting for ", cause->call,
                           *object ? " of " : "", object, NULL);
    case PROF_CAUSE_SLEEP:
        return g_strdup("sleeping");
    case PROF_CAUSE_PREEMPTED:
        return g_strdup("pre-empted");
    case PROF_CAUSE_PROFILER:
        return g_strdup("waiting for the profiler");
    case PROF_CAUSE_UNKNOWN:
        return cause->known == PROF_KNOWN_NOTHING && cause->block
                   ? NULL
                   : g_strdup(unknowns[cause->known]);
    case PROF_CAUSE_CODE:
    case PROF_CAUSE_KINDS:
        break;
    }
    return NULL;
}

static void add_clause(GString *text, const char *word, const char *what)
{
    g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", word, what);
}

/* A wait's call says what its innermost functions would, and its block what that block's own does.
 */
static void add_functions(GString *text, const ProfCause *cause)
{
    const ProfCall *own = prof_cause_get_own_call(cause),
                   *system = *cause->call ? NULL : find_system_call(cause);
    gboolean is_the_block =
        own && cause->block && prof_function_has_site(own->function, cause->block);
    if (system)
        add_clause(text, "in", name_of(system));
    g_autofree char *words = own ? prof_call_dup_words(own) : NULL;
    if (own && !(is_the_block && *cause->call))
        add_clause(text, system ? "from" : "in", words);
    if (own && cause->outer && cause->outer->function != own->function && cause->outer != system &&
        !cause->outer->function->is_system)
        add_clause(text, "under", name_of(cause->outer));
}

static void add_block(GString *text, const ProfCause *cause)
{
    const ProfCall *own = prof_cause_get_own_call(cause);
    if (cause->block && !(own && !*cause->call && strcmp(name_of(own), cause->block->name) == 0))
        add_clause(text, "in", cause->block->name);
    else if (!cause->block && cause->kind == PROF_CAUSE_UNKNOWN && cause->known)
        add_clause(text, "outside", "any block");
}

char *prof_cause_dup_phrase(const ProfCause *cause)
{
    g_autofree char *activity = dup_activity(cause, shorten_path(cause->object));
    g_autoptr(GString) text = g_string_new(activity);
    if (cause->kind == PROF_CAUSE_FAULTS && cause->n_faults > 0 && !*cause->call)
        g_string_printf(text, "in about %s",
                        prof_words_counted((guint64)cause->n_faults, "page fault").text);
    add_functions(text, cause);
    add_block(text, cause);
    if (cause->known == PROF_KNOWN_TOO_BRIEF)
        add_clause(text, "with", "too few samples to tell more");
    return prof_printable(text->str);
}

char *prof_cause_dup_title(const ProfCause *cause)
{
    g_autofree char *activity = dup_activity(cause, shorten_path(cause->object));
    g_autoptr(GString) text = g_string_new(activity);
    const ProfCall *own = prof_cause_get_own_call(cause);
    if (own && text->len > 0)
        add_clause(text, "in", name_of(own));
    else if (own)
        g_string_append(text, name_of(own));
    else if (cause->kind != PROF_CAUSE_PREEMPTED)
        add_block(text, cause);
    return prof_printable(text->str);
}

char *prof_cause_dup_group(const ProfCause *cause)
{
    ProfCause alike = *cause;
    alike.object = "";
    alike.known = cause->kind == PROF_CAUSE_IO ? PROF_KNOWN_NOTHING : cause->known;
    return prof_cause_dup_title(&alike);
}

char *prof_dup_why_sentence(const char *frame, gint64 duration_ns, gint64 typical_ns,
                            const ProfCause *first)
{
    ProfWords duration = prof_words_duration((double)duration_ns);
    if (!first)
        return g_strdup_printf("%s took %s, %s.", frame, duration.text,
                               duration_ns < typical_ns - typical_ns / 10
                                   ? "less than usual"
                                   : "about as long as usual");
    /* A sleep of 25 ms is still that, though the wait for the next frame got shorter for it. */
    gint64 first_ns = first->spent_ns > first->excess_ns + first->excess_ns / 10 ? first->spent_ns
                                                                                 : first->excess_ns;
    g_autofree char *phrase =
        first->kind == PROF_CAUSE_PREEMPTED
            ? g_strdup_printf("pre-empted for %s of %s",
                              prof_words_duration((double)first->spent_ns).text, duration.text)
            : prof_cause_dup_phrase(first);
    return g_strdup_printf(
        "%s took %s, %s more than usual: %s%s%s.", frame, duration.text,
        prof_words_duration((double)(duration_ns - typical_ns)).text,
        first->kind == PROF_CAUSE_PREEMPTED ? "" : prof_words_duration((double)first_ns).text,
        first->kind == PROF_CAUSE_PREEMPTED ? "" : " ", phrase);
}
