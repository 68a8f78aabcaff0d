/* Shaping takes too long for the hundreds of new labels that a zoom brings. So a line of Latin
 * letters is set one by one, with no kerning, and only any other is shaped by Pango and kept. */
#include "draw/text.h"

#include "base/words.h"
#include "format/text.h"

enum {
    FONT_PIXELS = 12,
    LAYOUTS_KEPT = 4096,
    LABEL_MOST_BYTES = 600,
    /* Shortened labels come in steps of this width, so that panning reuses them. */
    ROOM_STEP = 6,
    ELLIPSIS = 0, /* its place among the letters */
    LETTERS = 256,
    STYLES = PROF_TEXT_BOLD + 1,
};

typedef struct {
    gboolean is_known, is_plain;
    PangoGlyph glyph;
    double width;
} Letter;

struct ProfTypesetter {
    PangoContext *context;
    GHashTable *layouts;
    PangoFont *fonts[STYLES]; /* of the first letter that was met */
    Letter letters[STYLES][LETTERS];
};

ProfTypesetter *prof_typesetter_new(const PangoFontDescription *font)
{
    ProfTypesetter *typesetter = g_new0(ProfTypesetter, 1);
    typesetter->context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    typesetter->layouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
    PangoFontDescription *own = pango_font_description_new();
    const char *family = font ? pango_font_description_get_family(font) : NULL;
    pango_font_description_set_family(own, family ? family : "Cantarell,Sans");
    pango_font_description_set_absolute_size(own, FONT_PIXELS * PANGO_SCALE);
    pango_context_set_font_description(typesetter->context, own);
    pango_font_description_free(own);

    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_ON);
    pango_cairo_context_set_font_options(typesetter->context, options);
    cairo_font_options_destroy(options);
    return typesetter;
}

void prof_typesetter_free(ProfTypesetter *typesetter)
{
    for (int style = 0; style < STYLES; style++)
        g_clear_object(&typesetter->fonts[style]);
    g_hash_table_unref(typesetter->layouts);
    g_object_unref(typesetter->context);
    g_free(typesetter);
}

PangoLayout *prof_typesetter_shape(ProfTypesetter *typesetter, const char *text,
                                   ProfTextStyle style, int room)
{
    char key[LABEL_MOST_BYTES + 32];
    int prefix = g_snprintf(key, sizeof key, "%d %d ", style, room);
    prof_text_copy(key + prefix, LABEL_MOST_BYTES, text);
    PangoLayout *layout = g_hash_table_lookup(typesetter->layouts, key);
    if (layout)
        return layout;

    if (g_hash_table_size(typesetter->layouts) >= LAYOUTS_KEPT)
        g_hash_table_remove_all(typesetter->layouts);
    layout = pango_layout_new(typesetter->context);
    g_autofree char *printable = prof_printable(key + prefix);
    pango_layout_set_text(layout, printable, -1);
    if (room > 0) {
        pango_layout_set_width(layout, room * PANGO_SCALE);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    }
    if (style == PROF_TEXT_BOLD) {
        g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
        pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
        pango_layout_set_attributes(layout, attributes);
    }
    g_hash_table_insert(typesetter->layouts, g_strdup(key), layout);
    return layout;
}

