#include "capture/index/shelf.h"

#include "os/directory.h"

#include <glib/gstdio.h>
#include <utime.h>
#include <xxhash.h>

#define SUFFIX ".index"
#define ALL_SHELVES_MOST_BYTES ((guint64)2 << 30)

enum {
    SHELVES_KEPT = 100,
    BUFFER_BYTES = 256 << 10,
};

struct ProfShelf {
    struct prof_file file;
    char *path;
    gboolean is_kept;
    guint64 written_bytes;
    GByteArray *unwritten;
};

static char *dup_path(const char *name)
{
    char directory[PROF_PATH_SIZE];
    return prof_directory_find(PROF_DIRECTORY_CACHE, directory) == 0
               ? g_strconcat(directory, "/", name, SUFFIX, NULL)
               : NULL;
}

static char *dup_kept_path(guint64 key)
{
    g_autofree char *name = g_strdup_printf("%016" G_GINT64_MODIFIER "x", key);
    return dup_path(name);
}

/* Takes over the path, which may be NULL. */
static ProfShelf *open_shelf(char *path, enum prof_file_mode mode)
{
    g_autoptr(ProfShelf) shelf = g_new0(ProfShelf, 1);
    shelf->path = path;
    shelf->is_kept = mode == PROF_FILE_READ;
    shelf->unwritten = g_byte_array_new();
    if (!path || prof_file_open(&shelf->file, path, mode) != 0)
        return NULL;
    shelf->written_bytes = prof_file_size(&shelf->file);
    return g_steal_pointer(&shelf);
}

static void make_room_beside(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    prof_directory_prune(directory, SUFFIX, SHELVES_KEPT, ALL_SHELVES_MOST_BYTES);
}

ProfShelf *prof_shelf_new(void)
{
    g_autofree char *name = g_uuid_string_random();
    ProfShelf *shelf = open_shelf(dup_path(name), PROF_FILE_CREATE_PRIVATE);
    if (shelf) {
        prof_file_lock(&shelf->file, shelf->path);
        make_room_beside(shelf->path);
    }
    return shelf;
}

void prof_shelf_free(ProfShelf *shelf)
{
    if (!shelf)
        return;
    if (shelf->file.is_open && !shelf->is_kept)
        prof_file_remove(shelf->path);
    prof_file_close(&shelf->file);
    g_byte_array_unref(shelf->unwritten);
    g_free(shelf->path);
    g_free(shelf);
}

static gboolean flush(ProfShelf *shelf)
{
    if (prof_file_write(&shelf->file, shelf->written_bytes, shelf->unwritten->data,
                        shelf->unwritten->len) != 0)
        return FALSE;
    shelf->written_bytes += shelf->unwritten->len;
    g_byte_array_set_size(shelf->unwritten, 0);
    return TRUE;
}

gboolean prof_shelf_put(ProfShelf *shelf, gconstpointer bytes, gsize size, ProfShelfPlace *place)
{
    gboolean is_large = size > BUFFER_BYTES;
    if (shelf->is_kept || (shelf->unwritten->len + size > BUFFER_BYTES && !flush(shelf)) ||
        (is_large && prof_file_write(&shelf->file, shelf->written_bytes, bytes, size) != 0))
        return FALSE;
    *place = (ProfShelfPlace){shelf->written_bytes + shelf->unwritten->len, size,
                              XXH3_64bits(bytes, size)};
    if (is_large)
        shelf->written_bytes += size;
    else
        g_byte_array_append(shelf->unwritten, bytes, (guint)size);
    return TRUE;
}

gpointer prof_shelf_get(ProfShelf *shelf, ProfShelfPlace place)
{
    if (!shelf->is_kept && place.offset >= shelf->written_bytes)
        return g_memdup2(shelf->unwritten->data + (place.offset - shelf->written_bytes),
                         place.size_bytes);
    g_autofree guint8 *bytes =
        place.size_bytes <= shelf->written_bytes ? g_malloc(place.size_bytes) : NULL;
    if (bytes && prof_file_read(&shelf->file, place.offset, bytes, place.size_bytes) == 0 &&
        XXH3_64bits(bytes, place.size_bytes) == place.check)
        return g_steal_pointer(&bytes);
    /* So that the next reader makes a sound one. */
    prof_shelf_discard(shelf);
    return NULL;
}

void prof_shelf_discard(ProfShelf *shelf)
{
    prof_file_remove(shelf->path);
}

void prof_shelf_keep(ProfShelf *shelf, guint64 key, ProfShelfPlace last)
{
    g_autofree char *path = dup_kept_path(key);
    if (!path || !prof_shelf_put(shelf, &last, sizeof last, &(ProfShelfPlace){0}) ||
        !flush(shelf) || prof_file_truncate(&shelf->file, shelf->written_bytes) != 0 ||
        g_rename(shelf->path, path) != 0)
        return;
    g_free(shelf->path);
    shelf->path = g_steal_pointer(&path);
    shelf->is_kept = TRUE;
    prof_file_unlock(&shelf->file);
    make_room_beside(shelf->path);
}

ProfShelf *prof_shelf_find(guint64 key, ProfShelfPlace *last)
{
    g_autoptr(ProfShelf) shelf = open_shelf(dup_kept_path(key), PROF_FILE_READ);
    if (!shelf || shelf->written_bytes < sizeof *last ||
        prof_file_read(&shelf->file, shelf->written_bytes - sizeof *last, last, sizeof *last) != 0)
        return NULL;
    /* Those that were used longest ago are the first to go. */
    g_utime(shelf->path, NULL);
    return g_steal_pointer(&shelf);
}
