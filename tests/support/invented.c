#include "support/invented.h"

#include "format/run_writer.h"
#include "support/testing.h"

#include <stdio.h>

enum {
    DEEPEST = 6
};

typedef struct {
    struct prof_track_writer writer;
    gint64 now_ns;
    guint depth;
    ProfSlice open[DEEPEST]; /* self_ns counts down from 0 as children end */
} Track;

void write_file(const char *path, const void *bytes, gsize size)
{
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void add_packet(Invented *invented, const struct prof_packer *packer, gsize size,
                       guint n_blocks)
{
    InventedPacket packet = {invented->bytes->len, (guint)size, n_blocks};
    g_array_append_val(invented->packets, packet);
    g_byte_array_append(invented->bytes, packer->packet, (guint)size);
    invented->n_blocks += n_blocks;
}

/* Mostly short, sometimes nothing at all, and now and then more than 32 bits can hold. */
static gint64 draw_step(GRand *random)
{
    int kind = g_rand_int_range(random, 0, 100000);
    return kind == 0     ? (gint64)5e9
           : kind < 100  ? g_rand_int_range(random, 0, 3000000)
           : kind < 5000 ? 0
                         : g_rand_int_range(random, 1, 400);
}

static void add_record(struct prof_run_writer *run, Track *track, GArray *finished, GRand *random,
                       guint n_sites)
{
    static const char *const names[] = {"one", "два", "三"};
    track->now_ns += draw_step(random);
    /* The outermost blocks are long, so that they span many runs. */
    double end_chance = track->depth == 1 ? 0.001 : 0.5;
    if (track->depth == 0 || (track->depth < DEEPEST && g_rand_double(random) > end_chance)) {
        ProfSlice *block = &track->open[track->depth];
        *block = (ProfSlice){
            .begin_ns = track->now_ns,
            .name = g_rand_int_range(random, 0, 20) ? NULL : names[g_rand_int_range(random, 0, 3)],
            .count = 1,
            .descriptor = PROF_DESCRIPTOR_FIRST_SITE + g_rand_int_range(random, 0, (int)n_sites),
            .depth = (guint16)track->depth++,
        };
        prof_run_begin(run, block->descriptor, block->name, track->now_ns);
        return;
    }
    ProfSlice *block = &track->open[--track->depth];
    block->end_ns = track->now_ns;
    block->self_ns += block->end_ns - block->begin_ns;
    if (track->depth > 0)
        block[-1].self_ns -= block->end_ns - block->begin_ns;
    g_array_append_val(finished, *block);
    prof_run_end(run, track->now_ns);
}

static void add_state(Invented *invented, struct prof_packer *packer, guint n_sites)
{
    guint8 preamble[PROF_PREAMBLE_BYTES];
    prof_preamble_write(preamble, 0);
    g_byte_array_append(invented->bytes, preamble, sizeof preamble);
    struct prof_info info = {.begin_ns = INVENTED_BEGIN_NS, .facts = {"invented"}};
    add_packet(invented, packer, prof_info_pack(packer, &info), 0);
    for (guint i = 0; i < n_sites; i++) {
        g_autofree char *name = g_strdup_printf("site %u", i);
        packer->at = prof_descriptor_put(
            packer->at, &(struct prof_descriptor){.id = PROF_DESCRIPTOR_FIRST_SITE + i,
                                                  .line = i,
                                                  .name = name,
                                                  .function = "",
                                                  .file = "invented.c",
                                                  .group = "",
                                                  .status = PROF_ON});
    }
    add_packet(invented, packer, prof_packer_seal(packer, PROF_PACKET_DESCRIPTORS, 0), 0);
}

Invented *invented_new(InventedShape shape)
{
    Invented *invented = g_new(Invented, 1);
    *invented = (Invented){g_byte_array_new(),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                           g_array_new(FALSE, FALSE, sizeof(InventedPacket)), 0};
    g_autoptr(GRand) random = g_rand_new_with_seed(shape.seed);
    g_autofree struct prof_packer *packer = g_malloc(prof_packer_size());
    g_autofree struct prof_run_columns *columns = g_new(struct prof_run_columns, 1);
    g_autofree Track *tracks = g_new0(Track, shape.n_tracks);
    prof_packer_init(packer);
    add_state(invented, packer, shape.n_sites);
    for (guint i = 0; i < shape.n_tracks; i++) {
        tracks[i].writer.track =
            (struct prof_track){.id = i + 1, .os_id = 100 + i, .name = "thread"};
        tracks[i].now_ns = INVENTED_BEGIN_NS;
        g_ptr_array_add(invented->tracks, g_array_new(FALSE, FALSE, sizeof(ProfSlice)));
    }

    for (guint packet = 0; packet < shape.n_packets; packet++) {
        guint n_blocks = 0;
        for (guint i = 0; i < shape.n_tracks; i++) {
            struct prof_run_writer run =
                prof_run_open(&tracks[i].writer, columns, tracks[i].now_ns);
            for (int n = g_rand_int_range(random, 0, (int)shape.most_run_records); n > 0; n--)
                add_record(&run, &tracks[i], invented->tracks->pdata[i], random, shape.n_sites);
            n_blocks += run.blocks;
            prof_run_close(run, packer, NULL);
        }
        add_packet(invented, packer, prof_packer_seal(packer, PROF_PACKET_RECORDS, n_blocks),
                   n_blocks);
    }
    add_packet(invented, packer, prof_end_pack(packer, false), 0);
    write_file("invented.prof", invented->bytes->data, invented->bytes->len);
    return invented;
}

void invented_free(Invented *invented)
{
    g_byte_array_unref(invented->bytes);
    g_ptr_array_unref(invented->tracks);
    g_array_unref(invented->packets);
    g_free(invented);
}
