#!/usr/bin/env bats
# Other people's programs give the same results under `record --stacks` as without.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

export BATS_TEST_TIMEOUT=1800

load endurance

PYTHON=/usr/bin/python3

# With loopback alone, and a host name of its own, which one test changes. Bats ignores some signals.
isolated() {
	unshare --net --uts sh -c 'ip link set lo up && exec env --default-signal "$@"' sh "$@" \
		</dev/null 3>&-
}

# python_suite MODULE NAME [COMMAND]...: leaves NAME.outcomes, and the standard error in NAME.errors.
python_suite() {
	# Network namespaces do not confine VSOCK, and the suite itself breaks on a kernel without UDP-Lite.
	TMPDIR=$PWD isolated "${@:3}" "$PYTHON" -B -m test --verbose --ignore '*VSOCK*' \
		--ignore '*UDPLITE*' --junit-xml "$PWD/$2.xml" "$1" >"$2.log" 2>"$2.errors" || true
	"$PYTHON" "$SOURCE/tests/endurance/outcomes.py" "$2.xml" >"$2.outcomes"
}

assert_whole_trace() {
	note "${stderr##*$'\n'}"
	assert_equal "$(closing_count lost)" 0
	assert_equal "$(checked '"\(.valid) \(.events) \(.events_by_name["lttctf:stack"] > 0)"')" \
		"true $(closing_count events) true"
	babeltrace2_in_batches -o dummy
	assert_nothing_left
}

can_rewrite() {
	grep -q 'define WITH_ZYDIS 1' "$BUILD/config.h"
}

need_python_suite() {
	need_root
	need_command ip
	"$PYTHON" -c "import importlib.util as u; assert u.find_spec('test.$1')" 2>/dev/null ||
		skip "libpython3.11-testsuite is not installed"
	isolated true || skip "cannot make a network namespace"
}

assert_python_agrees() {
	need_python_suite "$1"
	python_suite "$1" plain
	python_suite "$1" traced "$LTTCTF" record --stacks -o trace --
	note "$1:$(cut -d ' ' -f 2 plain.outcomes | sort | uniq -c | tr -s ' \n' ' ')"
	(($(grep -c ' passed$' plain.outcomes) >= 40))
	diff plain.outcomes traced.outcomes || fail "$(sed -n '/^=====/,$p' traced.log)"
	stderr=$(<traced.errors)
	assert_whole_trace
	can_rewrite || return 0
	rm -r trace
	python_suite "$1" rewritten "$LTTCTF" record -e @syscalls --stacks -o trace --
	diff plain.outcomes rewritten.outcomes || fail "$(sed -n '/^=====/,$p' rewritten.log)"
	stderr=$(<rewritten.errors)
	assert_whole_trace
}

@test "every awkward scenario passes with @syscalls" {
	need_shared awkward/score
	can_rewrite || skip "this build cannot rewrite x86-64 code"
	printf '#!/bin/sh\nshift\nexec "%s" record -e "*,@syscalls" "$@"\n' "$LTTCTF" >lttctf
	chmod +x lttctf
	run -0 "$SHARED/awkward/score" "$PWD/lttctf"
	assert_contains "$output" '1..32'
}

@test "sqlite3 gives the same results when its system calls are rewritten" {
	local script='pragma journal_mode = wal; pragma threads = 4; pragma cache_size = 20;
		create table t as select value as a, hex(sha3(value)) as b from generate_series(1, 200000);
		create index by_b on t(b); update t set a = -a where b < "4"; vacuum;
		select sum(a), min(b) from t; pragma integrity_check;'

	need_command sqlite3
	can_rewrite || skip "this build cannot rewrite x86-64 code"
	sqlite3 plain.db "$script" >plain
	record -e @syscalls --stacks -- sqlite3 traced.db "$script"
	assert_equal "$output" "$(<plain)"
	cmp plain.db traced.db
	assert_whole_trace
}

