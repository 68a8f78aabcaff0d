/* The GPU core, against a simulation. */
#include "gpu/simulation.h"
#include "support/testing.h"

#include <errno.h>

enum {
    MS = 1000000,
    FRAME_NS = 16 * MS,
};

static const Model context = {FALSE, TRUE, 1, 0, 64}, queue = {TRUE, TRUE, 1, 0, 64};

typedef struct {
    struct prof_gpu_list *list;
    GArray *commands; /* NULL for a context */
} Buffer;

static Buffer new_buffer(struct prof_gpu *gpu, enum prof_gpu_use use)
{
    if (prof_gpu_immediate_list(gpu))
        return (Buffer){prof_gpu_immediate_list(gpu), NULL};
    Buffer buffer = {prof_gpu_list_new(gpu), sim_new_commands()};
    prof_gpu_list_begin(buffer.list, buffer.commands, use);
    return buffer;
}

static void free_buffer(Buffer *buffer)
{
    prof_gpu_list_free(buffer->list);
    g_clear_pointer(&buffer->commands, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, free_buffer)

static gint64 add_block(Buffer buffer, const char *name, gint64 ns)
{
    PROF_GPU_BLOCK_NAMED(buffer.list, name);
    return sim_work(buffer.commands, ns);
}

static gint64 submit(struct prof_gpu *gpu, Buffer buffer)
{
    prof_gpu_submit(gpu, &buffer.list, 1);
    return buffer.commands ? sim_run(buffer.commands) : 0;
}

/* Returns when it really begins. */
static gint64 run_block(struct prof_gpu *gpu, const char *name, gint64 ns)
{
    g_auto(Buffer) buffer = new_buffer(gpu, PROF_GPU_ONCE);
    gint64 begin_ns = add_block(buffer, name, ns);
    return buffer.commands ? submit(gpu, buffer) : begin_ns;
}

static void assert_losses(guint64 full, guint64 disjoint, guint64 gone, guint64 unfinished)
{
    assert_memory_equal(sim.losses, ((guint64[]){full, disjoint, gone, unfinished}),
                        sizeof sim.losses);
}

/* The worst error of any begin or end, over frames in which the GPU works for `work_ns`. The CPU
 * stays at most one frame ahead. */
static gint64 play(Model model, gint64 seconds, gint64 work_ns)
{
    struct prof_gpu *gpu = sim_open(model);
    g_autoptr(GArray) truths = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 until_ns = sim.now_ns + seconds * 1000 * MS; sim.now_ns < until_ns;) {
        gint64 last_done_ns = sim.idle_at_ns, begin_ns = run_block(gpu, "work", work_ns);
        g_array_append_val(truths, begin_ns);
        prof_gpu_collect(gpu);
        sim.now_ns = MAX(sim.now_ns + FRAME_NS, last_done_ns);
    }
    assert_int_equal(sim.n_sleeps, 0);
    sim.now_ns = MAX(sim.now_ns, sim.idle_at_ns);
    prof_gpu_close(gpu);
    assert_int_equal(sim.blocks->len, truths->len);
    assert_losses(0, 0, 0, 0);

    gint64 worst_ns = 0;
    for (guint i = 0; i < truths->len; i++) {
        const Block *block = &g_array_index(sim.blocks, Block, i);
        gint64 begin_ns = g_array_index(truths, gint64, i);
        worst_ns = MAX(worst_ns, MAX(ABS(block->begin_ns - begin_ns),
                                     ABS(block->end_ns - begin_ns - work_ns)));
    }
    print_message("# worst error %" G_GINT64_FORMAT " ns\n", worst_ns);
    return worst_ns;
}

TEST(a_drifting_counter_of_36_bits_stays_within_50_us_for_an_hour)
{
    assert_in_range(play((Model){TRUE, TRUE, 1, 100e-6, 36}, 3600, 5 * MS), 0, 50000);
    assert_in_range(play((Model){FALSE, TRUE, 83.333, -100e-6, 36}, 3600, 20 * MS), 0, 50000);
}

