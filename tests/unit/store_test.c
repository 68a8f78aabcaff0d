/* What is kept of an index: index caches, and partitions. The other tests ask their questions of
 * kept indexes too. */
#include "support/testing.h"

#include "reader/index/partitions.h"
#include "reader/query/frames.h"
#include "reader/query/query.h"
#include "reader/write/splice.h"
#include "support/invented.h"
#include "support/play.h"
#include "tables/tallies.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glib/gstdio.h>

static const InventedShape shape = {
    .seed = 1, .n_tracks = 2, .n_sites = 3, .n_packets = 300, .most_run_records = 2000};

static GStrv list_caches(void)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *folder = g_build_filename(g_getenv("XDG_CACHE_HOME"), "prof", NULL);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static guint count_caches(void)
{
    g_auto(GStrv) paths = list_caches();
    return g_strv_length(paths);
}

/* One that has been made in this process has its roots' summaries in memory. */
static gboolean was_restored(ProfCapture *capture)
{
    const ProfTrack *track = prof_capture_find_track(capture, 1);
    return !((ProfNode *)track->pyramids[PROF_LANE_BLOCKS].roots->pdata[0])->summary;
}

static void count_blocks(const ProfSlice *slice, gboolean has_wanted G_GNUC_UNUSED, gpointer count)
{
    *(guint64 *)count += slice->count;
}

static void assert_all_is_drawn(ProfCapture *capture, const Invented *invented)
{
    for (int zoom = 0; zoom < 2; zoom++) {
        guint64 count = 0;
        ProfQuery query = prof_query_exact(PROF_ALL_TIME);
        query.pixel_ns = zoom ? 0 : 1e12;
        prof_capture_query_pyramid(capture,
                                   &prof_capture_find_track(capture, 1)->pyramids[PROF_LANE_BLOCKS],
                                   &query, count_blocks, &count);
        assert_int_equal(count, ((GArray *)invented->tracks->pdata[0])->len);
    }
}

TEST(an_index_is_used_again_until_its_file_changes)
{
    g_autoptr(Invented) invented = invented_new(shape);
    prof_capture_unref(load_capture_caching("invented.prof", invented->bytes->len + 1));
    assert_int_equal(count_caches(), 0);
    g_autoptr(ProfCapture) first = load_capture_caching("invented.prof", 0);
    g_autoptr(ProfCapture) second = load_capture_caching("invented.prof", 0);
    assert_true(!was_restored(first) && was_restored(second) && prof_capture_is_complete(second));
    assert_all_is_drawn(first, invented);
    assert_all_is_drawn(second, invented);

    /* In place, with the same size, and with its time put back. */
    GStatBuf before, after;
    assert_int_equal(g_stat("invented.prof", &before), 0);
    struct prof_file file;
    assert_int_equal(prof_file_open(&file, "invented.prof", PROF_FILE_UPDATE), 0);
    WAIT_UNTIL(prof_file_write(&file, invented->bytes->len / 2, "spoilt", 6) == 0 &&
                   g_stat("invented.prof", &after) == 0 &&
                   after.st_ctim.tv_nsec != before.st_ctim.tv_nsec,
               g_usleep(1000));
    g_autoptr(GError) error = NULL;
    assert_null(prof_report_ask(
        second, &(ProfQuestion){&prof_table_top_down, .scope = PROF_WHOLE_SCOPE}, NULL, &error));
    assert_non_null(strstr(error->message, "overwritten"));
    assert_int_equal(futimens(file.fd, (struct timespec[]){before.st_atim, before.st_mtim}), 0);
    prof_file_close(&file);
    g_autoptr(ProfCapture) third = load_capture_caching("invented.prof", 0);
    assert_true(!was_restored(third) && third->figures.n_damages == 1);
}

TEST(an_index_cache_that_is_damaged_anywhere_changes_no_answer)
{
    g_autoptr(Invented) invented = invented_new(shape);
    for (int eighths = 0; eighths <= 8; eighths++) {
        prof_capture_unref(load_capture_caching("invented.prof", 0));
        g_auto(GStrv) paths = list_caches();
        g_autofree char *bytes = NULL;
        gsize size;
        assert_true(g_file_get_contents(paths[0], &bytes, &size, NULL));
        memset(bytes + (size - size / 16) * (gsize)eighths / 8, 0x55, size / 16);
        write_file(paths[0], bytes, size);
        g_autoptr(ProfCapture) capture = load_capture_caching("invented.prof", 0);
        assert_int_equal(capture->figures.n_blocks, invented->n_blocks);
        assert_all_is_drawn(capture, invented);
    }
}

/* As a failing disk does it: the file's size and time stay as they were. */
static void spoil_packet(const ProfCapture *capture, guint number)
{
    int fd = open(capture->path, O_RDWR);
    struct stat status;
    assert_int_equal(fstat(fd, &status), 0);
    off_t at =
        (off_t)g_array_index(capture->packets, ProfPacket, number).offset + PROF_HEADER_BYTES;
    assert_int_equal(pwrite(fd, "spoilt", 6, at), 6);
    assert_int_equal(futimens(fd, (struct timespec[]){status.st_atim, status.st_mtim}), 0);
    close(fd);
}

