#!/bin/sh
# Sourced after tap.sh, by the tests that start programs and look at what became of them.

# info FILE FILTER
info() {
    output_of "$PROF" info "$1" --json | holds "$2"
}

# is_whole FILE BLOCKS
is_whole() {
    info "$1" ".complete and .blocks == $2 and .lost == 0 and .damaged_packets == 0"
}

# crash BLOCKS [SETTING...]: a program records that many, and is killed. Its id is $dead.
crash() {
    blocks=$1
    shift
    env GIVEN="$blocks" "$@" "$SUBJECT" killed_after_many &
    dead=$!
    wait "$dead" || [ $? -eq 137 ]
}

# is_listed PID PATTERN: a condition.
is_listed() {
    exits 0 "$PROF" list
    grep "^ *$1  .*$2" out
}

# start COMMAND...: as $program, once it is waiting. It gets a line at each step.
start() {
    rm -f lines
    mkfifo lines
    "$@" <lines >said 2>complaints &
    program=$!
    exec 3>lines
    n_steps=0
    wait_until has_waited
}

has_waited() {
    [ "$(grep -c waiting said)" -gt "$n_steps" ]
}

step() {
    n_steps=$((n_steps + 1))
    echo >&3
    wait_until has_waited
}

finish() {
    exec 3>&-
    wait "$program"
}

kill_program() {
    kill -KILL "$program"
    wait "$program" || [ $? -eq 137 ]
    exec 3>&-
}

# has_gone PID: a condition. Nobody may be there to wait for an orphan.
has_gone() {
    [ ! -e "/proc/$1" ] || grep '^State:.*Z' "/proc/$1/status"
}

# no_files PATTERN DIRECTORY...: a condition.
no_files() {
    pattern=$1
    shift
    [ -z "$(find "$@" -name "$pattern" 2>/dev/null)" ]
}

needs_root() {
    setpriv --reuid 65534 true 2>/dev/null || skip "it takes root to become another user"
}
