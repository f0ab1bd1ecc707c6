#!/usr/bin/env bats
# report growth, and the mappings and temporary allocations of report memory.
# shellcheck disable=SC2154,SC2016,SC2034 # bats sets $stderr, filters have their own $, and helpers use names.

load ../attach/attach

INPUTS=$SOURCE/tests/report/programs
GROWS=$BATS_FILE_TMPDIR/grows
CHUNKS=$((280 << 16))
ROW='"\(.bytes) \(.blocks) \(.kind) \(at)"'

setup_file() {
	compile "$GROWS" grows.c
}

teardown() {
	[[ -z ${target:-} ]] || kill "$target" 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

at() {
	line grows.c "$1"
}

# The range from just after the first mark has been freed until just before the second.
between_marks() {
	local first second

	first=$(time_of -e libc:malloc --filter 'size == 700001')
	second=$(time_of -e libc:malloc --filter 'size == 700002')
	range=(--begin $(($(time_of -e libc:free --begin "$first") + 1)) --end $((second - 1)))
}

# Whether the trace has a resident size from now on.
has_new_size() {
	local now

	now=$(date +%s%N)
	eventually has_size_after "$now"
}

has_size_after() {
	"$LTTCTF" print trace -e resident:size --begin "$1" 2>/dev/null | grep -q .
}

# attach_and_run ARG...: records the program from its first pause to its second, into ./trace.
attach_and_run() {
	local recorder

	need_ptrace
	rm -rf trace in said log
	mkfifo in
	"$GROWS" "$@" <in >said 3>&- &
	target=$!
	exec 7>in
	eventually grep -qs ready said
	"$LTTCTF" report growth --json -o report.json --keep-trace trace -p $target 2>log 3>&- 7>&- &
	recorder=$!
	eventually grep -qs recording log
	has_new_size
	echo >&7
	eventually grep -q 'done' said
	has_new_size
	exec 7>&-
	wait $recorder
}

@test "a server's leak of mappings comes first, and its cache is at zero once it is full" {
	report growth --keep-trace trace -- "$GROWS" serve 10
	assert_query ".growth[0] | $ROW" "$CHUNKS 280 mmap $(at chunk)"
	assert_query '.totals | "\(.mmap_bytes) \(.heap_bytes) \(.bytes)"' \
		"$CHUNKS 828000 $((CHUNKS + 828000))"
	assert_query .partial false
	between_marks
	report growth trace "${range[@]}"
	assert_query ".growth[] | $ROW + \" \" + .trend" "$CHUNKS 280 mmap $(at chunk) growing
28000 280 heap $(at small) growing
300000 1 heap $(at step) step
0 0 heap $(at cache) steady"
	assert_query '"\(.growth[3].held_bytes) \(.totals.growing_bytes)"' "500000 $((CHUNKS + 28000))"
	run -0 "$LTTCTF" report growth trace "${range[@]}"
	assert_matches "$output" 'heap \+320.3 KiB, mappings \+17.5 MiB.* go on growing: \+17.5 MiB'
	report growth trace "${range[@]}" --filter 'size == 100'
	assert_query ".growth[] | $ROW" "28000 280 heap $(at small)"
}

@test "a cache that other stacks refill is one steady row, and a leak beside it is not merged" {
	local shares_malloc

	for shares_malloc in 0 1; do
		rm -rf trace
		record --stacks -e @memory -- "$GROWS" refill $shares_malloc
		between_marks
		report growth trace "${range[@]}"
		assert_query '.growth[] | "\(.bytes) \(.held_bytes) \(.stacks)"' \
			"$((shares_malloc ? 5000 : 15000)) $((shares_malloc ? 5000 : 15000)) 1
0 500000 3"
		assert_query '.growth[0] | at' "$(at beside)"
	done
	assert_query '[.totals.resident_bytes, (.notes[] | select(contains("@resident")) | 1)] | @json' '[null,1]'
}

@test "after an attach, a cache that replaces older blocks is at zero, however far it has got" {
	local arguments

	for arguments in '10' '1' '10 2000'; do
		# shellcheck disable=SC2086 # They are separate arguments.
		attach_and_run attached $arguments
		assert_rows ".growth[] | $ROW" "$CHUNKS 280 mmap $(at chunk)" "28000 280 heap $(at small)" \
			"300000 1 heap $(at step)" "0 0 heap $(at cache)"
		assert_query '.growth | map(.late_bytes) | . == (sort | reverse)' true
		assert_query '.growth[] | select(.bytes == 0) | .trend' replacing
		assert_contains "$(query '.notes[]')" 'Blocks from before the trace are unknown'
		assert_query ".totals | .resident_bytes > $CHUNKS and (.unexplained_bytes | fabs) < 4e6" true
	done
}

@test "growth that the trace does not explain shows in the resident size" {
	attach_and_run bypass
	assert_query '.totals | [.bytes, (.resident_bytes, .unexplained_bytes | . / 8388608 | round)] | @tsv' \
		$'0\t4\t4'
	assert_contains "$(query '.notes[]')" 'The stacks do not explain 3'
}

@test "resident sizes are those of /proc, are recorded only by name, and need no perf events" {
	local script='until [ -e trace/sh-$$/stream_0 ]; do sleep 0.02; done; sleep 0.3; cat /proc/$$/status; :'

	record -e '*' -- sleep 0.05
	assert_equal "$(time_of -e @resident)" ''
	rm -r trace
	record -e @resident -- sh -c "$script"
	"$LTTCTF" print --json trace -e resident:size --filter '$procname == "sh"' | tail -n 1 >report.json
	assert_query "(.fields.anonymous / 1024 - $(awk '/^RssAnon/ { print $2 }' <<<"$output") | fabs) < 64 and
		.fields.file > 100000" true
	rm -r trace
	compile refused ../../probe/programs/events-refused.c
	run -0 --separate-stderr ./refused "$LTTCTF" report growth --json -o report.json --keep-trace trace -- \
		sh -c 'until [ "$("$0" print trace -e @resident 2>/dev/null | grep -cF "sh[$$]")" -gt 1 ]; do sleep 0.05; done' "$LTTCTF"
	assert_lacks "$stderr" 'sampled'
	assert_query '[(.warnings | map(select(contains("sampled"))) | length), (.totals.resident_bytes | type)] | @tsv' \
		$'0\tnumber'
}

@test "mappings are followed through partial unmaps, MAP_FIXED, mprotect, mremap and sbrk" {
	record --stacks -e @memory,@syscalls -- "$GROWS" map
	report growth trace
	assert_rows '.growth[] | select(.kind == "mmap") | "\(.bytes / 4096) \(.blocks) \(.type) \(at)"' \
		"7 1 anonymous $(at cut)" "5 1 anonymous $(at covered)" "3 1 anonymous $(at fixed)" \
		"16 1 anonymous $(at reserved)" "1 1 anonymous $(at moved)" "300 1 anonymous $(at remapped)" \
		"2 1 file $(at file)" "4 1 shared $(at shared)" "0.9765625 1 anonymous $(at break)"
	assert_contains "$(query '.notes[]')" '1023.9 MiB of addresses that are only reserved'
	report memory trace
	assert_query ".mappings[] | select(at == \"$(at brief)\") | [.peak_bytes, .end_bytes, .mappings, .bytes] | @tsv" \
		$'24576\t0\t3\t73728'
	assert_query .totals.mappings 12
}

@test "after random calls, the mapped bytes are those that the kernel shows" {
	for seed in 1 2 3 4 5; do
		report growth -- "$GROWS" random $seed
		((output > 0))
		assert_query .totals.mmap_bytes "$output"
	done
}

@test "a trace without the calls for mappings does not say that there were none" {
	record -e libc:malloc,libc:free -- "$GROWS" map
	report growth trace
	assert_query '[.totals.mmap_bytes, .partial] | @json' '[null,true]'
	report memory trace
	assert_query .totals.mapped_bytes null
	report memory -- "$GROWS" tidy
	assert_query .totals.mapped_bytes 0
}

@test "what an allocator maps for its blocks is not counted twice, even with no stack to tell by" {
	local library=libjemalloc.so.2

	[[ $(LD_PRELOAD=$library sh -c : 2>&1) == '' ]] || skip 'libjemalloc2 is not installed'
	LD_PRELOAD=$library report growth -- "$GROWS" big
	assert_query '"\(.totals.mmap_bytes) \(.growth[0].bytes)"' "0 $((100 << 20))"
	LD_PRELOAD=$library record -e @memory -- "$GROWS" big
	[[ $(time_of -e libc:mmap) ]]
	report growth trace
	assert_query '"\(.totals.mmap_bytes) \(.totals.heap_bytes / 1048576 | floor)"' '0 100'
}

@test "a note gives the time before a program's cleanup, and another names a process that ended early" {
	report growth --keep-trace trace -- "$GROWS" tidy
	assert_query .totals.bytes 0
	[[ $(query '.notes[]') =~ --end\ (\+[0-9]+ns) ]]
	report growth trace --end "${BASH_REMATCH[1]}"
	assert_query ".growth[] | $ROW" "500000 500 heap $(at cache)"
	rm -r trace
	record --stacks -e @memory -- bash -c 'from=${EPOCHREALTIME/.}; "$0" big
		sleep $((3 * (${EPOCHREALTIME/.} - from) + 100000))e-6; :' "$GROWS"
	report growth trace
	assert_query '.totals.bytes < 1e6' true
	[[ $(query '.notes[]') =~ grows,\ held\ 100.0\ MiB.*--filter\ \'(.*)\' ]]
	report growth trace --filter "${BASH_REMATCH[1]}"
	assert_query .totals.bytes $((100 << 20))
}

@test "temporary allocations are heaptrack's" {
	report memory -- "$GROWS" temporary
	assert_rows '.temporary[] | "\(.temporary) \(.allocations) \(.bytes) \(at)"' "100 100 2000 $(at inner)" \
		"25 25 750 $(at resized)" "25 25 100000 $(at resized)"
	need_command heaptrack
	run -0 env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o theirs "$GROWS" temporary
	[[ $output =~ temporary\ allocations:[[:space:]]*([0-9]+) ]]
	assert_query .totals.temporary_allocations "${BASH_REMATCH[1]}"
}

@test "profiles weigh by growth, leaving out what shrank, and by temporary allocations and mappings" {
	weight_of() {
		"$LTTCTF" export trace -f folded --weight "$@" | awk '{ sum += $NF } END { print sum }'
	}
	record --stacks -e @memory -- "$GROWS" map
	assert_equal "$(weight_of growth --begin "$(time_of -e libc:mremap_release)" -e 'libc:mmap,libc:mremap')" \
		$((306 * 4096))
	report memory trace
	assert_query .totals.mapped_bytes "$(weight_of mapped)"
	rm -r trace
	record --stacks -e @memory -- "$GROWS" temporary
	assert_equal "$(weight_of temporary)" 150
}

@test "a gate does not pass on growth that the program freed as it exited" {
	cat >tidy.c <<-'EOF'
		#include <stdlib.h>
		#include <unistd.h>
		int main(void)
		{
			void *blocks[200];
			for (int i = 0; i < 200; i++) { blocks[i] = malloc(10000); usleep(2000); }
			for (int i = 0; i < 200; i++) free(blocks[i]);
		}
	EOF
	cc tidy.c -o tidy
	run -1 "$LTTCTF" report growth --fail-if 'growing_bytes > 1MiB' --keep-trace trace -- ./tidy
	assert_contains "$output" 'growing_bytes may be more: a process freed most of its memory before it exited'
	run -0 "$LTTCTF" report growth --fail-if 'growing_bytes > 4MiB' trace
}