static double width_of(PangoLayout *layout)
{
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

static const Letter *get_letter(ProfTypesetter *typesetter, ProfTextStyle style, gunichar code)
{
    Letter *letter = &typesetter->letters[style][code];
    if (G_LIKELY(letter->is_known))
        return letter;
    char text[8] = "…";
    if (code != ELLIPSIS)
        text[g_unichar_to_utf8(code, text)] = '\0';
    const GSList *runs =
        pango_layout_get_line_readonly(prof_typesetter_shape(typesetter, text, style, 0), 0)->runs;
    const PangoGlyphItem *run = runs && !runs->next ? runs->data : NULL;
    letter->is_known = TRUE;
    if (!run || run->glyphs->num_glyphs != 1 || !run->item->analysis.font ||
        !g_unichar_isprint(g_utf8_get_char(text)))
        return letter;
    if (!typesetter->fonts[style])
        typesetter->fonts[style] = g_object_ref(run->item->analysis.font);
    const PangoGlyphInfo *info = run->glyphs->glyphs;
    *letter = (Letter){TRUE,
                       typesetter->fonts[style] == run->item->analysis.font &&
                           info->glyph < PANGO_GLYPH_EMPTY,
                       info->glyph, (double)info->geometry.width / PANGO_SCALE};
    return letter;
}

/* The last glyph's place is the line's end. */
typedef struct {
    int n_glyphs;
    cairo_glyph_t glyphs[LABEL_MOST_BYTES + 2];
} Line;

static void add_letter(Line *line, const Letter *letter)
{
    cairo_glyph_t *glyph = &line->glyphs[line->n_glyphs++];
    glyph->index = letter->glyph;
    glyph[1].x = glyph->x + letter->width;
}

/* FALSE if the text must be shaped. */
static gboolean set_line(ProfTypesetter *typesetter, const char *text, ProfTextStyle style,
                         Line *line)
{
    line->n_glyphs = 0;
    line->glyphs[0].x = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar code = (guchar)*text < 0x80 ? (guchar)*text : g_utf8_get_char_validated(text, -1);
        const Letter *letter = code < LETTERS ? get_letter(typesetter, style, code) : NULL;
        if (!letter || !letter->is_plain || line->n_glyphs == LABEL_MOST_BYTES)
            return FALSE;
        add_letter(line, letter);
    }
    return line->n_glyphs > 0 && get_letter(typesetter, style, ELLIPSIS)->is_plain;
}

double prof_painter_measure(ProfPainter *painter, const char *text, ProfTextStyle style)
{
    Line line;
    return set_line(painter->typesetter, text, style, &line)
               ? line.glyphs[line.n_glyphs].x
               : width_of(prof_typesetter_shape(painter->typesetter, text, style, 0));
}

static double write_line(ProfTypesetter *typesetter, cairo_t *cr, Line *line, ProfTextStyle style,
                         double x, double y, double room)
{
    if (line->glyphs[line->n_glyphs].x > room) {
        const Letter *ellipsis = get_letter(typesetter, style, ELLIPSIS);
        while (line->n_glyphs > 0 && line->glyphs[line->n_glyphs].x + ellipsis->width > room)
            line->n_glyphs--;
        add_letter(line, ellipsis);
    }
    for (int i = 0; i < line->n_glyphs; i++)
        line->glyphs[i] = (cairo_glyph_t){line->glyphs[i].index, x + line->glyphs[i].x, y};
    cairo_set_scaled_font(
        cr, pango_cairo_font_get_scaled_font(PANGO_CAIRO_FONT(typesetter->fonts[style])));
    cairo_show_glyphs(cr, line->glyphs, line->n_glyphs);
    return line->glyphs[line->n_glyphs].x;
}

double prof_painter_write(ProfPainter *painter, cairo_t *cr, const char *text, ProfTextStyle style,
                          double x, double middle_y, double room)
{
    Line line;
    PangoLayout *layout = set_line(painter->typesetter, text, style, &line)
                              ? NULL
                              : prof_typesetter_shape(painter->typesetter, text, style, 0);
    gboolean fits = (layout ? width_of(layout) : line.glyphs[line.n_glyphs].x) <= room;
    /* With less, there would be little but the ellipsis. */
    if (!fits && room < 2 * FONT_PIXELS)
        return 0;
    /* By the baseline, which other scripts' taller fonts do not move. */
    double y = prof_painter_snap(painter, middle_y + 0.36 * FONT_PIXELS);
    x = prof_painter_snap(painter, x);
    if (!layout)
        return write_line(painter->typesetter, cr, &line, style, x, y, room);
    if (!fits)
        layout = prof_typesetter_shape(painter->typesetter, text, style,
                                       (int)(room / ROOM_STEP) * ROOM_STEP);
    cairo_move_to(cr, x, y);
    pango_cairo_show_layout_line(cr, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(cr);
    return width_of(layout);
}

void prof_painter_write_pair(ProfPainter *painter, cairo_t *cr, const char *name,
                             const char *figure, guint32 color, double x, double middle_y,
                             double room)
{
    prof_set_color(cr, color, 1);
    double used = prof_painter_write(painter, cr, name, PROF_TEXT_PLAIN, x, middle_y, room);
    double figure_x = used + FONT_PIXELS / 2.0;
    if (used == 0 || room - figure_x < 3 * FONT_PIXELS ||
        prof_painter_measure(painter, figure, PROF_TEXT_PLAIN) > room - figure_x)
        return;
    prof_set_color(cr, color, 0.62);
    prof_painter_write(painter, cr, figure, PROF_TEXT_PLAIN, x + figure_x, middle_y, room);
}
