/* The part of thread.h that is about the program's signal handlers. */
#include "os/sanitizers.h"
#include "os/thread.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What the kernel writes beside the vector registers in a handler's frame. */
#if defined(__x86_64__)
#define FRAME_MARK FP_XSTATE_MAGIC1
#elif defined(__aarch64__)
#define FRAME_MARK FPSIMD_MAGIC
#endif

static void fill_without_faults(sigset_t *set)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigfillset(set);
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        sigdelset(set, faults[i]);
}

struct prof_thread_guard prof_thread_guard_enter(void)
{
    struct prof_thread_guard guard = {.saved_errno = errno};
    sigset_t others;
    fill_without_faults(&others);
    pthread_sigmask(SIG_BLOCK, &others, &guard.state.blocked);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.state.cancel_state);
    prof_sanitizer_look_away();
    return guard;
}

void prof_thread_guard_leave(struct prof_thread_guard guard)
{
    prof_sanitizer_look_back();
    pthread_setcancelstate(guard.state.cancel_state, NULL);
    errno = guard.saved_errno;
    pthread_sigmask(SIG_SETMASK, &guard.state.blocked, NULL);
}

bool prof_thread_is_on_signal_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) != 0 || stack.ss_flags & SS_ONSTACK;
}

/* A handler's signal is blocked while it runs, unless it has asked otherwise. */
static bool may_any_handler_be_running(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 &&
            (action.sa_flags & SA_RESETHAND ||
             (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)) &&
            (action.sa_flags & SA_NODEFER || sigismember(&blocked, number)))
            return true;
    }
    return false;
}

/* A frame that has returned may have left its mark, where nothing has been written since. */
static __attribute__((no_sanitize("address", "thread"))) bool may_have_frame_above(uintptr_t at)
{
#ifdef FRAME_MARK
    const uintptr_t alignment = 16, page_bytes = 4096, farthest = at + (256 << 10);
    for (at -= at % alignment; at < farthest; at += alignment) {
        /* The stack ends somewhere, so the kernel reads each page first. It wakes nobody. */
        if (at % page_bytes == 0 &&
            syscall(SYS_futex, at, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, at + alignment, 0) < 0 &&
            errno != EAGAIN)
            return false;
        if (*(const volatile uint32_t *)at == FRAME_MARK)
            return true;
    }
    return false;
#else
    return at != 0;
#endif
}

bool prof_thread_may_be_in_handler(void)
{
    int saved_errno = errno;
    bool may_be = prof_thread_is_on_signal_stack() ||
                  (may_any_handler_be_running() &&
                   may_have_frame_above((uintptr_t)__builtin_frame_address(0)));
    errno = saved_errno;
    return may_be;
}
