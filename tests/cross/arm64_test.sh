#!/bin/sh
# What is particular to arm64, under QEMU.
# shellcheck source=tests/support/tap.sh
. "$SOURCE/tests/support/tap.sh"

the_clock_is_the_generic_counter() {
    PROF_OUTPUT=out.prof "$SUBJECT" macros
    output_of "$PROF" info out.prof --json | holds '.clock == "generic counter"'
}

run_cases \
    the_clock_is_the_generic_counter
