/* Comparisons, of a server with made-up times on a made-up machine. */
#include "support/testing.h"

#include "reader/write/writer.h"
#include "support/play.h"
#include "tables/compare/diff.h"

#include <math.h>

#define MS 1000000L

enum {
    REQUEST = PROF_DESCRIPTOR_FIRST_SITE,
    HASH,
    SORT,
    REPLY,
    SITES_END,
};

/* Each request has hash (30 µs), sort (20 µs) and reply (10 µs), and ten of them are a frame. */
typedef struct {
    guint32 seed;
    guint n_requests; /* or 2,000 */

    /* Of hash. */
    double change;
    gboolean has_fast_path; /* in one call of six, which the change leaves alone */
    double drift;           /* it wanders by up to this much, every hundred calls */
    gint64 spike_ns;        /* in one call of fifty */
    gint64 hitch_ns;        /* in one call */
    gboolean is_unreliable;

    gint64 shared_spike_ns; /* in one call of fifty of sort and of reply */
    gint64 sleep_ns;        /* in each reply */
    gint64 stall_ns;        /* in two sorts of three */

    gint64 rivals_ns; /* pre-empt it after every 4 ms */
    gboolean has_switches;
} Server;

typedef struct {
    Server server;
    ProfWriter *writer;
    GRand *random;
    gint64 now_ns, slice_left_ns, switched_ns, running_ns, runnable_ns;
} Machine;

static void leave_cpu(Machine *machine, guint32 state, gint64 ns)
{
    const struct prof_interval stretches[] = {
        {PROF_LANE_CPU, PROF_DESCRIPTOR_RUNNING, .begin_ns = machine->switched_ns,
         .end_ns = machine->now_ns},
        {PROF_LANE_CPU, state, .begin_ns = machine->now_ns, .end_ns = machine->now_ns + ns}};
    for (int i = 0; machine->server.has_switches && i < 2; i++)
        prof_run_interval(prof_writer_get_run(machine->writer), &stretches[i]);
    machine->running_ns += machine->now_ns - machine->switched_ns;
    machine->runnable_ns += state == PROF_DESCRIPTOR_PREEMPTED ? ns : 0;
    machine->switched_ns = machine->now_ns += ns;
}

static void compute(Machine *machine, double usual_ns)
{
    gint64 ns = (gint64)(usual_ns * g_rand_double_range(machine->random, 0.97, 1.03));
    while (machine->server.rivals_ns && ns > machine->slice_left_ns) {
        machine->now_ns += machine->slice_left_ns;
        ns -= machine->slice_left_ns;
        leave_cpu(machine, PROF_DESCRIPTOR_PREEMPTED, machine->server.rivals_ns);
        machine->slice_left_ns = g_rand_int_range(machine->random, 39 * MS / 10, 41 * MS / 10);
    }
    machine->now_ns += ns;
    machine->slice_left_ns -= ns;
}

static void serve(Machine *machine, guint number, double level)
{
    const Server *server = &machine->server;
    struct prof_run_writer *run = prof_writer_get_run(machine->writer);
    prof_run_begin(run, REQUEST, NULL, machine->now_ns);
    prof_run_begin(run, HASH, NULL, machine->now_ns);
    compute(machine, (server->has_fast_path && number % 6 == 0 ? 3000 : 30000 * level) +
                         (double)(number % 50 == 7 ? server->spike_ns : 0));
    machine->now_ns += number == 77 ? server->hitch_ns : 0;
    prof_run_end(run, machine->now_ns);

    prof_run_begin(run, SORT, NULL, machine->now_ns);
    compute(machine, 20000 + (double)(number % 50 == 20 ? server->shared_spike_ns : 0));
    if (server->stall_ns && number % 3 != 0) {
        prof_run_begin(run, PROF_DESCRIPTOR_STALL, NULL, machine->now_ns);
        prof_run_end(run, machine->now_ns += server->stall_ns);
    }
    prof_run_end(run, machine->now_ns);

    prof_run_begin(run, REPLY, NULL, machine->now_ns);
    compute(machine, 10000 + (double)(number % 50 == 40 ? server->shared_spike_ns : 0));
    if (server->sleep_ns)
        leave_cpu(machine, PROF_DESCRIPTOR_WAITING, server->sleep_ns);
    prof_run_end(run, machine->now_ns);
    prof_run_end(run, machine->now_ns);
    if (number % 10 == 9)
        prof_run_frame(run, false, machine->now_ns);
}

