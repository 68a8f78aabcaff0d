/* Very many threads, blocks, calls and connections. */
#include "support/testing.h"

#include "format/control.h"
#include "reader/open/programs.h"
#include "reader/query/query.h"
#include "support/live.h"

/* Under a sanitizer, Wine or QEMU, a thread costs too much to have as many. */
#define FEW_THREADS(n) ((n) >= 100000 ? 2000 : 200)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define THREADS(n) FEW_THREADS(n)
#else
#define THREADS(n) (subject_is_for(NULL) ? FEW_THREADS(n) : (n))
#endif

static ProfCapture *record_given(const char *scenario, int given)
{
    g_autofree char *settings = g_strdup_printf(TO_FILE " GIVEN=%d", given);
    return child_record(scenario, settings);
}

/* The rest of such a case has run by then, but not what its name promises. */
static void skip_if_memory_went_unmeasured(void)
{
    if (THREADS(1000000) < 1000000)
        skip_because("a sanitizer's or an emulator's memory would hide ours");
}

TEST(a_million_threads_leave_nothing_while_recording_is_off)
{
    char settings[64];
    g_snprintf(settings, sizeof settings, "PROF_LISTEN=1 GIVEN=%d", THREADS(1000000));
    child_succeed(child_start("passing_threads", settings));
    skip_if_memory_went_unmeasured();
}

TEST(a_hundred_thousand_threads_stay_distinct_and_are_drawn_as_one)
{
    g_autoptr(ProfCapture) capture = record_given("passing_threads", THREADS(100000));
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    assert_int_equal(tracks->len, THREADS(100000));
    for (guint i = 0; i < tracks->len; i++)
        assert_int_equal(((ProfTrack *)tracks->pdata[i])->n_blocks, 2);
    assert_int_equal(((ProfTrack *)tracks->pdata[0])->n_folded, tracks->len);
    assert_outline(capture, tracks->pdata[tracks->len - 1], "job(step)");
}

TEST(five_thousand_live_threads_take_little_each)
{
    ProfCapture *capture = record_given("live_threads", THREADS(5000));
    assert_int_equal(stats_named(capture, "step")->count, THREADS(5000));
    assert_int_equal(capture->tracks->len, THREADS(5000) + 1);
    prof_capture_unref(capture);
    skip_if_memory_went_unmeasured();
}

TEST(threads_that_drop_never_wait_and_count_every_block)
{
    g_autoptr(ProfCapture) capture =
        child_record("hammer", TO_FILE " PROF_MEMORY=256KiB PROF_OVERFLOW=drop");
    assert_true(prof_capture_count_lost(capture) > 0);
    assert_int_equal(capture->figures.n_blocks + prof_capture_count_lost(capture), 2 * 8 * 250000);
    assert_int_equal(capture->figures.n_unfinished, 0);
    assert_int_equal(prof_capture_find_site(capture, PROF_DESCRIPTOR_STALL)->stats.count, 0);
    assert_int_equal(stats_named(capture, "helper")->self_ns,
                     stats_named(capture, "helper")->total_ns);
}

TEST(nesting_a_hundred_thousand_deep_is_counted)
{
    g_autoptr(ProfCapture) capture = child_record("deep", TO_FILE);
    assert_int_equal(
        stats_named(capture, "level")->count + capture->figures.losses[PROF_LOSS_TOO_DEEP], 100000);
    g_autofree char *outline = dup_outline(capture, find_track(capture, "main"));
    assert_true(g_str_has_suffix(outline, ") later(child)"));
}

TEST(a_block_in_a_signal_handler_is_recorded_or_counted)
{
    skip_under_thread_sanitizer("the sanitizer calls a handler itself, which looks like a jump");
    Child *child = child_start("blocks_in_handlers", TO_FILE);
    guint64 n_made = g_ascii_strtoull(child_read(child), NULL, 10);
    child_succeed(child);
    g_autoptr(ProfCapture) capture = load_capture("out.prof");
    assert_int_equal(capture->figures.n_blocks + capture->figures.losses[PROF_LOSS_REENTRY],
                     n_made);
    assert_int_equal(stats_named(capture, "outer")->count,
                     (capture->figures.n_blocks - stats_named(capture, "handler")->count) / 2);
    assert_int_equal(capture->figures.n_unfinished + capture->figures.losses[PROF_LOSS_STRAY_END],
                     0);
}

