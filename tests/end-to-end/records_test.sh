#!/bin/sh
# Messages, kinds that the reader has never heard of, values as arguments, and chosen frames.
# shellcheck disable=SC1112,SC2016 # the quotes are data, and the dollars are jq's
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

record() {
    exits 0 "$PROF" record -o "${2:-out.prof}" -- "$SUBJECT" "$1"
}

stats() {
    output_of "$PROF" stats out.prof --json "$@"
}

messages_are_listed_in_order_of_time_and_filtered() {
    record messages
    output_of "$PROF" info out.prof --json | holds '.messages == 8 and .other_kinds == {}'
    stats --of messages | holds '(map(.time_ns) | . == sort) and (.[:6] | map([.thread, .level, .text, .block]))
        == [["main", "debug", "starting", null], ["worker", "error", "worker 0 failed", null],
            ["main", "debug", "3 left of Zoë’s", "load"], ["main", "info", "2 left of Zoë’s", "load"],
            ["main", "warning", "1 left of Zoë’s", "load"], ["main", "error", "0 left of Zoë’s", "load"]]
        and (.[6].text | endswith("…")) and (.[0].file | endswith("records.c"))'
    stats --of messages --level warning | holds 'map(.level) == ["error", "warning", "error"]'
    stats --of messages --level warning --thread main --match '1 LEFT' | holds 'length == 1'
    output_of "$PROF" dump out.prof --level error | cut -c 47- >lines
    printf '%s\n' '   message  error  0 left of Zoë’s  in load' '   message  error  worker 0 failed' >expected
    LC_ALL=C sort lines | diff expected -
    exits 1 "$PROF" stats out.prof --of messages --level loud
    grep 'the levels are debug, info, warning, error' err
    exits 2 "$PROF" stats out.prof --level error
}

a_message_stays_text() {
    record messages
    output_of "$PROF" stats out.prof --of messages | lacks "$(printf '\033')"
    output_of "$PROF" stats out.prof --of messages --csv | grep ",'=1+1 <b>"
    exits 0 "$PROF" export out.prof -o out.json
    holds '[.traceEvents[] | select(.cat == "message")] | length == 8
        and any(.[]; .name == "worker 0 failed" and .args.level == "error")' <out.json
}

messages_outlive_a_crash() {
    GIVEN=9 exits 137 "$PROF" record -o out.prof -- "$SUBJECT" messages
    stats --of messages | holds 'length == 8 and .[5].text == "0 left of Zoë’s"'
}

every_one_of_many_messages_is_kept() {
    record many_messages
    output_of "$PROF" query out.prof --json "SELECT count(*) AS n, count(DISTINCT text) AS texts,
        sum(level = 'error') AS errors, sum(substr(text, 9)) AS sum FROM messages" |
        holds '. == [{n: 300000, texts: 200003, errors: 75000, sum: 39999999999}]'
    stats --of messages --reverse --sort at --top 1 | holds '.[0].text == "message 299999"'
}

events_are_listed_in_order_of_time() {
    record requests
    stats --of events --by time | holds 'length == 60 and (map(.time_ns) | . == sort)
        and (map(.thread) | unique) == ["first", "second"]'
    exits 2 "$PROF" stats out.prof --by time --per-frame
}

has_the_reads() {
    output_of "$PROF" stats "$1" --of reads --json | holds --argjson n "$2" 'length == 2 * $n
        and (map(select(.name == "pak")) | last | [.took, .path, .size, .share, .head, .stack, .request, .attempt, .block])
            == [500009, "level2.pak", 36864, 2.25, "00fe", "[\"0x401000\",\"0x7f0000001234\"]", 77, null, "load"]
        and (last | [.name, .path, .attempt, .took]) == ["retry", "level2.pak", 36864, null]'
}

