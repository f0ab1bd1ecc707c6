#!/usr/bin/env bats
# The scan that tells lost blocks from reachable ones.
# shellcheck disable=SC2154,SC2016,SC2034 # bats, jq and the helpers have variables too.

load ../attach/attach

INPUTS=$SOURCE/tests/report/programs

# BYTES/BLOCKS of what is lost, indirectly lost, possibly lost and reachable.
KINDS='. as $report | ["lost", "indirect", "possible", "reachable"] | map(. as $kind |
	[$report.leaks[] | select(.kind == $kind)] | "\(map(.bytes) | add // 0)/\(map(.blocks) | add // 0)") | join(" ")'
LOST='.totals | "\(.lost_bytes) \(.lost_blocks)"'
NOTES='.notes | join(" ")'

teardown() {
	[[ -z ${SERVER:-} ]] || kill "$SERVER" 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

need_pauses() {
	[[ $(uname -m) == x86_64 ]] || skip "threads are paused only on x86-64"
	need_ptrace
}

valgrinds_kinds() {
	valgrind "$@" 2>&1 >/dev/null | tr -d , |
		sed -nE 's/.*(lost|reachable): ([0-9]+) bytes in ([0-9]+) blocks$/\2\/\3/p' | xargs
}

# assert_kinds SCENARIO KINDS: with and without optimization.
assert_kinds() {
	local level

	for level in -O0 -O2; do
		[[ -e lost$level ]] || compile "lost$level" lost.c "$level"
		report leaks -- "./lost$level" "$1"
		assert_query "$KINDS" "$2"
		assert_query '.totals.unknown_blocks' 0
		assert_equal "$stderr" ''
	done
}

@test "each block is lost, indirect, possible or reachable, from globals, TLS and mappings" {
	assert_kinds kinds '624/4 1200/5 1000/2 3428/8'
	assert_query "$LOST" '1824 9'
	assert_query '.totals | "\(.bytes) \(.possible_bytes) \(.reachable_bytes)"' '6252 1000 3428'
	assert_query '[.leaks[].bytes] | . == (sort | reverse)' true
}

@test "the text leads with what is lost, and folds the reachable into a line" {
	compile lost lost.c
	run -0 "$LTTCTF" report leaks -- ./lost kinds
	assert_equal "${lines[0]}" 'Lost: 1.8 KiB in 9 blocks, of which 1.2 KiB in 5 blocks indirectly.'
	assert_contains "$output" 'Still reachable: 3.3 KiB in 8 blocks; --top 0 lists them.'
	assert_equal "$(awk '/ B .*lost\.c/ { print $4 }' <<<"$output" | uniq | xargs)" 'lost indirect possible'
	run -0 "$LTTCTF" report leaks --top 0 -- ./lost kinds
	assert_matches "$output" "700 B +1 +reachable +kinds"
}

@test "blocks with mappings of their own, aligned ones and those of other arenas are scanned" {
	assert_kinds large '12582912/2 0/0 0/0 6291556/4'
	assert_kinds arena '90000/1 810000/9 0/0 150000000/1500'
}

@test "a pointer that is left in a freed or reused chunk hides no leak" {
	assert_kinds stale '12000/12 0/0 0/0 0/0'
	assert_kinds reused '1000/1 0/0 0/0 64/1'
}

@test "the frames and registers of the callers of exit are roots" {
	assert_kinds exits '200/1 0/0 0/0 100/1'
}

@test "running and sleeping threads are roots, and one that has ended is not" {
	need_pauses
	assert_kinds threads '1500/4 0/0 0/0 2400/6'
	assert_kinds ended '600/4 0/0 0/0 300/2'
}

@test "a thread that is halfway through moving a pointer or a block has not lost it" {
	need_pauses
	assert_kinds halfway '300/1 0/0 0/0 1048688/2'
}

@test "the other threads of an exiting process stay paused until it has gone" {
	local try

	need_pauses
	compile lost lost.c -O2
	# The scanner waits only briefly, so a busy machine can spoil a try.
	for try in {1..20}; do
		"$LTTCTF" record --scan -e @memory -o "trace$try" -- ./lost outlived && return
	done
	false
}

@test "words that look like the header of a mapped chunk are not taken for one" {
	assert_kinds lookalike '1048576/1 0/0 0/0 100/1'
}

@test "the clearing of new blocks leaves untouched pages without memory" {
	compile lost lost.c
	report leaks -- ./lost untouched
	((output < 40))
}

@test "against a baseline too, what is lost comes before what is reachable" {
	compile lost lost.c
	report leaks --keep-trace trace -- ./lost nothing-lost
	run -0 "$LTTCTF" report leaks --baseline trace -- ./lost kinds
	assert_equal "$(grep -oE ' (lost|indirect|possible|reachable)  .*lost\.c' <<<"$output" | awk '{ print $1 }' | uniq | xargs)" \
		'lost indirect possible reachable'
}

@test "a forked child is scanned, through the blocks that it inherited" {
	assert_kinds forks '300/1 0/0 0/0 300/2'
	report leaks -- sh -c './lost-O0 exits; ./lost-O2 exits; :'
	assert_query '[.leaks[] | select(.kind == "lost") | .bytes] | add' 400
}

@test "random graphs of blocks have the sums that the program works out itself" {
	local seed

	compile lost lost.c -O2
	for seed in 1 2 3 4 5 6; do
		SEED=$seed report leaks -- ./lost random
		assert_query '.totals | "\(.lost_bytes) \(.reachable_bytes)"' "$output"
	done
}

@test "the kinds are valgrind's, for planted leaks, C++, git and python3" {
	need_command valgrind
	compile lost lost.c -O2
	compile classes lost-classes.cpp -O2
	git init --quiet .
	for program in './lost kinds' './lost random' ./classes 'git status' '/usr/bin/python3 -Sc pass'; do
		# shellcheck disable=SC2086 # A program and its arguments.
		set -- $program
		report leaks -- "$@"
		# Real programs copy parts of their environment, which differs.
		if [[ $1 == ./* ]]; then
			assert_query "$KINDS" "$(valgrinds_kinds "$@")"
		else
			assert_equal "$(query "$KINDS" | cut -d ' ' -f 1,2)" "$(valgrinds_kinds "$@" | cut -d ' ' -f 1,2)"
		fi
	done
}

@test "the result is stored, and survives rotation, a pipe and convert" {
	compile lost lost.c
	record --scan --stacks -e @memory --rotate-size 16K -- ./lost random
	local sums=$output
	"$LTTCTF" convert --merge trace -o merged
	"$LTTCTF" record --scan --stacks -e @memory --pipe "'$LTTCTF' receive -o piped" -- ./lost random
	for trace in trace merged piped; do
		report leaks "$trace"
		assert_query .totals.lost_bytes "${sums% *}"
	done
	"$LTTCTF" check piped
	babeltrace2 piped >/dev/null
}

@test "without a scan the kinds are unknown, and lost_bytes is no zero" {
	compile lost lost.c
	record -e @memory --stacks -- ./lost kinds
	report leaks trace
	assert_query '[.totals.lost_bytes, .totals.unknown_bytes, ([.leaks[].kind] | unique)] | tojson' \
		'[null,6252,["unknown"]]'
	assert_contains "$(query "$NOTES")" 'record with --scan'
	report leaks --no-scan -- ./lost kinds
	assert_query "$LOST" 'null null'
	report leaks -- ./lost killed
	assert_query "$LOST" 'null null'
	assert_contains "$(query "$NOTES")" 'was ended by signal 9 before it could be scanned'
}

@test "a range that ends before the scan does not use it" {
	compile lost lost.c
	record --scan -e @memory -- ./lost random
	report leaks --end +300us trace
	assert_query '.totals.reachable_bytes // 0' 0
	assert_query '.totals.lost_bytes // 0' 0
}

@test "blocks beyond the program's own sbrk are unknown, and still keep others alive" {
	compile lost lost.c
	report leaks -- ./lost break
	assert_query "$KINDS" '100/1 0/0 0/0 100200/2'
	assert_query '.totals.unknown_bytes' 900000
	assert_contains "$(query "$NOTES")" "has blocks outside glibc's heap"
}

@test "a gate on lost bytes passes only if every block was scanned" {
	compile lost lost.c
	run -0 "$LTTCTF" report leaks --fail-if 'lost_bytes > 0' -- ./lost nothing-lost
	run -3 "$LTTCTF" report leaks --fail-if 'lost_bytes > 0' -- ./lost kinds
	run -3 "$LTTCTF" report leaks --fail-if 'lost_bytes > 0' -- ./lost break
	run -1 "$LTTCTF" report leaks --fail-if 'lost_bytes > 100' -- ./lost break
	assert_contains "$output" 'lost_bytes may be more: some blocks were not scanned'
	run -1 "$LTTCTF" report leaks --no-scan --fail-if 'lost_bytes > 0' -- ./lost nothing-lost
}

@test "no gate on the heap passes if a child could not be traced" {
	compile lost lost.c
	compile static heap.c -static
	record --scan --stacks -e @memory -- sh -c './static leak; ./lost exits; :'
	run -1 "$LTTCTF" report leaks --fail-if 'lost_bytes > 1MiB' trace
	assert_contains "$output" '/static, which could not be traced.'
	run -3 "$LTTCTF" report leaks --fail-if 'lost_bytes > 0' trace
	run -1 "$LTTCTF" report memory --fail-if 'peak_bytes > 1GiB' trace
}

@test "another allocator is not scanned, and the report says so" {
	compile lost lost.c -l:libjemalloc.so.2 || skip "libjemalloc2 is not installed"
	report leaks -- ./lost kinds
	assert_query "$LOST" 'null null'
	assert_contains "$(query "$NOTES")" "only glibc's allocator can be scanned"
}

@test "a program with a seccomp filter exits as it would have" {
	compile lost lost.c
	report leaks -- ./lost confined
	assert_equal "$stderr" ''
	assert_query "$LOST" 'null null'
	assert_contains "$(query "$NOTES")" 'has a seccomp filter'
}

has_served() {
	(($(wc -l <served) == $1 + 1))
}

start_server() {
	compile lost lost.c -O2
	mkfifo requests
	./lost serves <requests >served 3>&- &
	SERVER=$!
	exec 5>requests
	eventually has_served 0
}

# watch_server ARG...: reports on the server while it handles three requests. Sets $REPORTER.
watch_server() {
	env --default-signal "$LTTCTF" report leaks --json -o report.json -p "$SERVER" "$@" 2>messages 3>&- 5>&- &
	REPORTER=$!
	eventually grep -q recording messages
	printf abc >&5
	eventually has_served 3
}

@test "with -p the blocks since the attach are classed, and the process runs on" {
	need_pauses
	need_glibc 2.34 # to attach
	start_server
	watch_server --max-pause 20s
	kill -INT "$REPORTER"
	wait "$REPORTER"
	assert_query "$KINDS" '3000/3 0/0 0/0 6000/3'
	printf d >&5
	eventually has_served 4
	exec 5>&-
	wait "$SERVER"
}

@test "with -p a process that exits is scanned then" {
	need_pauses
	need_glibc 2.34 # to attach
	start_server
	watch_server
	exec 5>&-
	wait "$REPORTER" "$SERVER"
	assert_query "$KINDS" '3000/3 0/0 0/0 6000/3'
}

@test "a scan that would pause a running process too long is given up" {
	need_pauses
	need_glibc 2.34 # to attach
	start_server
	watch_server --max-pause 1ms
	kill -INT "$REPORTER"
	wait "$REPORTER"
	assert_query "$LOST" 'null null'
	assert_contains "$(query "$NOTES")" 'raise --max-pause'
	printf d >&5
	eventually has_served 4
}

@test "options that do not go with a scan are refused" {
	record_status 125 --scan --flight -- true
	assert_contains "$stderr" '--scan needs every allocation'
	record_status 125 --scan --max-pause soon -- true
	assert_contains "$stderr" '--max-pause cannot be "soon"'
	record_status 125 --max-pause 1s -- true
	assert_contains "$stderr" '--max-pause is for'
}
