#!/bin/sh
# What is recorded of threads, and that the program is none the worse for it.
# shellcheck source=tests/causes/common.sh
. "$SOURCE/tests/causes/common.sh"

# reaches SCENARIO PATTERN [OPTION...]
reaches() {
    which=$1
    pattern=$2
    shift 2
    scenario "$which" "$@"
    mostly "$pattern"
}

unwinds_through_libc() {
    each_way reaches libc '_start;*;main;through_libc;*qsort*;compare;leaf'
    output_of "$PROF" stats out.prof --tree --json |
        holds '.[] | select(.name == "leaf") | .thread_share > 0 and .thread_share < 1.1'
}

unwinds_through_cpp_and_inlined_calls() {
    each_way reaches cpp '[_cl]*;game::Solver::solve<int>;game::Solver::inlined;leaf'
}

unwinds_through_a_signal_frame() {
    each_way reaches signal '_start;*;main;through_signal;*;on_signal;leaf'
}

unwinds_to_the_start_of_a_fiber() {
    each_way reaches fiber 'fiber_start;leaf'
}

puts_samples_under_the_blocks_of_a_fiber() {
    record -- "$BUILD/examples/fibers" 1
    output_of "$PROF" stats out.prof --tree --stacks on-cpu --json |
        holds '.[(map(.name) | index("sift")) + 1] | .depth == 3 and .name == "is_prime"'
}

unwinds_through_a_traced_function() {
    [ -e "$BUILD/libprof/trace/libprof-trace.so" ] || skip "there is no tracer"
    each_way reaches traced '_start;*;main;through_traced;traced_one;leaf' --trace traced_one
    sql "select stack from waits where reason = 'sleep'" \
        '.[0].stack | test("^_start;.*;through_traced;traced_one;")'
}

unwinds_rust() {
    needs rustc
    cat >app.rs <<'END'
#[inline(never)]
fn churn(n: u64) -> u64 {
    (0..n).fold(1, |sum: u64, i| (sum ^ i).wrapping_mul(sum | 3))
}
fn main() {
    let n = 100_000_000 * std::env::args().count() as u64;
    println!("{}", std::thread::spawn(move || churn(n)).join().unwrap());
}
END
    rustc -O -g app.rs
    record -- ./app
    mostly '[_cl]*;app::churn*'
}

unwinds_a_wait_in_vfork() {
    scenario vfork
    sql 'select stack from waits order by duration desc' '.[0].stack | test("^_start;.*;spawning;")'
}

unwinds_to_the_loader_from_a_constructor() {
    record -- env SLOW_START=1 LD_PRELOAD="$plug_in:$BUILD/libprof/libprof-causes.so" true
    mostly 'ld-*;plug_in_work'
}

takes_no_stale_address_for_a_caller() {
    scenario litter
    sql 'select stack from waits order by duration desc' '.[0].stack | test(";main;over_litter;doze;")'
}

gives_way_to_a_filter_that_would_kill() {
    exits 0 scenario sandbox
    grep 'samples and waits end here' err
    info out.prof '.complete and (.died | not)'
    mostly '*;sandboxed;leaf'
}

says_when_proc_is_another_namespace_s() {
    unshare -Urpf true || skip "there are no user namespaces"
    exits 0 record -- unshare -Urpf "$programs/hitches" none
    grep 'add --mount-proc' err
    info out.prof '.blocks == 24'
}

marks_a_stack_that_is_cut() {
    each_way reaches deep '(cut);descend;*;leaf'
}

has_both_processes() {
    scenario fork
    info out.prof '.processes | length == 2'
    sql "select count(distinct thread_id) as n from samples where function in ('leaf', 'in_child')" \
        '.[0].n == 2'
}

follows_a_fork() {
    each_way has_both_processes
}

outlives_death() {
    exits 137 scenario crash
    sql "select sum(duration) as ns from samples where stack glob '*;main;crashing*'" \
        '.[0].ns > 500000000'
}

keeps_samples_of_a_killed_program() {
    each_way outlives_death
}

names_the_peer_of_a_socket() {
    port=$(output_of scenario socket)
    sql "select object from waits where reason = 'io' order by duration desc" \
        ".[0].object | endswith(\"127.0.0.1:$port\")"
}

has_lanes() {
    scenario socket
    output_of "$PROF" stats out.prof --of threads --json |
        holds '.[0] | .running_ns > 100000000 and .waiting_ns > 80000000'
}

has_running_and_waiting_lanes() {
    each_way has_lanes
    exits 0 "$PROF" info out.prof
    grep -e '--cap-add PERFMON' err
}

never_interrupts_a_call() {
    each_way scenario eintr
    mostly '*;never_interrupted*'
}

leaves_the_handlers_to_the_program() {
    each_way reaches handlers '*;leaf'
}

keeps_off_an_alternate_stack_that_is_too_small() {
    each_way reaches alternate '*;leaf'
}