a_kind_that_the_reader_has_never_heard_of_is_listed_searched_and_queried() {
    record own_kinds
    output_of "$PROF" info out.prof --json | holds '.other_kinds == {reads: 20, blocks_: 1} and .blocks == 10'
    has_the_reads out.prof 10
    stats --of reads --match 'size>30000' | holds 'map(.size) == [32768, 36864]'
    stats --of reads --match level1 --min-duration 1us | holds 'length == 5'
    output_of "$PROF" dump out.prof --of reads --json | head -n 1 |
        holds '.kind == "read" and .stack == ["0x401000", "0x7f0000001234"]'
    output_of "$PROF" query out.prof | grep '^  reads(.* end_ns, took, path'
    output_of "$PROF" query out.prof --json "SELECT path, sum(size) AS size, hex(min(head)) AS head,
        min(r.end_ns - r.time_ns) AS least FROM reads r JOIN blocks b ON b.id = block_id WHERE r.name = 'pak' GROUP BY path" |
        holds 'map([.[]]) == [["level1.pak", 81920, "00FE", 500000], ["level2.pak", 102400, "00FE", 500001]]'
    output_of "$PROF" query out.prof --json 'SELECT name, name_ FROM blocks_' | holds '. == [{name: "odd", name_: -5}]'
}

# A search lights what it finds, so the pictures differ only if that is drawn.
it_is_drawn() {
    record own_kinds
    output_of "$PROF" query out.prof --json "SELECT time_ns, end_ns FROM reads WHERE size = 8192" >row
    for name in pak nothing; do
        exits 0 "$PROF" render out.prof -o "$name.png" --match "$name" \
            --from "$(output_of jq '.[0].time_ns + 1000' row)ns" --to "$(output_of jq '.[0].end_ns - 1000' row)ns"
    done
    exits 1 cmp -s pak.png nothing.png
}

it_is_cut_merged_and_exported() {
    record own_kinds
    record messages other.prof
    exits 0 "$PROF" cut out.prof --frame 7-10 -o cut.prof
    has_the_reads cut.prof 4
    exits 0 "$PROF" merge other.prof cut.prof -o both.prof
    has_the_reads both.prof 4
    output_of "$PROF" info both.prof --json | holds '.messages == 8'

    exits 0 "$PROF" export both.prof -o out.json
    holds '[.traceEvents[] | select(.cat == "read")] | (map(.ph) | sort | join("")) == "bbbbeeeeiiii"
        and any(.[]; .name == "level2.pak" and .args.size == 36864 and .args.stack[0] == "0x401000")' <out.json
    exits 0 "$PROF" export both.prof -o out.csv --of reads
    grep -c ',pak,.*,level[12].pak,' out.csv | grep -x 4
    exits 0 "$PROF" export both.prof -o easy --format easy
    grep 'cannot hold: .* fields' err
    output_of "$PROF" dump easy --match level2.pak --json | holds -s 'map(.kind) | sort == ["block", "block", "event", "event"]'
    exits 0 "$PROF" export both.prof -o out.html
    sed -n 's/.*id="payload"[^>]*>\([^<]*\)<.*/\1/p' out.html | base64 -d | gzip -d >payload
    grep -a '"title":"Reads"' payload >/dev/null
    grep -a 'pak  took=500 µs  path=level2.pak' payload >/dev/null
}

statistics_are_split_by_a_value() {
    record requests
    stats --by value:size --sort value | holds 'map([.name, .value, .count])
        == [["request", 10, 20], ["request", 20, 20], ["request", 30, 20]]
        and (map(.min_ns >= .value * 100000) | all)'
    stats --by value:route --thread first | holds 'map([.value, .count]) | sort == [["/a", 15], ["/b", 15]]'
    exits 0 "$PROF" stats out.prof --by value:absent
    grep 'no block with a value named “absent”' err
    exits 2 "$PROF" stats out.prof --by value:size --of events
    output_of "$PROF" dump out.prof --match 'size>=20' --json | holds -s 'length == 40'
    output_of "$PROF" dump out.prof --match 30 --json | holds -s 'length == 20 and .[0].value == 30'
}

values_go_out_as_arguments_and_come_back_once() {
    record requests
    exits 0 "$PROF" export out.prof -o out.json
    holds '[.traceEvents[] | select(.name == "request") | .args] | length == 60
        and (unique | length) == 6 and any(.[]; . == {size: 30, route: "/b"})' <out.json
    output_of "$PROF" info out.json --json | holds '.values == 120 and .events == 60'
    output_of "$PROF" stats out.json --by value:size --json | holds 'map(.count) == [20, 20, 20]'
}

