#include "gui/table.h"

#include "gui/row.h"

enum {
    /* Figures that change faster than this cannot be read. */
    REFRESH_MS = 400,
    SWATCH_SIZE = 12,
    /* The other columns are numbered as the figures are. */
    COLUMN_NAME = PROF_FIGURES,
    COLUMN_LOCATION,
};

struct _ProfSiteTable {
    AdwBin parent;
    GtkColumnView *view;
    GtkWidget *no_match;

    ProfViewport *viewport;
    GListStore *store;
    GHashTable *rows; /* by descriptor id */
    GtkFilter *filter;
    GtkSingleSelection *selection;
    guint64 shown_generation;
    guint resting; /* a timer, during which there is no refresh */
};

G_DEFINE_FINAL_TYPE(ProfSiteTable, prof_site_table, ADW_TYPE_BIN)

static gboolean refresh(gpointer data)
{
    ProfSiteTable *self = data;
    ProfCapture *capture = prof_viewport_get_capture(self->viewport);
    PROF_CAPTURE_LOCKED(capture);
    self->resting = 0;
    if (capture->generation == self->shown_generation)
        return G_SOURCE_REMOVE;
    self->shown_generation = capture->generation;

    g_autoptr(GPtrArray) sites = prof_capture_dup_sites(capture);
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_object_unref);
    gboolean has_changed = FALSE;
    for (guint i = 0; i < sites->len; i++) {
        const ProfDescriptor *site = sites->pdata[i];
        ProfRow *row = g_hash_table_lookup(self->rows, &site->id);
        if (row) {
            has_changed |= prof_row_update(row, site);
        } else {
            row = prof_row_new(site);
            g_hash_table_insert(self->rows, &row->descriptor, row);
            g_ptr_array_add(added, row);
        }
    }

    /* The view follows a row that moves. It should stay where the user left it. */
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    double position = gtk_adjustment_get_value(scroll);
    g_list_store_splice(self->store, g_list_model_get_n_items(G_LIST_MODEL(self->store)), 0,
                        added->pdata, added->len);
    if (has_changed)
        gtk_sorter_changed(gtk_column_view_get_sorter(self->view), GTK_SORTER_CHANGE_DIFFERENT);
    if (position == 0 && gtk_adjustment_get_upper(scroll) > gtk_adjustment_get_page_size(scroll))
        g_signal_emit_by_name(scroll, "value-changed");
    self->resting = g_timeout_add(REFRESH_MS, refresh, self);
    return G_SOURCE_REMOVE;
}

static void on_viewport_changed(ProfSiteTable *self)
{
    if (prof_viewport_get_view(self->viewport)->highlight == PROF_NO_DESCRIPTOR)
        gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
    if (!self->resting)
        refresh(self);
}

static void on_selected(ProfSiteTable *self)
{
    const ProfRow *row = gtk_single_selection_get_selected_item(self->selection);
    if (self->viewport)
        prof_viewport_highlight(self->viewport, row ? row->descriptor : PROF_NO_DESCRIPTOR);
}

static void on_rows_changed(ProfSiteTable *self)
{
    gtk_widget_set_visible(self->no_match,
                           g_list_model_get_n_items(G_LIST_MODEL(self->selection)) == 0 &&
                               g_list_model_get_n_items(G_LIST_MODEL(self->store)) > 0);
}

void prof_site_table_bind(ProfSiteTable *self, ProfViewport *viewport)
{
    self->viewport = g_object_ref(viewport);
    g_signal_connect_object(viewport, "changed", G_CALLBACK(on_viewport_changed), self,
                            G_CONNECT_SWAPPED);
}

void prof_site_table_set_filter(ProfSiteTable *self, const char *text)
{
    gtk_string_filter_set_search(GTK_STRING_FILTER(self->filter), text);
}

static char *dup_searchable(ProfRow *row)
{
    return g_strconcat(row->name, "\n", row->full_location, NULL);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer data)
{
    const ProfRow *a = left, *b = right;
    int column = GPOINTER_TO_INT(data);
    if (column == COLUMN_NAME)
        return gtk_ordering_from_cmpfunc(g_utf8_collate(a->name, b->name));
    if (column == COLUMN_LOCATION)
        return gtk_ordering_from_cmpfunc(strverscmp(a->location, b->location));
    /* Backward, so that the first click on a figure puts the largest first. */
    return (a->figures[column] < b->figures[column]) - (a->figures[column] > b->figures[column]);
}

static int column_of(gpointer object)
{
    return GPOINTER_TO_INT(g_object_get_data(object, "column"));
}

static void show_figure(ProfRow *row, GtkLabel *label)
{
    ProfFigure figure = (ProfFigure)column_of(label);
    gtk_label_set_text(label, prof_figure_words(figure, row->figures[figure]).text);
}

static void draw_swatch(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width, int height,
                        gpointer color)
{
    prof_set_color(cr, GPOINTER_TO_UINT(color), 1);
    prof_rounded_box(cr, 0, 0, width, height, 3);
    cairo_fill(cr);
}

