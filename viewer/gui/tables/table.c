#include "gui/tables/table.h"

#include "base/self_profile.h"
#include "gui/tables/cell.h"
#include "gui/tables/positions.h"
#include "gui/widgets/busy.h"

enum {
    MOST_ROWS_AT_ONCE = 2000, /* so few are sorted sooner than a thread could answer */
    ROWS_WITH_WIDGETS = 200,  /* GTK makes this many, however few are in view */
    NEW_ROWS_PER_FRAME = 12,
};

struct _ProfSheetTable {
    AdwBin parent;
    GtkColumnView *view;
    GtkLabel *empty;
    ProfBusy *busy;
    ProfPositions *positions;
    GtkSingleSelection *selection;
    GHashTable *cells; /* the list items that are bound */
    gboolean is_updating;
    guint growth; /* a tick callback, or 0 */

    ProfSheet sheet;                                       /* that the columns were made for */
    GtkColumnViewColumn *columns[PROF_SHEET_MOST_COLUMNS]; /* NULL where people see none */
    ProfReport *report;
    ProfListing *listing; /* may still be an earlier report's */
    guint64 chosen;
    guint open_depth;
    GHashTable *toggled; /* replaced, and never changed */
    char *filter, *empty_text;
    GStrv hidden_columns;
};

G_DEFINE_FINAL_TYPE(ProfSheetTable, prof_sheet_table, ADW_TYPE_BIN)

static int column_of(gpointer object)
{
    return GPOINTER_TO_INT(g_object_get_data(object, "column"));
}

static const ProfRow *row_at(const ProfSheetTable *self, guint position)
{
    return self->listing && position < self->listing->rows->len
               ? self->listing->rows->pdata[position]
               : NULL;
}

static gboolean is_open(const ProfSheetTable *self, guint position)
{
    return row_at(self, position + 1) &&
           row_at(self, position + 1)->parent == row_at(self, position);
}

static void fill_cell(ProfSheetTable *self, GtkListItem *item)
{
    guint position = gtk_list_item_get_position(item);
    if (row_at(self, position))
        prof_cell_fill(gtk_list_item_get_child(item), &self->sheet, row_at(self, position),
                       column_of(item), is_open(self, position));
}

/* GTK 4.8 does not say which column it sorts by. So each column's sorter writes its number into
 * one of two probes, and the order that they are put in gives the direction. */
static int answer_probe(gconstpointer first, gconstpointer second G_GNUC_UNUSED, gpointer column)
{
    if (column_of((gpointer)first) == PROF_UNSORTED)
        g_object_set_data((GObject *)first, "column", column);
    return GTK_ORDERING_SMALLER;
}

static int get_sorted_column(ProfSheetTable *self, gboolean *is_reversed)
{
    g_autoptr(GObject) first = g_object_new(G_TYPE_OBJECT, NULL);
    g_autoptr(GObject) second = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data(first, "column", GINT_TO_POINTER(PROF_UNSORTED));
    *is_reversed = gtk_sorter_compare(gtk_column_view_get_sorter(self->view), first, second) ==
                   GTK_ORDERING_LARGER;
    return column_of(first);
}

static void show_chosen(ProfSheetTable *self)
{
    guint position = self->chosen ? 0 : GTK_INVALID_LIST_POSITION;
    while (row_at(self, position) && row_at(self, position)->key != self->chosen)
        position++;
    self->is_updating = TRUE;
    gtk_single_selection_set_selected(
        self->selection, row_at(self, position) ? position : GTK_INVALID_LIST_POSITION);
    self->is_updating = FALSE;
}

static void show_columns(ProfSheetTable *self)
{
    guint64 shown =
        self->listing
            ? prof_listing_get_columns(self->listing, (const char *const *)self->hidden_columns)
            : 0;
    for (int column = 0; self->listing && column < self->sheet.n_columns; column++)
        if (self->columns[column])
            gtk_column_view_column_set_visible(self->columns[column], shown >> column & 1);
}