static ProfCapture *record(Server server)
{
    static const char *const names[] = {"request", "hash", "sort", "reply"};
    static guint n_files;
    g_autofree char *path = g_strdup_printf("%u.prof", ++n_files);
    struct prof_file file;
    assert_int_equal(prof_file_open(&file, path, PROF_FILE_CREATE), 0);
    g_autoptr(ProfWriter) writer = prof_writer_new(&file, &(struct prof_info){.begin_ns = MS});
    for (guint32 id = REQUEST; id < SITES_END; id++)
        prof_writer_define(writer, &(struct prof_descriptor){
                                       id, id + server.seed, names[id - REQUEST], "serve",
                                       "server.c", "", .kind = PROF_KIND_BLOCK, .status = PROF_ON,
                                       .is_unreliable = id == HASH && server.is_unreliable});
    g_autoptr(GRand) random = g_rand_new_with_seed(server.seed);
    Machine machine = {server, writer, random, MS, MS, MS, 1, 0};
    struct prof_track track = {1, .name = "main", .now_ns = MS, .frame_begin_ns = MS};
    guint n = server.n_requests ? server.n_requests : 2000;
    for (guint first = 0; first < n; first += 100) {
        double level =
            (1 + server.change) * (1 + server.drift * g_rand_double_range(random, -1, 1));
        track.running_ns = server.has_switches ? 0 : machine.running_ns;
        track.runnable_ns = machine.runnable_ns;
        prof_writer_begin_run(writer, &track, &(struct prof_open_block){0}, 0);
        for (guint number = first; number < MIN(first + 100, n); number++)
            serve(&machine, number, level);
        leave_cpu(&machine, PROF_DESCRIPTOR_WAITING, 1);
        const struct prof_track_writer *state = prof_writer_get_run(writer)->state;
        prof_writer_end_run(writer, FALSE);
        track = state->track;
    }
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    assert_int_equal(prof_writer_finish(writer, &(guint64){0}), 0);
    prof_file_close(&file);
    return load_capture(path);
}

static ProfReport *compare_captures(ProfCapture *a, ProfCapture *b)
{
    ProfReport *report = prof_report_changes(
        (ProfCapture *[]){a, b}, (const ProfScope *[]){&PROF_WHOLE_SCOPE, &PROF_WHOLE_SCOPE}, 0,
        NULL, NULL);
    prof_capture_unref(a);
    prof_capture_unref(b);
    return report;
}

static ProfReport *compare(Server a, Server b)
{
    b.seed += 1000;
    return compare_captures(record(a), record(b));
}

/* Each run has the change to hash that is given for it. */
static ProfReport *compare_runs(Server server, const double *a, const double *b, guint n)
{
    g_autoptr(ProfCapture) first = record(server);
    ProfRuns runs = {first, .statistic = PROF_MEDIAN, .budget_ns = MS};
    for (int side = 0; side < 2; side++) {
        runs.runs[side] = g_ptr_array_new_with_free_func((GDestroyNotify)prof_measures_free);
        for (guint i = 0; i < n; i++) {
            server.seed++;
            server.change = (side ? b : a)[i];
            g_autoptr(ProfCapture) capture = record(server);
            g_ptr_array_add(runs.runs[side],
                            prof_measures_new(capture, &PROF_WHOLE_SCOPE, MS, NULL, NULL));
        }
    }
    ProfReport *report = prof_report_runs(&runs);
    g_ptr_array_unref(runs.runs[0]);
    g_ptr_array_unref(runs.runs[1]);
    return report;
}

