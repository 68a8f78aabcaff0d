#include "reader/write/site_union.h"

struct ProfSiteUnion {
    ProfWriter *writer;
    GHashTable *ids;          /* by what makes two sites the same */
    GHashTable *series_names; /* by name: the first process of the first input that has it */
};

ProfSiteUnion *prof_site_union_new(ProfWriter *writer)
{
    return g_memdup2(&(ProfSiteUnion){writer,
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
                     sizeof(ProfSiteUnion));
}

void prof_site_union_free(ProfSiteUnion *sites)
{
    if (!sites)
        return;
    g_hash_table_unref(sites->ids);
    g_hash_table_unref(sites->series_names);
    g_free(sites);
}

static gboolean is_series(const ProfDescriptor *site)
{
    return site->kind == PROF_KIND_VALUE || site->kind == PROF_KIND_COUNTER;
}

/* Blocks of several processes add up. Their values and counters must not, so a name that another
 * input has gets its process put before it. */
static char *dup_name(ProfSiteUnion *sites, const ProfInputCapture *input,
                      const ProfDescriptor *site)
{
    gpointer owner = GUINT_TO_POINTER(input->first_process);
    if (!is_series(site))
        return g_strdup(site->name);
    if (!g_hash_table_contains(sites->series_names, site->name))
        g_hash_table_insert(sites->series_names, g_strdup(site->name), owner);
    if (g_hash_table_lookup(sites->series_names, site->name) == owner)
        return g_strdup(site->name);
    ProfProcess process = prof_capture_get_process(input->capture, 0);
    return g_strdup_printf("%s %" G_GUINT64_FORMAT "/%s", process.program, process.id, site->name);
}

/* One for each status that the site has had. */
static void write_definitions(ProfWriter *writer, const ProfDescriptor *site, guint32 id,
                              const char *name, gint64 shift_ns)
{
    struct prof_descriptor definition = {id,
                                         site->line,
                                         name,
                                         site->function,
                                         site->file,
                                         site->group,
                                         PROF_RGB(site->color),
                                         site->kind,
                                         site->status,
                                         site->own_unit ? site->own_unit : site->unit,
                                         site->is_unreliable,
                                         site->limit,
                                         .schema = site->schema ? site->schema->text : NULL};
    for (guint i = 0; site->statuses && i < site->statuses->len; i++) {
        ProfStatusChange change = g_array_index(site->statuses, ProfStatusChange, i);
        definition.status = (guint8)change.status;
        definition.status_since_ns =
            change.since_ns ? MIN(change.since_ns + shift_ns, PROF_TIME_LIMIT_NS) : 0;
        prof_writer_define(writer, &definition);
    }
    if (!site->statuses)
        prof_writer_define(writer, &definition);
}

guint32 prof_site_union_add(ProfSiteUnion *sites, const ProfInputCapture *input,
                            const ProfDescriptor *site, gboolean has_changed)
{
    PROF_CAPTURE_LOCKED(input->capture);
    g_autofree char *name = dup_name(sites, input, site);
    g_autofree char *identity = g_strdup_printf(
        "%u %d %u %zu %zu %zu %zu %s%s%s%s%s", is_series(site) ? input->first_process : 0,
        site->kind, site->line, strlen(name), strlen(site->file), strlen(site->group),
        strlen(site->function), name, site->file, site->group, site->function,
        site->schema ? site->schema->text : "");
    /* A site that is unreliable in any input is so in the result. */
    guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(sites->ids, identity));
    if (id && !site->is_unreliable && !has_changed)
        return id;
    id = id ? id : PROF_DESCRIPTOR_FIRST_SITE + g_hash_table_size(sites->ids);
    if (id == PROF_DESCRIPTOR_LIMIT)
        return PROF_NO_DESCRIPTOR;
    g_hash_table_insert(sites->ids, g_steal_pointer(&identity), GUINT_TO_POINTER(id));
    write_definitions(sites->writer, site, id, name, input->shift_ns);
    return id;
}
