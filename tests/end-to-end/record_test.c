/* What a program records into a file. */
#include "support/testing.h"

#include "format/mapping.h"
#include "reader/open/programs.h"
#include "support/child.h"

#include <glib/gstdio.h>

TEST(every_macro_records_its_block_where_it_belongs)
{
    g_autoptr(ProfCapture) capture = child_record("macros", TO_FILE);
    assert_true(prof_capture_is_complete(capture));
    assert_outline(capture, find_track(capture, "main"),
                   "outer(helper load(helper) parse copied(helper))");
    assert_int_equal(capture->figures.n_blocks, 7);
    assert_int_equal(capture->figures.n_unfinished, 0);
    assert_int_equal(stats_named(capture, "{name}")->count, 1);

    g_autoptr(GArray) blocks = dup_blocks(capture, find_track(capture, "main"));
    assert_int_equal(g_array_index(blocks, ProfSlice, 2).end_ns,
                     g_array_index(blocks, ProfSlice, 4).begin_ns);
    const ProfDescriptor *outer =
        prof_capture_find_site(capture, g_array_index(blocks, ProfSlice, 0).descriptor);
    assert_true(g_str_has_suffix(outer->file, "subject/blocks.c") && outer->line > 0);
}

TEST(run_time_names_may_be_null_empty_too_long_or_malformed)
{
    g_autoptr(ProfCapture) capture = child_record("names", TO_FILE);
    g_autoptr(GString) expected = g_string_new("{names[i]} {names[i]} ");
    for (int i = 0; i < 4096 / 3; i++)
        g_string_append(expected, "日");
    g_string_append(expected, "… bad \xff");
    assert_outline(capture, find_track(capture, "main"), expected->str);
}

TEST(every_name_stays_with_its_block_across_chunks_packets_and_stalls)
{
    g_autoptr(ProfCapture) capture = child_record("many_names", TO_FILE " PROF_MEMORY=256K");
    assert_int_equal(capture->tracks->len, 3);
    for (guint t = 0; t < 3; t++) {
        g_autoptr(GArray) blocks = dup_blocks(capture, capture->tracks->pdata[t]);
        int n = 0;
        for (guint i = 0; i < blocks->len; i++) {
            const ProfSlice *block = &g_array_index(blocks, ProfSlice, i);
            if (block->depth > 0 || block->descriptor == PROF_DESCRIPTOR_STALL) {
                assert_null(block->name);
                continue;
            }
            g_autofree char *expected = g_strdup_printf(" %d %*s", n, n % 600, "");
            assert_string_equal(block->name + 1, expected);
            n++;
        }
        assert_int_equal(n, 30000);
    }
}

TEST(nesting_past_the_limit_is_counted_and_later_blocks_are_right)
{
    g_autoptr(ProfCapture) capture = child_record("too_deep", TO_FILE);
    assert_int_equal(capture->figures.n_blocks, 1024 + 1);
    assert_int_equal(capture->figures.losses[PROF_LOSS_TOO_DEEP], 2000 - 1024);
    g_autofree char *outline = dup_outline(capture, capture->tracks->pdata[0]);
    assert_true(g_str_has_suffix(outline, ")) helper"));
}

TEST(unbalanced_blocks_do_not_spoil_later_ones)
{
    g_autoptr(ProfCapture) capture = child_record("unbalanced", TO_FILE);
    assert_outline(capture, find_track(capture, "main"),
                   "scope(never ended) jumped into(jump_out) no begin(helper) helper");
    assert_int_equal(capture->figures.losses[PROF_LOSS_STRAY_END], 2);
    assert_int_equal(prof_capture_count_lost(capture), 0);
}

