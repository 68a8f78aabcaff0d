// Spends its time at the end of a stack that is hard to unwind, and checks that being sampled has
// done it no harm:
//
//     stacks SCENARIO
#include "causes/work.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <map>
#include <netinet/in.h>
#include <poll.h>
#include <string>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

enum {
    WORK_MS = 150
};

static const char *argument;

APART void leaf()
{
    compute_for(WORK_MS);
}

APART int compare(const void * /*left*/, const void * /*right*/)
{
    leaf();
    return 0;
}

APART void through_libc()
{
    int pair[2] = {};
    qsort(pair, 2, sizeof *pair, compare);
    NO_TAIL_CALL();
}

namespace game
{
struct Solver {
    __attribute__((always_inline)) static void inlined()
    {
        leaf();
        NO_TAIL_CALL();
    }
    template <typename T> APART void solve(T /*unused*/)
    {
        inlined();
    }
};
} // namespace game

APART void through_cpp()
{
    std::thread([] { game::Solver::solve(1); }).join();
}

APART void on_signal(int /*number*/)
{
    leaf();
    NO_TAIL_CALL();
}

APART void through_signal()
{
    MUST(signal(SIGUSR1, on_signal) != SIG_ERR && raise(SIGUSR1) == 0);
}

APART void with_tiny_alternate_stack()
{
    static char room[2048];
    stack_t stack = {room, 0, sizeof room};
    // Some processors need more for any signal, and then it is refused.
    sigaltstack(&stack, nullptr);
    leaf();
    NO_TAIL_CALL();
}

APART void fiber_start()
{
    leaf();
    NO_TAIL_CALL();
}

APART void on_fiber()
{
    std::vector<char> stack(1 << 16);
    ucontext_t home, fiber;
    MUST(getcontext(&fiber) == 0);
    fiber.uc_stack = {stack.data(), 0, stack.size()};
    fiber.uc_link = &home;
    makecontext(&fiber, fiber_start, 0);
    MUST(swapcontext(&home, &fiber) == 0);
}

extern "C" __attribute__((noinline)) void traced_one();
void traced_one()
{
    leaf();
    MUST(usleep(20000) == 0);
}

APART void through_traced()
{
    traced_one();
    NO_TAIL_CALL();
}

APART void descend(int depth) // NOLINT(misc-no-recursion)
{
    volatile char room[1024];
    room[0] = 0;
    depth > 0 ? descend(depth - 1) : leaf();
    room[1] = room[0];
}

APART void too_deep()
{
    descend(2000);
}

APART void in_child()
{
    compute_for(WORK_MS);
}

APART void forking()
{
    leaf();
    pid_t child = fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    int status;
    MUST(waitpid(child, &status, 0) == child && status == 0);
}

APART void spawning()
{
    leaf();
    const timespec moment = {0, 50000000};
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (vfork() == 0)
        _exit(nanosleep(&moment, nullptr));
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
}

APART void doze(int size)
{
    void *room = alloca(size);
    __asm__ volatile("" : : "r"(room) : "memory");
    MUST(usleep(50000) == 0);
}

APART void litter(int depth) // NOLINT(misc-no-recursion)
{
    if (depth > 0)
        litter(depth - 1);
    NO_TAIL_CALL();
}

// The room has return addresses that earlier calls have left.
APART void over_litter()
{
    leaf();
    litter(100);
    doze(600 + static_cast<int>(strlen(argument)));
    NO_TAIL_CALL();
}

// It is killed for anything that an idle program does not need.
APART void sandboxed()
{
    leaf();
    std::vector<sock_filter> steps = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (unsigned call :
         {SYS_exit_group, SYS_clock_gettime, SYS_rt_sigprocmask, SYS_getpid, SYS_futex}) {
        steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
        steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    }
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));
    sock_fprog filter = {static_cast<unsigned short>(steps.size()), steps.data()};
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    MUST(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0);
    leaf();
}

APART void crashing()
{
    compute_for(1000);
    MUST(raise(SIGKILL) == 0);
}

APART void on_socket()
{
    sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    auto *any = reinterpret_cast<sockaddr *>(&address);
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    MUST(bind(server, any, size) == 0 && listen(server, 1) == 0);
    MUST(getsockname(server, any, &size) == 0 && connect(client, any, size) == 0);
    timeval patience = {0, 100000};
    MUST(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
    leaf();
    MUST(recv(client, &size, 1, 0) < 0 && errno == EAGAIN);
    printf("%d\n", ntohs(address.sin_port));
}

static std::atomic<int> n_own_signals;

// Each of these calls fails with EINTR if any handler runs, whatever SA_RESTART says.
APART void never_interrupted()
{
    int poller = epoll_create1(0);
    for (int i = 0; i < 3000; i++) {
        for (double until_ms = read_ms(CLOCK_MONOTONIC) + 0.1; read_ms(CLOCK_MONOTONIC) < until_ms;)
            NO_TAIL_CALL();
        timespec moment = {0, 1000};
        epoll_event event;
        MUST(nanosleep(&moment, nullptr) == 0 && ppoll(nullptr, 0, &moment, nullptr) == 0);
        MUST(epoll_wait(poller, &event, 1, i % 100 == 0) == 0);
    }
}

APART void own_handlers()
{
    leaf();
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        MUST(sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_DFL ||
             action.sa_handler == SIG_IGN);
    }
    MUST(signal(SIGPROF, [](int) { n_own_signals++; }) != SIG_ERR);
    itimerval often = {{0, 5000}, {0, 5000}};
    MUST(setitimer(ITIMER_PROF, &often, nullptr) == 0);
    leaf();
    MUST(n_own_signals > 0);
    // The C library has every thread change its user by a signal.
    std::thread other(leaf);
    MUST(setuid(getuid()) == 0);
    other.join();
}

APART void allocate_and_load()
{
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; i++)
        threads.emplace_back([] {
            while (read_ms(CLOCK_THREAD_CPUTIME_ID) < WORK_MS) {
                void *library = dlopen(argument, RTLD_NOW);
                std::vector<std::string> texts(100, std::string(1000, 'x'));
                MUST(library && dlclose(library) == 0);
            }
        });
    std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::thread::join));
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> scenarios = {
        {"libc", through_libc},
        {"cpp", through_cpp},
        {"signal", through_signal},
        {"fiber", on_fiber},
        {"traced", through_traced},
        {"deep", too_deep},
        {"fork", forking},
        {"vfork", spawning},
        {"alternate", with_tiny_alternate_stack},
        {"litter", over_litter},
        {"sandbox", sandboxed},
        {"crash", crashing},
        {"socket", on_socket},
        {"eintr", never_interrupted},
        {"handlers", own_handlers},
        {"loader", allocate_and_load},
    };
    MUST(argc > 1 && scenarios.count(argv[1]));
    argument = argv[2];
    scenarios.find(argv[1])->second();
    NO_TAIL_CALL();
    return 0;
}