TEST(so_it_does_with_no_calibration)
{
    assert_in_range(play((Model){TRUE, FALSE, 1, -100e-6, 36}, 3600, 5 * MS), 0, 50000);
    assert_in_range(play((Model){FALSE, FALSE, 52.083, 100e-6, 36}, 3600, 5 * MS), 0, 50000);
}

TEST(uncalibrated_and_never_idle_the_error_stays_within_the_delay)
{
    for (int i = 0; i < 4; i++)
        assert_in_range(play((Model){i % 2, FALSE, 1, i / 2 ? 100e-6 : -100e-6, 36}, 900, 20 * MS),
                        0, 60 * MS);
}

TEST(uncalibrated_no_inner_block_begins_before_it_was_issued)
{
    struct prof_gpu *gpu = sim_open((Model){FALSE, FALSE, 1, 0, 64});
    for (guint frame = 0; frame < 200; frame++, sim.now_ns += FRAME_NS) {
        PROF_GPU_BEGIN(prof_gpu_immediate_list(gpu), "outer");
        gint64 issued_ns = sim.now_ns += 7000;
        run_block(gpu, "inner", MS);
        PROF_GPU_END(prof_gpu_immediate_list(gpu));
        prof_gpu_finish(gpu);
        assert_int_equal(sim.blocks->len, 2 * frame + 2);
        assert_true(g_array_index(sim.blocks, Block, 2 * frame).begin_ns >= issued_ns);
    }
    prof_gpu_close(gpu);
}

TEST(an_hour_with_recording_off_costs_no_driver_call_and_no_accuracy)
{
    for (int i = 0; i < 2; i++) {
        struct prof_gpu *gpu = sim_open((Model){i, TRUE, 1, 100e-6, 36});
        sim.is_recording = FALSE;
        for (int second = 0; second < 3600; second++, sim.now_ns += 1000 * MS) {
            run_block(gpu, "unrecorded", MS);
            prof_gpu_collect(gpu);
        }
        assert_int_equal(sim.n_stamps + sim.n_jobs, 0);
        sim.is_recording = TRUE;
        gint64 begin_ns = run_block(gpu, "recorded", MS);
        prof_gpu_close(gpu);
        assert_in_range(g_array_index(sim.blocks, Block, 0).begin_ns, begin_ns - 50000,
                        begin_ns + 50000);
        assert_string_equal(sim_take_outline(), "recorded");
    }
}

TEST(lists_are_placed_as_they_ran_and_one_that_never_ran_is_no_loss)
{
    struct prof_gpu *gpu = sim_open(queue);
    g_auto(Buffer) a = new_buffer(gpu, PROF_GPU_ONCE), b = new_buffer(gpu, PROF_GPU_ONCE),
                   c = new_buffer(gpu, PROF_GPU_ONCE), never = new_buffer(gpu, PROF_GPU_ONCE),
                   secondary = new_buffer(gpu, PROF_GPU_ONCE);
    add_block(a, "a", MS);
    add_block(never, "never", MS);
    g_assert(secondary.commands);
    add_block(secondary, "secondary", MS);
    PROF_GPU_BEGIN(b.list, "b");
    add_block(b, "before", MS);
    sim_work(b.commands, 100);
    g_array_append_vals(b.commands, secondary.commands->data, secondary.commands->len);
    add_block(b, "after", MS);
    PROF_GPU_END(b.list);
    add_block(c, "c", MS);
    submit(gpu, c);
    prof_gpu_submit(gpu, (struct prof_gpu_list *[]){a.list, secondary.list, NULL, b.list}, 4);
    sim_run(b.commands);
    sim_run(a.commands);
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "c b(before secondary after) a");
    assert_losses(0, 0, 0, 0);
}

