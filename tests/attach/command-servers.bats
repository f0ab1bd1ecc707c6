#!/usr/bin/env bats
# record -p on real servers, with their calls checked against strace.
# shellcheck disable=SC2030,SC2031,SC2154 # Each test has its own PATH, and bats sets $stderr.

load command

# Servers end their children only at a signal that they can handle.
teardown() {
	[[ -z ${SERVER:-} ]] || { kill -TERM "$SERVER" && wait "$SERVER"; } || true
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	rm -rf "$TEST_RUNDIR" ${DATA:+"$DATA"}
}

# compare CALL EVENT LEAST LOAD...: both tracers watch the same load, and must count the same.
compare() {
	local pids=() pid tracer count

	need_command strace
	begin_record -p "$SERVER" -e @files,@net
	for pid in "$SERVER" $(pgrep -P "$SERVER"); do pids+=(-p "$pid"); done
	strace -f -z -o calls -e "trace=$1" "${pids[@]}" 2>strace.log 3>&- &
	tracer=$!
	STARTED+=("$tracer")
	has_all() { (($(grep -c attached strace.log) >= ${#pids[@]} / 2)); }
	eventually has_all
	"${@:4}"
	kill -TERM "$tracer"
	wait "$tracer" || true
	end_record
	assert_contains "$stderr" ' 0 lost'
	count=$(grep -c " $1(" calls)
	((count >= $3))
	assert_equal "$(values trace "$2" 'select(.fields.ret // -1 | . >= 0) | .pid' | wc -l)" "$count"
}

@test "redis" {
	need_command redis-server
	redis-server --port 0 --unixsocket socket --save '' --appendonly yes --appendfsync always >redis.log 3>&- &
	SERVER=$!
	eventually redis-cli -s socket ping
	compare fdatasync libc:fdatasync 50 redis-cli -s socket -r 50 incr counter
	assert_equal "$(redis-cli -s socket get counter)" 50
	run -0 "$LTTCTF" report files trace
	assert_contains "$output" "$PWD/appendonly"
}

@test "nginx's master brings its workers, which go by their titles" {
	local port

	PATH+=:/usr/sbin
	need_command nginx
	need_command /usr/bin/python3
	port=$(free_port)
	configure_nginx "$port"
	nginx -p "$PWD" -e errors -c nginx.conf 3>&- &
	SERVER=$!
	has_workers() { (($(pgrep -c -P "$SERVER" -f 'worker process') == 3)); }
	eventually has_workers
	compare accept4 libc:accept4 60 /usr/bin/python3 -c "if True:
		import http.client
		for _ in range(60):
			connection = http.client.HTTPConnection('127.0.0.1', $port)
			connection.request('GET', '/')
			assert connection.getresponse().status == 200"
	assert_matches "$stderr" "recording nginx: master process .*\(pid $SERVER\) and 3 more processes"
	assert_equal "$(<errors)" ''
	run -0 "$LTTCTF" report trace
	assert_contains "$output" 'nginx: worker process['
	report trace
	assert_query '[.processes[].process | select(.title == "nginx: worker process") | .name] | join(" ")' \
		'nginx nginx nginx'
}

@test "PostgreSQL's master brings its helpers and its later backends" {
	local as=()

	make_database
	"${as[@]}" postgres -D "$DATA" -k "$DATA" -h '' -c autovacuum=off -c wal_writer_delay=10s \
		-c wal_sync_method=fdatasync 2>postgres.log 3>&- &
	SERVER=$!
	sql() { psql -X -q -t -A -h "$DATA" -U test postgres "$@"; }
	eventually sql -c 'create table t (n int)'
	has_no_backend() { ! pgrep -P "$SERVER" -f 'postgres: test'; }
	eventually has_no_backend
	seq 20 | sed 's/.*/insert into t values (&);/' >load.sql
	compare accept libc:accept 1 sql -f load.sql
	(($(values trace libc:fdatasync_end .pid | wc -l) >= 20))
	assert_equal "$(sql -c 'select count(*) from t')" 20
	run -0 "$LTTCTF" report --top 0 trace
	assert_contains "$output" 'postgres: checkpointer['
}

@test "python3, with threads" {
	serve_python app
	tell app 'import threading' 'go = threading.Event()' \
		'def work(): go.wait(); [(os.mkdir(d := f"d{threading.get_ident()}"), os.rmdir(d)) for _ in range(25)]' \
		'threads = [threading.Thread(target=work) for _ in range(4)]' '[t.start() for t in threads]'
	SERVER=${PID[app]}
	compare mkdir libc:mkdir 100 tell app 'go.set()' '[t.join() for t in threads]'
}
