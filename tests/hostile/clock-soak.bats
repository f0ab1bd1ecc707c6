#!/usr/bin/env bats
# Ten real minutes, with the machine's own clocks and with warped ones. CLOCK_SECONDS shortens it.
# shellcheck disable=SC2034,SC2154 # The helpers and bats share these names.

CLOCK_SECONDS=${CLOCK_SECONDS:-600}
BATS_TEST_TIMEOUT=$((2 * CLOCK_SECONDS + 60))

load clock

report() {
	clock_error "$2" "$3"
	echo "# $1: $(wc -l <"$2") events, at worst $error µs off" >&3
}

@test "over ten minutes, times stay within 50 µs of the system clock, also while it is steered and suspended" {
	steps=()
	for ((count = 0; count < 20 * CLOCK_SECONDS; count++)); do
		steps+=(clock sleep=50)
	done
	"$LTTCTF" record -o true -e 'test:*' -- "$WORKLOAD" "${steps[@]}" >true-readings 3>&- &
	recorder=$!

	start_warping
	begin_warped -o trace --rotate-every 60s
	ctl create flight -o flight -e 'test:*' --flight
	ctl start
	RANDOM=1
	for ((round = 1, SECONDS = 0; SECONDS < CLOCK_SECONDS; round++)); do
		tick 200 50
		warp ppb=$(((RANDOM % 201 - 100) * 1000))
		if ((round % 10 == 0)); then
			warp wall="$HOUR"
			let_daemon_look
		fi
	done
	ctl shutdown
	wait "$recorder"

	report 'own clock' true-readings true
	((error <= MOST_ERROR_US))
	rm -f true/*/.clock
	report 'own clock, without pairs' true-readings true
	for trace in trace flight; do
		report "warped clock, $trace" readings "$trace"
		((error <= MOST_ERROR_US))
		assert_plain_ctf "$trace"
	done
}
