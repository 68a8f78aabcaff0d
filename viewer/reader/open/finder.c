#include "reader/open/finder.h"

#include "reader/open/programs.h"

#include <pthread.h>

enum {
    /* A forked child does not wait for a viewer, so it is looked for often. */
    CHILDREN_PERIOD_MS = 10,
    PERIOD_MS = 100,
    ADDRESS_PERIOD_US = 300000,
    MOST_GENERATIONS = 1000,
};

typedef struct {
    char *address;             /* if the user gave one; else NULL */
    guint64 process_id;        /* or 0, for a program of another machine */
    char *program, *directory; /* by which its successor is known; each may be NULL */
    /* Under the lock. */
    const ProfConnection *connection;
    gboolean has_ended;
} Target;

struct ProfFinder {
    char *token;
    gboolean with_children, may_have_ended;
    GArray *targets;
    GHashTable *known; /* programs that are not to be connected to, by dup_key() */
    gint64 addresses_tried_us;

    GCancellable *stop;
    GPollFD stop_fd; /* which outlasts the thread */
    GThread *thread;
    pthread_mutex_t lock;
    GQueue found;
};

static char *dup_key(const ProfProgram *program)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT " %s", program->process_id, program->address);
}

static char *dup_directory(guint64 process_id)
{
    g_autofree char *path = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/cwd", process_id);
    return g_file_read_link(path, NULL);
}

/* FALSE if the process has ended. */
static gboolean find_parent(guint64 process_id, guint64 *parent_id)
{
    g_autofree char *path = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/stat", process_id),
                    *text = NULL;
    /* Behind the name, which may have anything in it, come a letter for the state and the parent.
     */
    const char *rest = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    if (!rest || strlen(rest) < 5 || rest[2] == 'Z')
        return FALSE;
    *parent_id = g_ascii_strtoull(rest + 4, NULL, 10);
    return TRUE;
}

static gboolean is_child(const ProfFinder *finder, const ProfProgram *program)
{
    guint64 id = program->process_id;
    for (int n = 0; n < MOST_GENERATIONS && id > 0; n++) {
        for (guint i = 0; i < finder->targets->len; i++)
            if (g_array_index(finder->targets, Target, i).process_id == id)
                return TRUE;
        if (!find_parent(id, &id))
            break;
    }
    return FALSE;
}

/* `target` and `program` may each be NULL. */
static void keep(ProfFinder *finder, ProfConnection *connection, Target *target,
                 const ProfProgram *program)
{
    if (program)
        g_hash_table_add(finder->known, dup_key(program));
    pthread_mutex_lock(&finder->lock);
    if (target) {
        g_free(target->program);
        g_free(target->directory);
        *target = (Target){target->address,
                           program ? program->process_id : 0,
                           program ? g_strdup(program->name) : NULL,
                           program ? dup_directory(program->process_id) : NULL,
                           connection,
                           FALSE};
    }
    g_queue_push_tail(&finder->found, connection);
    pthread_mutex_unlock(&finder->lock);
}

static const ProfProgram *find_listed(const GPtrArray *programs, const Target *target)
{
    for (guint i = 0; i < programs->len; i++) {
        const ProfProgram *program = programs->pdata[i];
        if (target->address ? strcmp(program->address, target->address) == 0
                            : program->process_id == target->process_id)
            return program;
    }
    return NULL;
}

static gboolean has_ended(ProfFinder *finder, const Target *target)
{
    pthread_mutex_lock(&finder->lock);
    gboolean has = target->has_ended;
    pthread_mutex_unlock(&finder->lock);
    return has;
}

/* Whether it could be that. It is only if the target had gone by the time that it appeared. */
static gboolean is_like(const ProfProgram *program, const Target *target)
{
    if (target->address || !target->program)
        return FALSE;
    if (program->process_id == target->process_id)
        return TRUE;
    g_autofree char *directory =
        strcmp(program->name, target->program) == 0 ? dup_directory(program->process_id) : NULL;
    return directory && g_strcmp0(directory, target->directory) == 0;
}

static void consider(ProfFinder *finder, const GPtrArray *programs, const ProfProgram *program)
{
    Target *heir_of = NULL;
    gboolean may_be_heir = FALSE;
    for (guint i = 0; i < finder->targets->len && !heir_of; i++) {
        Target *target = &g_array_index(finder->targets, Target, i);
        const ProfProgram *listed = find_listed(programs, target);
        if (target->address && listed == program)
            return;
        if (listed && listed != program)
            continue;
        /* It may yet change its directory, and the end of the target may yet be noticed. */
        may_be_heir |= target->program != NULL;
        if (is_like(program, target) && !has_ended(finder, target))
            return;
        heir_of = is_like(program, target) ? target : NULL;
    }
    gboolean is_wanted = heir_of || (finder->with_children && is_child(finder, program));
    ProfConnection *connection =
        is_wanted ? prof_connection_open(program->address, program->token, finder->stop, NULL)
                  : NULL;
    if (connection)
        keep(finder, connection, heir_of, program);
    else if (is_wanted || !may_be_heir)
        g_hash_table_add(finder->known, dup_key(program));
}

