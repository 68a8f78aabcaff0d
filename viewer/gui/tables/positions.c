#include "gui/tables/positions.h"

struct _ProfPositions {
    GObject parent;
    guint length;
    GHashTable *items; /* by position: those that have been asked for */
};

static GType get_item_type(GListModel *model G_GNUC_UNUSED)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model)
{
    return PROF_POSITIONS(model)->length;
}

static gpointer get_item(GListModel *model, guint position)
{
    ProfPositions *self = PROF_POSITIONS(model);
    if (position >= self->length)
        return NULL;
    GObject *item = g_hash_table_lookup(self->items, GUINT_TO_POINTER(position));
    if (!item)
        g_hash_table_insert(self->items, GUINT_TO_POINTER(position),
                            item = g_object_new(G_TYPE_OBJECT, NULL));
    return g_object_ref(item);
}

static void list_model_init(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(ProfPositions, prof_positions, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

void prof_positions_set_length(ProfPositions *self, guint length)
{
    guint before = self->length, kept = MIN(before, length);
    self->length = length;
    if (length != before)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, before - kept, length - kept);
}

static void prof_positions_finalize(GObject *object)
{
    g_hash_table_unref(PROF_POSITIONS(object)->items);
    G_OBJECT_CLASS(prof_positions_parent_class)->finalize(object);
}

static void prof_positions_class_init(ProfPositionsClass *class)
{
    G_OBJECT_CLASS(class)->finalize = prof_positions_finalize;
}

static void prof_positions_init(ProfPositions *self)
{
    self->items = g_hash_table_new_full(NULL, NULL, NULL, g_object_unref);
}
