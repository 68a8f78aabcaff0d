#include "support/play.h"

#include "reader/write/writer.h"
#include "support/testing.h"

enum {
    UPDATE = PROF_DESCRIPTOR_FIRST_SITE,
    PHYSICS,
    WAIT,
    AUDIO,
    RENDER,
    IDLE,
    JOB,
    EXTRA,
    SIMULATE,
    BODIES,
    LEVEL,
    SITES_END,

    PROCESS_ID = 500,
};

typedef struct {
    Play play;
    ProfWriter *writer;
    GRand *random;
    gint64 now_ns;
    struct prof_track main, worker, bystanders[2];
    gint64 main_switched_ns;
} Player;

static gint64 vary(Player *player, double ns)
{
    return (gint64)(ns * g_rand_double_range(player->random, 0.95, 1.05));
}

static void add_block(Player *player, guint32 site, gint64 ns)
{
    prof_run_begin(prof_writer_get_run(player->writer), site, NULL, player->now_ns);
    prof_run_end(prof_writer_get_run(player->writer), player->now_ns += ns);
}

static void add_switch(Player *player, guint32 state, gint64 from_ns, gint64 to_ns)
{
    prof_run_interval(
        prof_writer_get_run(player->writer),
        &(struct prof_interval){PROF_LANE_CPU, state, .begin_ns = from_ns, .end_ns = to_ns});
}

static void sleep_in(Player *player, guint32 site, gint64 ns)
{
    add_switch(player, PROF_DESCRIPTOR_RUNNING, player->main_switched_ns, player->now_ns);
    add_switch(player, PROF_DESCRIPTOR_WAITING, player->now_ns, player->now_ns + ns);
    add_block(player, site, ns);
    player->main_switched_ns = player->now_ns;
}

static void end_run(Player *player, struct prof_track *track)
{
    const struct prof_track_writer *state = prof_writer_get_run(player->writer)->state;
    prof_writer_end_run(player->writer, FALSE);
    *track = state->track;
}

/* Returns when the job ran. */
static ProfRange play_main(Player *player, guint frame, const gint64 *hitches_ns)
{
    struct prof_run_writer *run = prof_writer_get_run(player->writer);
    guint8 bodies = (guint8)(frame % 100);
    prof_run_section(run, SIMULATE, player->now_ns);
    prof_run_begin(run, UPDATE, NULL, player->now_ns);
    prof_run_point(run, &(struct prof_point){player->now_ns, 0, &bodies, 1, BODIES, PROF_KIND_VALUE,
                                             .type = PROF_TYPE_UINT8});
    if (frame % 10 == 0)
        prof_run_point(run, &(struct prof_point){player->now_ns, 0, (const guint8 *)"caves", 5,
                                                 LEVEL, PROF_KIND_VALUE, .type = PROF_TYPE_TEXT});
    add_block(player, PHYSICS, vary(player, 4e6 * (1 + player->play.physics_change)));
    ProfRange job = {player->now_ns, player->now_ns + vary(player, 2e6) + hitches_ns[HITCH_IN_JOB]};
    sleep_in(player, WAIT, job.to_ns - job.from_ns);
    prof_run_end(run, player->now_ns);
    prof_run_section(run, 0, player->now_ns);
    if (hitches_ns[HITCH_ASLEEP])
        sleep_in(player, AUDIO, hitches_ns[HITCH_ASLEEP]);
    if (hitches_ns[HITCH_IN_STALL])
        add_block(player, PROF_DESCRIPTOR_STALL, hitches_ns[HITCH_IN_STALL]);
    add_block(player, AUDIO, vary(player, 2e5) + hitches_ns[HITCH_IN_AUDIO]);
    add_block(player, RENDER, vary(player, 5e6));
    prof_run_frame(run, false, player->now_ns += 1000 + hitches_ns[HITCH_UNMARKED]);
    return job;
}

static void play_bystander(Player *player, struct prof_track *track, gboolean works, gint64 end_ns)
{
    gint64 begin_ns = player->now_ns = track->now_ns;
    prof_writer_begin_run(player->writer, track, &(struct prof_open_block){0}, 0);
    while (player->now_ns < end_ns)
        add_block(player, works ? EXTRA : IDLE,
                  works ? MIN(500000, end_ns - player->now_ns) : end_ns - player->now_ns);
    if (works)
        add_switch(player, PROF_DESCRIPTOR_RUNNING, begin_ns, end_ns);
    end_run(player, track);
}

