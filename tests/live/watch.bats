#!/usr/bin/env bats
# What watch shares with top. tests/session/streaming.bats has its way with sessions.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a filter's, and bats sets $stderr.

load live

@test "watch adds stacks and a filter to what a session records, and leaves its trace alone" {
	serve app "$LTTCTF" run -- "$WORKER"
	ctl create main -o trace -e 'work:*'
	ctl start
	start_live seen watch --stacks --filter 'turn == 2'
	tell app spans=5
	ctl destroy
	wait "$LIVE"
	assert_equal "$(grep -vc unfinished seen)" 1
	assert_matches "$(<seen)" 'work:quick\(turn=2.* at quick_span worker.c:[0-9]+ < take_step'
	run -0 "$LTTCTF" print trace -e 'work:*'
	assert_equal "${#lines[@]}" 5
	assert_lacks "$output" quick_span
}

@test "a span that is chosen by its end has its fields and its duration, however long it took" {
	ctl watch -e 'work:*' --filter '$duration > 90ms && ms > 1' -- "$WORKER" spans=3 slow=100
	assert_matches "$output" '^[^ ]+ worker\[[0-9]+\] work:slow\(ms=100\) <[0-9.]+ m?s>$'
}

@test "watch -p shows a running process, and ends with it" {
	serve app "$WORKER"
	start_live seen watch --json -p "${PID[app]}" -e 'work:*'
	tell app spans=2
	kill "${PID[app]}"
	wait "$LIVE"
	assert_equal "$(jq -r '.fields.turn // empty' seen | xargs)" '0 1'
}

@test "watch shows the same events as a trace, while their kinds keep growing" {
	ctl create main -o trace -e '@files,@net,@process' --on-full wait
	ctl start
	start_live seen watch --json --on-full wait
	"$LTTCTF" run -- python3 -Sc 'if True:
		import os, socket, time
		for call in ("os.getcwd() os.pipe() os.dup(1) os.mkdir(\"d\") os.chdir(\".\") os.listdir() "
		             "os.rename(\"d\",\"e\") os.rmdir(\"e\") socket.socketpair() os.system(\"true\") "
		             "os.symlink(\"a\",\"b\") os.readlink(\"b\") os.unlink(\"b\")").split() * 2:
			eval(call)
			time.sleep(0.025)'
	ctl destroy
	wait "$LIVE"
	events() { jq -c 'select(.name | startswith("libc:")) | [.tid, .name, .fields]' | sort; }
	"$LTTCTF" print trace --json | events >stored
	(($(wc -l <stored) > 50))
	events <seen | diff - stored
}
