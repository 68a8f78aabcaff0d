#include "gui/widgets/card.h"

enum {
    POINTER_GAP = 16,
    LONGEST_LINE = 90
};

struct _ProfCard {
    GtkBox parent;
    GtkLabel *title, *labels, *values, *note;
};

G_DEFINE_FINAL_TYPE(ProfCard, prof_card, GTK_TYPE_BOX)

static void set_lines(GtkLabel *label, const GPtrArray *lines)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        char line[LONGEST_LINE];
        prof_text_copy(line, sizeof line, lines->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", line);
    }
    gtk_label_set_text(label, text->str);
}

void prof_card_fill(ProfCard *self, const ProfFacts *facts)
{
    gtk_label_set_text(self->title, facts->title);
    set_lines(self->labels, facts->labels);
    set_lines(self->values, facts->values);
    gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->labels)), facts->labels->len > 0);
    gtk_label_set_text(self->note, facts->note);
    gtk_widget_set_visible(GTK_WIDGET(self->note), *facts->note != '\0');
}

/* After the pointer if there is room, and else before it. */
static int place(double pointer, int size, int room)
{
    int after = (int)pointer + POINTER_GAP;
    return after + size <= room ? after : MAX((int)pointer - POINTER_GAP - size, 0);
}

void prof_card_show(ProfCard *self, ProfCapture *capture, const ProfPick *pick, GtkWidget *widget,
                    double x, double y)
{
    GtkWidget *card = GTK_WIDGET(self);
    GtkWidget *overlay = gtk_widget_get_parent(card);
    gtk_widget_set_visible(card, pick && pick->is_set);
    if (!pick || !pick->is_set)
        return;
    g_autoptr(ProfFacts) facts = prof_facts_new(capture, pick);
    prof_card_fill(self, facts);

    GtkRequisition size;
    gtk_widget_get_preferred_size(card, NULL, &size);
    gtk_widget_translate_coordinates(widget, overlay, x, y, &x, &y);
    gtk_widget_set_margin_start(card, place(x, size.width - gtk_widget_get_margin_start(card),
                                            gtk_widget_get_width(overlay)));
    gtk_widget_set_margin_top(card, place(y, size.height - gtk_widget_get_margin_top(card),
                                          gtk_widget_get_height(overlay)));
}

static void prof_card_class_init(ProfCardClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/card.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfCard, title);
    gtk_widget_class_bind_template_child(widget_class, ProfCard, labels);
    gtk_widget_class_bind_template_child(widget_class, ProfCard, values);
    gtk_widget_class_bind_template_child(widget_class, ProfCard, note);
}

static void prof_card_init(ProfCard *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
