#!/usr/bin/env bats
# The stacks of samples, and the names of their frames.
# shellcheck disable=SC2154 # bats sets $output.

load cpu

need_x86_64() {
	[[ $(uname -m) == x86_64 ]] || skip "this is for x86-64"
}

# Of the samples, since a virtual machine's stolen time counts as processor time and gives none.
share_of() {
	query "100 * ([.functions[] | select(.name == \"$1\").total_ns] | add // 0) /
		(.totals.time_ns - .totals.unsampled_ns) | round"
}

@test "stacks are complete through a signal handler, the PLT and the vDSO, however the program is linked" {
	need_x86_64
	for flags in -O0 '-O2 -fomit-frame-pointer -Wl,-z,lazy' '-O2 -static'; do
		# shellcheck disable=SC2086 # They are separate flags.
		compile spin spin.c $flags
		report cpu -- ./spin signal
		assert_between "$(share_of on_signal)" 70 100
		assert_between "$(reaching_main on_signal)" 98 100
		assert_between "$(query '.totals | 100 * .incomplete_samples / .samples | floor')" 0 10
	done
}

@test "the samples of a stripped function make one row, named by where it starts" {
	compile spin spin.c -O2
	start=$(nm spin | sed -n 's/^0*\(.*\) T heavy$/\1/p')
	strip spin
	report cpu -- ./spin
	assert_between "$(share_of "spin+0x$start")" 50 90
}

@test "a stripped Go program has names, lines and the caller of a leaf" {
	need_x86_64
	need_command go
	GOCACHE=$PWD/cache CGO_ENABLED=0 go build -ldflags='-s -w' -o spin "$INPUTS/spin.go"
	report cpu --keep-trace trace -- ./spin
	assert_equal "$(busiest_in 'main.(*counter).add')" \
		'main.(*counter).add < main.work < main.main < runtime.main < runtime.goexit'
	assert_query '.stacks[0] | "\(.truncated) \(.stack[1] | place)"' "false $(line spin.go call)"
	run -0 "$LTTCTF" report cpu trace
	assert_contains "$output" ' main.(*counter).add spin.go:'
}

@test "generated code gets the name that is written at the exit, and keeps it without the map" {
	need_x86_64
	compile spin spin.c -O2
	record -e @cpu -- ./spin generate
	rm "$output"
	"$LTTCTF" convert trace -e cpu:sample -o copy
	for trace in trace copy; do
		report cpu "$trace"
		assert_equal "$(busiest_in 'JS:*loop (a.js:1)')" 'JS:*loop (a.js:1) < generate < main'
	done
	read_trace
}

@test "node's functions have names, and stacks that reach main" {
	need_x86_64
	need_command node
	report cpu -- node --perf-basic-prof -e 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
		while (process.cpuUsage().user < 600000) fib(20); console.log(process.pid)'
	rm -f "/tmp/perf-$output.map"
	assert_query '[.stacks[] | select(.stack[0].function // "" | contains("fib"))][0].truncated' false
}

# In a mount namespace, another build hides ./spin. It stays alive until descriptor 5 is closed.
record_hidden_program() {
	unshare -rm mount --bind spin spin 2>/dev/null || skip "cannot mount in a namespace"
	mkfifo input
	exec 5<>input
	unshare -rm sh -c 'mount --bind other spin && exec ./spin stay' <input >rounds 3>&- 5>&- &
	hidden=$!
	eventually grep -qs 0 rounds
	"$LTTCTF" record -o trace -e @cpu --frequency 999 -p "$hidden" 2>messages 3>&- 5>&- &
	eventually grep -qs recording messages
	echo >&5
	eventually grep -q 1 rounds
	kill $!
	wait $!
}

@test "names in another mount namespace come from the process's own file, and never from ours" {
	for id in sha1 none; do
		compile spin spin.c -O2 -Wl,--build-id=$id
		compile other spin.c -O2 -Wl,--build-id=$id -DHEAVY=inner
		record_hidden_program
		report cpu trace
		assert_equal "$(busiest_in inner)" 'inner < main'
		assert_query '.stacks[0] | .stack[0] | place' "$(line spin.c heavy)"
		exec 5>&-
		wait "$hidden"
		report cpu trace
		assert_query '[.functions[].name | select(. == "heavy" or . == "inner")] | length' 0
		assert_contains "$(query '.warnings[]')" 'so its frames have no names'
		rm -r trace input rounds messages
	done
}
