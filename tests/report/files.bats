#!/usr/bin/env bats
# report files and report net.

load report

@test "bytes follow a descriptor through dup, fork, exec, chdir and stdio" {
	compile io io.c
	report files -- ./io
	here=$(pwd -P)
	assert_rows '.files[] | "\(.path) \(.opens) \(.read_bytes) \(.written_bytes)"' \
		"$here/data 1 60 123" "$here/copy 1 0 60" "$here/missing 0 0 0" \
		"$here/below 1 0 0" "$here/below/relative 1 0 9" "$here/below/buffered 1 0 11" \
		"$here/inherited 1 0 77" "$here/successor 1 0 3" "$here/secret 1 0 5" \
		'(descriptor 21) 0 0 2' '(pipe) 1 0 1'
	assert_query '.failures[] | "\(.count) \(.call) \(.error) \(.path) \(at)"' \
		"4 open ENOENT $here/missing $(line io.c missing)"
}

@test "a range that begins after the open still knows the path" {
	compile io io.c
	record -- ./io
	report files trace --begin "$(time_of -e libc:close)"
	assert_query '.files[] | select(.path | endswith("/data")) | "\(.opens) \(.written_bytes)"' '0 23'
}

# Sums what strace -y shows for the files under this folder: path, opens, bytes read, bytes written.
sum_strace() {
	cat strace.* | awk -v here="$(pwd -P)/" '
		/^openat\(.* = [0-9]+</ { split($NF, parts, /[<>]/); opens[parts[2]]++; seen[parts[2]] }
		/^p?(read|write)v?(64)?\(/ && $NF ~ /^[0-9]+$/ {
			split($1, parts, /[<>]/)
			seen[parts[2]]
			if ($1 ~ /^p?read/) read[parts[2]] += $NF; else written[parts[2]] += $NF
		}
		END {
			for (path in seen)
				if (index(path, here) == 1)
					printf "%s %d %d %d\n", path, opens[path], read[path], written[path]
		}' | sort
}

@test "files agrees with strace on a shell's pipeline and on sqlite3" {
	need_command strace
	need_command sqlite3
	seq 50000 >numbers
	script='exec 7>log; sort -r numbers | tee sorted >&7; sed s/1/2/ <sorted >>log
		sqlite3 db "create table t as select value from generate_series(1, 9000); select sum(value) from t" >sum'
	strace -ff -y -s 0 -o strace sh -c "$script"
	rm db log
	report files -- sh -c "$script"
	expected=$(sum_strace)
	assert_contains "$expected" '/db-journal 1 '
	assert_equal "$(query '.files[] | select(.opens > 0) | "\(.path) \(.opens) \(.read_bytes) \(.written_bytes)"' |
		grep "^$(pwd -P)/" | sort)" "$expected"
}

@test "net gives each peer's connections, bytes and failures" {
	compile io io.c
	report net -- ./io net
	read -r open shut datagrams <<<"$output"
	assert_rows '.peers[] | select(.peer) | "\(.name) \(.connections) \(.failures) \(.received_bytes) \(.sent_bytes)"' \
		"tcp 127.0.0.1:$open 3 0 120 900" "tcp from 127.0.0.1 to 127.0.0.1:$open 3 0 900 120" \
		"tcp 127.0.0.1:$shut 0 1 0 0" "udp 127.0.0.1:$datagrams 0 0 0 17" \
		"udp from 127.0.0.1 to 127.0.0.1:$datagrams 0 0 17 0"
	assert_query '.failures[] | "\(.call) \(.error) \(at)"' "connect ECONNREFUSED $(line io.c refused)"
	report files -- ./io net
	assert_rows '.files[].path' '(stdout)'
}

@test "a trace of sockets without reads and writes gets a note" {
	local doubts='[.notes[] | select(contains("-e @net,@files"))] | length'

	compile io io.c
	record -e @net -- ./io net
	report net trace
	assert_query "$doubts" 1
	rm -r trace
	record -e @net,@files -- ./io net
	report net trace
	assert_query "$doubts" 0
}

@test "a program that goes down and up again and again does not get ever longer paths" {
	compile io io.c
	report files -- ./io walk
	assert_query '[.failures[].count] | "\(add) \(length)"' '100 9'
	assert_query '[.failures[].path | gsub("/below/[.][.]"; "")] | unique[]' "$(pwd -P)/below/absent"
}

@test "a copy is a call on each of its two files, and one call in all" {
	compile io io.c
	record -e libc:open,libc:sendfile -- ./io
	report files trace -e libc:sendfile
	assert_query '"\([.files[].calls]) \(.totals.calls)"' '[1,1] 1'
}
