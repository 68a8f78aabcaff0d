/* The ring, with caps far below the real ones. */
#include "support/testing.h"

#include "collect/feed.h"
#include "os/clock.h"
#include "os/linux/linux.h"
#include "os/process.h"
#include "record/mapping.h"
#include "record/shared.h"
#include "support/invented.h"

enum {
    CAP_BYTES = 64 << 10
};

static const InventedShape shape = {
    .seed = 6, .n_tracks = 1, .n_sites = 3, .n_packets = 400, .most_run_records = 1000};

static void read_on(struct prof_feed *feed, GByteArray *bytes)
{
    const uint8_t *next;
    for (long size; (size = prof_feed_next(feed, &next)) != 0;) {
        assert_true(size > 0);
        g_byte_array_append(bytes, next, (guint)size);
    }
}

/* Puts the invented records through the journal, with a reader that looks every so many packets. */
static ProfCapture *tail(const Invented *invented, guint read_every)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    prof_environment_keep();
    assert_int_equal(prof_journal_open() | prof_mapping_open(), 0);
    struct prof_feed *feed = prof_feed_new(false);
    prof_feed_begin(feed, NULL, INVENTED_BEGIN_NS, CAP_BYTES);
    assert_int_equal(prof_journal_prepare(), 0);
    for (guint i = 2; i + 1 < invented->packets->len; i++) {
        const InventedPacket *packet = &g_array_index(invented->packets, InventedPacket, i);
        prof_journal_add_records(invented->bytes->data + packet->offset, packet->size,
                                 INVENTED_BEGIN_NS);
        if (i % read_every == 0)
            read_on(feed, bytes);
    }
    prof_feed_pause(feed, INVENTED_BEGIN_NS);
    prof_feed_close(feed, 0);
    read_on(feed, bytes);
    assert_true(prof_feed_is_closed(feed));
    prof_feed_free(feed);
    prof_journal_forget();
    prof_mapping_forget();
    prof_shared_forget();
    write_file("tailed.prof", bytes->data, bytes->len);
    return load_capture("tailed.prof");
}

TEST(a_reader_that_keeps_up_gets_far_more_than_the_cap)
{
    g_autoptr(Invented) invented = invented_new(shape);
    g_autoptr(ProfCapture) capture = tail(invented, 10);
    assert_true(capture->size_bytes > 5 * CAP_BYTES);
    assert_int_equal(capture->figures.n_blocks, invented->n_blocks);
    assert_int_equal(prof_capture_count_lost(capture), 0);
}

TEST(a_reader_that_falls_off_the_ring_is_told_exactly_what_it_missed)
{
    g_autoptr(Invented) invented = invented_new(shape);
    g_autoptr(ProfCapture) capture = tail(invented, 150);
    assert_true(prof_capture_is_complete(capture));
    assert_in_range(capture->size_bytes, CAP_BYTES, 4 * CAP_BYTES);
    assert_int_equal(capture->figures.n_blocks + capture->figures.losses[PROF_LOSS_JOURNAL],
                     invented->n_blocks);
}

TEST(the_cpu_s_counter_is_used_only_if_the_kernel_lists_it)
{
    assert_true(prof_ticks_are_listed("kvm-clock tsc acpi_pm \n"));
    assert_false(prof_ticks_are_listed("tsc-early hpet acpi_pm \n"));
    assert_false(prof_ticks_are_listed(""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_reader_that_keeps_up_gets_far_more_than_the_cap),
        SANDBOXED(a_reader_that_falls_off_the_ring_is_told_exactly_what_it_missed),
        SANDBOXED(the_cpu_s_counter_is_used_only_if_the_kernel_lists_it),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
