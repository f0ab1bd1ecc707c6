#!/usr/bin/env bats
# The options and statuses of report, and its recording.
# shellcheck disable=SC2154 # bats sets $stderr.

load report

KINDS=(summary leaks memory growth files net locks latency counters calls)

refused() {
	run "-$1" --separate-stderr "$LTTCTF" report "${@:3}"
	assert_contains "$stderr" "$2"
	assert_equal "$output" ''
}

@test "wrong usage is refused before the program runs" {
	refused 2 'no report or trace "leeks"' leeks -- touch ran
	refused 2 '--top cannot be "-1"' leaks --top -1 -- touch ran
	refused 2 '--by is for' leaks --by size -- touch ran
	refused 2 'no option --colour' --colour -- touch ran
	refused 2 'give a directory' --symbols absent -- touch ran
	refused 2 'cannot be given with a program' leaks . -- touch ran
	refused 2 'needs a program' leaks --
	refused 2 'need a program to run' leaks --keep-trace kept .
	refused 2 'needs the directory of a trace' leaks
	refused 1 'choose another place with -o' -o absent/report -- touch ran
	[[ ! -e ran ]]
}

@test "a program that cannot be run, or a trace that is not there, is a failure" {
	refused 1 no-such-program leaks -- no-such-program
	refused 1 absent leaks ./absent
	record -- true
	refused 1 trace leaks --keep-trace trace -- true
}

@test "the program's input, output and arguments are its own, and its failure is only mentioned" {
	mkdir scratch
	TMPDIR=$PWD/scratch run -0 --separate-stderr "$LTTCTF" report --top 1 FILES -- sh -c 'cat; exit 3' --top <<<words
	assert_equal "${lines[0]}" words
	assert_contains "$output" 'more; --top 0 shows all'
	assert_equal "$stderr" 'lttctf: sh ended with status 3'
	assert_equal "$(ls scratch)" ''
}

@test "a signal goes on to the program, and the report follows" {
	mkdir scratch
	TMPDIR=$PWD/scratch "$LTTCTF" report files -o text -- sh -c 'echo >ready; exec sleep 300' 3>&- &
	eventually test -s ready
	kill -TERM $!
	wait $!
	assert_contains "$(<text)" /ready
	assert_equal "$(ls scratch)" ''
}

@test "every kind reads a trace that has nothing for it, as text and as JSON" {
	record -e app:none -- true
	for kind in "${KINDS[@]}"; do
		run -0 "$LTTCTF" report "$kind" trace
		assert_matches "$output" '^(The trace has no|[0-9]+ (events|calls))'
		report "$kind" trace
		assert_query '"\(.report) \(.partial)"' "$kind false"
	done
}

@test "--top cuts each table, and JSON says how many rows it left out" {
	compile heap heap.c
	report leaks --top 2 -- ./heap leak
	assert_query '"\(.leaks | length) \(.omitted.leaks) \(.totals.blocks)"' '2 4 540'
}

@test "a damaged trace gives a partial report and a failure" {
	record -- ls /
	truncate -s -9 trace/*/stream_0
	run -1 --separate-stderr "$LTTCTF" report --json trace
	assert_equal "$(jq .partial <<<"$output")" true
	assert_contains "$stderr" 'the trace is damaged'
}

@test "a program's text cannot act on the terminal or break the JSON" {
	name=$'a\e[2J"\\\n\xff'
	record -- touch "$name"
	for kind in summary files; do
		run -0 "$LTTCTF" report "$kind" trace
		assert_lacks "$output" $'\e'
		assert_contains "$output" '[2J'
	done
	report files trace
	assert_query '[.files[].path | select(endswith("/a\u001b[2J\"\\\n\ufffd"))] | length' 1
}

@test "every kind reads other tracers' traces" {
	need_shared ctf-samples
	find "$SHARED/ctf-samples/" -name metadata -size -100 -printf '%h\n' | sort | awk 'NR % 9 == 0' >samples
	[[ -s samples ]]
	while read -r sample; do
		expected=0
		"$LTTCTF" print "$sample" &>/dev/null || expected=$?
		for kind in summary latency calls; do
			run "-$expected" "$LTTCTF" report "$kind" --json "$sample"
		done
	done <samples
}

@test "a program without its --, and a kind out of place, are told the way to write them" {
	record -- true
	cp "$(type -P true)" program
	for words in 'latency --by id ./program' 'files env -u NAME' './program'; do
		# shellcheck disable=SC2086 # These are several words.
		run -2 "$LTTCTF" report $words
		assert_contains "$output" 'to run that program, put -- before it'
	done
	run -2 "$LTTCTF" report trace latency
	assert_contains "$output" 'the kind of report comes first'
	run -2 "$LTTCTF" latency trace
	assert_contains "$output" 'did you mean "report latency"?'
}