/* Making and measuring all those widgets at once would hold the window for a fifth of a second. */
static gboolean grow(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                     gpointer data G_GNUC_UNUSED)
{
    PROF_FUNCTION();
    ProfSheetTable *self = PROF_SHEET_TABLE(widget);
    guint all = self->listing ? self->listing->rows->len : 0;
    guint n = g_list_model_get_n_items(G_LIST_MODEL(self->positions));
    n = n > ROWS_WITH_WIDGETS ? all : MIN(n + NEW_ROWS_PER_FRAME, all);
    self->is_updating = TRUE;
    prof_positions_set_length(self->positions, n);
    show_chosen(self);
    if (n == all && self->growth)
        gtk_widget_remove_tick_callback(widget, self->growth);
    self->growth = n == all       ? 0
                   : self->growth ? self->growth
                                  : gtk_widget_add_tick_callback(widget, grow, NULL, NULL);
    return G_SOURCE_CONTINUE;
}

static void show_listing(gpointer data, gpointer listing, const GError *error G_GNUC_UNUSED)
{
    PROF_FUNCTION();
    ProfSheetTable *self = data;
    prof_free_later(self->listing, (GDestroyNotify)prof_listing_unref);
    self->listing = listing;
    guint n = listing ? self->listing->rows->len : 0;
    show_columns(self);
    grow(GTK_WIDGET(self), NULL, NULL);
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, self->cells);
    for (gpointer item; g_hash_table_iter_next(&cells, &item, NULL);)
        fill_cell(self, item);
    gtk_label_set_text(self->empty, listing && self->report->rows->len > 0
                                        ? "Nothing matches the filter"
                                        : self->empty_text);
    gtk_widget_set_visible(GTK_WIDGET(self->empty), n == 0);
}

typedef struct {
    ProfReport *report;
    ProfOrder order;
} Request;

static void free_request(gpointer data)
{
    Request *request = data;
    prof_report_unref(request->report);
    g_free((char *)request->order.filter);
    g_hash_table_unref(request->order.toggled);
    g_free(request);
}

static gpointer list_rows(gpointer request, const ProfProgress *progress G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return prof_listing_new(((Request *)request)->report, &((Request *)request)->order);
}

static void update(ProfSheetTable *self)
{
    static const ProfWork work = {list_rows, free_request, (GDestroyNotify)prof_listing_unref,
                                  show_listing};
    if (self->is_updating)
        return;
    ProfOrder order = {
        .filter = self->filter, .open_depth = self->open_depth, .toggled = self->toggled};
    int column = get_sorted_column(self, &order.is_reversed);
    order.column = column == PROF_UNSORTED ? NULL : self->sheet.columns[column].title;
    if (!self->report || self->report->rows->len <= MOST_ROWS_AT_ONCE) {
        prof_busy_stop(self->busy);
        show_listing(self, self->report ? prof_listing_new(self->report, &order) : NULL, NULL);
        return;
    }
    order.filter = g_strdup(order.filter);
    g_hash_table_ref(order.toggled);
    prof_busy_run(self->busy, &work,
                  g_memdup2(&(Request){prof_report_ref(self->report), order}, sizeof(Request)));
}