static void set_up_cell(GtkListItemFactory *factory, GtkListItem *item)
{
    int column = column_of(factory);
    GtkWidget *label = gtk_label_new(NULL);
    GtkWidget *cell = label;
    g_object_set_data(G_OBJECT(label), "column", GINT_TO_POINTER(column));
    gtk_label_set_xalign(GTK_LABEL(label), column < PROF_FIGURES ? 1 : 0);
    if (column < PROF_FIGURES) {
        gtk_widget_add_css_class(label, "numeric");
        gtk_label_set_width_chars(GTK_LABEL(label), column == PROF_FIGURE_COUNT ? 11 : 9);
    } else {
        gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
        gtk_label_set_max_width_chars(GTK_LABEL(label), 16);
        gtk_widget_set_hexpand(label, TRUE);
    }
    if (column == COLUMN_LOCATION)
        gtk_widget_add_css_class(label, "dim-label");
    if (column == COLUMN_NAME) {
        cell = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
        gtk_box_append(GTK_BOX(cell), g_object_new(GTK_TYPE_DRAWING_AREA, "content-width",
                                                   SWATCH_SIZE, "content-height", SWATCH_SIZE,
                                                   "valign", GTK_ALIGN_CENTER, NULL));
        gtk_box_append(GTK_BOX(cell), label);
    }
    gtk_list_item_set_child(item, cell);
}

static void bind_cell(GtkListItemFactory *factory, GtkListItem *item)
{
    ProfRow *row = gtk_list_item_get_item(item);
    GtkWidget *cell = gtk_list_item_get_child(item);
    if (column_of(factory) == COLUMN_NAME) {
        gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(gtk_widget_get_first_child(cell)),
                                       draw_swatch, GUINT_TO_POINTER(row->color), NULL);
        gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(cell)), row->name);
        gtk_widget_set_tooltip_text(cell, row->name);
    } else if (column_of(factory) == COLUMN_LOCATION) {
        gtk_label_set_text(GTK_LABEL(cell), row->location);
        gtk_widget_set_tooltip_text(cell, row->full_location);
    } else {
        show_figure(row, GTK_LABEL(cell));
        g_signal_connect_object(row, "changed", G_CALLBACK(show_figure), cell, 0);
    }
}

static void unbind_cell(GtkListItemFactory *factory G_GNUC_UNUSED, GtkListItem *item)
{
    g_signal_handlers_disconnect_by_data(gtk_list_item_get_item(item),
                                         gtk_list_item_get_child(item));
}

static void add_column(ProfSiteTable *self, const char *title, int column)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data(G_OBJECT(factory), "column", GINT_TO_POINTER(column));
    g_object_connect(factory, "signal::setup", set_up_cell, NULL, "signal::bind", bind_cell, NULL,
                     "signal::unbind", unbind_cell, NULL, NULL);

    g_autoptr(GtkColumnViewColumn) view_column = gtk_column_view_column_new(title, factory);
    g_autoptr(GtkCustomSorter) sorter =
        gtk_custom_sorter_new(compare_rows, GINT_TO_POINTER(column), NULL);
    gtk_column_view_column_set_sorter(view_column, GTK_SORTER(sorter));
    gtk_column_view_column_set_expand(view_column, column >= PROF_FIGURES);
    gtk_column_view_column_set_resizable(view_column, TRUE);
    gtk_column_view_append_column(self->view, view_column);
    if (column == PROF_FIGURE_TOTAL)
        gtk_column_view_sort_by_column(self->view, view_column, GTK_SORT_ASCENDING);

    /* Numbers stand to the right, and so should their titles. GTK has no property for that. */
    GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(self->view));
    GtkWidget *heading = gtk_widget_get_first_child(gtk_widget_get_last_child(header));
    if (column < PROF_FIGURES) {
        gtk_widget_set_halign(heading, GTK_ALIGN_END);
        gtk_widget_add_css_class(heading, "figure");
        gtk_widget_insert_after(gtk_widget_get_last_child(heading), heading, NULL);
    }
}

static void prof_site_table_dispose(GObject *object)
{
    ProfSiteTable *self = PROF_SITE_TABLE(object);
    g_clear_handle_id(&self->resting, g_source_remove);
    g_clear_object(&self->viewport);
    if (self->selection)
        g_signal_handlers_disconnect_by_data(self->selection, self);
    g_clear_object(&self->selection);
    g_clear_pointer(&self->rows, g_hash_table_unref);
    G_OBJECT_CLASS(prof_site_table_parent_class)->dispose(object);
}

static void prof_site_table_class_init(ProfSiteTableClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_site_table_dispose;
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/table.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfSiteTable, view);
    gtk_widget_class_bind_template_child(widget_class, ProfSiteTable, no_match);
}

static void prof_site_table_init(ProfSiteTable *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    add_column(self, "Name", COLUMN_NAME);
    add_column(self, "Location", COLUMN_LOCATION);
    for (int figure = 0; figure < PROF_FIGURES; figure++)
        add_column(self, prof_figure_names[figure].title, figure);

    /* Each model takes over the one before it, so the selection keeps them all alive. */
    self->rows = g_hash_table_new(g_int_hash, g_int_equal);
    self->store = g_list_store_new(PROF_TYPE_ROW);
    self->filter = GTK_FILTER(gtk_string_filter_new(gtk_cclosure_expression_new(
        G_TYPE_STRING, NULL, 0, NULL, G_CALLBACK(dup_searchable), NULL, NULL)));
    GtkFilterListModel *filtered =
        gtk_filter_list_model_new(G_LIST_MODEL(self->store), self->filter);
    GtkSortListModel *sorted = gtk_sort_list_model_new(
        G_LIST_MODEL(filtered), g_object_ref(gtk_column_view_get_sorter(self->view)));
    self->selection = gtk_single_selection_new(G_LIST_MODEL(sorted));
    gtk_single_selection_set_autoselect(self->selection, FALSE);
    gtk_single_selection_set_can_unselect(self->selection, TRUE);
    g_object_connect(self->selection, "swapped-signal::notify::selected-item", on_selected, self,
                     "swapped-signal::items-changed", on_rows_changed, self, NULL);
    gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(self->selection));
}
