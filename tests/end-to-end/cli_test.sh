#!/bin/sh
# The prof command, as a user runs it. $PROF, $SUBJECT, $SOURCE and $BUILD come from meson.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

record() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" "$1"
}

is_listed() {
    exits 0 "$PROF" list
    grep "^ *$1  *subject  *127.0.0.1:" out
}

# Starts a program that listens, as $program, until the case ends.
start_listening() {
    PROF_LISTEN=1 "$SUBJECT" frames_for_ever &
    program=$!
    trap 'kill "$program"' EXIT
    wait_until is_listed "$program"
}

every_command_has_help_and_refuses_wrong_usage() {
    exits 0 "$PROF" --help
    cp out help
    for command in record list capture info why stats dump render diff cut merge symbolize export; do
        grep "^  $command " help
        exits 0 "$PROF" "$command" --help
        grep "prof $command" out
        exits 2 "$PROF" "$command" --nonsense
        [ ! -s out ]
    done
    exits 2 "$PROF"
    exits 2 "$PROF" nonsense
    exits 2 "$PROF" info
    exits 2 "$PROF" info a b
    exits 2 "$PROF" stats a --json --csv
    exits 2 "$PROF" stats a --of nonsense
    exits 2 "$PROF" stats a --of values --by name
    exits 2 "$PROF" dump a --index -2
    exits 2 "$PROF" record -- true
    exits 2 "$PROF" capture 1 -o a --seconds 0
    exits 2 "$PROF" capture 1 -o a --seconds 5kg
    exits 2 "$PROF" capture nonsense -o a
    exits 2 "$PROF" render a -o a.gif
    exits 2 "$PROF" render a -o a.png --from 5
}

info_and_stats_give_what_was_recorded() {
    record macros
    exits 0 "$PROF" info out.prof --json
    [ ! -s err ]
    holds '.complete and .blocks == 7 and .unfinished == 0 and .lost == 0 and .duration_ns > 0
        and (.threads | map([.name, .blocks])) == [["main", 7]]' <out
    exits 0 "$PROF" stats out.prof --json
    holds '.[0].name == "outer" and .[0].total_ns == (map(.self_ns) | add)
        and (.[] | select(.name == "helper") | .count == 3 and .line > 0
            and (.file | endswith("blocks.c")) and .min_ns <= .median_ns
            and .median_ns <= .max_ns)' <out
    exits 0 "$PROF" stats out.prof
    grep -E '^helper +blocks\.c:[0-9]+ +3 +[0-9.]+ (ns|µs|ms) ' out
    exits 0 "$PROF" info out.prof
    grep -E '^Blocks +7$' out
}

names_stay_text_on_a_terminal_in_json_and_in_csv() {
    record awkward_sites
    {
        output_of "$PROF" stats out.prof
        output_of "$PROF" info out.prof
        output_of "$PROF" stats out.prof --csv
    } >out
    lacks "$(printf '\033')" <out
    iconv -f UTF-8 -t UTF-8 out
    grep "^'=1+1," out
    grep '^"a, ""b""",' out
    output_of "$PROF" stats out.prof --json |
        holds 'map(.name) == ["=1+1", "a, \"b\"", "物理", "\u001b[2J<b>\ufffd"]'
}

output_does_not_depend_on_the_locale() {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8"
    [ "$(LOCPATH=$PWD LC_ALL=de_DE.UTF-8 output_of locale decimal_point)" = , ]
    record awkward_sites
    for form in --json --csv --; do
        LC_ALL=C output_of "$PROF" stats "$form" out.prof >plain
        LOCPATH=$PWD LC_ALL=de_DE.UTF-8 output_of "$PROF" stats "$form" out.prof | cmp - plain
    done
}

bad_files_fail_and_cut_or_empty_ones_warn() {
    echo "some words that are no capture" >notes.txt
    exits 1 "$PROF" info notes.txt
    grep 'notes.txt is not a prof capture' err
    exits 1 "$PROF" stats absent.prof --json
    grep 'absent.prof: No such file' err
    [ ! -s out ]

    record macros
    head -c -1 out.prof >cut.prof
    exits 0 "$PROF" info cut.prof --json
    grep 'cut.prof: The capture is cut' err
    holds '.complete == false and .blocks == 7' <out

    record steps
    exits 0 "$PROF" stats out.prof --json
    grep 'out.prof: The capture is empty' err
    holds '. == []' <out
    exits 0 "$PROF" render out.prof -o empty.png
    [ -s empty.png ]
    exits 1 sh -c "'$PROF' info out.prof >/dev/full"
    grep 'cannot write to standard output' err
}

