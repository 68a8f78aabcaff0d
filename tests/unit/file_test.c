/* Opening files that are cut, damaged or foreign, and saving. */
#include "support/testing.h"

#include "support/invented.h"

#include <glib/gstdio.h>
#include <sys/resource.h>

static const InventedShape small = {
    .seed = 4, .n_tracks = 2, .n_sites = 3, .n_packets = 4, .most_run_records = 40};

static const InventedPacket *packet_at(const Invented *invented, guint index)
{
    return &g_array_index(invented->packets, InventedPacket, index);
}

static void assert_refused(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(prof_capture_open(path, &error));
    assert_contains(error->message, path);
    assert_contains(error->message, cause);
}

TEST(what_is_no_capture_is_refused_by_name_and_cause)
{
    write_file("notes.txt", "not a capture, but long enough", 30);
    assert_refused("notes.txt", "not a prof capture");
    assert_refused("absent.prof", "No such file");
    assert_refused("run", "directory");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_refused("pipe", "Not a regular file");
    write_file("unix.prof", "\x89PROF\n\x1a\1\0\0\0\0\0\0\0\0", 16);
    assert_refused("unix.prof", "copied as text");
}

TEST(a_newer_format_is_refused_with_both_versions)
{
    g_autoptr(Invented) invented = invented_new(small);
    invented->bytes->data[8] = 7;
    write_file("newer.prof", invented->bytes->data, invented->bytes->len);
    assert_refused("newer.prof", "version 7, but this prof reads version 1");
}

TEST(a_capture_cut_at_any_byte_opens_as_far_as_it_goes)
{
    g_autoptr(Invented) invented = invented_new(small);
    for (guint size = 0; size < invented->bytes->len; size++) {
        write_file("cut.prof", invented->bytes->data, size);
        g_autoptr(ProfCapture) capture = load_capture("cut.prof");
        guint64 n_blocks = 0;
        for (guint i = 0; packet_at(invented, i)->offset + packet_at(invented, i)->size <= size;
             i++)
            n_blocks += packet_at(invented, i)->n_blocks;
        assert_int_equal(capture->n_blocks, n_blocks);
        assert_int_equal(capture->n_damages, 0);
        g_autofree char *warnings = dup_warnings(capture);
        assert_contains(warnings, "is cut");
    }
}

TEST(damage_to_any_byte_is_found_at_its_packet_and_the_rest_opens)
{
    g_autoptr(Invented) invented = invented_new(small);
    guint8 *bytes = invented->bytes->data;
    for (guint i = 0; i < invented->packets->len; i++) {
        const InventedPacket *packet = packet_at(invented, i);
        for (guint at = packet->offset; at < packet->offset + packet->size; at++) {
            bytes[at] ^= 0x08;
            write_file("damaged.prof", bytes, invented->bytes->len);
            bytes[at] ^= 0x08;
            g_autoptr(ProfCapture) capture = load_capture("damaged.prof");
            /* zstd has a few bits that carry nothing. */
            if (capture->n_damages == 0 && at >= packet->offset + PROF_HEADER_BYTES) {
                assert_int_equal(capture->n_blocks, invented->n_blocks);
                continue;
            }
            assert_false(prof_capture_is_complete(capture));
            assert_int_equal(capture->n_blocks, invented->n_blocks - packet->n_blocks);
            if (at >= packet->offset + PROF_HEADER_BYTES)
                assert_int_equal(prof_capture_count_lost(capture), packet->n_blocks);
            g_autofree char *warnings = dup_warnings(capture);
            g_autofree char *expected = g_strdup_printf("offset %u is damaged", packet->offset);
            assert_contains(warnings, expected);
        }
    }
}

/* Replaces one packet of a capture by what the packer holds. */
static ProfCapture *load_with_packet(const Invented *invented, guint index,
                                     struct prof_packer *packer, enum prof_packet_kind kind)
{
    const InventedPacket *packet = packet_at(invented, index);
    guint end = packet->offset + packet->size;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, invented->bytes->data, packet->offset);
    g_byte_array_append(bytes, packer->packet, (guint)prof_packer_seal(packer, kind, 0));
    g_byte_array_append(bytes, invented->bytes->data + end, invented->bytes->len - end);
    write_file("changed.prof", bytes->data, bytes->len);
    return load_capture("changed.prof");
}

TEST(a_packet_of_an_unknown_kind_is_skipped)
{
    g_autoptr(Invented) invented = invented_new(small);
    g_autofree struct prof_packer *packer = g_malloc(prof_packer_size());
    prof_packer_init(packer);
    packer->at = prof_put_text(packer->at, "from the future");
    g_autoptr(ProfCapture) capture = load_with_packet(invented, 3, packer, 999);
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->n_blocks, invented->n_blocks - packet_at(invented, 3)->n_blocks);
}