static void try_addresses(ProfFinder *finder, const GPtrArray *programs)
{
    if (g_get_monotonic_time() - finder->addresses_tried_us < ADDRESS_PERIOD_US)
        return;
    for (guint i = 0; i < finder->targets->len; i++) {
        Target *target = &g_array_index(finder->targets, Target, i);
        ProfConnection *connection =
            target->address && has_ended(finder, target)
                ? prof_connection_open(target->address, finder->token, finder->stop, NULL)
                : NULL;
        if (connection)
            keep(finder, connection, target, find_listed(programs, target));
    }
    finder->addresses_tried_us = g_get_monotonic_time();
}

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void look(ProfFinder *finder)
{
    g_autoptr(GPtrArray) programs = prof_programs_list_listening();
    g_autoptr(GHashTable) known = finder->known;
    finder->known = new_set();
    for (guint i = 0; i < programs->len; i++) {
        g_autofree char *key = dup_key(programs->pdata[i]);
        if (g_hash_table_contains(known, key))
            g_hash_table_add(finder->known, g_steal_pointer(&key));
        else
            consider(finder, programs, programs->pdata[i]);
    }
    try_addresses(finder, programs);
}

static gpointer keep_looking(gpointer data)
{
    ProfFinder *finder = data;
    while (g_poll(&finder->stop_fd, 1, finder->with_children ? CHILDREN_PERIOD_MS : PERIOD_MS) <= 0)
        look(finder);
    return NULL;
}

static gboolean add_target(ProfFinder *finder, const char *name, GCancellable *cancellable,
                           GError **error)
{
    Target wanted = {0};
    if (!g_ascii_string_to_unsigned(name, 10, 1, G_MAXUINT64, &wanted.process_id, NULL))
        wanted.address = g_strdup(name);
    g_array_append_val(finder->targets, wanted);
    Target *target = &g_array_index(finder->targets, Target, finder->targets->len - 1);

    g_autoptr(GPtrArray) programs = prof_programs_list_listening();
    const ProfProgram *program = find_listed(programs, target);
    g_autofree char *key = program ? dup_key(program) : NULL;
    if (key ? g_hash_table_contains(finder->known, key)
            : finder->with_children && target->process_id &&
                  (finder->may_have_ended || find_parent(target->process_id, &(guint64){0})))
        return TRUE;
    ProfConnection *connection = prof_connection_open(name, finder->token, cancellable, error);
    if (connection)
        keep(finder, connection, target, program);
    return connection != NULL;
}

static void clear_target(gpointer data)
{
    Target *target = data;
    g_free(target->address);
    g_free(target->program);
    g_free(target->directory);
}

ProfFinder *prof_finder_new(const ProfTargets *targets, GCancellable *cancellable, GError **error)
{
    g_autoptr(ProfFinder) finder = g_new(ProfFinder, 1);
    *finder = (ProfFinder){g_strdup(targets->token),
                           targets->with_children,
                           targets->may_have_ended,
                           g_array_new(FALSE, FALSE, sizeof(Target)),
                           new_set(),
                           .stop = g_cancellable_new(),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    g_array_set_clear_func(finder->targets, clear_target);
    g_cancellable_make_pollfd(finder->stop, &finder->stop_fd);
    for (const char *const *name = targets->names; *name; name++)
        if (!add_target(finder, *name, cancellable, error))
            return NULL;
    look(finder);
    finder->thread = g_thread_new("finder", keep_looking, finder);
    return g_steal_pointer(&finder);
}

void prof_finder_free(ProfFinder *finder)
{
    if (!finder)
        return;
    g_cancellable_cancel(finder->stop);
    if (finder->thread)
        g_thread_join(finder->thread);
    g_queue_clear_full(&finder->found, (GDestroyNotify)prof_connection_free);
    g_cancellable_release_fd(finder->stop);
    g_object_unref(finder->stop);
    g_hash_table_unref(finder->known);
    g_array_unref(finder->targets);
    g_free(finder->token);
    g_free(finder);
}

ProfConnection *prof_finder_take(ProfFinder *finder)
{
    pthread_mutex_lock(&finder->lock);
    ProfConnection *connection = g_queue_pop_head(&finder->found);
    pthread_mutex_unlock(&finder->lock);
    return connection;
}

gboolean prof_finder_has_found(ProfFinder *finder)
{
    pthread_mutex_lock(&finder->lock);
    gboolean has_found = !g_queue_is_empty(&finder->found);
    pthread_mutex_unlock(&finder->lock);
    return has_found;
}

void prof_finder_note_end(ProfFinder *finder, const ProfConnection *connection)
{
    pthread_mutex_lock(&finder->lock);
    for (guint i = 0; i < finder->targets->len; i++) {
        Target *target = &g_array_index(finder->targets, Target, i);
        target->has_ended |= target->connection == connection;
        target->connection = target->has_ended ? NULL : target->connection;
    }
    pthread_mutex_unlock(&finder->lock);
}

gboolean prof_finder_expects_children(ProfFinder *finder)
{
    gboolean is_alive = FALSE;
    pthread_mutex_lock(&finder->lock);
    for (guint i = 0; finder->with_children && i < finder->targets->len && !is_alive; i++)
        is_alive = find_parent(g_array_index(finder->targets, Target, i).process_id, &(guint64){0});
    pthread_mutex_unlock(&finder->lock);
    return is_alive;
}