@test "nginx and its workers make the calls that strace sees" {
	local port recorder request

	need_command strace
	need_command nginx
	can_rewrite || skip "this build cannot rewrite x86-64 code"
	port=$(free_port)
	configure_nginx "$port"
	# These fill the cache, so that the next run does not load the decoder. A worker loads NSS's modules.
	record -e @syscalls -- id -G nobody
	record -e @syscalls -- nginx -p "$PWD" -e errors -c nginx.conf -t
	"$LTTCTF" record -o watched -e @syscalls -- strace -ff -i -e raw=futex -o strace \
		nginx -p "$PWD" -e errors -c nginx.conf 3>&- &
	recorder=$!
	STARTED+=("$recorder")
	for ((request = 0; request < 20; request++)); do
		eventually "$PYTHON" -c "import urllib.request as r; r.urlopen('http://127.0.0.1:$port/')"
	done
	kill -QUIT "$(<nginx.pid)"
	wait "$recorder"
	"$LTTCTF" print --json watched >json
	run -0 "$PYTHON" "$SOURCE/tests/syscalls/same-calls.py" json strace.*
	note "$output calls"
	((output > 200))
}

@test "Python's tests of threading have the same results when traced" {
	assert_python_agrees test_threading
}

@test "Python's tests of subprocess have the same results when traced" {
	assert_python_agrees test_subprocess
}

@test "Python's tests of os have the same results when traced" {
	assert_python_agrees test_os
}

@test "Python's tests of signal have the same results when traced" {
	assert_python_agrees test_signal
}

@test "Python's tests of socket have the same results when traced" {
	assert_python_agrees test_socket
}

@test "Python's tests of io have the same results when traced" {
	assert_python_agrees test_io
}

# Each call is recorded, but only the last are kept.
assert_python_agrees_when_patched() {
	need_python_suite "$1"
	can_rewrite || skip "needs Zydis on x86-64"
	python_suite "$1" plain
	python_suite "$1" traced "$LTTCTF" record --flight --function '*' -o trace --
	(($(grep -c ' passed$' plain.outcomes) >= 40))
	diff plain.outcomes traced.outcomes || fail "$(sed -n '/^=====/,$p' traced.log)"
	assert_equal "$(checked '.events_by_name | keys | any(startswith("func:Py"))')" true
}

@test "Python's tests have the same results with every function traced" {
	for suite in test_{threading,subprocess,os,signal,socket,io}; do
		rm -rf trace
		assert_python_agrees_when_patched "$suite"
	done
}

@test "sqlite3 gives the same answers with every function traced" {
	need_command sqlite3
	can_rewrite || skip "needs Zydis on x86-64"
	cat >work.sql <<-'END'
		create table t(id integer primary key, name text, price real);
		with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
			insert into t select i, printf('%x', i * 7919 % 10007), i / 3.0 from n;
		create index by_name on t(name);
		delete from t where id % 7 = 0;
		select name, count(*), sum(price), json_group_array(id) from t group by name;
		select id, avg(price) over (order by id rows 9 preceding) from t;
		pragma integrity_check;
	END
	sqlite3 plain.db <work.sql >plain
	"$LTTCTF" record -o trace --function '*' -- sqlite3 traced.db <work.sql >traced 2>errors
	diff plain traced
	cmp plain.db traced.db
	stderr=$(<errors)
	note "${stderr##*$'\n'}"
	assert_equal "$(closing_count lost)" 0
	assert_equal "$(checked '"\(.valid) \(.events_by_name["func:sqlite3_step_end"] > 20000)"')" 'true true'
}

# build_project NAME [COMMAND]...: in the same place each time, since the files hold its path.
build_project() {
	cp -a configured work
	"${@:2}" make -C work -j4 >"$1.log" 2>"$1.errors" 3>&-
	(cd work && find . -type f -exec sha256sum {} + | sort -k 2) >"$1.sums"
	rm -r work
}

@test "make -j builds the same files of this project when traced" {
	configure_in work CFLAGS=-O0
	mv work configured
	build_project plain
	build_project traced "$LTTCTF" record --stacks -o trace --
	note "$(wc -l <plain.sums) files"
	grep -q ' \./lttctf-sessiond$' plain.sums
	diff plain.sums traced.sums
	diff <(sort plain.log) <(sort traced.log)
	diff <(sort plain.errors) <(sed '$d' traced.errors | sort)
	stderr=$(<traced.errors)
	ONE_IN=25 assert_whole_trace
}
