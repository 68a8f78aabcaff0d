#include "gui/table.h"

#include "draw/painter.h"
#include "gui/positions.h"

enum {
    SWATCH_SIZE = 12
};

struct _ProfSheetTable {
    AdwBin parent;
    GtkColumnView *view;
    GtkLabel *empty;
    ProfPositions *positions;
    GtkSingleSelection *selection;
    GHashTable *cells; /* the list items that are bound */
    gboolean is_updating;

    ProfCapture *capture;
    ProfSheet sheet;
    GtkColumnViewColumn *columns[PROF_SHEET_MOST_COLUMNS]; /* NULL where people see none */
    GPtrArray *rows, *shown;
    gconstpointer chosen;
    char *filter, *empty_text;
};

G_DEFINE_FINAL_TYPE(ProfSheetTable, prof_sheet_table, ADW_TYPE_BIN)

static guint chosen_signal;

static int column_of(gpointer object)
{
    return GPOINTER_TO_INT(g_object_get_data(object, "column"));
}

static void draw_swatch(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width, int height,
                        gpointer color)
{
    prof_set_color(cr, GPOINTER_TO_UINT(color), 1);
    prof_rounded_box(cr, 0, 0, width, height, 3);
    cairo_fill(cr);
}

static void fill_cell(ProfSheetTable *self, GtkListItem *item)
{
    guint position = gtk_list_item_get_position(item);
    if (position >= self->shown->len)
        return;
    PROF_CAPTURE_LOCKED(self->capture);
    gconstpointer row = self->shown->pdata[position];
    GtkWidget *cell = gtk_list_item_get_child(item);
    GtkLabel *label = GTK_LABEL(GTK_IS_LABEL(cell) ? cell : gtk_widget_get_last_child(cell));
    g_autofree char *words = prof_sheet_dup_words(&self->sheet, row, column_of(item));
    if (strcmp(words, gtk_label_get_text(label)) != 0)
        gtk_label_set_text(label, words);
    if (GTK_IS_LABEL(cell))
        return;

    const ProfDescriptor *site = self->sheet.site_of(row);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(gtk_widget_get_first_child(cell)),
                                   site ? draw_swatch : NULL,
                                   GUINT_TO_POINTER(site ? site->color : 0), NULL);
    g_autofree char *location = site ? prof_descriptor_dup_location(site, TRUE) : g_strdup("");
    g_autofree char *function = prof_printable(site ? site->function : "");
    g_autofree char *tip = g_strjoin("\n", g_strchug(words), function, location, NULL);
    gtk_widget_set_tooltip_text(cell, g_strchomp(tip));
}

static void set_up_cell(ProfSheetTable *self, GtkListItem *item, GtkListItemFactory *factory)
{
    int column = column_of(factory);
    gboolean is_figure = self->sheet.columns[column].is_figure;
    g_object_set_data(G_OBJECT(item), "column", GINT_TO_POINTER(column));
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "xalign", is_figure ? 1.0 : 0.0, "hexpand", TRUE, "ellipsize",
                     PANGO_ELLIPSIZE_END, "width-chars", is_figure ? 9 : 8, "max-width-chars",
                     is_figure ? 28 : 24, NULL);
    if (is_figure || column > 0)
        gtk_widget_add_css_class(label, is_figure ? "numeric" : "dim-label");
    GtkWidget *cell = label;
    if (column == 0 && !is_figure) {
        cell = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
        gtk_box_append(GTK_BOX(cell), g_object_new(GTK_TYPE_DRAWING_AREA, "content-width",
                                                   SWATCH_SIZE, "content-height", SWATCH_SIZE,
                                                   "valign", GTK_ALIGN_CENTER, NULL));
        gtk_box_append(GTK_BOX(cell), label);
    }
    gtk_list_item_set_child(item, cell);
}

static void bind_cell(ProfSheetTable *self, GtkListItem *item)
{
    g_hash_table_add(self->cells, item);
    fill_cell(self, item);
}

static void unbind_cell(ProfSheetTable *self, GtkListItem *item)
{
    g_hash_table_remove(self->cells, item);
}