static GHashTable *new_key_set(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void toggle(ProfSheetTable *self, const ProfRow *row)
{
    g_autoptr(GHashTable) before = self->toggled;
    self->toggled = new_key_set();
    GHashTableIter keys;
    g_hash_table_iter_init(&keys, before);
    for (gpointer key; g_hash_table_iter_next(&keys, &key, NULL);)
        g_hash_table_add(self->toggled, g_memdup2(key, sizeof row->key));
    if (!g_hash_table_remove(self->toggled, &row->key))
        g_hash_table_add(self->toggled, g_memdup2(&row->key, sizeof row->key));
    update(self);
}

static void on_arrow_pressed(GtkGesture *gesture, int n_presses G_GNUC_UNUSED,
                             double x G_GNUC_UNUSED, double y G_GNUC_UNUSED, GtkListItem *item)
{
    GtkWidget *table =
        gtk_widget_get_ancestor(gtk_list_item_get_child(item), PROF_TYPE_SHEET_TABLE);
    const ProfRow *row = row_at(PROF_SHEET_TABLE(table), gtk_list_item_get_position(item));
    if (!row || !row->has_children)
        return;
    gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    toggle(PROF_SHEET_TABLE(table), row);
}

static gboolean on_key(ProfSheetTable *self, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType modifiers)
{
    guint position = gtk_single_selection_get_selected(self->selection);
    const ProfRow *row = row_at(self, position);
    if (!row || !self->sheet.is_tree || (key != GDK_KEY_Left && key != GDK_KEY_Right) ||
        modifiers & GDK_ALT_MASK)
        return GDK_EVENT_PROPAGATE;
    if (row->has_children && is_open(self, position) == (key == GDK_KEY_Left))
        toggle(self, row);
    return GDK_EVENT_STOP;
}

static void on_activated(ProfSheetTable *self, guint position)
{
    const ProfRow *row = row_at(self, position);
    if (row && row->has_children)
        toggle(self, row);
    else
        g_signal_emit_by_name(self, "activated");
}

static void set_up_cell(ProfSheetTable *self, GtkListItem *item, GtkListItemFactory *factory)
{
    g_object_set_data(G_OBJECT(item), "column", GINT_TO_POINTER(column_of(factory)));
    GtkWidget *cell = prof_cell_new(&self->sheet, column_of(factory));
    if (prof_cell_get_arrow(cell))
        gtk_widget_add_controller(prof_cell_get_arrow(cell),
                                  g_object_connect(gtk_gesture_click_new(), "signal::pressed",
                                                   on_arrow_pressed, item, NULL));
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
    gtk_column_view_column_set_expand(view_column,
                                      self->sheet.columns[self->sheet.main_column].is_figure ||
                                          column == self->sheet.main_column);
    gtk_column_view_column_set_resizable(view_column, TRUE);
    gtk_column_view_append_column(self->view, view_column);
    self->columns[column] = view_column;

    /* Numbers stand to the right, and so should their titles. GTK has no property for that. */
    GtkWidget *header = gtk_widget_get_first_child(GTK_WIDGET(self->view));
    GtkWidget *heading = gtk_widget_get_first_child(gtk_widget_get_last_child(header));
    if (spec->is_figure) {
        gtk_widget_set_halign(heading, GTK_ALIGN_END);
        gtk_widget_add_css_class(heading, spec->is_rising ? "rising" : "figure");
        gtk_widget_insert_after(gtk_widget_get_last_child(heading), heading, NULL);
    }
}

static gboolean has_same_columns(const ProfSheet *a, const ProfSheet *b)
{
    gboolean is_same = a->n_columns == b->n_columns && a->is_tree == b->is_tree &&
                       g_strcmp0(a->sorted_by, b->sorted_by) == 0;
    for (int i = 0; is_same && i < a->n_columns; i++)
        is_same = g_strcmp0(a->columns[i].title, b->columns[i].title) == 0 &&
                  a->columns[i].field == b->columns[i].field;
    return is_same;
}

static void set_sheet(ProfSheetTable *self, const ProfSheet *sheet)
{
    PROF_FUNCTION();
    gboolean is_reversed;
    int sorted = get_sorted_column(self, &is_reversed);
    const char *sorted_title =
        sorted != PROF_UNSORTED && self->report ? self->sheet.columns[sorted].title : NULL;
    self->is_updating = TRUE;
    prof_free_later(g_steal_pointer(&self->listing), (GDestroyNotify)prof_listing_unref);
    prof_positions_set_length(self->positions, 0);
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    for (int column = 0; column < self->sheet.n_columns; column++)
        if (self->columns[column])
            gtk_column_view_remove_column(self->view, g_steal_pointer(&self->columns[column]));
    self->sheet = *sheet;
    for (int column = 0; column < sheet->n_columns; column++)
        if (sheet->columns[column].title)
            add_column(self, column);

    sorted = prof_sheet_find_column(sheet, sorted_title);
    is_reversed &= sorted != PROF_UNSORTED;
    sorted = sorted == PROF_UNSORTED ? prof_sheet_find_column(sheet, sheet->sorted_by) : sorted;
    if (sorted != PROF_UNSORTED)
        gtk_column_view_sort_by_column(self->view, self->columns[sorted],
                                       is_reversed ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    self->is_updating = FALSE;
}

void prof_sheet_table_set_report(ProfSheetTable *self, ProfReport *report, const char *empty_text)
{
    if (report && !has_same_columns(&self->sheet, &report->sheet))
        set_sheet(self, &report->sheet);
    ProfReport *before = self->report;
    self->report = report ? prof_report_ref(report) : NULL;
    prof_free_later(before, (GDestroyNotify)prof_report_unref);
    g_free(self->empty_text);
    self->empty_text = g_strdup(empty_text);
    update(self);
}

void prof_sheet_table_reset(ProfSheetTable *self, guint open_depth)
{
    self->chosen = 0;
    self->open_depth = open_depth;
    g_hash_table_unref(self->toggled);
    self->toggled = new_key_set();
    prof_sheet_table_set_report(self, NULL, "");
}

void prof_sheet_table_set_filter(ProfSheetTable *self, const char *text)
{
    g_free(self->filter);
    self->filter = g_strdup(text);
    update(self);
}

void prof_sheet_table_set_hidden_columns(ProfSheetTable *self, GStrv titles)
{
    g_strfreev(self->hidden_columns);
    self->hidden_columns = g_strdupv(titles);
    show_columns(self);
}

ProfListing *prof_sheet_table_get_listing(ProfSheetTable *self)
{
    return self->listing;
}

const ProfRow *prof_sheet_table_get_chosen(ProfSheetTable *self)
{
    return row_at(self, gtk_single_selection_get_selected(self->selection));
}

void prof_sheet_table_choose(ProfSheetTable *self, guint64 key)
{
    if (self->chosen == key)
        return;
    self->chosen = key;
    show_chosen(self);
}

void prof_sheet_table_step_sort(ProfSheetTable *self, gboolean reverses)
{
    gboolean is_reversed;
    int column = get_sorted_column(self, &is_reversed);
    if (!self->listing || (reverses && column == PROF_UNSORTED))
        return;
    while (!reverses) {
        column = (column + 1) % self->sheet.n_columns;
        if (self->columns[column] && gtk_column_view_column_get_visible(self->columns[column]))
            break;
    }
    /* GTK would leave the arrow on the column before. */
    self->is_updating = TRUE;
    gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
    self->is_updating = FALSE;
    gtk_column_view_sort_by_column(self->view, self->columns[column],
                                   reverses && !is_reversed ? GTK_SORT_DESCENDING
                                                            : GTK_SORT_ASCENDING);
}

static void on_selected(ProfSheetTable *self)
{
    if (self->is_updating)
        return;
    const ProfRow *row = prof_sheet_table_get_chosen(self);
    self->chosen = row ? row->key : 0;
    g_signal_emit_by_name(self, "chosen");
}

static gboolean prof_sheet_table_grab_focus(GtkWidget *widget)
{
    return gtk_widget_child_focus(
        gtk_widget_get_last_child(GTK_WIDGET(PROF_SHEET_TABLE(widget)->view)), GTK_DIR_TAB_FORWARD);
}

static void prof_sheet_table_dispose(GObject *object)
{
    ProfSheetTable *self = PROF_SHEET_TABLE(object);
    self->is_updating = TRUE;
    prof_positions_set_length(self->positions, 0);
    G_OBJECT_CLASS(prof_sheet_table_parent_class)->dispose(object);
}

static void prof_sheet_table_finalize(GObject *object)
{
    ProfSheetTable *self = PROF_SHEET_TABLE(object);
    g_object_unref(self->selection);
    g_hash_table_unref(self->cells);
    g_hash_table_unref(self->toggled);
    g_clear_pointer(&self->listing, prof_listing_unref);
    g_clear_pointer(&self->report, prof_report_unref);
    g_free(self->filter);
    g_free(self->empty_text);
    g_strfreev(self->hidden_columns);
    G_OBJECT_CLASS(prof_sheet_table_parent_class)->finalize(object);
}

static void prof_sheet_table_class_init(ProfSheetTableClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = prof_sheet_table_dispose;
    G_OBJECT_CLASS(class)->finalize = prof_sheet_table_finalize;
    widget_class->grab_focus = prof_sheet_table_grab_focus;
    g_signal_new("chosen", PROF_TYPE_SHEET_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("activated", PROF_TYPE_SHEET_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_type_ensure(PROF_TYPE_BUSY);
    gtk_widget_class_set_template_from_resource(widget_class, "/org/prof/Viewer/table.ui");
    gtk_widget_class_bind_template_child(widget_class, ProfSheetTable, view);
    gtk_widget_class_bind_template_child(widget_class, ProfSheetTable, empty);
    gtk_widget_class_bind_template_child(widget_class, ProfSheetTable, busy);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
}

static void prof_sheet_table_init(ProfSheetTable *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    prof_busy_bind(self->busy, self, NULL);
    self->cells = g_hash_table_new(NULL, NULL);
    self->toggled = new_key_set();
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
