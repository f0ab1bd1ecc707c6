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
		"$here/unseen 0 0 2" '(pipe) 1 0 1'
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

@test "files splits the time into reading, writing and syncing" {
	record -e @files -- dd if=/dev/zero of=out bs=64k count=4 conv=fsync status=none
	report latency trace
	expected=$(query '[.spans[] | { (.name): .total_ns }] | add | "\(.["libc:read"]) \(.["libc:write"]) \(.["libc:fsync"])"')
	report files trace
	assert_query '.totals | "\(.read_ns) \(.write_ns) \(.sync_ns)"' "$expected"
	assert_rows '.files[] | select(.opens > 0) | "\(.path | split("/") | last) \([.read_ns, .write_ns, .sync_ns] | map(. > 0))"' \
		'zero [true,false,false]' 'out [false,true,true]'
}

@test "tee, vmsplice, O_TMPFILE, signalfd and the ways to set close-on-exec are understood" {
	compile io io.c
	record -- ./io odd
	# Without these, the report has only the calls to go by.
	sed -i 's/"lttctf:file"/"lttctf:else"/' trace/*/metadata
	report files trace
	assert_rows '.files[] | "\(.path) \(.opens) \(.read_bytes) \(.written_bytes)"' \
		'(pipe) 2 50 100' "$(pwd -P)/(tmpfile) 1 0 9" '(signalfd) 1 0 0' \
		"$(pwd -P)/inherited 1 0 70" "$(pwd -P)/secret 1 0 0" '(descriptor 21) 0 0 2'
}

@test "each datagram goes to its own address, on a connected socket and in a batch too" {
	compile peers peers.c
	report net -- ./peers datagrams
	read -r one two _ <<<"$output"
	assert_rows '.peers[] | select(.peer) | "\(.name) \(.received_bytes) \(.sent_bytes)"' \
		"udp 127.0.0.1:$one 0 101" "udp 127.0.0.1:$two 0 202" "udp from 127.0.0.1 to 127.0.0.1:$two 202 0"
	assert_query '.totals | "\(.received_bytes) \(.sent_bytes) \(.connections)"' '202 303 1'
	assert_query '.failures[] | "\(.error) \(.name)"' 'EDESTADDRREQ udp (no peer)'
}

@test "a stream ignores sendto's address, and a sendfile to a closed one is that peer's failure" {
	compile peers peers.c
	record -- ./peers stream
	read -r port <<<"$output"
	report net trace
	assert_query '.peers[] | select(.peer) | "\(.name) \(.sent_bytes) \(.failures)"' "tcp 127.0.0.1:$port 307 1"
	report files trace
	assert_rows '.files[] | "\(.path) \(.read_bytes) \(.failures)"' "$(pwd -P)/page 300 0" '(stdout) 0 0'
}

@test "net shows the slow and the silent peer of a program whose calls never wait" {
	compile peers peers.c
	record -- ./peers replies
	read -r fast slow silent <<<"$output"
	report net trace
	assert_rows '.replies[] | "\(.name) \(.replies) \(.unanswered)"' \
		"tcp 127.0.0.1:$fast 2 0" "tcp 127.0.0.1:$slow 2 0" "tcp 127.0.0.1:$silent 0 1"
	assert_query '[.replies[:2][].name] | join(" ")' "tcp 127.0.0.1:$silent tcp 127.0.0.1:$slow"
	assert_query '.replies[1] | .mean_ns >= 1e8 and .longest_ns >= .mean_ns' true
	# The wait for the silent one ends at its close, and so before the last sleep.
	waited=$(query '.replies[0].unanswered_ns')
	report summary trace
	((waited + 100000000 < $(query .totals.duration_ns)))
}
