/* This file is compiled to use no vector register. All that may use one, or errno, goes through
 * slowly(). */
#include "trace/calls.h"

#include "os/thread.h"

#include <cpuid.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unwind.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

enum {
    /* Past these, each tail call takes the place of the last, since some loops are made of them. */
    MOST_TAILS = 16,
    /* x87, SSE, AVX and AVX-512, and the room that they take. */
    VECTOR_PARTS = 0xe7,
    VECTOR_BYTES = 2688,
    VECTOR_HEADER_WORD = 64,
    /* Each unwinder's context is longer than this, and has its frame's address within it. */
    CONTEXT_WORDS = 24,
};

static PROF_THREAD_LOCAL struct thread {
    struct prof_trace_slot *top, *spare;
    /* These two are for the thread's own signal handlers. */
    volatile uintptr_t busy_at; /* where on the stack a hook is at work, or 0 */
    volatile bool is_muted;
    uint8_t child;   /* an enum prof_trace_child */
    long process_id; /* as it was when that was set */
} thread;

static uintptr_t own_from, own_size;
static pthread_key_t exit_key;
static bool has_exit_key;

INLINE void set_busy(uintptr_t stack)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread.busy_at = stack;
    atomic_signal_fence(memory_order_seq_cst);
}

bool prof_trace_mute(void)
{
    bool was_muted = thread.is_muted;
    thread.is_muted = true;
    return was_muted;
}

void prof_trace_unmute(bool was_muted)
{
    thread.is_muted = was_muted;
}

void prof_trace_await_exit(void)
{
    if (has_exit_key && !pthread_getspecific(exit_key))
        pthread_setspecific(exit_key, (void *)1);
}

/* libc's function may itself be traced. */
static long ask_process_id(void)
{
    long id;
    __asm__ volatile("syscall" : "=a"(id) : "0"((long)SYS_getpid) : "rcx", "r11");
    return id;
}

void prof_trace_expect_child(enum prof_trace_child child)
{
    thread.process_id = ask_process_id();
    thread.child = (uint8_t)child;
}

INLINE bool is_in_child(void)
{
    if (LIKELY(!thread.child))
        return false;
    bool is_so = ask_process_id() != thread.process_id;
    if (!is_so && thread.child == PROF_TRACE_VFORKED)
        thread.child = PROF_TRACE_NO_CHILD;
    return is_so;
}

/* A function of its own, so that even the lookup of errno comes after the registers are saved. */
static __attribute__((noinline)) uintptr_t keeping_errno(uintptr_t (*work)(uintptr_t),
                                                         uintptr_t argument)
{
    int saved_errno = errno;
    uintptr_t result = work(argument);
    errno = saved_errno;
    return result;
}

static __attribute__((noinline)) uintptr_t slowly(uintptr_t (*work)(uintptr_t), uintptr_t argument)
{
    _Alignas(64) volatile uint64_t vectors[VECTOR_BYTES / 8];
    for (int i = 0; i < 8; i++)
        vectors[VECTOR_HEADER_WORD + i] = 0;
    __asm__ volatile("xsave64 (%0)" ::"r"(vectors), "a"(VECTOR_PARTS), "d"(0) : "memory");
    bool was_muted = prof_trace_mute();
    uintptr_t result = keeping_errno(work, argument);
    prof_trace_unmute(was_muted);
    __asm__ volatile("xrstor64 (%0)" ::"r"(vectors), "a"(VECTOR_PARTS), "d"(0) : "memory");
    return result;
}

/* What is done slowly. */

static uintptr_t begin_block(uintptr_t site)
{
    return prof_hook_begin((struct prof_site *)site);
}

static uintptr_t end_block(uintptr_t token)
{
    prof_hook_end((uint32_t)token);
    return 0;
}

static uintptr_t is_on_signal_stack(uintptr_t unused __attribute__((unused)))
{
    return prof_thread_is_on_signal_stack();
}

static uintptr_t lose_interruption(uintptr_t site)
{
    if (prof_site_is_recording((struct prof_site *)site))
        prof_hook_lose(true);
    return 0;
}

static uintptr_t take_slots(uintptr_t site)
{
    prof_trace_await_exit();
    thread.spare = prof_trace_slots_take();
    if (!thread.spare && prof_site_is_recording((struct prof_site *)site))
        prof_hook_lose(false);
    return (uintptr_t)thread.spare;
}

static uintptr_t pass_slot(uintptr_t slot)
{
    prof_trace_slot_pass((struct prof_trace_slot *)slot);
    return 0;
}

/* A call returns whose block is another thread's, or has been closed. The late end says so. */
static uintptr_t finish_slot(uintptr_t slot)
{
    prof_hook_end(((struct prof_trace_slot *)slot)->token);
    prof_trace_slot_finish((struct prof_trace_slot *)slot);
    return 0;
}

