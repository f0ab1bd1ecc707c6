#!/usr/bin/env bats
# report why -p, on servers and other programs that were already running.
# shellcheck disable=SC2016,SC2030,SC2031 # jq has variables too, and teardown reads STARTED.

load why

setup() {
	need_command jq
	need_attach
	enter_test_folder
}

# start_redis OPTION...
start_redis() {
	need_command redis-server
	redis-server --port 0 --unixsocket socket --save '' "$@" >redis.log 3>&- &
	SERVER=$!
	eventually redis-cli -s socket ping
}

@test "a Lua script stalls redis" {
	need_perf_events
	start_redis
	why_during "$SERVER" redis-cli -s socket eval 'for i = 1, 1e8 do end' 0
	assert_answer '[.slowest[] | select(.thread.tid == .thread.pid) | select(top.time_ns > 5e7)][0] |
		"\(.type) \(top | "\(.kind) \(functions | index("evalGenericCommand") != null)")"' 'stall cpu true'
	assert_answer '.program | top | functions | index("evalGenericCommand") != null' true
	assert_lacks "$(<log)" 'through pointers'
}

@test "redis waits for fdatasync" {
	LD_PRELOAD=$SLOW_DISK start_redis --appendonly yes --appendfsync always
	why_during "$SERVER" redis-cli -s socket -r 10 incr counter
	assert_answer '.program | top | "\(.kind) \(.call) \(.name | endswith(".aof")) \(functions[0])"' \
		'file fdatasync true flushAppendOnlyFile'
}

@test "nginx waits for a slow upstream" {
	local port upstream

	PATH+=:/usr/sbin
	need_command nginx
	need_command /usr/bin/python3
	cat >upstream.py <<-'EOF'
		import socket, time
		listener = socket.create_server(("127.0.0.1", 0))
		print(listener.getsockname()[1], flush=True)
		while client := listener.accept()[0]:
		    client.recv(4096)
		    time.sleep(1.5)
		    client.send(b"HTTP/1.0 200 OK\r\n\r\n")
		    client.close()
	EOF
	/usr/bin/python3 upstream.py >upstream 3>&- &
	STARTED+=($!)
	eventually test -s upstream
	port=$(free_port) upstream=127.0.0.1:$(<upstream)
	configure_nginx "$port"
	sed -i "s|return 200 .pid;|location / { proxy_pass http://$upstream; }|" nginx.conf
	nginx -p "$PWD" -e errors -c nginx.conf 3>&- &
	SERVER=$!
	has_workers() { (($(pgrep -c -P "$SERVER" -f 'worker process') == 3)); }
	eventually has_workers
	why_during "$SERVER" /usr/bin/python3 -c "if True:
		import http.client
		connection = http.client.HTTPConnection('127.0.0.1', $port)
		connection.request('GET', '/')
		connection.getresponse().read()"
	# The worker is hardly ever idle.
	assert_answer '.program | "\(.basis): \(top | "\(.kind) \(.name)")"' "all threads: net $upstream"
	assert_answer '.slowest[] | select(.type == "reply") | "\(.name) \(.duration_ns >= 15e8)"' \
		"reply from $upstream true"
}

@test "a deadlock from before we looked is named first" {
	"$SLOW" deadlock 3>&- &
	STARTED+=($!)
	eventually test -e stuck
	why -p $! --duration 200ms --keep-trace trace
	assert_answer '[.deadlocks[] | "\(.lock) \(at)"] | sort | join(", ")' \
		"disk_lock $(line slow.c forwards), stock_lock $(line slow.c backwards)"
	assert_equal "$("$LTTCTF" report why trace | head -n 1)" \
		'Deadlock: 2 threads wait for each other'
	assert_lacks "$("$LTTCTF" report why trace)" 'They need -e @cpu'
}

@test "a lock that was taken before the attach is followed, the attach is no cause, and other reports say what they missed" {
	local kind

	"$SLOW" held 3>&- &
	STARTED+=($!)
	eventually test -e ready
	let_run() { touch go && wait "${STARTED[0]}"; }
	why_during $! let_run
	why trace --filter '$tid != $pid'
	assert_answer '.program | top | "\(.name) \(.holder.name) \(top | at)"' \
		"stock_lock slow $(line slow.c nap)"
	why trace --end "$(time_of -e lttctf:attach)"
	assert_answer '.program.causes | tojson' '[]'
	for kind in summary leaks memory files net locks latency calls; do
		report "$kind" trace
		assert_answer '"\(.attached) \(.notes | any(contains("was already running")))"' 'true true'
	done
}
