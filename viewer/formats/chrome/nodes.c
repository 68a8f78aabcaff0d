#include "formats/chrome/nodes.h"

#include "reader/symbols/place.h"

#include <xxhash.h>

enum {
    MOST_NODES = 500000,
    MOST_PLACES = 2 * MOST_NODES, /* past this, samples lose their lines */
};

struct ProfLinkedNode {
    ProfStackNode given; /* with keys in place of ids */
    const ProfLinkedNode *parent;
    guint32 offset;
};

/* A line of a function, or 0 for anywhere in it. Its offset is its index and 1. */
typedef struct {
    const ProfStackNode *function;
    guint32 line;
} Place;

struct ProfNodes {
    GHashTable *by_key;
    GPtrArray *all; /* in the file's order */
    GArray *places;
    GHashTable *offsets; /* by the hash of a place */
    guint64 digest;      /* of all places */
    char module_id[32];
    guint64 n_excess;
};

ProfNodes *prof_nodes_new(void)
{
    ProfNodes *nodes = g_new(ProfNodes, 1);
    *nodes = (ProfNodes){
        g_hash_table_new(g_int64_hash, g_int64_equal), g_ptr_array_new_with_free_func(g_free),
        g_array_new(FALSE, FALSE, sizeof(Place)), .offsets = g_hash_table_new(NULL, NULL)};
    return nodes;
}

void prof_nodes_free(ProfNodes *nodes)
{
    if (!nodes)
        return;
    g_hash_table_unref(nodes->by_key);
    g_ptr_array_unref(nodes->all);
    g_array_unref(nodes->places);
    g_hash_table_unref(nodes->offsets);
    g_free(nodes);
}

static guint64 key_of(guint32 space, guint64 id)
{
    return id ? XXH3_64bits_withSeed(&id, sizeof id, space) | 1 : 0;
}

static ProfLinkedNode *find(const ProfNodes *nodes, guint64 key)
{
    return g_hash_table_lookup(nodes->by_key, &key);
}

void prof_nodes_add(ProfNodes *nodes, guint32 space, const ProfGathered *gathered)
{
    nodes->n_excess += gathered->n_excess_nodes;
    for (guint i = 0; i < gathered->nodes->len; i++) {
        ProfStackNode given = g_array_index(gathered->nodes, ProfStackNode, i);
        given.id = key_of(space, given.id);
        given.parent = key_of(space, given.parent);
        if (!given.id || find(nodes, given.id))
            continue;
        if (nodes->all->len == MOST_NODES) {
            nodes->n_excess++;
            continue;
        }
        ProfLinkedNode *node = g_memdup2(&(ProfLinkedNode){.given = given}, sizeof *node);
        g_ptr_array_add(nodes->all, node);
        g_hash_table_insert(nodes->by_key, &node->given.id, node);
    }
    for (guint i = 0; i < gathered->children->len; i++) {
        ProfStackChild child = g_array_index(gathered->children, ProfStackChild, i);
        ProfLinkedNode *node = find(nodes, key_of(space, child.id));
        if (node && !node->given.parent)
            node->given.parent =
                key_of(space, g_array_index(gathered->nodes, ProfStackNode, child.parent).id);
    }
}

/* 0 if there is no room. */
static guint32 find_offset(ProfNodes *nodes, const ProfStackNode *function, guint32 line)
{
    const guint32 numbers[] = {function->line, function->column, line};
    guint64 hash = XXH3_64bits(numbers, sizeof numbers);
    hash = XXH3_64bits_withSeed(function->name, strlen(function->name), hash);
    hash = XXH3_64bits_withSeed(function->url, strlen(function->url), hash);
    guint32 offset = GPOINTER_TO_UINT(g_hash_table_lookup(nodes->offsets, GSIZE_TO_POINTER(hash)));
    if (offset || nodes->places->len == MOST_PLACES)
        return offset;
    offset = g_array_append_vals(nodes->places, &(Place){function, line}, 1)->len;
    g_hash_table_insert(nodes->offsets, GSIZE_TO_POINTER(hash), GUINT_TO_POINTER(offset));
    nodes->digest = XXH3_64bits_withSeed(&hash, sizeof hash, nodes->digest);
    return offset;
}

