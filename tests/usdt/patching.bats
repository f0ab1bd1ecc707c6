#!/usr/bin/env bats
# USDT probes of a program that lttctf starts.
# shellcheck disable=SC2016,SC2154 # Messages have backquotes, and bats sets $stderr.

load usdt

setup_file() {
	build_probes
}

setup() {
	enter_test_folder
	with_probes
}

@test "arguments have their sizes and signs, and a bad string does no harm" {
	record -e "$VALUE_PATTERNS" -- ./probes <<<'sizes memory texts'
	assert_values
	assert_equal "$(wc -l <<<"$stderr")" 1
}

@test "an operand behind a null pointer does no harm, and is told of" {
	record -e usdt:app:memory -- ./probes <<<'null'
	assert_contains "$stderr" 'gave usdt:app:memory an argument at a bad address'
}

@test "only a pattern that spells out usdt: raises a semaphore" {
	for patterns in '*' '*:count' 'usdt:*,!usdt:app:count'; do
		record -e "$patterns" -- ./probes <<<'threads'
		assert_equal "$output" 0
	done
	record -e usdt:app:cuont -- ./probes <<<'threads'
	assert_contains "$stderr" 'no event matched "usdt:app:cuont"; `lttctf list FILE`'
	record_status 125 -e 'usdt:app:count(text)' -- ./probes
	assert_contains "$stderr" '`string` or `_` for each argument'
}

@test "threads, children and libraries that come and go are all recorded" {
	record -e 'usdt:app:count,usdt:plugin:*' -- ./probes <<<'threads child load plugin unload load plugin'
	assert_equal "$(sort -u <<<"$output")" 1
	read_trace
	assert_equal "$(count 'usdt:app:count.*arg0 = [0-9]') $(count 'arg0 = -1') $(count 'arg0 = -2')" '1000 1 1'
	assert_fields usdt:plugin:run 'arg0 = 42' 'arg0 = 42'
}

@test "a probe keeps every register, the flags and the red zone, or is named and left alone" {
	cc -O2 "$INPUTS/registers.c" -o registers
	record -e 'usdt:asm:*,usdt:asm:second(string)' -- ./registers
	assert_matches "$stderr" 'cannot record usdt:asm:cramped at 0x[0-9a-f]+ in .*/registers, because .* no room'
	assert_matches "$stderr" 'arguments of usdt:asm:vague .* left out'
	read_trace
	assert_fields usdt:asm:first 'arg0 = 782, arg1 = 784, arg2 = 3'{,}
	assert_fields usdt:asm:second 'arg0 = "text"'{,}
	assert_fields usdt:asm:vague 'arg1 = 7'{,}
}

@test "a jump does not cover a label whose address is taken" {
	cc -no-pie "$INPUTS/labels.c" -o labels
	record -e 'usdt:label:*' -- ./labels
	assert_equal "$output" '3 3 3 3'
	read_trace
	assert_equal "$(count ' usdt:label:.*arg0 = 0')" 3
	assert_contains "$stderr" 'cannot record usdt:label:constant'
}

@test "filters and stacks apply" {
	record -e 'usdt:app:text(_, string)' --filter 'arg1 == "sec*"' --stacks -- ./probes <<<'texts'
	run -0 "$LTTCTF" print trace -e 'usdt:*'
	assert_equal "$(grep -c usdt: <<<"$output")" 1
	assert_matches "$output" 'arg1="second".*fire_text probes.c:[0-9]+.*fire_texts.*main'
}

@test "start and done make a span if both are recorded" {
	record -e usdt:app:job -- ./probes <<<'jobs jobs'
	assert_equal "$(spans_named usdt:app:job)" 6
	record -e 'usdt:app:job__*' --filter 'arg0 == 2' -- ./probes <<<'jobs'
	read_trace
	assert_equal "$(count job__start) $(count job__done)" '1 1'
	record -e usdt:app:job__start -- ./probes <<<'jobs'
	assert_lacks "$("$LTTCTF" print trace)" unfinished
}

@test "a slow span fires a trigger" {
	record --flight -e 'usdt:app:*' --snapshot-on usdt:app:job --longer-than 10ms -- ./probes <<<'slow'
	assert_contains "$stderr" snapshot
}

@test "python3's imports and collections are spans, and its functions have their names" {
	notes_of /usr/bin/python3 | grep -q gc__start || skip "/usr/bin/python3 is not installed"
	printf 'import gc\ndef work(): gc.collect(2)\nwork()\n' >work.py
	record -e 'usdt:python:*,usdt:python:import*(string),usdt:python:function*(string, string)' \
		-- /usr/bin/python3 -S work.py
	assert_lacks "$stderr" 'cannot record'
	"$LTTCTF" print trace -e 'usdt:*' >events
	(($(count 'usdt:python:import__find__load\(arg0="gc"\).* <[0-9]') == 1))
	(($(count 'usdt:python:gc\(arg0=2\).* <[0-9]') >= 1))
	(($(count 'arg0="[^"]*work.py", arg1="work", arg2=2') >= 1))
}

@test "PostgreSQL's queries come with their text" {
	local as=()

	make_database
	record -e 'usdt:postgresql:*,usdt:postgresql:query(string)' -- "${as[@]}" postgres --single -D "$DATA" postgres \
		<<<$'create table t (n int)\nselect count(*) from t'
	assert_contains "$output" 'count = "0"'
	read_trace
	assert_fields usdt:postgresql:query__start 'arg0 = "create table t (n int)\n"' 'arg0 = "select count(*) from t\n"'
	assert_equal "$(spans_named usdt:postgresql:query)" 2
	(($(count usdt:postgresql:buffer__read__done) > 10))
	rm -rf "$DATA"
}
