#include "reader/open/live.h"

#include "reader/open/live_merge.h"

#include <pthread.h>

enum {
    /* How long a program that the finder has reached may have to wait. */
    JOINING_DELAY_MS = 10
};

struct ProfLive {
    ProfFinder *finder; /* NULL once the next run has it */
    gboolean has_several, has_other_clocks;
    ProfLiveMerge *merge; /* NULL unless it can have several */
    ProfCapture *capture;
    gboolean (*prepare)(ProfConnection *connection);

    /* The receiving thread alone changes the list, and so reads it without the lock. */
    pthread_mutex_t lock;
    GPtrArray *connections; /* that have not ended */
    gboolean is_recording, has_recorded;
    GStrv groups;
    GHashTable *switches; /* by a group's name, the status that the user has given it */
};

static void join(ProfLive *live, ProfConnection *connection)
{
    if (live->merge)
        prof_live_merge_add(live->merge, prof_connection_get_capture(connection));
    if (live->prepare)
        live->prepare(connection);
    pthread_mutex_lock(&live->lock);
    g_ptr_array_add(live->connections, connection);
    prof_connection_set_groups(connection, live->groups);
    GHashTableIter switches;
    g_hash_table_iter_init(&switches, live->switches);
    for (gpointer group, status; g_hash_table_iter_next(&switches, &group, &status);)
        prof_connection_switch_group(connection, group, GPOINTER_TO_UINT(status));
    /* One that waits for a viewer must not be held up by a stop. */
    if (live->has_recorded)
        prof_connection_set_recording(connection, TRUE);
    if (live->has_recorded && !live->is_recording)
        prof_connection_set_recording(connection, FALSE);
    pthread_mutex_unlock(&live->lock);
}

static void admit_newcomers(ProfLive *live)
{
    for (ProfConnection *connection; live->merge && (connection = prof_finder_take(live->finder));)
        join(live, connection);
}

/* Takes over the finder, which has a connection unless there can be several. */
static ProfLive *begin_run(ProfFinder *finder, gboolean has_several, gboolean has_other_clocks,
                           GHashTable *switches, GError **error)
{
    g_autoptr(ProfLive) live = g_new(ProfLive, 1);
    *live = (ProfLive){finder,
                       has_several,
                       has_other_clocks,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .switches = g_hash_table_ref(switches),
                       .connections =
                           g_ptr_array_new_with_free_func((GDestroyNotify)prof_connection_free)};
    if (has_several && !(live->merge = prof_live_merge_new(has_other_clocks, error)))
        return NULL;
    if (has_several)
        admit_newcomers(live);
    else
        join(live, prof_finder_take(finder));
    live->capture =
        prof_capture_ref(has_several ? prof_live_merge_get_capture(live->merge)
                                     : prof_connection_get_capture(live->connections->pdata[0]));
    return g_steal_pointer(&live);
}

ProfLive *prof_live_open(const ProfTargets *targets, GCancellable *cancellable, GError **error)
{
    gboolean has_address = FALSE;
    for (const char *const *name = targets->names; *name; name++)
        has_address |= strchr(*name, ':') != NULL;
    ProfFinder *finder = prof_finder_new(targets, cancellable, error);
    g_autoptr(GHashTable) switches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return finder ? begin_run(finder, targets->with_children || targets->names[1], has_address,
                              switches, error)
                  : NULL;
}

void prof_live_free(ProfLive *live)
{
    if (!live)
        return;
    prof_finder_free(live->finder);
    g_ptr_array_unref(live->connections);
    prof_live_merge_free(live->merge);
    g_clear_pointer(&live->capture, prof_capture_unref);
    g_strfreev(live->groups);
    g_hash_table_unref(live->switches);
    g_free(live);
}

ProfCapture *prof_live_get_capture(ProfLive *live)
{
    return live->capture;
}

gboolean prof_live_prepare_each(ProfLive *live, gboolean (*prepare)(ProfConnection *connection))
{
    live->prepare = prepare;
    for (guint i = 0; i < live->connections->len; i++)
        if (!prepare(live->connections->pdata[i]))
            return FALSE;
    return TRUE;
}

gboolean prof_live_is_bridged(ProfLive *live)
{
    gboolean is_bridged = FALSE;
    pthread_mutex_lock(&live->lock);
    for (guint i = 0; i < live->connections->len; i++)
        is_bridged |= prof_connection_is_bridged(live->connections->pdata[i]);
    pthread_mutex_unlock(&live->lock);
    return is_bridged;
}

void prof_live_set_recording(ProfLive *live, gboolean recording)
{
    pthread_mutex_lock(&live->lock);
    live->is_recording = recording;
    live->has_recorded |= recording;
    for (guint i = 0; i < live->connections->len; i++)
        prof_connection_set_recording(live->connections->pdata[i], recording);
    pthread_mutex_unlock(&live->lock);
}

/* A merge may have put a process before the name of a counter. */
static gboolean stands_for(const ProfDescriptor *merged, const ProfDescriptor *own)
{
    return merged->line == own->line && merged->kind == own->kind &&
           strcmp(merged->file, own->file) == 0 && strcmp(merged->function, own->function) == 0 &&
           (own->kind == PROF_KIND_COUNTER || own->kind == PROF_KIND_VALUE
                ? g_str_has_suffix(merged->name, own->name)
                : strcmp(merged->name, own->name) == 0);
}

