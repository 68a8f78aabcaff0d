#include "record/mapping.h"

#include "os/directory.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/thread.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    REMAINS_MOST_FILES = 16,
    REMAINS_MOST_BYTES = 256 << 20,
};

static struct {
    struct prof_mutex lock;
    struct prof_file file;
    uint64_t id;
    uint64_t size_bytes;
    char path[PROF_PATH_SIZE];
} mapping;

void prof_mapping_open(void)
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

uint8_t *prof_mapping_add_chunks(size_t n, uint32_t chunk_bytes)
{
    size_t size = n * chunk_bytes;
    uint8_t *memory = NULL;

    prof_mutex_lock(&mapping.lock);
    if (prof_file_reserve(&mapping.file, mapping.size_bytes, size) == 0)
        memory = prof_memory_map(&mapping.file, mapping.size_bytes, size);
    if (memory)
        mapping.size_bytes += size;
    else
        memory = prof_memory_map(NULL, 0, size);
    for (size_t i = 0; memory && i < n; i++)
        ((struct prof_chunk *)(memory + i * chunk_bytes))->size_bytes = chunk_bytes;
    prof_mutex_unlock(&mapping.lock);
    return memory;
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
