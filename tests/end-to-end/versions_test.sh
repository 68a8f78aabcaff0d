#!/bin/sh
# A capture of each format version opens whole. Those in tests/data are never made again.
#
# version-1.prof went through the packet writer with made-up times. It has every kind of packet,
# column, record, track and value. version-1.jsonl lists its finished records.
# version-2.prof is that, merged with a process that has general records of every shape and type.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

pinned=$SOURCE/tests/data/version-1

# Without the keys that prof dump has gained since the list was made. jq would round the numbers.
has_the_records() {
    output_of "$PROF" dump "$1" --json | sed -E -e 's/,"(pid|os_id|track|block_time_ns)":[0-9]+//g' \
        -e '/"duration_ns"/s/,"block":"[^"]*"//' | LC_ALL=C sort | diff "${2:-$pinned}.jsonl" -
}

version_1_has_every_record() {
    has_the_records "$pinned.prof"
}

version_1_has_its_facts_processes_tracks_and_losses() {
    exits 0 "$PROF" info "$pinned.prof" --json
    holds '[.program, .arguments, .host, .cpu, .clock, .library, .reason, .left_out, .start_time]
        == ["game", "./game --level 2", "devkit", "a CPU", "TSC", "0.1.0", "a frame took 400 µs",
            "1 flow event", "2026-01-01T00:00:00Z"]' <out
    holds '.complete and (.died | not) and .damaged_packets == 0 and .lost == 0 and .blocks == 7
        and .unfinished == 2 and .stray_ends == 1 and .duration_ns == 1000000' <out
    holds '[.processes[] | [.pid, .program, .host]]
        == [[100, "game", "devkit"], [200, "server", "rack"]]' <out
    holds '[.threads[], .gpu_queues[] | [.name, .kind, .pid, .os_id, .blocks]]
        == [["main", "thread", 100, 104, 4], ["job", "fiber", 100, 0, 1],
            ["worker", "thread", 200, 200, 1], ["graphics", "GPU queue", 100, 0, 1]]' <out
    holds '.threads[2].no_switches | contains("perf_event_paranoid")' <out
    grep '2 events, values or other marks were dropped' err
}

version_1_has_its_sites_and_bookmarks() {
    output_of "$PROF" stats "$pinned.prof" --json | holds 'map({(.name): .}) | add
        | (.outer | [.function, .file, .line, .color]) == ["play", "src/game.c", 26, "#336699"]
            and .inner.group == "physics"'
    output_of "$PROF" stats "$pinned.prof" --of counters --json | holds '.[-1].limit == 4096'
    output_of "$PROF" stats "$pinned.prof" --of bookmarks --json |
        holds 'map([.note, .time_ns]) == [["the hitch begins", 110000]]'
}

version_1_has_its_pause_and_the_failure_that_would_explain_a_cut() {
    # 110 µs are finished. The open block counts for 80, until the pause, and not for 480.
    output_of "$PROF" stats "$pinned.prof" --of threads --json | holds '.[0].busy_ns == 190000'
    head -c -1 "$pinned.prof" >cut.prof
    exits 0 "$PROF" info cut.prof
    grep 'could not go on: No space left on device' err
}

version_1_is_saved_again_with_every_record() {
    "$PROF" export "$pinned.prof" -o again.prof
    has_the_records again.prof
}

version_2_has_every_record_and_is_saved_again_with_them() {
    second=$SOURCE/tests/data/version-2
    od -An -tu1 -j8 -N1 "$second.prof" | grep -x ' *2'
    has_the_records "$second.prof" "$second"
    output_of "$PROF" info "$second.prof" --json | holds '.complete and .unfinished == 2 and .bookmarks == 1
        and (.processes | map(.program)) == ["game", "server", "loader"]'
    "$PROF" cut "$second.prof" --from 0ns -o again.prof
    has_the_records again.prof "$second"
}

run_cases \
    version_1_has_every_record \
    version_1_has_its_facts_processes_tracks_and_losses \
    version_1_has_its_sites_and_bookmarks \
    version_1_has_its_pause_and_the_failure_that_would_explain_a_cut \
    version_1_is_saved_again_with_every_record \
    version_2_has_every_record_and_is_saved_again_with_them
