#include "causes/events.h"

#include "causes/system.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    MOST_CORES = CPU_SETSIZE,
    MOST_FDS = 8192,
    /* An ordinary user may lock half a megabyte for each core, and usually 8 MiB more. */
    ALL_RINGS_BYTES = 8 << 20,
    MOST_RING_BYTES = 4 << 20,
    USUAL_RING_BYTES = 512 << 10,
    LEAST_RING_BYTES = 128 << 10,
    /* Each sample takes that much of a ring, however little the kernel has to copy. */
    MOST_STACK_BYTES = 65000,
    LEAST_SAMPLES_IN_RING = 16,
    N_REGISTERS = __builtin_popcountll(PROF_PERF_REGISTERS),
};

struct ring {
    int fd;
    uint32_t core;
    struct perf_event_mmap_page *page;
    uint64_t at, head;
    int64_t next_ns; /* of the record at `at` */
};

static struct {
    enum prof_cause_set causes;
    int64_t clock_offset_ns;
    size_t ring_bytes, page_bytes;
    uint32_t n_rings, n_fds, n_unread;
    bool only_switches;
} events;

static struct ring rings[MOST_CORES], *unread[MOST_CORES];
static int fds[MOST_FDS];

static size_t find_stack_bytes(void)
{
    size_t share = events.ring_bytes / LEAST_SAMPLES_IN_RING - 512;
    return share < MOST_STACK_BYTES ? share : MOST_STACK_BYTES;
}

static int open_event(struct perf_event_attr attributes, uint32_t thread, uint32_t core)
{
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes.sample_id_all = attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.inherit = attributes.inherit_thread = attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    /* Nobody waits to be woken. */
    attributes.watermark = 1;
    attributes.wakeup_watermark = (uint32_t)events.ring_bytes;
    int fd = events.n_fds == MOST_FDS ? -EMFILE
                                      : (int)PROF_SYSTEM(perf_event_open, &attributes, thread, core,
                                                         -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0)
        fds[events.n_fds++] = fd;
    return fd == -EPERM ? -EACCES : fd == -EMFILE ? -ENOMEM : fd;
}

static void close_from(uint32_t first)
{
    while (events.n_fds > first)
        prof_system_close(&fds[--events.n_fds]);
}

/* A thread may be moved to any core, even one that the process was not started with. */
static void list_cores(cpu_set_t *cores)
{
    char text[1024];
    int fd = prof_system_open("/sys/devices/system/cpu/online");
    prof_system_read_text(fd, text, sizeof text);
    prof_system_close(&fd);
    CPU_ZERO(cores);
    PROF_SYSTEM(sched_getaffinity, 0, sizeof *cores, cores);
    for (char *at = text; *at >= '0' && *at <= '9'; at += *at == ',') {
        unsigned long core = strtoul(at, &at, 10);
        for (unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : core;
             core <= last && core < MOST_CORES; core++)
            CPU_SET(core, cores);
    }
}

/* A ring belongs to an event of our own thread's that never counts. The first of its kind on the
 * machine takes milliseconds to open, which is then over before any thread is followed. */
