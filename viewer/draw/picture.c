#include "draw/picture.h"

#include "draw/overview.h"
#include "draw/timeline.h"
#include "os/replace.h"

#include <cairo-svg.h>
#include <errno.h>

static cairo_status_t write_bytes(void *data, const unsigned char *bytes, unsigned size)
{
    g_byte_array_append(data, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static void draw(cairo_surface_t *surface, ProfCapture *capture, const ProfView *view,
                 gboolean is_dark, int scale)
{
    g_autoptr(ProfPainter) painter = prof_painter_new(NULL);
    prof_painter_set_style(painter, is_dark, scale);
    ProfView strip;
    prof_overview_view(&strip, capture, view->width);
    ProfScene scene = {cairo_create(surface), painter, capture, &strip, PROF_NO_BUDGET, FALSE};
    prof_draw_overview(&scene);
    prof_draw_overview_window(&scene, view);

    cairo_translate(scene.cr, 0, PROF_OVERVIEW_HEIGHT);
    scene.view = view;
    prof_draw_timeline(&scene);
    if (prof_capture_is_empty(capture)) {
        prof_set_color(scene.cr, painter->theme->faint_text, 1);
        prof_painter_write(painter, scene.cr, "The capture is empty", PROF_TEXT_BOLD, 10,
                           -PROF_OVERVIEW_HEIGHT / 2.0, view->width);
    }
    cairo_destroy(scene.cr);
}

static int replace_file(const char *path, const GByteArray *bytes)
{
    struct prof_replacement replacement;
    int code = prof_replace_begin(&replacement, path);
    return code ? code
                : prof_replace_finish(
                      &replacement, prof_file_write(&replacement.file, 0, bytes->data, bytes->len));
}

gboolean prof_picture_save(ProfCapture *capture, const ProfView *view, gboolean is_dark, int scale,
                           ProfPictureFormat format, const char *path, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    double height = view->height + PROF_OVERVIEW_HEIGHT;
    cairo_surface_t *surface;
    cairo_status_t status;
    if (format == PROF_PICTURE_SVG) {
        surface = cairo_svg_surface_create_for_stream(write_bytes, bytes, view->width, height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
        draw(surface, capture, view, is_dark, scale);
        cairo_surface_finish(surface);
        status = cairo_surface_status(surface);
    } else {
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)view->width * scale,
                                             (int)height * scale);
        cairo_surface_set_device_scale(surface, scale, scale);
        draw(surface, capture, view, is_dark, scale);
        status = cairo_surface_write_to_png_stream(surface, write_bytes, bytes);
    }
    cairo_surface_destroy(surface);

    int code = status == CAIRO_STATUS_SUCCESS ? replace_file(path, bytes) : -ENOMEM;
    return !code || prof_fail_on_file(error, "write", path, code);
}
