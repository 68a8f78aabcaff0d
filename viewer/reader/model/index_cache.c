#include "reader/model/index_cache.h"

#include "os/directory.h"

#include <glib/gstdio.h>
#include <utime.h>
#include <xxhash.h>

#define SUFFIX ".index"
#define ALL_CACHES_MOST_BYTES ((guint64)2 << 30)

enum {
    CACHES_KEPT = 100,
    BUFFER_BYTES = 256 << 10,
};

struct ProfIndexCache {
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
static ProfIndexCache *open_cache(char *path, enum prof_file_mode mode)
{
    g_autoptr(ProfIndexCache) cache = g_new0(ProfIndexCache, 1);
    cache->path = path;
    cache->is_kept = mode == PROF_FILE_READ;
    cache->unwritten = g_byte_array_new();
    if (!path || prof_file_open(&cache->file, path, mode) != 0)
        return NULL;
    cache->written_bytes = prof_file_size(&cache->file);
    return g_steal_pointer(&cache);
}

static void make_room_beside(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    prof_directory_prune(directory, SUFFIX, CACHES_KEPT, ALL_CACHES_MOST_BYTES);
}

ProfIndexCache *prof_index_cache_new(void)
{
    g_autofree char *name = g_uuid_string_random();
    ProfIndexCache *cache = open_cache(dup_path(name), PROF_FILE_CREATE_PRIVATE);
    if (cache) {
        prof_file_lock(&cache->file, cache->path);
        make_room_beside(cache->path);
    }
    return cache;
}

void prof_index_cache_free(ProfIndexCache *cache)
{
    if (!cache)
        return;
    if (cache->file.is_open && !cache->is_kept)
        prof_file_remove(cache->path);
    prof_file_close(&cache->file);
    g_byte_array_unref(cache->unwritten);
    g_free(cache->path);
    g_free(cache);
}

static gboolean flush(ProfIndexCache *cache)
{
    if (prof_file_write(&cache->file, cache->written_bytes, cache->unwritten->data,
                        cache->unwritten->len) != 0)
        return FALSE;
    cache->written_bytes += cache->unwritten->len;
    g_byte_array_set_size(cache->unwritten, 0);
    return TRUE;
}

gboolean prof_index_cache_put(ProfIndexCache *cache, gconstpointer bytes, gsize size,
                              ProfIndexCachePlace *place)
{
    gboolean is_large = size > BUFFER_BYTES;
    if (cache->is_kept || (cache->unwritten->len + size > BUFFER_BYTES && !flush(cache)) ||
        (is_large && prof_file_write(&cache->file, cache->written_bytes, bytes, size) != 0))
        return FALSE;
    *place = (ProfIndexCachePlace){cache->written_bytes + cache->unwritten->len, size,
                                   XXH3_64bits(bytes, size)};
    if (is_large)
        cache->written_bytes += size;
    else
        g_byte_array_append(cache->unwritten, bytes, (guint)size);
    return TRUE;
}

gpointer prof_index_cache_get(ProfIndexCache *cache, ProfIndexCachePlace place)
{
    if (!cache->is_kept && place.offset >= cache->written_bytes)
        return g_memdup2(cache->unwritten->data + (place.offset - cache->written_bytes),
                         place.size_bytes);
    g_autofree guint8 *bytes =
        place.size_bytes <= cache->written_bytes ? g_malloc(place.size_bytes) : NULL;
    if (bytes && prof_file_read(&cache->file, place.offset, bytes, place.size_bytes) == 0 &&
        XXH3_64bits(bytes, place.size_bytes) == place.check)
        return g_steal_pointer(&bytes);
    /* So that the next reader makes a sound one. */
    prof_index_cache_discard(cache);
    return NULL;
}

void prof_index_cache_discard(ProfIndexCache *cache)
{
    prof_file_remove(cache->path);
}

void prof_index_cache_keep(ProfIndexCache *cache, guint64 key, ProfIndexCachePlace last)
{
    g_autofree char *path = dup_kept_path(key);
    if (!path || !prof_index_cache_put(cache, &last, sizeof last, &(ProfIndexCachePlace){0}) ||
        !flush(cache) || prof_file_truncate(&cache->file, cache->written_bytes) != 0 ||
        g_rename(cache->path, path) != 0)
        return;
    g_free(cache->path);
    cache->path = g_steal_pointer(&path);
    cache->is_kept = TRUE;
    prof_file_unlock(&cache->file);
    make_room_beside(cache->path);
}

ProfIndexCache *prof_index_cache_find(guint64 key, ProfIndexCachePlace *last)
{
    g_autoptr(ProfIndexCache) cache = open_cache(dup_kept_path(key), PROF_FILE_READ);
    if (!cache || cache->written_bytes < sizeof *last ||
        prof_file_read(&cache->file, cache->written_bytes - sizeof *last, last, sizeof *last) != 0)
        return NULL;
    /* Those that were used longest ago are the first to go. */
    g_utime(cache->path, NULL);
    return g_steal_pointer(&cache);
}