/* GTK 4.8 does not say which column it sorts by. So each column's sorter writes its number into
 * one of two probes, and the order that they are put in gives the direction. */
static int answer_probe(gconstpointer first, gconstpointer second G_GNUC_UNUSED, gpointer column)
{
    if (column_of((gpointer)first) == PROF_UNSORTED)
        g_object_set_data((GObject *)first, "column", column);
    return GTK_ORDERING_SMALLER;
}

static void sort(ProfSheetTable *self)
{
    g_autoptr(GObject) first = g_object_new(G_TYPE_OBJECT, NULL);
    g_autoptr(GObject) second = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data(first, "column", GINT_TO_POINTER(PROF_UNSORTED));
    GtkOrdering order = gtk_sorter_compare(gtk_column_view_get_sorter(self->view), first, second);
    prof_sheet_sort(&self->sheet, self->shown, column_of(first), order == GTK_ORDERING_LARGER);
}

static void show_chosen(ProfSheetTable *self)
{
    guint position = GTK_INVALID_LIST_POSITION;
    if (self->chosen)
        g_ptr_array_find(self->shown, self->chosen, &position);
    self->is_updating = TRUE;
    gtk_single_selection_set_selected(self->selection, position);
    self->is_updating = FALSE;
}

static void update(ProfSheetTable *self)
{
    if (!self->capture || self->is_updating)
        return;
    PROF_CAPTURE_LOCKED(self->capture);
    g_ptr_array_set_size(self->shown, 0);
    g_ptr_array_extend(self->shown, self->rows, NULL, NULL);
    prof_sheet_filter(&self->sheet, self->shown, self->filter);
    sort(self);

    self->is_updating = TRUE;
    prof_positions_set_length(self->positions, self->shown->len);
    show_chosen(self);
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, self->cells);
    for (gpointer item; g_hash_table_iter_next(&cells, &item, NULL);)
        fill_cell(self, item);
    for (int column = 0; column < self->sheet.n_columns; column++)
        if (self->columns[column])
            gtk_column_view_column_set_visible(self->columns[column],
                                               prof_sheet_shows(&self->sheet, self->rows, column));
    gtk_label_set_text(self->empty,
                       self->rows->len > 0 ? "Nothing matches the filter" : self->empty_text);
    gtk_widget_set_visible(GTK_WIDGET(self->empty), self->shown->len == 0);
}

static void add_column(ProfSheetTable *self, int column)
{
    const ProfColumn *spec = &self->sheet.columns[column];
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data(G_OBJECT(factory), "column", GINT_TO_POINTER(column));
    g_object_connect(factory, "swapped-signal::setup", set_up_cell, self, "swapped-signal::bind",
                     bind_cell, self, "swapped-signal::unbind", unbind_cell, self, NULL);

    g_autoptr(GtkColumnViewColumn) view_column = gtk_column_view_column_new(spec->title, factory);
    g_autoptr(GtkCustomSorter) sorter =
        gtk_custom_sorter_new(answer_probe, GINT_TO_POINTER(column), NULL);
    gtk_column_view_column_set_sorter(view_column, GTK_SORTER(sorter));
    gtk_column_view_column_set_expand(view_column, column == 0 || self->sheet.n_columns <= 2);
    gtk_column_view_column_set_resizable(view_column, TRUE);
    gtk_column_view_append_column(self->view, view_column);
    self->columns[column] = view_column;

    /* Numbers stand to the right, and so should their titles. GTK has no property for that. */
    GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(self->view));
    GtkWidget *heading = gtk_widget_get_first_child(gtk_widget_get_last_child(header));
    if (spec->is_figure) {
        gtk_widget_set_halign(heading, GTK_ALIGN_END);
        gtk_widget_add_css_class(heading, "figure");
        gtk_widget_insert_after(gtk_widget_get_last_child(heading), heading, NULL);
    }
}

