#!/bin/sh
# The demo's causes, from recording to every way of reading them. This runs under the sanitizers too.
# shellcheck source=tests/causes/common.sh
. "$SOURCE/tests/causes/common.sh"

record_demo() {
    PROF_CAUSES=samples,waits PROF_OUTPUT=out.prof ${wrapper:+"$wrapper"} "$BUILD/examples/flock" 1
    info out.prof '.complete and .damaged_packets == 0'
    sql "select count(distinct thread_id) as n from samples where stack glob '*;update_batch*'" \
        '.[0].n > 1'
}

samples_the_workers() {
    each_way record_demo
}

reads_them_in_every_way() {
    record_demo
    output_of "$PROF" why out.prof --json | holds '.summary | startswith("Frame ")'
    output_of "$PROF" stats out.prof --of samples | grep steer
    output_of "$PROF" stats out.prof --of waits | grep futex
    output_of "$PROF" stats out.prof --tree | grep '(waiting in futex)'
    output_of "$PROF" stats out.prof --bottom-up | grep '~'
    "$PROF" export out.prof -o out.html
    "$PROF" symbolize out.prof
    "$PROF" cut out.prof --from 100ms -o cut.prof
    "$PROF" merge cut.prof out.prof -o merged.prof
    output_of "$PROF" stats merged.prof --of samples | grep steer
    info merged.prof '.complete and .damaged_packets == 0'
}

explains_each_kind_of_hitch() {
    for hitch in code plug-in read faults; do
        PROF_CAUSES=samples,waits PROF_OUTPUT=out.prof "$programs/hitches" $hitch "$plug_in"
        output_of "$PROF" why out.prof --frame 16 --json | holds 'any(.causes[]; .stack != [])'
        output_of "$PROF" stats out.prof --of frames --by cause | grep 16
    done
}

run_cases samples_the_workers explains_each_kind_of_hitch reads_them_in_every_way
