#include "tables/compare/columns.h"

static const struct {
    const char *word;
    ProfTone tone;
} verdicts[] = {
    [PROF_SLOWER] = {"slower", PROF_TONE_WORSE},
    [PROF_FASTER] = {"faster", PROF_TONE_BETTER},
    [PROF_NEW] = {"new", PROF_TONE_PLAIN},
    [PROF_GONE] = {"gone", PROF_TONE_PLAIN},
    [PROF_UNCLEAR] = {"unclear", PROF_TONE_DOUBTFUL},
    [PROF_TOO_FEW] = {"too few calls", PROF_TONE_PLAIN},
    [PROF_SAME] = {"same", PROF_TONE_PLAIN},
};

static void get_verdict(const ProfRow *row, gsize field, ProfDatum *datum)
{
    const ProfJudgement *judgement = G_STRUCT_MEMBER_P(row, field);
    if (judgement->values[0] == PROF_NO_NUMBER && judgement->values[1] == PROF_NO_NUMBER)
        return;
    datum->text = verdicts[judgement->verdict].word;
    datum->tone = verdicts[judgement->verdict].tone;
}

static void get_change(const ProfRow *row, gsize field, ProfDatum *datum)
{
    ProfVerdict verdict = ((const ProfChange *)row)->main.verdict;
    prof_cell_real(row, field, datum);
    datum->tone = verdict <= PROF_FASTER ? verdicts[verdict].tone : PROF_TONE_PLAIN;
}

/* As in "faster: 66.0 ms → 27.0 ms". Tails are often unclear, and that is no warning. */
static void get_tail(const ProfRow *row, gsize field, ProfDatum *datum)
{
    const ProfJudgement *tail = G_STRUCT_MEMBER_P(row, field);
    if (tail->values[0] == PROF_NO_NUMBER || tail->values[1] == PROF_NO_NUMBER ||
        tail->verdict == PROF_TOO_FEW)
        return;
    prof_datum_set_text(datum, "%s: %s → %s", verdicts[tail->verdict].word,
                        prof_words_number(tail->values[0], datum->style).text,
                        prof_words_number(tail->values[1], datum->style).text);
    datum->tone = tail->verdict <= PROF_FASTER ? verdicts[tail->verdict].tone : PROF_TONE_PLAIN;
}

static void get_unreliable(const ProfRow *row, gsize field G_GNUC_UNUSED, ProfDatum *datum)
{
    if (((const ProfChange *)row)->is_unreliable)
        prof_datum_set_number(datum, TRUE, PROF_STYLE_BOOL);
}

#define TAIL(title, member, how, chars)                                                         \
    title, NULL, get_tail, offsetof(ProfChange, member), PROF_STYLE_##how, .is_optional = TRUE, \
                                                                           .width = (chars)
#define VERDICT(key, member) NULL, key, get_verdict, .field = offsetof(ProfChange, member)

void prof_changes_add_columns(ProfSheet *sheet)
{
    prof_sheet_add_name(sheet);
    PROF_SHEET_ADD(
        sheet, {"Verdict", "verdict", get_verdict, .field = offsetof(ProfChange, main)},
        {PROF_INTEGER("A", "a_ns", ProfChange, main.values[0], DURATION)},
        {PROF_INTEGER("B", "b_ns", ProfChange, main.values[1], DURATION)},
        {"Change", "change", get_change, offsetof(ProfChange, main.change), PROF_STYLE_CHANGE,
         .is_figure = TRUE},
        {PROF_REAL("At Least", "change_low", ProfChange, main.least_change, CHANGE)},
        {PROF_REAL("At Most", "change_high", ProfChange, main.most_change, CHANGE)},
        {TAIL("p99", p99, DURATION, 25)}, {TAIL("Max", max, DURATION, 25)},
        {TAIL("Over Budget", over_budget, COUNT, 16)},
        {PROF_REAL("Mean", "mean_change", ProfChange, mean_change, CHANGE)},
        {PROF_INTEGER("Impact", "impact_ns", ProfChange, impact_ns, DURATION), .is_optional = TRUE},
        {PROF_INTEGER("Calls in A", "a_count", ProfChange, counts[0], COUNT)},
        {PROF_INTEGER("Calls in B", "b_count", ProfChange, counts[1], COUNT)},
        {PROF_REAL("Call Rate", "count_change", ProfChange, calls_change, CHANGE),
         .is_optional = TRUE},
        {PROF_INTEGER(NULL, "a_mean_ns", ProfChange, means_ns[0], DURATION)},
        {PROF_INTEGER(NULL, "b_mean_ns", ProfChange, means_ns[1], DURATION)},
        {PROF_INTEGER(NULL, "a_self_mean_ns", ProfChange, self_means_ns[0], DURATION)},
        {PROF_INTEGER(NULL, "b_self_mean_ns", ProfChange, self_means_ns[1], DURATION)},
        {VERDICT("p99_verdict", p99)},
        {PROF_INTEGER(NULL, "a_p99_ns", ProfChange, p99.values[0], DURATION)},
        {PROF_INTEGER(NULL, "b_p99_ns", ProfChange, p99.values[1], DURATION)},
        {VERDICT("max_verdict", max)},
        {PROF_INTEGER(NULL, "a_max_ns", ProfChange, max.values[0], DURATION)},
        {PROF_INTEGER(NULL, "b_max_ns", ProfChange, max.values[1], DURATION)},
        {VERDICT("over_budget_verdict", over_budget)},
        {PROF_INTEGER(NULL, "a_over_budget", ProfChange, over_budget.values[0], COUNT)},
        {PROF_INTEGER(NULL, "b_over_budget", ProfChange, over_budget.values[1], COUNT)},
        {NULL, "unreliable", .get = get_unreliable});
}