record_exits_as_its_command_did() {
    exits 3 "$PROF" record -o out.prof -- sh -c "cd / && '$SUBJECT' macros; exit 3"
    output_of "$PROF" info out.prof --json | holds '.blocks == 7'
    exits 137 "$PROF" record -o killed.prof "$SUBJECT" killed
    output_of "$PROF" info killed.prof --json | holds '.complete and .died and .blocks == 1'
    exits 127 "$PROF" record -o out.prof -- ./absent
    grep 'cannot run ./absent' err
    exits 0 "$PROF" record -o out.prof -- true
    grep 'nothing was recorded' err
    output_of "$PROF" info out.prof --json | holds '.blocks == 7'
    exits 1 "$PROF" record -o no/such.prof -- touch ran
    grep 'cannot write no/such.prof' err
    [ "$(output_of find . -mindepth 1 | sort | xargs)" = "./err ./killed.prof ./out ./out.prof" ]
}

record_keeps_every_process_of_a_command() {
    exits 0 "$PROF" record -o out.prof -- sh -c "'$SUBJECT' too_deep; '$SUBJECT' macros"
    output_of "$PROF" info out.prof --json | holds '.complete and .blocks == 1025 + 7
        and (.processes | length) == 2 and (.threads | map(.pid) | unique | length) == 2'
    [ "$(echo ./*.prof)" = ./out.prof ]
}

a_dead_flight_recorder_is_listed_until_it_has_been_saved() {
    PROF_RING=10s "$SUBJECT" killed &
    dead=$!
    wait "$dead" || [ $? -eq 137 ]
    output_of "$PROF" list | grep "^ *$dead  *subject .*died"
    exits 0 "$PROF" capture "$dead" -o last.prof
    output_of "$PROF" info last.prof --json | holds '.complete and .died and .blocks == 1'
    exits 1 "$PROF" capture "$dead" -o again.prof
}

record_can_hold_a_program_until_a_viewer_is_there() {
    "$PROF" record --wait -o out.prof "$SUBJECT" stopping 2>held &
    wait_until grep 'waiting for a viewer' held
    exits 0 "$PROF" capture "$(output_of sed -n 's/.*prof-viewer //p' held)" -o live.prof
    wait $!
    output_of "$PROF" info live.prof --json | holds '.complete and .blocks == 2'
}

capture_records_for_a_time_or_for_frames() {
    exits 0 "$PROF" list
    [ -s out ] || grep 'no program of yours' err
    start_listening
    exits 0 "$PROF" capture "$program" -o timed.prof --seconds 0.3
    output_of "$PROF" info timed.prof --json | holds '.complete and .blocks > 0'
    exits 0 "$PROF" capture "$program" -o timed.prof --seconds 300ms
    output_of "$PROF" info timed.prof --json | holds '.duration_ns | . > 1e8 and . < 1e11'
    address=$(output_of "$PROF" list --json | output_of jq -r ".[] | select(.pid == $program).address")
    exits 0 "$PROF" capture "$address" -o framed.prof --frames 20
    output_of "$PROF" info framed.prof --json |
        holds '.complete and .frames == 20 and .first_frame == 1 and .begin_ns == 0'

    exits 1 env PROF_TOKEN=wrong "$PROF" capture "$address" -o framed.prof
    grep 'did not accept the token' err
    exits 1 "$PROF" capture "$program" -o no/such.prof
    grep 'cannot write no/such.prof' err
    rmdir ../cache/prof
}

has_spooled() {
    find ../cache -name '*.live.prof' -size +2 | grep .
}

capture_saves_when_it_is_interrupted() {
    start_listening
    "$PROF" capture "$program" -o out.prof &
    capture=$!
    wait_until has_spooled
    kill -TERM "$capture"
    wait "$capture"
    output_of "$PROF" info out.prof --json | holds '.complete and .blocks > 0'
}

render_draws_png_and_svg() {
    record awkward_sites
    exits 0 "$PROF" render out.prof -o a.png --width 640 --height 300 --scale 2
    [ "$(output_of od -An -tx1 -j16 -N8 a.png | tr -d ' ')" = 0000050000000258 ]
    exits 0 "$PROF" render out.prof -o a.svg --dark --from 0 --to 1ms
    grep '<svg .*width="1600px"' a.svg
    exits 1 "$PROF" render out.prof -o b.png --from 1000s
    grep 'past the end' err
    exits 1 "$PROF" render out.prof -o no/such.png
    grep 'cannot write no/such.png' err
}

