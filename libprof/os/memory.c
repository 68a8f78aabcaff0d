#include "os/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Before each piece, since an allocator can be set after some have been handed out. */
union header {
    struct {
        const struct prof_allocator *allocator;
        size_t size;
    };
    max_align_t alignment;
};

static void *map_pages(size_t size, void *user __attribute__((unused)))
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* One touch must not cost two megabytes. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void unmap_pages(void *memory, size_t size, void *user __attribute__((unused)))
{
    munmap(memory, size);
}

static void *take_from_heap(size_t size, void *user __attribute__((unused)))
{
    return calloc(1, size);
}

static void give_to_heap(void *memory, size_t size __attribute__((unused)),
                         void *user __attribute__((unused)))
{
    free(memory);
}

static const struct prof_allocator pages = {map_pages, unmap_pages, NULL};
static const struct prof_allocator heap = {take_from_heap, give_to_heap, NULL};
static const struct prof_allocator *_Atomic chosen;

int prof_memory_set_allocator(const struct prof_allocator *allocator)
{
    static struct prof_allocator copy;
    if (atomic_load_explicit(&chosen, memory_order_relaxed))
        return -EBUSY;
    copy = *allocator;
    /* Release: the copy is whole. Read by allocate(). */
    atomic_store_explicit(&chosen, &copy, memory_order_release);
    return 0;
}

static void *allocate(size_t size, const struct prof_allocator *otherwise)
{
    /* Acquire: the allocator's fields. Written by prof_memory_set_allocator(). */
    const struct prof_allocator *allocator = atomic_load_explicit(&chosen, memory_order_acquire);
    allocator = allocator ? allocator : otherwise;
    union header *header = allocator->allocate(sizeof *header + size, allocator->user);
    if (!header)
        return NULL;
    header->allocator = allocator;
    header->size = sizeof *header + size;
    return header + 1;
}

void *prof_memory_new(size_t size)
{
    return allocate(size, &pages);
}

void *prof_memory_new_small(size_t size)
{
    return allocate(size, &heap);
}

void prof_memory_free(void *memory)
{
    if (!memory)
        return;
    union header *header = (union header *)memory - 1;
    header->allocator->release(header, header->size, header->allocator->user);
}

void *prof_memory_map(const struct prof_file *file, uint64_t offset, size_t size, bool populate)
{
    int sharing = file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | (populate ? MAP_POPULATE : 0),
                        file ? file->fd : -1, file ? (off_t)offset : 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}