TEST(a_reused_list_has_blocks_in_each_submission_that_is_recorded)
{
    struct prof_gpu *gpu = sim_open(queue);
    sim.is_recording = FALSE;
    g_auto(Buffer) buffer = new_buffer(gpu, PROF_GPU_REUSED);
    PROF_GPU_BEGIN(buffer.list, "outer");
    add_block(buffer, "inner", MS);
    PROF_GPU_END(buffer.list);
    for (int i = 0; i < 1000; i++) {
        sim.is_recording = i >= 997;
        submit(gpu, buffer);
        if (i % 2)
            prof_gpu_collect(gpu);
        sim.now_ns = sim.idle_at_ns + MS;
    }
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "outer(inner) outer(inner) outer(inner)");
    assert_losses(0, 0, 0, 0);
}

TEST(a_list_that_runs_again_before_its_results_have_landed_loses_that_run)
{
    struct prof_gpu *gpu = sim_open(queue);
    g_auto(Buffer) buffer = new_buffer(gpu, PROF_GPU_ONCE);
    add_block(buffer, "twice", MS);
    submit(gpu, buffer);
    submit(gpu, buffer);
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "twice");
    assert_losses(0, 0, 0, 1);
}

TEST(a_submission_that_was_never_made_holds_up_the_rest_only_for_a_while)
{
    struct prof_gpu *gpu = sim_open(queue);
    g_auto(Buffer) buffer = new_buffer(gpu, PROF_GPU_ONCE);
    add_block(buffer, "failed", MS);
    prof_gpu_submit(gpu, &buffer.list, 1);
    for (int i = 0; i < 200; i++, sim.now_ns += FRAME_NS) {
        run_block(gpu, "later", MS);
        prof_gpu_collect(gpu);
    }
    assert_in_range(sim.blocks->len, 195, 200);
    assert_losses(0, 0, 0, 1);
    prof_gpu_close(gpu);
}

TEST(a_program_that_pauses_for_minutes_keeps_its_last_frame_in_place)
{
    for (int i = 0; i < 2; i++) {
        struct prof_gpu *gpu = sim_open((Model){i, TRUE, 1, 0, 36});
        gint64 begin_ns = run_block(gpu, "last", MS);
        sim.now_ns += (gint64)100000 * MS;
        prof_gpu_close(gpu);
        assert_int_equal(sim.blocks->len, 1);
        assert_in_range(g_array_index(sim.blocks, Block, 0).begin_ns, begin_ns - 50000,
                        begin_ns + 50000);
    }
}

TEST(a_secondary_list_that_begins_on_its_primary_s_tick_stays_inside_it)
{
    struct prof_gpu *gpu = sim_open(queue);
    g_auto(Buffer) primary = new_buffer(gpu, PROF_GPU_ONCE),
                   secondary = new_buffer(gpu, PROF_GPU_ONCE);
    g_assert(secondary.commands);
    add_block(secondary, "secondary", MS);
    PROF_GPU_BEGIN(primary.list, "primary");
    g_array_append_vals(primary.commands, secondary.commands->data, secondary.commands->len);
    sim_work(primary.commands, MS);
    PROF_GPU_END(primary.list);
    prof_gpu_submit(gpu, (struct prof_gpu_list *[]){secondary.list, primary.list}, 2);
    sim_run(primary.commands);
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "primary(secondary)");
}

TEST(a_list_that_is_handed_in_after_a_later_one_is_counted_and_not_misplaced)
{
    struct prof_gpu *gpu = sim_open(queue);
    g_auto(Buffer) early = new_buffer(gpu, PROF_GPU_ONCE);
    add_block(early, "early", 5 * MS);
    sim_run(early.commands);
    run_block(gpu, "late", 5 * MS);
    prof_gpu_expect(gpu, NULL, &early.list, 1);
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "late");
    assert_losses(0, 0, 0, 1);
}