TEST(a_scope_s_end_in_the_wrong_place_ends_nothing_and_marks_its_site)
{
    g_autoptr(ProfCapture) capture = child_record("misplaced_ends", TO_FILE);
    assert_outline(capture, find_track(capture, "main"),
                   "first(second) outer(inner(still inside)) handed>");
    assert_outline(capture, find_track(capture, "other"), "own(still inside)");
    assert_int_equal(capture->figures.losses[PROF_LOSS_STRAY_END], 2);
    g_autofree char *warnings = dup_warnings(capture);
    assert_contains(warnings, "The times of “second” and “handed” are unreliable");
}

TEST(the_warning_for_a_stray_end_names_its_thread)
{
    g_autoptr(ProfCapture) capture = child_record("ending_on_another_thread", TO_FILE);
    g_autofree char *warnings = dup_warnings(capture);
    assert_contains(warnings, "1 end had no PROF_BEGIN to end, on thread “finisher");
}

TEST(a_jump_out_of_a_signal_handler_does_not_stop_the_recording)
{
    g_autoptr(ProfCapture) capture = child_record("jumps_from_handlers", TO_FILE);
    assert_int_equal(stats_named(capture, "after the jump")->count, 50);
    assert_int_equal(capture->figures.n_damages, 0);
}

TEST(prof_stop_does_not_end_the_output_file_s_recording)
{
    g_autoptr(ProfCapture) capture = child_record("stopping", TO_FILE);
    assert_outline(capture, find_track(capture, "subject"), "before after");
}

TEST(threads_that_outrun_a_small_pool_stall_and_lose_nothing)
{
    g_autoptr(ProfCapture) capture = child_record("hammer", TO_FILE " PROF_MEMORY=256KiB");
    const ProfStats *parent = stats_named(capture, "parent"),
                    *child = stats_named(capture, "helper");
    const ProfStats *stalls = stats_named(capture, "profiler stall");
    assert_int_equal(parent->count, 8 * 250000);
    assert_int_equal(capture->figures.n_blocks, 2 * parent->count);
    assert_int_equal(prof_capture_count_lost(capture), 0);
    assert_true(stalls->count > 0);

    /* A stall is never in a leaf, and is no part of the self time of the block that it is in. */
    assert_int_equal(child->self_ns, child->total_ns);
    assert_in_range(parent->total_ns - parent->self_ns - child->total_ns, 0, stalls->total_ns);
}

TEST(an_unnamed_thread_has_the_name_that_the_system_last_had)
{
    g_autoptr(ProfCapture) capture = child_record("thread_names", TO_FILE);
    static const char *const names[] = {"subject", "a name longer than the system allows",
                                        "named early", "named late"};
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    assert_int_equal(tracks->len, G_N_ELEMENTS(names));
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(((ProfTrack *)tracks->pdata[i])->name, names[i]);
}

TEST(short_threads_each_get_a_track)
{
    g_autoptr(ProfCapture) capture = child_record("short_threads", TO_FILE);
    assert_int_equal(capture->tracks->len, 2000);
    assert_int_equal(capture->figures.n_blocks, 2000);
}

TEST(unasked_the_library_starts_opens_and_evaluates_nothing)
{
    Child *child = child_start("unasked", "");
    int status = child_finish(child);
    assert_string_equal(child_errors(child), "");
    assert_int_equal(status, 0);
}

TEST(a_save_inside_open_blocks_keeps_their_finished_children_and_goes_on)
{
    g_autoptr(ProfCapture) capture = child_record("save_inside_blocks", "");
    g_autoptr(ProfCapture) early = load_capture("early.prof");
    assert_outline(early, find_track(early, "main"), "outer>(first inner>(second))");
    assert_outline(capture, find_track(capture, "main"), "outer>(first inner>(second third))");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->figures.n_blocks, 3);
    assert_int_equal(capture->figures.n_unfinished, 2);
    assert_int_equal(stats_named(capture, "outer")->count, 0);
}

TEST(a_begin_decides_and_its_end_obeys_whatever_is_switched)
{
    g_autoptr(ProfCapture) capture = child_record("switching", "");
    assert_outline(capture, find_track(capture, "main"), "a across(b c) ends after the stop");
    assert_int_equal(capture->figures.losses[PROF_LOSS_STRAY_END], 0);
    assert_int_equal(capture->pauses->len, 2);
    /* The time across the pause is not a frame. */
    assert_int_equal(prof_capture_get_frames(capture).stats->count, 2);
}

