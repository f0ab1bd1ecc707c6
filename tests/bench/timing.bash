# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Runs a timed program. A workload is PROGRAM COUNT [THREADS [ARG]...], with PROGRAM in programs/.

# Runs a command with its output in $log, which is shown only if it fails.
quietly() {
	"$@" >"$log" 2>&1 </dev/null && return
	local status=$?
	((status != 130)) || exit "$status"
	cat "$log" >&2
	fail "\`$*\` ended with status $status"
}

# timed [LAUNCHER]... -- WORKLOAD
# Sets $result to the time of one turn, and $turns to the number of turns, warm-up included.
# A program that times each turn also sets $tail_ns.
# shellcheck disable=SC2034 # the rows read them
timed() {
	local launcher=()
	while [[ $1 != -- ]]; do
		launcher+=("$1")
		shift
	done
	local program=$2 count=$3 threads=${4:-1} warm_up=$(($3 / 10))
	quietly "${launcher[@]}" "$programs/$program" "$warm_up" "$count" "$threads" "${@:5}"
	result=$(sed -n 's/^ns_each //p' "$log")
	tail_ns=$(sed -n 's/^tail_ns //p' "$log")
	turns=$(((warm_up + count) * threads))
}
