/* Scenarios for general records, for arguments, and for frames that are not marked. */
#include "subject.h"

#include <errno.h>

static void log_from_worker(int number)
{
    PROF_THREAD("worker");
    PROF_LOG(PROF_LOG_ERROR, "worker %d failed", number);
}

SCENARIO(messages)
{
    PROF_THREAD("main");
    wait_for_test();
    PROF_LOG(PROF_LOG_DEBUG, "starting");
    run_threads(1, log_from_worker);
    PROF_BLOCK("load");
    for (int level = PROF_LOG_DEBUG; level <= PROF_LOG_ERROR; level++) {
        spin(200000);
        errno = EDOM;
        PROF_LOG(level, "%d left of %s", 3 - level, "Zoë’s");
        CHECK(errno == EDOM);
    }
    PROF_EVENT("second");
    PROF_LOG(PROF_LOG_INFO, "%5000s", "");
    PROF_LOG(PROF_LOG_INFO, "=1+1 <b>\033[31m\xff\n");
    if (given_number())
        die_of(given_number());
}

/* The same few texts, and then more different ones than a run holds. */
SCENARIO(many_messages)
{
    for (int i = 0; i < 300000; i++)
        PROF_LOG(i % 4, "message %d", i < 100000 ? i % 3 : i);
}

static struct prof_site *make_site(const char *name)
{
    return prof_site_new(PROF_KIND_GENERAL, name, PROF_TERMINATED, "", 0, "disk.c", PROF_TERMINATED,
                         7, 0);
}

/* Of kinds that no reader knows. */
SCENARIO(own_kinds)
{
    static const uint64_t stack[] = {0x401000, 0x7f0000001234};
    struct prof_site *pak = make_site("pak"), *retry = make_site("retry"), *odd = make_site("odd");
    PROF_THREAD("main");
    for (int i = 0; i < 10; i++) {
        PROF_FRAME();
        PROF_BLOCK("load");
        spin(1000000);
        const char *path = i % 2 ? "level2.pak" : "level1.pak";
        const struct prof_field fields[] = {
            {PROF_FIELD_DURATION, .number = 500000 + i},
            {PROF_FIELD_TEXT, .data = path, .size_bytes = PROF_TERMINATED},
            {PROF_FIELD_INTEGER, .number = 4096L * i},
            {PROF_FIELD_FLOAT, .real = i / 4.0},
            {PROF_FIELD_BYTES, .data = "\x00\xfe", .size_bytes = 2},
            {PROF_FIELD_STACK, .data = stack, .size_bytes = sizeof stack},
            {PROF_FIELD_ID, .number = 77},
        };
        prof_general(pak,
                     "read took:duration path:text size:integer:bytes share:float head:bytes "
                     "stack:stack request:id",
                     PROF_SHAPE_INTERVAL, fields, 7);
        prof_general(retry, "read path:text attempt:integer", PROF_SHAPE_ATTACHED, fields + 1, 2);
    }
    PROF_FRAME();
    /* Its kind and its field have names that are taken. */
    prof_general(odd, "block name:integer", PROF_SHAPE_INSTANT,
                 &(struct prof_field){PROF_FIELD_INTEGER, .number = -5}, 1);
}

/* Each read begins before the block in which it ends. The last site is of the wrong kind. */
SCENARIO(early_reads)
{
    struct prof_site *pak = make_site("pak");
    spin(2000000);
    for (int i = 0; i < 10; i++) {
        PROF_BLOCK("finish");
        prof_general(pak, "read took:duration", PROF_SHAPE_INTERVAL,
                     &(struct prof_field){PROF_FIELD_DURATION, .number = 1000000}, 1);
    }
    prof_general(prof_site_new(PROF_KIND_BLOCK, "wrong", PROF_TERMINATED, "", 0, "", 0, 0, 0),
                 "read", PROF_SHAPE_INSTANT, NULL, 0);
}

static void serve(int number)
{
    PROF_THREAD(number ? "second" : "first");
    for (int i = 0; i < 30; i++) {
        uint64_t token = 0;
        PROF_EVENT("tick");
        PROF_SPAN_BEGIN("job", &token);
        PROF_BEGIN("request");
        PROF_VALUE("size", 10 * (1 + i % 3));
        PROF_TEXT("route", i % 2 ? "/a" : "/b");
        for (int part = 0; part <= number; part++)
            LEAF("parse");
        PROF_BEGIN("query");
        spin(number == 1 && i == 20 ? 150000000 : 1000000L * (1 + i % 3));
        PROF_END();
        PROF_END();
        PROF_SPAN_END(token);
        if (number == 0)
            PROF_FRAME();
    }
}

SCENARIO(requests)
{
    PROF_THREAD("main");
    for (int i = 0; i < 40; i++)
        PROF_FRAME();
    run_threads(2, serve);
}
