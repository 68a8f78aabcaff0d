#include "support/sampled_play.h"

#include "format/causes.h"
#include "reader/symbols/place.h"
#include "reader/write/writer.h"
#include "support/testing.h"

enum {
    UPDATE = PROF_DESCRIPTOR_FIRST_SITE,
    MODULE,
    USER,
    FSYNC,

    PROCESS_ID = 500,
    MODULE_KEY = 77,
    N_FRAMES = 30,
    MS = 1000000,
};

/* Each is its own address in the module. */
typedef enum {
    NOWHERE,
    IN_MAIN,
    IN_UPDATE,
    IN_USUAL_WORK,
    IN_REBUILD_NAVMESH,
    IN_EDGE_COST,
    IN_DISTANCE,
    IN_AUTOSAVE,
    ADDRESSES,
} Address;

#define FRAME(name, first_line, line)              \
    {                                              \
        name, "game.c", first_line, "game.c", line \
    }

static const struct {
    Address caller;
    ProfSourceFrame frames[2];
} code[ADDRESSES] = {
    [IN_MAIN] = {NOWHERE, {FRAME("main", 1, 2)}},
    [IN_UPDATE] = {IN_MAIN, {FRAME("update", 4, 6)}},
    [IN_USUAL_WORK] = {IN_UPDATE, {FRAME("usual_work", 10, 11)}},
    [IN_REBUILD_NAVMESH] = {IN_UPDATE, {FRAME("rebuild_navmesh", 15, 16)}},
    [IN_EDGE_COST] = {IN_REBUILD_NAVMESH, {FRAME("edge_cost", 20, SAMPLED_EDGE_COST_LINE)}},
    [IN_DISTANCE] = {IN_REBUILD_NAVMESH,
                     {FRAME("distance", 26, 27), FRAME("edge_cost", 20, SAMPLED_INLINED_LINE)}},
    [IN_AUTOSAVE] = {IN_UPDATE, {FRAME("autosave", 30, SAMPLED_AUTOSAVE_LINE)}},
};

typedef struct {
    ProfWriter *writer;
    struct prof_track main, causes;
} Player;

static void add_symbols(ProfWriter *writer)
{
    struct prof_packer *packer = prof_writer_get_packer(writer);
    guint64 before = 0;
    for (Address address = NOWHERE; address < ADDRESSES; address++) {
        ProfCodePlace place = {.address = prof_address_in_module(MODULE_KEY, address)};
        for (guint i = 0; i < 2 && code[address].frames[i].function; i++)
            place.frames[place.n_frames++] = code[address].frames[i];
        packer->at = prof_code_place_put(packer->at, &place, before);
        before = place.address;
    }
    prof_writer_add(writer, prof_packer_seal(packer, PROF_PACKET_SYMBOLS, 0));
}

static struct prof_field make_stack(Address address, guint64 entries[ADDRESSES])
{
    gsize n = 0;
    for (; address != NOWHERE; address = code[address].caller)
        entries[n++] = GUINT64_TO_LE(prof_address_in_module(MODULE_KEY, address));
    return (struct prof_field){PROF_FIELD_STACK, {0}, entries, n * sizeof *entries};
}

static struct prof_run_writer *begin_run(Player *player, const struct prof_track *track)
{
    prof_writer_begin_run(player->writer, track, &(struct prof_open_block){0}, 0);
    return prof_writer_get_run(player->writer);
}

static void end_run(Player *player, struct prof_track *track)
{
    const struct prof_track_writer *state = prof_writer_get_run(player->writer)->state;
    prof_writer_end_run(player->writer, FALSE);
    *track = state->track;
}

static void end_causes(Player *player, guint32 state, gint64 begin_ns)
{
    struct prof_run_writer *run = prof_writer_get_run(player->writer);
    prof_run_interval(run, &(struct prof_interval){PROF_LANE_CPU, state, .begin_ns = begin_ns,
                                                   .end_ns = run->now_ns});
    end_run(player, &player->causes);
}

static void compute(Player *player, Address address, gint64 n_ms)
{
    guint64 entries[ADDRESSES];
    const struct prof_field fields[] = {{PROF_FIELD_DURATION, {MS}, NULL, 0},
                                        make_stack(address, entries)};
    gint64 begin_ns = player->causes.now_ns;
    struct prof_run_writer *run = begin_run(player, &player->causes);
    for (gint64 i = 1; i <= n_ms; i++)
        prof_run_general(run, &(struct prof_general){begin_ns + i * MS, USER, .n_fields = 2},
                         fields);
    end_causes(player, PROF_DESCRIPTOR_RUNNING, begin_ns);
}

