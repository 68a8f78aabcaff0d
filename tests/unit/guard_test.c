/* Small captures whose index is large. Each is opened by `prof`, whose memory can be measured. */
#include "support/testing.h"

#include "reader/index/census.h"
#include "reader/write/writer.h"

#include <sys/resource.h>
#include <sys/wait.h>

#define MIB ((guint64)1 << 20)

enum {
    SITE = PROF_DESCRIPTOR_FIRST_SITE
};

/* Writes the `i`th thing of some kind. */
typedef void ForgeFunc(ProfWriter *writer, guint32 i);

static struct prof_run_writer *begin_run(ProfWriter *writer, guint32 track)
{
    prof_writer_begin_run(writer, &(struct prof_track){track, .name = "", .now_ns = 1},
                          &(struct prof_open_block){0}, 0);
    return prof_writer_get_run(writer);
}

static void forge_track(ProfWriter *writer, guint32 i)
{
    struct prof_run_writer *run = begin_run(writer, i + 1);
    prof_run_begin(run, SITE, NULL, 1);
    prof_run_end(run, 2);
    prof_writer_end_run(writer, FALSE);
}

static void forge_deep_track(ProfWriter *writer, guint32 i)
{
    struct prof_run_writer *run = begin_run(writer, i + 1);
    for (int depth = 0; depth < PROF_DEPTH_LIMIT; depth++)
        prof_run_begin(run, SITE, NULL, 1);
    prof_writer_end_run(writer, FALSE);
}

static void forge_open_spans(ProfWriter *writer, guint32 i)
{
    struct prof_run_writer *run = begin_run(writer, i + 1);
    for (guint32 slot = 0; slot < 1000; slot++)
        prof_run_interval(run, &(struct prof_interval){PROF_LANE_SPANS, SITE, slot, .is_open = true,
                                                       .begin_ns = 1});
    prof_writer_end_run(writer, FALSE);
}

static void forge_series(ProfWriter *writer, guint32 i)
{
    struct prof_run_writer *run = begin_run(writer, 1);
    for (guint64 key = 0; key < 1000; key++)
        prof_run_point(run, &(struct prof_point){1, i * 1000 + key, (const guint8 *)"\1", 1, SITE,
                                                 PROF_KIND_VALUE, .type = PROF_TYPE_INT8});
    prof_writer_end_run(writer, FALSE);
}

static void forge_long_name(ProfWriter *writer, guint32 i)
{
    g_autofree char *name = g_strdup_printf("%4000u", i);
    prof_writer_define(writer,
                       &(struct prof_descriptor){SITE + i, 0, name, "", "", "", .status = PROF_ON});
}

static void forge_histogram(ProfWriter *writer, guint32 i)
{
    struct prof_run_writer *run = begin_run(writer, 1);
    for (int n = 0; n <= PROF_STATS_FEW; n++)
        prof_run_interval(run, &(struct prof_interval){PROF_LANE_GIVEN, SITE + i, .begin_ns = 1,
                                                       .end_ns = n ? 1 : (gint64)1 << 60});
    prof_writer_end_run(writer, FALSE);
}

/* The census knows nothing of these. */
static void forge_named_blocks(ProfWriter *writer, guint32 i)
{
    begin_run(writer, i + 1);
    for (gint64 n = 1; n <= 10; n++) {
        g_autofree char *name = g_strdup_printf("%4000d", (int)n);
        prof_run_begin(prof_writer_get_run(writer), SITE, name, n * 10);
        prof_run_end(prof_writer_get_run(writer), n * 10 + 5);
    }
    prof_writer_end_run(writer, FALSE);
}

/* Each takes about 200 MB. */
static const struct {
    ForgeFunc *func;
    guint32 n;
} shapes[] = {{forge_track, 150000}, {forge_deep_track, 4000}, {forge_open_spans, 1500},
              {forge_series, 200},   {forge_long_name, 50000}, {forge_histogram, 7000}};

/* Returns what the census makes of it. */
static guint64 forge(ForgeFunc *func, guint32 n)
{
    struct prof_file file;
    prof_file_remove("forged.prof");
    assert_int_equal(prof_file_open(&file, "forged.prof", PROF_FILE_CREATE_PRIVATE), 0);
    g_autoptr(ProfWriter) writer = prof_writer_new(&file, NULL);
    for (guint32 i = 0; i < n; i++)
        func(writer, i);
    prof_writer_add(writer, prof_end_pack(prof_writer_get_packer(writer), false));
    guint64 need_bytes;
    assert_int_equal(prof_writer_finish(writer, &(guint64){0}), 0);
    assert_true(prof_census_take(&file, G_MAXUINT64, &need_bytes, NULL, NULL));
    prof_file_close(&file);
    return need_bytes;
}

/* Returns the most memory that it took. Without a complaint, it must open. */
static guint64 open_forged(const char *allowed, const char *complaint)
{
    g_autofree char *command = g_strdup_printf(
        "PROF_OPEN_MEMORY=%s exec \"$PROF\" stats forged.prof --of spans >out 2>err", allowed);
    GPid child;
    assert_true(g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", command, NULL}, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL));
    int status;
    struct rusage usage;
    assert_int_equal(wait4(child, &status, 0, &usage), child);
    g_autofree char *said = NULL;
    assert_true(g_file_get_contents("err", &said, NULL, NULL));
    assert_contains(said, complaint ? complaint : "");
    assert_int_equal(status, W_EXITCODE(complaint ? 1 : 0, 0));
    return (guint64)usage.ru_maxrss << 10;
}

static void skip_under_sanitizers(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip_because("AddressSanitizer takes memory of its own");
#endif
}

TEST(the_census_is_below_what_opening_takes_and_not_far)
{
    skip_under_sanitizers();
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        guint64 need_bytes = forge(shapes[i].func, shapes[i].n);
        guint64 used_bytes = open_forged("", NULL);
        assert_in_range(need_bytes, used_bytes / 2, used_bytes);
    }
}

TEST(what_would_take_too_much_is_refused_before_it_has)
{
    skip_under_sanitizers();
    assert_true(forge(forge_deep_track, 40000) > 1536 * MIB);
    /* Damage does not hide what is behind it. */
    struct prof_file file;
    assert_int_equal(prof_file_open(&file, "forged.prof", PROF_FILE_UPDATE), 0);
    assert_int_equal(prof_file_write(&file, 100000, (guint8[20000]){0}, 20000), 0);
    prof_file_close(&file);
    assert_in_range(open_forged("1G", "more than 1.00 GiB of memory to open"), 0, 512 * MIB);
}

TEST(what_the_census_misses_is_refused_as_it_is_taken_and_opens_if_more_is_allowed)
{
    skip_under_sanitizers();
    assert_true(forge(forge_named_blocks, 10000) < 100 * MIB);
    assert_in_range(open_forged("150M", "set PROF_OPEN_MEMORY to a larger size, such as 1G"), 0,
                    250 * MIB);
    assert_true(open_forged("1G", NULL) > 350 * MIB);
    open_forged("much", "PROF_OPEN_MEMORY is “much”: give a size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_census_is_below_what_opening_takes_and_not_far),
        SANDBOXED(what_would_take_too_much_is_refused_before_it_has),
        SANDBOXED(what_the_census_misses_is_refused_as_it_is_taken_and_opens_if_more_is_allowed),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
