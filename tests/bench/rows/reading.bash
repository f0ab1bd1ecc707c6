# shellcheck shell=bash disable=SC2154,SC2034 # run sets the shared variables, and reads $result
# Reads ten million events that LTTng wrote.

readonly READING_TURNS=9090910 # with the warm-up, one more than ten million

reading_prepare() {
	[[ ! -d $scratch/reading ]] || return 0
	lttng_timed disk bench:event -- lttng-tracepoint $READING_TURNS
	mv "$trace" "$scratch/reading"
	reading_events=$turns
	expect 'events that check counts' \
		"$("$BUILD/lttctf" check --json reading | sed -E 's/.*"events":([0-9]+).*/\1/')" "$turns"
	expect 'lines that print shows' "$("$BUILD/lttctf" print reading | wc -l)" "$turns"
	expect 'lines of JSON' "$("$BUILD/lttctf" print --json reading | wc -l)" "$turns"
}

# reading_timed COMMAND...: the whole command's time for each event, with its output thrown away.
reading_timed() {
	local start
	reading_prepare
	start=$EPOCHREALTIME
	"$@" "${reading_from:-reading}" >/dev/null 2>"$log" || fail "\`$*\` failed: $(<"$log")"
	result=$(awk "BEGIN { print ($EPOCHREALTIME - $start) * 1e9 / $reading_events }")
}

# reading_copy VERSION COMMAND...: the same for a copy in that version of CTF.
reading_copy() {
	local copy=ctf-$1
	reading_prepare
	if [[ ! -d $copy ]]; then
		"$BUILD/lttctf" convert reading -o "$copy/reading" --ctf "$1" 2>"$log" || fail "convert failed: $(<"$log")"
		expect 'lines that print shows' "$("$BUILD/lttctf" print "$copy" | wc -l)" "$reading_events"
	fi
	reading_from=$copy/reading reading_timed "${@:2}"
}

reading_files() {
	find "$1" -type f -exec cat {} +
}

# Ten traces that share the files of one are read at once, as a hundred million events.
reading_memory() {
	local copy
	reading_prepare
	for copy in {0..9}; do
		mkdir -p copies
		cp -rl reading "copies/$copy"
	done
	command time -f %M -o "$log" "$BUILD/lttctf" print copies | wc -l >lines
	expect 'lines that print shows' "$(<lines)" $((10 * reading_events))
	result=$(awk '{ print $1 * 1024 / 1e6 }' "$log")
	rm -r copies
}

row files "Reading LTTng's files with \`cat\`, for each event" tool=LTTng -- reading_timed reading_files
row check "\`lttctf check\`" floor=files peer=dummy tool=LTTng -- reading_timed "$BUILD/lttctf" check
row dummy "\`babeltrace2 -o dummy\`" floor=files tool=LTTng name=babeltrace2 -- \
	reading_timed babeltrace2 -o dummy
row print "\`lttctf print\`" floor=files peer=pretty tool=LTTng -- reading_timed "$BUILD/lttctf" print
row json "\`lttctf print --json\`" floor=files peer=pretty tool=LTTng -- \
	reading_timed "$BUILD/lttctf" print --json
row pretty "\`babeltrace2\`" floor=files tool=LTTng name=babeltrace2 -- reading_timed babeltrace2
row check-ctf1 "\`lttctf check\` on a copy in CTF 1.8" tool=LTTng -- reading_copy 1.8 "$BUILD/lttctf" check
row check-ctf2 "\`lttctf check\` on a copy in CTF 2" floor=check-ctf1 tool=LTTng -- \
	reading_copy 2 "$BUILD/lttctf" check
row print-ctf1 "\`lttctf print\` on a copy in CTF 1.8" tool=LTTng -- reading_copy 1.8 "$BUILD/lttctf" print
row print-ctf2 "\`lttctf print\` on a copy in CTF 2" floor=print-ctf1 tool=LTTng -- \
	reading_copy 2 "$BUILD/lttctf" print
row print-memory "Memory of \`lttctf print\` on 100 million events" unit=MB tool=LTTng -- reading_memory
