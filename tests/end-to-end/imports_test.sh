#!/bin/sh
# What Chrome traces with quirks and flaws mean, and what is said of them.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

# halves PHASE:NAME:MICROSECONDS...: writes trace.json, with one thread.
halves() {
    for half; do
        echo "$half" | sed 's/\(.\):\(.*\):\(.*\)/{"ph":"\1","name":"\2","ts":\3},/'
    done | { echo '['; cat; } >trace.json
}

# slice NAME MICROSECONDS [MORE]: an event that lasts for 5.
slice() {
    printf '{"ph":"X","name":"%s","ts":%s,"dur":5%s}' "$1" "$2" "${3:+,$3}"
}

# reads_as ROWS [FILE]: each is NAME:COUNT:TOTAL:SELF, in microseconds. Warnings are left in err.
reads_as() {
    exits 0 "$PROF" stats "${2:-trace.json}" --json
    holds --arg rows "$1" "map(\"\\(.name):\\(.count):\\(.total_ns / 1000):\\(.self_ns / 1000)\")
        | sort | join(\" \") == \$rows" <out
}

reads_quietly_as() {
    reads_as "$@"
    [ ! -s err ]
}

has_unfinished() {
    output_of "$PROF" info "${2:-trace.json}" --json | holds ".unfinished == $1 and .lost == 0"
}

an_end_that_matches_nothing_is_left_out_unless_the_thread_balances() {
    halves B:main:0 B:work:10 E:preempted:15 E:work:40 E:preempted:45 E:main:90
    reads_as 'main:1:90:60 work:1:30:30'
    grep 'left out 2 unmatched ends\.' err
    halves B:main:0 B:work:10 E:worked:40 B:more:50 E::55 E:main:90
    reads_quietly_as 'main:1:90:55 more:1:5:5 work:1:30:30'
    halves B:f:0 B:f:10 E:f:20 E:f:90
    reads_quietly_as 'f:2:100:90'
}

a_named_end_leaves_the_slices_inside_it_unfinished() {
    halves B:main:0 B:try:10 B:leak:20 B:deep:22 B:ok:25 E:ok:30 E:try:40 B:next:50 E:next:60 \
        E:main:90
    exits 0 "$PROF" export trace.json -o again.json
    exits 0 "$PROF" merge trace.json -o merged.prof
    for file in trace.json again.json merged.prof; do
        reads_quietly_as 'main:1:90:50 next:1:10:10 ok:1:5:5 try:1:30:10' $file
        has_unfinished 2 $file
    done
    # The late end of a slice that was cut is not taken for a new name of another.
    halves B:main:0 B:a:10 B:b:20 E:a:30 E:b:40 E:main:90
    reads_as 'a:1:20:10 main:1:90:70'
    grep '1 unmatched end' err
    has_unfinished 1

    # shellcheck disable=SC2046 # a word for each
    halves B:main:0 $(seq -f B:leak:%g 500) E:main:600 B:next:700 E:next:710
    reads_quietly_as 'main:1:600:1 next:1:10:10'
    has_unfinished 500
}

halves_with_one_time_pair_in_any_order() {
    halves B:outer:0 E:outer:10 B:inner:4 E:inner:10
    reads_quietly_as 'inner:1:6:6 outer:1:10:4'
    halves B:inner:0 E:inner:4 B:outer:0 E:outer:10 B:stray:50
    reads_quietly_as 'inner:1:4:4 outer:1:10:6'
    halves B:first:0 B:second:10 E:first:10 E:second:30
    reads_quietly_as 'first:1:10:10 second:1:20:20'
    halves B:outer:0 B:leak:0 E:outer:10 B:next:20 E::30 E::40 B:a:50 B:b:51
    reads_as 'next:1:10:10 outer:1:10:0'
    has_unfinished 3
}

a_slice_with_no_duration_is_unfinished() {
    for duration in '' ',"dur":-1' ',"dur":null' ',"dur":NaN'; do
        echo "[{\"ph\":\"X\",\"name\":\"task\",\"ts\":0$duration},$(slice child 10)]" >trace.json
        reads_quietly_as 'child:1:5:5'
        has_unfinished 1
        output_of "$PROF" dump trace.json --json | holds '.name == "child" and .depth == 1'
    done
    echo "[$(slice outer 0),{\"ph\":\"X\",\"name\":\"task\",\"ts\":2},$(slice next 10)]" >trace.json
    reads_quietly_as 'next:1:5:5 outer:1:5:2'
    has_unfinished 1
}

an_id_is_the_same_however_it_is_written() {
    echo '[{"ph":"B","name":"a","ts":0,"pid":1.0,"tid":"20"},{"ph":"E","ts":5,"pid":1,"tid":20.0}]' \
        >trace.json
    reads_quietly_as 'a:1:5:5'
}

a_name_is_a_site_in_each_category() {
    echo "[$(slice step 0 '"cat":"host"'),$(slice step 1 '"cat":"device","tid":2'),
        $(slice step 10 '"cat":"host"')]" >trace.json
    exits 0 "$PROF" merge trace.json -o merged.prof
    for file in trace.json merged.prof; do
        output_of "$PROF" stats $file --json |
            holds 'map([.group, .total_ns]) == [["host", 10000], ["device", 5000]]'
    done
}

