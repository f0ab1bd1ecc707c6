#!/usr/bin/env bats
# lttctf print: its lines, and how events are chosen.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and the dollar signs are the filter's.

load reader

# filtered EXPRESSION NUMBERS
filtered() {
	lttctf print trace --filter "$1"
	assert_equal "$1: $(values n trace --filter "$1")" "$1: $2"
}

bad_filter() {
	lttctf_status 2 print trace --filter "$1"
	assert_contains "$stderr" "$2"
}

on_terminal() {
	need_command script
	run -0 env TERM=xterm NO_COLOR= script -qec "$1" /dev/null
}

@test "a span is one line where it begins, with its result and duration" {
	scripted trace vpid=7 procname=app <<-'EOF'
		packet one 7
		1000 a:outer_begin x=1
		2000 a:inner_begin
		2612 a:inner_end ret=3
		1201000 a:outer_end ret=-1 errno=2
		1202000 a:outer_end ret=0 errno=0
		1203000 a:inner_begin
		packet two 8
		1500 a:point text=hi real=0.25
	EOF
	lttctf print trace
	assert_equal "$output" '00:00:00.000001000 app[7] a:outer(x=1) = -1 ENOENT (No such file or directory) <1.20 ms>
00:00:00.000001500 app[7/8] a:point(text="hi", real=0.25)
00:00:00.000002000 app[7] a:inner() = 3 <612 ns>
00:00:00.001202000 app[7] a:outer(...) = 0
00:00:00.001203000 app[7] a:inner() <unfinished>'
	lttctf print --json trace
	assert_equal "${#lines[@]}" 7
	assert_equal "${lines[0]}" '{"time_ns":1000,"name":"a:outer_begin","pid":7,"tid":7,"fields":{"x":1},"procname":"app"}'
}

@test "a span too long to hold back is shown in two lines" {
	awk 'BEGIN { print "packet one 1\n1 long_begin\n2000000001 long_end\npacket two 2"
		for (n = 0; n < 1000; n++) printf "%d e text=%010000dx\n", n + 2, n }' | scripted trace
	"$LTTCTF" print trace >events
	assert_contains "$(head -n 1 events)" 'long() <unfinished ...>'
	assert_contains "$(tail -n 1 events)" 'long(...) <2.00 s>'
	assert_equal "$(wc -l <events)" 1002
}

@test "a real program's flags and errors have their names" {
	record_status 1 -e @files -- cat /nonexistent
	lttctf print trace -e @files --filter 'errno != 0'
	assert_matches "$output" 'libc:open\(pathname="/nonexistent", flags=O_RDONLY, mode=0\) = -1 ENOENT \(No such'
}

@test "losses are shown where they fell, and no span is joined across one" {
	scripted trace <<-'EOF'
		packet one 1
		1 call_begin
		packet one 1 discarded=1200
		5 call_end
		packet one 1 seq=4
		9 e
	EOF
	lttctf print trace
	assert_equal "$(cut -d ' ' -f 3- <<<"$output")" 'call() <unfinished>
--- 1,200 events lost ---
call(...)
--- 2 packets missing ---
e()'
	lttctf print --json trace
	assert_contains "$stderr" '1,200 events were lost and 2 packets are missing'
	assert_equal "$(checked '[.valid, .events, .lost, .missing_packets]' trace)" '[true,3,1200,2]'
}

@test "--json says how many events a flight recorder overwrote" {
	record --flight --buffer-size 4k -e @files -- dd if=/dev/zero of=/dev/null bs=1 count=2000
	lttctf print --json trace
	assert_contains "${stderr//,/}" "lttctf: $(checked .overwritten trace) events were overwritten"
}

@test "a range that ends where events were lost shows the loss" {
	printf 'packet s 1\n0 e\n10 e\npacket s 1 discarded=500\n1000 e\npacket s 1 discarded=501\n2000 e\n' |
		scripted trace
	lttctf print trace --begin +10ns --end +900ns
	assert_equal "$output" $'00:00:00.000000010 [/1] e()\n00:00:00.000000900 [/1] --- 500 events lost ---'
	lttctf print trace --begin +20ns --end +900ns
	assert_equal "$output" '00:00:00.000000900 [/1] --- 500 events lost ---'
	lttctf print trace --end +10ns
	assert_lacks "$output" lost
	lttctf convert trace -o cut --end +900ns
	assert_equal "$(checked '[.valid, .events, .lost]' cut)" '[true,2,500]'
}

