# shellcheck disable=SC2034 # The tests use these names.

load ../session/session

CHURN=$BUILD/tests/endurance/churn
# What runs a command for another build, such as an emulator.
ENTER=(env)

# Shows a figure in the log of a test that passes, too.
note() {
	echo "# $*" >&3
}

# The numbers of the test:turn events in babeltrace2's output, one a line.
turn_numbers() {
	sed -n 's/.* test:turn: .*number = \([0-9]*\).*/\1/p'
}

# assert_each_turn_once FILE COUNT
assert_each_turn_once() {
	(($2 > 0))
	sort -n "$1" | cmp - <(seq 0 $(($2 - 1))) || fail "$1 has $(wc -l <"$1") of $2 turns"
}

# What a process holds: KiB of its own memory, descriptors and mappings.
holdings_of() {
	local descriptors=(/proc/"$1"/fd/*)

	echo "$(awk '$1 == "RssAnon:" { print $2 }' "/proc/$1/status") ${#descriptors[@]}" \
		"$(wc -l <"/proc/$1/maps")"
}

buffer_files() {
	find "$TEST_RUNDIR" -name 'buffer-*' -o -name '.draft-*' | wc -l
}

has_buffer_files() {
	(($(buffer_files) == $1))
}

# Reads ./trace, with no warning, or only one in ONE_IN of its processes. In batches, since its time
# grows with the square of the streams.
babeltrace2_in_batches() {
	printf '%s\0' trace/* | sed -zn "1~${ONE_IN:-1}p" | xargs -0 -n 100 babeltrace2 "$@" 2>warnings
	[[ ! -s warnings ]] || fail "babeltrace2 warned: $(head -c 2000 warnings)"
}

forget_outer_make() {
	unset MAKEFLAGS MAKELEVEL MFLAGS TESTS TEST_LOGS TEST_SUITE_LOG
}

# configure_in DIRECTORY [ARGUMENT]...: for a build apart from the one that runs these tests.
configure_in() {
	[[ ! -e $SOURCE/config.status ]] || skip "the source tree is configured; build outside it"
	forget_outer_make
	mkdir -p "$1"
	(cd "$1" && "${ENTER[@]}" "$SOURCE/configure" --quiet "${@:2}")
}