TEST(nonsense_under_a_sound_checksum_harms_only_its_own_packet)
{
    g_autoptr(Invented) invented = invented_new(small);
    g_autoptr(ProfCapture) original = load_capture("invented.prof");
    g_autofree struct prof_packer *packer = g_malloc(prof_packer_size());
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    prof_packer_init(packer);
    int n_noticed = 0;
    for (int round = 0; round < 1000; round++) {
        struct prof_cursor payload =
            prof_decoder_read(original->decoder, &original->file, packet_at(invented, 3)->offset);
        int size = (int)prof_cursor_left(&payload);
        packer->at = prof_put_bytes(packer->at, payload.at, (size_t)size);
        packer->payload[g_rand_int_range(random, 0, size)] = (guint8)g_rand_int(random);
        g_autoptr(ProfCapture) capture = load_with_packet(invented, 3, packer, PROF_PACKET_RECORDS);
        assert_true(capture->n_blocks >= invented->n_blocks - packet_at(invented, 3)->n_blocks);
        for (guint i = 0; i < capture->tracks->len; i++)
            g_array_unref(dup_blocks(capture, capture->tracks->pdata[i]));
        n_noticed += capture->n_damages > 0;
    }
    assert_true(n_noticed > 100);
}

TEST(bytes_after_the_close_are_reported)
{
    g_autoptr(Invented) invented = invented_new(small);
    guint size = invented->bytes->len;
    g_byte_array_append(invented->bytes, (const guint8 *)"more", 4);
    write_file("longer.prof", invented->bytes->data, invented->bytes->len);
    g_autoptr(ProfCapture) capture = load_capture("longer.prof");
    assert_int_equal(capture->n_blocks, invented->n_blocks);
    assert_int_equal(capture->damage_offsets[0], size);
}

static void cancel_at_once(double fraction, gpointer cancellable)
{
    assert_true(fraction >= 0 && fraction <= 1);
    g_cancellable_cancel(cancellable);
}

TEST(loading_reports_progress_and_can_be_cancelled)
{
    g_autoptr(Invented) invented = invented_new(small);
    g_autoptr(ProfCapture) capture = prof_capture_open("invented.prof", NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    assert_false(prof_capture_load(
        capture, &(ProfProgress){cancellable, cancel_at_once, cancellable}, &error));
    assert_true(g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
    assert_true(capture->n_blocks < invented->n_blocks);
}

TEST(a_failed_save_leaves_the_earlier_file_and_nothing_else)
{
    invented_free(invented_new(small));
    g_autoptr(ProfCapture) capture = load_capture("invented.prof");
    g_mkdir("saves", 0700);
    write_file("saves/earlier.prof", "earlier", 7);

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    g_autoptr(GError) error = NULL;
    gboolean is_saved = prof_capture_save(capture, "saves/earlier.prof", 0, NULL, &error);
    setrlimit(RLIMIT_FSIZE, &before);

    assert_false(is_saved);
    assert_contains(error->message, "saves/earlier.prof: File too large");
    g_autofree char *contents = NULL;
    g_file_get_contents("saves/earlier.prof", &contents, NULL, NULL);
    assert_string_equal(contents, "earlier");
    assert_int_equal(g_remove("saves/earlier.prof") | g_rmdir("saves"), 0);
}

TEST(a_save_follows_links_and_keeps_permissions)
{
    g_autoptr(Invented) invented = invented_new(small);
    g_autoptr(ProfCapture) capture = load_capture("invented.prof");
    write_file("real.prof", "earlier", 7);
    assert_int_equal(g_chmod("real.prof", 0640) | symlink("real.prof", "link.prof"), 0);
    assert_true(prof_capture_save(capture, "link.prof", 0, NULL, NULL));

    GStatBuf status;
    g_stat("real.prof", &status);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_int_equal(status.st_size, invented->bytes->len);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(what_is_no_capture_is_refused_by_name_and_cause),
        SANDBOXED(a_newer_format_is_refused_with_both_versions),
        SANDBOXED(a_capture_cut_at_any_byte_opens_as_far_as_it_goes),
        SANDBOXED(damage_to_any_byte_is_found_at_its_packet_and_the_rest_opens),
        SANDBOXED(a_packet_of_an_unknown_kind_is_skipped),
        SANDBOXED(nonsense_under_a_sound_checksum_harms_only_its_own_packet),
        SANDBOXED(bytes_after_the_close_are_reported),
        SANDBOXED(loading_reports_progress_and_can_be_cancelled),
        SANDBOXED(a_failed_save_leaves_the_earlier_file_and_nothing_else),
        SANDBOXED(a_save_follows_links_and_keeps_permissions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