static gboolean read_somehow(ProfCapture *capture, int way, GError **error)
{
    if (way == 0) {
        g_autoptr(ProfReport) tree = prof_report_ask(
            capture, &(ProfQuestion){&prof_table_top_down, .scope = PROF_WHOLE_SCOPE}, NULL, error);
        return tree != NULL;
    }
    if (way == 1)
        return prof_capture_cut(capture, (ProfExcerpt){PROF_ALL_TIME, .starts_afresh = TRUE},
                                "cut.prof", NULL, error);
    if (way == 2)
        return prof_capture_find_frame(capture, 1, &(ProfFrame){0}, error);
    g_array_unref(dup_blocks(capture, find_track(capture, "main")));
    return prof_capture_check_reads(capture, error);
}

TEST(a_packet_that_goes_bad_once_it_is_indexed_fails_whatever_reads_it)
{
    for (int way = 0; way < 4; way++) {
        write_play("play.prof", (Play){.n_frames = 500});
        g_autoptr(ProfCapture) capture = load_capture_caching("play.prof", 0);
        spoil_packet(capture, 0);
        g_autoptr(GError) error = NULL;
        assert_false(read_somehow(capture, way, &error));
        assert_contains(error->message, "damaged since it was indexed");
        assert_false(g_file_test("cut.prof", G_FILE_TEST_EXISTS));
        g_auto(GStrv) caches = list_caches();
        assert_null(caches[0]);

        g_autoptr(ProfCapture) again = load_capture("play.prof");
        assert_int_equal(again->figures.n_blocks + prof_capture_count_lost(again),
                         capture->figures.n_blocks);
        assert_true(read_somehow(again, 0, NULL));
    }
}

TEST(a_read_error_fails_a_scan_with_its_cause)
{
    write_play("play.prof", (Play){.n_frames = 5});
    g_autoptr(ProfCapture) capture = load_capture("play.prof");
    int write_only = open("play.prof", O_WRONLY);
    assert_true(dup2(write_only, capture->file.fd) >= 0);
    close(write_only);
    g_autoptr(GError) error = NULL;
    assert_false(read_somehow(capture, 0, &error));
    assert_contains(error->message, g_strerror(EBADF));
}

TEST(the_cache_keeps_the_latest_hundred_indexes)
{
    for (int i = 0; i < 105; i++) {
        g_autofree char *path = g_strdup_printf("%d.prof", i);
        write_play(path, (Play){.n_frames = 1});
        prof_capture_unref(load_capture_caching(path, 0));
    }
    assert_int_equal(count_caches(), 100);
}

/* Naming every thread makes a question read its packets, as the other tests check. */
TEST(statistics_from_partitions_are_those_that_a_scan_gives)
{
    g_autoptr(Invented) invented = invented_new((InventedShape){
        .seed = 2, .n_tracks = 2, .n_sites = 2, .n_packets = 1500, .most_run_records = 8000});
    prof_capture_unref(load_capture_caching("invented.prof", 0));
    g_autoptr(ProfCapture) capture = load_capture_caching("invented.prof", 0);
    g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
    g_hash_table_add(tracks, GUINT_TO_POINTER(1));
    g_hash_table_add(tracks, GUINT_TO_POINTER(2));
    assert_int_equal(capture->figures.n_blocks, invented->n_blocks);
    assert_in_range(capture->partitions->len, 4, 100);
    for (guint i = 0; i < 12; i++) {
        ProfRange range = g_array_index(capture->partitions, ProfPartition, i % 3).range;
        range = (ProfRange){range.from_ns + (i & 1),
                            i & 4 ? capture->figures.end_ns - 1 : range.to_ns + (i < 8)};
        g_autoptr(ProfReport) quick =
            ask(capture, (ProfQuestion){&prof_table_blocks, .scope.range = range});
        g_autoptr(ProfReport) slow =
            ask(capture, (ProfQuestion){&prof_table_blocks, .scope = {range, .tracks = tracks}});
        assert_int_equal(quick->rows->len, slow->rows->len);
        for (guint row = 0; row < slow->rows->len; row++) {
            const ProfTally *a = slow->rows->pdata[row], *b = find_row(quick, a->row.name);
            assert_true(a->count == b->count && a->total_ns == b->total_ns &&
                        a->self_ns == b->self_ns && a->min_ns == b->min_ns &&
                        a->max_ns == b->max_ns && a->p90_ns == b->p90_ns &&
                        a->n_crossing == b->n_crossing && a->crossing_ns == b->crossing_ns);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(an_index_is_used_again_until_its_file_changes),
        SANDBOXED(an_index_cache_that_is_damaged_anywhere_changes_no_answer),
        SANDBOXED(a_packet_that_goes_bad_once_it_is_indexed_fails_whatever_reads_it),
        SANDBOXED(a_read_error_fails_a_scan_with_its_cause),
        SANDBOXED(the_cache_keeps_the_latest_hundred_indexes),
        SANDBOXED(statistics_from_partitions_are_those_that_a_scan_gives),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
