/* However a program begins, splits and ends, its capture is right. */
#include "support/testing.h"

#include "format/mapping.h"
#include "reader/open/programs.h"
#include "support/invented.h"
#include "support/live.h"

#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* The sanitizers would catch the signals, and report them. */
#define LEFT_TO_DIE                                                              \
    " ASAN_OPTIONS=handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_abort=0" \
    " TSAN_OPTIONS=handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_abort=0"

static void copy_file(const char *from, const char *to)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(from, &bytes, &size, NULL));
    write_file(to, bytes, size);
}

TEST(every_kind_of_death_leaves_every_block_and_those_still_open)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    (void)signal(SIGINT, SIG_DFL);
    static const int ways[] = {SIGSEGV, -1, SIGABRT, SIGINT, SIGTERM, 0, SIGKILL};
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        /* Wine ends only the thread whose stack has overflowed. */
        if (ways[i] < 0 && subject_is_for("windows"))
            continue;
        g_autofree char *settings = g_strdup_printf(TO_FILE LEFT_TO_DIE " GIVEN=%d", ways[i]);
        int status = child_finish(child_start("dying", settings));
        assert_int_equal(WTERMSIG(status), ways[i] < 0 ? SIGSEGV : ways[i]);

        /* The second time, it is the completed file alone. */
        for (int time = 0; time < 2; time++) {
            g_autoptr(ProfCapture) capture = load_capture("out.prof");
            /* Windows tells a DLL even of an _exit(). */
            assert_true(capture->figures.has_died || (ways[i] == 0 && subject_is_for("windows")));
            assert_true(prof_capture_is_complete(capture));
            assert_int_equal(capture->figures.n_blocks, 100000);
            g_autofree char *outline = dup_outline(capture, find_track(capture, "main"));
            assert_true(g_str_has_prefix(outline, "outer>(finished "));
            assert_true(g_str_has_suffix(outline, " finished last words>)"));
        }
        g_auto(GStrv) remains = child_list_files(PROF_MAPPING_SUFFIX);
        /* Windows identifies the output in a way of its own, so here it passes for a copy. */
        assert_true(!remains[0] || subject_is_for("windows"));
    }
}

TEST(a_program_that_hung_is_recorded_until_its_death)
{
    child_finish(child_start("hanging", TO_FILE));
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    g_autoptr(GArray) blocks = dup_blocks(capture, capture->main_track);
    const ProfSlice *hung = &g_array_index(blocks, ProfSlice, 0);
    assert_true(hung->end_ns - hung->begin_ns > 100000000);
}

TEST(no_signal_handler_is_installed)
{
    child_succeed(child_start("handlers_are_unchanged",
                              TO_FILE LEFT_TO_DIE " PROF_LISTEN=1 PROF_RING=1s PROF_BUDGET=1s"));
}

static void read_counts(guint64 counts[2])
{
    g_autofree guint64 *read = NULL;
    assert_true(g_file_get_contents("counts", (char **)&read, NULL, NULL));
    memcpy(counts, read, 2 * sizeof *counts);
}

TEST(a_kill_at_any_moment_leaves_each_finished_block_exactly_once)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(4);
    for (int round = 0; round < 30; round++) {
        guint64 counts[2] = {0};
        write_file("counts", counts, sizeof counts);
        Child *child =
            child_start("counting_until_killed", round % 2 ? TO_FILE : TO_FILE " PROF_MEMORY=256K");
        WAIT_UNTIL(counts[0] && counts[1], read_counts(counts));
        g_usleep((gulong)g_rand_int_range(dice, 0, 60000));
        child_kill(child);

        read_counts(counts);
        g_autoptr(ProfCapture) capture = load_capture("out.prof");
        assert_true(prof_capture_is_complete(capture));
        /* The kill may come between a block's end and its count. */
        assert_in_range(find_track(capture, "first")->n_blocks, counts[0], counts[0] + 1);
        assert_in_range(find_track(capture, "second")->n_blocks, counts[1], counts[1] + 1);
        /* On each thread: the outer block, and perhaps a counted one and a stall. */
        assert_in_range(capture->figures.n_unfinished, 2, 6);
    }
}

static guint64 count_blocks_in(const char *path)
{
    g_autoptr(ProfCapture) capture = load_capture(path);
    return capture->figures.n_blocks;
}

TEST(the_cut_file_opens_elsewhere_and_half_a_packet_is_mended_here)
{
    Child *child = start_waiting("steps", TO_FILE);
    step(child);
    WAIT_UNTIL(count_blocks_in("out.prof") == 100, g_usleep(1000));
    step(child);
    child_kill(child);
    FILE *file = fopen("out.prof", "a");
    assert_true(fputs("half", file) >= 0 && fclose(file) == 0);

    copy_file("out.prof", "copy.prof");
    assert_int_equal(g_rename("run/prof", "run/elsewhere"), 0);
    g_autoptr(ProfCapture) copy = load_capture("copy.prof");
    assert_int_equal(copy->figures.ending, PROF_ENDING_CUT);
    assert_in_range(copy->figures.n_blocks, 100, 200);

    assert_int_equal(g_rename("run/elsewhere", "run/prof"), 0);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->figures.n_blocks, 200);
}

