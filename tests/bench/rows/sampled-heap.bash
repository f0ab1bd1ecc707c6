# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq expands; run shares the variables
# --sample-bytes with stacks: what it costs redis, and how near its estimates are.

readonly SAMPLE_BYTES=64K LARGE_SITE_PERCENT=10 SAMPLED_PAIRS=10000000

redis_sampled() {
	session_open @memory --stacks --on-full wait --sample-bytes $SAMPLE_BYTES
	redis_timed session_control run --
	quietly session_control shutdown
	[[ $(<"$log") == *' 0 lost'* ]] || fail "events were lost: $(<"$log")"
	(($(count_checked libc:malloc) > 100)) || fail 'hardly any allocation was sampled'
}

# A second session records every allocation of the same run.
redis_worst_estimate() {
	local whole=$scratch/whole-trace
	rm -rf "$whole"
	quietly session_control create whole -o "$whole" -e @memory --stacks --on-full wait
	quietly session_control start
	redis_sampled
	"$BUILD/lttctf" report memory --json "$whole" >"$scratch/whole.json" 2>"$log"
	"$BUILD/lttctf" report memory --json "$trace" >"$scratch/sampled.json" 2>"$log"
	result=$(jq -s --argjson large $LARGE_SITE_PERCENT '.[1].sites as $estimates | .[0] |
		(.totals.allocated_bytes * $large / 100) as $least |
		[.sites[] | select(.bytes >= $least) | .stack as $stack |
			([$estimates[] | select(.stack == $stack).bytes] | add // 0) / .bytes - 1 | fabs * 100] | max' \
		"$scratch/whole.json" "$scratch/sampled.json")
	rm -rf "$whole"
}

pair_sampled() {
	lttctf_timed --stacks -e @memory --sample-bytes $SAMPLE_BYTES -- malloc $SAMPLED_PAIRS
	(($(count_checked libc:malloc) > 100)) || fail 'hardly any allocation was sampled'
}

row unsampled-pair "\`malloc\` and \`free\`, untraced" -- timed -- malloc $SAMPLED_PAIRS
row pair-sampled "\`malloc\` and \`free\` with stacks, sampled every $SAMPLE_BYTES" floor=unsampled-pair -- pair_sampled
row redis-unsampled 'A pipelined redis request, untraced' tool=redis-server -- redis_timed
row redis-sampled "A redis request with stacks, sampled every $SAMPLE_BYTES" floor=redis-unsampled \
	tool=redis-server -- redis_sampled
row redis-estimate "The worst error in the bytes of a site that has $LARGE_SITE_PERCENT% of them" unit=% \
	tool=redis-server -- redis_worst_estimate
