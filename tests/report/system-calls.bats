#!/usr/bin/env bats
# The reports on system calls, alone and together with libc's events.
# shellcheck disable=SC2016,SC2030,SC2031 # jq has variables too, and bats sets $output.

load report

BOTH='*,@syscalls'
IO=$BATS_FILE_TMPDIR/io
DIRECT=$BATS_FILE_TMPDIR/direct

setup_file() {
	compile "$IO" io.c
	compile "$IO-static" io.c -static
	compile "$DIRECT" direct.c -w
	compile "$DIRECT-static" direct.c -w -static 2>/dev/null
}

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "system calls are recorded only on x86-64"
	enter_test_folder
	HERE=$(pwd -P)
}

# report_on KIND PATTERNS COMMAND...: records into ./trace from an empty folder ./run, and reports.
report_on() {
	local status=0

	rm -rf run trace
	mkdir run
	(cd run && "$LTTCTF" record -o ../trace -e "$2" --stacks -- "${@:3}" >../out 2>../log) || status=$?
	! grep -q 'ptrace failed' log || skip 'cannot use ptrace'
	((status != 77)) || skip 'the kernel lacks io_uring or /proc/PID/syscall'
	((status == 0)) || fail "$(<log)"
	report "$1" trace
}

# The files under ./run, and the pipes.
own_files() {
	query ".files[] | select(.path | startswith(\"$HERE/run/\") or . == \"(pipe)\") |
		\"\\(.path | ltrimstr(\"$HERE/run/\")) \\(.opens) \\(.failures) \\(.read_bytes) \\(.written_bytes)\"" |
		sort | paste -sd '|'
}

