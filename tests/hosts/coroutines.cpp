// Ten requests that each sleep inside a block. With "moving" they are resumed on another thread,
// and else on their own, in the order in which they began.
#include <prof/prof.h>

#include <coroutine>
#include <cstring>
#include <thread>
#include <vector>

namespace
{

std::vector<std::coroutine_handle<>> &sleepers()
{
    static std::vector<std::coroutine_handle<>> all;
    return all;
}

struct Sleep : std::suspend_always {
    static void await_suspend(std::coroutine_handle<> handle)
    {
        sleepers().push_back(handle);
    }
};

struct Task {
    struct promise_type {
        static Task get_return_object()
        {
            return {};
        }
        static std::suspend_never initial_suspend()
        {
            return {};
        }
        static std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        static void return_void()
        {
        }
        static void unhandled_exception()
        {
        }
    };
};

Task request()
{
    {
        PROF_BLOCK("parse");
    }
    PROF_BLOCK("query");
    co_await Sleep{};
}

void resume_all()
{
    for (auto handle : sleepers()) {
        handle.resume();
        PROF_BLOCK("between");
    }
}

void resume_elsewhere()
{
    PROF_THREAD("pool");
    PROF_BLOCK("serve");
    resume_all();
}

} // namespace

int main(int argc, char **argv)
{
    PROF_THREAD("main");
    PROF_BLOCK("run");
    for (int i = 0; i < 10; i++)
        request();
    if (argc > 1 && std::strcmp(argv[1], "moving") == 0)
        std::thread(resume_elsewhere).join();
    else
        resume_all();
}
