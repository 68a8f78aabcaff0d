/* Uses the whole header. It is built as C and as C++, with and without PROF_DISABLE. */
#include <prof/prof.h>

static int evaluations;

static const char *make_name(const char *name)
{
    evaluations++;
    return name;
}

static void nest(const char *only_used_by_the_macro)
{
    PROF_FUNCTION();
    PROF_BLOCK("one");
    {
        PROF_BLOCK("two");
        PROF_BLOCK_NAMED(make_name(only_used_by_the_macro));
    }
}

int main(int argc, char **argv)
{
    const char *thread = argv[0];
    int failed = prof_start() | prof_clear();
    PROF_THREAD(thread);
    PROF_FRAME();
    nest("three");
    if (argc > 0)
        PROF_BEGIN("four");
    else
        PROF_END();
    PROF_NEXT("five");
    PROF_NEXT("six");
    PROF_END();
    PROF_FRAME();
    failed |= prof_stop() | prof_save("every.prof");
    if (argc > 1)
        failed |= prof_listen(argv[1]);
#ifdef PROF_DISABLE
    return failed || evaluations != 0;
#else
    return failed || evaluations != 1;
#endif
}