the_example_without_frames_compresses_a_directory() {
    exits 0 "$PROF" record -o out.prof -- "$BUILD/examples/squeeze" "$SOURCE/libprof"
    files=$(output_of find "$SOURCE/libprof" -type f | wc -l)
    output_of "$PROF" stats out.prof --json |
        holds ".[] | select(.name == \"{path}\") | .count == $files"
    output_of "$PROF" info out.prof --json | holds '.complete and .frames_are_marked == false'
}

values_reach_json_and_csv_exactly() {
    record values
    "$PROF" dump out.prof --of values --json >lines
    grep '"name":"u64".*"block":"holder",.*"type":"uint64","value":18446744073709551615}' lines
    grep '"value":"NaN"' lines
    grep '"type":"int16\[3\]","value":\[1,-2,3\]' lines
    holds 'has("value")' <lines
    output_of "$PROF" dump out.prof --match '^short' --index 1 --json | holds -s 'map(.value) == [-2]'
    output_of "$PROF" stats out.prof --of values --csv |
        grep '^i64,.*,int64,1,-9223372036854775808,'
    output_of "$PROF" stats out.prof --of values --json |
        holds 'map(select(.name == "health")) | length == 2'
    output_of "$PROF" dump out.prof --of events | grep 'main  *event  *tile 7$'
    output_of "$PROF" stats out.prof --of events --by name | grep '^tile 7 '
}

counters_are_a_tree_with_sums_units_and_limits() {
    record counters
    exits 0 "$PROF" stats out.prof --of counters
    grep -E '^memory +3.00 KiB' out
    grep -E '^  main +1.00 KiB +4.00 KiB +25.0%' out
    output_of "$PROF" stats out.prof --of counters --json |
        holds '.[] | select(.name == "memory") | .total == 3072 and .unit == "bytes"'
}

the_demo_has_every_kind_of_record() {
    exits 0 "$PROF" record -o out.prof -- "$BUILD/examples/flock" 0.2
    output_of "$PROF" info out.prof --json | holds '.frames > 0 and .values > 0 and .counters == 2
        and .sections > 0 and .host != "" and (.arguments | endswith("flock 0.2"))'
    output_of "$PROF" stats out.prof --by section --json |
        holds '.[] | select(.name == "present")
            | .section == "draw" and .group == "render" and .color == "#7986cb"'
    exits 0 "$PROF" render out.prof -o out.svg
    [ -s out.svg ]

    exits 0 "$PROF" record -o fibers.prof -- "$BUILD/examples/fibers" 0.2
    output_of "$PROF" info fibers.prof --json |
        holds '.threads | any(.kind == "fiber" and .blocks > 0)'

    lack=$(output_of "$PROF" info out.prof --json | jq -r '.threads[0].no_switches // ""')
    [ -z "$lack" ] || skip "no context switches: $lack"
    output_of "$PROF" stats out.prof --cpu --json | holds '.[] | select(.name == "present")
        | .running_ns <= .followed_ns and .followed_ns <= .total_ns'
}

a_lua_script_is_profiled_through_errors_tail_calls_and_coroutines() {
    cat >test.lua <<'END'
local function leaf() end
local function fail() error("no") end
local function tail() return leaf() end
pcall(fail)
coroutine.wrap(function() leaf() coroutine.yield() end)()
tail()
for _ = 1, 5 do leaf() end
END
    exits 0 "$PROF" record -o out.prof -- "$BUILD/examples/script" test.lua
    output_of "$PROF" dump out.prof --json --match '^leaf$' |
        holds -s 'map(.depth) == [1, 1, 1, 1, 1]'
    output_of "$PROF" stats out.prof --json |
        holds '.[] | select(.name == "leaf") | .file == "test.lua" and .line == 1'
    output_of "$PROF" info out.prof --json | holds '.unfinished == 0'
}

run_cases \
    every_command_has_help_and_refuses_wrong_usage \
    info_and_stats_give_what_was_recorded \
    names_stay_text_on_a_terminal_in_json_and_in_csv \
    output_does_not_depend_on_the_locale \
    bad_files_fail_and_cut_or_empty_ones_warn \
    record_exits_as_its_command_did \
    record_keeps_every_process_of_a_command \
    a_dead_flight_recorder_is_listed_until_it_has_been_saved \
    record_can_hold_a_program_until_a_viewer_is_there \
    capture_records_for_a_time_or_for_frames \
    capture_saves_when_it_is_interrupted \
    render_draws_png_and_svg \
    the_example_without_frames_compresses_a_directory \
    values_reach_json_and_csv_exactly \
    counters_are_a_tree_with_sums_units_and_limits \
    the_demo_has_every_kind_of_record \
    a_lua_script_is_profiled_through_errors_tail_calls_and_coroutines
