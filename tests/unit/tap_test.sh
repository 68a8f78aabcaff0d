#!/bin/sh
# The helpers that the other shell tests trust.
# shellcheck disable=SC2016 # the bodies are for another shell
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

# reports LINE STATUS BODY: a script whose one case is BODY says so, and exits so. This uses none of
# the helpers that it judges.
reports() {
    status=0
    sh -c '. "$SOURCE/tests/support/tap.sh"
        crashes() { echo true; return 139; }
        fails_midway() { false; echo true; }
        it() { eval "$0"; }
        run_cases it' "$3" >said || status=$?
    grep -x "$1" said
    [ "$status" -eq "$2" ]
}

passes() {
    reports 'ok 1 - it' 0 "$1"
}

fails() {
    reports 'not ok 1 - it' 1 "$1"
}

output_of_needs_success_and_output_wherever_it_stands() {
    passes '[ "$(echo word | output_of cat)" = word ]'
    for producer in false true crashes fails_midway; do
        fails "output_of $producer | cat"
        fails "for word in \$(output_of $producer); do :; done"
    done
    fails 'if output_of crashes; then :; fi'
}

holds_needs_input_and_nothing_but_true() {
    passes 'echo 1 2 | holds --argjson least 1 ". >= \$least"'
    fails 'holds -s all </dev/null'
    fails 'holds . <absent'
    for input in 'false true' null 1 '\"true\"' 'true {'; do
        fails "echo \"$input\" | holds ."
    done
    fails 'echo [] | holds ".[]"'
    fails 'echo 1 [true] | holds ".[0]"'
}

lacks_needs_input_and_a_sound_pattern() {
    passes 'echo word | lacks other'
    fails 'echo word | lacks word'
    fails 'echo word | lacks -E "("'
    fails 'lacks word </dev/null'
    fails 'lacks word <absent'
}

exits_needs_that_very_status() {
    passes 'exits 139 crashes; grep true out'
    fails 'exits 1 crashes'
    fails 'exits 0 fails_midway'
}

wait_until_tries_again_but_not_after_a_failure() {
    passes 'third() { echo >>tries; [ "$(wc -l <tries)" -eq 3 ]; }; wait_until third'
    fails 'wait_until exits 0 crashes'
}

a_skip_ends_the_case_and_hides_no_failure() {
    reports 'ok 1 - it # SKIP no such thing' 0 'skip "no such thing"; false'
    fails 'output_of crashes | cat; skip "no such thing"'
}

run_cases \
    output_of_needs_success_and_output_wherever_it_stands \
    holds_needs_input_and_nothing_but_true \
    lacks_needs_input_and_a_sound_pattern \
    exits_needs_that_very_status \
    wait_until_tries_again_but_not_after_a_failure \
    a_skip_ends_the_case_and_hides_no_failure
