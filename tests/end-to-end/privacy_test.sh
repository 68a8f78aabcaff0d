#!/bin/sh
# A file holds only what its readers show, and is as private as the one that it replaces.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE/tests/support/programs.sh"

# Prints what is inside a capture's packets, with no help from prof.
unpack() {
    python3 - "$1" <<'END' | zstd -dcq
import struct, sys
file = open(sys.argv[1], "rb")
file.read(16)
while header := file.read(24):
    sys.stdout.buffer.write(file.read(struct.unpack("<6I", header)[2]))
END
}

# Sites are named after their source, which has the secrets in quotation marks.
holds_no_secret() {
    output_of unpack "$1" >inside
    grep -ac 'PUBLIC text' inside
    lacks -aP '(?<!")SECRET' <inside
}

a_whole_capture_does_hold_the_secrets() {
    PROF_OUTPUT=out.prof "$SUBJECT" secrets_then_frames
    output_of unpack out.prof | output_of grep -aoP '(?<!")SECRET (text|event|block)' >found
    [ "$(wc -l <found)" -eq 3 ]
}

a_snapshot_holds_nothing_from_before_it() {
    PROF_BUDGET='load*=1ms' PROF_SNAPSHOTS='path=%n.prof,before=200ms' "$SUBJECT" secrets_then_frames
    holds_no_secret 1.prof
}

a_cleared_flight_recorder_holds_nothing_from_before() {
    CLEARS=1 PROF_RING=100s PROF_OUTPUT=out.prof "$SUBJECT" secrets_then_frames
    holds_no_secret saved.prof
    holds_no_secret out.prof
}

nor_does_one_that_is_recovered() {
    exits 137 env GIVEN=1 CLEARS=1 PROF_RING=100s PROF_OUTPUT=out.prof "$SUBJECT" secrets_then_frames
    info out.prof '.complete and .died'
    holds_no_secret out.prof
}

the_latest_frames_hold_nothing_from_before_them() {
    start env PROF_RING=100s PROF_LISTEN=1 "$SUBJECT" secrets_then_frames
    exits 0 "$PROF" capture "$program" --frames 10 -o frames.prof
    finish
    info frames.prof '.frames == 10'
    holds_no_secret frames.prof
}

a_cut_holds_nothing_from_before_it() {
    PROF_OUTPUT=out.prof "$SUBJECT" secrets_then_frames
    exits 0 "$PROF" cut out.prof --frame 200-210 -o cut.prof
    holds_no_secret cut.prof
}

a_file_that_is_replaced_keeps_its_mode() {
    umask 022
    files='recorded.prof saved.prof ring.prof cut.prof merged.prof trace.json picture.png'
    for file in $files; do
        install -m 600 /dev/null "$file"
    done
    exits 0 "$PROF" record -o recorded.prof -- "$SUBJECT" macros
    PROF_RING=100s PROF_OUTPUT=ring.prof "$SUBJECT" secrets_then_frames
    exits 0 "$PROF" cut saved.prof --frame 1-2 -o cut.prof
    exits 0 "$PROF" merge saved.prof recorded.prof -o merged.prof
    exits 0 "$PROF" export cut.prof -o trace.json
    exits 0 "$PROF" render cut.prof -o picture.png
    for file in $files; do
        [ -s "$file" ]
        [ "$(stat -c %a "$file")" = 600 ]
    done
}

run_cases \
    a_whole_capture_does_hold_the_secrets \
    a_snapshot_holds_nothing_from_before_it \
    a_cleared_flight_recorder_holds_nothing_from_before \
    nor_does_one_that_is_recovered \
    the_latest_frames_hold_nothing_from_before_them \
    a_cut_holds_nothing_from_before_it \
    a_file_that_is_replaced_keeps_its_mode
