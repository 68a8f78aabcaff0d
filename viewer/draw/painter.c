#include "draw/painter.h"

#include "draw/text.h"

#include <math.h>

ProfPainter *prof_painter_new(const PangoFontDescription *font)
{
    return g_memdup2(&(ProfPainter){&prof_light_theme, 1, prof_typesetter_new(font)},
                     sizeof(ProfPainter));
}

void prof_painter_free(ProfPainter *painter)
{
    if (painter)
        prof_typesetter_free(painter->typesetter);
    g_free(painter);
}

void prof_painter_set_style(ProfPainter *painter, gboolean is_dark, int scale)
{
    painter->theme = is_dark ? &prof_dark_theme : &prof_light_theme;
    painter->scale = scale;
}

guint32 prof_text_color_on(const ProfTheme *theme, guint32 color)
{
    double lightness =
        0.3 * (color >> 16 & 0xff) + 0.59 * (color >> 8 & 0xff) + 0.11 * (color & 0xff);
    return lightness > 120 ? theme->block_text : 0xffffff;
}

void prof_set_color(cairo_t *cr, guint32 color, double alpha)
{
    cairo_set_source_rgba(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color & 0xff) / 255.0, alpha);
}

void prof_fill_box(cairo_t *cr, guint32 color, double alpha, double x, double y, double width,
                   double height)
{
    prof_set_color(cr, color, alpha);
    cairo_rectangle(cr, x, y, width, height);
    cairo_fill(cr);
}

void prof_rounded_box(cairo_t *cr, double x, double y, double width, double height, double radius)
{
    radius = MIN(radius, MIN(width, height) / 2);
    cairo_new_sub_path(cr);
    cairo_arc(cr, x + width - radius, y + radius, radius, -G_PI / 2, 0);
    cairo_arc(cr, x + width - radius, y + height - radius, radius, 0, G_PI / 2);
    cairo_arc(cr, x + radius, y + height - radius, radius, G_PI / 2, G_PI);
    cairo_arc(cr, x + radius, y + radius, radius, G_PI, 3 * G_PI / 2);
    cairo_close_path(cr);
}

double prof_painter_snap(const ProfPainter *painter, double position)
{
    return round(position * painter->scale) / painter->scale;
}
