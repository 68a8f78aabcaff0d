#include "draw/picture.h"

#include "draw/overview.h"
#include "draw/timeline.h"
#include "reader/write/save.h"

#include <cairo-svg.h>
#include <errno.h>

static gboolean has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

gboolean prof_is_picture_path(const char *path)
{
    return has_extension(path, ".png") || has_extension(path, ".svg");
}

static cairo_status_t write_bytes(void *data, const unsigned char *bytes, unsigned size)
{
    g_byte_array_append(data, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

ProfPicture *prof_picture_new(const char *path, double width, double height, gboolean is_dark,
                              int scale)
{
    ProfPicture *picture = g_new(ProfPicture, 1);
    *picture = (ProfPicture){NULL, prof_painter_new(NULL), g_strdup(path), g_byte_array_new()};
    prof_painter_set_style(picture->painter, is_dark, scale);
    cairo_surface_t *surface;
    if (has_extension(path, ".svg")) {
        surface = cairo_svg_surface_create_for_stream(write_bytes, picture->bytes, width, height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    } else {
        surface =
            cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width * scale, (int)height * scale);
        cairo_surface_set_device_scale(surface, scale, scale);
    }
    picture->cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    return picture;
}

void prof_picture_free(ProfPicture *picture)
{
    if (!picture)
        return;
    cairo_destroy(picture->cr);
    prof_painter_free(picture->painter);
    g_byte_array_unref(picture->bytes);
    g_free(picture->path);
    g_free(picture);
}

void prof_picture_draw(ProfPicture *picture, ProfCapture *capture, const ProfView *view,
                       gint64 budget_us)
{
    ProfView strip;
    prof_overview_view(&strip, capture, view);
    ProfScene scene = {picture->cr, picture->painter, capture, &strip, budget_us, FALSE};
    ProfStripMemory memory = {0};
    prof_draw_overview(&scene, &memory);
    g_free(memory.cells);
    prof_draw_overview_window(&scene, view);

    cairo_translate(scene.cr, 0, PROF_OVERVIEW_HEIGHT);
    scene.view = view;
    prof_draw_timeline(&scene);
    if (prof_capture_is_empty(capture)) {
        prof_set_color(scene.cr, picture->painter->theme->faint_text, 1);
        prof_painter_write(picture->painter, scene.cr, "The capture is empty", PROF_TEXT_BOLD, 10,
                           -PROF_OVERVIEW_HEIGHT / 2.0, view->width);
    }
}

static gboolean fill(const struct prof_file *file, const char *path, gpointer data,
                     const ProfProgress *progress G_GNUC_UNUSED, GError **error)
{
    ProfPicture *picture = data;
    cairo_surface_t *surface = cairo_get_target(picture->cr);
    cairo_status_t status = CAIRO_STATUS_SUCCESS;
    if (cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_SVG)
        cairo_surface_finish(surface);
    else
        status = cairo_surface_write_to_png_stream(surface, write_bytes, picture->bytes);
    int code = status || cairo_surface_status(surface)
                   ? -ENOMEM
                   : prof_file_write(file, 0, picture->bytes->data, picture->bytes->len);
    return !code || prof_fail_on_file(error, "write", path, code);
}

gboolean prof_picture_save(ProfPicture *picture, GError **error)
{
    return prof_save_with(picture->path, fill, picture, NULL, error);
}
