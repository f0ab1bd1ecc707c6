# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../session/session

HOUR=3600000000000
MOST_ERROR_US=50

warp() {
	LD_PRELOAD='' "$BUILD/tests/hostile/warp" "$@"
}

# From here on, what `warped` starts has the clocks that `warp` sets.
start_warping() {
	export WARP=$PWD/warp WARP_STEPS=$PWD/steps
	mkfifo steps
	warp "$@"
}

warped() {
	LD_PRELOAD=$BUILD/tests/hostile/.libs/libwarp.so "$@"
}

need_counter() {
	[[ $(</sys/devices/system/clocksource/clocksource0/current_clocksource) == tsc ]] ||
		skip 'needs the time stamp counter'
}

# begin_warped OPTION...: a session, and the workload `app`, both with the false clocks.
begin_warped() {
	warped ctl create main -e 'test:*' "$@"
	ctl start
	warped serve app
	: >readings
}

# tick COUNT [MS]: so many events, each after a pause. Adds to ./readings.
tick() {
	local count

	for ((count = 0; count < $1; count++)); do
		tell app "sleep=${2:-0}" clock
		echo "$SERIAL" >>readings
		read -r _ <&"${REPLIES[app]}"
	done
}

# Returns once the daemon has stored all events so far, and has read the clocks.
let_daemon_look() {
	ctl status
}

# clock_error READINGS TRACE [LEAD]...: as clock-error.py. Sets $error.
clock_error() {
	local result

	result=$("$LTTCTF" print --json "$2" | python3 "$BATS_TEST_DIRNAME/clock-error.py" "$1" "${@:3}")
	echo "events, and the worst error in microseconds: $result"
	error=${result#* }
}

# assert_on_time TRACE [LEAD]...
assert_on_time() {
	clock_error readings "$@"
	((error <= MOST_ERROR_US))
}

assert_plain_ctf() {
	assert_equal "$("$LTTCTF" check --json "$1" | jq -r '"\(.valid) \(.lost)"')" 'true 0'
	for reader in babeltrace2 babeltrace; do
		"$reader" "$1" >events 2>warnings
		assert_equal "$(<warnings)" ''
		assert_equal "$(count test:clock)" "$(wc -l <readings)"
	done
}
