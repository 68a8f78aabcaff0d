#include "view/sources.h"

#include <string.h>

static char *dup_if_there(const char *folder, const char *rest)
{
    g_autofree char *path = g_build_filename(folder, rest, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(path, NULL) : NULL;
}

static char *dup_with_slashes(const char *path)
{
    return g_strdelimit(g_strdup(path), "\\", '/');
}

static char *apply(const char *entry, const char *file)
{
    g_auto(GStrv) halves = g_strsplit(entry, "=", 2);
    if (!halves[0] || !halves[1])
        return NULL;
    g_autofree char *from = dup_with_slashes(halves[0]);
    size_t length = strlen(from);
    gboolean applies = g_str_has_prefix(file, from) && (length == 0 || from[length - 1] == '/' ||
                                                        file[length] == '/' || !file[length]);
    return applies ? dup_if_there(halves[1], file + length) : NULL;
}

char *prof_source_find(const char *file, const char *const *map, const char *capture_path)
{
    g_autofree char *own = dup_with_slashes(file);
    char *found = NULL;
    for (; map && *map && !found; map++)
        found = apply(*map, own);
    found = found ? found : dup_if_there("", own);
    if (found || g_path_is_absolute(own))
        return found;

    /* Build systems name files from a build directory, which is mostly inside the project. */
    const char *rest = own;
    while (g_str_has_prefix(rest, "../"))
        rest += strlen("../");
    found = dup_if_there(".", rest);
    g_autofree char *folder = capture_path ? g_canonicalize_filename(capture_path, NULL) : NULL;
    for (char *slash; !found && folder && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        found = dup_if_there(folder, rest);
    }
    return found;
}

char *prof_source_dup_mapping(const char *file, const char *found)
{
    g_autofree char *from = dup_with_slashes(file);
    g_autofree char *to = g_strdup(found);
    for (char *from_slash, *to_slash; *from && (to_slash = strrchr(to, '/')) && to_slash > to;) {
        from_slash = strrchr(from, '/');
        if (strcmp(from_slash ? from_slash + 1 : from, to_slash + 1) != 0)
            break;
        *(from_slash ? from_slash : from) = *to_slash = '\0';
    }
    return g_strconcat(from, "=", to, NULL);
}
