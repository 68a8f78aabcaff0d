#!/bin/sh
# The library does its host no harm, and is not misled by it.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE/tests/support/programs.sh"

hosts=$BUILD/tests/hosts

control_calls_and_exit_work_on_a_stack_of_16_kib() {
    for settings in '' GIVEN=1 'PROF_OUTPUT=out.prof PROF_RING=10s'; do
        # shellcheck disable=SC2086 # a list of words
        exits 0 env $settings "$SUBJECT" small_stack
        is_whole saved.prof 1
    done
    is_whole out.prof 1
}

# stays_clean SANITIZER
stays_clean() {
    for compiler in gcc clang; do
        "$compiler" -O1 -g -fsanitize="$1" -pthread -I"$SOURCE/include" \
            "$SOURCE/tests/hosts/sanitized.c" -L"$BUILD/libprof" -lprof -Wl,-rpath,"$BUILD/libprof" -o app
        # Older sanitizers cannot cope with as much randomness in addresses as newer kernels have.
        setarch -R ./app || skip "$compiler's sanitizer does not work here"
        for settings in '' 'PROF_RING=10s PROF_LISTEN=1 PROF_BUDGET=1us'; do
            # shellcheck disable=SC2086 # a list of words
            exits 0 env -u ASAN_OPTIONS -u LSAN_OPTIONS $settings \
                "$PROF" record -o out.prof -- setarch -R ./app
            lacks -i 'sanitizer\|==' <err
            output_of "$PROF" stats out.prof --json |
                holds 'map(select(.name == "work").count) == [100000]'
        done
    done
}

a_clean_program_stays_so_under_the_thread_sanitizer() {
    stays_clean thread
}

a_clean_program_stays_so_under_the_address_sanitizer() {
    stays_clean address
}

a_frame_mark_makes_no_system_call_and_waits_for_nobody() {
    exits 0 "$SUBJECT" frames_with_no_system_call
}

nothing_is_allocated_in_a_signal_handler() {
    exits 0 "$PROF" record -o out.prof -- "$hosts/allocating"
    is_whole out.prof 4
    exits 0 env PROF_RING=10s PROF_LISTEN=1 PROF_BUDGET=1s "$hosts/allocating"
}

has_three_threads_of_ours() {
    grep -l '^prof-' "/proc/$program"/task/*/comm >ours && [ "$(wc -l <ours)" -eq 3 ]
}

our_threads_take_neither_the_priority_nor_the_core_of_their_starter() {
    chrt --fifo 1 true || skip "real-time priority is not allowed"
    start "$SUBJECT" pinned
    cores=$(output_of grep Cpus_allowed_list /proc/self/status)
    wait_until has_three_threads_of_ours
    while read -r name; do
        thread=${name%/comm}
        grep -Fx "$cores" "$thread/status"
        output_of chrt -p "${thread##*/}" | grep SCHED_OTHER
    done <ours
    finish
}

blocks_across_co_await_are_marked_and_spoil_no_others() {
    for way in moving staying; do
        exits 0 "$PROF" record -o out.prof -- "$hosts/coroutines" $way
        exits 0 "$PROF" stats out.prof --json
        grep 'The times of “query” are unreliable' err
        holds 'map(select(.unreliable).name) == ["query"]
            and map(select(.name == "between").count) == [10]' <out
        output_of "$PROF" stats out.prof | grep '^query .*unreliable'
    done
    info out.prof '.stray_ends == 9 and .unfinished == 0'
}

a_sleep_is_a_sleep_in_a_time_namespace() {
    set -- unshare --time --monotonic 100000 --fork
    "$@" true || set -- "$@" --map-root-user
    "$@" true || skip "there can be no time namespace"
    start env PROF_OUTPUT=out.prof "$@" "$SUBJECT" sleeps_and_spins
    sleep 0.3
    step
    step
    finish
    exits 0 "$PROF" info out.prof --json
    if grep no_switches out; then skip "there are no context switches here"; fi
    holds '.threads[0].waiting_ns > 70e6 and .duration_ns < 1000e9' <out
}

run_cases \
    control_calls_and_exit_work_on_a_stack_of_16_kib \
    a_clean_program_stays_so_under_the_thread_sanitizer \
    a_clean_program_stays_so_under_the_address_sanitizer \
    a_frame_mark_makes_no_system_call_and_waits_for_nobody \
    nothing_is_allocated_in_a_signal_handler \
    our_threads_take_neither_the_priority_nor_the_core_of_their_starter \
    blocks_across_co_await_are_marked_and_spoil_no_others \
    a_sleep_is_a_sleep_in_a_time_namespace
