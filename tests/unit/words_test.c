#include "support/testing.h"

#include "format/text.h"
#include "reader/model/sample.h"

TEST(durations_have_three_digits_and_a_unit)
{
    static const struct {
        double ns;
        const char *text;
    } cases[] = {
        {0, "0 ns"},       {999, "999 ns"},       {1000, "1.00 µs"},
        {9996, "10.0 µs"}, {999600, "1.00 ms"},   {16666667, "16.7 ms"},
        {99e9, "99.0 s"},  {125e9, "2 min 05 s"}, {86400e9, "24 h 00 min"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(prof_words_duration(cases[i].ns).text, cases[i].text);
}

TEST(moments_have_the_digits_that_tell_ticks_apart)
{
    assert_string_equal(prof_words_moment(2000000000, 3000000000, 1000000000).text, "2 s");
    assert_string_equal(prof_words_moment(2500000000, 3000000000, 500000000).text, "2.5 s");
    assert_string_equal(prof_words_moment(2000000012, 2000000020, 2).text, "2.000 000 012 s");
    assert_string_equal(prof_words_moment(40, 90, 10).text, "40 ns");
}

TEST(counts_are_grouped)
{
    assert_string_equal(prof_words_count(999).text, "999");
    assert_string_equal(prof_words_count(G_MAXUINT64).text, "18,446,744,073,709,551,615");
    assert_string_equal(prof_words_counted(1, "block").text, "1 block");
    assert_string_equal(prof_words_counted(1000, "block").text, "1,000 blocks");
}

TEST(durations_are_read_only_with_a_unit)
{
    double ns;
    assert_true(prof_parse_duration("1.5s", &ns) && ns == 1.5e9);
    assert_true(prof_parse_duration("20 us", &ns) && ns == 2e4);
    assert_true(prof_parse_duration("0", &ns) && ns == 0);
    static const char *const refused[] = {"", "5", "ms", "-1s", "1,5s", "nans", "1e30s"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_false(prof_parse_duration(refused[i], &ns));
}

TEST(numbers_are_written_exactly_or_with_their_unit)
{
    assert_string_equal(prof_words_exact(G_MAXUINT64, PROF_STYLE_INTEGER).text,
                        "18446744073709551615");
    assert_string_equal(prof_words_exact(G_MININT64, PROF_STYLE_INTEGER).text,
                        "-9223372036854775808");
    assert_string_equal(prof_words_exact(0.1F, PROF_STYLE_FLOAT).text, "0.1");
    assert_string_equal(prof_words_exact(0.1 + 0.2, PROF_STYLE_DOUBLE).text, "0.30000000000000004");
    assert_string_equal(prof_words_exact(1e300, PROF_STYLE_DOUBLE).text, "1e+300");
    assert_string_equal(prof_words_number(-1536, PROF_STYLE_BYTES).text, "-1.50 KiB");
    assert_string_equal(prof_words_number(-1234, PROF_STYLE_COUNT).text, "-1,234");
}

TEST(printable_text_cannot_steer_a_terminal)
{
    g_autofree char *text = prof_printable("a\033[2Jb\n\xff\xc2\x9b日本");
    assert_string_equal(text, "a�[2Jb���日本");
}

TEST(long_text_is_cut_between_characters_and_marked)
{
    char text[12];
    prof_text_copy(text, sizeof text, "12345678");
    assert_string_equal(text, "12345678");
    prof_text_copy(text, sizeof text, "日本語です");
    assert_string_equal(text, "日本…");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_three_digits_and_a_unit),
        cmocka_unit_test(moments_have_the_digits_that_tell_ticks_apart),
        cmocka_unit_test(counts_are_grouped),
        cmocka_unit_test(durations_are_read_only_with_a_unit),
        cmocka_unit_test(numbers_are_written_exactly_or_with_their_unit),
        cmocka_unit_test(printable_text_cannot_steer_a_terminal),
        cmocka_unit_test(long_text_is_cut_between_characters_and_marked),
    };
    return run_cases(tests, G_N_ELEMENTS(tests));
}
