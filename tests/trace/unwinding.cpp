/* A program that knows nothing of prof, and unwinds its stack in the way that its argument names.
 * It needs no C++ library but the ABI's, so it can be linked with any unwinder. */
#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef __clang__
#define OPAQUE extern "C" __attribute__((noinline))
#else
#define OPAQUE extern "C" __attribute__((noipa))
#endif

/* libunwind 1.6, whose headers cannot be installed beside those of LLVM's. */
extern "C" {
__attribute__((weak)) int unw_backtrace(void **addresses, int most);
__attribute__((weak)) int _Ux86_64_getcontext(ucontext_t *context);
__attribute__((weak)) int _ULx86_64_init_local(void *cursor, ucontext_t *context);
__attribute__((weak)) int _ULx86_64_step(void *cursor);
__attribute__((weak)) int _ULx86_64_get_reg(void *cursor, int number, void **value);
}

static volatile long sink, one = 1, n_cleaned, n_caught;

/* The functions whose names begin with in_ are left by unwinding, and those with at_ stop it. */

OPAQUE void clean_up()
{
    n_cleaned = n_cleaned + 1;
}

OPAQUE void handle()
{
    n_caught = n_caught + 1;
}

struct Guard {
    ~Guard()
    {
        clean_up();
    }
};

OPAQUE void in_throw()
{
    if (one)
        throw 42;
}

OPAQUE void in_guard(void (*inner)())
{
    const Guard guard;
    inner();
}

OPAQUE void in_depths(int depth)
{
    const Guard guard;
    depth > 1 ? in_depths(depth - 1) : in_throw();
}

OPAQUE void in_tail(void (*next)())
{
    sink = 1;
    next();
}

OPAQUE void in_rethrow()
{
    try {
        in_guard(in_throw);
    } catch (int) {
        handle();
        throw;
    }
}

/* The handler finds its registers and its stack as they were, and pauses before it makes any traced
 * call. */
template <class... Arguments>
static inline __attribute__((always_inline)) void attempt(int pause_us, void (*work)(Arguments...),
                                                          Arguments... arguments)
{
    const long a = one * 3, b = one * 5, c = one * 7, d = one * 11;
    const volatile long kept = 13;
    try {
        work(arguments...);
        abort();
    } catch (int number) {
        if (number != 42 || a != 3 || b != 5 || c != 7 || d != 11 || kept != 13)
            abort();
        if (pause_us)
            usleep(pause_us);
        handle();
    }
}

enum {
    PAUSE_US = 20000
};

OPAQUE void at_direct()
{
    attempt(PAUSE_US, in_throw);
}

OPAQUE void at_far()
{
    attempt(PAUSE_US, in_depths, 200);
}

OPAQUE void at_tail()
{
    attempt(PAUSE_US, in_tail, in_throw);
}

OPAQUE void at_rethrow()
{
    attempt(PAUSE_US, in_rethrow);
}

OPAQUE void at_many()
{
    for (int i = 0; i < 40000; i++)
        attempt(0, in_guard, in_throw);
}

/* Coroutines. */

static ucontext_t outside, inside;

OPAQUE void in_suspended()
{
    swapcontext(&inside, &outside);
    in_throw();
    sink = 1;
}

static void run_coroutine()
{
    attempt(0, in_suspended);
}

OPAQUE void resume(int pause_us)
{
    swapcontext(&outside, &inside);
    usleep(pause_us);
    sink = 1;
}

static void throw_in_coroutine()
{
    static char stack[1 << 18];
    getcontext(&inside);
    inside.uc_stack.ss_sp = stack;
    inside.uc_stack.ss_size = sizeof stack;
    inside.uc_link = &outside;
    makecontext(&inside, run_coroutine, 0);
    resume(0);
    resume(PAUSE_US);
}

/* Forced unwinding. */

static jmp_buf forced;

static _Unwind_Reason_Code stop_once_clean(int /* version */, _Unwind_Action /* actions */,
                                           _Unwind_Exception_Class /* kind */,
                                           _Unwind_Exception * /* exception */,
                                           _Unwind_Context * /* context */, void * /* data */)
{
    if (n_cleaned == 2)
        longjmp(forced, 1);
    return _URC_NO_REASON;
}

OPAQUE void in_force()
{
    static _Unwind_Exception exception;
    const Guard guard;
    _Unwind_ForcedUnwind(&exception, stop_once_clean, nullptr);
    abort();
}

OPAQUE void at_force()
{
    if (setjmp(forced) == 0)
        in_guard(in_force);
    handle();
}

OPAQUE void in_exit()
{
    if (one)
        pthread_exit(nullptr);
}

OPAQUE void in_cancel()
{
    pthread_cancel(pthread_self());
    pthread_testcancel();
    abort();
}

