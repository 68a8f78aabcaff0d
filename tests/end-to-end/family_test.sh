#!/bin/sh
# prof record gets every process that its command starts.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE/tests/support/programs.sh"

is_tidy() {
    no_files 'prof-record-*' . && no_files '*.chunks' "$sandbox/run"
}

two_hundred_workers_that_leave_by__exit_are_all_there() {
    exits 0 env GIVEN=200 "$PROF" record -o out.prof -- "$SUBJECT" workers
    is_whole out.prof 20001
    info out.prof '(.processes | length) == 201'
    is_tidy
}

# Lets the daemon make its blocks, and finds them in a file of its own.
check_daemon() {
    touch go
    wait_until has_gone "$1"
    wait_until is_tidy
    is_whole out.prof 10
    is_whole "out.$1.prof" 1000
}

# record_daemon [SETTING...]: its id is $daemon.
record_daemon() {
    trap 'touch go' EXIT
    exits 0 timeout 60 env "$@" "$PROF" record -o out.prof -- "$SUBJECT" becoming_a_daemon
    grep 'has left processes running' err
    wait_until [ -s daemon ]
    daemon=$(cat daemon)
}

a_daemon_keeps_a_file_beside_the_output() {
    record_daemon
    wait_until [ -s "out.$daemon.prof" ]
    check_daemon "$daemon"
}

so_does_one_that_becomes_another_user_who_cannot_read_it() {
    needs_root
    umask 077
    chmod 711 .
    record_daemon GIVEN=1
    check_daemon "$daemon"
    [ "$(stat -c '%u %a' "out.$daemon.prof")" = '0 600' ]
}

a_daemon_that_is_killed_is_recovered() {
    record_daemon
    wait_until [ -s "out.$daemon.prof" ]
    kill -KILL "$daemon"
    wait_until is_tidy
    info "out.$daemon.prof" '.complete and .died'
}

children_that_drop_their_privileges_are_there() {
    needs_root
    for ring in '' PROF_RING=100s; do
        exits 0 env $ring "$PROF" record -o out.prof -- "$SUBJECT" unprivileged_children
        lacks cannot <err
        is_whole out.prof 1110
        is_tidy
    done
}

other_users_cannot_get_at_a_recording() {
    chmod 755 .
    start "$PROF" record -o out.prof -- "$SUBJECT" steps
    step
    [ "$(stat -c %a prof-record-*)" = 700 ]
    finish
}

an_exec_with_an_empty_environment_opts_out() {
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" executing_with_no_environment
    is_whole out.prof 10
}

# In a process group of its own, all of which is killed, as a service manager would.
if_record_is_killed_the_next_reader_finds_the_records() {
    for earlier in false true; do
        start setsid "$PROF" record -o out.prof -- "$SUBJECT" steps
        step
        if $earlier; then step; fi
        subject=$(output_of find prof-record-* -name '*.prof' -printf '%f' | tr -dc 0-9)
        kill -KILL "-$program"
        wait "$program" || [ $? -eq 137 ]
        exec 3>&-
        wait_until has_gone "$subject"
        is_whole out.prof $((n_steps * 100))
        is_tidy
    done
}

if_only_record_is_killed_its_command_is_still_recorded() {
    start "$PROF" record -o out.prof -- "$SUBJECT" steps
    step
    kill -KILL "$program"
    wait "$program" || [ $? -eq 137 ]
    step
    exec 3>&-
    wait_until is_tidy
    is_whole out.prof 200
}

a_killed_record_does_not_replace_a_later_capture() {
    start "$PROF" record -o out.prof -- "$SUBJECT" steps
    step
    kill -KILL "$program"
    wait "$program" || [ $? -eq 137 ]
    exits 0 "$PROF" record -o out.prof -- "$SUBJECT" macros 3>&-
    exec 3>&-
    wait_until is_tidy
    is_whole out.prof 7
    is_whole out.*.prof 100
}

# merge_with FAULT: the keeper meets it at the first of those system calls.
merge_with() {
    strace -o calls true || skip "strace cannot work here"
    ASAN_OPTIONS=detect_leaks=0 GIVEN=3 strace -f -o calls -e trace="${1%%:*}" -e inject="$1" \
        "$PROF" record -o out.prof -- "$SUBJECT" workers 2>err || :
}

a_kill_at_any_point_of_the_merge_leaves_each_record_once() {
    for fault in fsync:when=1 fsync:when=4 fsync:when=5 rename:when=1 rename:when=2 unlink:when=4 \
        unlink:when=5 unlink:when=6 unlink:when=7; do
        rm -f out.prof
        merge_with "$fault:signal=KILL"
        is_whole out.prof 301
        [ "$(echo out*.prof)" = out.prof ]
        no_files '*.prof-draft' .
    done
}

the_signal_that_ends_the_command_does_not_cancel_the_merge() {
    merge_with fsync:when=1:signal=TERM
    grep 'wrote out.prof.*301 blocks' err
}

files_from_an_earlier_run_are_pointed_out() {
    touch out.1.prof out.other.prof
    record_daemon
    grep '1 file of that kind is from earlier runs' err
    touch go
    wait_until is_tidy
}

a_flight_recorder_that_has_changed_its_user_still_writes_its_file() {
    needs_root
    exits 0 env PROF_RING=100s PROF_OUTPUT=out.prof "$SUBJECT" becoming_nobody
    [ ! -s err ]
    rm -r "$sandbox/run/prof"
    is_whole out.prof 20
}

a_daemon_that_clears_its_environment_is_listed() {
    trap 'touch go' EXIT
    PROF_LISTEN=1 "$SUBJECT" becoming_a_daemon
    wait_until [ -s daemon ]
    wait_until is_listed "$(cat daemon)" 127.0.0.1
    touch go
    wait_until has_gone "$(cat daemon)"
}

run_cases \
    two_hundred_workers_that_leave_by__exit_are_all_there \
    a_daemon_keeps_a_file_beside_the_output \
    so_does_one_that_becomes_another_user_who_cannot_read_it \
    a_daemon_that_is_killed_is_recovered \
    children_that_drop_their_privileges_are_there \
    other_users_cannot_get_at_a_recording \
    an_exec_with_an_empty_environment_opts_out \
    if_record_is_killed_the_next_reader_finds_the_records \
    if_only_record_is_killed_its_command_is_still_recorded \
    a_killed_record_does_not_replace_a_later_capture \
    a_kill_at_any_point_of_the_merge_leaves_each_record_once \
    the_signal_that_ends_the_command_does_not_cancel_the_merge \
    files_from_an_earlier_run_are_pointed_out \
    a_flight_recorder_that_has_changed_its_user_still_writes_its_file \
    a_daemon_that_clears_its_environment_is_listed
