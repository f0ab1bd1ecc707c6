#!/usr/bin/env bats
# Unmodified programs, with strace and their own clients as the reference.
# shellcheck disable=SC2154,SC2016 # bats sets $output, and jq has variables of its own.

load shim

teardown() {
	[[ -z ${RECORDER:-} ]] || kill "$RECORDER" 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

make_files() {
	mkdir -p tree/inner
	seq 30000 >tree/numbers
	seq 7 >tree/inner/few
}

# assert_bytes_agree EXAMPLE PROGRAM...: both watch one run. EXAMPLE is part of a line of theirs.
assert_bytes_agree() {
	need_command strace
	need_command "$2"
	strace -o /dev/null true || skip "strace does not work here"
	rm -f strace.*
	TMPDIR=$PWD record -e @files -- strace -ff -y -s 0 -o strace "${@:2}"
	read_trace
	read_json
	python3 "$SOURCE/tests/shim/file-bytes.py" strace strace.* >expected
	python3 "$SOURCE/tests/shim/file-bytes.py" trace json >actual
	diff expected actual
	assert_contains "$(<actual)" "$1"
}

@test "tar's bytes for each file agree with strace" {
	make_files
	assert_bytes_agree 'tree/numbers read 168894' tar cf archive.tar tree
	mkdir out
	assert_bytes_agree 'out/tree/numbers written 168894' tar xf archive.tar -C out
}

@test "cp's bytes for each file agree with strace" {
	make_files
	assert_bytes_agree 'copy/numbers written 168894' cp -r --reflink=never tree copy
	assert_bytes_agree '' cp -r tree other
}

@test "sort's bytes for each file agree with strace, temporary files too" {
	make_files
	assert_bytes_agree 'sorted written 168908' sort -S 200K -o sorted tree/numbers tree/inner/few
}

@test "git status's bytes for each file agree with strace" {
	need_command git
	make_files
	export GIT_CONFIG_GLOBAL=/dev/null
	git -C tree init -q
	git -C tree add .
	touch -d yesterday tree/inner/few
	assert_bytes_agree 'inner/few read 14' git -C tree status
}

@test "gcc's bytes for each file agree with strace, through cc1, as and ld" {
	printf '#include <stdio.h>\nint main(void) { return puts("hello"); }\n' >hello.c
	assert_bytes_agree 'hello.c read 60' gcc -o hello hello.c
}

start_recording() {
	"$LTTCTF" record -o trace "$@" >log 2>record-log 3>&- &
	RECORDER=$!
}

finish_recording() {
	wait "$RECORDER"
	RECORDER=
	stderr=$(<record-log)
	assert_lacks "$stderr" $'\n'
	assert_equal "$(closing_count lost)" 0
	read_trace
}

# As root, nginx changes its workers' user.
@test "nginx serves load with no error, and every worker is in the trace" {
	local port workers

	PATH+=:/usr/sbin
	need_command nginx
	port=$(free_port)
	configure_nginx "$port"
	start_recording -- nginx -p "$PWD" -e errors -c nginx.conf
	eventually test -s nginx.pid
	python3 - "$port" >answers <<-'EOF'
		import concurrent.futures, http.client, sys

		def fetch(_):
		    connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
		    connection.request("GET", "/")
		    return connection.getresponse().read().decode()

		print(*concurrent.futures.ThreadPoolExecutor(8).map(fetch, range(1000)), sep="\n")
	EOF
	kill -QUIT "$(<nginx.pid)"
	finish_recording
	assert_equal "$(<errors)" ''
	workers=$(sort answers | uniq -c)
	assert_equal "$(wc -l <<<"$workers")" 3
	read_json -e libc:accept4
	assert_equal "$(jq 'select(.fields.ret > 0).pid' json | sort | uniq -c)" "$workers"
}

@test "redis serves load and saves from a child, with every reply in the trace" {
	need_command redis-server
	need_command redis-benchmark
	start_recording -- redis-server --port 0 --unixsocket socket --save ''
	eventually redis-cli -s socket ping
	redis-benchmark -s socket -c 8 -n 3000 -q incr counter
	assert_equal "$(redis-cli -s socket get counter)" 3000
	redis-cli -s socket bgsave
	eventually grep -q 'Background saving terminated with success' log
	redis-cli -s socket shutdown nosave
	finish_recording
	# The replies from ":1000\r\n" to ":3000\r\n" have the length of the "+PONG\r\n".
	(($(count 'libc:write_begin:.*count = 7 ') >= 2002))
	assert_equal "$(count 'libc:rename_begin:.*newpath = "dump.rdb"')" 1
}