OPAQUE void *in_bare_thread(void *leave)
{
    in_tail(reinterpret_cast<void (*)()>(leave));
    abort();
}

OPAQUE void *in_guarded_thread(void *leave)
{
    const Guard guard;
    in_guard(reinterpret_cast<void (*)()>(leave));
    abort();
}

static void end_threads(void *(*run)(void *))
{
    void (*const ways[])() = {in_exit, in_cancel};
    for (auto leave : ways) {
        pthread_t thread;
        if (pthread_create(&thread, nullptr, run, reinterpret_cast<void *>(leave)) != 0 ||
            pthread_join(thread, nullptr) != 0)
            abort();
    }
}

/* Backtraces. */

struct Backtrace {
    static const int most = 64;
    void *addresses[most];
    int n;
};

static _Unwind_Reason_Code add_frame(_Unwind_Context *context, void *data)
{
    auto *trace = static_cast<Backtrace *>(data);
    trace->addresses[trace->n++] = reinterpret_cast<void *>(_Unwind_GetIP(context));
    return trace->n < Backtrace::most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void walk_by_abi(Backtrace *trace)
{
    _Unwind_Backtrace(add_frame, trace);
}

static void walk_at_once(Backtrace *trace)
{
    trace->n = unw_backtrace(trace->addresses, Backtrace::most);
}

static void walk_by_steps(Backtrace *trace)
{
    const int rip = 16;
    ucontext_t context;
    uintptr_t cursor[127];
    _Ux86_64_getcontext(&context);
    _ULx86_64_init_local(cursor, &context);
    while (trace->n < Backtrace::most && _ULx86_64_step(cursor) > 0)
        _ULx86_64_get_reg(cursor, rip, &trace->addresses[trace->n++]);
}

/* A line for each way to walk the stack, with this program's functions from main() inwards. */
static void print_callers()
{
    void (*const walks[])(Backtrace *) = {walk_by_abi, walk_at_once, walk_by_steps};
    for (int i = 0; i < (unw_backtrace ? 3 : 1); i++) {
        Backtrace trace = {};
        walks[i](&trace);
        while (trace.n-- > 0) {
            Dl_info info;
            if (dladdr(static_cast<char *>(trace.addresses[trace.n]) - 1, &info) &&
                info.dli_sname &&
                (strcmp(info.dli_sname, "main") == 0 || strncmp(info.dli_sname, "via_", 4) == 0))
                printf("/%s", info.dli_sname);
        }
        puts("");
    }
}

OPAQUE void via_inner(void (*work)())
{
    work();
    sink = 1;
}

OPAQUE void via_outer(void (*work)())
{
    via_inner(work);
    sink = 1;
}

OPAQUE void via_handler(int /* number */)
{
    via_inner(print_callers);
    sink = 1;
}

static void raise_signal()
{
    if (signal(SIGUSR1, via_handler) == SIG_ERR || raise(SIGUSR1) != 0)
        abort();
}

/* Only in the tracer's library. The few instructions in a patch's page have no unwind rules. */
static void on_step(int /* number */, siginfo_t * /* info */, void *context)
{
    Dl_info info;
    greg_t address = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
    if (dladdr(reinterpret_cast<void *>(address), &info) && strstr(info.dli_fname, "libprof-trace"))
        print_callers();
}

OPAQUE void stepped()
{
    sink = 1;
}

/* The CPU's trap flag raises a signal after each instruction. */
static __attribute__((noinline)) void flip_trap_flag()
{
    __asm__ volatile("pushf; xorl $0x100, (%%rsp); popf" ::: "memory", "cc");
}

static void step_through_a_call()
{
    struct sigaction action = {};
    action.sa_sigaction = on_step;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGTRAP, &action, nullptr);
    stepped();
    flip_trap_flag();
    stepped();
    flip_trap_flag();
    sink = 1;
}

static void print_unwinder()
{
    Dl_info info;
    if (dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &info))
        puts(info.dli_fname);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {
        {"unwinder", print_unwinder},
        {"direct", at_direct},
        {"far", at_far},
        {"tail", at_tail},
        {"rethrow", at_rethrow},
        {"many", at_many},
        {"coroutine", throw_in_coroutine},
        {"force", at_force},
        {"bare_threads", [] { end_threads(in_bare_thread); }},
        {"guarded_threads", [] { end_threads(in_guarded_thread); }},
        {"backtrace", [] { via_outer(print_callers); }},
        {"signal", [] { via_outer(raise_signal); }},
        {"steps", [] { via_outer(step_through_a_call); }},
    };
    for (const auto &scenario : scenarios) {
        if (argc == 2 && strcmp(argv[1], scenario.name) == 0) {
            scenario.run();
            printf("%ld cleaned, %ld caught\n", n_cleaned, n_caught);
            return 0;
        }
    }
    return 2;
}
