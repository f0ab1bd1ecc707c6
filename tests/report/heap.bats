#!/usr/bin/env bats
# report leaks and report memory.
# shellcheck disable=SC2154 # bats sets $stderr.

load report

ROW='"\(.bytes) \(.blocks) \(at)"'

@test "leaks names each planted line with its exact bytes and blocks, the worst first" {
	compile heap heap.c
	report leaks -- ./heap leak
	assert_query ".leaks[] | $ROW" "300000 1 $(line heap.c realloc)
50000 500 $(line heap.c xmalloc)
612 36 $(line heap.c strdup)
77 1 $(line heap.c calloc)
9 1 $(line heap.c aligned)
3 1 $(line heap.c unresized)"
	assert_query '[.totals.runtime_blocks, .partial] | @tsv' $'1\tfalse'
	assert_equal "$output" 'done'
	assert_equal "$stderr" ''
}

@test "the text shows a leak with its units and its stack" {
	compile heap heap.c
	run -0 "$LTTCTF" report leaks --no-scan -- ./heap leak
	assert_contains "$output" 'Never freed: 342.5 KiB in 540 blocks.'
	assert_contains "$output" " 48.8 KiB     500  xmalloc $(line heap.c xmalloc) < leak $(line heap.c many) < main $(line heap.c main)"$'\n'
}

@test "calls that share their source lines are one leak, and each process counts once" {
	compile heap heap.c
	report leaks -- sh -c './heap unrolled; ./heap unrolled; :'
	assert_query '.leaks[] | select(at) | "\(.bytes) \(.blocks) \(.processes) \(at)"' \
		"600 6 2 $(line heap.c unrolled)
240 2 2 $(line heap.c single)"
}

@test "a trace without frees gets a note, unless the report chose the events itself" {
	local doubts='[.notes[] | select(contains("no call of free"))] | length'

	compile heap heap.c
	record -e libc:malloc -- ./heap peak
	report leaks trace
	assert_query "$doubts" 1
	report leaks -- ./heap unrolled
	assert_query "$doubts" 0
	rm -r trace
	record -e @memory -- ./heap peak
	report memory trace
	assert_query "$doubts" 0
}

in_use() {
	valgrind "$@" 2>&1 >/dev/null | tr -d , | sed -nE 's/.*in use at exit: ([0-9]+) bytes in ([0-9]+) .*/\1 \2/p'
}

@test "leaks agrees with valgrind's blocks in use at exit, with and without libc's own" {
	need_command valgrind
	compile heap heap.c
	compile shapes shapes.cpp
	for program in './heap leak' ./shapes; do
		# shellcheck disable=SC2086 # A program and its argument.
		set -- $program
		report leaks -- "$@"
		assert_query '.totals | "\(.bytes) \(.blocks)"' "$(in_use "$@")"
		assert_query '.totals | "\(.bytes + .runtime_bytes) \(.blocks + .runtime_blocks)"' \
			"$(in_use --run-libc-freeres=no --run-cxx-freeres=no "$@")"
	done
}

TOTALS='.totals | "\(.bytes) \(.blocks)"'

# assert_only_given_blocks_leak: of ./program, which was built from libc-heap.c.
assert_only_given_blocks_leak() {
	local way

	for way in release remnants; do
		report leaks -- ./program "$way"
		assert_query "$TOTALS" '0 0'
		assert_query '.totals.runtime_blocks > 10' true
	done
	need_command valgrind
	compile usual libc-heap.c -O2 -w
	report leaks -- ./program leak
	assert_query "$TOTALS" "$(in_use ./usual leak)"
}

@test "what libc and the loader keep is no leak, and what they give out is, as valgrind finds" {
	compile program libc-heap.c -O2 -w
	assert_only_given_blocks_leak
}

