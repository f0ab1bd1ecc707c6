#!/usr/bin/env bats
# Times follow the system clock, whatever it and the cycle counter do. A preloaded library warps them.
# shellcheck disable=SC2016,SC2034,SC2154 # Inner shells expand their own words, and helpers set the names.

load clock

# After the calibration the system clock gains 200 µs a second, and then loses as much.
drift() {
	tick 1
	let_daemon_look
	warp ppb=200000
	tick 10 50
	let_daemon_look
	warp ppb=-100000
	tick 4 50
}

@test "drift is taken out, also of chunks, copies and ranges, and other readers see plain CTF" {
	start_warping
	begin_warped -o trace
	drift
	ctl rotate
	tick 2 20
	ctl destroy
	assert_on_time trace
	assert_plain_ctf trace
	for options in --checksum=crc32 --merge --lttng; do
		ctl convert trace -o "copy$options" "$options"
		assert_on_time "copy$options"
	done

	"$LTTCTF" print --json -e test:clock trace >all
	mapfile -t times < <(grep -o '"time_ns":[0-9]*' all | cut -d : -f 2)
	for first in 1 8 10 15; do
		ctl print --json -e test:clock --begin "${times[first]}" --end "${times[first + 1]}" trace
		assert_equal "$output" "$(sed -n "$((first + 1)),+1p" all)"
	done
	ctl print --json -e test:clock trace/chunk-000002-*
	assert_equal "$output" "$(tail -n 2 all)"

	# Without its pairs a trace still opens, and shows how far it had drifted.
	rm trace/*/*/.clock
	clock_error readings trace
	((error > MOST_ERROR_US))
}

@test "drift is taken out of a snapshot that is taken later, and of a --pipe stream" {
	start_warping
	warped ctl create piped -e 'test:*' --pipe "cat >'$PWD/stream'"
	ctl start
	begin_warped -o trace --flight
	drift
	ctl snapshot
	ctl shutdown
	ctl receive -o received <stream
	assert_on_time trace/snapshot-000001-*
	assert_on_time received
	assert_plain_ctf received
}

@test "a new daemon goes on with the corrections of one that was killed" {
	start_warping
	begin_warped -o trace
	tick 1
	let_daemon_look
	warp wall="$HOUR" ppb=200000
	let_daemon_look
	tick 3 50
	warped kill_daemon
	tick 3 50
	warped ctl destroy
	assert_on_time trace
}

@test "when the system clock is set back, time goes on, the user is told, and a step forward makes up for it" {
	for clock in cycles monotonic; do
		mkdir "$clock" && cd "$clock"
		start_warping
		begin_warped -o trace --clock "$clock"
		tick 2
		let_daemon_look
		warp wall=-"$HOUR"
		tick 2 10
		ctl status
		assert_matches "$stderr" 'the system clock was set back.* 3,600\.000 s ahead'
		warp wall=$((3 * HOUR))
		let_daemon_look
		tick 2 10
		ctl shutdown
		assert_lacks "$stderr" 'set back'
		assert_on_time trace "2:$HOUR" 4:0
		assert_plain_ctf trace
		cd ..
	done
}

@test "a suspend wakes the daemon, so that the first events after it have their true time" {
	start_warping
	begin_warped -o trace --clock monotonic
	tick 1
	let_daemon_look
	daemon=$("$LTTCTF" list --json | jq .daemon_pid)
	warp wall=$((8 * HOUR))
	eventually is_drained steps
	eventually is_in_state "$daemon" S
	tick 2
	ctl destroy
	assert_on_time trace
	assert_plain_ctf trace
}

is_drained() {
	! read -rt 0 <>"$1"
}

# across_jump WARP-ARGUMENT...: events before the jump are still in the ring when the daemon sees it.
across_jump() {
	need_counter
	export WARP_COUNTER=1
	start_warping
	begin_warped -o trace
	ctl create flight -o flight -e 'test:*' --flight
	ctl start
	tick 1 200
	let_daemon_look
	tick 2
	warp "$@"
	let_daemon_look
	tick 3 20
	# A process that is born after it.
	warped "$LTTCTF" run -- "$WORKLOAD" clock >>readings
	ctl shutdown
	assert_lacks "$stderr" 'lost in'
	# A trapped read of the counter takes microseconds, and the calibration is that much worse.
	MOST_ERROR_US=2000
	for trace in trace flight; do
		assert_on_time "$trace"
		assert_plain_ctf "$trace"
	done
}

@test "a suspend that stops the cycle counter is taken out" {
	across_jump wall="$HOUR"
}

@test "a suspend that restarts the cycle counter loses no event and no time" {
	across_jump wall="$HOUR" restart=1
}

@test "a cycle counter that steps back loses no event and no time" {
	across_jump counter=-30000000000
}

@test "damaged clock pairs are passed over" {
	start_warping
	begin_warped -o trace
	tick 1
	let_daemon_look
	warp wall="$HOUR"
	let_daemon_look
	tick 1
	ctl destroy
	pairs=$(echo trace/*/.clock)
	{ head -c 32 /dev/zero && yes | head -c 64 && cat "$pairs" && printf cut; } >damaged
	mv damaged "$pairs"
	assert_on_time trace
}

@test "where the kernel does not rely on the cycle counter, or does not say, CLOCK_MONOTONIC is used" {
	local source=/sys/devices/system/clocksource/clocksource0

	unshare -rm mount -t tmpfs none $source 2>/dev/null || skip 'cannot mount in a namespace'
	for setup in 'echo hpet >current_clocksource' true; do
		for clock in '' --clock=cycles; do
			rm -rf trace
			run -0 --separate-stderr unshare -rm sh -c \
				"mount -t tmpfs none $source && (cd $source && $setup) && exec \"\$@\"" sh \
				"$LTTCTF" record -o trace -e 'test:*' $clock -- "$WORKLOAD" clock sleep=20 clock
			echo "$output" >readings
			assert_equal "$(grep -c -- '--clock monotonic was used' <<<"$stderr")" $((${#clock} > 0))
			grep -q 'description = "CLOCK_MONOTONIC"' trace/*/metadata
			assert_on_time trace
			assert_plain_ctf trace
		done
	done
}
