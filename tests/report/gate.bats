#!/usr/bin/env bats
# report --fail-if.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # bats sets $output and $stderr.

load report

# gate STATUS KIND EXPRESSION ARG...
gate() {
	run "-$1" --separate-stderr "$LTTCTF" report "$2" --fail-if "$3" "${@:4}"
}

@test "a condition that holds gives 3 and its values, after the whole report" {
	compile heap heap.c
	gate 3 leaks 'bytes > 0' --keep-trace trace -- ./heap leak
	assert_contains "$output" 'ALLOCATED AT'
	assert_contains "$stderr" "--fail-if 'bytes > 0' holds: bytes is 342.5 KiB (350701)"
	gate 0 leaks 'bytes > 350701' trace
	assert_equal "$stderr" ''
	gate 3 leaks 'Bytes >= 350701 && !(blocks < 2)' trace --json -o report.json
	assert_query .totals.bytes 350701
	gate 3 leaks 'bytes > 342KiB' trace
	gate 0 leaks 'bytes > 0.4MiB || 343kb < bytes' trace
	gate 3 leaks 'bytes > 1GiB' --fail-if 'blocks > 1' --fail-if 'blocks == 0' trace
	assert_equal "$stderr" "lttctf: --fail-if 'blocks > 1' holds: blocks is 540"
	gate 0 leaks 'bytes > 0' -- ./heap peak
	gate 0 leaks 'lost_bytes > 0' -- ./heap peak
	gate 3 leaks 'lost_bytes > 0' trace
	gate 1 leaks 'lost_bytes > 0' --no-scan -- ./heap leak
	assert_contains "$stderr" 'lost_bytes is unknown: no process was scanned'
}

@test "latency's percentiles are those of its worst row, and -e or --filter picks a span" {
	compile_server
	record -- ./server
	report latency trace
	assert_query '.totals | [.p50_ns, .p99_ns, .max_ns, .total_ns] | join(",")' \
		"$(query '.spans | [(map(.p50_ns), map(.p99_ns), map(.max_ns) | max), (map(.total_ns) | add)] | join(",")')"
	gate 3 latency 'max_ns > 50ms' -e app:request trace
	assert_matches "$stderr" 'max_ns is .*, in app:request$'
	gate 3 latency 'p50_ns > 50ms' -e app:request --filter 'id == 137' trace
	gate 3 latency 'p99_ns > 50ms' -e app:request --by id trace
	assert_contains "$stderr" 'in app:request with '
	gate 0 latency 'p99_ns > 1h || spans != 200' -e app:request trace
	gate 1 latency 'p99_ns > 1h' -e app:request --filter 'id == 999' trace
	gate 1 latency 'p99_ns > 1h' -e app:reqest trace
}

@test "with a baseline, a condition can use the change, the percentage and the earlier value" {
	compile versions versions.c
	report memory --keep-trace before --keep-binaries -- ./versions
	gate 0 memory 'change.allocations > 0' --baseline before -- ./versions
	compile versions versions.c -DLATER
	gate 3 memory 'change.allocations > 0' --baseline before --keep-trace trace -- ./versions
	assert_contains "$stderr" 'holds: allocations went from 14 to 34'
	gate 3 memory 'percent.allocations > 142.8 && percent.allocations < 142.9' --baseline before trace
	gate 3 memory 'baseline.allocations == 14 && change.allocated_bytes == 1400' --baseline before trace
	gate 0 memory 'change.allocations > 0' --baseline trace before
	gate 3 memory 'change.allocated_bytes < -1KiB' --baseline trace before
}

@test "a mistake in a condition is refused before the program runs" {
	refused() {
		gate 2 "$1" "$2" -- touch ran
		assert_contains "$stderr" "$3"
	}

	refused memory 'alocations > 0' 'no total "alocations"; did you mean "allocations"?'
	refused memory 'chnge.allocations > 0' 'did you mean "change.allocations"?'
	refused latency 'slowness > 0' 'it has spans, half_spans, '
	refused memory 'change.allocations > 0' 'needs --baseline'
	refused memory 'peak_bytes > 10M' 'is compared with a time; give a size such as 10MiB'
	refused latency '1MiB < p99_ns' 'give a time such as 50ms'
	refused memory 'allocations > 5ms' 'give a plain number'
	refused memory 'allocations = 0' 'write == to compare'
	refused memory '$pid > 0' 'only totals and numbers'
	refused memory 'allocations == "x"' 'only totals and numbers'
	refused memory '0' 'names no total'
	refused memory '' 'wrong at its end'
	[[ ! -e ran ]]
}