static uintptr_t run(uintptr_t function)
{
    ((void (*)(void))function)();
    return 0;
}

/* Blocks and slots. The thread is busy. */

INLINE uint32_t begin(struct prof_site *site, bool is_ours_too)
{
    uint32_t token = prof_hook_begin_quickly(site);
    if (LIKELY(token < PROF_HOOK_BUSY))
        return token;
    return token == PROF_HOOK_BUSY && is_ours_too ? 0
                                                  : (uint32_t)slowly(begin_block, (uintptr_t)site);
}

INLINE void end(uint32_t token)
{
    if (!LIKELY(prof_hook_end_quickly(token)))
        slowly(end_block, token);
}

/* NULL if no block was begun. */
INLINE struct prof_trace_slot *push(struct prof_site *site, bool is_ours_too, uintptr_t resume,
                                    uintptr_t caller, uintptr_t *place)
{
    if (!LIKELY(thread.spare) && !slowly(take_slots, (uintptr_t)site))
        return NULL;
    uint32_t token = begin(site, is_ours_too);
    if (!LIKELY(token))
        return NULL;
    struct prof_trace_slot *slot = thread.spare;
    thread.spare = slot->next;
    slot->resume = resume;
    slot->caller = caller;
    slot->place = place;
    slot->next = thread.top;
    slot->token = token;
    slot->n_tails = slot->n_unrecorded = 0;
    return thread.top = slot;
}

INLINE void pop(struct prof_trace_slot *slot)
{
    end(slot->token);
    thread.top = slot->next;
    slot->next = thread.spare;
    thread.spare = slot;
}

static void pass_top(void)
{
    struct prof_trace_slot *slot = thread.top;
    end(slot->token);
    thread.top = slot->next;
    slowly(pass_slot, (uintptr_t)slot);
}

static void pass_below(uintptr_t stack)
{
    while (thread.top && (uintptr_t)thread.top->place < stack)
        pass_top();
}

/* Passes the calls that are inside it. False if it is not one of this thread's. */
static bool uncover(const struct prof_trace_slot *wanted)
{
    const struct prof_trace_slot *slot = thread.top;
    while (slot && slot != wanted)
        slot = slot->next;
    while (slot && thread.top != wanted)
        pass_top();
    return slot != NULL;
}

static __attribute__((noinline)) void return_from_afar(struct prof_trace_slot *slot)
{
    if (uncover(slot))
        pop(slot);
    else
        slowly(finish_slot, (uintptr_t)slot);
}

/* A hook that was interrupted lies above this one on the stack, unless the handler has a stack of
 * its own. Otherwise that handler has jumped away, and the hook will never go on. */
static __attribute__((noinline)) bool is_interrupting(uintptr_t stack, struct prof_site *site)
{
    bool is_so = stack < thread.busy_at || slowly(is_on_signal_stack, 0);
    if (is_so)
        slowly(lose_interruption, (uintptr_t)site);
    return is_so;
}

/* Calls that lie below a new one have been left without a return. */
INLINE void forget_below(uintptr_t stack)
{
    if (!LIKELY(!thread.top || (uintptr_t)thread.top->place >= stack) &&
        !slowly(is_on_signal_stack, 0))
        pass_below(stack);
}

/* The function shares its caller's slot, and ends with it. */
static void go_on_by_tail_call(struct prof_trace_slot *slot, struct prof_site *site,
                               bool is_ours_too)
{
    if (slot->n_tails == MOST_TAILS) {
        end(slot->last_tail_token);
        slot->n_tails--;
    }
    uint32_t token = begin(site, is_ours_too);
    slot->last_tail_token = token ? token : slot->last_tail_token;
    slot->n_tails += token != 0;
}

/* `words` are the hook, which gives way to where to go on, and the return address. True if that is
 * a stub, which calls the function anew. */
bool prof_trace_enter(uintptr_t words[2])
{
    const struct prof_trace_hook *hook = (const struct prof_trace_hook *)words[0];
    /* Acquire: the site is whole. Written by prof_trace_switch(). */
    struct prof_site *site = atomic_load_explicit(&hook->site, memory_order_acquire);
    uintptr_t *place = &words[1];
    words[0] = hook->resume;
    if (!LIKELY(site && !thread.is_muted && *place - own_from >= own_size)) {
        if (hook->instead)
            slowly(run, (uintptr_t)hook->instead);
        else if (site && thread.is_muted && thread.busy_at && !hook->is_ours_too)
            slowly(lose_interruption, (uintptr_t)site);
        return false;
    }
    if (is_in_child() || (!LIKELY(!thread.busy_at) && is_interrupting((uintptr_t)place, site)))
        return false;

    set_busy((uintptr_t)place);
    struct prof_trace_slot *slot = prof_trace_slot_at(*place);
    if (!LIKELY(!slot)) {
        if (uncover(slot)) {
            go_on_by_tail_call(slot, site, hook->is_ours_too);
            set_busy(0);
            return false;
        }
        uintptr_t caller = slot->caller;
        slowly(finish_slot, (uintptr_t)slot);
        *place = caller;
    }
    forget_below((uintptr_t)place + 1);
    slot = push(site, hook->is_ours_too, hook->resume, *place, place);
    if (LIKELY(slot))
        words[0] = prof_trace_stub_of(slot);
    set_busy(0);
    return slot != NULL;
}