@test "losses between the files of a rotated stream count once" {
	local uuid=uuid=000102030405060708090a0b0c0d0e0f
	printf 'packet s 1\n1 e\npacket s 1 discarded=3\n2 e\n' | scripted trace/b $uuid
	printf 'packet s 1 seq=3 discarded=10\n3 e\n' | scripted trace/a $uuid
	assert_equal "$(checked '[.lost, .missing_packets]' trace)" '[10,1]'
	assert_equal "$(checked '[.lost, .missing_packets]' trace/a)" '[0,0]'
}

@test "foreign text cannot act on a terminal or break JSON" {
	scripted trace 'procname=\033[2J' <<<$'packet one 1\n1 e text=\'\\x1b[31m"\\n\\xff\\xc2\\x9b\\xc3\\xa9\''
	lttctf print trace
	assert_contains "$output" '\x1b[2J[/1] e(text="\x1b[31m\"\n\xff\xc2\x9bé")'
	lttctf print --json trace
	assert_contains "$output" '"text":"\u001b[31m\"\n\ufffd\u009bé"'
}

@test "traces of several machines are merged by time, and one given twice counts once" {
	printf 'packet s 1\n0 e n=1\n2000000000 e n=3\n' | scripted north hostname=north offset_s=100
	printf 'packet s 1\n0 e n=2\n' | scripted south hostname=south offset_s=101
	assert_equal "$(values n north south north/)" '1 2 3'
	lttctf print south north
	assert_equal "${lines[1]}" '00:01:41.000000000 south:[/1] e(n=2)'
}

@test "each directory must hold a trace, however the others are spelled" {
	numbered runs/one 1 2
	mkdir run
	ln -s . run/loop
	assert_equal "$(checked .events runs/one ./runs)" 2
	lttctf_status 1 check runs run
	assert_contains "$stderr" 'there is no trace in run:'
}

@test "colour is for a terminal, unless asked for" {
	numbered trace 1 1
	lttctf print trace
	assert_lacks "$output" $'\e'
	lttctf print trace --color always
	assert_contains "$output" $'\e[36me\e[0m'
	on_terminal "$LTTCTF print trace"
	assert_contains "$output" $'\e[36me\e[0m'
	on_terminal "NO_COLOR=1 $LTTCTF print trace"
	assert_lacks "$output" $'\e'
}

@test "long work shows progress on a terminal, and clears it" {
	need_command strace
	numbered trace 300 1
	# Each read is made to take 2 ms, so the work is long on any machine.
	on_terminal "strace -o /dev/null -e inject=pread64:delay_exit=2000 $LTTCTF check trace"
	assert_matches "$output" $'checking, [0-9]+% of [0-9.]+ KiB.*\e\\[K300  e'
}

@test "a closed pipe ends it quietly, and a full disk does not" {
	numbered trace 20 1000
	run -0 --separate-stderr bash -c 'set -o pipefail; "$0" print trace | head -n 1' "$LTTCTF"
	assert_equal "$stderr" ''
	run -1 --separate-stderr bash -c '"$0" print trace >/dev/full' "$LTTCTF"
	assert_contains "$stderr" 'No space left on device'
}

@test "--begin and --end take every form of time, and include both ends" {
	printf 'packet s 1\n0 e n=0\n1500000000 e n=1\n60000000000 e n=2\n' | scripted trace offset_s=1800000000
	assert_equal "$(values n trace --begin +1.5s)" '1 2'
	assert_equal "$(values n trace --begin +1501ms)" 2
	assert_equal "$(values n trace --end 08:00:01.5)" '0 1'
	assert_equal "$(values n trace --begin '2027-01-15 08:01')" 2
	assert_equal "$(values n trace --begin 1800000001500000000 --end 1800000059)" 1
	lttctf_status 2 print trace --begin soon
	assert_contains "$stderr" '--begin cannot be "soon"'
	lttctf_status 2 print trace --begin +2s --end +1s
}

