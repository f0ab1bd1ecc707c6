#!/usr/bin/env bats
# What a stray write destroys is never passed off as overwritten, nor passed over in silence.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load ../session/session

# Offsets in a buffer file: the first entry of the ring table, and its writer's position.
RING=65536
COMMITTED=$((RING + 64))

# poke PID OFFSET NUMBER: sets eight bytes of its buffer file.
poke() {
	python3 -c 'import sys
with open(sys.argv[1], "r+b") as file:
    file.seek(int(sys.argv[2]))
    file.write(int(sys.argv[3]).to_bytes(8, "little"))' "$TEST_RUNDIR/buffer-$1"-* "$2" "$3"
}

peek() {
	od -An -t u8 -j "$2" -N 8 "$TEST_RUNDIR/buffer-$1"-* | xargs
}

# The closing line and ./trace: of 2,000 events that fit the ring, none is missing without a word.
assert_honest() {
	assert_equal "$(closing_count overwritten) $(checked '"\(.valid) \(.overwritten)"')" '0 true 0'
	read_lossy_trace
	assert_equal "$(count 'text = "x{77}"')" 1
	(($(count ' test:') >= 2001)) || assert_contains "$stderr" 'something overwrote'
}

@test "a snapshot reports a ring whose position or records were written over" {
	serve healthy
	serve app
	pid=${PID[app]}
	begin --flight --buffer-size 256K
	tell app emit=2000
	tell healthy text=77
	data=$(peek "$pid" $((RING + 8)))
	while read -r offset number; do
		echo "$number at $offset"
		original=$(peek "$pid" "$offset")
		poke "$pid" "$offset" "$number"
		rm -rf shot
		ctl snapshot -o shot
		rm -rf trace && mv shot trace
		assert_honest
		assert_contains "$stderr" 'something overwrote'
		poke "$pid" "$offset" "$original"
	done <<-END
		$COMMITTED $((1 << 40))
		$COMMITTED $((1 << 40 | 4096))
		$COMMITTED 3
		$data 0
		$((data + 65536)) 0
		$((data + 65536 + 72)) 1
	END
}

@test "record --flight reports a position that was set back" {
	start_recording -e 'test:*' --flight -- "$WORKLOAD" text=77 emit=2000 mark=ready await=go
	TEST_RUNDIR=$(echo "$TEST_RUNDIR"/*/run) poke "$(<ready)" "$COMMITTED" $((72 + 112 + 400))
	touch go
	finish_recording 0
	assert_contains "$stderr" 'something overwrote'
	assert_equal "$(closing_count overwritten)" 0
}

@test "random scribbles under --flight are never counted as overwritten, and no loss is silent" {
	for seed in $(seq "${SCRIBBLES:-10}"); do
		echo "seed $seed"
		record -e 'test:*' --flight -- sh -c '"$0" emit=2000 "$1" && "$0" text=77' "$WORKLOAD" "scribble=$seed"
		assert_equal "$(closing_count overwritten) $(checked '"\(.valid) \(.overwritten)"')" '0 true 0'
		read_lossy_trace
		assert_equal "$(count 'text = "x{77}"')" 1
		# A scribble on a descriptor can rename its events, so all are counted that are not the tracer's.
		(($(grep -acv ' lttctf:' events) >= 2001)) || assert_contains "$stderr" 'something overwrote'
	done
}

@test "a daemon that is short of descriptors survives buffer files that are cut and deleted" {
	(ulimit -n 24 && "$LTTCTF" create main -o trace -e 'test:*')
	ctl start
	for name in one two three four; do
		serve $name
		tell $name emit=5
	done
	DAEMON=$(status_of .daemon_pid)
	stop_daemon
	kill -KILL "${STARTED[@]}"
	truncate -s 0 "$TEST_RUNDIR"/buffer-*
	rm "$TEST_RUNDIR"/buffer-*
	kill -CONT "$DAEMON"
	assert_equal "$(status_of .daemon_pid)" "$DAEMON"
	ctl destroy
	assert_contains "$stderr" '20 events from 4 processes'
}