static void assert_nested(ProfCapture *capture, ProfTrack *track)
{
    g_autoptr(GArray) blocks = dup_blocks(capture, track);
    gint64 end_ns[8] = {0};
    for (guint i = 0; i < blocks->len; i++) {
        const ProfSlice *block = &g_array_index(blocks, ProfSlice, i);
        assert_in_range(block->depth, 0, 3);
        assert_true(end_ns[block->depth] <= block->begin_ns && block->begin_ns <= block->end_ns);
        assert_true(block->depth == 0 || block->end_ns <= end_ns[block->depth - 1]);
        end_ns[block->depth] = block->end_ns;
    }
}

TEST(every_capture_is_well_formed_when_all_threads_start_stop_and_save)
{
    child_succeed(child_start("everyone_controls", ""));
    guint64 n_blocks = 0;
    for (int i = 0; i < 40; i++) {
        g_autofree char *path = g_strdup_printf("%d.prof", i);
        g_autoptr(ProfCapture) capture = load_capture(path);
        assert_true(prof_capture_is_complete(capture));
        assert_int_equal(capture->figures.losses[PROF_LOSS_STRAY_END], 0);
        for (guint j = 0; j < capture->tracks->len; j++)
            assert_nested(capture, capture->tracks->pdata[j]);
        n_blocks += capture->figures.n_blocks;
    }
    assert_true(n_blocks > 0);
}

/* The model: a save has each block that began while recording was on, as "place/depth", with ">"
 * if it is still open. Blocks that began while it was off take no row. */
static char *dup_expected(const char *calls, int n_calls)
{
    GString *expected = g_string_new(NULL);
    gboolean is_on = FALSE, is_recorded[64] = {0};
    int n_open = 0, depth = 0;
    for (int place = 0; place < n_calls; place++) {
        is_on = calls[place] == '+' || (is_on && calls[place] != '-');
        if (calls[place] == ')' && n_open > 0)
            depth -= is_recorded[--n_open];
        if (calls[place] != '(' || !(is_recorded[n_open++] = is_on))
            continue;
        int level = 1;
        for (int i = place + 1; i < n_calls && level > 0; i++)
            level += (calls[i] == '(') - (calls[i] == ')');
        g_string_append_printf(expected, "%d/%d%s ", place, depth++, level > 0 ? ">" : "");
    }
    return g_string_free(expected, FALSE);
}

static char *dup_saved(int place)
{
    g_autofree char *path = g_strdup_printf("%d.prof", place);
    g_autoptr(ProfCapture) capture = load_capture(path);
    assert_true(prof_capture_is_complete(capture));
    GString *saved = g_string_new(NULL);
    for (guint i = 0; i < capture->tracks->len; i++) {
        g_autoptr(GArray) blocks = dup_blocks(capture, capture->tracks->pdata[i]);
        for (guint j = 0; j < blocks->len; j++) {
            const ProfSlice *block = &g_array_index(blocks, ProfSlice, j);
            g_string_append_printf(saved, "%s/%d%s ", block->name, block->depth,
                                   block->cut & PROF_CUT_END ? ">" : "");
        }
    }
    return g_string_free(saved, FALSE);
}

TEST(random_calls_save_what_a_simple_model_says)
{
    for (guint32 seed = 0; seed < 30; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        char calls[121] = "";
        for (int n = 0, depth = 0; n < 120;) {
            char letter = "(((())))++-s"[g_rand_int_range(dice, 0, 12)];
            int next_depth = depth + (letter == '(') - (letter == ')');
            if (next_depth >= 0 && next_depth < 64) {
                calls[n++] = letter;
                depth = next_depth;
            }
        }
        Child *child = child_start("obeying", "");
        assert_true(fputs(calls, child->input) >= 0);
        child_succeed(child);
        for (int place = 0; calls[place]; place++) {
            if (calls[place] != 's')
                continue;
            g_autofree char *expected = dup_expected(calls, place), *saved = dup_saved(place);
            if (strcmp(expected, saved) != 0)
                fail_msg("after %.*s\nexpected %s\nbut have %s", place, calls, expected, saved);
        }
    }
}