static void set_own_status(ProfConnection *connection, const ProfDescriptor *site,
                           enum prof_status status)
{
    ProfCapture *capture = prof_connection_get_capture(connection);
    PROF_CAPTURE_LOCKED(capture);
    const GPtrArray *sites = prof_capture_get_sites(capture);
    for (guint id = PROF_DESCRIPTOR_FIRST_SITE; id < sites->len; id++) {
        const ProfDescriptor *own = sites->pdata[id];
        if (own && strcmp(own->group, site->group) == 0 && stands_for(site, own))
            prof_connection_set_status(connection, id, FALSE, status);
    }
}

void prof_live_set_status(ProfLive *live, guint32 descriptor, gboolean is_for_group,
                          enum prof_status status)
{
    const ProfDescriptor *site = prof_capture_find_site(live->capture, descriptor);
    if (!site)
        return;
    pthread_mutex_lock(&live->lock);
    if (is_for_group)
        g_hash_table_insert(live->switches, g_strdup(site->group), GUINT_TO_POINTER(status));
    for (guint i = 0; i < live->connections->len; i++) {
        ProfConnection *connection = live->connections->pdata[i];
        if (is_for_group)
            prof_connection_switch_group(connection, site->group, status);
        else if (live->merge)
            set_own_status(connection, site, status);
        else
            prof_connection_set_status(connection, descriptor, FALSE, status);
    }
    pthread_mutex_unlock(&live->lock);
}

void prof_live_set_groups(ProfLive *live, GStrv groups)
{
    pthread_mutex_lock(&live->lock);
    g_strfreev(live->groups);
    live->groups = g_strdupv(groups);
    for (guint i = 0; i < live->connections->len; i++)
        prof_connection_set_groups(live->connections->pdata[i], groups);
    pthread_mutex_unlock(&live->lock);
}

static ProfFigures get_figures(const ProfLive *live, guint i)
{
    return prof_capture_get_figures(prof_connection_get_capture(live->connections->pdata[i]));
}

ProfTracer *prof_live_dup_tracer(ProfLive *live, guint64 process_id)
{
    ProfTracer *tracer = NULL;
    pthread_mutex_lock(&live->lock);
    for (guint i = 0; i < live->connections->len && !tracer; i++)
        if (!process_id || get_figures(live, i).process_id == process_id)
            tracer = prof_connection_dup_tracer(live->connections->pdata[i]);
    pthread_mutex_unlock(&live->lock);
    return tracer;
}

gboolean prof_live_is_stopped(ProfLive *live)
{
    for (guint i = 0; i < live->connections->len; i++)
        if (prof_capture_get_fact(prof_connection_get_capture(live->connections->pdata[i]),
                                  PROF_FACT_PROGRAM) &&
            !get_figures(live, i).is_paused)
            return FALSE;
    return TRUE;
}

static void leave(ProfLive *live, guint i)
{
    pthread_mutex_lock(&live->lock);
    g_autoptr(ProfConnection) connection = g_ptr_array_steal_index(live->connections, i);
    pthread_mutex_unlock(&live->lock);
    prof_finder_note_end(live->finder, connection);
}

static void wait_for_any(const ProfLive *live, gint64 wait_us)
{
    g_autofree GPollFD *fds = g_new(GPollFD, live->connections->len);
    for (guint i = 0; i < live->connections->len; i++)
        fds[i] = (GPollFD){prof_connection_get_fd(live->connections->pdata[i]), G_IO_IN, 0};
    g_poll(fds, live->connections->len,
           (int)MIN(wait_us / 1000, live->merge ? JOINING_DELAY_MS : G_MAXINT));
}

int prof_live_receive(ProfLive *live, gint64 wait_us, GError **error)
{
    /* Asked first, since a child that waits for us is there before its parent has gone. */
    gboolean goes_on = live->connections->len > 0 || prof_finder_expects_children(live->finder);
    admit_newcomers(live);
    wait_for_any(live, wait_us);
    int state = 1;
    for (guint i = live->connections->len; i > 0 && state >= 0; i--)
        if ((state = prof_connection_receive(live->connections->pdata[i - 1], 0, error)) <= 0)
            leave(live, i - 1);
    if (!live->merge)
        return state;
    if (state < 0 || !prof_live_merge_update(live->merge, error)) {
        prof_live_close(live);
        return -1;
    }
    if (goes_on || live->connections->len > 0)
        return 1;
    return prof_live_merge_close(live->merge, error) ? 0 : -1;
}

void prof_live_close(ProfLive *live)
{
    while (live->connections->len > 0) {
        pthread_mutex_lock(&live->lock);
        g_autoptr(ProfConnection) connection = g_ptr_array_steal_index(live->connections, 0);
        pthread_mutex_unlock(&live->lock);
        prof_connection_close(connection);
    }
    if (live->merge)
        prof_live_merge_close(live->merge, NULL);
}

gboolean prof_live_has_next(ProfLive *live)
{
    return live->finder && prof_finder_has_found(live->finder);
}

ProfLive *prof_live_take_next(ProfLive *live, GError **error)
{
    return begin_run(g_steal_pointer(&live->finder), live->has_several, live->has_other_clocks,
                     live->switches, error);
}
