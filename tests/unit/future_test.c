/* What a later release may write costs this one nothing else, and is kept by whatever it saves. */
#include "reader/query/cursor.h"
#include "reader/write/writer.h"
#include "support/testing.h"

enum {
    BLOCK = PROF_DESCRIPTOR_FIRST_SITE,
    ODD, /* of a kind, a status and a unit that are all unknown */
    GENERAL,
    N_TRACKS = 2,
    ODD_RECORDS = 4, /* on each track */
};

static void add_unknown(struct prof_run_writer *run, guint8 code, int lead, const char *rest,
                        gsize size)
{
    prof_run_unknown(
        run,
        &(struct prof_unknown){code,
                               lead >= 0,
                               (guint8)lead,
                               ODD,
                               {(const guint8 *)rest, (const guint8 *)rest + size, false}},
        run->now_ns + 10);
}

/* A block with the unknown inside it. */
static void add_run(ProfWriter *writer, guint32 id)
{
    static const guint8 column[] = {PROF_COLUMNS + 20, 6, 'c', 'o', 'l', 'u', 'm', 'n',
                                    PROF_COLUMN_LAST};
    prof_writer_begin_run(writer,
                          &(struct prof_track){id, id == 1 ? PROF_TRACK_THREAD : 9, .os_id = id,
                                               .name = id == 1 ? "main" : "odd", .now_ns = 1000},
                          &(struct prof_open_block){0}, 0);
    prof_writer_keep_columns(writer,
                             &(struct prof_run){.whole = {column, column + sizeof column, false}});
    struct prof_run_writer *run = prof_writer_get_run(writer);
    prof_run_begin(run, BLOCK, NULL, 2000);
    add_unknown(run, PROF_CODE_BEGIN - 1, -1, "\4code", 5);
    add_unknown(run, PROF_CODE_POINT, PROF_KIND_VALUE << PROF_FORM_KIND_SHIFT | PROF_FORM_TYPE,
                "\0\4type", 6);
    add_unknown(run, PROF_CODE_INTERVAL, 99, "\0\0\0\1lane", 9);
    prof_run_general(run, &(struct prof_general){2100, GENERAL, .shape = 9, .n_fields = 3},
                     (struct prof_field[]){{40, .number = 7},
                                           {41, .data = "\xab", .size_bytes = 1},
                                           {PROF_FIELD_INTEGER, .number = 8}});
    prof_run_end(run, 3000);
    prof_writer_end_run(writer, TRUE);
}

static void write_future(const char *path)
{
    struct prof_file file;
    assert_int_equal(prof_file_open(&file, path, PROF_FILE_CREATE), 0);
    g_autoptr(ProfWriter) writer =
        prof_writer_new(&file, &(struct prof_info){1000, 1000, 1, .facts = {"future"}});
    prof_writer_define(writer,
                       &(struct prof_descriptor){BLOCK, 1, "block", "", "", "", .status = PROF_ON});
    prof_writer_define(writer,
                       &(struct prof_descriptor){ODD, 2, "odd", "", "", "", 0, 50, 51, .unit = 52});
    prof_writer_define(writer, &(struct prof_descriptor){
                                   GENERAL, 3, "general", "", "", "", 0, PROF_KIND_GENERAL, PROF_ON,
                                   .schema = "thing even:new odd:newer last:integer"});
    for (guint32 id = 1; id <= N_TRACKS; id++)
        add_run(writer, id);
    struct prof_packer *packer = prof_writer_get_packer(writer);
    packer->at = prof_put_bytes(packer->at, "packet", 6);
    prof_writer_add(writer, prof_packer_seal(packer, PROF_PACKET_KINDS + 20, 0));
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    assert_int_equal(prof_writer_finish(writer, &(guint64){0}), 0);
    prof_file_close(&file);
}

/* In all its packets, unpacked. */
static guint count_word(ProfCapture *capture, const char *word)
{
    g_autoptr(ProfDecoder) decoder = prof_decoder_new();
    guint count = 0;
    for (guint i = 0; i < capture->packets->len + capture->unknown_packets->len; i++) {
        guint64 offset =
            i < capture->packets->len
                ? g_array_index(capture->packets, ProfPacket, i).offset
                : g_array_index(capture->unknown_packets, guint64, i - capture->packets->len);
        struct prof_bytes payload = prof_decoder_read(decoder, &capture->file, offset);
        for (const guint8 *at = payload.at;
             (at = memmem(at, (gsize)(payload.end - at), word, strlen(word))); at++)
            count++;
    }
    return count;
}

static void assert_has_it_all(const char *path, guint n_copies)
{
    g_autoptr(ProfCapture) capture = load_capture(path);
    guint n_tracks = N_TRACKS * n_copies;
    assert_true(prof_capture_is_complete(capture));
    assert_int_equal(capture->figures.n_blocks, n_tracks);
    assert_int_equal(stats_named(capture, "block")->total_ns, 1000 * n_tracks);
    assert_int_equal(prof_capture_get_frames(capture).lane, PROF_LANE_BLOCKS);
    assert_true(capture->figures.n_unknown >= ODD_RECORDS * n_tracks + n_copies);
    g_autofree char *warnings = dup_warnings(capture);
    assert_contains(warnings, "only a newer prof can show");

    for (const char *const *word = (const char *[]){"code", "type", "lane", "column", NULL}; *word;
         word++)
        assert_int_equal(count_word(capture, *word), n_tracks);
    assert_int_equal(count_word(capture, "packet"), n_copies);
    assert_int_equal(find_site(capture, "odd")->kind, 50);
    assert_int_equal(find_track(capture, "odd")->kind, 9);

    g_autoptr(ProfReport) things = ask(
        capture, (ProfQuestion){prof_tables_find(capture, "things"), .scope = PROF_WHOLE_SCOPE});
    assert_int_equal(things->rows->len, n_tracks);
    for (const char *const *cell = (const char *[]){"even", "7", "odd", "ab", "last", "8", NULL};
         *cell; cell += 2) {
        g_autofree char *words = prof_sheet_dup_words(
            &things->sheet, things->rows->pdata[0], prof_sheet_find_column(&things->sheet, *cell));
        assert_string_equal(words, cell[1]);
    }
}

TEST(it_is_counted_and_costs_nothing_else)
{
    write_future("future.prof");
    assert_has_it_all("future.prof", 1);
}

TEST(it_is_saved_cut_and_merged)
{
    write_future("future.prof");
    g_autoptr(ProfCapture) capture = load_capture("future.prof");
    assert_true(prof_capture_save(capture, "saved.prof", NULL, NULL));
    assert_has_it_all("saved.prof", 1);
    assert_true(
        prof_capture_cut(capture, (ProfExcerpt){.range = {1500, 3000}}, "cut.prof", NULL, NULL));
    assert_has_it_all("cut.prof", 1);
    assert_true(prof_save_with(
        "both.prof", prof_fill_with_merge,
        &(ProfMerge){(const char *[]){"future.prof", "cut.prof", NULL}, FALSE}, NULL, NULL));
    assert_has_it_all("both.prof", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(it_is_counted_and_costs_nothing_else),
        SANDBOXED(it_is_saved_cut_and_merged),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
