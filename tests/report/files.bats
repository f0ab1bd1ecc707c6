#!/usr/bin/env bats
# report files and report net.
# shellcheck disable=SC2030,SC2031 # bats sets $output.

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

# waits ARG...: records the program anew. A hanging one ends by SIGALRM.
waits() {
	[[ -x waits ]] || compile waits waits.c
	if [[ $1 == hang ]]; then record_status 142 -- ./waits "$@"; else record -- ./waits "$@"; fi
	read -r PORT _ <<<"$output"
	HERE=$(pwd -P)
}

assert_note() {
	assert_contains "$(query '.notes[]')" "$1"
}

@test "the wait for a hung peer lasts until the process ends, whoever closes a copy" {
	for how in poll copied forked; do
		waits hang "$how"
		report net trace
		assert_query '.replies[] | "\(.name) \(.unanswered) \(.waited_ns >= 3e8)"' "tcp 127.0.0.1:$PORT 1 true"
		assert_query '.totals.unfinished' 0
	done
}

@test "a call that is still blocked at the end counts until then" {
	waits hang read
	report net trace
	assert_query '.peers[0] | "\(.name) \(.calls) \(.time_ns > 2e8)"' "tcp 127.0.0.1:$PORT 3 true"
	assert_query .totals.unfinished 1
	assert_note '1 call had not returned'
	mkfifo fifo
	waits hang open
	report files trace
	assert_query '.files[0] | "\(.path) \(.opens) \(.time_ns > 2e8)"' "$HERE/fifo 0 true"
	assert_note '1 call had not returned'
}

@test "a wait ends when the program sees the end or an error, or gives up the socket" {
	for how in eof reset dup2 close_range shutdown; do
		waits "$how"
		report net trace
		assert_query '.replies[].unanswered' 1
		(($(query '.replies[].waited_ns') <= $(time_of -e libc:usleep) - $(time_of -e libc:connect)))
	done
}

@test "a datagram from an unnamed sender is a reply, and a one-way message needs none" {
	waits datagrams 1
	report net trace
	assert_query '.replies[] | "\(.name) \(.replies) \(.unanswered)"' "udp 127.0.0.1:$PORT 1 0"
	# MSG_TRUNC gave 1000 for a buffer of 10.
	assert_query .totals.received_bytes 11
	waits datagrams 2
	report net trace
	assert_query '.replies | length' 0
	assert_note 'unknown for 2 sends'
}

@test "a range that cuts a wait counts it until its end, and says so" {
	waits slow
	begin=$(time_of -e libc:usleep)
	for from in 1 $((begin + 50000000)); do
		report net trace --begin "$from" --end $((begin + 100000000))
		assert_query '.replies[] | "\(.unanswered) \(.waited_ns >= 1e8)"' '1 true'
		assert_note 'range cut short the wait for 1 reply'
	done
	run -0 "$LTTCTF" report net trace --begin "$from" --end $((begin + 100000000))
	assert_contains "$output" 'This part of the trace shows no calls'
	report net trace --begin "$from" --end $((begin + 100000000)) --filter 'count == 99'
	assert_query '.replies | length' 0
}

@test "reports on a cut copy say why descriptors have no names" {
	waits slow
	"$LTTCTF" convert trace -o later --begin $(($(time_of -e libc:usleep) + 1))
	for kind in files net; do
		report "$kind" later
		assert_note 'Give --begin to a report on the original'
	done
}

@test "a locked file and a timeout are failures, and a rename's has both paths" {
	waits fail
	report files trace
	assert_rows '.failures[] | "\(.call) \(.error) \(.path) \(.new_path)"' \
		{fcntl,lockf,flock}" EAGAIN $HERE/locked null" \
		"rename ENOENT $HERE/locked $HERE/absent/one" "link ENOENT $HERE/locked $HERE/absent/two"
	report net trace
	assert_query '.failures[] | "\(.count) \(.call) \(.reason)"' "1 read The socket's timeout ran out"
	report summary trace
	assert_rows '.failures[] | "\(.call) \(.on)"' {fcntl,lockf,flock,read}' null' \
		'rename locked -> absent/one' 'link locked -> absent/two'
}

@test "a connect of unknown outcome gets a note, and a failed freopen closes its descriptor" {
	waits mislead
	report net trace
	assert_query .totals.unconfirmed_connections 1
	assert_note 'may have been refused'
	report files trace
	assert_rows '.files[] | select(.written_bytes == 7).path' "$HERE/new"
}
