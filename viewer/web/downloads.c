/* A capture, or a part of it, in any format that can be exported. */
#include "base/scratch.h"
#include "formats/export.h"
#include "reader/query/frames.h"
#include "web/routes.h"

enum {
    USUAL_FRAMES = 30
};

static char *dup_file_name(ProfCapture *capture, const ProfFormat *format)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *when = g_date_time_format(now, "%F-%H%M%S");
    PROF_CAPTURE_LOCKED(capture);
    const char *program = prof_capture_get_process(capture, 0).program;
    return g_strcanon(
        g_strdup_printf("%.64s-%s%s", *program ? program : "capture", when, format->ending),
        G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-.", '_');
}

/* It is written to a scratch file first, so a slow browser takes no memory and holds no thread. */
static gboolean give_range(ProfRequest *request, const ProfFormat *format, ProfRange range,
                           GError **error)
{
    g_autoptr(ProfPreset) preset = prof_request_dup_preset(request, error);
    struct prof_file file;
    if (!preset || !prof_open_scratch(&file, error))
        return FALSE;
    g_autoptr(GString) omissions = g_string_new(NULL);
    ProfExport export = {format, .excerpt = {range, .budget_ns = preset->budget_ns}};
    g_autoptr(GMappedFile) mapped =
        prof_export_into(request->capture, export, &file, PROF_SCRATCH_NAME, omissions,
                         &request->progress, error)
            ? g_mapped_file_new_from_fd(file.fd, FALSE, error)
            : NULL;
    prof_file_close(&file);
    if (!mapped)
        return FALSE;
    request->body = g_mapped_file_get_bytes(mapped);
    gboolean is_shown = format == &prof_format_html && !prof_request_has(request, "download");
    request->type = is_shown ? "text/html; charset=utf-8" : "application/octet-stream";
    request->file_name = is_shown ? NULL : dup_file_name(request->capture, format);
    return TRUE;
}

gboolean prof_route_download(ProfRequest *request, GError **error)
{
    const ProfFormat *format = prof_format_of_path(request->path);
    g_autofree char *endings = prof_formats_dup_endings();
    ProfRange range = prof_request_get_range(request);
    if (!format)
        return prof_fail(error, PROF_ERROR_QUESTION, "a capture can be had as %s", endings);
    return (!prof_request_has(request, "last") ||
            prof_request_find_last_frames(request,
                                          (guint64)prof_request_get_number(request, "last", 1, 1e9),
                                          &range, error)) &&
           give_range(request, format, range, error);
}

/* A capture with no frames is given whole. */
gboolean prof_route_last_frames(ProfRequest *request, GError **error)
{
    guint64 n = g_ascii_strtoull(request->path, NULL, 10);
    ProfRange range = PROF_ALL_TIME;
    return (prof_capture_count_frames(request->capture) == 0 ||
            prof_request_find_last_frames(request, n ? n : USUAL_FRAMES, &range, error)) &&
           give_range(request, &prof_format_html, range, error);
}

gboolean prof_route_numbered_frames(ProfRequest *request, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(request->path, "/", 0);
    guint64 a = g_ascii_strtoull(parts[1], NULL, 10), b = g_ascii_strtoull(parts[2], NULL, 10);
    ProfFrame first, last;
    return prof_capture_find_frame(request->capture, MIN(a, b), &first, error) &&
           prof_capture_find_frame(request->capture, MAX(a, b), &last, error) &&
           give_range(request, &prof_format_html,
                      (ProfRange){first.range.from_ns, last.range.to_ns}, error);
}