# Copies libc and the loader here without their debug data. $stripped links a program to them.
strip_libc() {
	local loader library

	loader=$(readelf -l program | sed -n 's/.*interpreter: \(.*\)]/\1/p')
	for library in "$loader" "$(cc -print-file-name=libc.so.6)"; do
		objcopy -S -R .gnu_debuglink -R .gnu_debugdata "$library" "${library##*/}"
		# Another build id, for which no debug file is found.
		objcopy --dump-section .note.gnu.build-id=id "${library##*/}"
		printf XXXX | dd of=id bs=1 seek=16 conv=notrunc status=none
		objcopy --update-section .note.gnu.build-id=id "${library##*/}"
	done
	stripped=-Wl,-rpath,$PWD,--dynamic-linker,$PWD/${loader##*/}
}

@test "that holds without the debug data of libc and the loader" {
	compile program libc-heap.c -O2 -w
	strip_libc
	compile program libc-heap.c -O2 -w "$stripped"
	assert_only_given_blocks_leak
	assert_query '[.runtime[].stack[0] | select(.module | test("/(libc|ld-)"))] |
		any(.function == null) and all(.file == null)' true
}

@test "a callback that ends in a tail call leaks as much as one that keeps its frame" {
	local call expected linking

	compile framed callbacks.c -O2 -w -fno-optimize-sibling-calls
	compile program callbacks.c -O2 -w
	cp program usual
	strip_libc
	compile program callbacks.c -O2 -w "$stripped"
	for call in malloc strdup regcomp fopen tzset; do
		CALL=$call report leaks -- ./framed
		expected=$(query "$TOTALS")
		[[ $call != malloc ]] || assert_equal "$expected" '1000 10'
		[[ $call != tzset ]] || assert_equal "$expected" '0 0'
		for linking in usual program; do
			CALL=$call report leaks -- "./$linking"
			assert_query "$TOTALS" "$expected"
		done
	done
}

@test "so does a library's constructor or destructor, which the loader calls" {
	[[ $(uname -m) == x86_64 ]] || skip "the program is written for x86-64"
	echo '#include <cstdlib>
		[[gnu::constructor]] static void first() { malloc(100); }
		[[gnu::constructor]] static void second() { operator new(20); }
		[[gnu::destructor]] static void last() { malloc(3); }' |
		c++ -x c++ - -O2 -w -fno-builtin -fno-allocation-dce -shared -fPIC -o libtail.so
	echo 'int main(void) { return 0; }' |
		cc -x c - -o program -Wl,--no-as-needed -L. -ltail "-Wl,-rpath,$PWD"
	report leaks -- ./program
	assert_query "$TOTALS" '123 3'
}

@test "a report that cannot tell libc's blocks from the program's says so" {
	compile program libc-heap.c -w
	report leaks --stack-depth 1 -- ./program release
	assert_contains "$(query '.notes[]')" 'may be what libc keeps'
}

@test "the totals of common programs are valgrind's" {
	local command

	need_command valgrind
	export LC_ALL=C.UTF-8
	for command in 'ls -l /etc/passwd' date 'grep -E r+ /etc/passwd' 'sed s/a/b/ /etc/passwd'; do
		# shellcheck disable=SC2086 # A program and its arguments.
		set -- $command
		report leaks -- "$@"
		assert_query "$TOTALS" "$(in_use "$@")"
	done
}

@test "new has the size that was asked for, also in a library that is loaded later" {
	local binding sizes=(0 0 1 100 101 102 103 256 4096)

	for binding in lazy now; do
		compile program new-sizes.cpp -std=c++17 "-Wl,-z,$binding"
		report leaks -- ./program
		assert_rows '.leaks[].bytes' "${sizes[@]}"
		# The allocator is still asked for as much as it would be untraced.
		assert_equal "$output" "$(./program)"
	done
	compile library.so new-sizes.cpp -std=c++17 -shared -fPIC
	compile loader loader.c
	report leaks -- ./loader ./library.so leak
	assert_rows '.leaks[] | select(at // "" | startswith("new-sizes.cpp")).bytes' "${sizes[@]}"
}

@test "a child of vfork allocates and frees on its parent's heap" {
	compile heap heap.c
	report leaks -- ./heap share
	assert_query ".leaks[] | $ROW" "44 1 $(line heap.c vforked)"
	assert_query '.notes | length' 0
	END_QUIETLY=1 report leaks -- ./heap share
	assert_rows '.leaks[].bytes' 44 520
	END_QUIETLY=1 record -e @memory -- ./heap share
	report leaks trace
	assert_contains "$(query '.notes[]')" "1 block was freed by a child of vfork after its parent's last event"
}

@test "blocks that other threads move and free are not leaks" {
	compile heap heap.c
	MALLOC_ARENA_MAX=1 report leaks -- ./heap threads
	assert_query ".leaks[] | $ROW" "39 3 $(line heap.c thread)
13 1 $(line heap.c thread)"
	assert_query '.notes | map(select(contains("not in the trace"))) | length' 0
}

@test "a block is counted once across forks, and not at all if an exec drops it" {
	compile heap heap.c
	report leaks -- ./heap family
	assert_query ".leaks[] | $ROW + \" \(.processes)\"" "666 2 $(line heap.c child) 2
111 1 $(line heap.c parent) 1"
}

@test "memory gives the peak, who held it then, and the busiest site" {
	compile heap heap.c
	report memory -- ./heap peak
	assert_query '.totals | "\(.peak_bytes) \(.peak_blocks) \(.allocations)"' '100000 11 789'
	assert_query ".peak[] | $ROW" "90000 1 $(line heap.c large)
10000 10 $(line heap.c small)"
	assert_query '.sites[0] | "\(.allocations) \(.bytes) \(at)"' "777 6216 $(line heap.c busy)"
}

@test "a time range has the blocks made in it that outlive it" {
	compile heap heap.c
	record --stacks -e @memory -- ./heap churn 5
	middle=$(time_of -e libc:malloc --filter 'size == 16')
	report leaks trace --begin "$middle"
	assert_query ".leaks[] | $ROW" "2 1 $(line heap.c late)"
	report leaks trace --end "$middle"
	assert_rows '.leaks[].bytes' 1 16
	report memory trace --begin "$middle"
	assert_query .totals.peak_bytes 17
}

@test "a filter chooses allocations without hiding their frees" {
	compile heap heap.c
	report leaks --filter 'size >= 100' -- ./heap leak
	assert_rows '.leaks[].bytes' 300000 50000
}

@test "the chunks of one image are one process, and without an image_id they are not" {
	compile heap heap.c
	record --stacks -e @memory --rotate-size 200K -- ./heap churn 50000
	chunks=(trace/*)
	((${#chunks[@]} > 3))
	report leaks trace
	assert_query ".leaks[] | $ROW" "2 1 $(line heap.c late)
1 1 $(line heap.c early)"
	assert_query '.notes | map(select(contains("--scan") | not)) | length' 0
	report leaks "${chunks[@]:1}"
	assert_query ".leaks[] | $ROW" "2 1 $(line heap.c late)"
	sed -i '/image_id = /d' trace/*/*/metadata
	report summary trace
	assert_query .totals.processes ${#chunks[@]}
}

@test "a flight recording is called partial, and keeps its stacks" {
	compile heap heap.c
	record --flight --buffer-size 16k --stacks -e @memory -- ./heap churn 20000
	report leaks trace
	assert_query ".leaks[] | $ROW" "2 1 $(line heap.c late)"
	assert_query '"\(.partial) \(.overwritten)"' "true $("$LTTCTF" check --json trace | jq .overwritten)"
	assert_contains "$stderr" 'this is partial'
	run -0 "$LTTCTF" report leaks trace
	assert_matches "${lines[0]}" '^Warning: this is partial: [0-9,]+ events were overwritten'
}

@test "without stacks the totals are right, and the report says how to get them" {
	compile heap heap.c
	record -e @memory -- ./heap churn 3
	run -0 "$LTTCTF" report leaks trace
	assert_contains "$output" '3 B in 2 blocks'
	assert_contains "$output" 'record with --stacks'
}
