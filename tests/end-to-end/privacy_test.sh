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

list_secrets() {
    output_of "$@" | output_of grep -aoE 'SECRET-[0-9]+-(text|event|block)' | sort -u
}

# It is only a part of the run, and hides nothing.
holds_what_it_shows() {
    list_secrets unpack "$1" >inside
    list_secrets "$PROF" dump "$1" >shown
    lacks SECRET-0- <shown
    diff shown inside
}

a_snapshot_holds_nothing_from_before_it() {
    PROF_BUDGET='load*=1ms' PROF_SNAPSHOTS='path=%n.prof,before=200ms' "$SUBJECT" numbered_secrets
    holds_what_it_shows 1.prof
}

a_window_holds_nothing_from_before_it() {
    PROF_RING=300ms PROF_OUTPUT=out.prof "$SUBJECT" numbered_secrets
    holds_what_it_shows saved.prof
    holds_what_it_shows out.prof
    CLEARS=1 PROF_RING=100s "$SUBJECT" numbered_secrets
    holds_what_it_shows saved.prof
}

nor_does_one_that_is_recovered() {
    exits 137 env GIVEN=1 PROF_RING=300ms PROF_OUTPUT=out.prof "$SUBJECT" numbered_secrets
    info out.prof '.complete and .died'
    holds_what_it_shows out.prof
}

the_latest_frames_and_a_cut_hold_nothing_from_outside_them() {
    start env PROF_RING=100s PROF_LISTEN=1 "$SUBJECT" numbered_secrets
    exits 0 "$PROF" capture "$program" --frames 10 -o frames.prof
    finish
    holds_what_it_shows frames.prof
    exits 0 "$PROF" cut saved.prof --frame 200-210 -o cut.prof
    holds_what_it_shows cut.prof
}

a_file_that_is_replaced_keeps_its_mode() {
    umask 022
    files='recorded.prof saved.prof ring.prof cut.prof merged.prof trace.json picture.png'
    for file in $files; do
        install -m 600 /dev/null "$file"
    done
    exits 0 "$PROF" record -o recorded.prof -- "$SUBJECT" macros
    PROF_RING=100s PROF_OUTPUT=ring.prof "$SUBJECT" numbered_secrets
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
    a_snapshot_holds_nothing_from_before_it \
    a_window_holds_nothing_from_before_it \
    nor_does_one_that_is_recovered \
    the_latest_frames_and_a_cut_hold_nothing_from_outside_them \
    a_file_that_is_replaced_keeps_its_mode
