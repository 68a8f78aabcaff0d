#include "formats/export.h"

#include "reader/open/file.h"

ProfExportForm prof_export_form_of(const char *path)
{
    static const char *const endings[PROF_EXPORT_FORMS] = {[PROF_EXPORT_PROF] = ".prof",
                                                           [PROF_EXPORT_CHROME] = ".json",
                                                           [PROF_EXPORT_HTML] = ".html",
                                                           [PROF_EXPORT_CSV_STATS] = ".csv"};
    const char *dot = strrchr(path, '.');
    ProfExportForm form = 0;
    while (form < PROF_EXPORT_FORMS &&
           !(dot && endings[form] && g_ascii_strcasecmp(dot, endings[form]) == 0))
        form++;
    return form;
}

typedef struct {
    ProfCapture *capture;
    ProfExportFunc *func;
    GString *omissions;
    const struct prof_file *file;
    guint64 size_bytes;
    int code;
} Job;

static ssize_t write_bytes(void *data, const char *bytes, size_t size)
{
    Job *job = data;
    job->code = job->code ? job->code : prof_file_write(job->file, job->size_bytes, bytes, size);
    job->size_bytes += size;
    return job->code ? 0 : (ssize_t)size;
}

static gboolean fill(const struct prof_file *file, const char *path, gpointer data,
                     const ProfProgress *progress, GError **error)
{
    Job *job = data;
    job->file = file;
    FILE *to = fopencookie(job, "w", (cookie_io_functions_t){.write = write_bytes});
    char buffer[1 << 16];
    (void)setvbuf(to, buffer, _IOFBF, sizeof buffer);
    gboolean is_written = job->func(job->capture, to, job->omissions, progress, error);
    (void)fclose(to);
    return is_written && (!job->code || prof_fail_on_file(error, "write", path, job->code));
}

gboolean prof_export(ProfCapture *capture, ProfExcerpt excerpt, ProfExportForm form,
                     const char *path, GString *omissions, const ProfProgress *progress,
                     GError **error)
{
    static ProfExportFunc *const funcs[PROF_EXPORT_FORMS] = {NULL,
                                                             prof_export_easy,
                                                             prof_export_chrome,
                                                             prof_export_html,
                                                             prof_export_csv_stats,
                                                             prof_export_csv_frames,
                                                             prof_export_csv_blocks};
    gboolean is_whole = excerpt.range.from_ns <= 0 && excerpt.range.to_ns >= PROF_TIME_LIMIT_NS &&
                        !excerpt.budget_ns;
    if (form == PROF_EXPORT_PROF)
        return is_whole ? prof_capture_save(capture, path, progress, error)
                        : prof_capture_cut(capture, excerpt, path, progress, error);

    /* A live capture is cut too, so that it holds still. */
    g_rec_mutex_lock(&capture->lock);
    gboolean cuts = !is_whole || capture->ending == PROF_ENDING_UNKNOWN;
    g_rec_mutex_unlock(&capture->lock);
    ProfProgress cutting = prof_progress_part(progress, 0, 2),
                 writing = prof_progress_part(progress, cuts, 1 + cuts);
    g_autoptr(ProfCapture) part = cuts ? prof_capture_dup_range(capture, excerpt, &cutting, error)
                                       : prof_capture_ref(capture);
    return part && prof_save_with(path, fill, &(Job){part, funcs[form], .omissions = omissions},
                                  &writing, error);
}
