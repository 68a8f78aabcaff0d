#!/bin/sh
# Web pages, in headless Chromium. $PROF, $SUBJECT, $SOURCE and $BUILD come from meson.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

scripts=$SOURCE/tests/end-to-end/page

in_browser() {
    check=$1
    shift
    node "$scripts/checks.js" "$check" out.html "$@"
}

record_blocks() {
    PROF_OUTPUT=out.prof "$BUILD/tests/bench/workloads" reference "$1"
}

a_page_shows_searches_and_zooms_and_names_stay_text() {
    node "$scripts/trace.js" >trace.json
    exits 0 "$PROF" export trace.json -o out.html
    lacks onerror <out.html
    grep -q "Content-Security-Policy\" content=\"default-src 'none';" out.html
    in_browser known
}

a_range_has_only_its_own_frames() {
    node "$scripts/trace.js" >trace.json
    exits 0 "$PROF" export trace.json -o out.html --from 49.5ms --to 65.5ms
    # The two ticks that are cut are drawn, but are not frames.
    in_browser counts frame=11 block=26 event=1 span=0
}

a_frame_keeps_its_number_its_time_and_its_budget() {
    node "$scripts/trace.js" >trace.json
    exits 0 "$PROF" export trace.json -o out.html --frame worst
    in_browser slowFrame
}

a_branch_of_counters_plots_its_sum_and_a_counter_has_its_parents_unit() {
    jq -n '[[1, "a", 5], [2, "b", 10], [3, "a", 1], [4, "a", 11], [4, "b", 0]] |
        map({ph: "C", name: "pool", ts: .[0], args: {(.[1]): .[2]}})' >trace.json
    exits 0 "$PROF" export trace.json -o out.html
    in_browser plotted pool "" "5 15 11 11"
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" counters
    exits 0 "$PROF" export out.prof -o out.html
    in_browser plotted memory/audio bytes ".*2048"
    in_browser plotted memory bytes ".* 3072"
}

a_title_wider_than_the_window_is_cut_short() {
    jq -n '[{ph: "M", name: "thread_name", args: {name: ("W" * 200)}},
        {ph: "i", name: "event", ts: 0}, {ph: "i", name: "event", ts: 9}]' >trace.json
    exits 0 "$PROF" export trace.json -o out.html
    in_browser counts event=2
}

an_import_with_no_program_is_called_after_its_file() {
    echo '[{"ph": "X", "name": "block", "ts": 0, "dur": 9}]' >trace.json
    for range in "" --to=5us; do
        exits 0 "$PROF" export trace.json -o out.html $range
        in_browser titled trace.json
    done
}

a_click_on_a_counter_shows_its_plot() {
    jq -n '[range(40) | {ph: "C", name: "counter \(.)", ts: ., args: {value: 1}}]' >trace.json
    exits 0 "$PROF" export trace.json -o out.html
    in_browser lastPlot
}

blocks_with_given_times_are_shown() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" given_times
    exits 0 "$PROF" export out.prof -o out.html
    in_browser counts given=3
}

what_is_left_out_is_named() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" values
    exits 0 "$PROF" export out.prof -o out.html
    grep '[0-9] array values' err
}

a_million_blocks_make_under_ten_megabytes_and_agree_with_stats() {
    record_blocks 1000000
    exits 0 "$PROF" export out.prof -o out.html
    [ "$(wc -c <out.html)" -lt 10000000 ]
    output_of "$PROF" stats out.prof >stats.txt
    blocks=$(output_of "$PROF" stats out.prof --json | jq 'map(.count) | add')
    [ "$blocks" -ge 1000000 ]
    in_browser crowded stats.txt "$blocks"
}

too_many_blocks_are_refused_until_a_range_is_chosen() {
    record_blocks 5100000
    exits 1 "$PROF" export out.prof -o out.html
    grep 'up to 5,000,000 .*choose a range' err
    [ ! -e out.html ]
    exits 0 "$PROF" export out.prof -o out.html --to 5ms
    [ -s out.html ]
}

run_cases \
    a_page_shows_searches_and_zooms_and_names_stay_text \
    a_range_has_only_its_own_frames \
    a_frame_keeps_its_number_its_time_and_its_budget \
    a_branch_of_counters_plots_its_sum_and_a_counter_has_its_parents_unit \
    a_title_wider_than_the_window_is_cut_short \
    an_import_with_no_program_is_called_after_its_file \
    a_click_on_a_counter_shows_its_plot \
    blocks_with_given_times_are_shown \
    what_is_left_out_is_named \
    a_million_blocks_make_under_ten_megabytes_and_agree_with_stats \
    too_many_blocks_are_refused_until_a_range_is_chosen
