#!/bin/sh
# The figures that tables, dumps and cuts give, mostly of traces whose times are made up.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

# 100 frames. Each has a "tick" of 1 ms, but frames 41 and 61 have one of 2 and 5 ms.
# With "unmarked", the ticks stand in for the frames.
write_frames() {
    jq -n --arg how "${1-}" '[foreach range(1; 102) as $frame ({ts: 0, dur: 0};
        {ts: (.ts + .dur), dur: ({"41": 2000, "61": 5000}["\($frame)"] // 1000)};
        (select($how != "unmarked") | {ph: "i", cat: "prof.frame", name: "frame", ts}),
        (select($frame <= 100) | {ph: "X", name: "tick", ts, dur})) | .pid = 7 | .tid = 7]' >frames.json
}

a_cut_keeps_its_frames_numbers_its_origin_and_its_budget() {
    slow='map([.frame, .time_ns, .over_budget_ns]) == [[61, 61e6, 3.5e6]]'
    for how in marked unmarked; do
        write_frames $how
        exits 0 "$PROF" cut frames.json --from 50.5ms --to 80ms -o wide.prof
        exits 0 "$PROF" cut wide.prof --frame 61 -o narrow.prof
        exits 0 "$PROF" export narrow.prof -o saved.prof
        exits 0 "$PROF" export frames.json --frame 61 -o exported.json
        exits 0 "$PROF" export wide.prof -o wide.json
        output_of "$PROF" stats wide.json --frame 61 --of frames --json | holds "$slow"
        for file in narrow.prof saved.prof exported.json; do
            output_of "$PROF" stats $file --of frames --json | holds "$slow"
        done
        output_of "$PROF" stats wide.prof --of frames --from 61ms --to 66ms --json | holds "$slow"
        output_of "$PROF" info wide.prof --json |
            holds '.begin_ns == 50.5e6 and .first_frame == 51 and .frame_budget_ns == 1.5e6'
        output_of "$PROF" dump narrow.prof --of blocks --json | holds '.time_ns == 61e6'
        holds '.traceEvents | map(select(.ph == "X").ts) == [61000]' <exported.json
        exits 0 "$PROF" export frames.json --frame 61 -o frames.csv --of frames
        grep -x '61,5000000,3500000,61000000,100' frames.csv
        exits 0 "$PROF" export frames.json --frame 61 -o blocks.csv --of blocks
        grep ',61000000,5000000,5000000$' blocks.csv
    done
    exits 1 "$PROF" stats wide.prof --frame 1
    grep 'from frame 51' err
    exits 1 "$PROF" stats wide.prof --to 10ms
    grep 'before the beginning' err

    exits 0 "$PROF" cut frames.json --frame 61 --budget 4ms -o own.prof
    output_of "$PROF" stats own.prof --of frames --json | holds '.[0].over_budget_ns == 1e6'
    exits 0 "$PROF" merge own.prof narrow.prof -o merged.prof
    output_of "$PROF" info merged.prof --json | holds '.begin_ns == 0 and .first_frame == 1'
}

a_cut_keeps_the_frames_of_the_same_thread() {
    jq -n '[(range(50) | {tid: 1, ts: (. * 1000)}), (range(9) | {tid: 2, ts: (20000 + . * 100)})] |
        map(. + {ph: "i", cat: "prof.frame", name: "frame", pid: 1})' >two.json
    exits 0 "$PROF" cut two.json --frame 21 -o cut.prof
    output_of "$PROF" stats cut.prof --of frames --json |
        holds 'map([.frame, .duration_ns]) == [[21, 1e6]]'
}

frames_and_values_have_percentiles() {
    write_frames
    output_of "$PROF" info frames.json --json | holds '[.frame_median_ns, .frame_p90_ns,
        .frame_p99_ns, .frame_max_ns] == [1e6, 1e6, 2e6, 5e6]'
    exits 0 "$PROF" stats frames.json --of frames --top 3 --json
    holds 'map(.percentile) == [100, 99, 98]' <out
    grep '100 frames: median 1.00 ms, p90 1.00 ms, p99 2.00 ms, slowest 5.00 ms' err

    jq -n '[(range(100) | {name: "few", ts: ., args: {value: (. * 37 % 100 - 19.5)}}),
        (range(20000) | {name: "many", ts: ., args: {value: (. * 7 % 20000 + 0.5)}})] |
        map(.ph = "C")' >values.json
    exits 0 "$PROF" stats values.json --of values --json
    holds '.[0] | [.median, .p90, .p99] == [30, 69.5, 78.5]' <out
    holds '.[1] | [.median / 10000, .p90 / 18000, .p99 / 19800] | all(. > 0.99 and . < 1.01)' <out
    output_of "$PROF" stats values.json --of values --to 2us --json | holds '.[0].median == 17.5'
}

the_text_table_shows_p99_and_what_it_is_sorted_by() {
    write_frames
    exits 0 "$PROF" stats frames.json
    grep 'Median  *p99  *Min' out
    grep '1.00 ms  2.00 ms  1.00 ms  5.00 ms$' out
    exits 0 "$PROF" stats frames.json --sort p90
    grep 'Median  *p90  *p99' out
    printf '[lean]\nhidden-columns=Max\n' >.prof-presets
    output_of "$PROF" stats frames.json --preset lean --sort max | grep -w Max
}