static void empty(ProfSheetTable *self)
{
    self->is_updating = TRUE;
    g_ptr_array_set_size(self->rows, 0);
    g_ptr_array_set_size(self->shown, 0);
    self->chosen = NULL;
    prof_positions_set_length(self->positions, 0);
}

void prof_sheet_table_set_sheet(ProfSheetTable *self, ProfCapture *capture, ProfSheet sheet)
{
    empty(self);
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    for (int column = 0; column < self->sheet.n_columns; column++)
        if (self->columns[column])
            gtk_column_view_remove_column(self->view, g_steal_pointer(&self->columns[column]));

    if (!self->capture)
        self->capture = prof_capture_ref(capture);
    self->sheet = sheet;
    for (int column = 0; column < sheet.n_columns; column++)
        if (sheet.columns[column].title)
            add_column(self, column);
    if (sheet.sorted_by != PROF_UNSORTED)
        gtk_column_view_sort_by_column(self->view, self->columns[sheet.sorted_by],
                                       GTK_SORT_ASCENDING);
    self->is_updating = FALSE;
}

void prof_sheet_table_set_rows(ProfSheetTable *self, GPtrArray *rows, const char *empty_text)
{
    g_ptr_array_unref(self->rows);
    self->rows = rows;
    g_free(self->empty_text);
    self->empty_text = g_strdup(empty_text);
    update(self);
}

void prof_sheet_table_set_filter(ProfSheetTable *self, const char *text)
{
    g_free(self->filter);
    self->filter = g_strdup(text);
    update(self);
}

const ProfSheet *prof_sheet_table_get_sheet(ProfSheetTable *self)
{
    return &self->sheet;
}

const GPtrArray *prof_sheet_table_get_shown(ProfSheetTable *self)
{
    return self->shown;
}

gconstpointer prof_sheet_table_get_chosen(ProfSheetTable *self)
{
    return self->chosen;
}

void prof_sheet_table_choose(ProfSheetTable *self, gconstpointer row)
{
    self->chosen = row;
    show_chosen(self);
}

static void on_selected(ProfSheetTable *self)
{
    if (self->is_updating)
        return;
    guint position = gtk_single_selection_get_selected(self->selection);
    self->chosen = position < self->shown->len ? self->shown->pdata[position] : NULL;
    g_signal_emit(self, chosen_signal, 0);
}

static void prof_sheet_table_dispose(GObject *object)
{
    empty(PROF_SHEET_TABLE(object));
    G_OBJECT_CLASS(prof_sheet_table_parent_class)->dispose(object);
}

static void prof_sheet_table_finalize(GObject *object)
{
    ProfSheetTable *self = PROF_SHEET_TABLE(object);
    g_object_unref(self->selection);
    g_hash_table_unref(self->cells);
    g_ptr_array_unref(self->rows);
    g_ptr_array_unref(self->shown);
    g_clear_pointer(&self->capture, prof_capture_unref);
    g_free(self->filter);
    g_free(self->empty_text);
    G_OBJECT_CLASS(prof_sheet_table_parent_class)->finalize(object);
}

static void prof_sheet_table_class_init(ProfSheetTableClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_sheet_table_dispose;
    G_OBJECT_CLASS(class)->finalize = prof_sheet_table_finalize;
    chosen_signal = g_signal_new("chosen", PROF_TYPE_SHEET_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/table.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfSheetTable, view);
    gtk_widget_class_bind_template_child(widget_class, ProfSheetTable, empty);
}

static void prof_sheet_table_init(ProfSheetTable *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->cells = g_hash_table_new(NULL, NULL);
    self->rows = g_ptr_array_new();
    self->shown = g_ptr_array_new();
    self->empty_text = g_strdup("");
    self->positions = g_object_new(PROF_TYPE_POSITIONS, NULL);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->positions));
    gtk_single_selection_set_autoselect(self->selection, FALSE);
    gtk_single_selection_set_can_unselect(self->selection, TRUE);
    gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(self->selection));
    g_signal_connect_object(self->selection, "notify::selected", G_CALLBACK(on_selected), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed", G_CALLBACK(update),
                            self, G_CONNECT_SWAPPED);
}
