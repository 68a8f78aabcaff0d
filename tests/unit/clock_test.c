/* Ticks to nanoseconds, on a made-up clock of 3 GHz that is suspended for an hour. */
#include "support/testing.h"

#include "format/clock.h"

#define MS ((int64_t)1000000)
#define HOUR (3600000 * MS)

typedef struct {
    struct prof_clock_pairs pairs;
    struct prof_clock_pair now;
} Machine;

static void pass(Machine *machine, int64_t ns)
{
    machine->now.ticks += 3 * (uint64_t)ns;
    machine->now.ns += ns;
}

static void read_pair(Machine *machine)
{
    prof_clock_add(&machine->pairs, machine->now);
}

/* It has been up for two hours, and its program for a second. */
static Machine *machine_new(void)
{
    Machine *machine = g_new0(Machine, 1);
    pass(machine, 2 * HOUR);
    read_pair(machine);
    pass(machine, 1000 * MS);
    read_pair(machine);
    return machine;
}

static void assert_converts(const Machine *machine, struct prof_clock_pair moment)
{
    struct prof_clock_line line = prof_clock_find(&machine->pairs, moment.ticks);
    assert_in_range(prof_clock_ns(&line, moment.ticks), moment.ns - 10, moment.ns + 10);
}

/* A record is made before the suspend, and a block of 5 ms after it. None is drained until then. */
static void check_suspend(void (*suspend)(Machine *machine))
{
    g_autofree Machine *machine = machine_new();
    pass(machine, 10 * MS);
    struct prof_clock_pair before = machine->now;
    pass(machine, 60000 * MS);
    suspend(machine);
    pass(machine, 2000 * MS);
    struct prof_clock_pair begin = machine->now;
    pass(machine, 5 * MS);
    struct prof_clock_pair end = machine->now;
    pass(machine, 20 * MS);
    read_pair(machine);
    assert_converts(machine, before);
    assert_converts(machine, begin);
    assert_converts(machine, end);

    pass(machine, 7 * MS);
    struct prof_clock_pair later = machine->now;
    pass(machine, 30 * MS);
    read_pair(machine);
    assert_converts(machine, later);
}

static void count_on(Machine *machine)
{
    machine->now.ticks += 3 * (uint64_t)HOUR;
}

static void count_afresh(Machine *machine)
{
    machine->now.ticks = 0;
}

TEST(a_counter_that_goes_on_through_a_suspend_does_not_shrink_a_block)
{
    check_suspend(count_on);
}

TEST(a_counter_that_starts_again_does_not_move_a_block_into_the_past)
{
    check_suspend(count_afresh);
}

TEST(a_clock_that_is_slewed_is_followed)
{
    g_autofree Machine *machine = machine_new();
    struct prof_clock_pair half = {machine->now.ticks + 1500 * MS, machine->now.ns + 525 * MS};
    pass(machine, 1000 * MS);
    machine->now.ns += 50 * MS;
    read_pair(machine);
    assert_converts(machine, half);
}

TEST(after_a_suspend_a_dead_program_s_last_ticks_have_the_true_rate)
{
    g_autofree Machine *machine = machine_new();
    count_on(machine);
    for (int i = 0; i < 2; i++) {
        pass(machine, 30 * MS);
        read_pair(machine);
    }
    pass(machine, 20 * MS);
    prof_clock_extend(&machine->pairs, 0);
    assert_converts(machine, machine->now);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_that_goes_on_through_a_suspend_does_not_shrink_a_block),
        cmocka_unit_test(a_counter_that_starts_again_does_not_move_a_block_into_the_past),
        cmocka_unit_test(a_clock_that_is_slewed_is_followed),
        cmocka_unit_test(after_a_suspend_a_dead_program_s_last_ticks_have_the_true_rate),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
