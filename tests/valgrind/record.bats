#!/usr/bin/env bats
# Recordings with the command, the daemon and the program all under valgrind.
# shellcheck disable=SC2154 # bats sets $stderr.

load ../record/record

# under_valgrind STATUS ARG...: sets $reports to all that valgrind said.
under_valgrind() {
	local checker

	read -ra checker <<<"${LTTCTF_CHECKER:?run make check-valgrind}"
	rm -rf logs
	mkdir logs
	# Without the synonym, valgrind would replace the shim's malloc as well as libc's.
	run --separate-stderr "${checker[@]}" --trace-children=yes --log-file="$PWD/logs/%p.%n" \
		--soname-synonyms=somalloc=nouserintercepts "$LTTCTF" "${@:2}"
	# valgrind 3.19 says in five lines that it lacks pidfd_open, which the daemon can do without.
	reports=$(sed '/WARNING: unhandled .* syscall: 434$/,+4d' logs/*)
	assert_equal "$status" "$1" || fail "$reports"
}

clean_run() {
	under_valgrind "$@"
	assert_equal "$reports" ''
}

clean_recording() {
	rm -rf trace
	clean_run "$1" record -o trace "${@:2}"
}

@test "a leak in the traced program is noticed" {
	# Not @memory: an address in a ring would count as a reference to the block.
	under_valgrind 99 record -o trace -e 'test:*' -- "$WORKLOAD" leak=4321
	assert_contains "$reports" '4,321 bytes in 1 blocks are definitely lost'
}

@test "threads, fork, exec and libc calls are recorded and read cleanly" {
	clean_recording 0 -- "$WORKLOAD" emit=1000 malloc=4321 text=500 kinds=600 each=100 together=3 \
		in-turn=3 fork=10 mark=file "exec=$WORKLOAD" writer=99 emit=5
	read_trace
	assert_equal "$(verified_events)" '1615 events, 0 skipped, up to 999'
	assert_equal "$(count 'libc:malloc.*size = 4321')" 1
	clean_run 0 check trace
	clean_run 0 print -e test:text trace
}

@test "losses are counted cleanly" {
	clean_recording 0 -e 'test:*,no:match' --buffer-size 4K --on-full discard --clock monotonic -- \
		"$WORKLOAD" emit=5000 text=2000
	assert_accounted 5001
}

@test "a flight recording with stacks is saved cleanly" {
	clean_recording 0 -e 'test:*' --flight --stacks --buffer-size 16K -- "$WORKLOAD" emit=2000
	assert_accounted 2000
}

@test "a damaged buffer file is read cleanly" {
	for step in scribble=1 scribble=2 wipe; do
		clean_recording 0 -e 'test:*' --flight -- "$WORKLOAD" emit=2000 text=100 "$step"
		assert_equal "$(checked .valid)" true
	done
}

@test "refusals are clean" {
	clean_recording 125 -e 'a,@nothing' -- true
	clean_recording 126 -- /
	touch file
	clean_run 125 record -o file/below -- true
}