static const ProfChange *row(const ProfReport *report, const char *name)
{
    return find_row(report, name);
}

static const ProfChange *frames(const ProfReport *report)
{
    for (guint i = 0; i < report->rows->len; i++)
        if (((const ProfChange *)report->rows->pdata[i])->ids[0] == PROF_DESCRIPTOR_FRAME)
            return report->rows->pdata[i];
    g_assert_not_reached();
}

static void assert_nothing_changed(const ProfReport *report)
{
    assert_int_equal(report->rows->len, 5);
    for (guint i = 0; i < report->rows->len; i++) {
        const ProfChange *change = report->rows->pdata[i];
        assert_int_equal(change->main.verdict, PROF_SAME);
        assert_true(change->p99.verdict > PROF_FASTER && change->max.verdict > PROF_FASTER);
    }
}

TEST(a_real_change_is_found_with_its_size_inside_the_interval)
{
    for (int percent = -20; percent <= 20; percent += 10) {
        double expected = percent / 100.0;
        write_play("a.prof", (Play){.n_frames = 300, .seed = 1});
        write_play("b.prof",
                   (Play){200, .seed = 2, .physics_change = expected, .n_extra_threads = 1});
        g_autoptr(ProfReport) report =
            compare_captures(load_capture("a.prof"), load_capture("b.prof"));
        const ProfChange *physics = row(report, "physics");
        assert_int_equal(physics->main.verdict, percent > 0   ? PROF_SLOWER
                                                : percent < 0 ? PROF_FASTER
                                                              : PROF_SAME);
        assert_true(physics->main.least_change < expected && expected < physics->main.most_change &&
                    physics->main.most_change - physics->main.least_change < 0.04);
        assert_true(physics->counts[0] == 300 && physics->counts[1] == 200 &&
                    fabs(physics->calls_change) < 1e-9);
        assert_int_equal(row(report, "render")->main.verdict, PROF_SAME);
        assert_int_equal(row(report, "extra")->main.verdict, PROF_NEW);
    }
    g_autoptr(ProfReport) few =
        compare((Server){.n_requests = 4}, (Server){.n_requests = 4, .change = 1});
    assert_int_equal(row(few, "hash")->main.verdict, PROF_TOO_FEW);
}

TEST(the_same_work_on_a_busier_machine_is_the_same_and_the_load_is_told)
{
    for (guint32 seed = 0; seed < 10; seed++) {
        gboolean has_switches = seed % 2;
        g_autoptr(ProfReport) report =
            compare((Server){seed, .has_switches = has_switches},
                    (Server){seed, .rivals_ns = 4 * MS, .has_switches = has_switches});
        assert_nothing_changed(report);
        assert_int_equal(row(report, "request")->p99.verdict,
                         has_switches ? PROF_SAME : PROF_UNCLEAR);
        assert_in_range(row(report, "request")->p99.values[1], 60000, 63000);
        assert_int_equal(frames(report)->over_budget.values[1], 0);
        assert_true(fabs(row(report, "request")->mean_change) < 0.01);
        assert_contains(report->note,
                        "different load: A was pre-empted for 0% of its time, and B for 5");
        assert_int_equal(strstr(report->note, "were inferred") == NULL, has_switches);
    }
}

TEST(a_slowdown_and_a_spike_are_found_on_a_busy_machine)
{
    for (guint32 seed = 0; seed < 10; seed++) {
        Server usual = {seed, .rivals_ns = 8 * MS, .has_switches = seed % 2}, slower = usual,
               spiked = usual;
        slower.change = 0.1;
        spiked.spike_ns = 570000;
        g_autoptr(ProfReport) first = compare(usual, slower), second = compare(usual, spiked);
        assert_true(row(first, "hash")->main.least_change > 0.08);
        assert_int_equal(row(first, "sort")->main.verdict, PROF_SAME);
        assert_null(strstr(first->note, "load"));
        assert_int_equal(row(second, "hash")->main.verdict, PROF_SAME);
        assert_true(row(second, "hash")->p99.least_change > 10);
        assert_true(row(second, "sort")->p99.verdict > PROF_FASTER);
    }
}