static void play_frame(Player *player, guint frame)
{
    static const struct prof_open_block none;
    gint64 hitches_ns[HITCH_UNMARKED + 1] = {0}, begin_ns = player->now_ns;
    hitches_ns[player->play.hitch] = frame == player->play.hitch_frame ? PLAY_HITCH_NS : 0;
    prof_writer_begin_run(player->writer, &player->main, &none, 0);
    ProfRange job = play_main(player, frame, hitches_ns);
    end_run(player, &player->main);

    gint64 end_ns = player->now_ns;
    player->now_ns = player->worker.now_ns;
    prof_writer_begin_run(player->writer, &player->worker, &none, 0);
    add_switch(player, PROF_DESCRIPTOR_WAITING, player->now_ns, job.from_ns);
    add_switch(player, PROF_DESCRIPTOR_RUNNING, job.from_ns, job.to_ns);
    add_block(player, IDLE, job.from_ns - player->now_ns);
    add_block(player, JOB, job.to_ns - job.from_ns);
    end_run(player, &player->worker);

    for (int i = 0; player->play.has_bystanders && i < 2; i++)
        play_bystander(player, &player->bystanders[i], i == 0, end_ns);
    if (frame <= player->play.n_extra_threads) {
        g_autofree char *name = g_strdup_printf("extra %u", frame - 1);
        player->now_ns = begin_ns;
        prof_writer_begin_run(player->writer,
                              &(struct prof_track){2 + frame, .os_id = PROCESS_ID + 1 + frame,
                                                   .name = name, .now_ns = begin_ns},
                              &none, 0);
        add_block(player, EXTRA, 1000000);
        prof_writer_end_run(player->writer, TRUE);
    }
    player->now_ns = end_ns;
}

void write_play(const char *path, Play play)
{
    static const char *const names[] = {"update", "physics", "wait",     "audio",  "render", "idle",
                                        "job",    "extra",   "simulate", "bodies", "level"};
    struct prof_file file;
    prof_file_remove(path);
    assert_int_equal(prof_file_open(&file, path, PROF_FILE_CREATE), 0);
    g_autoptr(ProfWriter) writer = prof_writer_new(
        &file, &(struct prof_info){PLAY_BEGIN_NS, (g_get_real_time() + G_TIME_SPAN_HOUR) * 1000,
                                   PROCESS_ID, .facts = {"play"}});
    g_autoptr(GRand) random = g_rand_new_with_seed(play.seed);
    for (guint32 id = UPDATE; id < SITES_END; id++)
        prof_writer_define(writer,
                           &(struct prof_descriptor){id, id, names[id - UPDATE], "play",
                                                     play.source_file ? play.source_file : "play.c",
                                                     id <= PHYSICS  ? "simulation"
                                                     : id == RENDER ? "graphics"
                                                                    : "",
                                                     0,
                                                     id == SIMULATE  ? PROF_KIND_SECTION
                                                     : id > SIMULATE ? PROF_KIND_VALUE
                                                                     : PROF_KIND_BLOCK,
                                                     .status = PROF_ON});
    Player player = {play,
                     writer,
                     random,
                     PLAY_BEGIN_NS,
                     {1, .os_id = PROCESS_ID, .name = "main", .now_ns = PLAY_BEGIN_NS,
                      .frame_begin_ns = PLAY_BEGIN_NS},
                     {2, .os_id = PROCESS_ID + 1, .name = "worker", .now_ns = PLAY_BEGIN_NS},
                     {{1000001, .name = "encoder", .now_ns = PLAY_BEGIN_NS},
                      {1000002, .name = "sleeper", .now_ns = PLAY_BEGIN_NS}},
                     PLAY_BEGIN_NS};
    for (guint frame = 1; frame <= play.n_frames; frame++)
        play_frame(&player, frame);
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    assert_int_equal(prof_writer_finish(writer, &(guint64){0}), 0);
    prof_file_close(&file);
}
