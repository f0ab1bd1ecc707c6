#!/usr/bin/env bats
# Real servers, started once, and traced under load.
# shellcheck disable=SC2034,SC2154 # bats sets $stderr, and teardown reads $STOPPABLE.

load session

# Turns tracing on, filters it, rotates and turns it off, while the load runs. Sets $FIRST and $SECOND.
trace_under_load() {
	local pattern=$1 filter=$2 processes=$3

	all_have_emitted() { status_is '[.processes[] | select(.events > 0)] | length' "$processes"; }
	ctl create main -o trace --on-full wait -e @net,@files
	ctl start
	eventually all_have_emitted
	ctl rotate
	FIRST=$output
	ctl disable '*'
	ctl enable "$pattern" --filter "$filter"
	ctl rotate
	ctl clear
	eventually all_have_emitted
	ctl rotate
	SECOND=$output
	ctl destroy
	assert_contains "$stderr" ' 0 lost'
	babeltrace2 -o dummy trace
	touch go
}

# seen_in TRACE FILTER: the distinct values, of the events that are not the tracer's own.
seen_in() {
	"$LTTCTF" print --json -e '!lttctf:*' "$1" | jq -r "$2" | sort -u | xargs
}

# As root, nginx changes its workers' user.
@test "nginx fails no request, and every worker is in each chunk" {
	local port workers load

	PATH+=:/usr/sbin
	need_command nginx
	port=$(free_port)
	configure_nginx "$port"
	"$LTTCTF" run -- nginx -p "$PWD" -e errors -c nginx.conf 3>&- &
	STOPPABLE=$!
	eventually test -s nginx.pid
	/usr/bin/python3 - "$port" >answers 3>&- <<-'EOF' &
		import os, sys, urllib.request

		opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
		while not os.path.exists("go"):
		    print(opener.open(f"http://127.0.0.1:{sys.argv[1]}/").read().decode(), flush=True)
	EOF
	load=$!
	eventually test -s answers
	trace_under_load libc:accept4 'ret > 0' 3
	wait "$load"
	assert_equal "$(<errors)" ''
	workers=$(sort -u answers | xargs)
	assert_equal "$(seen_in "$FIRST" .pid)" "$workers"
	assert_equal "$(seen_in "$SECOND" .pid)" "$workers"
	assert_equal "$(seen_in "$SECOND" '"\(.name) \(.fields.ret > 0)"')" 'libc:accept4_end true'
}

@test "redis fails no request" {
	local load

	need_command redis-server
	need_command redis-benchmark
	"$LTTCTF" run -- redis-server --port 0 --unixsocket socket --save '' >log 3>&- &
	STOPPABLE=$!
	eventually redis-cli -s socket ping
	until [[ -e go ]]; do
		redis-benchmark -s socket -c 4 -n 500 -q incr counter >/dev/null && redis-cli -s socket ping
	done >rounds 3>&- &
	load=$!
	trace_under_load libc:write 'count == 7' 1
	wait "$load"
	assert_equal "$(redis-cli -s socket get counter)" $((500 * $(grep -c PONG rounds)))
	assert_contains "$(seen_in "$FIRST" .name)" libc:read_end
	assert_equal "$(seen_in "$SECOND" '.fields.count // .fields.ret')" 7
}
