#!/bin/sh
# Asking the prof command about a real program's capture. The unit tests check the figures.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

record_a_hitch() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" frames_with_a_hitch
}

the_worst_frame_is_explained() {
    record_a_hitch
    output_of "$PROF" stats out.prof --of frames --top 1 --json | holds 'map(.frame) == [121]'
    exits 0 "$PROF" stats out.prof --frame worst --explain --json
    holds '.[0].name == "load texture"' <out
    exits 0 "$PROF" stats out.prof --frame 121 --explain
    grep '^load texture ' out
}

tables_follow_the_scope_and_the_order() {
    record_a_hitch
    output_of "$PROF" stats out.prof --frame 3-12 --sort name --json |
        holds 'map([.name, .count]) == [["paint", 10], ["physics", 10], ["tick", 10]]'
    output_of "$PROF" stats out.prof --match '^P' --sort name --reverse --top 1 --json |
        holds 'map(.name) == ["physics"]'
    output_of "$PROF" stats out.prof --thread 'ma*' --min-duration 999ms --sort name --json |
        holds 'map([.name, .count]) == [["load texture", 1], ["paint", 1], ["tick", 1]]'
    output_of "$PROF" stats out.prof --tree --json |
        holds 'map([.depth, .name]) == [[0, "main"], [1, "tick"], [2, "paint"],
            [3, "load texture"], [2, "physics"]]'
    output_of "$PROF" stats out.prof --bottom-up --match load --json |
        holds 'map(.name) | .[:3] == ["load texture", "paint", "tick"]'
    output_of "$PROF" stats out.prof --per-frame --match physics --csv | grep '^physics,'
    output_of "$PROF" dump out.prof --frame 121 --of blocks --json | holds -s 'length == 4'
    exits 0 "$PROF" render out.prof --flame --frame worst -o flame.svg
    grep '<svg ' flame.svg
}

a_question_that_makes_no_sense_is_refused_with_the_reason() {
    record_a_hitch
    exits 2 "$PROF" stats out.prof --match '('
    grep 'not a regular expression' err
    exits 0 "$PROF" stats out.prof --match '(' --literal
    exits 2 "$PROF" stats out.prof --from 2ms --to 1ms
    exits 2 "$PROF" stats out.prof --tree --explain
    exits 2 "$PROF" stats out.prof --of frames --thread main
    exits 2 "$PROF" stats out.prof --frame 1 --explain --match load
    for option in --frame=999 --thread=absent --section=absent --sort=absent --preset=absent; do
        case $option in --sort=*) status=2 ;; *) status=1 ;; esac
        exits "$status" "$PROF" stats out.prof "$option"
        grep -e "${option#*=}" err
        [ ! -s out ]
    done
}

a_cut_holds_its_frames_and_a_merge_holds_its_inputs() {
    record_a_hitch
    exits 0 "$PROF" cut out.prof --frame 120-122 -o cut.prof
    output_of "$PROF" info cut.prof --json | holds '.complete and .frames == 3 and .blocks == 10'
    output_of "$PROF" stats out.prof --frame 120-122 --json |
        output_of jq -c 'map([.name, .total_ns])' >expected
    output_of "$PROF" stats cut.prof --json | output_of jq -c 'map([.name, .total_ns])' |
        cmp - expected

    exits 0 "$PROF" record -o other.prof -- "$SUBJECT" macros
    exits 0 "$PROF" merge cut.prof other.prof -o both.prof
    output_of "$PROF" info both.prof --json | holds '.blocks == 17 and (.processes | length) == 2'
    exits 1 "$PROF" merge cut.prof absent.prof -o neither.prof
    [ ! -e neither.prof ]
}

diff_fails_on_a_slower_site_alone() {
    record_a_hitch
    exits 0 env GIVEN=400 "$PROF" record -o slow.prof -- "$SUBJECT" frames_with_a_hitch
    exits 0 "$PROF" diff out.prof out.prof --fail-above 5%
    exits 0 "$PROF" diff out.prof slow.prof
    exits 1 "$PROF" diff out.prof slow.prof --match physics --fail-above 5%
    grep physics err
    exits 0 "$PROF" diff slow.prof out.prof --match physics --fail-above 5% --json
    holds '.[0].verdict == "faster"' <out
    exits 1 "$PROF" diff out.prof slow.prof --match load --fail-above 5%
    grep 'nothing could be checked' err
    PROF_OUTPUT=other.prof "$BUILD/examples/flock" 0.3
    exits 1 "$PROF" diff out.prof other.prof --fail-above 100000%
    grep 'nothing could be checked' err
    exits 2 "$PROF" diff out.prof slow.prof --fail-above much
}

# write_trace FILE USUAL SPIKE: 1,000 calls of that many microseconds, and a spike in each fifty.
write_trace() {
    jq -n "[range(1000) | {ph: \"X\", pid: 1, tid: 1, name: \"work\", ts: (. * 5000),
        dur: (if . % 50 == 7 then $3 else $2 + . % 3 / 10 end)}]" >"$1"
}

