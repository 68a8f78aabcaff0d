#include "formats/format.h"

const ProfFormat *const prof_formats[] = {
    &prof_format_own, &prof_format_easy,  &prof_format_chrome, &prof_format_html,
    &prof_format_csv, &prof_format_pprof, &prof_format_folded, NULL};

static gboolean ends_in(const char *path, const char *ending)
{
    return ending && strlen(path) >= strlen(ending) &&
           g_ascii_strcasecmp(path + strlen(path) - strlen(ending), ending) == 0;
}

const ProfFormat *prof_format_of_path(const char *path)
{
    for (const ProfFormat *const *format = prof_formats; *format; format++)
        if (ends_in(path, (*format)->ending) || ends_in(path, (*format)->other_ending))
            return *format;
    return NULL;
}

char *prof_formats_dup_endings(void)
{
    GString *list = g_string_new(NULL);
    for (const ProfFormat *const *format = prof_formats; *format; format++)
        if ((*format)->ending)
            g_string_append_printf(list, "%s%s",
                                   !list->len  ? ""
                                   : format[1] ? ", "
                                               : " or ",
                                   (*format)->ending);
    return g_string_free(list, FALSE);
}
