# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Counts what is in the CTF trace at $trace, whichever tracer wrote it.

readonly MARKED_SIZE=1001 # as in programs/marked-pair.h

# expect WHAT FOUND EXPECTED
expect() {
	[[ $2 == "$3" ]] || fail "$1: found ${2:-none}, expected $3"
}

# read_trace DIR [OPTION]...
# Warnings are dropped: overwriting causes them, and any other loss shows in the counts.
read_trace() {
	babeltrace2 "$@" 2>"$scratch/reader-log" && return
	local status=$?
	((status != 2)) || exit 130 # how babeltrace2 ends on Ctrl-C
	cat "$scratch/reader-log" >&2
	fail "babeltrace2 cannot read $1"
}

# count_named NAME [DIR]
count_named() {
	read_trace "${2:-$trace}" --no-delta --clock-cycles |
		awk -v name=" $1: " 'index($0, name) { count++ } END { print count + 0 }'
}

# Counts the events of the threads' streams, several times faster than printing their names.
# It removes the streams that describe the process.
count_thread_events() {
	find "$trace" -name process_info -delete
	read_trace "$trace" --component sink.utils.counter --params step=+0 |
		awk '$2 == "Event" { print $1 }'
}

# count_marked_pairs PROVIDER [FIELD]
# Counts each malloc of the marked size whose block is then freed. Both must have FIELD, if given.
count_marked_pairs() {
	read_trace "$trace" --no-delta --clock-cycles |
		awk -v malloc=" $1:malloc: " -v free=" $1:free: " -v size=" size = $MARKED_SIZE," \
			-v field=" ${2:-ptr} = " '
		!index($0, field) || !match($0, / ptr = 0x[0-9A-F]+/) { next }
		{ block = substr($0, RSTART, RLENGTH) }
		index($0, malloc) && index($0, size) { held[block] }
		index($0, free) && block in held { pairs++; delete held[block] }
		END { print pairs + 0 }'
}

# expect_pairs EXPECTED PROVIDER [FIELD]
expect_pairs() {
	local pairs
	pairs=$(count_marked_pairs "${@:2}")
	expect "malloc and free pairs${3:+ with a $3}" "$pairs" "$1"
}

# Prints the size of all the trace's files over the number of turns.
bytes_each_turn() {
	find "$trace" -type f -printf '%s\n' |
		awk -v turns="$turns" '{ bytes += $1 } END { print bytes / turns }'
}

# count_checked [NAME]: by our own reader, where babeltrace2 would take minutes. Without a name, it
# counts all events but the tracer's own.
count_checked() {
	"$BUILD/lttctf" check "$trace" | tr -d , | awk -v name="${1:-}" '
		NF == 2 && (name ? $2 == name : $2 !~ /^lttctf:/) { count += $1 } END { print count + 0 }'
}