void prof_nodes_link(ProfNodes *nodes)
{
    for (guint i = 0; i < nodes->all->len; i++) {
        ProfLinkedNode *node = nodes->all->pdata[i];
        node->parent = find(nodes, node->given.parent);
        node->offset = find_offset(nodes, &node->given, 0);
    }
}

ProfLeaf prof_nodes_find_leaf(ProfNodes *nodes, guint32 space, guint64 id, guint32 line)
{
    const ProfLinkedNode *node = find(nodes, key_of(space, id));
    guint32 offset = node && line && *node->given.url ? find_offset(nodes, &node->given, line) : 0;
    return (ProfLeaf){node, offset || !node ? offset : node->offset};
}

static gboolean is_built_in(const ProfLinkedNode *node, const char *name)
{
    return !*node->given.url && strcmp(node->given.name, name) == 0;
}

gboolean prof_leaf_is_idle(ProfLeaf leaf)
{
    return leaf.node && is_built_in(leaf.node, "(idle)");
}

static guint32 get_module_key(const ProfNodes *nodes)
{
    return nodes->digest & PROF_MODULE_KEY_MASK;
}

static guint64 address_of(const ProfNodes *nodes, guint32 offset)
{
    return prof_address_in_module(get_module_key(nodes), offset);
}

/* Its id is of its symbols, so that those of two traces stay apart when they are merged. */
void prof_nodes_define_module(ProfNodes *nodes, ProfNames *names)
{
    g_snprintf(nodes->module_id, sizeof nodes->module_id, "trace-%" G_GINT64_MODIFIER "x",
               nodes->digest);
    prof_names_define(names,
                      (struct prof_descriptor){0, get_module_key(nodes), "trace", nodes->module_id,
                                               "[trace]", "", .kind = PROF_KIND_MODULE});
}

/* One that is too deep is cut, which is also the end of a cycle. */
guint prof_nodes_get_stack(const ProfNodes *nodes, ProfLeaf leaf,
                           guint64 entries[PROF_STACK_MOST_FRAMES])
{
    guint n = 0;
    for (const ProfLinkedNode *node = leaf.node; node && n < PROF_STACK_MOST_FRAMES - 1;
         node = node->parent) {
        gboolean is_outermost = !node->given.parent;
        if (n > 0 && is_outermost && is_built_in(node, "(root)"))
            return n;
        entries[n] = GUINT64_TO_LE(address_of(nodes, n == 0 ? leaf.offset : node->offset));
        n++;
        if (is_outermost)
            return n;
    }
    entries[n] = PROF_STACK_CUT;
    return n + 1;
}

/* Functions are told apart by their names and files, so one with no name gets its position. */
static guint8 *put_place(guint8 *at, Place place, guint64 address, guint64 before)
{
    const ProfStackNode *function = place.function;
    g_autofree char *path = g_filename_from_uri(function->url, NULL, NULL);
    const char *file = path && g_utf8_validate(path, -1, NULL) ? path : function->url;
    const char *slash = strrchr(file, '/');
    g_autofree char *name = *function->name ? g_strdup(function->name)
                            : function->line
                                ? g_strdup_printf("(anonymous %s:%u:%u)", slash ? slash + 1 : file,
                                                  function->line, function->column)
                                : g_strdup("(anonymous)");
    return prof_code_place_put(
        at, &(ProfCodePlace){address, 0, 1, {{name, file, function->line, file, place.line}}},
        before);
}

void prof_nodes_write_symbols(const ProfNodes *nodes, ProfWriter *writer)
{
    for (guint32 offset = 0; offset <= nodes->places->len;) {
        struct prof_packer *packer = prof_writer_get_packer(writer);
        for (guint64 before = 0;
             offset <= nodes->places->len && prof_packer_used(packer) < PROF_PAYLOAD_FULL_BYTES;
             offset++) {
            guint64 address = address_of(nodes, offset);
            packer->at =
                offset ? put_place(packer->at, g_array_index(nodes->places, Place, offset - 1),
                                   address, before)
                       : prof_code_place_put(packer->at, &(ProfCodePlace){.address = address}, 0);
            before = address;
        }
        prof_writer_add(writer, prof_packer_seal(packer, PROF_PACKET_SYMBOLS, 0));
    }
}

guint64 prof_nodes_count_excess(const ProfNodes *nodes)
{
    return nodes->n_excess;
}
