#!/usr/bin/env bats
# Descriptors whose opening is not in the trace, or is in another process's.
# shellcheck disable=SC2154 # bats sets $output.

load report

WRITTEN='.files[] | select(.written_bytes > 0) | "\(.path) \(.written_bytes)"'

setup() {
	enter_test_folder
	compile held held.c
	mkdir below
	HERE=$(pwd -P)
	# The tests may run in a container.
	[[ $BATS_TEST_DESCRIPTION == *filter* ]] || export LTTCTF_TRUST_SECCOMP=1
}

teardown() {
	[[ -z ${SERVER:-} ]] || kill "$SERVER"
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# serve OPTION...: starts the program, and only after its first round a session.
serve() {
	mkfifo in out
	"$LTTCTF" run -- ./held serve <in >out 3>&- &
	SERVER=$!
	exec {INPUT}>in {ANSWERS}<out
	round once
	"$LTTCTF" create main -o trace -e @files,@net "$@"
	"$LTTCTF" start
}

round() {
	echo "$1" >&"$INPUT"
	read -r PORT <&"$ANSWERS"
}

# assert_named TRACE: all of it has the right names, and no others.
assert_named() {
	report files "$1"
	assert_rows '.files[].path | select(endswith("/in") | not)' \
		"$HERE/first" "$HERE/out" "$HERE/below/absent" '(eventfd)'
	report net "$1"
	assert_rows '.peers[].name' "tcp 127.0.0.1:$PORT" "tcp from 127.0.0.1 to 127.0.0.1:$PORT"
}

@test "what was opened before a session has its path or peer, in each chunk" {
	serve
	for _ in 1 2; do
		round once
		round once
		chunk=$("$LTTCTF" rotate)
		assert_named "$chunk"
		assert_query '"\(.totals.sent_bytes) \(.totals.received_bytes)"' '10 10'
		assert_equal "$("$LTTCTF" print "$chunk" | grep -c lttctf:socket)" 2
	done
}

@test "a server's clients are known as such, if the kernel chose its port" {
	ANY_PORT=1 serve
	round once
	assert_named "$("$LTTCTF" rotate)"
}

@test "a cut copy gives a peer one row, though another session has changed the rules" {
	serve
	round once
	round once
	"$LTTCTF" create other -o other -e @locks
	"$LTTCTF" start other
	round once
	"$LTTCTF" destroy main
	"$LTTCTF" convert trace -o later --begin $(($(time_of -e libc:access) + 1))
	report net later
	assert_rows '.peers[].name' "tcp 127.0.0.1:$PORT" "tcp from 127.0.0.1 to 127.0.0.1:$PORT"
	assert_query .totals.sent_bytes 10
}

@test "a flight recorder that has wrapped still names every descriptor" {
	serve --flight --buffer-size 64K
	round flood
	snapshot=$("$LTTCTF" snapshot)
	assert_named "$snapshot"
	(($(query .overwritten) > 10000))
}

@test "calls that come before their descriptor's description are put under its name" {
	serve --flight --buffer-size 64K
	round flood
	"$LTTCTF" convert "$("$LTTCTF" snapshot)" -o trace/whole
	first=$(time_of --filter 'count == 3' -e libc:write)
	"$LTTCTF" convert trace/whole -o later --begin "$((first + 1))"
	assert_matches "$("$LTTCTF" print later | grep -m 1 -E 'count=3|/first')" 'count=3'
	report files later
	assert_query '[.files[].path | select(startswith("(descriptor"))] | length' 0
}

@test "a number that was reused while the session was stopped gets its new path" {
	serve
	round once
	"$LTTCTF" stop
	round reopen
	"$LTTCTF" start
	round once
	round once
	"$LTTCTF" destroy
	report files trace
	assert_rows "$WRITTEN"' | select(test("first|second"))' "$HERE/first 3" "$HERE/second 6"
}

@test "the redirections of posix_spawn and popen are followed" {
	record -- "$HERE/held" spawn
	report files trace
	assert_rows "$WRITTEN" "$HERE/below/opened 100" "$HERE/copied 20" "$HERE/parents 3" '(pipe) 5'
	assert_query .notes '[]'

	sed -i 's/"lttctf:file"/"lttctf:else"/' trace/*/metadata
	report files trace
	assert_contains "$(query '.notes[]')" 'wrong where posix_spawn'
}

@test "a descriptor that came over a socket has its path" {
	report files -- ./held pass
	assert_rows "$WRITTEN" "$HERE/earlier 1" "$HERE/passed 40"
}

@test "a file keeps the name that it was opened by, through fork and exec" {
	ln -s below link
	report files -- sh -c '/bin/echo one >link/out; (echo two; exec /bin/echo three) >>link/out'
	assert_rows "$WRITTEN" "$HERE/link/out 14"
}

@test "a child's standard descriptors get the note too, if its parent never used them" {
	record -- ./held popen
	sed -i 's/"lttctf:file"/"lttctf:else"/' trace/*/metadata
	report files trace
	assert_contains "$(query '.notes[]')" 'wrong where posix_spawn'
}

# forbid NAME...: sets CALLS to the numbers of these system calls.
forbid() {
	[[ -x sandboxed ]] || compile sandboxed sandboxed.c
	mapfile -t CALLS < <(printf 'SYS_%s\n' "$@" | cc -E -P -imacros sys/syscall.h - | grep -xE '[0-9]+')
	assert_equal "${#CALLS[@]}" $#
	ulimit -c 0
}

@test "with nothing recorded, no filter can kill a program for the naming of descriptors" {
	forbid prctl fstat readlinkat getcwd getsockname getpeername getsockopt fcntl mmap futex
	"$LTTCTF" run -- ./sandboxed unseen "${CALLS[@]}"
}

@test "a program that installs a seccomp filter is not asked about its descriptors" {
	forbid prctl fstat readlinkat getsockname getpeername getsockopt fcntl
	record -- ./sandboxed seen "${CALLS[@]}"
	report files trace
	assert_matches "$(query "$WRITTEN")" '\(descriptor [0-9]+\) 3'
	assert_contains "$(query '.notes[]')" 'seccomp filter'

	rm -r trace
	forbid readlinkat
	record -- ./sandboxed vfork "${CALLS[@]}"
	report files trace
	assert_contains "$(query "$WRITTEN")" "$HERE/log 3"
}

@test "a filter that came unnoticed needs to allow only the calls that every filter must" {
	forbid getsockname getsockopt fcntl
	record -- ./sandboxed unseen "${CALLS[@]}"
	port=$output
	report files trace
	assert_contains "$(query "$WRITTEN")" "$HERE/log 3"
	report net trace
	assert_query '.peers[] | select(.sent_bytes == 5).name' "socket 127.0.0.1:$port"
	assert_contains "$(query '.notes[]')" LTTCTF_TRUST_SECCOMP

	LTTCTF_TRUST_SECCOMP=1 report net -- ./sandboxed unseen
	assert_query '.peers[] | select(.sent_bytes == 5).name' "tcp 127.0.0.1:$output"
}

# In KiB.
memory_for() {
	record -e @files,@process -- ./held "$@"
	/usr/bin/time -o used -f %M "$LTTCTF" report files trace >/dev/null
	cat used
}

@test "a report's memory does not grow with forks times descriptors" {
	local how

	need_command /usr/bin/time
	ulimit -n 4200 || skip "the limit of descriptors is too low"
	for how in leave exec; do
		(($(memory_for 4000 "$how") < $(memory_for 4 "$how") + 4096))
	done
}