TEST(clearing_forgets_what_came_before_and_cuts_open_blocks)
{
    g_autoptr(ProfCapture) capture = child_record("clearing", "");
    assert_outline(capture, find_track(capture, "main"), "<across(kept)");
    assert_int_equal(capture->figures.n_blocks, 1);
    assert_int_equal(capture->figures.n_unfinished, 1);
    static const char *const empty_ones[] = {"never-started.prof", "cleared.prof"};
    for (size_t i = 0; i < G_N_ELEMENTS(empty_ones); i++) {
        g_autoptr(ProfCapture) empty = load_capture(empty_ones[i]);
        assert_true(prof_capture_is_complete(empty) && prof_capture_is_empty(empty));
    }
}

TEST(failed_calls_return_their_errno_and_leave_the_earlier_file)
{
    g_autoptr(ProfCapture) capture = child_record("failing_calls", "");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->figures.n_blocks, 1);
}

TEST(a_full_disk_ends_the_recording_and_not_the_program)
{
    Child *child = child_start("full_disk", TO_FILE);
    assert_int_equal(child_finish(child), 0);
    assert_contains(child_errors(child),
                    "prof: recording has stopped: cannot write to out.prof: File too large\n");
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_int_equal(capture->figures.ending, PROF_ENDING_CUT);
    assert_int_equal(capture->figures.n_damages, 0);
    assert_int_equal(stats_named(capture, "earlier")->count, 1);
}

TEST(bad_settings_are_named_and_the_program_runs_on)
{
    static const char *const cases[][2] = {
        {"PROF_OUTPUT=no/such.prof", "cannot record to no/such.prof: No such file or directory"},
        {"PROF_OUTPUT=run", "cannot record to run: Is a directory"},
        {"PROF_OUTPUT=/dev/null", "cannot record to /dev/null: Not a regular file"},
        {"PROF_MEMORY=64", "PROF_MEMORY=64 is ignored"},
        {"PROF_MEMORY=lots", "PROF_MEMORY=lots is ignored"},
        {"PROF_MEMORY=99999999999G", "from 256K to 64G"},
        {"PROF_RING=5m", "“5m” in PROF_RING is ignored"},
        {"PROF_LISTEN=yes", "PROF_LISTEN=yes is ignored"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Child *child = child_start("macros", cases[i][0]);
        assert_int_equal(child_finish(child), 0);
        assert_contains(child_errors(child), cases[i][1]);
    }
}

static void assert_has_macros(const char *format, const Child *child)
{
    g_autoptr(GString) path = g_string_new(format);
    g_string_replace(path, "PID", child->target, 1);
    g_autoptr(ProfCapture) capture = load_capture(path->str);
    assert_int_equal(capture->figures.n_blocks, 7);
}

TEST(an_output_that_is_in_use_is_never_overwritten)
{
    Child *first = child_start("steps", TO_FILE);
    child_read(first);
    Child *second = child_start("macros", TO_FILE);
    assert_int_equal(child_finish(second), 0);
    child_go(first);
    assert_int_equal(child_finish(first), 0);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_int_equal(capture->figures.n_blocks, 100);
    assert_has_macros("out.PID.prof", second);

    g_autoptr(ProfCapture) later = child_record("save_onto_output", TO_FILE);
    assert_true(prof_capture_is_complete(later) && later->figures.n_blocks == 1);
    /* The earlier capture, still open here, has not changed under us. */
    g_autoptr(GArray) blocks = dup_blocks(capture, find_track(capture, "main"));
    assert_int_equal(blocks->len, 100);
}

TEST(the_output_name_takes_the_process_id)
{
    Child *child = child_start("macros", "PROF_OUTPUT=100%%-%p.prof");
    assert_int_equal(child_finish(child), 0);
    assert_has_macros("100%-PID.prof", child);
}

TEST(an_exec_keeps_the_capture_from_before_it)
{
    Child *child = child_start("executing", TO_FILE);
    assert_int_equal(child_finish(child), 0);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_int_equal(stats_named(capture, "before")->count, 1);
    assert_has_macros("out.PID.prof", child);
}

TEST(our_threads_do_not_keep_a_process_alive)
{
    skip_under_thread_sanitizer("the sanitizer's own thread keeps it alive");
    g_autoptr(ProfCapture) capture = child_record("main_leaves_first", TO_FILE " PROF_LISTEN=1");
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->figures.n_blocks, 1);
}