totals_past_64_bits_are_right() {
    # Each thread has 10^15 ns, which is 277 h 46 min 40 s.
    jq -n '[range(1; 36001) | {ph: "X", name: "all", pid: 1, tid: ., ts: 0, dur: 1e12}]' >long.json
    exits 0 "$PROF" export long.json -o long.prof
    for table in --of=blocks --by=name --tree --bottom-up; do
        output_of "$PROF" stats long.prof $table --json |
            holds 'all(.total_ns == 3.6e19 and (.self_ns // 3.6e19) == 3.6e19 and
                (.mean_ns // 1e15) == 1e15 and (.thread_share // 1) == 1)'
        output_of "$PROF" stats long.prof $table | grep ' 10000000 h 00 min '
    done
    output_of "$PROF" stats long.prof --per-frame --json | holds '.[0].frame_max_ns == 3.6e19'
    output_of "$PROF" stats long.prof --to 900000s --json | holds '.[0].crossing_ns == 3.24e19'
}

damage_that_takes_headers_is_counted_as_at_least() {
    PROF_OUTPUT=out.prof "$BUILD/tests/bench/workloads" reference 500000
    output_of "$PROF" info out.prof --json | holds '.lost == 0 and (.lost_at_least | not)'
    quarter=$(($(wc -c <out.prof) / 4))
    dd if=/dev/zero of=out.prof bs=$quarter seek=1 count=2 conv=notrunc
    exits 0 "$PROF" info out.prof
    grep 'damaged, with \(at least [0-9,]* blocks\|an unknown number\)' err
    grep '^Lost  *\(at least [1-9]\|an unknown number\)' out
    exits 0 "$PROF" merge out.prof out.prof -o merged.prof
    output_of "$PROF" info merged.prof --json | holds '.lost_at_least'
    exits 0 "$PROF" cut out.prof --from 1us -o cut.prof
    grep 'cut.prof: Blocks may be missing' err
}

a_site_that_came_on_late_is_compared_with_frames_that_had_it() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" switched_on_late
    exits 0 "$PROF" cut out.prof --frame 200-300 -o cut.prof
    for file in out.prof cut.prof; do
        exits 0 "$PROF" stats $file --frame 290 --explain --json
        holds 'map(select(.name == "detail") | [.count, .typical_count]) | unique == [[50, 1]]' <out
        grep 'only with the 20 frames' err
    done
}

a_dump_can_be_joined_by_process_thread_and_block() {
    jq -n '[(1, 2) as $pid | ({ph: "X", name: "outer", ts: 0, dur: 9},
        {ph: "X", name: "inner", ts: (1, 5), dur: 3}, {ph: "i", name: "miss", ts: 6}) |
        .pid = $pid | .tid = 10 * $pid]' >two.json
    output_of "$PROF" dump two.json --json | holds -s 'map(select(.pid == 2) |
        [.os_id, .name, .time_ns, .block, .block_time_ns]) | sort == [
            [20, "inner", 1000, "outer", 0], [20, "inner", 5000, "outer", 0],
            [20, "miss", 6000, "inner", 5000], [20, "outer", 0, null, null]]'
    output_of "$PROF" dump two.json | grep ' 2/20 .* inner  3.00 µs  in outer$'
}

a_tree_says_which_sites_are_unreliable() {
    write_frames
    output_of "$PROF" stats frames.json --tree --json | holds 'all(has("unreliable"))'
    output_of "$PROF" stats frames.json --bottom-up --csv | grep ',unreliable$'
}

a_counter_has_its_parents_unit_everywhere() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" counters
    output_of "$PROF" dump out.prof --match audio | grep '2.00 KiB'
    output_of "$PROF" stats out.prof --of counters --match audio --json |
        holds 'all(.unit == "bytes")'
}

what_a_preset_names_in_vain_gets_a_warning() {
    cat >.prof-presets <<END
[right]
groups=simul*
pinned=main
[wrong]
groups=simulation;audio # the usual two
order=main;renderer
plots=main
hidden-columns=Min, Max
END
    exits 0 "$PROF" record -o out.prof --preset wrong -- "$SUBJECT" switched_on_late
    grep '“simulation”.* matches no group' err
    exits 0 "$PROF" record -o out.prof --preset right -- "$SUBJECT" frames_with_a_hitch
    lacks matches <err
    exits 0 "$PROF" stats out.prof --preset wrong
    grep '“audio # the usual two”.* matches no group. A comment needs a line' err
    grep '“renderer”.* matches no thread or plot' err
    grep '“main”.* matches no plot' err
    grep '“Min, Max”.* matches no column. Put “;” between' err
    [ "$(grep -c matches err)" -eq 4 ]
    printf '[two]\nbudget=1ms;2ms\n' >.prof-presets
    exits 1 "$PROF" stats out.prof --preset two
}

run_cases \
    a_cut_keeps_its_frames_numbers_its_origin_and_its_budget \
    a_cut_keeps_the_frames_of_the_same_thread \
    frames_and_values_have_percentiles \
    the_text_table_shows_p99_and_what_it_is_sorted_by \
    totals_past_64_bits_are_right \
    damage_that_takes_headers_is_counted_as_at_least \
    a_site_that_came_on_late_is_compared_with_frames_that_had_it \
    a_dump_can_be_joined_by_process_thread_and_block \
    a_tree_says_which_sites_are_unreliable \
    a_counter_has_its_parents_unit_everywhere \
    what_a_preset_names_in_vain_gets_a_warning
