#include "reader/query/scope.h"

enum {
    IS_KNOWN = 1,
    IS_IN_GROUPS = 2,
    IS_THE_SECTION = 4,
};

ProfScope prof_scope_copy(const ProfScope *scope)
{
    return (ProfScope){scope->range,
                       scope->tracks ? g_hash_table_ref(scope->tracks) : NULL,
                       g_strdup(scope->section),
                       g_strdupv(scope->groups),
                       scope->matcher ? prof_matcher_ref(scope->matcher) : NULL,
                       g_strdup(scope->level)};
}

ProfScope prof_scope_translate(const ProfScope *scope, ProfCapture *from, ProfCapture *to)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    prof_capture_lock(from);
    gint64 shift_ns = -prof_capture_get_begin_ns(from);
    const GPtrArray *tracks = prof_capture_get_tracks(from);
    for (guint i = 0; scope->tracks && i < tracks->len; i++) {
        const ProfTrack *track = tracks->pdata[i];
        if (g_hash_table_contains(scope->tracks, GUINT_TO_POINTER(track->id)))
            g_hash_table_add(names, g_strdup(track->name));
    }
    prof_capture_unlock(from);

    PROF_CAPTURE_LOCKED(to);
    ProfScope other = {scope->range,
                       scope->tracks ? g_hash_table_new(NULL, NULL) : NULL,
                       g_strdup(scope->section),
                       g_strdupv(scope->groups),
                       NULL,
                       g_strdup(scope->level)};
    shift_ns += prof_capture_get_begin_ns(to);
    if (prof_scope_has_range(scope))
        other.range = (ProfRange){scope->range.from_ns + shift_ns, scope->range.to_ns + shift_ns};
    tracks = prof_capture_get_tracks(to);
    for (guint i = 0; other.tracks && i < tracks->len; i++) {
        const ProfTrack *track = tracks->pdata[i];
        if (g_hash_table_contains(names, track->name))
            g_hash_table_add(other.tracks, GUINT_TO_POINTER(track->id));
    }
    return other;
}

void prof_scope_clear(ProfScope *scope)
{
    g_clear_pointer(&scope->tracks, g_hash_table_unref);
    g_clear_pointer(&scope->section, g_free);
    g_clear_pointer(&scope->level, g_free);
    g_clear_pointer(&scope->groups, g_strfreev);
    g_clear_pointer(&scope->matcher, prof_matcher_unref);
}

gboolean prof_scope_equal(const ProfScope *a, const ProfScope *b)
{
    return a->range.from_ns == b->range.from_ns && a->range.to_ns == b->range.to_ns &&
           a->tracks == b->tracks && a->matcher == b->matcher &&
           g_strcmp0(a->section, b->section) == 0 && g_strcmp0(a->level, b->level) == 0 &&
           (a->groups && b->groups
                ? g_strv_equal((const char *const *)a->groups, (const char *const *)b->groups)
                : a->groups == b->groups);
}

gboolean prof_scope_is_whole(const ProfScope *scope)
{
    return !prof_scope_has_range(scope) && !scope->tracks && !scope->section && !scope->matcher &&
           !scope->level;
}

gboolean prof_groups_contain(GStrv groups, const char *group)
{
    return !groups || !*group || prof_patterns_find(groups, group);
}

ProfFilter prof_filter_new(ProfCapture *capture, const ProfScope *scope)
{
    return (ProfFilter){capture, scope,
                        scope->groups || scope->section ? g_malloc0(PROF_DESCRIPTOR_LIMIT) : NULL};
}

void prof_filter_clear(ProfFilter *filter)
{
    g_clear_pointer(&filter->sites, g_free);
}

gboolean prof_filter_scan(const ProfFilter *filter, ProfScan scan, ProfRunFunc *func, gpointer data,
                          const ProfProgress *progress, GError **error)
{
    const ProfScope *scope = filter->scope;
    scan.ranges = &scope->range;
    scan.n_ranges = 1;
    scan.tracks = scope->tracks;
    return prof_capture_scan(filter->capture, &scan, func, data, progress, error) &&
           (!scope->matcher || prof_matcher_check(scope->matcher, error));
}

static guint8 judge(ProfFilter *filter, guint32 id)
{
    if (!filter->sites[id]) {
        const ProfDescriptor *site = prof_capture_find_site(filter->capture, id);
        gboolean is_the_section =
            site->kind == PROF_KIND_SECTION && g_strcmp0(site->name, filter->scope->section) == 0;
        filter->sites[id] =
            IS_KNOWN | (is_the_section ? IS_THE_SECTION : 0) |
            (prof_groups_contain(filter->scope->groups, site->group) ? IS_IN_GROUPS : 0);
    }
    return filter->sites[id];
}

gboolean prof_filter_judge(ProfFilter *filter, guint32 descriptor, guint32 section)
{
    return judge(filter, descriptor) & IS_IN_GROUPS &&
           (!filter->scope->section || judge(filter, section) & IS_THE_SECTION);
}

gboolean prof_filter_has_point(ProfFilter *filter, const ProfRun *run,
                               const struct prof_placed_point *placed)
{
    const struct prof_point *point = &placed->point;
    ProfMatcher *matcher = filter->scope->matcher;
    return prof_range_touches(prof_run_limits(run, filter->scope->range), point->time_ns,
                              point->time_ns) &&
           prof_filter_has_site(filter, point->descriptor, placed->around.section) &&
           (!matcher || prof_matcher_takes(matcher, point->descriptor, prof_point_text(point), 0) ||
            prof_matcher_takes_number(matcher, point));
}

static gboolean reaches_level(const ProfFilter *filter, const struct prof_placed_general *placed)
{
    GStrv levels = prof_schema_get_levels(
        prof_capture_find_site(filter->capture, placed->general.descriptor)->schema);
    for (guint rank = 0; levels && levels[rank] && rank <= placed->rank; rank++)
        if (strcmp(levels[rank], filter->scope->level) == 0)
            return TRUE;
    return FALSE;
}

gboolean prof_filter_has_general(ProfFilter *filter, const ProfRun *run,
                                 const struct prof_placed_general *placed)
{
    const ProfScope *scope = filter->scope;
    return prof_filter_has_site(filter, placed->general.descriptor, placed->around.section) &&
           (!scope->level || reaches_level(filter, placed)) &&
           (!scope->matcher || prof_matcher_takes_general(scope->matcher, run->contents, placed));
}
