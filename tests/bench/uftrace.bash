# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Times a workload under uftrace.

uftrace_missing() {
	command -v uftrace >/dev/null || echo uftrace
}

# uftrace_timed [--patch=FUNCTION] WORKLOAD
# Like timed, and checks that each turn's call of leaf() was recorded.
uftrace_timed() {
	local output=$scratch/uftrace options=()
	[[ $1 != --patch=* ]] || { options=("$1") && shift; }
	rm -rf "$output"
	timed uftrace record --data "$output" --no-libcall --no-event "${options[@]}" -- "$@"
	quietly uftrace report --data "$output" --no-pager --output-fields call
	expect calls "$(awk '$2 == "leaf" { print $1 }' "$log")" "$turns"
}