# The same from what strace wrote to ./strace.*, for the files that it saw opened.
files_by_strace() {
	cat strace.* | awk -v here="$HERE/run/" '
		/^openat\(.* = [0-9]+</ { split($NF, parts, /[<>]/); opens[parts[2]]++ }
		/^p?(read|write)v?(64)?\(/ && $NF ~ /^[0-9]+$/ {
			split($1, parts, /[<>]/)
			if ($1 ~ /^p?read/) read[parts[2]] += $NF; else written[parts[2]] += $NF
		}
		END {
			for (path in opens)
				if (index(path, here) == 1)
					printf "%s %d %d %d\n", path, opens[path], read[path], written[path]
		}' | sort
}

IO_FILES='(pipe) 1 0 1 1|below 1 0 0 0|below/buffered 1 0 0 11|below/relative 1 0 0 9|copy 1 0 0 60|data 1 0 60 123|inherited 1 0 0 77|missing 0 4 0 0|secret 1 0 0 5|successor 1 0 0 3|unseen 1 0 0 2'

@test "bytes follow a descriptor through dup, fork and exec, and count once" {
	for patterns in @syscalls "$BOTH" @syscalls,@files @syscalls,@process; do
		report_on files "$patterns" "$IO"
		assert_equal "$patterns $(own_files)" "$patterns $IO_FILES"
		assert_query '.failures[] | select(.path | endswith("/missing")) | "\(.count) \(.error) \(at)"' \
			"4 ENOENT $(line io.c missing)"
		assert_lacks "$(query '.notes[]')" 'not chosen'
	done
}

@test "each call counts once, whichever of its events a report is given" {
	calls='.files[] | select(.path | endswith("/run/data")) | "\(.calls) \(.written_bytes)"'
	report_on files @files "$IO"
	assert_query "$calls" '8 123'
	report_on files "$BOTH" "$IO"
	for patterns in '*' 'libc:*' @syscalls; do
		report files trace -e "$patterns"
		assert_query "$calls" '8 123'
	done
	report files trace --filter 'count == 20'
	assert_query "$calls" '1 20'
	report files trace --begin "$(time_of -e libc:close_end)"
	assert_query "$calls" '5 23'
	# A call's time includes that of its system call.
	report files trace -e libc:sendfile
	assert_query .totals.time_ns "$("$LTTCTF" export trace --format jsonl -e libc:sendfile -o /dev/stdout | jq '.duration_ns // empty')"
}

@test "files agrees with strace on a shell's pipeline and on sqlite3" {
	need_command strace
	need_command sqlite3
	script='seq 5000 >numbers; exec 7>log; sort -r numbers | tee sorted >&7; sed s/1/2/ <sorted >>log
		sqlite3 db "create table t as select value from generate_series(1, 900)"'
	mkdir run
	(cd run && strace -ff -y -s 0 -o ../strace sh -c "$script") || skip 'strace does not work here'
	assert_contains "$(files_by_strace)" '/db-journal 1 '
	for patterns in @syscalls "$BOTH"; do
		report_on files "$patterns" sh -c "$script"
		assert_equal "$(query '.files[] | select(.opens > 0) | "\(.path) \(.opens) \(.read_bytes) \(.written_bytes)"' |
			grep "^$HERE/run/" | sort)" "$(files_by_strace)"
	done
}

assert_peers() {
	read -r open shut datagrams <<<"$1"
	assert_rows '.peers[] | select(.peer) | "\(.name) \(.connections) \(.failures) \(.received_bytes) \(.sent_bytes)"' \
		"tcp 127.0.0.1:$open 3 0 120 900" "tcp from $2 to 127.0.0.1:$open 3 0 900 120" \
		"tcp 127.0.0.1:$shut 0 1 0 0" "udp 127.0.0.1:$datagrams 0 0 0 17" \
		"udp from 127.0.0.1 to 127.0.0.1:$datagrams 0 0 17 0"
}

@test "net gives the same peers, bytes and calls from either kind of event" {
	report_on net @files,@net "$IO" net
	calls=$(query .totals.calls)
	for patterns in @syscalls "$BOTH" @syscalls,@net; do
		report_on net "$patterns" "$IO" net
		assert_peers "$(<out)" 127.0.0.1
		assert_query '"\(.totals.calls) \([.replies[].replies] | max)"' "$calls 3"
	done
}

@test "what libc's events cannot see is counted beside them" {
	for patterns in @syscalls "$BOTH"; do
		report_on files "$patterns" "$DIRECT"
		assert_equal "$(own_files)" 'absent 0 2 0 0|buffered 1 0 0 4|direct 1 0 0 8|library.so 0 1 0 0'
		assert_query '[.files[] | select(.path == "/etc/passwd" or .path == "/etc/hosts") | .read_bytes > 0]
			| join(" ")' 'true true'
		report summary trace
		assert_rows '.failures[] | select(.error == "EBADF") | "\(.call) \(.count)"' 'dup2 1' 'write 1'
		assert_query '[.processes[].end] | join(", ")' 'exit 0, exit 7'
		assert_query '[.waits[] | select(.call | test("^wait|^exit")) | .calls] | add' 1
	done
}

@test "a failure counts once when a filter has recorded only the ends" {
	record -e "$BOTH" --filter 'errno == EBADF' -- "$DIRECT"
	assert_equal "$("$LTTCTF" print trace | grep -c 'dup2(')" 2
	report summary trace
	assert_rows '.failures[] | "\(.call) \(.count)"' 'dup2 1' 'write 1'
	record -e "$BOTH" --filter 'errno == ENOENT' -- "$IO"
	report summary trace
	assert_query '[.failures[] | select(.call | startswith("open")) | .count] | add' 4
}

# Sets $cause to the largest cause of the whole run, and what its holder did.
explain() {
	report_on why "$@"
	cause=$(query '.program.causes | map(select(.kind != "other"))[0] |
		"\(.kind) \(.name) \(.time_ns >= 250000000) \(.causes // [] | map(select(.kind != "other"))[0].kind)"')
}

@test "a futex wait has its stack and its waker, and counts once under a mutex" {
	explain @syscalls "$DIRECT" futex
	assert_equal "$cause $(query '.program.causes[0] | at')" "lock word true sleep $(line direct.c futex)"
	explain @syscalls "$DIRECT" join
	assert_equal "$cause" 'child direct true sleep'
	for patterns in @syscalls "$BOTH"; do
		explain "$patterns" "$DIRECT" contend
		assert_equal "$cause" 'lock shared_lock true sleep'
		report summary trace
		assert_query '[.waits[] | select(at == "'"$(line direct.c contend)"'")] | length' 1
	done
}

@test "a futex wait that a signal interrupts has its waker for all of the time" {
	for program in "$DIRECT" "$DIRECT-static"; do
		report_on why @syscalls "$program" interrupted
		assert_query '.program.causes | map(select(.name == "word").causes[]? |
			select(.kind == "sleep").time_ns) | add >= 250000000' true
		report summary trace
		assert_query '[.failures[] | select(.call == "futex")] | length' 0
	done
}

@test "a static program's files and peers are the same" {
	report_on files @syscalls "$IO-static"
	assert_equal "$(own_files)" "$IO_FILES"
	report_on net @syscalls "$IO-static" net
	assert_peers "$(<out)" 127.0.0.1
}

@test "an unlock keeps its place before the wait that it ends" {
	report_on locks "$BOTH" "$DIRECT" contend
	assert_equal "$("$LTTCTF" print --json trace -e libc:pthread_mutex_unlock,syscall:futex_begin |
		jq -r 'select(.fields.mutex or .fields.futex_op == 129) | .name' | tail -n 2 | paste -sd ' ')" \
		'libc:pthread_mutex_unlock syscall:futex_begin'
	assert_query '.holders[0] | at' "$(line direct.c hold)"
}

@test "a wait for io_uring is a wait" {
	explain @syscalls "$DIRECT" ring
	assert_equal "$cause" 'sleep io_uring_enter true null'
	report summary trace
	assert_query '[.waits[0].call, (.failures[].call | select(startswith("io_")))] | join(" ")' io_uring_enter
}
