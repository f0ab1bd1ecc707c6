# shellcheck shell=bash disable=SC2034,SC2154 # run shares the variables
# Whether the cost of an event stays flat as threads, kinds and events multiply.

# scale_threads THREADS EVENTS-EACH: processor time, since most of the threads wait for a core.
scale_threads() {
	local stored
	lttctf_timed --flight --buffer-size 64K -e bench:event -- tracepoint "$2" "$1"
	result=$(sed -n 's/^processor_ns_each //p' "$log")
	stored=$(count_checked)
	expect 'events stored or overwritten' $((stored + overwritten)) "$turns"
}

scale_to_disk() {
	local stored
	lttctf_timed -e 'bench:*' -- "$@"
	stored=$(count_checked)
	expect events "$stored" "$turns"
}

# The floor of a long trace, which is kept meanwhile so that its pages are not used again.
scale_plain_writes() {
	local began=$EPOCHREALTIME
	quietly dd if=/dev/zero of="$scratch/zeros" bs=256K count=$(($1 * 16)) iflag=count_bytes
	result=$(awk "BEGIN { print ($EPOCHREALTIME - $began) * 1e9 / $1 }")
	rm "$scratch/zeros"
}

daemon_peak_kib() {
	awk '$1 == "VmHWM:" { print $2 }' "/proc/$(session_daemon)/status"
}

scale_memory() {
	local untraced traced before stored
	untraced=$("$programs/many-threads")
	session_open bench:event
	before=$(daemon_peak_kib)
	traced=$(LTTCTF_RUNDIR=$rundirs/sessions "$programs/many-threads")
	quietly session_control stop
	result=$(awk "BEGIN { print ($traced - $untraced + $(daemon_peak_kib) - $before) / 1000 }")
	quietly session_control shutdown
	stored=$(count_checked)
	expect events "$stored" 10000
}

row 1-thread "Processor time of an event on 1 thread, \`--flight\`" -- scale_threads 1 20000000
row 30-threads 'Processor time of an event on 30 threads' floor=1-thread -- scale_threads 30 1000000
row 1000-threads 'Processor time of an event on 1,000 threads' floor=1-thread -- scale_threads 1000 40000

row 10-kinds 'An event of one of 10 kinds, to disk' -- scale_to_disk kinds 5000000 1 10
row 10000-kinds 'An event of one of 10,000 kinds, to disk' floor=10-kinds -- scale_to_disk kinds 5000000 1 10000

row 10-million 'One of ten million events, to disk' -- scale_to_disk tracepoint 10000000
row 100-million 'One of a hundred million events, to disk' floor=10-million -- scale_to_disk tracepoint 100000000
row dd "Writing the bytes of an event with \`dd\`" -- scale_plain_writes 100000000
row 10-million-flight "One of ten million events, \`--flight\`" -- scale_threads 1 10000000
row 100-million-flight "One of a hundred million events, \`--flight\`" floor=10-million-flight -- \
	scale_threads 1 100000000

row thread-memory 'Memory for each of 1,000 threads of ten events' unit=KiB -- scale_memory
