#include "gui/row.h"

G_DEFINE_FINAL_TYPE(ProfRow, prof_row, G_TYPE_OBJECT)

static guint changed_signal;

ProfRow *prof_row_new(const ProfDescriptor *descriptor)
{
    ProfRow *self = g_object_new(PROF_TYPE_ROW, NULL);
    self->descriptor = descriptor->id;
    self->color = descriptor->color;
    self->name = prof_printable(descriptor->name);
    self->location = prof_descriptor_dup_location(descriptor, FALSE);
    self->full_location = prof_descriptor_dup_location(descriptor, TRUE);
    prof_figures_of(&descriptor->stats, self->figures);
    return self;
}

gboolean prof_row_update(ProfRow *self, const ProfDescriptor *descriptor)
{
    if (self->figures[PROF_FIGURE_COUNT] == descriptor->stats.count)
        return FALSE;
    prof_figures_of(&descriptor->stats, self->figures);
    g_signal_emit(self, changed_signal, 0);
    return TRUE;
}

static void prof_row_finalize(GObject *object)
{
    ProfRow *self = PROF_ROW(object);
    g_free(self->name);
    g_free(self->location);
    g_free(self->full_location);
    G_OBJECT_CLASS(prof_row_parent_class)->finalize(object);
}

static void prof_row_class_init(ProfRowClass *class)
{
    G_OBJECT_CLASS(class)->finalize = prof_row_finalize;
    changed_signal = g_signal_new("changed", PROF_TYPE_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
}

static void prof_row_init(ProfRow *self G_GNUC_UNUSED)
{
}