TEST(a_short_program_can_be_held_until_a_viewer_is_there)
{
    child_start("stopping", "PROF_LISTEN=1 PROF_WAIT=1");
    g_autoptr(GPtrArray) programs = child_list();
    WAIT_UNTIL(programs->len == 1 && ((ProfProgram *)programs->pdata[0])->address,
               (g_usleep(1000), g_ptr_array_unref(programs), programs = child_list()));
    g_autoptr(ProfConnection) connection =
        prof_connection_open(((ProfProgram *)programs->pdata[0])->address, NULL, NULL, NULL);
    assert_non_null(connection);
    prof_connection_set_recording(connection, TRUE);
    assert_int_equal(stats_named(receive_to_the_end(connection), "before")->count, 1);
    assert_true(prof_capture_is_complete(prof_connection_get_capture(connection)));
}

TEST(blocks_are_recorded_before_main_after_it_and_in_threads_that_end_oddly)
{
    g_autoptr(ProfCapture) capture = child_record("odd_places", TO_FILE " ODD_PLACES=1");
    assert_true(prof_capture_is_complete(capture));
    assert_outline(capture, capture->main_track, "constructor atexit destructor");
    assert_int_equal(stats_named(capture, "key destructor")->count, 2);
    assert_int_equal(stats_named(capture, "before the cancellation")->count, 100000);
}

TEST(each_forked_child_records_to_a_file_of_its_own)
{
    /* In the child, LeakSanitizer misses the scenario's own other threads, and says so. */
    Child *child =
        child_start("forking_while_others_record", TO_FILE " ASAN_OPTIONS=detect_leaks=0");
    for (int i = 0; i < 20; i++) {
        g_autofree char *path = g_strdup_printf("out.%s.prof", child_read(child));
        g_autoptr(ProfCapture) own = load_capture(path);
        assert_true(prof_capture_is_complete(own));
        assert_int_equal(own->figures.n_blocks, 1000);
        assert_int_equal(stats_named(own, "child")->count, 1000);
    }
    child_succeed(child);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(stats_named(capture, "parent")->count, 20);
    assert_int_equal(capture->figures.n_blocks, 20 + stats_named(capture, "busy")->count);
}

TEST(a_block_that_is_open_at_a_fork_is_the_parent_s_alone)
{
    g_autoptr(ProfCapture) capture = child_record("forking", TO_FILE);
    assert_outline(capture, find_track(capture, "main"), "parent(after)");
}

TEST(a_child_forked_during_a_save_does_not_hold_the_file)
{
    child_succeed(child_start("forking_while_saving", ""));
}

#define CLOSING_IS_A_RACE "the thread sanitizer takes the closing itself for a race"

TEST(a_daemon_that_closes_our_descriptors_keeps_its_files_and_its_capture)
{
    skip_under_thread_sanitizer(CLOSING_IS_A_RACE);
    Child *child = start_waiting("closing_every_descriptor", TO_FILE " PROF_LISTEN=1");
    g_autoptr(ProfConnection) before = watch(child->target);
    step(child);
    assert_int_equal(receive_to_the_end(before)->figures.ending, PROF_ENDING_CUT);
    g_autoptr(ProfConnection) after = NULL;
    WAIT_UNTIL((after = prof_connection_open(child->target, NULL, NULL, NULL)), g_usleep(1000));
    child_succeed(child);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->figures.n_blocks, 100001);
    GStatBuf status;
    assert_true(g_stat("own", &status) == 0 && status.st_size == 0);
}

TEST(after_such_closing_what_was_kept_is_still_there_and_recording_goes_on)
{
    skip_under_thread_sanitizer(CLOSING_IS_A_RACE);
    g_autoptr(ProfCapture) capture = child_record("closing_after_the_start", "");
    assert_int_equal(stats_named(capture, "after")->count, 1);
    assert_int_equal(stats_named(capture, "before")->count, 1);
    assert_true(prof_capture_is_complete(capture));
}

TEST(reloaded_plug_ins_keep_their_names_and_one_descriptor_each)
{
    int status = -1;
    const char *command =
        "sh -c '" TO_FILE " \"$BUILD\"/tests/plug-in/host \"$BUILD\"/tests/plug-in/lib*.so'";
    assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL) && status == 0);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(stats_named(capture, "one")->count, 3);
    assert_int_equal(stats_named(capture, "two")->count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_kind_of_death_leaves_every_block_and_those_still_open),
        SANDBOXED(a_program_that_hung_is_recorded_until_its_death),
        SANDBOXED(no_signal_handler_is_installed),
        SANDBOXED(a_kill_at_any_moment_leaves_each_finished_block_exactly_once),
        SANDBOXED(the_cut_file_opens_elsewhere_and_half_a_packet_is_mended_here),
        SANDBOXED(a_short_program_can_be_held_until_a_viewer_is_there),
        SANDBOXED(blocks_are_recorded_before_main_after_it_and_in_threads_that_end_oddly),
        SANDBOXED(each_forked_child_records_to_a_file_of_its_own),
        SANDBOXED(a_block_that_is_open_at_a_fork_is_the_parent_s_alone),
        SANDBOXED(a_child_forked_during_a_save_does_not_hold_the_file),
        SANDBOXED(a_daemon_that_closes_our_descriptors_keeps_its_files_and_its_capture),
        SANDBOXED(after_such_closing_what_was_kept_is_still_there_and_recording_goes_on),
        SANDBOXED(reloaded_plug_ins_keep_their_names_and_one_descriptor_each),
    };
    return run_library_tests(tests, G_N_ELEMENTS(tests));
}