counters_stay_apart_and_count_their_updates() {
    cat >trace.json <<'END'
{"ph":"C","name":"q","pid":"a","ts":0,"args":{"value":1}}
{"ph":"C","name":"q","pid":"a","ts":1,"args":{"value":2}}
{"ph":"C","name":"q","pid":"b","ts":2,"args":{"value":3}}
{"ph":"C","name":"q","pid":"a","ts":3,"args":{"value":4},"id2":{"local":"0x1"}}
{"ph":"C","name":"q","pid":"a","ts":4,"args":{"value":5},"id2":{"local":"0x2"}}
{"ph":"C","name":"q","pid":"a","ts":5,"args":{"value":6},"id2":{"global":"0x1"}}
{"ph":"C","name":"q","pid":"a","ts":6,"args":{"value":7},"cat":"net"}
{"ph":"C","name":"load","pid":"a","ts":7,"args":{"value":0.5}}
{"ph":"C","name":"load","pid":"a","ts":8,"args":{"value":1.5}}
END
    exits 0 "$PROF" export trace.json -o saved.prof
    for file in trace.json saved.prof; do
        output_of "$PROF" stats $file --of counters --json |
            holds 'map(select(.own) | {(.name): [.own, .updates]}) | add == {"q": [2, 2],
                "process b/q": [3, 1], "q local 0x1": [4, 1], "q local 0x2": [5, 1],
                "q 0x1": [6, 1], "q (net)": [7, 1]}'
        output_of "$PROF" stats $file --of values --json | holds 'map(.count) == [2]'
    done
    exits 0 "$PROF" cut trace.json --from 1us -o cut.prof
    output_of "$PROF" stats trace.json --of counters --from 1us --json >range
    output_of "$PROF" stats cut.prof --of counters --json >>range
    holds 'map(select(.name == "q").updates) == [1]' <range
}

what_cannot_be_shown_is_counted() {
    cat >trace.json <<'END'
{"samples": [{"ts": 1}, {"sf": 1}], "traceEvents": [
{"ph":"C","name":"c","ts":0,"args":{"on":true,"off":false,"state":"idle","none":null,"list":[1]}},
{"ts":5}
], "systemTraceEvents": "# tracer: nop\n a-1 [0] 1.0: x\n a-1 [0] 2.0: y\n a-1 [0] 3.0: z\n"}
END
    exits 0 "$PROF" stats trace.json --of counters --json
    holds 'map(select(.own) | [.name, .own]) == [["c/off", 0], ["c/on", 1]]' <out
    grep '3 system trace events, 2 incomplete samples, 1 unknown event, 3 non-numeric counter arguments' err
}

names_that_are_not_utf_8_stay_apart() {
    first=$(printf 'caf\351')
    echo "[$(slice "$first" 0),$(slice "$(printf 'caf\350')" 10),$(slice "$first" 20)]" >trace.json
    reads_as 'caf\xE8:1:5:5 caf\xE9:2:10:10'
    grep '2 names that are not UTF-8' err
}

