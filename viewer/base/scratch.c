#include "base/scratch.h"

#include "os/directory.h"

gboolean prof_open_scratch(struct prof_file *file, GError **error)
{
    char directory[PROF_PATH_SIZE];
    int code = prof_directory_find(PROF_DIRECTORY_CACHE, directory);
    code = code ? code : prof_file_open_nameless(file, directory);
    return !code || prof_fail_on_file(error, "use", "a cache directory", code);
}
