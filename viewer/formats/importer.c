#include "formats/importer.h"

#include "base/words.h"

gboolean prof_import_finish(ProfWriter *writer, gboolean is_whole, GError **error)
{
    if (is_whole)
        prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    int code = prof_writer_finish(writer, &(guint64){0});
    return !code || prof_fail_on_file(error, "write", "a file in the cache directory", code);
}

gboolean prof_fail_on_limit(GError **error, const char *name, const char *excess)
{
    return prof_fail(error, PROF_ERROR_FORMAT, "%s has %s, which is past the limit for an import",
                     name, excess);
}

void prof_list_add(GString *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(list, list->len ? ", " : ""), format, arguments);
    va_end(arguments);
}

void prof_list_omission(GString *list, guint64 count, const char *noun)
{
    if (count > 0)
        prof_list_add(list, "%s", prof_words_counted(count, noun).text);
}