never_holds_up_malloc_or_the_loader() {
    each_way reaches loader '[_cl]*allocate_and_load*'
}

records_only_what_is_asked_for() {
    counts="select (select count(*) from samples) as samples, (select count(*) from waits) as waits"
    scenario socket --causes samples
    sql "$counts" '.[0] | .samples > 0 and .waits == 0'
    PROF_CAUSES=waits scenario socket
    sql "$counts" '.[0] | .samples == 0 and .waits > 0'
    rm out.prof
    exits 0 scenario socket --causes off
    grep 'nothing was recorded.*causes are off' err
}

# capture_has FILTER [OPTION...]: that many samples, in a second of the running demo.
capture_has() {
    filter=$1
    shift
    "$PROF" capture "$program" --seconds 1 -o out.prof "$@"
    sql "select count(*) as n from samples where stack glob '_start;*;main*'" ".[0].n $filter"
}

stop_demo() {
    kill "$program"
    wait "$program" || :
}

records_live_only_where_it_is_allowed() {
    PROF_LISTEN=1 PROF_CAUSES=samples,waits "$BUILD/examples/flock" 120 &
    program=$!
    wait_until is_listed "$program" flock
    capture_has '> 0'
    capture_has '== 0' --causes off
    stop_demo
    PROF_LISTEN=1 "$BUILD/examples/flock" 120 &
    program=$!
    wait_until is_listed "$program" flock
    capture_has '== 0' --causes samples
    stop_demo
}

leaves_out_wrappers() {
    # shellcheck disable=SC2016 # for those shells
    busy='i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done'
    record -- sh -c "$busy; sleep 0.05; $programs/hitches none; true"
    info out.prof '[.processes[].program] == ["hitches"]'
    record -- sh -c "sleep 0.05; $programs/stacks libc; true"
    info out.prof '[.processes[].program] == ["stacks"]'
    record -- bash -c "dash -c '$busy'; true"
    info out.prof '(.died | not) and any(.processes[]; .program == "dash")'
}

runs_programs_that_need_to_have_one_thread() {
    unshare -Ur true || skip "there are no user namespaces"
    record -- python3 -c 'if True:
        import ctypes, sys
        sum(range(5000000))
        sys.exit(ctypes.CDLL(None).unshare(0x10000000))'
}

runs_static_and_sanitized_programs() {
    echo 'int main(void) { for (volatile long i = 0; i < 50000000; i++); return 3; }' >app.c
    cc -static app.c -o app
    exits 3 record -- ./app
    grep 'linked statically' err
    for compiler in gcc clang; do
        for sanitizer in address thread; do
            $compiler -fsanitize=$sanitizer app.c -o app
            # A sanitizer may not know this kernel's layout of memory.
            ./app || [ $? -eq 3 ] || continue
            exits 3 record -- ./app
            lacks Sanitizer <err
        done
    done
}

runs_go_programs() {
    needs go
    cat >app.go <<'END'
package main

// int one(void) { return 1; }
import "C"
import ("fmt"; "sync"; "syscall")

func main() {
	var all sync.WaitGroup
	sums := make([]int, 8)
	for i := range sums {
		all.Add(1)
		go func(sum *int) {
			defer all.Done()
			for j := 0; j < 1000000; j++ { *sum += int(C.one()) }
		}(&sums[i])
	}
	all.Wait()
	fmt.Println(sums[7], syscall.Setuid(syscall.Getuid()))
}
END
    GOCACHE=$BUILD/go-cache go build app.go
    for wrapper in "" "$programs/without-perf"; do
        [ "$(output_of record -- ${wrapper:+"$wrapper"} ./app)" = "1000000 <nil>" ]
        sql 'select count(*) as n from samples' '.[0].n > 0'
    done
}

run_cases unwinds_through_libc unwinds_through_cpp_and_inlined_calls unwinds_through_a_signal_frame \
    unwinds_to_the_start_of_a_fiber puts_samples_under_the_blocks_of_a_fiber \
    unwinds_through_a_traced_function unwinds_rust \
    unwinds_a_wait_in_vfork unwinds_to_the_loader_from_a_constructor \
    takes_no_stale_address_for_a_caller gives_way_to_a_filter_that_would_kill \
    says_when_proc_is_another_namespace_s marks_a_stack_that_is_cut follows_a_fork keeps_samples_of_a_killed_program \
    names_the_peer_of_a_socket has_running_and_waiting_lanes never_interrupts_a_call \
    leaves_the_handlers_to_the_program never_holds_up_malloc_or_the_loader \
    keeps_off_an_alternate_stack_that_is_too_small \
    records_only_what_is_asked_for records_live_only_where_it_is_allowed leaves_out_wrappers \
    runs_programs_that_need_to_have_one_thread runs_static_and_sanitized_programs runs_go_programs