diff_gates_on_the_statistic_that_is_chosen() {
    write_trace a.json 100 100
    write_trace b.json 100 2000
    exits 0 "$PROF" diff a.json b.json --fail-above 5% --json
    holds '.[0] | .verdict == "same" and .p99_verdict == "slower" and .b_p99_ns > 1.98e6' <out
    for statistic in mean p99; do
        exits 1 "$PROF" diff a.json b.json --fail-above 20% --statistic $statistic
        grep "work is .* slower .*its $statistic went from 100 µs" err
    done
    exits 0 "$PROF" diff a.json b.json --fail-above 5% --statistic p90
    exits 2 "$PROF" diff a.json b.json --statistic p95
}

diff_obeys_a_threshold_below_a_statistic_s_own_margin() {
    write_trace a.json 1000000 1000000
    write_trace b.json 1000000 1200000
    exits 1 "$PROF" diff a.json b.json --statistic max --fail-above 10%
    grep '^work .* slower ' out
}

diff_allows_for_the_number_of_sites() {
    for seed in 1 2 3 4 5 6 7 8 9 10 11; do
        python3 - "$seed" >"$seed.json" <<'END'
import json, random, sys
random.seed(int(sys.argv[1]))
print(json.dumps([{"ph": "X", "pid": 1, "tid": 1, "name": str(call % 300), "ts": call * 1000,
                   "dur": 100 * random.lognormvariate(0, 0.2)} for call in range(1800)]))
END
        [ "$seed" -eq 1 ] || exits 0 "$PROF" diff $((seed - 1)).json "$seed.json" --fail-above 5%
    done
    grep 'more may be above the threshold' err
    [ "$(wc -l <err)" -lt 25 ]
}

diff_knows_of_the_load_with_no_context_switches() {
    [ -e /proc/self/schedstat ] || skip "the kernel keeps no totals for threads"
    core=$(output_of taskset -cp $$ | sed 's/.*[ ,-]//')
    export PROF_SWITCHES=0
    PROF_OUTPUT=a.prof taskset -c "$core" "$SUBJECT" spinning
    for _ in $(seq 12); do
        PROF_OUTPUT=b.prof taskset -c "$core" "$SUBJECT" spinning &
    done
    wait
    exits 0 "$PROF" diff a.prof b.prof
    grep 'different load: A was pre-empted for .* and B for [89][0-9]%' err
}

diff_keeps_a_trace_s_categories_apart() {
    write_trace short.json 100 100
    write_trace long.json 200 200
    for file in short long; do
        output_of jq -s '(.[0] | map(.cat = "host")) + (.[1] | map(.cat = "device" | .tid = 2))' \
            short.json $file.json >both-$file.json
    done
    output_of "$PROF" diff both-short.json both-long.json --json |
        holds 'map(.verdict) == ["slower", "same"]'
}

diff_takes_directories_and_warns_of_what_is_unclear() {
    mkdir a b wild empty
    for run in 0 1 2 3 4; do
        write_trace a/$run.json 10$run 100
        write_trace b/$run.json 12$run 100
        write_trace wild/$run.json $((70 + 20 * run)) 100
    done
    echo 'Not a run.' >a/README
    exits 1 "$PROF" diff a b --fail-above 5%
    grep 'A has 5 runs, and B has 5 runs' err
    exits 0 "$PROF" diff a wild --fail-above 5%
    grep '^work .* unclear ' out
    grep 'unclear whether work is over 5.0% slower' err
    grep 'To settle that, record more runs' err
    exits 1 "$PROF" diff a empty
    grep 'empty has no runs' err
}

a_project_ships_presets_however_its_editor_saves_them() {
    record_a_hitch
    printf '[lean]\nhidden-columns = Min; Max\nbudget = 900ms\n' >clean
    cp clean .prof-presets
    exits 0 "$PROF" stats out.prof --preset lean
    lacks -w Max <out
    mv out expected
    output_of "$PROF" stats out.prof --preset lean --of frames --json |
        holds '.[0].over_budget_ns > 0'

    { printf '\357\273\277'; sed 's/$/\r/' clean; } >.prof-presets
    output_of "$PROF" stats out.prof --preset lean | cmp - expected
    iconv -t UTF-16 clean >.prof-presets
    output_of "$PROF" stats out.prof --preset lean | cmp - expected
    echo '[lean]
    colums = Min' >.prof-presets
    exits 1 "$PROF" stats out.prof --preset lean
    grep 'colums' err
}

run_cases \
    the_worst_frame_is_explained \
    tables_follow_the_scope_and_the_order \
    a_question_that_makes_no_sense_is_refused_with_the_reason \
    a_cut_holds_its_frames_and_a_merge_holds_its_inputs \
    diff_fails_on_a_slower_site_alone \
    diff_gates_on_the_statistic_that_is_chosen \
    diff_obeys_a_threshold_below_a_statistic_s_own_margin \
    diff_allows_for_the_number_of_sites \
    diff_knows_of_the_load_with_no_context_switches \
    diff_keeps_a_trace_s_categories_apart \
    diff_takes_directories_and_warns_of_what_is_unclear \
    a_project_ships_presets_however_its_editor_saves_them
