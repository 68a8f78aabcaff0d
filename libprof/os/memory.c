#include "os/memory.h"

#include <sys/mman.h>

void *prof_memory_new(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* One touch must not cost two megabytes. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void prof_memory_free(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

void *prof_memory_map(const struct prof_file *file, uint64_t offset, size_t size)
{
    int sharing = file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_POPULATE,
                        file ? file->fd : -1, file ? (off_t)offset : 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}
