#!/bin/sh
# What is particular to arm64, under QEMU.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

the_clock_is_the_generic_counter() {
    PROF_OUTPUT=out.prof "$SUBJECT" macros
    output_of "$PROF" info out.prof --json | holds '.clock == "generic counter"'
}

# QEMU has no perf events, and what the kernel says of a waiting thread is about QEMU itself.
samples_have_whole_stacks() {
    PROF_CAUSES=samples PROF_OUTPUT=out.prof "$SOURCE/tests/cross/start" examples/flock 1
    output_of "$PROF" query out.prof --json "select count(*) as n,
            sum(stack glob 'libc*;work;update_batch*') as whole from samples where stack glob '*steer*'" |
        holds '.[0] | .n > 0 and .whole == .n'
}

run_cases \
    the_clock_is_the_generic_counter \
    samples_have_whole_stacks
