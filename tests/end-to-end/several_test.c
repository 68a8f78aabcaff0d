/* Several programs in one live capture. */
#include "reader/model/bookmarks.h"
#include "reader/open/live.h"
#include "reader/open/programs.h"
#include "reader/query/frames.h"
#include "reader/write/save.h"
#include "support/live.h"
#include "support/testing.h"

static ProfLive *open_live(const char *const *names, gboolean with_children)
{
    g_autoptr(GError) error = NULL;
    ProfLive *live =
        prof_live_open(&(ProfTargets){names, .with_children = with_children}, NULL, &error);
    if (!live)
        fail_msg("%s", error->message);
    prof_live_set_recording(live, TRUE);
    return live;
}

static int pump(ProfLive *live)
{
    int state = prof_live_receive(live, 10000, NULL);
    assert_true(state >= 0);
    return state;
}

static guint64 count_blocks(ProfLive *live)
{
    return prof_capture_get_figures(prof_live_get_capture(live)).n_blocks;
}

static void await_processes(ProfLive *live, guint n)
{
    WAIT_UNTIL(prof_capture_count_processes(prof_live_get_capture(live)) == n, pump(live));
}

/* Each step of the scenario has a hundred blocks. */
static void take_step(ProfLive *live, Child *child)
{
    guint64 before = count_blocks(live);
    step(child);
    WAIT_UNTIL(count_blocks(live) == before + 100, pump(live));
}

static ProfCapture *save_and_load(ProfLive *live)
{
    assert_true(prof_capture_save(prof_live_get_capture(live), "out.prof", NULL, NULL));
    return load_capture("out.prof");
}

TEST(one_ends_and_is_started_again_while_the_other_goes_on)
{
    Child *a = start_waiting("steps", "PROF_LISTEN=1"),
          *b = start_waiting("steps", "PROF_LISTEN=1"),
          *bystander = start_waiting("steps", "PROF_LISTEN=1");
    g_autoptr(ProfLive) live = open_live((const char *[]){a->target, b->target, NULL}, FALSE);
    await_processes(live, 2);
    take_step(live, a);
    take_step(live, b);
    child_succeed(a);
    take_step(live, b);
    Child *again = start_waiting("steps", "PROF_LISTEN=1");
    await_processes(live, 3);
    take_step(live, again);
    step(bystander);
    child_succeed(again);
    child_succeed(b);
    WAIT_UNTIL(pump(live) == 0, (void)0);

    g_autoptr(ProfCapture) capture = save_and_load(live);
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(prof_capture_count_processes(capture), 3);
    assert_int_equal(find_site(capture, "helper")->stats.count, 400);
    PROF_CAPTURE_LOCKED(capture);
    const Child *const children[] = {a, b, again};
    const GPtrArray *tracks = prof_capture_get_tracks(capture);
    assert_int_equal(tracks->len, 3);
    for (guint i = 0; i < G_N_ELEMENTS(children); i++) {
        const ProfTrack *track = tracks->pdata[i];
        assert_int_equal(prof_capture_get_process(capture, track->process).id,
                         g_ascii_strtoull(children[i]->target, NULL, 10));
        assert_int_equal(track->n_blocks, i == 1 ? 200 : 100);
    }
}

TEST(one_that_dies_keeps_its_last_records_and_is_named)
{
    Child *a = start_waiting("steps", "PROF_LISTEN=1"),
          *b = start_waiting("steps", "PROF_LISTEN=1");
    g_autoptr(ProfLive) live = open_live((const char *[]){a->target, b->target, NULL}, FALSE);
    await_processes(live, 2);
    step(a);
    child_kill(a);
    WAIT_UNTIL(prof_capture_get_figures(prof_live_get_capture(live)).has_died, pump(live));
    take_step(live, b);
    g_autoptr(ProfCapture) capture = save_and_load(live);
    assert_int_equal(prof_capture_get_figures(capture).n_blocks, 200);
    assert_true(prof_capture_get_figures(capture).has_died);
    g_autofree char *note = g_strdup_printf("subject %s died", a->target);
    assert_true(g_str_has_prefix(
        ((const ProfBookmark *)prof_capture_get_bookmarks(capture)->pdata[0])->note, note));
}

