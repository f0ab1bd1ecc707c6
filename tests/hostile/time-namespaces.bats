#!/usr/bin/env bats
# A time namespace shifts CLOCK_MONOTONIC, but not the times in a trace.
# shellcheck disable=SC2016,SC2154 # Inner shells expand their own words, and bats sets $stderr.

load ../session/session

BEHIND=(unshare -UrT --monotonic -10)
AHEAD=(unshare -UrT --monotonic 100000)
STEPS=(clock sleep=100 emit=10 fork=5 clock)

setup() {
	enter_test_folder
	"${BEHIND[@]}" -f true || skip 'cannot make a time namespace'
}

# Each test:clock event holds the time of day, which no namespace shifts.
assert_right_times() {
	assert_lacks "$stderr" namespace
	assert_lacks "$stderr" 'not traced'
	assert_contains "$stderr" ' 0 lost'
	assert_equal "$("$LTTCTF" print --json -e test:clock trace |
		jq -sc 'map(.time_ns - first(.fields[]) | fabs < 5e7)')" '[true,true]'
	assert_equal "$(verified_in trace)" '15 events, 0 skipped, up to 9'
}

@test "a program that is behind or ahead has the right times, with either clock" {
	for clock in monotonic cycles; do
		record --clock $clock -e 'test:*' -- "${BEHIND[@]}" -f "$WORKLOAD" "${STEPS[@]}"
		assert_right_times
		record --clock $clock -e 'test:*' -- "${AHEAD[@]}" -f "$WORKLOAD" "${STEPS[@]}"
		assert_right_times
	done
}

@test "a daemon in a namespace agrees with programs outside it, and with the next daemon" {
	"${AHEAD[@]}" -f "$LTTCTF" create main -o trace -e 'test:*' --clock monotonic
	ctl start
	"$WORKLOAD" clock emit=10 fork=5
	kill_daemon
	"${BEHIND[@]}" -f "$WORKLOAD" clock
	ctl destroy
	assert_right_times
}

@test "a process that enters a namespace by fork or setns keeps its times" {
	need_command python3
	record --clock monotonic -e @wait -- unshare -Ur /usr/bin/python3 -c '
import ctypes, os
libc = ctypes.CDLL(None)
NEW_TIME = 0x80
libc.usleep(100000)
assert libc.unshare(NEW_TIME) == 0
with open("/proc/self/timens_offsets", "w") as offsets:
    offsets.write("monotonic -10 500000000")
if os.fork() == 0:
    libc.usleep(100000)
    os._exit(0)
os.wait()
assert libc.setns(os.open("/proc/self/ns/time_for_children", os.O_RDONLY), NEW_TIME) == 0
libc.usleep(100000)'
	assert_equal "$("$LTTCTF" print --json -e libc:usleep trace | jq -sc 'map(.time_ns) |
		[.[1] - .[0], .[3] - .[2], .[5] - .[4], .[2] - .[0], .[4] - .[2]] | map(. > 9.9e7 and . < 5e9)')" \
		'[true,true,true,true,true]'
}

@test "a program that has no /proc is named if its clock differs, and only then" {
	local without_proc=(-fm sh -c 'mount -t tmpfs none /proc && "$0" "$@"' "$WORKLOAD")

	unshare -Ur "${without_proc[@]}" emit=1 || skip 'cannot mount in a namespace'
	record --clock monotonic -e 'test:*' -- "${AHEAD[@]}" "${without_proc[@]}" "${STEPS[@]}"
	assert_contains "$stderr" 'workload seems to be in a time namespace'
	record --clock monotonic -e 'test:*' -- "${BEHIND[@]}" "${without_proc[@]}" "${STEPS[@]}"
	assert_contains "$stderr" 'workload seems to be in a time namespace'
	record --clock monotonic -e 'test:*' -- unshare -Ur "${without_proc[@]}" "${STEPS[@]}"
	assert_right_times
}
