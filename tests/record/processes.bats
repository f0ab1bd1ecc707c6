#!/usr/bin/env bats
# Threads, processes and real programs, with a daemon and without.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load record

streams() {
	find trace -name 'stream_*' | wc -l
}

@test "threads alive together get a stream each" {
	record -e 'test:*' -- "$WORKLOAD" each=10 together=40
	assert_equal "$(streams)" 40
	assert_equal "$(verified)" '400 events, 0 skipped, up to 9'
}

@test "threads that follow one another share a stream and keep their own id and name" {
	record -e 'test:*' -- "$WORKLOAD" each=10 in-turn=300
	(($(streams) <= 2))
	read_trace
	assert_equal "$(verified_events)" '3000 events, 0 skipped, up to 9'
	assert_equal "$(count '"worker-([0-9]+)" .* writer = \1,')" 3000
	assert_equal "$(grep test:count events | grep -o 'tid = [0-9]*' | uniq | wc -l)" 300
}

@test "a child and the program that it executes count as one process, as in the summary" {
	record -- bash -c 'sh -c "/bin/true; /bin/true; :"; /bin/true; :'
	assert_contains "$stderr" 'from 5 processes'
	assert_contains "$("$LTTCTF" report trace)" 'from 5 processes'
}

@test "a forked child gets a trace of its own, without its parent's events" {
	record -e 'test:*' -- "$WORKLOAD" mark=parent emit=5 fork=7 emit=5
	assert_contains "$stderr" 'from 2 processes'
	mv "trace/workload-$(<parent)" parent-trace
	assert_equal "$(babeltrace2 parent-trace | "$VERIFY")" '10 events, 0 skipped, up to 9'
	assert_equal "$(verified)" '7 events, 0 skipped, up to 6'
	grep -q "vppid = $(<parent);" trace/*/metadata
}

@test "each image of a process gets a directory, numbered in order" {
	record -e 'test:*' -- "$WORKLOAD" mark=pid emit=1 "exec=$WORKLOAD" emit=2 "exec=$WORKLOAD" emit=3
	local first
	first=trace/workload-$(<pid)
	assert_equal "$(echo trace/*)" "$first $first.2 $first.3"
	assert_equal "$(babeltrace2 "$first" | grep -c test:count)" 1
	assert_equal "$(babeltrace2 "$first.2" | grep -c test:count)" 2
	assert_equal "$(babeltrace2 "$first.3" | grep -c test:count)" 3
}

@test "gcc gives one directory for each process" {
	need_command gcc
	echo 'int main(void) { return 0; }' >empty.c
	record -- gcc -o empty empty.c
	./empty
	for program in gcc cc1 as collect2 ld; do
		assert_equal "$program $(grep -l libc:malloc trace/"$program"-*/metadata | wc -l)" "$program 1"
	done
	assert_equal "$(find trace -mindepth 1 -type d | sed -E 's/.*-([0-9]+).*/\1/' | sort -u | wc -l)" 5
	run -0 babeltrace2 trace -c sink.utils.dummy
	assert_equal "$output" ''
}

write_script() {
	need_command sqlite3
	cat >script.sql <<-'END'
		create table t(n, text);
		with recursive s(n) as (select 1 union all select n + 1 from s where n < 2000)
		insert into t select n, printf('%.*c', n % 300, 'x') from s;
		create index i on t(text);
		select count(*), length(group_concat(text)) from t;
	END
}

@test "both babeltraces read a trace of sqlite3 whole, without a warning" {
	need_command babeltrace
	write_script
	record -- sqlite3 <script.sql
	assert_equal "$output" "$(sqlite3 <script.sql)"
	read_trace
	assert_equal "$(count '')" "$(closing_count events)"
	babeltrace trace >events 2>warnings
	assert_equal "$(<warnings)" ''
	assert_equal "$(count '')" "$(closing_count events)"
}

@test "sqlite3's allocations are as many as valgrind counts" {
	need_command valgrind
	write_script
	valgrind --undef-value-errors=no --leak-check=no sqlite3 <script.sql 2>report
	record -e @memory -- sqlite3 <script.sql
	read_trace
	assert_equal "$(count ' libc:(malloc|calloc|realloc): ')" \
		"$(sed -nE 's/,//g; s/.*total heap usage: ([0-9]+) allocs.*/\1/p' report)"
}

@test "a static runtime and the shim write one trace, in order" {
	assert_lacks "$(ldd "$WORKLOAD-static")" liblttctf
	record -e 'test:*,libc:malloc' -- "$WORKLOAD-static" emit=1 malloc=4321 emit=1
	assert_equal "$(streams)" 1
	read_trace
	assert_equal "$(grep -oE 'serial = [0-9]+|size = 4321' events | paste -sd,)" \
		'serial = 0,size = 4321,serial = 1'
	record -e 'test:*' -- "$WORKLOAD-static" emit=10 fork=10 together=3 text=5
	assert_accounted 24
	assert_equal "$lost" 0
}

@test "a linked program is recorded without the shim" {
	record --no-follow -- env -u LD_PRELOAD "$WORKLOAD" emit=10 malloc=4321 fork=10
	read_trace
	assert_equal "$(count 'size = 4321')" 0
	assert_equal "$(verified)" '20 events, 0 skipped, up to 9'
}

@test "with no daemon, a linked or preloaded program runs as if untraced" {
	local steps=(emit=1000000 together=4 fork=10 malloc=1 "exec=$WORKLOAD" emit=1)

	for directory in "$TEST_RUNDIR" /proc/absent; do
		for preload in '' "$SHIM"; do
			run -0 env LTTCTF_RUNDIR="$directory" LD_PRELOAD="$preload" "$WORKLOAD" "${steps[@]}"
			assert_equal "$output" ''
		done
	done
	assert_equal "$(LD_PRELOAD=$SHIM ls /proc/self/fd/)" \
		"$(ls /proc/self/fd/)"
}

@test "when the daemon is killed, a new one takes over and nothing is lost" {
	start_recording -e 'test:*' -- "$WORKLOAD" emit=10 mark=ready await=go emit=300000
	eventually test -s "trace/workload-$(<ready)/stream_0"
	kill -KILL "$DAEMON"
	touch go
	finish_recording 0
	assert_contains "$stderr" 'a new one has taken over'
	assert_accounted 300010
	assert_equal "$lost" 0
	assert_nothing_left
}