static GSocketConnection *connect_and_send(const ProfProgram *program, const void *bytes,
                                           gsize size)
{
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GSocketAddress) address =
        g_inet_socket_address_new_from_string("127.0.0.1", program->port);
    g_socket_client_set_enable_proxy(client, FALSE);
    GSocketConnection *stream =
        g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, NULL);
    assert_non_null(stream);
    assert_true(g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(stream)), bytes,
                                          size, NULL, NULL, NULL));
    return stream;
}

static GSocketConnection *ask_to_record(const ProfProgram *program, const char *token, guint8 verb)
{
    guint8 bytes[PROF_HELLO_BYTES + PROF_COMMAND_BYTES] = {[PROF_HELLO_BYTES] = verb};
    prof_hello_write(bytes, token);
    return connect_and_send(program, bytes, sizeof bytes);
}

/* Reads until the program hangs up, and returns how much came. */
static gsize read_to_the_end(GSocketConnection *stream)
{
    char bytes[4096];
    gsize size = 0;
    GSocket *socket = g_socket_connection_get_socket(stream);
    for (gssize n; (n = g_socket_receive(socket, bytes, sizeof bytes, NULL, NULL)) > 0;)
        size += (gsize)n;
    return size;
}

TEST(a_real_viewer_gets_in_past_idle_stalled_and_senseless_ones)
{
    Child *child = start_waiting("bursts", "PROF_LISTEN=1");
    g_autoptr(GPtrArray) programs = child_list();
    const ProfProgram *program = programs->pdata[0];
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_object_unref);
    g_ptr_array_add(others, ask_to_record(program, program->token, PROF_COMMAND_RECORD));
    g_object_unref(ask_to_record(program, program->token, PROF_COMMAND_RECORD));
    g_ptr_array_add(others, ask_to_record(program, program->token, '?'));
    g_ptr_array_add(others, connect_and_send(program, (char[1000]){"GET /"}, 1000));
    for (int i = 0; i < 100; i++)
        g_ptr_array_add(others, connect_and_send(program, "", 0));

    g_autoptr(ProfConnection) connection = watch(child->target);
    step(child);
    stop_recording(connection);
    assert_int_equal(prof_connection_get_capture(connection)->figures.n_blocks, 2000000);
    child_succeed(child);
}

TEST(a_wrong_token_gets_only_the_preamble_and_starts_nothing)
{
    Child *child = start_waiting("bursts", "PROF_LISTEN=1");
    g_autoptr(GPtrArray) programs = child_list();
    g_autoptr(GSocketConnection) none = ask_to_record(programs->pdata[0], "", PROF_COMMAND_RECORD);
    g_autoptr(GSocketConnection) wrong =
        ask_to_record(programs->pdata[0], "a", PROF_COMMAND_RECORD);
    assert_in_range(read_to_the_end(none), 0, PROF_PREAMBLE_BYTES);
    assert_in_range(read_to_the_end(wrong), 0, PROF_PREAMBLE_BYTES);
    child_go(child);
    assert_string_equal(child_read(child), "not recording");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_million_threads_leave_nothing_while_recording_is_off),
        SANDBOXED(a_hundred_thousand_threads_stay_distinct_and_are_drawn_as_one),
        SANDBOXED(five_thousand_live_threads_take_little_each),
        SANDBOXED(threads_that_drop_never_wait_and_count_every_block),
        SANDBOXED(nesting_a_hundred_thousand_deep_is_counted),
        SANDBOXED(a_block_in_a_signal_handler_is_recorded_or_counted),
        SANDBOXED(every_capture_is_well_formed_when_all_threads_start_stop_and_save),
        SANDBOXED(random_calls_save_what_a_simple_model_says),
        SANDBOXED(a_real_viewer_gets_in_past_idle_stalled_and_senseless_ones),
        SANDBOXED(a_wrong_token_gets_only_the_preamble_and_starts_nothing),
    };
    return run_library_tests(tests, G_N_ELEMENTS(tests));
}
