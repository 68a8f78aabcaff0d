#include "gui/tables/cell.h"

#include "gui/widgets/canvas.h"
#include "kinds/list.h"

enum {
    INDENT = 14,
    MOST_INDENTS = 24,
};

/* In the font's mean width, which is a little less than a digit's. */
static guint count_chars(const ProfColumn *column, gboolean is_main)
{
    if (!column->is_figure)
        return column->width ? column->width : is_main ? 13 : 10;
    /* Sums of time are the only durations that often run to minutes. */
    gboolean is_sum = g_strcmp0(column->key, "total_ns") == 0 ||
                      g_strcmp0(column->key, "self_ns") == 0 ||
                      g_strcmp0(column->key, "busy_ns") == 0;
    return is_sum || column->style == PROF_STYLE_COUNT                                ? 10
           : column->style == PROF_STYLE_DURATION || column->style >= PROF_STYLE_RATE ? 7
                                                                                      : 12;
}

GtkWidget *prof_cell_new(const ProfSheet *sheet, int column)
{
    gboolean is_figure = sheet->columns[column].is_figure;
    /* An inscription's size does not follow its text, so new figures lay nothing out again. */
    GtkWidget *text = g_object_new(
        GTK_TYPE_INSCRIPTION, "xalign", is_figure ? 1.0 : 0.0, "hexpand", TRUE, "valign",
        GTK_ALIGN_CENTER, "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "wrap-mode",
        PANGO_WRAP_CHAR, "min-chars",
        count_chars(&sheet->columns[column], column == sheet->main_column), NULL);
    if (is_figure || column != sheet->main_column)
        return text;
    GtkWidget *cell = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    if (sheet->is_tree)
        gtk_box_append(GTK_BOX(cell), g_object_new(GTK_TYPE_IMAGE, "accessible-role",
                                                   GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
    gtk_box_append(GTK_BOX(cell), prof_swatch_new());
    gtk_box_append(GTK_BOX(cell), text);
    return cell;
}

GtkWidget *prof_cell_get_arrow(GtkWidget *cell)
{
    GtkWidget *first = gtk_widget_get_first_child(cell);
    return GTK_IS_IMAGE(first) ? first : NULL;
}

static guint32 color_of(const ProfSheet *sheet, const ProfRow *row)
{
    int column = prof_sheet_find_column(sheet, "color");
    if (row->site || column == PROF_UNSORTED)
        return row->site ? prof_site_get_mark_color(row->site, row->level) : PROF_NO_COLOR;
    ProfDatum datum;
    prof_sheet_get(sheet, row, column, &datum);
    return datum.text ? (guint32)g_ascii_strtoull(datum.text + 1, NULL, 16) : PROF_NO_COLOR;
}

/* A word has an arrow too, for those who cannot tell the colours apart. */
static void fill_text(GtkWidget *text, const ProfSheet *sheet, const ProfRow *row, int column)
{
    static const struct {
        const char *class, *sign;
    } tones[] = {
        [PROF_TONE_PLAIN] = {NULL, ""},
        [PROF_TONE_WORSE] = {"error", "▲ "},
        [PROF_TONE_BETTER] = {"success", "▼ "},
        [PROF_TONE_DOUBTFUL] = {"warning", ""},
    };
    ProfDatum datum;
    prof_sheet_get(sheet, row, column, &datum);
    gboolean is_figure = sheet->columns[column].is_figure;
    g_autofree char *words = prof_sheet_dup_words(sheet, row, column);
    g_autofree char *signed_words =
        g_strconcat(is_figure ? "" : tones[datum.tone].sign, words, NULL);
    gtk_inscription_set_text(GTK_INSCRIPTION(text), signed_words);
    const char *plain = is_figure || column == sheet->main_column ? NULL : "dim-label";
    const char *classes[] = {"numeric", datum.tone ? tones[datum.tone].class : plain, NULL};
    const char **wanted = classes + !is_figure;
    g_auto(GStrv) present = gtk_widget_get_css_classes(text);
    if (!g_strv_equal((const char *const *)present, wanted))
        gtk_widget_set_css_classes(text, wanted);
}

void prof_cell_fill(GtkWidget *cell, const ProfSheet *sheet, const ProfRow *row, int column,
                    gboolean is_open)
{
    GtkWidget *text = GTK_IS_INSCRIPTION(cell) ? cell : gtk_widget_get_last_child(cell);
    fill_text(text, sheet, row, column);
    if (text == cell)
        return;

    guint32 color = color_of(sheet, row);
    prof_swatch_set(gtk_widget_get_prev_sibling(text), color);
    gtk_widget_set_visible(gtk_widget_get_prev_sibling(text), color != PROF_NO_COLOR);
    GtkWidget *arrow = prof_cell_get_arrow(cell);
    if (arrow) {
        gtk_widget_set_margin_start(arrow, INDENT * MIN(row->depth, MOST_INDENTS));
        gtk_image_set_from_icon_name(GTK_IMAGE(arrow), !row->has_children ? NULL
                                                       : is_open          ? "pan-down-symbolic"
                                                                          : "pan-end-symbolic");
    }
}
