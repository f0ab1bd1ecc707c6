#!/usr/bin/env bats
# report cpu and its exports. Kernel samples may fall anywhere on a busy machine, so margins are wide.
# shellcheck disable=SC2016,SC2154 # jq expands its own variables, and bats sets $output.

load cpu

@test "functions have self and total time, recursion counts once, and the stacks add up" {
	compile spin spin.c -O2
	report cpu --keep-trace trace -- ./spin
	assert_between "$(figure heavy total_ns)" 60 85
	assert_between "$(figure light total_ns)" 15 35
	assert_between "$(figure both self_ns)" 0 1
	assert_between "$(figure both total_ns)" 85 100
	assert_query 'first(.functions[] | select(.samples > 0)).name' heavy
	assert_query '.totals.time_ns as $all | [.functions[].self_ns], [.stacks[].time_ns] | add == $all' $'true\ntrue'
	assert_query 'first(.stacks[] | select(.samples > 0)).stack[:2] | map(place) | join(" ")' "$(line spin.c heavy) $(line spin.c call)"
	run -0 "$LTTCTF" report cpu trace
	assert_matches "${lines[0]}" ' of processor time, with [0-9]+ samples\.$'
	assert_matches "$output" "% +heavy spin.c:[0-9]+ < both $(line spin.c call) < main "
}

@test "shares agree with perf's, for one and the same run" {
	need_command perf
	compile spin spin.c -O2
	perf record -q -e task-clock:u -o perf.data true || skip "cannot use perf events"
	report cpu -- perf record -q -N -e task-clock:u -F 997 -o perf.data ./spin
	ours=$(query '[.functions[] | select(.name == "heavy"), select(.name == "light")] | map({(.name): .self_ns}) | add | 100 * .heavy / (.heavy + .light) | round')
	theirs=$(perf report -i perf.data --stdio -q --sort symbol |
		awk '$3 == "heavy" { heavy = $1 } $3 == "light" { light = $1 } END { printf "%d", 100 * heavy / (heavy + light) }')
	assert_between "$ours" $((theirs - 10)) $((theirs + 10))
}

@test "time in the kernel that may not be sampled has a row of its own" {
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "cannot use perf events"
	compile spin spin.c -O2
	unprivileged=()
	((EUID)) || unprivileged=(setpriv --bounding-set=-all --inh-caps=-all)
	"${unprivileged[@]}" true || skip "needs root"
	run -0 "${unprivileged[@]}" "$LTTCTF" report cpu --json -o report.json -- ./spin kernel
	assert_query '.functions[0].name | test("not sampled")' true
	assert_query '.stacks[0].stack | length' 1
	assert_between "$(query '.totals.unsampled_ns / 1e6 | floor')" 300 100000
	assert_query '.totals.sampled_ns < .totals.time_ns / 4' true
}

@test "sampled time in the kernel is a frame inside its caller" {
	need_root
	compile spin spin.c -O2
	report cpu -- ./spin kernel
	[[ $(query '.functions[0].name') != *'not sampled'* ]] || skip "cannot use perf events"
	assert_between "$(figure '[kernel]' self_ns)" 70 100
	assert_matches "$(busiest_in '[kernel]')" ' < read_zeros < main$'
}

@test "a trace without samples says what to do, and few samples or cut stacks are mentioned" {
	compile spin spin.c -O2
	record -- true
	report cpu trace
	assert_query '[.functions, .not_chosen] | tojson' '[[],["cpu:sample","cpu:time"]]'
	assert_contains "$(query '.notes[]')" 'record with -e @cpu'
	rm -r trace
	record -e @cpu --frequency 50 -- ./spin large
	report cpu trace
	assert_contains "$(query '.notes[]')" 'so few samples'
	assert_contains "$(query '.notes[]')" 'an incomplete stack'
	assert_query 'first(.stacks[] | select(.samples > 0)) | "\(.truncated) \(.stack[-1].function)"' 'true under_large_frame'
}

@test "the folded, pprof and HTML exports carry the samples" {
	compile spin spin.c -O2
	report cpu --keep-trace trace -- ./spin
	run -0 "$LTTCTF" export trace --format folded
	assert_equal "$(awk '{ sum += $NF } END { printf "%.0f", sum }' <<<"$output")" "$(query .totals.time_ns)"
	assert_contains "$output" 'main;both;light;light;light;light;light;light '
	"$LTTCTF" export trace -o trace.html
	grep -q 'Processor time' trace.html
	need_command go
	"$LTTCTF" export trace --weight cpu -o cpu.pprof
	run -0 go tool pprof -top -nodecount=1 cpu.pprof
	assert_matches "$output" 'Type: cpu.* heavy$'
}
