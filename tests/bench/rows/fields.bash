# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# A string event, a span, and the code that a tracepoint adds.

readonly FIELD_TURNS=2000000

# fields_to_disk EVENTS-EACH-TURN COMMAND...
fields_to_disk() {
	local stored
	"${@:2}"
	stored=$(count_thread_events)
	expect events "$stored" $(($1 * turns))
}

# Counts the part that the compiler moves out of line too.
site_bytes() {
	# shellcheck disable=SC2034 # the row's sample
	result=$(nm --print-size --radix=d "$programs/$1" | awk '
		$4 ~ /^with_site/ { bytes += $2 }
		$4 == "without_site" { bytes -= $2 }
		END { print bytes }')
}

row string 'Event with a string, to disk' peer=lttng-string -- \
	fields_to_disk 1 lttctf_timed -e bench:string -- string $FIELD_TURNS
row lttng-string 'LTTng event with a string' tool=LTTng -- \
	fields_to_disk 1 lttng_timed disk bench:string -- lttng-string $FIELD_TURNS

row span 'Span, to disk' peer=lttng-span -- \
	fields_to_disk 2 lttctf_timed -e bench:span -- span $FIELD_TURNS
row span-off 'Span, off' -- timed -- span $((100 * FIELD_TURNS))
row lttng-span 'LTTng pair of events' tool=LTTng -- \
	fields_to_disk 2 lttng_timed disk 'bench:*' -- lttng-span $FIELD_TURNS

row site 'Code of a tracepoint' unit=bytes peer=lttng-site -- site_bytes site
row lttng-site 'Code of an LTTng tracepoint, without its probe' unit=bytes tool=LTTng -- \
	site_bytes lttng-site
