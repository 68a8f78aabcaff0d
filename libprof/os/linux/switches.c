#include "os/switches.h"

#include "os/clock.h"
#include "os/linux/linux.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* About 2,700 switches. The pages count against the user's limit on locked memory. */
enum {
    RING_BYTES = 64 << 10
};

static size_t mapped_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE) + RING_BYTES;
}

/* The file gives the offset for our children, which is our own unless we have asked for a new
 * namespace. */
bool prof_perf_find_clock_offset(int64_t *offset_ns)
{
    char own[64] = "", children[64] = "", offsets[128];
    *offset_ns = 0;
    if (readlink("/proc/self/ns/time", own, sizeof own - 1) < 0 ||
        readlink("/proc/self/ns/time_for_children", children, sizeof children - 1) < 0)
        return true;
    prof_file_read_text("/proc/self/timens_offsets", offsets, sizeof offsets);
    /* The first line has the clock's name or number, seconds and nanoseconds. */
    char *at = offsets + strcspn(offsets, " ");
    int64_t seconds = strtoll(at, &at, 10);
    *offset_ns = seconds * 1000000000 + strtoll(at, NULL, 10);
    return strcmp(own, children) == 0;
}

static struct prof_switch look_at(uint64_t os_id)
{
    char path[64], status[PROF_STAT_SIZE];
    (void)snprintf(path, sizeof path, "/proc/self/task/%" PRIu64 "/stat", os_id);
    prof_file_read_text(path, status, sizeof status);
    char state = *prof_stat_field(status, PROF_STAT_STATE);
    return (struct prof_switch){
        .kind = state == 'R' ? PROF_SWITCH_IN
                : state      ? PROF_SWITCH_WAITING
                             : PROF_SWITCH_GAP,
        .core = (uint32_t)strtoul(prof_stat_field(status, PROF_STAT_CORE), NULL, 10),
        .time_ns = prof_monotonic_ns(),
    };
}

int prof_switch_ring_open(struct prof_switch_ring *ring, uint64_t os_id, struct prof_switch *now)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
        .sample_id_all = 1,
        .context_switch = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    if (!prof_perf_find_clock_offset(&ring->clock_offset_ns))
        return -ENOTSUP;
    int fd =
        (int)syscall(SYS_perf_event_open, &attributes, (pid_t)os_id, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno == EPERM ? -EACCES : errno == EMFILE ? -ENOMEM : -errno;

    /* The mapping keeps the event alive, so a thread costs no file descriptor. */
    void *memory = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (memory == MAP_FAILED)
        return -ENOMEM;
    ring->memory = memory;
    *now = look_at(os_id);
    return 0;
}

void prof_switch_ring_close(struct prof_switch_ring *ring)
{
    if (ring->memory)
        munmap(ring->memory, mapped_bytes());
    ring->memory = NULL;
}

bool prof_switch_ring_is_empty(const struct prof_switch_ring *ring)
{
    const struct perf_event_mmap_page *page = ring->memory;
    /* Acquire: the records below the head are whole. Written by the kernel. */
    return !page || __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) == page->data_tail;
}

/* Records are made of whole words, and wrap round between two of them. */
static void read_word(const struct perf_event_mmap_page *page, uint64_t offset, void *word)
{
    memcpy(word, (const char *)page + page->data_offset + (page->data_tail + offset) % RING_BYTES,
           8);
}

bool prof_switch_ring_take(struct prof_switch_ring *ring, struct prof_switch *next)
{
    if (prof_switch_ring_is_empty(ring))
        return false;
    struct perf_event_mmap_page *page = ring->memory;
    struct perf_event_header header;
    uint32_t core[2];
    read_word(page, 0, &header);
    read_word(page, header.size - 16, &next->time_ns);
    read_word(page, header.size - 8, core);
    next->time_ns += ring->clock_offset_ns;
    next->core = core[0];
    next->kind = header.type != PERF_RECORD_SWITCH                   ? PROF_SWITCH_GAP
                 : !(header.misc & PERF_RECORD_MISC_SWITCH_OUT)      ? PROF_SWITCH_IN
                 : header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PROF_SWITCH_PREEMPTED
                                                                     : PROF_SWITCH_WAITING;
    /* Release: we have read the record before the kernel may write over it. */
    __atomic_store_n(&page->data_tail, page->data_tail + header.size, __ATOMIC_RELEASE);
    return true;
}