static int open_rings(const cpu_set_t *cores)
{
    for (uint32_t core = 0; core < MOST_CORES; core++) {
        if (!CPU_ISSET(core, cores))
            continue;
        int fd = open_event(
            (struct perf_event_attr){.config = PERF_COUNT_SW_PAGE_FAULTS, .disabled = 1}, 0, core);
        long memory = fd < 0 ? fd
                             : PROF_SYSTEM(mmap, NULL, events.page_bytes + events.ring_bytes,
                                           PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (memory < 0)
            return fd < 0 ? fd : -ENOMEM;
        rings[events.n_rings++] = (struct ring){fd, core, .page = (void *)memory};
    }
    return 0;
}

int prof_events_open(enum prof_cause_set causes, int64_t clock_offset_ns)
{
    cpu_set_t cores;
    list_cores(&cores);
    events.causes = causes;
    events.clock_offset_ns = clock_offset_ns;
    events.page_bytes = getauxval(AT_PAGESZ);
    events.ring_bytes = causes & PROF_CAUSES_SAMPLES ? MOST_RING_BYTES : USUAL_RING_BYTES;
    while (events.ring_bytes > USUAL_RING_BYTES &&
           events.ring_bytes * (size_t)CPU_COUNT(&cores) > ALL_RINGS_BYTES)
        events.ring_bytes /= 2;
    for (;; events.ring_bytes /= 2) {
        int error = prof_system_can_keep_files() ? open_rings(&cores) : -ENOTSUP;
        if (error)
            prof_events_close();
        if (error != -ENOMEM || events.ring_bytes == LEAST_RING_BYTES)
            return error;
    }
}

static int follow_on(const struct ring *ring, uint32_t thread, struct perf_event_attr attributes)
{
    int fd = open_event(attributes, thread, ring->core);
    return fd < 0 ? fd : (int)PROF_SYSTEM(ioctl, fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd);
}

int prof_events_follow(uint32_t thread)
{
    bool has_samples = events.causes & PROF_CAUSES_SAMPLES;
    struct perf_event_attr main = {.config = PERF_COUNT_SW_DUMMY,
                                   .context_switch = 1,
                                   .task = 1,
                                   .comm = 1,
                                   .mmap = 1,
                                   .mmap2 = 1};
    const struct perf_event_attr faults = {.config = PERF_COUNT_SW_PAGE_FAULTS,
                                           .sample_period = PROF_FAULT_PERIOD};
    if (has_samples) {
        main.config = PERF_COUNT_SW_TASK_CLOCK;
        main.sample_period = PROF_SAMPLE_PERIOD_NS;
        main.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        main.sample_regs_user = PROF_PERF_REGISTERS;
        main.sample_stack_user = (uint32_t)find_stack_bytes();
    }
    uint32_t n_before = events.n_fds;
    int error = 0;
    for (const struct ring *ring = rings; !error && ring < rings + events.n_rings; ring++) {
        error = follow_on(ring, thread, main);
        error = error || !has_samples ? error : follow_on(ring, thread, faults);
    }
    if (error)
        close_from(n_before);
    return error;
}

void prof_events_follow_none(void)
{
    close_from(events.n_rings);
}

void prof_events_close(void)
{
    while (events.n_rings > 0)
        prof_system_unmap(rings[--events.n_rings].page, events.page_bytes + events.ring_bytes);
    close_from(0);
    events.n_unread = 0;
}

bool prof_events_are_open(void)
{
    return events.n_rings > 0;
}

int64_t prof_events_capacity_ns(void)
{
    return (int64_t)(events.ring_bytes / find_stack_bytes()) * PROF_SAMPLE_PERIOD_NS;
}

/* Records are made of whole words, and wrap round between two of them. */
static const uint64_t *find_word(const struct ring *ring, uint64_t offset)
{
    return (const uint64_t *)((const char *)ring->page + events.page_bytes +
                              (ring->at + offset) % events.ring_bytes);
}

static struct perf_event_header get_header(const struct ring *ring)
{
    struct perf_event_header header;
    return *(struct perf_event_header *)memcpy(&header, find_word(ring, 0), sizeof header);
}

/* Finds its next record that is wanted. False if it has none. */
static bool look_ahead(struct ring *ring)
{
    for (; ring->at < ring->head; ring->at += get_header(ring).size) {
        struct perf_event_header header = get_header(ring);
        if (header.size < 3 * sizeof(uint64_t)) {
            ring->at = ring->head;
            break;
        }
        ring->next_ns = events.clock_offset_ns +
                        (int64_t)*find_word(ring, header.type == PERF_RECORD_SAMPLE
                                                      ? 2 * sizeof(uint64_t)
                                                      : header.size - sizeof(uint64_t));
        if (!events.only_switches || header.type == PERF_RECORD_SWITCH)
            return true;
    }
    return false;
}

void prof_events_rewind(bool only_switches)
{
    events.only_switches = only_switches;
    events.n_unread = 0;
    for (struct ring *ring = rings; ring < rings + events.n_rings; ring++) {
        /* Acquire: the records below the head are whole. Written by the kernel. */
        ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
        ring->at = ring->page->data_tail;
        if (look_ahead(ring))
            unread[events.n_unread++] = ring;
    }
}

/* The first `size` bytes of the present record, in one piece. */
static const uint64_t *get_words(const struct ring *ring, size_t size)
{
    static uint64_t joined[UINT16_MAX / sizeof(uint64_t) + 1];
    size_t before_end = events.ring_bytes - ring->at % events.ring_bytes;
    if (size <= before_end)
        return find_word(ring, 0);
    memcpy(joined, find_word(ring, 0), before_end);
    memcpy((char *)joined + before_end, find_word(ring, before_end), size - before_end);
    return joined;
}

/* A header, the thread, the time, the ABI, the registers, the stack's room, the stack, and how much
 * of that was copied. */
static void parse_sample(const struct ring *ring, size_t size, struct prof_event *event)
{
    const size_t before_stack = (5 + N_REGISTERS) * sizeof(uint64_t);
    event->thread = (uint32_t)(*find_word(ring, sizeof(uint64_t)) >> 32);
    event->kind = size == 3 * sizeof(uint64_t) ? PROF_EVENT_FAULTS : PROF_EVENT_NONE;
    if (size < before_stack)
        return;
    uint64_t n_copied = size > before_stack ? *find_word(ring, size - sizeof(uint64_t)) : 0;
    n_copied = n_copied <= size - before_stack ? n_copied : 0;
    const uint64_t *words = get_words(ring, before_stack + n_copied);
    struct prof_frame *frame = &event->frame;
    event->kind = PROF_EVENT_SAMPLE;
    prof_registers_from_perf(&frame->registers, words + 4);
    frame->stack = (struct prof_stack_copy){(const uint8_t *)words + before_stack,
                                            frame->registers.values[PROF_REGISTER_SP], n_copied};
    frame->time_ns = event->time_ns;
}

/* Each ends with the thread and the time. A word that has two ids has the process's first. */
static void parse_other(const uint64_t *words, struct perf_event_header header,
                        struct prof_event *event)
{
    event->thread = (uint32_t)(words[header.size / sizeof *words - 2] >> 32);
    switch (header.type) {
    case PERF_RECORD_SWITCH:
        event->kind = !(header.misc & PERF_RECORD_MISC_SWITCH_OUT)        ? PROF_EVENT_IN
                      : header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PROF_EVENT_PREEMPTED
                                                                          : PROF_EVENT_WAITING;
        break;
    case PERF_RECORD_FORK:
        event->kind = (uint32_t)words[1] == words[1] >> 32 ? PROF_EVENT_BIRTH : PROF_EVENT_NONE;
        event->parent = event->thread;
        event->thread = (uint32_t)words[2];
        break;
    case PERF_RECORD_EXIT:
        event->kind = PROF_EVENT_END;
        event->thread = (uint32_t)words[2];
        break;
    case PERF_RECORD_COMM:
        event->kind = PROF_EVENT_NAME;
        event->thread = (uint32_t)(words[1] >> 32);
        event->name = (const char *)&words[2];
        break;
    case PERF_RECORD_MMAP2:
        event->kind = PROF_EVENT_MAPPING;
        event->mapping = (struct prof_code_mapping){words[2], words[2] + words[3], words[4],
                                                    words[6], (const char *)&words[9]};
        break;
    case PERF_RECORD_LOST:
        event->kind = PROF_EVENT_LOSS;
        event->n_lost = words[2];
        break;
    default:
        event->kind = PROF_EVENT_NONE;
    }
}

bool prof_events_next(int64_t until_ns, struct prof_event *event)
{
    struct ring **earliest = unread;
    for (struct ring **ring = unread; ring < unread + events.n_unread; ring++)
        earliest = (*ring)->next_ns < (*earliest)->next_ns ? ring : earliest;
    if (events.n_unread == 0 || (*earliest)->next_ns > until_ns)
        return false;

    struct ring *ring = *earliest;
    struct perf_event_header header = get_header(ring);
    event->time_ns = ring->next_ns;
    event->core = ring->core;
    if (header.type == PERF_RECORD_SAMPLE)
        parse_sample(ring, header.size, event);
    else
        parse_other(get_words(ring, header.size), header, event);
    ring->at += header.size;
    if (!look_ahead(ring))
        *earliest = unread[--events.n_unread];
    return true;
}

void prof_events_give_back(void)
{
    /* Release: we have read the records before the kernel may write over them. */
    for (struct ring *ring = rings; ring < rings + events.n_rings; ring++)
        if (ring->page->data_tail != ring->at)
            __atomic_store_n(&ring->page->data_tail, ring->at, __ATOMIC_RELEASE);
}

void prof_events_forget(void)
{
    memset(&events, 0, sizeof events);
}
