#include "gui/tables/flame-graph.h"

#include "gui/widgets/canvas.h"
#include "view/layout.h"

struct _ProfFlameGraph {
    GtkWidget parent;
    ProfFlame *flame;
    ProfFlameView view; /* it owns the filter */
};

G_DEFINE_FINAL_TYPE(ProfFlameGraph, prof_flame_graph, GTK_TYPE_WIDGET)

static const ProfRow *find_again(const ProfFlame *flame, const ProfRow *row)
{
    for (guint i = 0; row && flame && i < flame->listing->rows->len; i++)
        if (((ProfRow *)flame->listing->rows->pdata[i])->key == row->key)
            return flame->listing->rows->pdata[i];
    return NULL;
}

static void scroll_to(ProfFlameGraph *self, double y)
{
    self->view.scroll_y = CLAMP(
        y, 0, self->flame ? MAX(prof_flame_get_height(self->flame) - self->view.height, 0) : 0);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void prof_flame_graph_set_flame(ProfFlameGraph *self, ProfFlame *flame)
{
    self->view.chosen = find_again(flame, self->view.chosen);
    self->view.focus = find_again(flame, self->view.focus);
    prof_flame_free(self->flame);
    self->flame = flame;
    scroll_to(self, self->view.scroll_y);
}

const ProfFlame *prof_flame_graph_get_flame(ProfFlameGraph *self)
{
    return self->flame;
}

const ProfFlameView *prof_flame_graph_get_view(ProfFlameGraph *self)
{
    return &self->view;
}

void prof_flame_graph_set_filter(ProfFlameGraph *self, const char *text)
{
    g_free((char *)self->view.filter);
    self->view.filter = *text ? g_strdup(text) : NULL;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void prof_flame_graph_unchoose(ProfFlameGraph *self)
{
    if (self->view.chosen)
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->view.chosen = NULL;
}

static void choose(ProfFlameGraph *self, const ProfRow *row)
{
    self->view.chosen = row;
    double y = row ? row->depth * PROF_ROW_HEIGHT : self->view.scroll_y;
    scroll_to(self, MIN(MAX(self->view.scroll_y, y + 2 * PROF_ROW_HEIGHT - self->view.height), y));
    g_autofree char *name = prof_printable(row ? row->name : "");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, name,
                                   -1);
    g_signal_emit_by_name(self, "chosen");
}

/* Once more goes back to the whole. */
static void widen(ProfFlameGraph *self)
{
    self->view.focus = self->view.focus == self->view.chosen ? NULL : self->view.chosen;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_pressed(ProfFlameGraph *self, int n_presses, double x, double y)
{
    gtk_widget_grab_focus(GTK_WIDGET(self));
    choose(self, self->flame ? prof_flame_pick(self->flame, &self->view, x, y) : NULL);
    if (n_presses == 2)
        widen(self);
}

/* Rows are listed depth first, so a sibling is the nearest one that way with the same parent. */
static const ProfRow *find_neighbour(const GPtrArray *rows, const ProfRow *row, guint key)
{
    guint position = 0;
    if (!row || key == GDK_KEY_Up)
        return row ? row->parent : rows->pdata[0];
    g_ptr_array_find((GPtrArray *)rows, row, &position);
    if (key == GDK_KEY_Down)
        return row->has_children ? rows->pdata[position + 1] : NULL;
    for (int step = key == GDK_KEY_Left ? -1 : 1; (position += (guint)step) < rows->len;)
        if (((ProfRow *)rows->pdata[position])->parent == row->parent)
            return rows->pdata[position];
    return NULL;
}

static gboolean on_key(ProfFlameGraph *self, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType modifiers)
{
    gboolean is_arrow = key >= GDK_KEY_Left && key <= GDK_KEY_Down;
    if (!self->flame || self->flame->listing->rows->len == 0 || modifiers & GDK_ALT_MASK ||
        (!is_arrow && key != GDK_KEY_Return))
        return GDK_EVENT_PROPAGATE;
    const ProfRow *next =
        is_arrow ? find_neighbour(self->flame->listing->rows, self->view.chosen, key) : NULL;
    if (next)
        choose(self, next);
    if (!is_arrow || (next && self->view.focus && next->depth <= self->view.focus->depth))
        widen(self);
    return GDK_EVENT_STOP;
}

static gboolean on_scroll(ProfFlameGraph *self, double dx G_GNUC_UNUSED, double dy)
{
    scroll_to(self, self->view.scroll_y + 2 * PROF_ROW_HEIGHT * dy);
    return GDK_EVENT_STOP;
}

static gboolean prof_flame_graph_query_tooltip(GtkWidget *widget, int x, int y, gboolean is_by_key,
                                               GtkTooltip *tooltip)
{
    ProfFlameGraph *self = PROF_FLAME_GRAPH(widget);
    const ProfRow *row = is_by_key     ? self->view.chosen
                         : self->flame ? prof_flame_pick(self->flame, &self->view, x, y)
                                       : NULL;
    if (!row)
        return FALSE;
    const ProfSheet *sheet = &self->flame->listing->report->sheet;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int column = 0; column < sheet->n_columns; column++) {
        g_autofree char *words = prof_sheet_dup_words(sheet, row, column);
        if (sheet->columns[column].title && *words)
            g_string_append_printf(text, "%s%s%s%s", column ? "\n" : "",
                                   column ? sheet->columns[column].title : "", column ? ": " : "",
                                   words);
    }
    gtk_tooltip_set_text(tooltip, text->str);
    return TRUE;
}

static void prof_flame_graph_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ProfFlameGraph *self = PROF_FLAME_GRAPH(widget);
    ProfCanvas canvas;
    if (!self->flame || !prof_canvas_begin(&canvas, widget))
        return;
    self->view.width = canvas.width;
    self->view.height = canvas.height;
    prof_draw_flame(canvas.cr, canvas.painter, self->flame, &self->view);
    prof_canvas_end(&canvas, snapshot);
}

static void prof_flame_graph_finalize(GObject *object)
{
    prof_flame_free(PROF_FLAME_GRAPH(object)->flame);
    g_free((char *)PROF_FLAME_GRAPH(object)->view.filter);
    G_OBJECT_CLASS(prof_flame_graph_parent_class)->finalize(object);
}

static void prof_flame_graph_class_init(ProfFlameGraphClass *class)
{
    G_OBJECT_CLASS(class)->finalize = prof_flame_graph_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = prof_flame_graph_snapshot;
    GTK_WIDGET_CLASS(class)->query_tooltip = prof_flame_graph_query_tooltip;
    g_signal_new("chosen", PROF_TYPE_FLAME_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void prof_flame_graph_init(ProfFlameGraph *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
    gtk_widget_add_controller(widget,
                              g_object_connect(gtk_gesture_click_new(), "swapped-signal::pressed",
                                               on_pressed, self, NULL));
    gtk_widget_add_controller(widget,
                              g_object_connect(gtk_event_controller_key_new(),
                                               "swapped-signal::key-pressed", on_key, self, NULL));
    gtk_widget_add_controller(
        widget,
        g_object_connect(gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                         "swapped-signal::scroll", on_scroll, self, NULL));
}