TEST(chunks_outlive_a_killed_program_and_not_a_clean_exit)
{
    prof_capture_unref(child_record("macros", TO_FILE));
    g_auto(GStrv) none = child_list_files(PROF_MAPPING_SUFFIX);
    assert_null(none[0]);

    assert_int_equal(child_finish(child_start("killed", TO_FILE)), SIGKILL);
    g_auto(GStrv) remains = child_list_files(PROF_MAPPING_SUFFIX);
    assert_int_equal(g_strv_length(remains), 1);
    g_autofree char *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents(remains[0], &bytes, &size, NULL));
    assert_non_null(memmem(bytes, size, "words that only a chunk holds", 29));
    assert_private(remains[0]);
}

TEST(old_remains_are_cleared)
{
    for (int i = 0; i < 68; i++) {
        child_finish(child_start("killed", TO_FILE));
        child_kill_all();
    }
    g_auto(GStrv) remains = child_list_files(PROF_MAPPING_SUFFIX);
    assert_int_equal(g_strv_length(remains), 64 + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(every_macro_records_its_block_where_it_belongs),
        SANDBOXED(run_time_names_may_be_null_empty_too_long_or_malformed),
        SANDBOXED(every_name_stays_with_its_block_across_chunks_packets_and_stalls),
        SANDBOXED(nesting_past_the_limit_is_counted_and_later_blocks_are_right),
        SANDBOXED(unbalanced_blocks_do_not_spoil_later_ones),
        SANDBOXED(a_scope_s_end_in_the_wrong_place_ends_nothing_and_marks_its_site),
        SANDBOXED(the_warning_for_a_stray_end_names_its_thread),
        SANDBOXED(a_jump_out_of_a_signal_handler_does_not_stop_the_recording),
        SANDBOXED(prof_stop_does_not_end_the_output_file_s_recording),
        SANDBOXED(threads_that_outrun_a_small_pool_stall_and_lose_nothing),
        SANDBOXED(an_unnamed_thread_has_the_name_that_the_system_last_had),
        SANDBOXED(short_threads_each_get_a_track),
        SANDBOXED(unasked_the_library_starts_opens_and_evaluates_nothing),
        SANDBOXED(a_save_inside_open_blocks_keeps_their_finished_children_and_goes_on),
        SANDBOXED(a_begin_decides_and_its_end_obeys_whatever_is_switched),
        SANDBOXED(clearing_forgets_what_came_before_and_cuts_open_blocks),
        SANDBOXED(failed_calls_return_their_errno_and_leave_the_earlier_file),
        SANDBOXED(a_full_disk_ends_the_recording_and_not_the_program),
        SANDBOXED(bad_settings_are_named_and_the_program_runs_on),
        SANDBOXED(an_output_that_is_in_use_is_never_overwritten),
        SANDBOXED(the_output_name_takes_the_process_id),
        SANDBOXED(an_exec_keeps_the_capture_from_before_it),
        SANDBOXED(our_threads_do_not_keep_a_process_alive),
        SANDBOXED(chunks_outlive_a_killed_program_and_not_a_clean_exit),
        SANDBOXED(old_remains_are_cleared),
    };
    return run_library_tests(tests, G_N_ELEMENTS(tests));
}