TEST(a_full_pool_counts_whole_subtrees_and_recovers)
{
    for (int i = 0; i < 2; i++) {
        struct prof_gpu *gpu = sim_open(i ? queue : context);
        Buffer buffer = new_buffer(gpu, PROF_GPU_ONCE);
        PROF_GPU_BEGIN(buffer.list, "all");
        for (int j = 0; j < PROF_GPU_QUERIES; j++) {
            PROF_GPU_BLOCK(buffer.list, "parent");
            add_block(buffer, "child", 100);
        }
        PROF_GPU_END(buffer.list);
        submit(gpu, buffer);
        free_buffer(&buffer);
        assert_int_equal(prof_gpu_finish(gpu), 0);
        assert_int_equal(sim.blocks->len, PROF_GPU_QUERIES / 2);
        assert_losses(1 + 2 * PROF_GPU_QUERIES - sim.blocks->len, 0, 0, 0);
        assert_null(strstr(sim_take_outline(), " child"));
        run_block(gpu, "again", MS);
        prof_gpu_close(gpu);
        assert_string_equal(sim_take_outline(), "again");
    }
}

TEST(a_program_that_never_collects_loses_nothing)
{
    for (int i = 0; i < 2; i++) {
        struct prof_gpu *gpu = sim_open(i ? queue : context);
        for (int frame = 0; frame < 40000; frame++, sim.now_ns += 2 * MS)
            run_block(gpu, "work", MS);
        prof_gpu_close(gpu);
        assert_int_equal(sim.blocks->len, 40000);
    }
}

TEST(a_block_that_is_open_at_every_collect_is_recorded)
{
    struct prof_gpu *gpu = sim_open(context);
    for (int i = 0; i < 5; i++, sim.now_ns += FRAME_NS) {
        PROF_GPU_BLOCK(prof_gpu_immediate_list(gpu), "frame");
        prof_gpu_collect(gpu);
    }
    assert_in_range(sim.blocks->len, 3, 4);
    PROF_GPU_BEGIN(prof_gpu_immediate_list(gpu), "unended");
    run_block(gpu, "child", MS);
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "frame frame frame frame frame child");
    assert_losses(0, 0, 0, 1);
}

TEST(statuses_silence_and_force_as_on_the_cpu)
{
    for (enum prof_gpu_use use = PROF_GPU_ONCE; use <= PROF_GPU_REUSED; use++) {
        struct prof_gpu *gpu = sim_open(queue);
        g_auto(Buffer) buffer = new_buffer(gpu, use);
        PROF_GPU_END(buffer.list);
        {
            PROF_GPU_BLOCK(buffer.list, "off", PROF_STATUS(PROF_OFF));
            add_block(buffer, "kept", MS);
            PROF_GPU_BLOCK(buffer.list, "quiet", PROF_STATUS(PROF_ON_WITHOUT_CHILDREN));
            add_block(buffer, "silenced", MS);
            PROF_GPU_BLOCK(buffer.list, "forced", PROF_STATUS(PROF_FORCED));
        }
        add_block(buffer, "after", MS);
        submit(gpu, buffer);
        prof_gpu_close(gpu);
        assert_string_equal(sim_take_outline(), "kept quiet(forced) after");
    }
}

TEST(a_disjoint_interval_is_counted_and_the_clock_is_found_again)
{
    for (int calibrates = 0; calibrates < 2; calibrates++) {
        struct prof_gpu *gpu = sim_open((Model){FALSE, calibrates, 1, 0, 64});
        run_block(gpu, "spoiled", MS);
        sim.clock_jump_ns = -700 * MS;
        sim.is_disjoint = TRUE;
        prof_gpu_finish(gpu);
        sim.now_ns += 50 * MS;
        gint64 begin_ns = run_block(gpu, "sound", MS);
        prof_gpu_close(gpu);
        assert_in_range(g_array_index(sim.blocks, Block, 0).begin_ns, begin_ns - 60000,
                        begin_ns + 60000);
        assert_string_equal(sim_take_outline(), "sound");
        assert_losses(0, 1, 0, 0);
    }
}

