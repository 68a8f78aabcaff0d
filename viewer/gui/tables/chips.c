#include "gui/tables/chips.h"

#include "reader/query/facts.h"

struct _ProfChips {
    GtkBox parent;
    GtkLabel *frame, *range, *threads, *section, *groups;
    GtkWidget *range_buttons;
};

G_DEFINE_FINAL_TYPE(ProfChips, prof_chips, GTK_TYPE_BOX)

/* Takes over the text, which is NULL to hide the chip. */
static gboolean show_chip(GtkLabel *label, char *text)
{
    g_autofree char *own = text;
    g_autofree char *printable = prof_printable(text ? text : "");
    gtk_label_set_text(label, printable);
    gtk_widget_set_visible(gtk_widget_get_ancestor(GTK_WIDGET(label), GTK_TYPE_BUTTON),
                           own != NULL);
    return own != NULL;
}

static char *dup_range(const ProfCapture *capture, ProfRange range)
{
    gint64 from_ns = range.from_ns - prof_capture_get_origin_ns(capture),
           duration_ns = range.to_ns - range.from_ns;
    return g_strdup_printf("%s from %s",
                           duration_ns ? prof_words_duration((double)duration_ns).text
                                       : "An empty range",
                           prof_words_moment(from_ns, from_ns, MAX(duration_ns / 20, 1)).text);
}

static char *dup_threads(ProfCapture *capture, GHashTable *ids)
{
    if (g_hash_table_size(ids) > 1)
        return g_strdup(prof_words_counted(g_hash_table_size(ids), "thread").text);
    g_autoptr(GList) only = g_hash_table_get_keys(ids);
    g_autofree char *title = prof_track_dup_title(
        prof_capture_find_track(capture, GPOINTER_TO_UINT(only->data)), capture);
    return g_strconcat("Thread ", title, NULL);
}

void prof_chips_show(ProfChips *self, ProfViewport *viewport, const ProfScope *scope)
{
    ProfCapture *capture = prof_viewport_get_capture(viewport);
    ProfRange range = prof_viewport_get_view(viewport)->scope.range;
    gboolean is_of_frame =
        scope->range.from_ns != range.from_ns || scope->range.to_ns != range.to_ns;
    const ProfPick *frame = prof_viewport_get_frame(viewport);
    PROF_CAPTURE_LOCKED(capture);
    gboolean has_range = show_chip(self->range, prof_scope_has_range(scope) && !is_of_frame
                                                    ? dup_range(capture, scope->range)
                                                    : NULL);
    gboolean has_any = has_range;
    has_any |=
        show_chip(self->frame, frame->is_set && is_of_frame
                                   ? prof_slice_dup_title(capture, &frame->slice, frame->data)
                                   : NULL);
    has_any |= show_chip(self->threads, scope->tracks ? dup_threads(capture, scope->tracks) : NULL);
    has_any |= show_chip(self->section,
                         scope->section ? g_strconcat("Section ", scope->section, NULL) : NULL);
    has_any |= show_chip(self->groups, scope->groups ? g_strdup("Some groups") : NULL);
    gtk_widget_set_visible(self->range_buttons, has_range);
    gtk_widget_set_visible(GTK_WIDGET(self), has_any);
}

static void prof_chips_class_init(ProfChipsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/chips.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfChips, frame);
    gtk_widget_class_bind_template_child(widget_class, ProfChips, range);
    gtk_widget_class_bind_template_child(widget_class, ProfChips, threads);
    gtk_widget_class_bind_template_child(widget_class, ProfChips, section);
    gtk_widget_class_bind_template_child(widget_class, ProfChips, groups);
    gtk_widget_class_bind_template_child(widget_class, ProfChips, range_buttons);
}

static void prof_chips_init(ProfChips *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