TEST(a_stop_and_a_status_reach_them_all)
{
    Child *a = start_waiting("steps", "PROF_LISTEN=1"),
          *b = start_waiting("steps", "PROF_LISTEN=1");
    g_autoptr(ProfLive) live = open_live((const char *[]){a->target, b->target, NULL}, FALSE);
    ProfCapture *capture = prof_live_get_capture(live);
    await_processes(live, 2);
    take_step(live, a);
    take_step(live, b);
    const ProfDescriptor *helper = find_site(capture, "helper");
    prof_live_set_status(live, helper->id, FALSE, PROF_OFF);
    /* Each obeys in order, so a stop that has been confirmed has come after that. */
    prof_live_set_recording(live, FALSE);
    WAIT_UNTIL(prof_live_is_stopped(live), pump(live));
    assert_true(prof_capture_get_figures(capture).is_paused);
    prof_live_set_recording(live, TRUE);
    WAIT_UNTIL(!prof_capture_get_figures(capture).is_paused && helper->status == PROF_OFF,
               pump(live));
    step(a);
    step(b);
    child_succeed(a);
    child_succeed(b);
    WAIT_UNTIL(pump(live) == 0, (void)0);
    assert_int_equal(helper->stats.count, 200);
    /* A program that exits stops recording first. */
    assert_int_equal(
        prof_capture_get_pauses(capture)->len - prof_capture_get_figures(capture).is_paused, 1);
}

TEST(children_join_as_they_appear)
{
    g_autofree char *self = g_strdup_printf("%d", getpid());
    g_autoptr(ProfLive) live = open_live((const char *[]){self, NULL}, TRUE);
    for (guint n = 1; n <= 2; n++) {
        Child *child = start_waiting("steps", "PROF_LISTEN=1");
        WAIT_UNTIL(prof_capture_get_fact(prof_live_get_capture(live), PROF_FACT_PROGRAM),
                   pump(live));
        await_processes(live, n);
        take_step(live, child);
        child_succeed(child);
    }
    assert_int_equal(pump(live), 1);
}

TEST(a_program_alone_begins_a_new_run_at_its_address)
{
    Child *first = start_waiting("steps", "PROF_LISTEN=1");
    g_autoptr(GPtrArray) programs = child_list();
    const ProfProgram *listed = programs->pdata[0];
    g_autoptr(ProfLive) live = open_live((const char *[]){listed->address, NULL}, FALSE);
    WAIT_UNTIL(prof_capture_get_fact(prof_live_get_capture(live), PROF_FACT_PROGRAM), pump(live));
    take_step(live, first);
    child_succeed(first);
    WAIT_UNTIL(pump(live) == 0, (void)0);
    assert_false(prof_live_has_next(live));

    g_autofree char *setting = g_strconcat("PROF_LISTEN=", listed->address, NULL);
    Child *second = start_waiting("steps", setting);
    WAIT_UNTIL(prof_live_has_next(live), g_usleep(1000));
    g_autoptr(ProfLive) next = prof_live_take_next(live, NULL);
    prof_live_set_recording(next, TRUE);
    WAIT_UNTIL(prof_capture_get_fact(prof_live_get_capture(next), PROF_FACT_PROGRAM), pump(next));
    take_step(next, second);
    assert_int_equal(count_blocks(live), 100);
}

/* What a merge of finished files has is the measure. */
TEST(every_kind_of_record_comes_through_as_it_does_in_a_file)
{
    static const char *const scenarios[] = {"macros", "counters", "messages", "requests"};
    g_autofree char *self = g_strdup_printf("%d", getpid());
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autoptr(ProfLive) live = open_live((const char *[]){self, NULL}, TRUE);
        Child *child = child_start(scenarios[i], "PROF_WAIT=1 PROF_OUTPUT=own.prof");
        WAIT_UNTIL(prof_capture_get_fact(prof_live_get_capture(live), PROF_FACT_PROGRAM),
                   pump(live));
        assert_int_equal(child_finish(child), 0);
        WAIT_UNTIL(prof_live_is_stopped(live), pump(live));
        prof_live_close(live);
        g_autoptr(ProfCapture) merged = save_and_load(live), own = load_capture("own.prof");
        assert_true(prof_capture_is_complete(merged));
        assert_int_equal(prof_capture_count_frames(merged), prof_capture_count_frames(own));
        PROF_CAPTURE_LOCKED(own);
        const GPtrArray *sites = prof_capture_get_sites(own);
        for (guint id = PROF_DESCRIPTOR_FIRST_SITE; id < sites->len; id++) {
            const ProfDescriptor *site = sites->pdata[id],
                                 *other = prof_capture_find_site(merged, id);
            assert_string_equal(other->name, site->name);
            assert_int_equal(other->stats.count, site->stats.count);
            assert_true(other->stats.total_ns == site->stats.total_ns);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(one_ends_and_is_started_again_while_the_other_goes_on),
        SANDBOXED(one_that_dies_keeps_its_last_records_and_is_named),
        SANDBOXED(a_stop_and_a_status_reach_them_all),
        SANDBOXED(children_join_as_they_appear),
        SANDBOXED(a_program_alone_begins_a_new_run_at_its_address),
        SANDBOXED(every_kind_of_record_comes_through_as_it_does_in_a_file),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
