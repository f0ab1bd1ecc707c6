#!/usr/bin/env bats
# A light load for STEADY_SECONDS, on the user's daemon and on that of `record` at the same time.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

: "${STEADY_SECONDS:=1800}"
export BATS_TEST_TIMEOUT=$((STEADY_SECONDS + 300))

load endurance

# Ten processes start each second, so in a full run this is 14 bytes for each.
MOST_GROWTH_KIB=128

# median FILE COLUMN QUARTER
median() {
	awk -v column="$2" -v quarter="$3" -v rows="$(wc -l <"$1")" \
		'int((NR - 1) * 4 / rows) + 1 == quarter { print $column }' "$1" | sort -n |
		awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'
}

# assert_flat FILE COLUMN UNIT LEEWAY: the last quarter against the second, since the first warms up.
assert_flat() {
	local early late

	early=$(median "$1" "$2" 2)
	late=$(median "$1" "$2" 4)
	note "$1: $early $3 in the second quarter, $late in the last"
	((late <= early + $4)) || echo "$1: $3 grew from $early to $late" >>growth
}

@test "under steady load the daemons' memory and descriptors stay flat, and no file is left" {
	local options=(--rotate-every 5s --keep 20M --on-rotate)
	local hook='babeltrace2 "$1" 2>>warnings | sed -n /test:turn:/p >>'
	local user_daemon load name

	ctl create box --flight -o box -e 'test:*' --buffer-size 64K
	ctl start
	ctl create main -o trace "${options[@]}" "${hook}session.events" -e '*'
	ctl start
	user_daemon=$(status_of .daemon_pid)
	"$LTTCTF" run -- "$CHURN" "steady=$STEADY_SECONDS" >session.count 3>&- &
	load=$!
	STARTED+=("$load")
	mkdir recording
	cd recording
	start_recording "${options[@]}" "$hook../record.events" -- \
		"$CHURN" rest "steady=$STEADY_SECONDS" rest
	rm ready
	touch go
	until [[ -e ready ]] || has_ended "$load"; do
		holdings_of "$user_daemon" >>../session
		holdings_of "$DAEMON" >>../record
		sleep 2
	done
	eventually test -s ready
	touch go
	finish_recording 0
	assert_equal "$(closing_count lost) $(cat warnings)" '0 '
	cd "$BATS_TEST_TMPDIR"
	wait "$load"
	ctl destroy main
	assert_equal "$(closing_count lost) $(cat warnings)" '0 '
	note "session: ${stderr##*$'\n'}"
	note "record: $(tail -n 1 recording/stderr)"
	ctl destroy box

	for name in session record; do
		assert_flat "$name" 1 KiB "$MOST_GROWTH_KIB"
		assert_flat "$name" 2 descriptors 4
		assert_flat "$name" 3 mappings 4
	done
	[[ ! -e growth ]] || fail "$(<growth)"
	assert_each_turn_once <(turn_numbers <session.events) "$(<session.count)"
	assert_each_turn_once <(turn_numbers <record.events) "$(<recording/stdout)"
	eventually has_buffer_files 0
	ctl shutdown
	# Programs that are still running would have the control file mapped.
	assert_equal "$(ls -A "$TEST_RUNDIR")" control
}