TEST(a_jump_that_the_driver_does_not_report_is_counted_too)
{
    struct prof_gpu *gpu = sim_open(context);
    PROF_GPU_BEGIN(prof_gpu_immediate_list(gpu), "spoiled");
    sim.clock_jump_ns = 900 * MS;
    PROF_GPU_END(prof_gpu_immediate_list(gpu));
    prof_gpu_close(gpu);
    assert_string_equal(sim_take_outline(), "");
    assert_losses(0, 1, 0, 0);
}

TEST(a_lost_device_is_counted_and_never_called_again)
{
    for (int i = 0; i < 2; i++) {
        struct prof_gpu *gpu = sim_open(i ? queue : context);
        run_block(gpu, "before", MS);
        prof_gpu_finish(gpu);
        run_block(gpu, "in flight", MS);
        sim.is_lost = TRUE;
        assert_int_equal(prof_gpu_finish(gpu), -ENODEV);
        guint n_calls = sim.n_stamps + sim.n_jobs;
        run_block(gpu, "after", MS);
        prof_gpu_close(gpu);
        assert_int_equal(sim.n_stamps + sim.n_jobs, n_calls);
        assert_string_equal(sim_take_outline(), "before");
        assert_losses(0, 0, 2, 0);
    }
}

TEST(a_gpu_that_hangs_holds_up_only_a_finish_and_not_for_long)
{
    struct prof_gpu *gpu = sim_open(queue);
    run_block(gpu, "endless", (gint64)3600 * 1000 * MS);
    for (int i = 0; i < 1000; i++, sim.now_ns += MS) {
        run_block(gpu, "behind", MS);
        prof_gpu_collect(gpu);
    }
    assert_int_equal(sim.n_sleeps, 0);
    assert_int_equal(prof_gpu_finish(gpu), -ETIMEDOUT);
    prof_gpu_close(gpu);
    assert_in_range(sim.n_sleeps, 1, 6010);
    assert_losses(0, 0, 0, 1001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_drifting_counter_of_36_bits_stays_within_50_us_for_an_hour),
        SANDBOXED(so_it_does_with_no_calibration),
        SANDBOXED(uncalibrated_and_never_idle_the_error_stays_within_the_delay),
        SANDBOXED(uncalibrated_no_inner_block_begins_before_it_was_issued),
        SANDBOXED(an_hour_with_recording_off_costs_no_driver_call_and_no_accuracy),
        SANDBOXED(lists_are_placed_as_they_ran_and_one_that_never_ran_is_no_loss),
        SANDBOXED(a_reused_list_has_blocks_in_each_submission_that_is_recorded),
        SANDBOXED(a_list_that_runs_again_before_its_results_have_landed_loses_that_run),
        SANDBOXED(a_submission_that_was_never_made_holds_up_the_rest_only_for_a_while),
        SANDBOXED(a_program_that_pauses_for_minutes_keeps_its_last_frame_in_place),
        SANDBOXED(a_secondary_list_that_begins_on_its_primary_s_tick_stays_inside_it),
        SANDBOXED(a_list_that_is_handed_in_after_a_later_one_is_counted_and_not_misplaced),
        SANDBOXED(a_full_pool_counts_whole_subtrees_and_recovers),
        SANDBOXED(a_program_that_never_collects_loses_nothing),
        SANDBOXED(a_block_that_is_open_at_every_collect_is_recorded),
        SANDBOXED(statuses_silence_and_force_as_on_the_cpu),
        SANDBOXED(a_disjoint_interval_is_counted_and_the_clock_is_found_again),
        SANDBOXED(a_jump_that_the_driver_does_not_report_is_counted_too),
        SANDBOXED(a_lost_device_is_counted_and_never_called_again),
        SANDBOXED(a_gpu_that_hangs_holds_up_only_a_finish_and_not_for_long),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
