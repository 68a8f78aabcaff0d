#include "gui/widgets/canvas.h"

enum {
    SWATCH_SIZE = 12
};

ProfPainter *prof_get_painter(GtkWidget *widget)
{
    AdwStyleManager *style = adw_style_manager_get_default();
    ProfPainter *painter = g_object_get_data(G_OBJECT(widget), "painter");
    if (!painter) {
        painter = prof_painter_new(
            pango_context_get_font_description(gtk_widget_get_pango_context(widget)));
        g_object_set_data_full(G_OBJECT(widget), "painter", painter,
                               (GDestroyNotify)prof_painter_free);
        g_signal_connect_object(style, "notify::dark", G_CALLBACK(gtk_widget_queue_draw), widget,
                                G_CONNECT_SWAPPED);
    }
    prof_painter_set_style(painter, adw_style_manager_get_dark(style),
                           gtk_widget_get_scale_factor(widget));
    return painter;
}

gboolean prof_canvas_begin(ProfCanvas *canvas, GtkWidget *widget)
{
    int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    if (width < 16 || height < 1)
        return FALSE;
    ProfPainter *painter = prof_get_painter(widget);
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, width * painter->scale, height * painter->scale);
    cairo_surface_set_device_scale(surface, painter->scale, painter->scale);
    *canvas = (ProfCanvas){cairo_create(surface), painter, width, height};
    cairo_surface_destroy(surface);
    return TRUE;
}

void prof_canvas_end(ProfCanvas *canvas, GtkSnapshot *snapshot)
{
    cairo_surface_t *surface = cairo_surface_reference(cairo_get_target(canvas->cr));
    cairo_destroy(canvas->cr);
    cairo_surface_flush(surface);
    int height = cairo_image_surface_get_height(surface);
    gsize stride = (gsize)cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * (gsize)height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    g_autoptr(GdkTexture) texture = gdk_memory_texture_new(
        cairo_image_surface_get_width(surface), height, GDK_MEMORY_DEFAULT, bytes, stride);
    gtk_snapshot_append_texture(
        snapshot, texture, &GRAPHENE_RECT_INIT(0, 0, (float)canvas->width, (float)canvas->height));
}

static void draw_swatch(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width, int height,
                        gpointer color)
{
    prof_set_color(cr, GPOINTER_TO_UINT(color), GPOINTER_TO_UINT(color) != PROF_NO_COLOR);
    prof_rounded_box(cr, 0, 0, width, height, 3);
    cairo_fill(cr);
}

GtkWidget *prof_swatch_new(void)
{
    return g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIZE, "content-height",
                        SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, "accessible-role",
                        GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
}

void prof_swatch_set(GtkWidget *swatch, guint32 color)
{
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch, GUINT_TO_POINTER(color),
                                   NULL);
}
