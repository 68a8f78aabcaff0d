#include "gui/card.h"

#include "capture/words.h"
#include "draw/rows.h"

enum {
    POINTER_GAP = 16
};

struct _ProfCard {
    GtkBox parent;
    GtkLabel *title, *labels, *values, *note;
};

G_DEFINE_FINAL_TYPE(ProfCard, prof_card, GTK_TYPE_BOX)

typedef struct {
    char *title, *note;
    int n;
    const char *labels[4];
    ProfWords values[4];
} Facts;

static void add_fact(Facts *facts, const char *label, ProfWords value)
{
    facts->labels[facts->n] = label;
    facts->values[facts->n++] = value;
}

static char *dup_note(ProfCapture *capture, const ProfSpan *span)
{
    if (span->descriptor == PROF_DESCRIPTOR_STALL)
        return g_strdup("The thread waited for the profiler. A larger PROF_MEMORY may help.");
    g_autofree char *location =
        prof_descriptor_dup_location(prof_capture_get_descriptor(capture, span->descriptor), TRUE);
    const char *cut = span->cut & PROF_CUT_END     ? "Its end is not in the capture"
                      : span->cut & PROF_CUT_BEGIN ? "It began before the capture"
                                                   : "";
    return g_strconcat(cut, *cut && *location ? " · " : "", location, NULL);
}

static Facts gather(ProfCapture *capture, const ProfPick *pick)
{
    PROF_CAPTURE_LOCKED(capture);
    const ProfSpan *span = &pick->span;
    g_autofree char *title = prof_span_dup_title(capture, span, pick->name);
    Facts facts = {.title = prof_printable(title), .note = dup_note(capture, span)};

    gint64 duration_ns = span->end_ns - span->begin_ns;
    gint64 begin_ns = span->begin_ns - capture->begin_ns;
    add_fact(&facts, span->cut ? "At least" : "Duration", prof_words_duration((double)duration_ns));
    if (!span->cut && span->descriptor >= PROF_DESCRIPTOR_FIRST_SITE)
        add_fact(&facts, "Self", prof_words_duration((double)span->self_ns));
    add_fact(&facts, "Begins", prof_words_moment(begin_ns, begin_ns, MAX(duration_ns / 100, 1)));
    return facts;
}

char *prof_pick_dup_description(ProfCapture *capture, const ProfPick *pick)
{
    Facts facts = gather(capture, pick);
    GString *text = g_string_new(facts.title);
    for (int i = 0; i < facts.n; i++)
        g_string_append_printf(text, " · %s %s", facts.labels[i], facts.values[i].text);
    if (*facts.note)
        g_string_append_printf(text, " · %s", facts.note);
    g_free(facts.title);
    g_free(facts.note);
    return g_string_free(text, FALSE);
}

static void fill(ProfCard *self, Facts facts)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < facts.n; i++) {
        g_string_append_printf(labels, "%s%s", i ? "\n" : "", facts.labels[i]);
        g_string_append_printf(values, "%s%s", i ? "\n" : "", facts.values[i].text);
    }
    gtk_label_set_text(self->title, facts.title);
    gtk_label_set_text(self->labels, labels->str);
    gtk_label_set_text(self->values, values->str);
    gtk_label_set_text(self->note, facts.note);
    gtk_widget_set_visible(GTK_WIDGET(self->note), *facts.note != '\0');
    g_free(facts.title);
    g_free(facts.note);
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
    fill(self, gather(capture, pick));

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
