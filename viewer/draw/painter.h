/* What all drawing shares: the colours and the font. */
#pragma once

#include "view/theme.h"

#include <pango/pangocairo.h>

typedef struct {
    const ProfTheme *theme;
    int scale;                         /* device pixels to a logical one */
    struct ProfTypesetter *typesetter; /* see text.h */
} ProfPainter;

/* Light, at scale 1. `font` may be NULL; only its family is used. */
ProfPainter *prof_painter_new(const PangoFontDescription *font);
void prof_painter_free(ProfPainter *painter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfPainter, prof_painter_free)

void prof_painter_set_style(ProfPainter *painter, gboolean is_dark, int scale);

/* `share` of the first colour, and the rest of the second. */
static inline guint32 prof_mix(guint32 first, guint32 second, double share)
{
    guint32 weight = (guint32)(256 * share);
    guint32 red_blue = ((first & 0xff00ff) * weight + (second & 0xff00ff) * (256 - weight)) >> 8;
    guint32 green = ((first & 0xff00) * weight + (second & 0xff00) * (256 - weight)) >> 8;
    return (red_blue & 0xff00ff) | (green & 0xff00);
}

/* A program may choose any colour, so a label's depends on it. */
guint32 prof_text_color_on(const ProfTheme *theme, guint32 color);

void prof_set_color(cairo_t *cr, guint32 color, double alpha);
void prof_fill_box(cairo_t *cr, guint32 color, double alpha, double x, double y, double width,
                   double height);
void prof_rounded_box(cairo_t *cr, double x, double y, double width, double height, double radius);

/* Rounds to a device pixel. */
double prof_painter_snap(const ProfPainter *painter, double position);
