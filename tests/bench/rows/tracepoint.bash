# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# An event of one uint32_t and one uint64_t.

readonly EVENTS=5000000 EVENTS_OFF=200000000

tracepoint_unmatched() {
	local stored
	lttctf_timed -e bench:other -- tracepoint $EVENTS_OFF
	stored=$(count_named bench:event)
	expect 'events that no rule asked for' "$stored" 0
}

# tracepoint_flight THREADS [PROGRAM]
tracepoint_flight() {
	local stored
	lttctf_timed --flight -e bench:event -- "${2:-tracepoint}" $EVENTS "$1"
	stored=$(count_named bench:event)
	((stored > 0)) || fail 'no event was stored'
	expect 'events stored or overwritten' $((stored + overwritten)) "$turns"
}

# tracepoint_to_disk COMMAND...
tracepoint_to_disk() {
	local stored
	"$@"
	event_bytes=$(bytes_each_turn)
	stored=$(count_thread_events)
	expect events "$stored" "$turns"
}

tracepoint_bytes_of_row_above() {
	# shellcheck disable=SC2034 # the row's sample
	result=$event_bytes
}

# LTTng does not count what it overwrites, but the events are numbered.
tracepoint_lttng_snapshot() {
	local last
	lttng_timed snapshot bench:event -- "${1:-lttng-tracepoint}" $EVENTS
	last=$(read_trace "$trace" | tail -n 1 | sed -nE 's/.* bench:event: .* wide = ([0-9]+) .*/\1/p')
	expect 'the number of the last event' "$last" $((turns - 1))
}

tracepoint_tail_of_row_above() {
	# shellcheck disable=SC2034 # the row's sample
	result=$tail_ns
}

tracepoint_lttng_off() {
	timed "${as_lttng_user[@]}" -- lttng-tracepoint $EVENTS_OFF
}

row clock 'Clock read' -- timed -- clock $EVENTS

row off 'Tracepoint off, no daemon' floor=clock peer=lttng-off -- timed -- tracepoint $EVENTS_OFF
row unmatched 'Tracepoint off, in a session' floor=clock peer=lttng-off -- tracepoint_unmatched
row lttng-off 'LTTng tracepoint off' floor=clock tool=LTTng -- tracepoint_lttng_off

row one-thread "Tracepoint, \`--flight\`" floor=clock peer=lttng-snapshot -- tracepoint_flight 1
row two-threads "Tracepoint on two threads, \`--flight\`" floor=one-thread -- tracepoint_flight 2
row lttng-snapshot 'LTTng tracepoint, snapshot mode' floor=clock tool=LTTng -- \
	tracepoint_lttng_snapshot

row median "One event timed alone, \`--flight\`: median" -- tracepoint_flight 1 latency
row tail "One event timed alone: 99.9th percentile, against LTTng's median" peer=lttng-median -- tracepoint_tail_of_row_above
row lttng-median 'One LTTng event timed alone: median' tool=LTTng -- tracepoint_lttng_snapshot lttng-latency
row lttng-tail 'One LTTng event timed alone: 99.9th percentile' tool=LTTng -- tracepoint_tail_of_row_above

row disk 'Tracepoint to disk' floor=clock peer=lttng-disk -- \
	tracepoint_to_disk lttctf_timed -e bench:event -- tracepoint $EVENTS
row size 'Size of an event on disk' unit=bytes peer=lttng-size -- tracepoint_bytes_of_row_above
row lttng-disk 'LTTng tracepoint to disk' floor=clock tool=LTTng -- \
	tracepoint_to_disk lttng_timed disk bench:event -- lttng-tracepoint $EVENTS
row lttng-size 'Size of an LTTng event on disk' unit=bytes tool=LTTng -- tracepoint_bytes_of_row_above

row request "\`TRACEPOINT_BEGIN\` or \`TRACEPOINT_END\`, to disk" floor=disk -- \
	tracepoint_to_disk lttctf_timed -e bench:request -- request $EVENTS
row request-filter 'The same, under a filter that takes them all' floor=disk -- \
	tracepoint_to_disk lttctf_timed -e bench:request --filter 'key >= 0' -- request $EVENTS