events_are_read_however_they_are_strung_together() {
    a=$(slice a 0) b=$(slice b 10)
    for text in "$a\n$b\n" "$a$b" "$a\n,$b\n," ",$a,$b" "[,$a,,$b,]" "[\n$a,\n[\n$b,\n" "[$a][$b]" \
        "{\"traceEvents\":[$a]}\n{\"x\":1,\"traceEvents\":[$b],\"y\":[{\"ph\":\"X\"}]}" \
        "{\"traceEvents\":[$a,{\"traceEvents\":[$b" "[$a,\0\0\0\357\273\277[$b"; do
        # shellcheck disable=SC2059 # for its escapes
        printf "$text" >trace.json
        reads_quietly_as 'a:1:5:5 b:1:5:5'
    done
    { printf '\120\052\115\030\001\0\0\0x'; zstd -q <trace.json; } >skippable
    reads_quietly_as 'a:1:5:5 b:1:5:5' skippable
}

an_event_with_nan_or_an_infinity_is_kept() {
    for word in nan NaN NAN -nan +NaN '-nan(ind)' inf -inf +Inf Infinity -INFINITY; do
        echo "{\"loss\": $word, \"traceEvents\": [
            $(slice 'nan, inf' 0 "\"args\":{\"a\":$word,\"b\":[$word, {\"c\": $word},$word]},\"tid\":7"),
            {\"ph\":\"C\",\"name\":\"loss\",\"ts\":1,\"args\":{\"value\":$word}},
            {\"ph\":\"C\",\"name\":\"loss\",\"args\":{\"value\":2},\"ts\":2}]}" >trace.json
        reads_quietly_as 'nan, inf:1:5:5'
        output_of "$PROF" info trace.json --json | holds 'any(.threads[]; .os_id == 7)'
        output_of "$PROF" stats trace.json --of values --json |
            holds 'map(.name) == ["a", "b[0]", "b[1].c", "b[2]", "loss"] and .[4].count == 2 and .[4].last == 2'
    done
}

# flawed EVENT CAUSE: on the third line, it costs no other event.
flawed() {
    printf '{"traceEvents":[\n%s,\n%s\n%s\n], "samples": [{}]}' "$(slice a 0)" "$1" "$(slice b 10)" \
        >trace.json
    reads_as 'a:1:5:5 b:1:5:5'
    grep -F "left out 1 event that cannot be parsed (line 3: $2" err
    grep '1 incomplete sample' err
}

a_flawed_event_is_counted_with_its_line_and_cause() {
    flawed "$(slice 'C:\code\inf, x' 5 '"args":{"list":[{"name":"n"}],"path":"\x"}')," 'a backslash'
    flawed "$(slice 'say "hi" {now}' 5)," 'a quote in a text'
    flawed "$(slice x 5,250)," 'a number has a comma'
    flawed "$(slice "$(printf 'a\tb')" 5)," 'a text has a tab'
    flawed "{'ph': 'X', 'ts': 5}," 'texts must be in double quotes'
    flawed '{"ph":"X","ts":5,},' 'a comma has nothing after it'
    flawed '{"ph":"X","ts":5 nan},' 'it is not valid JSON'
    flawed '{"ph":"X","ts":5,' 'it breaks off'
    flawed '{"ph":"X","name":"to' 'a text has a tab or a line break in it, or lacks its closing'
    flawed "{\"ph\":\"X\",\"args\":$(yes '[' | head -n 2000 | tr -d '\n')}," 'it is nested'

    # One that breaks off before a value takes the next for it.
    printf '[%s,{"ph":"X","args":{"list":[%s,%s,' "$(slice a 0)" "$(slice b 10)" "$(slice b 20)" \
        >trace.json
    reads_as 'a:1:5:5 b:2:10:10'
    grep '1 event that cannot be parsed' err
    printf '%s\n' "$(slice a 0)" "$(slice '\d' 1)" "$(slice '\e' 2)" "$(slice b 10)" 'done!' \
        >trace.json
    reads_as 'a:1:5:5 b:1:5:5'
    grep '2 events and 1 other part that cannot be parsed (the first on line 2: ' err
    printf '{"path":"C:\\code","traceEvents":[%s]}' "$(slice a 0)" >trace.json
    reads_as 'a:1:5:5'
    grep 'left out 1 other part that cannot be parsed (line 1: a backslash' err
    printf 'Tracing...\n[%s]' "$(slice a 0)" >trace.json
    reads_as 'a:1:5:5'
    grep '(line 1: there is something other than an event, near “Tracing...”)' err
}

times_in_another_unit_are_named() {
    printf '%s\n' "$(slice a 0)" "$(slice b 1700000000000000000)" "$(slice b '"3 ms"')" >trace.json
    reads_as 'a:1:5:5'
    grep '2 untimed events (the first on line 2: “ts” is 1700000000000000000, .* nanoseconds' err
    echo '[{"ph":"X","name":"a","ts":0,"dur":"12ms"}]' >trace.json
    reads_as ''
    grep 'line 1: “dur” is 12ms, but must be a plain number of microseconds' err
}

# refused_for EXCESS: the trace on standard input, in an address space of 512 MB where that can be.
refused_for() {
    zstd -q -1 >huge.zst
    limit='prlimit --data=512000000'
    $limit "$PROF" --version || limit= # a sanitizer needs more
    # shellcheck disable=SC2086 # its words
    exits 1 $limit "$PROF" info huge.zst
    grep "huge.zst has $1, which is past the limit for an import" err
}

an_import_past_a_limit_is_refused_in_little_memory() {
    yes '{"ph":"B","name":"a","ts":1}' | head -n 12000000 |
        refused_for 'more than 1,000,000 begins that wait for their ends'
    seq 1000001 | sed 's/.*/{"ph":"B","ts":&}{"ph":"E","ts":2000000}/' |
        refused_for 'more than 1,000,000 begins that wait for their ends'
    seq 600000 | sed 's/.*/{"ph":"i","ts":1,"tid":&}/' | refused_for 'more than 500,000 threads'
    seq 200000 | sed 's/.*/{"ph":"i","ts":1,"pid":&}/' | refused_for 'more than 100,000 processes'
    seq -f %08000.0f 15000 | sed 's/.*/{"ph":"i","ts":1,"tid":"&"}/' |
        refused_for 'more than 96 MiB of names'
    { printf '[{"name":"'; head -c 140000000 /dev/zero | tr '\0' a; } |
        refused_for 'a text of more than 128 MiB'
}

sampled=$SOURCE/tests/data/sampled

# folds_as FILE LINE...: its samples, in microseconds. Warnings are left in err.
folds_as() {
    exits 0 "$PROF" export "$1" -o out.folded --stacks on-cpu
    shift
    printf '%s000\n' "$@" | sort >expected
    sort out.folded | diff - expected
}

chunks_of_a_profile_are_samples_of_the_thread_that_began_it() {
    exits 0 "$PROF" export "$sampled/chunks.json" -o again.json
    exits 0 "$PROF" export "$sampled/chunks.json" -o again.prof
    for file in "$sampled/chunks.json" again.json again.prof; do
        folds_as "$file" 'page;task;draw 100' 'page;task;draw;(anonymous app.js:8:5) 300' \
            'page, outside blocks;(program) 50'
        lacks 'left out' <err
        output_of "$PROF" dump "$file" --of samples --json | holds -s 'map(.location) ==
            ["/my site/app.js:4", "/my site/app.js:9", "/my site/app.js:10", null]'
    done
}

a_cpuprofile_is_a_capture() {
    folds_as "$sampled/bare.cpuprofile" 'main;parse 10' 'main;parse;scan 50'
    lacks 'left out' <err
    output_of "$PROF" stats "$sampled/bare.cpuprofile" --of samples --json |
        holds 'map([.name, .file, .line]) == [["scan", "node:scan", 21], ["parse", "node:scan", 1]]'
}

samples_that_name_a_frame_do_not_last_through_a_gap() {
    folds_as "$sampled/frames.json" 'busy;main;step 30' 'busy;main 10' 'other;a;b 5' 'other;a 5' \
        'last;main 1000'
    lacks 'left out' <err
}

samples_find_their_threads_by_any_id_and_their_names_after_a_merge() {
    for name in one two; do
        printf '{"ph":"X","name":"in %s","ts":0,"dur":9000,"tid":"%s"}' $name $name
        printf '{"ph":"P","ts":5000,"stack":["%s"],"tid":"%s"}' $name $name
    done >trace.json
    folds_as trace.json 'one;in one;one 1000' 'two;in two;two 1000'
    exits 0 "$PROF" merge trace.json "$sampled/bare.cpuprofile" -o merged.prof
    output_of "$PROF" stats merged.prof --of samples --json |
        holds 'map(.name) | sort == ["one", "parse", "scan", "two"]'
}

a_stack_with_a_cycle_a_hole_or_no_end_is_cut() {
    jq -n '{stackFrames: ({loop: {name: "loop", parent: "loop"}, lost: {name: "lost", parent: "x"}}
            + ([range(5000) | {key: "\(. + 1)", value: {name: "deep", parent: .}}] | from_entries)),
        samples: [["loop", "lost", "absent", 5000] | to_entries[] | {ts: .key, sf: .value}]}' \
        >trace.json
    output_of "$PROF" dump trace.json --of samples --json |
        holds -s 'map(.stack | split(";") | [.[0], .[-1], length]) == [["(cut)", "loop", 512],
            ["(cut)", "lost", 2], ["(cut)", "(cut)", 1], ["(cut)", "deep", 512]]'
}