TEST(spikes_as_long_as_a_time_slice_are_not_taken_for_pre_emptions)
{
    g_autoptr(ProfReport) idle = compare((Server){0}, (Server){.spike_ns = 4 * MS});
    assert_in_range(row(idle, "hash")->p99.values[1], 39 * MS / 10, 42 * MS / 10);
    assert_int_equal(row(idle, "hash")->p99.verdict, PROF_SLOWER);
    assert_null(strstr(idle->note, "load"));
    g_autoptr(ProfReport) busy = compare((Server){.rivals_ns = 8 * MS},
                                         (Server){.rivals_ns = 8 * MS, .spike_ns = 13 * MS / 10});
    assert_in_range(row(busy, "hash")->p99.values[1], 12 * MS / 10, 14 * MS / 10);
    assert_int_equal(frames(idle)->over_budget.verdict, PROF_SLOWER);
    assert_true(frames(idle)->over_budget.values[0] == 0 &&
                frames(idle)->over_budget.values[1] == 40);
}

TEST(spikes_that_several_sites_share_are_never_called_the_same)
{
    Server before = {0}, after = {.spike_ns = 2 * MS, .shared_spike_ns = 2 * MS};
    g_autoptr(ProfReport) idle = compare(before, after);
    assert_true(row(idle, "hash")->p99.least_change > 10 &&
                row(idle, "sort")->p99.least_change > 10);
    before.rivals_ns = after.rivals_ns = 12 * MS;
    g_autoptr(ProfReport) busy = compare(before, after);
    assert_true(row(busy, "hash")->p99.most_change > 10 && row(busy, "sort")->p99.most_change > 10);
}

TEST(a_fast_path_does_not_hide_a_slowdown_of_the_other_calls)
{
    g_autoptr(ProfReport) report =
        compare((Server){.has_fast_path = TRUE}, (Server){.has_fast_path = TRUE, .change = 0.3});
    assert_true(row(report, "hash")->main.least_change > 0.1);
}

TEST(a_hitch_that_has_shrunk_shows_in_the_maximum_however_busy_the_machine)
{
    for (int way = 0; way < 4; way++) {
        Server before = {.hitch_ns = 66 * MS,
                         .rivals_ns = way / 2 * 4 * MS,
                         .has_switches = way % 2},
               after = before;
        after.hitch_ns = 27 * MS;
        g_autoptr(ProfReport) report = compare(before, after);
        assert_int_equal(frames(report)->main.verdict, PROF_SAME);
        assert_int_equal(frames(report)->max.verdict, PROF_FASTER);
        assert_int_equal(row(report, "hash")->max.verdict, PROF_FASTER);
        assert_in_range(row(report, "hash")->max.values[1], 27 * MS, 27 * MS + 40000);
        assert_true(row(report, "sort")->max.verdict > PROF_FASTER);
        assert_true(row(report, "hash")->row.index < row(report, "sort")->row.index);
    }
}

TEST(a_wide_interval_is_unclear_and_the_note_says_what_would_settle_it)
{
    g_autoptr(ProfReport) report = compare((Server){.drift = 0.3}, (Server){.drift = 0.3});
    const ProfJudgement *hash = &row(report, "hash")->main;
    assert_true(hash->verdict == PROF_UNCLEAR && hash->least_change < -0.1 &&
                hash->most_change > 0.1);
    assert_int_equal(row(report, "sort")->main.verdict, PROF_SAME);
    assert_contains(report->note, "To settle that, record A and B in turn, 5 times or more");
}

TEST(stalls_are_taken_out)
{
    g_autoptr(ProfReport) report = compare((Server){0}, (Server){.stall_ns = 50000});
    assert_nothing_changed(report);
}