arguments_come_in_as_values_and_go_out_as_they_came() {
    cat >trace.json <<'END'
[{"ph":"B","name":"a","ts":1,"args":{"n":7,"big":18446744073709551615,"no":null,"data":{"url":"x","at":[1.5,true]}}},
 {"ph":"X","name":"b","ts":1,"dur":2,"args":{"n":"7"}},
 {"ph":"i","name":"tap","ts":4,"args":{"x":3}},
 {"ph":"E","ts":5,"args":{"result":-2}},
 {"ph":"b","name":"fetch","id":1,"cat":"net","ts":1,"args":{"size":9}},{"ph":"e","name":"fetch","id":1,"cat":"net","ts":6}]
END
    output_of "$PROF" dump trace.json --of values --json | holds -s 'map([.block, .name, .type]) | sort
        == [[null, "fetch.size", "int64"], ["a", "big", "uint64"], ["a", "data.at[0]", "double"], ["a", "data.at[1]", "bool"],
            ["a", "data.url", "text"], ["a", "n", "int64"], ["a", "result", "int64"], ["a", "tap.x", "int64"], ["b", "n", "text"]]'
    exits 0 "$PROF" export trace.json -o out.json
    grep '"big":18446744073709551615' out.json
    holds '[.traceEvents[] | select(.ph == "X") | .args | del(.big)]
        == [{n: 7, "data.url": "x", "data.at[0]": 1.5, "data.at[1]": true, result: -2, "tap.x": 3}, {n: "7"}]' <out.json
    holds '[.traceEvents[] | select(.ph == "C") | .name] | sort == ["fetch.size", "tap.x"]' <out.json
    output_of "$PROF" dump out.json --of values --match fetch.size --json | holds '.type == "int64"'
    echo '[{"ph":"X","name":"a","ts":1,"dur":2,"args":{"whole":2.0}}]' >trace.json
    exits 0 "$PROF" export trace.json -o out.json
    output_of "$PROF" dump out.json --of values --json | holds '.type == "double"'

    jq -n '[{ph: "X", name: "a", ts: 1, dur: 1, args: {list: [range(100)]}}]' >many.json
    exits 0 "$PROF" info many.json --json
    grep 'left out 36 excess arguments' err
    holds '.values == 64' <out
}

a_block_on_several_threads_is_the_frames() {
    record requests
    stats --of frames --frames-of request --sort frame | holds 'map(.frame) == [range(1; 61)]
        and (map(.time_ns) | . == sort)'
    stats --frames-of request --frame worst --explain | holds '.[0].name == "query"
        and (map(select(.name == "query") | .self_ns) | add) >= 150000000 and .[0].count == 1'
    stats --frames-of request --per-frame | holds 'map({(.name): .}) | add
        | .parse.frame_mean_calls == 1.5 and .parse.frame_max_calls == 2 and .query.frame_max_calls == 1'
    output_of "$PROF" query out.prof --frames-of request --json "SELECT count(*) AS n FROM frames f JOIN blocks b
        USING (time_ns, duration_ns, thread_id) WHERE name = 'request'" | holds '.[0].n == 60'
    output_of "$PROF" diff out.prof out.prof --frames-of request --json |
        holds '.[] | select(.name == "frame") | .a_count == 60'
    exits 0 "$PROF" render out.prof --frames-of request -o out.png
    exits 0 "$PROF" export out.prof --frames-of request --from 1ns --of frames -o out.csv
    wc -l <out.csv | grep -x 61
}

a_span_an_event_or_a_threads_marks_are_the_frames() {
    record requests
    for choice in job:60 tick:58 first:29 thread:main:39; do
        output_of "$PROF" info out.prof --json --frames-of "${choice%:*}" | holds ".frames == ${choice##*:}"
    done
    stats --frames-of job --frame worst --explain | holds 'any(.[:2][]; .name == "query")'
    exits 1 "$PROF" stats out.prof --frames-of second
    grep 'marks no frames' err
    exits 1 "$PROF" stats out.prof --frames-of absent
    grep 'no site of blocks, spans, sections or events, is named “absent”' err
}

run_cases \
    messages_are_listed_in_order_of_time_and_filtered \
    a_message_stays_text \
    messages_outlive_a_crash \
    every_one_of_many_messages_is_kept \
    events_are_listed_in_order_of_time \
    a_kind_that_the_reader_has_never_heard_of_is_listed_searched_and_queried \
    it_is_drawn \
    it_is_cut_merged_and_exported \
    statistics_are_split_by_a_value \
    values_go_out_as_arguments_and_come_back_once \
    arguments_come_in_as_values_and_go_out_as_they_came \
    a_block_on_several_threads_is_the_frames \
    a_span_an_event_or_a_threads_marks_are_the_frames
