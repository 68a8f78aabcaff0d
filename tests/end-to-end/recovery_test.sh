#!/bin/sh
# What a dead program leaves is recovered whole, and is never thrown away unread.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE/tests/support/programs.sh"

# upset CALL N FAULT COMMAND...: a condition, which holds if it came to make that call N times.
upset() {
    call=$1 fault=$3:when=$2
    shift 3
    ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace="$call" -e inject="$call:$fault" "$@" \
        >/dev/null 2>&1 || :
    grep -e INJECTED -e '+++ killed by' calls
}

# upset_each_reading FAULT CALL...
upset_each_reading() {
    strace -o calls true || skip "strace cannot work here"
    kind=$1
    shift
    n_upset=0
    for ring in '' PROF_RING=100s; do
        for name; do
            for n in 1 2 3 5 8 13; do
                rm -f out.prof
                crash 300000 PROF_OUTPUT=out.prof $ring
                is_upset=false
                if upset "$name" "$n" "$kind" "$PROF" info out.prof; then is_upset=true; fi
                is_whole out.prof 300000
                $is_upset || break
                n_upset=$((n_upset + 1))
            done
        done
    done
    [ "$n_upset" -ge 6 ]
}

# copy_subject NAME: from here on, the subject is a program of that name.
copy_subject() {
    cp "$SUBJECT" "$1"
    SUBJECT=./$1
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-$BUILD/libprof}"
}

a_reader_that_is_killed_at_any_point_leaves_all_for_the_next() {
    upset_each_reading signal=KILL pwrite64 ftruncate fsync,fdatasync unlink,unlinkat
}

a_reader_with_a_full_disk_leaves_all_for_the_next() {
    upset_each_reading error=ENOSPC pwrite64 fsync,fdatasync
    no_files '*.chunks' "$sandbox/run"
}

the_mapping_goes_only_after_the_file_is_on_the_disk() {
    strace -o calls true || skip "strace cannot work here"
    crash 1000 PROF_OUTPUT=out.prof PROF_RING=100s
    exits 0 env ASAN_OPTIONS=detect_leaks=0 strace -f -y -o calls \
        -e trace=pwrite64,write,fsync,fdatasync,unlink,unlinkat "$PROF" info out.prof
    output_of grep -e 'out\.prof>' -e 'unlink.*\.chunks' calls | tail -n 2 >last
    head -n 1 last | grep 'sync(.*out\.prof>'
    tail -n 1 last | grep 'unlink.*\.chunks'
}

readers_that_come_at_once_all_get_the_whole() {
    for ring in '' PROF_RING=100s '' PROF_RING=100s PROF_RING=100s; do
        rm -f out.prof
        crash 1000000 PROF_OUTPUT=out.prof $ring
        for _ in 1 2 3 4; do
            is_whole out.prof 1000000 &
        done
        wait
    done
}

a_crash_under_a_viewer_keeps_its_tail() {
    GIVEN=300000 PROF_WAIT=1 "$SUBJECT" killed_after_many &
    dead=$!
    wait_until is_listed "$dead" 127.0.0.1
    exits 0 "$PROF" capture "$dead" -o out.prof
    is_whole out.prof 300000
    info out.prof .died
    no_files '*.chunks' "$sandbox/run"
}

a_crash_after_prof_start_alone_is_recovered() {
    crash 3000000
    is_listed "$dead" died
    exits 0 "$PROF" capture "$dead" -o out.prof
    is_whole out.prof 3000000
    no_files '*.chunks' "$sandbox/run"
    no_files '*.journal' "$sandbox/cache"
}

a_dead_program_stays_listed_if_its_capture_cannot_be_saved() {
    crash 300000 PROF_RING=100s
    exits 1 sh -c "trap '' XFSZ; ulimit -f 20; exec '$PROF' capture $dead -o out.prof"
    exits 0 "$PROF" capture "$dead" -o out.prof
    is_whole out.prof 300000
}

workers_past_the_cap_have_their_records_written_to_their_files() {
    GIVEN=200 PROF_OUTPUT=out.prof "$SUBJECT" workers
    [ "$(output_of find "$sandbox/run" -name '*.chunks' | wc -l)" -le 130 ]
    exits 0 "$PROF" merge out*.prof -o all.prof
    is_whole all.prof 20001
}

one_program_s_workers_cannot_push_out_another_s_crash() {
    crash 150 PROF_RING=100s
    first=$dead
    GIVEN=70 PROF_RING=100s "$SUBJECT" workers
    copy_subject other
    for _ in $(seq 70); do
        crash 10 PROF_RING=100s
    done
    exits 0 "$PROF" list
    grep 'The records of [0-9]* processes of other ([0-9]* blocks) were removed unread' err
    exits 0 "$PROF" capture "$first" -o first.prof
    is_whole first.prof 150
    exits 0 "$PROF" capture "$dead" -o last.prof
    is_whole last.prof 10
}

records_whose_output_has_gone_are_counted_as_they_go() {
    for n in $(seq 70); do
        crash 10 PROF_OUTPUT="$n.prof"
        rm "$n.prof"
    done
    exits 0 "$PROF" list
    grep '6 processes of subject (60 blocks) were removed unread.*the output file had gone' err
}

a_worker_that_has_ended_normally_is_not_listed_as_dead() {
    printf '6.15\n%s\n' "$(uname -r)" | sort -CV || skip "only Linux 6.15 tells how a child ended"
    grep '^Seccomp:.0' /proc/self/status || skip "system calls are filtered"
    copy_subject farm
    GIVEN=5 PROF_RING=100s "$SUBJECT" workers
    crash 1 PROF_RING=100s
    output_of "$PROF" list --json |
        holds "map(select(.program == \"farm\").pid) == [$dead]"
}

run_cases \
    a_reader_that_is_killed_at_any_point_leaves_all_for_the_next \
    a_reader_with_a_full_disk_leaves_all_for_the_next \
    the_mapping_goes_only_after_the_file_is_on_the_disk \
    readers_that_come_at_once_all_get_the_whole \
    a_crash_under_a_viewer_keeps_its_tail \
    a_crash_after_prof_start_alone_is_recovered \
    a_dead_program_stays_listed_if_its_capture_cannot_be_saved \
    workers_past_the_cap_have_their_records_written_to_their_files \
    one_program_s_workers_cannot_push_out_another_s_crash \
    records_whose_output_has_gone_are_counted_as_they_go \
    a_worker_that_has_ended_normally_is_not_listed_as_dead
