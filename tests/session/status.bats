#!/usr/bin/env bats
# What status and list show, and that a rule which matches nothing is never passed over in silence.
# shellcheck disable=SC2154 # bats sets $stderr.

load session

@test "status shows each process with its events, rate, losses and buffer use" {
	serve busy
	serve idle
	serve gone
	begin --flight --buffer-size 1M
	tell gone emit=2
	end_with gone exit=0
	tell busy emit=13000 text=200000
	row() { status_of ".processes[] | select(.pid == ${PID[$1]}) | [.name, .ended, .events, .lost, .buffer_percent]"; }
	assert_equal "$(row busy)" '["workload",false,13000,1,50]'
	assert_equal "$(row idle)" '["workload",false,0,0,0]'
	assert_equal "$(row gone)" '["workload",true,2,0,0]'
	ctl status
	assert_matches "$output" "PID +EVENTS +A SECOND +LOST +BUFFER +PROGRAM
 *${PID[busy]} +13,000 +[0-9,]+ +1 +50%  workload
"
	tell idle flood=1000
	eventually status_is "[.processes[] | select(.pid == ${PID[idle]})][0].events_per_second > 0" true
}

@test "status gives the rules as they would be typed, and as JSON" {
	ctl create main -o trace --compress zstd -e 'a:*,!a:x' --filter 's == "it"' --sample 1/5 --stacks
	ctl track --name 'web*'
	ctl status
	assert_contains "$output" "session main: stopped, to $PWD/trace
  4.0 MiB for each thread, --on-full discard --compress zstd
  enable 'a:*' --filter 's == \"it\"' --sample 1/5 --stacks
  disable a:x
  track --name 'web*'"
	assert_equal "$stderr" ''
	assert_equal "$(status_of '.rules[0]')" \
		'{"action":"enable","pattern":"a:*","filter":"s == \"it\"","sample":"1/5","stacks":true}'
}

@test "status and stop name a misspelled pattern or field, with the nearest real name" {
	serve app
	ctl create main -o trace -e test:cuont,test:qeury,slow
	ctl enable test:text --filter 'txt == "x"'
	ctl enable kind:k10 --filter 'colour == 1'
	ctl disable kind:k1O
	ctl start
	tell app emit=1 span=0 slow=1 text=1 kinds=1
	for command in status stop; do
		ctl "$command"
		assert_contains "$stderr" 'no event matched "test:cuont"; did you mean "test:count"?'
		assert_contains "$stderr" 'no event matched "test:qeury"; did you mean "test:query"?'
		assert_contains "$stderr" 'no event matched "slow"; did you mean "test:slow"?'
		assert_contains "$stderr" 'no event matched "kind:k1O"; did you mean "kind:k1'
		assert_contains "$stderr" 'no event of "test:text" has the filter'\''s field "txt"; did you mean "text"?'
		assert_contains "$stderr" 'field "colour"; kind:k10 has kind, round'
	done
	assert_equal "$(status_of '.warnings | length')" 6
}

@test "record names them too, and says nothing of rules that matched" {
	record -e 'test:cuont,libc:mallco,test:slow' --filter 'sm > 1' -- "$WORKLOAD" emit=1 malloc=1 slow=1
	assert_contains "$stderr" 'did you mean "test:count"?'
	assert_contains "$stderr" 'did you mean "libc:malloc"?'
	assert_contains "$stderr" 'field "sm"; did you mean "ms"?'
	record -e 'test:slow,!other:thing' --filter 'ms > 1' -- "$WORKLOAD" slow=1
	assert_equal "$(wc -l <<<"$stderr")" 1
}

@test "list shows the sessions and the processes, with or without a daemon" {
	serve linked
	serve shimmed "$LTTCTF" run -- "$WORKLOAD"
	listed() { "$LTTCTF" list --json | jq -c '[(.sessions[] | [.name, .state, .current]), (.processes[] | [.pid, .shim])]'; }
	processes="[${PID[linked]},false],[${PID[shimmed]},true]"
	assert_equal "$(listed)" "[$processes]"
	[[ ! -e $TEST_RUNDIR/socket ]]
	begin
	ctl create other -o other
	assert_equal "$(listed)" "[[\"main\",\"running\",false],[\"other\",\"stopped\",true],$processes]"
	ctl list
	assert_matches "$output" "\* other +stopped +0 +0  $PWD/other"
}

@test "list --pid shows a process's tracepoints, even after its program was replaced" {
	cp "$WORKLOAD" program
	serve app ./program
	rm program
	ctl list --pid "${PID[app]}"
	assert_equal "$output" "$("$LTTCTF" list "$WORKLOAD")"
	assert_contains "$output" test:count
	ctl_status 1 list --pid 2147483647
}

@test "a program's name cannot act on the terminal or break the JSON" {
	local name=$'a\e[31m"b\n'

	cp "$WORKLOAD" "$name"
	serve app "./$name"
	begin
	for command in status list; do
		ctl "$command"
		assert_contains "$output" 'a\x1b[31m"b\x0a'
		assert_equal "$("$LTTCTF" "$command" --json | jq -c '.processes[0].name')" '"a\u001b[31m\"b\n"'
	done
}
