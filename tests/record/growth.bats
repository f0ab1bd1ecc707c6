#!/usr/bin/env bats
# Many stacks and many kinds of event cost no more than they must.
# shellcheck disable=SC2016,SC2154 # The dollar signs are jq's, and bats sets $stderr.

load ../session/session

STACKS=$BUILD/tests/record/many-stacks
KINDS=$BUILD/tests/record/many-kinds

# assert_has_its_stacks DIRECTORY: each stack that an event uses is there once, and no other is.
assert_has_its_stacks() {
	babeltrace2 "$1" >events
	diff <(grep -oP 'lttctf:stack: .*\{ id = \K[0-9]+' events | sort -n) \
		<(grep -oP ' stack = \K[0-9]+' events | sort -nu)
}

@test "a chunk carries the stacks that it uses, and no others" {
	record --stacks -e libc:malloc --buffer-size 16K --rotate-size 16K -- "$STACKS" 0+2000 0+2000 5+2
	chunks=(trace/*)
	((${#chunks[@]} >= 3))
	for chunk in "${chunks[@]}"; do assert_has_its_stacks "$chunk"; done
	assert_equal "$("$LTTCTF" report memory --json trace | jq '[.sites[] | select(.stack[0].function // "" | startswith("go_")) | .allocations] | add')" 4002
}

@test "a snapshot carries only the stacks of the events that were not overwritten" {
	begin --flight --buffer-size 8K -e libc:malloc --stacks
	"$LTTCTF" run -- "$STACKS" 0+2000
	ctl snapshot -o shot
	assert_has_its_stacks shot
	(($(count lttctf:stack) > 50 && $(count lttctf:stack) < 500))
}

@test "a stack that is stored late still names the plugin that was loaded then" {
	echo 'void *malloc(unsigned long); void first(void) { malloc(777); } void run(void) { first(); }' |
		cc -g -fno-builtin -shared -fPIC -x c -o first.so -
	echo 'void run(void) {}' | cc -shared -fPIC -x c -o idle.so -
	# The daemon reads the whole journal while the plugin's event is still far back in the buffer.
	start_recording --stacks -e libc:malloc --rotate-size 300K -- \
		"$STACKS" wait 0+9000 0+9000 0+9000 0+9000 ./first.so ./idle.so
	finish_with_stopped_daemon
	assert_equal "$("$LTTCTF" report leaks --json trace | jq -r '.leaks[] | select(.bytes == 777) | .stack[0].function')" first
}

@test "metadata that keeps growing is sent about twice, not once for each packet" {
	"$LTTCTF" record --pipe 'cat >sent' --buffer-size 8K -e 'kind:*' -- "$KINDS" 4000
	"$LTTCTF" receive -o trace <sent
	(($(wc -c <sent) < 5 * $(cat trace/*/metadata | wc -c)))
	read_trace
	assert_equal "$(count kind:k)" 8000
	assert_equal "$(find trace -name '.metadata*')" ''
}

@test "metadata is always sent whole, ahead of its packets, as the first receivers need it" {
	"$LTTCTF" record --pipe 'cat >sent' --buffer-size 8K -e 'kind:*' -- sh -c '"$0" 900 & "$0" 900; wait' "$KINDS"
	python3 - <<-'END'
		import struct
		data, sizes, serial = open("sent", "rb").read(), {}, 0
		while data:
		    version, kind, size, found, trace, number = struct.unpack_from("=7xBIIQQQ", data)
		    body, data = data[56 : 56 + size], data[56 + size :]
		    assert version == 1 and found == serial and kind <= 7
		    serial += 1
		    if kind == 1:
		        sizes[trace] = len(body.split(b"\0", 2)[2])
		    assert kind != 2 or number <= sizes[trace]
		assert kind == 5 and max(sizes.values()) > 200000
	END
}

@test "large metadata and its events arrive while the program is still running" {
	ctl create main -e 'kind:*' --pipe "'$LTTCTF' receive -o trace"
	ctl start
	mkfifo hold
	"$KINDS" 900 wait <hold 3>&- &
	exec {writer}>hold
	eventually sh -c '[ "$("$0" print -e "kind:*" trace | grep -c "kind:k899")" -gt 0 ]' "$LTTCTF"
	exec {writer}>&-
	wait $!
}

@test "metadata that keeps growing is written about twice, not once for each packet" {
	begin --buffer-size 8K --on-full wait -e 'kind:*'
	"$KINDS" 4000
	ctl stop
	written=$(awk '$1 == "wchar:" { print $2 }' "/proc/$(status_of .daemon_pid)/io") || skip 'the kernel does not count I/O'
	((written < 5 * $(cat trace/*/metadata | wc -c)))
	read_trace
	assert_equal "$(count kind:k)" 8000
	assert_equal "$(find trace -name '.metadata*')" ''
}

@test "the reader's work is linear in the kinds of event" {
	need_command valgrind
	for kinds in 500 4000; do
		record --stacks -e 'kind:*' -- "$KINDS" "$kinds"
		valgrind --tool=callgrind --callgrind-out-file=counts "$LTTCTF" report latency trace >/dev/null
		work[kinds]=$(awk '$1 == "summary:" { print $2 }' counts)
	done
	((work[4000] < 10 * work[500]))
}

@test "a trace of 50,000 kinds of span can be read" {
	record --stacks -e 'kind:*' -- "$KINDS" 50000
	assert_equal "$("$LTTCTF" report latency --json trace | jq '.spans | length')" 50000
}
