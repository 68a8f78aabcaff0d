/* Ticks: a timer on each thread's CPU time, which signals at the kernel's own tick. Without root,
 * only this tells where a thread's time in the kernel goes. Without perf events, it also samples
 * user code.
 *
 * The signal is the one that glibc keeps for setuid(), whose handler ours passes on to. A program
 * cannot handle, block or wait for it, so it is never pending when a call goes to sleep. And the
 * kernel raises it only as the thread returns to user code, so it interrupts no call.
 *
 * A handler and the sampler share slots:
 *
 *     free --(a handler takes it)--> filling --> full --(the sampler has read it)--> free
 */
#pragma once

#include "causes/frame.h"

#include <stdatomic.h>

enum {
    PROF_TICK_STACK_BYTES = 64 << 10
};

/* One thread's. It stays where it is for as long as the thread lives. */
struct prof_ticker {
    int timer; /* negative if there is none */
    uint32_t thread;
    _Atomic bool has_events; /* relaxed: a hint that ticks in user code are not needed */
    int64_t user_ns, kernel_ns, n_faults; /* the handler's: as far as they are accounted for */
};

/* All its figures are since the thread's last. */
struct prof_tick {
    _Atomic uint32_t state;
    uint32_t thread;
    int64_t user_ns, kernel_ns, n_faults;
    bool is_in_kernel, is_after_call, is_in_traced_call;
    struct prof_frame frame;
    uint64_t stack[PROF_TICK_STACK_BYTES / sizeof(uint64_t)];
};

/* False if there can be none. */
bool prof_ticks_open(void);

/* Go needs the handler on the alternate stack, since its own stacks are tiny. From this call on, it
 * stays on the ordinary one. */
void prof_ticks_avoid_alternate_stacks(void);

/* `n_faults` is how many the thread has had so far. */
void prof_ticker_start(struct prof_ticker *ticker, int64_t n_faults);
void prof_ticker_stop(struct prof_ticker *ticker);

/* The earliest that is full, or NULL. It is the caller's until it is given back. */
struct prof_tick *prof_ticks_first(void);
void prof_tick_give_back(struct prof_tick *tick);

/* How many have found no slot since the last call. */
uint64_t prof_ticks_take_losses(void);

void prof_ticks_forget(void);
