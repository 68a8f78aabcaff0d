/* An ordinary index stays small, and pays nothing here. Once one has grown large, a census says at
 * once whether the rest will fit. What that misses is caught as the memory is really taken. */
#include "reader/index/guard.h"

#include "quantity.h"
#include "reader/index/census.h"

#include <unistd.h>

#define VARIABLE "PROF_OPEN_MEMORY"

enum {
    LARGE_BYTES = 128 << 20
};

/* The numbers at the start of one of the kernel's files. Those that it lacks are 0. */
static void read_numbers(const char *path, guint64 *numbers, int n)
{
    g_autofree char *text = NULL;
    char *at = g_file_get_contents(path, &text, NULL, NULL) ? text : "";
    for (int i = 0; i < n; i++)
        numbers[i] = g_ascii_strtoull(at, &at, 10);
}

/* Or the container's, if that is less. */
static guint64 read_machine_bytes(void)
{
    static const char *const limits[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    guint64 bytes = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        guint64 limit;
        read_numbers(limits[i], &limit, 1);
        bytes = limit ? MIN(bytes, limit) : bytes;
    }
    return bytes;
}

static guint64 read_used_bytes(void)
{
    guint64 pages[3]; /* mapped, resident, and those of them that are files' */
    read_numbers("/proc/self/statm", pages, 3);
    return (pages[1] - pages[2]) * (guint64)sysconf(_SC_PAGESIZE);
}

gboolean prof_guard_init(ProfGuard *guard, GError **error)
{
    const char *size = g_getenv(VARIABLE);
    gboolean is_set = size && *size;
    *guard = (ProfGuard){is_set ? prof_parse_size(size) : read_machine_bytes() / 2,
                         read_used_bytes(), .is_set_by_user = is_set};
    return guard->most_bytes > 0 ||
           prof_fail(error, PROF_ERROR_FORMAT,
                     VARIABLE " is “%s”: give a size of up to 64G, such as 16G", size);
}

gboolean prof_guard_check(ProfGuard *guard, const ProfCapture *capture,
                          const ProfProgress *progress, GError **error)
{
    guint64 used_bytes = read_used_bytes();
    guint64 need_bytes = used_bytes - MIN(used_bytes, guard->bytes_before);
    if (need_bytes >= LARGE_BYTES && need_bytes <= guard->most_bytes && !guard->has_census &&
        capture->figures.indexed_bytes < capture->size_bytes) {
        guard->has_census = TRUE;
        if (!prof_census_take(&capture->file, guard->most_bytes, &need_bytes, progress, error))
            return FALSE;
    }
    return need_bytes <= guard->most_bytes ||
           prof_fail(error, PROF_ERROR_FORMAT,
                     "%s would take more than %s of memory to open, which is %s. To open it all "
                     "the same, set " VARIABLE " to a larger size, such as %" G_GUINT64_FORMAT "G",
                     capture->path, prof_words_number(guard->most_bytes, PROF_STYLE_BYTES).text,
                     guard->is_set_by_user ? "what " VARIABLE " allows" : "half of this machine's",
                     MIN((2 * guard->most_bytes >> 30) + 1, 64));
}