void prof_trace_leave(uintptr_t *word)
{
    struct prof_trace_slot *slot = &prof_trace_slots[*word];
    uintptr_t caller = slot->caller;
    set_busy((uintptr_t)word);
    if (LIKELY(slot == thread.top))
        pop(slot);
    else
        return_from_afar(slot);
    *word = caller;
    set_busy(0);
}

void prof_trace_leave_below(uintptr_t stack)
{
    if (thread.is_muted || (thread.busy_at && thread.busy_at >= stack))
        return;
    set_busy((uintptr_t)__builtin_frame_address(0));
    pass_below(stack);
    set_busy(0);
}

/* The call whose unwind point the context stands at, or NULL if it is not one of this thread's.
 *
 * Only an unwinder's own _Unwind_GetIP() can read its context, and that may be hidden in a program,
 * or come second to another's of the same name. So the address is searched for. Inner calls go
 * first, since a register in the context may hold an outer one's from an earlier backtrace. */
static struct prof_trace_slot *find_unwound(const struct _Unwind_Context *context)
{
    for (struct prof_trace_slot *slot = thread.top; slot; slot = slot->next)
        for (int i = 0; i < CONTEXT_WORDS; i++)
            if (((const uintptr_t *)context)[i] == slot->unwind_point)
                return slot;
    return NULL;
}

/* The unwind points' personality routine: an exception, pthread_exit() or a cancellation is leaving
 * a traced function. */
_Unwind_Reason_Code prof_trace_unwind(int version, _Unwind_Action actions,
                                      _Unwind_Exception_Class class,
                                      struct _Unwind_Exception *exception,
                                      struct _Unwind_Context *context);
_Unwind_Reason_Code prof_trace_unwind(int version, _Unwind_Action actions,
                                      _Unwind_Exception_Class class,
                                      struct _Unwind_Exception *exception,
                                      struct _Unwind_Context *context)
{
    (void)version, (void)class, (void)exception;
    if (actions & _UA_CLEANUP_PHASE) {
        set_busy((uintptr_t)__builtin_frame_address(0));
        if (uncover(find_unwound(context)))
            pass_top();
        set_busy(0);
    }
    return _URC_CONTINUE_UNWIND;
}

void prof_trace_enter_compiled(uintptr_t function, struct prof_site *site, uintptr_t stack)
{
    if (thread.is_muted || is_in_child() || (thread.busy_at && is_interrupting(stack, site)))
        return;
    set_busy(stack);
    forget_below(stack);
    if ((!site || !push(site, false, function, 0, (uintptr_t *)stack)) && thread.top)
        thread.top->n_unrecorded++;
    set_busy(0);
}

void prof_trace_leave_compiled(uintptr_t function)
{
    if (thread.is_muted || thread.busy_at || is_in_child())
        return;
    set_busy((uintptr_t)__builtin_frame_address(0));
    struct prof_trace_slot *slot = thread.top;
    if (slot && slot->n_unrecorded > 0) {
        slot->n_unrecorded--;
    } else {
        while (slot && (slot->caller || slot->resume != function))
            slot = slot->next;
        if (slot && uncover(slot))
            pop(slot);
    }
    set_busy(0);
}

/* Unwinding stops short of the outermost call. The program's own destructors are traced in the
 * first round. libprof ends the track in the second, and nothing may start another. */
static void on_thread_exit(void *round)
{
    if (round == (void *)1) {
        prof_trace_leave_below(UINTPTR_MAX);
        pthread_setspecific(exit_key, (void *)2);
        return;
    }
    thread.is_muted = true;
    for (struct prof_trace_slot *slot; (slot = thread.top); prof_trace_slot_pass(slot))
        thread.top = slot->next;
    for (struct prof_trace_slot *slot; (slot = thread.spare); prof_trace_slot_free(slot))
        thread.spare = slot->next;
}

bool prof_trace_calls_init(uintptr_t from, uintptr_t to)
{
    unsigned a, b, features, d;
    own_from = from;
    own_size = to - from;
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    return __get_cpuid(1, &a, &b, &features, &d) && features & bit_OSXSAVE && has_exit_key;
}