@test "each total of each report can be named, and none passes on a trace without its events" {
	compile_server
	record --stacks -e '*,@cpu,@sched' -- ./server
	mv trace full
	record -e app:note -- ./server
	kinds=$(report_kinds)
	assert_contains "$kinds" threads
	for kind in $kinds; do
		report "$kind" full
		condition=$(query '.totals | keys | map("\(.) != \(.)") | join(" || ")')
		run "$LTTCTF" report "$kind" --fail-if "$condition" full
		((status < 2)) || fail "$kind: $output"
		[[ $kind == summary ]] || gate 1 "$kind" "$condition" trace
	done
}

@test "no calls is an answer only if they would have been recorded" {
	gate 0 net 'connections > 0' --keep-trace trace -- true
	gate 0 net 'connections > 0' trace
	gate 1 net 'connections > 0' --begin +1h trace
	find trace -name .recording -delete
	gate 1 net 'connections > 0' trace
	gate 1 leaks 'bytes > 0' -- true
	assert_contains "$stderr" 'cannot be decided from this trace. The trace has no allocations.'
	record -e @memory,@process -- sh -c 'exit 0'
	gate 1 memory 'allocations > 0' -e @process trace
	assert_contains "$stderr" '-e leaves out @memory'
	gate 0 memory 'allocations > 0' -e @memory --filter 'size > 1GiB' trace
	compile static heap.c -static
	gate 1 files 'failures > 0' -- ./static leak
}

@test "a program that fails, or events that are lost, give 1 whether or not the condition holds" {
	compile heap heap.c
	for condition in 'allocations > 0' 'allocations == 0'; do
		gate 1 memory "$condition" -- sh -c './heap leak; exit 3'
		assert_contains "$stderr" 'because the program failed'
	done
	record_status 7 -e @memory -- sh -c 'exec sh -c "exit 7"'
	gate 1 memory 'allocations == 0' trace
	assert_contains "$stderr" 'sh exited with status 7'
	record_status 143 -e @memory -- sh -c 'kill -TERM $$'
	gate 0 memory 'allocations == 0' trace
	record --flight --buffer-size 16k -e @memory -- ./heap churn 20000
	gate 1 memory 'allocations == 0' trace
	assert_contains "$stderr" 'events are missing'
	gate 1 memory 'change.allocations > 0' --baseline trace -- ./heap leak
	assert_contains "$output" 'Warning: baseline: this is partial'
}

@test "a sampled heap can break a bound, but cannot prove that there was nothing" {
	compile heap heap.c
	record --sample-bytes 1k -e @memory -- ./heap peak
	gate 3 memory 'peak_bytes > 50KiB' trace
	gate 1 leaks 'bytes > 0' trace
	assert_contains "$stderr" 'allocations were sampled'
}

@test "the levels of counters are compared and bounded as real numbers" {
	cat >level.c <<-'EOF'
		#include <stdlib.h>
		#include <lttctf/tracepoint.h>
		int main(int argc, char **argv) { while (--argc) TRACEPOINT_COUNTER(app, load, atof(argv[argc])); }
	EOF
	cc level.c -o level -I"$SOURCE/include" -L"$BUILD/.libs" -llttctf -Wl,-rpath,"$BUILD/.libs"
	gate 0 counters 'max > 2.5 || min < -0.5' --keep-trace before -- ./level 2.5 -0.5
	gate 3 counters 'change.max == 1.25 && percent.min == 100' --baseline before --keep-trace trace -- ./level 3.75 -0
	assert_matches "$output" ' \+0.5 .* \+1.25 +\+1.25  app:load'
	report counters --baseline trace before
	assert_query '.counters[0].change | "\(.min) \(.max)"' '-0.5 -1.25'
}

@test "a size in a filter counts bytes" {
	compile heap heap.c
	record -e @memory -- ./heap peak
	assert_equal "$("$LTTCTF" print trace -e libc:malloc --filter 'size > 80KiB && size != 0x1B' | wc -l)" 1
}