@test "--begin finds its place without reading what is before" {
	local n
	need_command strace
	numbered trace 4000 5
	for n in 0 4 5 9999 10000 19997; do
		assert_equal "$(values n trace --begin +${n}us --end +$((n + 2))us)" "$n $((n + 1)) $((n + 2))"
	done
	strace -o reads -e pread64 "$LTTCTF" print trace --begin +19000us --end +19000us
	(($(wc -l <reads) < 100))
}

@test "patterns choose events, and a misspelled one is an error" {
	printf 'packet s 1\n1 a:x n=1\n2 a:y_begin n=2\n3 a:y_end n=3\n4 b:x n=4\n' | scripted trace
	assert_equal "$(values n trace -e a:y)" '2 3'
	assert_equal "$(values n trace -e '*:x,!b:*')" 1
	lttctf_status 1 print trace -e a:z
	assert_contains "$stderr" 'no event matched "a:z"'
}

@test "a misspelled event, field or option gets the nearest real name" {
	printf 'packet s 1\n1 app:query_begin size=1\n2 app:query_end size=2\n' | scripted trace
	lttctf_status 1 print trace -e app:qeury
	assert_contains "$stderr" 'no event matched "app:qeury"; did you mean "app:query"?'
	lttctf_status 1 print trace -e query_end
	assert_contains "$stderr" 'did you mean "app:query_end"?'
	lttctf_status 1 print trace -e something:else
	assert_contains "$stderr" 'lists the events of a trace'
	lttctf_status 2 print trace --fitler 1
	assert_contains "$stderr" 'did you mean "--filter"?'
	lttctf_status 1 print trace --filter 'szie > 1'
	assert_contains "$stderr" 'did you mean "size"?'
	lttctf_status 1 print trace --filter 'size.x > 1'
	assert_contains "$stderr" 'shows the fields'
}

@test "filters compare numbers, bits, strings and the origin" {
	scripted trace vpid=7 procname=server <<-'EOF'
		packet one 7
		1 e n=1 v=-5 path=/etc/passwd
		2 e n=2 v=0x41 path=/tmp/a*b
		packet two 8
		3 f n=3 real=2.5
	EOF
	filtered 'v < 0' 1
	filtered 'v <= -5 || real >= 2.5' '1 3'
	filtered 'v < 18446744073709551615 && v != 65' 1
	filtered 'n & 1 == 1' '1 3'
	filtered '!(n & 0b01)' 2
	filtered 'real > 2 && real < 3e0' 3
	filtered 'path == "/etc/*"' 1
	filtered 'path == "*a\*b"' 2
	filtered '$pid == 7 && $tid != 7' 3
	filtered '$procname == "ser*" && n > 2' 3
	filtered 'path != "/etc/*"' 2
	filtered '!(v == -5)' 2
}

@test "a span matches if either half does" {
	printf 'packet s 1\n1 r_begin n=1 fd=3\n2 r_end n=2 ret=9\n3 r_begin n=3 fd=4\n4 r_end n=4 ret=0\n' | scripted trace
	filtered 'fd == 3' '1 2'
	lttctf print trace --filter 'ret == 0'
	assert_equal "$output" '00:00:00.000000003 [/1] r(n=3, fd=4) = 0 (n=4) <1 ns>'
}

@test "a wrong filter is refused with its place" {
	numbered trace 1 1
	bad_filter 'n = 1' 'column 3, before `= 1`: write == to compare'
	bad_filter '(n > 1' 'at its end'
	bad_filter '1 < n < 3' 'do not chain'
	bad_filter 'n < "a"' 'only by == and !='
	bad_filter '$uid == 0' 'expected $pid, $tid, $procname or $duration'
	bad_filter "$(printf '(%.0s' {1..40})" 'limit of 32'
	bad_filter "$(printf '!%.0s' {1..5000})" 'limit of 4096'
	lttctf_status 1 print trace --filter 'm == 1'
	assert_contains "$stderr" 'no event has the field "m"'
}

@test "wrong usage is 2, and a missing trace is 1" {
	local command
	for command in print check repair convert; do
		lttctf $command --help
		assert_contains "$output" "Usage: lttctf $command"
		lttctf_status 2 $command
		lttctf_status 2 $command --frob .
		assert_contains "$stderr" 'has no option --frob'
	done
	lttctf_status 1 check missing
	assert_contains "$stderr" 'cannot open missing'
	mkdir empty
	lttctf_status 1 print empty
	assert_contains "$stderr" 'there is no trace in empty'
}
