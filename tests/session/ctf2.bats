#!/usr/bin/env bats
# Recording in CTF 2. tests/reader/ctf2.bats reads and converts it.
# shellcheck disable=SC2154 # bats sets $stderr.

load ../reader/reader
load session

# assert_ctf2 DIRECTORY SERIALS: all its traces are CTF 2, and have these test:count events.
assert_ctf2() {
	assert_equal "$(find "$1" -name metadata -exec head -qn1 {} + | cut -c 2-31 | sort -u)" '{"type":"preamble","version":2'
	assert_equal "$(values_in "$1" test:count serial)" "$2"
	assert_equal "$("$LTTCTF" check --json "$1" | jq .valid)" true
}

record_kinds() {
	cc -I"$SOURCE/include" -o sample "$SOURCE/tests/install/programs/sample.c" "$BUILD/.libs/liblttctf.a"
	record --ctf 2 --stacks --data 8 --context cpu -e '*' -- sh -c './sample kinds; printf "a\\0\\377" >out'
}

@test "a trace in CTF 2 has real booleans and BLOBs, and gives the reports of its copy in 1.8" {
	record_kinds
	run -0 "$LTTCTF" print trace -e sample:scalars,libc:write
	assert_contains "$output" 'truth=true, half=0.5'
	assert_equal "$("$LTTCTF" print --json trace -e libc:write | jq -r '.fields.data_hex // empty')" 6100ff
	grep -q '"name":"truth","field-class":{"type":"fixed-length-boolean"' trace/sample-*/metadata
	grep -q '"name":"data","field-class":{"type":"dynamic-length-blob"' trace/sh-*/metadata

	ctl convert trace -o old
	for kind in latency leaks memory io; do
		diff <("$LTTCTF" report "$kind" --json old) <("$LTTCTF" report "$kind" --json trace)
	done
	assert_contains "$("$LTTCTF" report latency trace)" sample:work
	ctl export trace --format perfetto -o timeline
	grep -q sample:work timeline
}

@test "babeltrace2 2.1 reads what is recorded in CTF 2, with the same values and no warning" {
	need_bt2_for_ctf2
	record_kinds
	ctl convert trace -o merged --ctf 2 --merge --lttng
	SLACK_NS=1000 compare same trace merged
	assert_equal "$stderr" ''
	((output > 50))
}

@test "a session stays in CTF 2 through chunks, a killed daemon, and save and load" {
	serve app
	begin --ctf 2
	tell app emit=2
	ctl rotate
	tell app emit=1
	kill_daemon
	tell app emit=1
	ctl status
	assert_contains "$output" '--ctf 2'
	ctl save saved
	ctl destroy
	assert_ctf2 trace '0 1 2 3'
	ctl load saved
	ctl start
	tell app emit=1
	ctl destroy
	assert_ctf2 trace.2 4
}

@test "a snapshot in CTF 2 counts what was overwritten" {
	serve app
	begin --ctf 2 --flight --buffer-size 4K
	tell app emit=1000
	ctl snapshot -o shot
	overwritten=$("$LTTCTF" check --json shot | jq .overwritten)
	((overwritten > 500))
	assert_ctf2 shot "$(seq -s ' ' "$overwritten" 999)"
}

@test "CTF 2 goes through --pipe and receive" {
	"$LTTCTF" record --ctf 2 --pipe "'$LTTCTF' receive -o received" -e 'test:*' -- "$WORKLOAD" emit=3
	assert_ctf2 received '0 1 2'
}

@test "a session refuses the options that CTF 2 cannot express" {
	printf '%064d\n' 0 >key
	for option in --checksum=md5 --compress=gzip --key-file=key; do
		ctl_status 2 create main -o trace --ctf 2 "$option"
		assert_matches "$stderr" 'CTF 2 has no .*; leave out .* or --ctf 2'
		run ! "$LTTCTF" record -o trace "$option" --ctf 2 -- touch ran
		assert_contains "$output" 'CTF 2 has no'
	done
	[[ ! -e ran && ! -e trace ]]
}
