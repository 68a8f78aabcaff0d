/* The instrumented program that the tests record. It uses libprof.so as any program would, and
 * runs the scenario that its argument names. */
#pragma once

#include <prof/prof.h>

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

void subject_add(const char *name, void (*run)(void));

#define SCENARIO(name)                                        \
    static void scenario_##name(void);                        \
    static __attribute__((constructor)) void add_##name(void) \
    {                                                         \
        subject_add(#name, scenario_##name);                  \
    }                                                         \
    static void scenario_##name(void)

#define LEAF(...)                \
    do {                         \
        PROF_BLOCK(__VA_ARGS__); \
    } while (0)

#define CHECK(condition) ((condition) ? (void)0 : subject_fail(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void subject_fail(const char *file, int line, const char *condition);

/* Prints "waiting", and goes on when the test says so. False once the test has said all. */
int wait_for_test(void);

/* The value of GIVEN in the environment, or 0. */
long given_number(void);

int64_t now_ns(void);
void spin(int64_t ns);

/* Runs `n` threads at once, each given its number, and joins them. */
void run_threads(int n, void (*run)(int number));

#ifdef __cplusplus
}
#endif