samples_that_cannot_be_placed_in_time_are_counted() {
    cat >trace.json <<'END'
{"ph":"P","name":"ProfileChunk","id":1,"ts":1,"args":{"data":{"samples":[1],"timeDeltas":[1]}}}
{"ph":"P","name":"Profile","id":2,"ts":1,"args":{"data":{"startTime":0}}}
{"ph":"P","name":"ProfileChunk","id":2,"ts":2,"args":{"data":{"samples":[1,1,1,1,1],
    "timeDeltas":[1,"x",2e15,2e15]}}}
END
    exits 0 "$PROF" info trace.json --json
    holds '.samples == 2' <out
    grep 'left out 4 incomplete samples\.' err
}

samples_and_frames_past_the_limits_are_counted() {
    {
        echo '{"nodes":['
        seq 500002 | sed 's/.*/{"id":&},/'
        echo '{}],"samples":['
        yes 1, | head -n 2000004
        echo '1],"startTime":0,"timeDeltas":[1]}'
    } >trace.json
    exits 0 "$PROF" info trace.json
    grep '5 excess samples, 3 excess stack frames' err
}

run_cases \
    samples_and_frames_past_the_limits_are_counted \
    chunks_of_a_profile_are_samples_of_the_thread_that_began_it \
    a_cpuprofile_is_a_capture \
    samples_that_name_a_frame_do_not_last_through_a_gap \
    samples_find_their_threads_by_any_id_and_their_names_after_a_merge \
    a_stack_with_a_cycle_a_hole_or_no_end_is_cut \
    samples_that_cannot_be_placed_in_time_are_counted \
    an_end_that_matches_nothing_is_left_out_unless_the_thread_balances \
    a_named_end_leaves_the_slices_inside_it_unfinished \
    halves_with_one_time_pair_in_any_order \
    a_slice_with_no_duration_is_unfinished \
    an_id_is_the_same_however_it_is_written \
    a_name_is_a_site_in_each_category \
    counters_stay_apart_and_count_their_updates \
    what_cannot_be_shown_is_counted \
    names_that_are_not_utf_8_stay_apart \
    events_are_read_however_they_are_strung_together \
    an_event_with_nan_or_an_infinity_is_kept \
    a_flawed_event_is_counted_with_its_line_and_cause \
    times_in_another_unit_are_named \
    an_import_past_a_limit_is_refused_in_little_memory