static void wait_for_disk(Player *player, gint64 earlier_ns, gint64 ns)
{
    guint64 entries[ADDRESSES];
    const struct prof_field fields[PROF_WAIT_FIELDS] = {
        [PROF_WAIT_DURATION] = {PROF_FIELD_DURATION, {ns}, NULL, 0},
        [PROF_WAIT_OBJECT] = {PROF_FIELD_TEXT, {0}, SAMPLED_OBJECT, strlen(SAMPLED_OBJECT)},
        [PROF_WAIT_REASON] = {PROF_FIELD_INTEGER, {PROF_WAIT_FOR_IO}, NULL, 0},
        [PROF_WAIT_EARLIER] = {PROF_FIELD_DURATION, {earlier_ns}, NULL, 0},
        [PROF_WAIT_STACK] = make_stack(IN_AUTOSAVE, entries),
    };
    gint64 begin_ns = player->causes.now_ns;
    prof_run_general(begin_run(player, &player->causes),
                     &(struct prof_general){begin_ns + ns, FSYNC, .shape = PROF_SHAPE_INTERVAL,
                                            .n_fields = PROF_WAIT_FIELDS},
                     fields);
    end_causes(player, PROF_DESCRIPTOR_WAITING, begin_ns);
}

static void play_causes(Player *player, guint frame)
{
    compute(player, IN_USUAL_WORK, 10);
    if (frame == SAMPLED_CODE_FRAME || frame == SAMPLED_LESSER_FRAME)
        compute(player, IN_EDGE_COST, 20);
    if (frame == SAMPLED_CODE_FRAME)
        compute(player, IN_DISTANCE, 10);
    for (gint64 piece = 0; frame == SAMPLED_WAIT_FRAME && piece < 3; piece++)
        wait_for_disk(player, piece * 20 * MS, (gint64)20 * MS);
}

static void play_marks(Player *player)
{
    struct prof_run_writer *run = begin_run(player, &player->main);
    prof_run_begin(run, UPDATE, NULL, player->main.now_ns);
    prof_run_end(run, player->causes.now_ns);
    prof_run_frame(run, false, player->causes.now_ns);
    end_run(player, &player->main);
}

void write_sampled_play(const char *path, SampledPlay play)
{
    static const struct prof_descriptor sites[] = {
        {UPDATE, 5, "update", "update", "game.c", "", .kind = PROF_KIND_BLOCK, .status = PROF_ON},
        {MODULE, MODULE_KEY, "game", "0123", "game", "", .kind = PROF_KIND_MODULE},
        {USER, 0, "user", "", "", "", .kind = PROF_KIND_GENERAL, .status = PROF_ON,
         .schema = PROF_SAMPLE_SCHEMA},
        {FSYNC, 0, "fsync", "", "", "", .kind = PROF_KIND_GENERAL, .status = PROF_ON,
         .schema = PROF_WAIT_SCHEMA},
    };
    struct prof_info info = {SAMPLED_BEGIN_NS, (g_get_real_time() + G_TIME_SPAN_HOUR) * 1000,
                             PROCESS_ID, .facts = {"game"}};
    if (play == SAMPLED_SNAPSHOT) {
        info.facts[PROF_FACT_REASON] = "a <frame> took 40 ms";
        info.overrun = (struct prof_overrun_note){SAMPLED_CODE_NS - 10 * MS,
                                                  SAMPLED_CODE_NS + 30 * MS, SAMPLED_BUDGET_NS};
    }
    struct prof_file file;
    prof_file_remove(path);
    assert_int_equal(prof_file_open(&file, path, PROF_FILE_CREATE), 0);
    g_autoptr(ProfWriter) writer = prof_writer_new(&file, &info);
    for (size_t i = 0; i < G_N_ELEMENTS(sites); i++)
        prof_writer_define(writer, &sites[i]);
    Player player = {
        writer,
        {1, .os_id = PROCESS_ID, .name = "main", .now_ns = SAMPLED_BEGIN_NS,
         .frame_begin_ns = SAMPLED_BEGIN_NS},
        {2, PROF_TRACK_CAUSES, .os_id = PROCESS_ID, .name = "main", .now_ns = SAMPLED_BEGIN_NS}};
    for (guint frame = 1; frame <= N_FRAMES; frame++) {
        play_causes(&player, frame);
        if (play != SAMPLED_UNMARKED)
            play_marks(&player);
    }
    add_symbols(writer);
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    assert_int_equal(prof_writer_finish(writer, &(guint64){0}), 0);
    prof_file_close(&file);
}
