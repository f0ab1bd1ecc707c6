# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq expands; run shares the variables
# Sampling with @cpu, beside perf with the same frequency and a stack copy of 16 KiB.

# The first gives about 3,800 samples. Both may be lowered for a quick look.
readonly SAMPLED_MS=${SAMPLED_MS:-3800} REDIS_SECONDS=${REDIS_SECONDS:-60}
readonly PERF_RECORD=(perf record -q -e task-clock -F 999 --call-graph 'dwarf,16384' -o perf.data)

perf_missing() {
	command -v perf >/dev/null || echo linux-perf
	[[ -x /usr/bin/python3 ]] || echo python3
	command -v redis-server >/dev/null || echo redis-server
	command -v g++ >/dev/null || echo g++
	command -v jq >/dev/null || echo jq
}

perf_prepare() {
	cat >busy.py <<-'EOF'
		import copy, json, sys, time
		data = {"k%d" % i: [i, str(i), {"x": [1.5] * 5}] for i in range(200)}
		turns, began = 0, time.process_time()
		while time.process_time() < int(sys.argv[1]) / 1e3:
		    json.loads(json.dumps(copy.deepcopy(data)))
		    turns += 1
		print("us_each", (time.process_time() - began) / turns * 1e6)
		print("ended", time.time())
	EOF
	cat >templates.cpp <<-'EOF'
		#include <regex>
		bool matches(const std::string &text) { return std::regex_match(text, std::regex(text)); }
	EOF
}

busy=(/usr/bin/python3 busy.py "$SAMPLED_MS")

# busy_timed [LAUNCHER]...: leaves the microseconds of a turn, and sets $answer_ms to the time from
# the program's end until the launcher's.
busy_timed() {
	local now
	quietly "$@" "${busy[@]}"
	now=$EPOCHREALTIME
	result=$(sed -n 's/^us_each //p' "$log")
	answer_ms=$(awk -v now="$now" '$1 == "ended" { print (now - $2) * 1e3 }' "$log")
}

# busy_reported FREQUENCY
busy_reported() {
	busy_timed "$BUILD/lttctf" report cpu --frequency "$1" --
	grep -q _PyEval_EvalFrameDefault "$log" || fail "the report lacks the interpreter: $(<"$log")"
}

perf_and_report() {
	"${PERF_RECORD[@]}" -- "$@" && perf report --stdio -i perf.data >perf.txt
}

busy_under_perf() {
	busy_timed perf_and_report
	grep -q _PyEval_EvalFrameDefault perf.txt || fail "perf's report lacks the interpreter"
	rm perf.data perf.txt
}

last_answer() {
	result=$answer_ms
}

# redis_loaded SECONDS LAUNCHER...
redis_loaded() {
	local server socket=$scratch/sampled.socket
	"${@:2}" redis-server --port 0 --unixsocket "$socket" --save '' >"$scratch/redis-log" 2>&1 &
	server=$!
	until redis-cli -s "$socket" ping &>/dev/null; do
		kill -0 $server || fail "redis did not start: $(<"$scratch/redis-log")"
		sleep 0.02
	done
	timeout "$1" redis-benchmark -s "$socket" -t set,get,incr,sadd,hset -P 16 -l -q >/dev/null || true
	redis-cli -s "$socket" shutdown nosave
	wait $server
}

# This takes long and varies little, so all repetitions share one trace.
redis_bytes() {
	trace=$scratch/redis-samples
	[[ -d $trace ]] || redis_loaded "$REDIS_SECONDS" lttctf_record -e @cpu --
	turns=$(count_checked cpu:sample)
	result=$(bytes_each_turn)
}

redis_bytes_under_perf() {
	redis_loaded 2 "${PERF_RECORD[@]}" --
	result=$(perf script -i perf.data -G -F tid 2>/dev/null |
		awk -v bytes="$(stat -c %s perf.data)" 'END { print bytes / NR }')
	rm perf.data
}

# complete_stacks TRACE, or complete_stacks -- PROGRAM [ARG]...
complete_stacks() {
	quietly "$BUILD/lttctf" report cpu --json -o report.json "$@"
	result=$(jq '.totals | 100 - 100 * .incomplete_samples / .samples' report.json)
}

# Both tools watch one run. Shares are of the time outside the kernel, which any user may sample.
largest_difference_of_shares() {
	quietly perf record -q -e task-clock:u -F 4999 -o perf.data -- \
		"$BUILD/lttctf" report cpu --json --top 0 -o report.json -- "${busy[@]}"
	jq -r '[.functions[] | select(.module)] | (map(.self_ns) | add) as $all | .[] |
		"\(.name) \(100 * .self_ns / $all)"' report.json >shares
	result=$(perf report --stdio -i perf.data --comms python3 --percentage relative --sort sym 2>/dev/null |
		awk 'NR == FNR { ours[$1] += $2; next }
		$2 == "[.]" && $3 ~ /^_?Py/ { apart = $1 - ours[$3]; if (apart ^ 2 > most) most = apart ^ 2; seen++ }
		END { if (seen) print sqrt(most) }' shares -)
	rm perf.data
}

row busy "Processor time of a busy Python program's turn, unobserved" unit=µs tool=perf -- busy_timed
row busy-99 "The turn with \`@cpu\` at 99 Hz" unit=µs floor=busy tool=perf -- busy_reported 99
row busy-999 "The turn with \`@cpu\` at 999 Hz" unit=µs floor=busy peer=busy-perf tool=perf -- busy_reported 999
row answer "From a program's end to the answer of \`report cpu\`" unit=ms peer=answer-perf tool=perf -- last_answer
row busy-perf "The turn under \`perf record --call-graph dwarf\`" unit=µs floor=busy tool=perf -- busy_under_perf
row answer-perf "From a program's end to the answer of \`perf report\`" unit=ms tool=perf -- last_answer
row sample-bytes "A stored sample, over $REDIS_SECONDS s of redis" unit=B peer=sample-bytes-perf tool=perf -- redis_bytes
row sample-bytes-perf 'A sample of redis that perf stores' unit=B tool=perf -- redis_bytes_under_perf
row complete-python 'Complete stacks of python3' unit=% tool=perf -- complete_stacks -- "${busy[@]}"
row complete-redis 'Complete stacks of redis' unit=% tool=perf -- complete_stacks "$scratch/redis-samples"
row complete-cc1plus 'Complete stacks of cc1plus' unit=% tool=perf -- \
	complete_stacks -- g++ -O3 -S -o /dev/null templates.cpp
row shares "The largest difference of a function's share from perf's" unit=points tool=perf -- \
	largest_difference_of_shares
