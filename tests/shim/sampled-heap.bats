#!/usr/bin/env bats
# --sample-bytes. Each margin is at least seven standard deviations.
# shellcheck disable=SC2016,SC2154 # The program's shell expands the commands, and bats sets $stderr.

load ../attach/attach

# shellcheck disable=SC2034 # compile uses it.
INPUTS=$SOURCE/tests/report/programs
ESTIMATES="the heap's figures are estimates"

setup() {
	enter_test_folder
	compile sampled sampled.c -w
}

teardown() {
	"$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# assert_near VALUE TRUTH PERCENT
assert_near() {
	((${1:-0} * 100 >= $2 * (100 - $3) && $1 * 100 <= $2 * (100 + $3))) || fail "$1 is not within $3% of $2"
}

# assert_churn TRACE PERCENT: what "sampled churn" allocated, and the one line that it leaks.
assert_churn() {
	local site

	report memory "$1"
	for site in small:200 resized:500 passed:300 leaked:192; do
		read -r blocks bytes < <(query ".sites[] | select(at == \"$(line sampled.c "${site%:*}")\") |
			\"\(.allocations) \(.bytes)\"" | awk '{ a += $1; b += $2 } END { print a, b }')
		assert_near "$blocks" 100000 "$2"
		assert_equal "$bytes" $((blocks * ${site#*:}))
	done
	assert_query ".sites[] | select(at == \"$(line sampled.c large)\") | \"\(.allocations) \(.bytes)\"" '1 1000000'
	report leaks "$1"
	assert_query '[.leaks[] | at // empty] | unique[]' "$(line sampled.c leaked)"
	assert_near "$(query '[.leaks[] | select(at) | .bytes] | add')" 19200000 "$2"
}

@test "sampled totals are near the truth, and only the frees of sampled blocks are stored" {
	record -e @memory --stacks --sample-bytes 2K -- ./sampled churn
	assert_churn trace 10
	assert_contains "$stderr" "$ESTIMATES"
	assert_query '[.partial, (.notes | map(select(contains("not in the trace"))) | length)] | @tsv' $'false\t0'
	report growth trace
	assert_near "$(query '[.growth[] | select(.kind == "heap" and at) | .bytes] | add')" 19200000 10
	read_trace
	# The four lines allocate 119,200,000 bytes.
	assert_near "$(count 'weight = [1-9]')" $((119200000 / 2048)) 10
	assert_equal "$(awk '{ split($0, part, /ptr = |ret = /); old = part[2]; sub(/[, ].*/, "", old) }
		/ libc:(malloc|calloc|posix_memalign):/ { live[old] = 1 }
		/ libc:realloc:.*weight = [1-9]/ { new = part[3]; sub(/,.*/, "", new); live[new] = 1 }
		/ libc:free:/ { if (old in live) delete live[old]; else unknown++ }
		END { print unknown + 0 }' < <(sed 's/ret = 0, errno = 0, //' events))" 0
}

@test "each session has its own period, beside one that records everything" {
	"$LTTCTF" create all -o all -e @memory --stacks --on-full wait
	"$LTTCTF" start
	"$LTTCTF" create fine -o fine -e @memory --stacks --on-full wait --sample-bytes 1K
	"$LTTCTF" start
	"$LTTCTF" create coarse -o coarse -e @memory --stacks --on-full wait --sample-bytes 8K
	"$LTTCTF" start
	"$LTTCTF" run -- ./sampled churn
	"$LTTCTF" shutdown
	assert_churn all 0
	assert_lacks "$stderr" "$ESTIMATES"
	assert_churn fine 10
	assert_churn coarse 20
	assert_near "$(babeltrace2 coarse | grep -c 'weight = [1-9]')" $((119200000 / 8192)) 10
}

@test "forked children draw their samples apart" {
	record -e libc:malloc --sample-bytes 2K -- ./sampled fork
	read_trace
	assert_near "$(count 'size = 1024, .*weight = 2 ')" 100 55
}

@test "a running process is sampled, by a session that was saved and loaded" {
	need_ptrace
	"$LTTCTF" create saved -o trace -e @memory --stacks --on-full wait --sample-bytes 2K
	"$LTTCTF" save saved.session
	"$LTTCTF" destroy
	"$LTTCTF" load saved.session
	"$LTTCTF" start
	run -0 "$LTTCTF" status
	assert_contains "$output" '--sample-bytes 2K'
	LTTCTF=$LTTCTF ./sampled '"$LTTCTF" attach $PPID' churn
	"$LTTCTF" destroy
	assert_churn trace 10
}

@test "a report or an export says that it is an estimate, even of a trace without a sample" {
	run -0 "$LTTCTF" report leaks --sample-bytes 1G -- ./sampled little
	assert_contains "$output" "$ESTIMATES"
	record -e @memory --stacks --sample-bytes 64K -- ./sampled churn
	run -0 --separate-stderr "$LTTCTF" export trace --format folded --weight allocated
	assert_contains "$stderr" "$ESTIMATES"
	assert_near "$(awk '{ sum += $NF } END { print sum }' <<<"$output")" 120200000 5
	find trace -name '.lttctf*' -type f -delete
	run -0 "$LTTCTF" report memory trace
	assert_contains "$output" "$ESTIMATES"
}

@test "a period that is no size, or out of range, is refused" {
	record_status 125 --sample-bytes 1/100 -- true
	assert_contains "$stderr" '--sample-bytes cannot be "1/100"; give a size such as 512K'
	record_status 125 --sample-bytes 2G -- true
	assert_contains "$stderr" '--sample-bytes 2G is out of range'
}
