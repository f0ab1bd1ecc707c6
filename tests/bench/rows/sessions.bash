# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # inner shells expand; run shares the variables
# Named sessions: their commands, filters, live view and idle daemon.

readonly COMMAND_ROUNDS=20 IDLE_SECONDS=4 WATCHED_EVENTS=15 FILTERED_EVENTS=5000000

# sessions_open PATTERN: a running session, and a program that sleeps after loading its locale.
sessions_open() {
	session_open "$1"
	LC_ALL=C.UTF-8 LTTCTF_RUNDIR=$rundirs/sessions setpriv --pdeathsig TERM \
		"$BUILD/lttctf" run -- sleep 600 &
	sleeper=$!
	until [[ $(session_control list) == *sleep* ]]; do sleep 0.01; done
}

sessions_close() {
	kill "$sleeper"
	wait "$sleeper" || true
	quietly "$@"
}

# sessions_time_rounds [LAUNCHER]... -- COMMAND...: leaves the milliseconds of a stop and a start.
sessions_time_rounds() {
	local launcher=()
	while [[ $1 != -- ]]; do
		launcher+=("$1")
		shift
	done
	quietly "${launcher[@]}" bash -ec 'began=$EPOCHREALTIME
		for ((round = 0; round < $0; round++)); do "${@:2}" stop; "${@:2}" start; done
		echo "took $began $EPOCHREALTIME"' $COMMAND_ROUNDS "$@"
	result=$(awk -v rounds=$COMMAND_ROUNDS '$1 == "took" { print ($3 - $2) * 1000 / rounds }' "$log")
}

sessions_commands() {
	sessions_open @memory
	sessions_time_rounds env "LTTCTF_RUNDIR=$rundirs/sessions" -- "$BUILD/lttctf"
	sessions_close session_control shutdown
	(($(count_named libc:malloc) > 0)) || fail 'the program was not traced'
}

sessions_lttng_commands() {
	trace=$lttng_home/trace
	rm -rf "$trace"
	quietly lttng_control create bench --output "$trace"
	quietly lttng_control enable-event --userspace 'lttng_ust_libc:*'
	quietly lttng_control start
	"${as_lttng_user[@]}" LD_PRELOAD=liblttng-ust-libc-wrapper.so.1 LC_ALL=C.UTF-8 sleep 600 &
	sleeper=$!
	until [[ $(lttng_control list --userspace) == *sleep* ]]; do sleep 0.01; done
	sleep 0.1
	sessions_time_rounds "${as_lttng_user[@]}" -- lttng --no-sessiond
	sessions_close lttng_control destroy
	(($(count_named lttng_ust_libc:malloc) > 0)) || fail 'the program was not traced'
}

sessions_processor_ns() {
	awk '{ sum += $1 } END { printf "%.0f\n", sum }' /proc/"$1"/task/*/schedstat
}

sessions_idle() {
	local daemon before
	sessions_open @memory
	daemon=$(session_daemon)
	sleep 0.6
	before=$(sessions_processor_ns "$daemon")
	sleep $IDLE_SECONDS
	result=$(awk "BEGIN { print ($(sessions_processor_ns "$daemon") - $before) / $IDLE_SECONDS / 1e7 }")
	daemon_megabytes=$(awk '$1 == "VmHWM:" { print $2 * 1024 / 1e6 }' "/proc/$daemon/status")
	sessions_close session_control shutdown
}

sessions_memory_of_row_above() {
	result=$daemon_megabytes
}

# The longest that any event took to be shown, when its thread goes to sleep after it.
sessions_watch() {
	local line count=0 longest=0 delay shown
	sessions_open libc:chdir
	exec {shown}< <(session_control watch --json 2>&1)
	read -r line <&"$shown"
	session_control run -- bash -c 'for ((n = 0; n < $0; n++)); do cd .; sleep 0.11; done' $WATCHED_EVENTS &
	while ((count < WATCHED_EVENTS)) && read -r -t 5 line <&"$shown"; do
		[[ $line =~ time_ns\":([0-9]+)[0-9]{3},.*libc:chdir(_end)?\" ]] || continue
		delay=$((${EPOCHREALTIME/./} - BASH_REMATCH[1]))
		longest=$((delay > longest ? delay : longest)) count=$((count + 1))
	done
	wait $!
	expect 'events shown' $count $WATCHED_EVENTS
	sessions_close session_control shutdown
	exec {shown}<&-
	result=$(awk "BEGIN { print $longest / 1000 }")
}

# sessions_filtered EXPECTED FILTER [PROGRAM]
sessions_filtered() {
	local stored
	lttctf_timed -e 'bench:*' --filter "$2" -- "${3:-tracepoint}" $FILTERED_EVENTS
	[[ $(<"$log") != *'no event'* ]] || fail "$(<"$log")"
	stored=$(count_thread_events)
	expect 'events that the filter takes' "$stored" "$1"
}

sessions_recorded() {
	local stored
	lttctf_timed --flight -e 'bench:*' -- "$1" $FILTERED_EVENTS
	stored=$(count_thread_events)
	expect 'events stored or overwritten' $((stored + overwritten)) "$turns"
}

row stop-start "\`stop\` and \`start\`" unit=ms peer=lttng-stop-start -- sessions_commands
row lttng-stop-start "LTTng's \`stop\` and \`start\`" unit=ms tool=LTTng -- sessions_lttng_commands

row recorded "Tracepoint with no filter, \`--flight\`" -- sessions_recorded tracepoint
row rejected "Tracepoint rejected by \`wide < 7\`" floor=recorded -- sessions_filtered 7 'wide < 7'
row rejected-generally "Tracepoint rejected by \`wide == 1 \\|\\| narrow == 2\`" floor=recorded -- \
	sessions_filtered 2 'wide == 1 || narrow == 2'
row recorded-string "A string event with no filter, \`--flight\`" -- sessions_recorded string
row rejected-string "A string event rejected by \`path == \"/admin/*\"\`" floor=recorded-string -- \
	sessions_filtered 0 'path == "/admin/*"' string

row watch "Longest delay of \`watch\`" unit=ms -- sessions_watch
row idle 'Idle daemon, with a running session' 'unit=% of a core' -- sessions_idle
row idle-memory 'Peak memory of the idle daemon' unit=MB -- sessions_memory_of_row_above
