#include "record/mapping.h"

#include "os/directory.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    REMAINS_MOST_FILES = 64,
    REMAINS_MOST_BYTES = 256 << 20,
};

static struct {
    struct prof_mutex lock;
    struct prof_file file;
    struct prof_head_piece *_Atomic head;
    uint64_t id;
    uint64_t size_bytes;
    char path[PROF_PATH_SIZE];
} mapping;

static void create_file(void)
{
    char directory[PROF_PATH_SIZE];
    uint64_t id;
    if (prof_directory_find(PROF_DIRECTORY_MEMORY, directory) != 0 ||
        prof_random(&id, sizeof id) != 0)
        return;
    prof_directory_prune(directory, PROF_MAPPING_SUFFIX, REMAINS_MOST_FILES, REMAINS_MOST_BYTES);

    char name[32];
    (void)snprintf(name, sizeof name, "%016" PRIx64 PROF_MAPPING_SUFFIX, id);
    if (prof_path_join(mapping.path, directory, name) == 0 &&
        prof_file_open(&mapping.file, mapping.path, PROF_FILE_CREATE_PRIVATE) == 0) {
        prof_file_lock(&mapping.file, mapping.path);
        mapping.id = id;
    }
}

uint64_t prof_mapping_id(void)
{
    return mapping.id;
}

int prof_mapping_open(void)
{
    create_file();
    if (!mapping.id)
        prof_file_open_memory(&mapping.file);
    struct prof_head_piece *head =
        (struct prof_head_piece *)prof_mapping_add(PROF_PIECE_HEAD, 1, PROF_MAPPING_STEP_BYTES);
    if (!head) {
        prof_mapping_remove();
        return -ENOMEM;
    }
    head->version = PROF_FORMAT_VERSION;
    /* Release: the head is mapped. Read by prof_mapping_head(). */
    atomic_store_explicit(&mapping.head, head, memory_order_release);
    return 0;
}

struct prof_head_piece *prof_mapping_head(void)
{
    /* Acquire: written by prof_mapping_open(). */
    return atomic_load_explicit(&mapping.head, memory_order_acquire);
}

uint64_t prof_mapping_fit(uint64_t wanted_bytes, uint64_t least_bytes)
{
    struct prof_file file = prof_mapping_file();
    uint64_t share = prof_file_room(&file) / 4;
    return share > wanted_bytes ? wanted_bytes : share > least_bytes ? share : least_bytes;
}

struct prof_file prof_mapping_file(void)
{
    prof_mutex_lock(&mapping.lock);
    prof_file_revive(&mapping.file, mapping.path);
    struct prof_file file = mapping.file;
    prof_mutex_unlock(&mapping.lock);
    return file;
}

uint8_t *prof_mapping_add(enum prof_piece_kind kind, size_t n, uint32_t piece_bytes)
{
    size_t size = n * piece_bytes;
    uint8_t *memory = NULL;
    /* A page fault in a chunk would be part of some block's time. */
    bool populate = kind == PROF_PIECE_CHUNK;

    prof_mutex_lock(&mapping.lock);
    prof_file_revive(&mapping.file, mapping.path);
    if (prof_file_reserve(&mapping.file, mapping.size_bytes, size) == 0)
        memory = prof_memory_map(&mapping.file, mapping.size_bytes, size, populate);
    if (memory) {
        mapping.size_bytes += size;
    } else {
        /* Remains that lack a piece would pass for whole. */
        prof_mapping_remove();
        memory = prof_memory_map(NULL, 0, size, populate);
    }
    for (size_t i = 0; memory && i < n; i++)
        *(struct prof_piece *)(memory + i * piece_bytes) = (struct prof_piece){piece_bytes, kind};
    prof_mutex_unlock(&mapping.lock);
    return memory;
}

int prof_mapping_add_unmapped(enum prof_piece_kind kind, size_t n, uint32_t piece_bytes,
                              uint64_t *offset)
{
    const struct prof_piece piece = {piece_bytes, kind};
    prof_mutex_lock(&mapping.lock);
    prof_file_revive(&mapping.file, mapping.path);
    *offset = mapping.size_bytes;
    int error = prof_file_truncate(&mapping.file, *offset + n * piece_bytes);
    for (size_t i = 0; !error && i < n; i++)
        error = prof_file_write(&mapping.file, *offset + i * piece_bytes, &piece, sizeof piece);
    if (error)
        prof_file_truncate(&mapping.file, *offset);
    else
        mapping.size_bytes += n * piece_bytes;
    prof_mutex_unlock(&mapping.lock);
    return error;
}

void prof_mapping_remove(void)
{
    if (mapping.id)
        prof_file_remove(mapping.path);
}

void prof_mapping_forget(void)
{
    prof_file_close(&mapping.file);
    memset(&mapping, 0, sizeof mapping);
}