TEST(a_longer_wait_counts_unless_the_machine_was_busier)
{
    Server before = {.sleep_ns = 100000, .has_switches = TRUE}, after = before;
    after.sleep_ns *= 2;
    g_autoptr(ProfReport) alike = compare(before, after);
    assert_int_equal(row(alike, "reply")->main.verdict, PROF_SLOWER);
    after.rivals_ns = 4 * MS;
    g_autoptr(ProfReport) busier = compare(before, after);
    assert_int_equal(row(busier, "reply")->main.verdict, PROF_UNCLEAR);
}

TEST(an_unreliable_site_gets_no_verdict)
{
    g_autoptr(ProfReport) report =
        compare((Server){0}, (Server){.change = 1, .is_unreliable = TRUE});
    assert_true(row(report, "hash")->is_unreliable &&
                row(report, "hash")->main.verdict == PROF_UNCLEAR);
}

TEST(the_spread_between_runs_counts)
{
    static const double calm[] = {0, 0.01, -0.01, 0.005, 0},
                        calm_and_slower[] = {0.1, 0.11, 0.09, 0.1, 0.6};
    static const double wild[] = {0, 0.2, -0.15, 0.1, -0.1},
                        wild_and_slower[] = {0.1, 0.3, -0.05, 0.2, 0};
    g_autoptr(ProfReport) clear = compare_runs((Server){0}, calm, calm_and_slower, 5);
    assert_true(row(clear, "hash")->main.least_change > 0.05 &&
                fabs(row(clear, "hash")->main.change - 0.1) < 0.01);
    assert_int_equal(row(clear, "hash")->counts[1], 2000);
    assert_int_equal(row(clear, "sort")->main.verdict, PROF_SAME);
    g_autoptr(ProfReport) unclear = compare_runs((Server){0}, wild, wild_and_slower, 5);
    assert_int_equal(row(unclear, "hash")->main.verdict, PROF_UNCLEAR);
    assert_contains(unclear->note, "20 of each would halve the noise");
}

TEST(runs_settle_a_site_that_is_called_once_in_each)
{
    static const double none[5], half[] = {0.5, 0.5, 0.5, 0.5, 0.5};
    g_autoptr(ProfReport) report = compare_runs((Server){.n_requests = 1}, none, half, 5);
    assert_int_equal(row(report, "hash")->main.verdict, PROF_SLOWER);
}

TEST(large_batches_are_sampled_fairly)
{
    Server many = {.n_requests = 60000, .spike_ns = 30000}, slower = many;
    slower.change = 0.03;
    g_autoptr(ProfReport) report = compare(many, slower);
    assert_in_range(row(report, "hash")->main.values[0], 29900, 30100);
    assert_true(fabs(row(report, "hash")->main.change - 0.03) < 0.002);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_real_change_is_found_with_its_size_inside_the_interval),
        SANDBOXED(the_same_work_on_a_busier_machine_is_the_same_and_the_load_is_told),
        SANDBOXED(a_slowdown_and_a_spike_are_found_on_a_busy_machine),
        SANDBOXED(spikes_as_long_as_a_time_slice_are_not_taken_for_pre_emptions),
        SANDBOXED(spikes_that_several_sites_share_are_never_called_the_same),
        SANDBOXED(a_fast_path_does_not_hide_a_slowdown_of_the_other_calls),
        SANDBOXED(a_hitch_that_has_shrunk_shows_in_the_maximum_however_busy_the_machine),
        SANDBOXED(a_wide_interval_is_unclear_and_the_note_says_what_would_settle_it),
        SANDBOXED(stalls_are_taken_out),
        SANDBOXED(a_longer_wait_counts_unless_the_machine_was_busier),
        SANDBOXED(an_unreliable_site_gets_no_verdict),
        SANDBOXED(the_spread_between_runs_counts),
        SANDBOXED(runs_settle_a_site_that_is_called_once_in_each),
        SANDBOXED(large_batches_are_sampled_fairly),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
