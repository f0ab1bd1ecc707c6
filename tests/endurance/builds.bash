# Runs the ordinary tests against another build. Those are kept in $BUILD/soak, to be brought up to date.

export BATS_TEST_TIMEOUT=1800

load endurance

# build_in DIRECTORY [CONFIGURE-ARGUMENT]...
build_in() {
	forget_outer_make
	[[ -e $1/Makefile ]] || configure_in "$@"
	"${ENTER[@]}" make -s -C "$1" -j"$(nproc)" check TESTS= 3>&- >"$1/build.log" 2>&1 ||
		fail "$(tail -n 30 "$1/build.log")"
}

# names_to_run FILE LEFT-OUT: as a regular expression. LEFT-OUT has lines of "FILE: NAME", and comments.
names_to_run() {
	sed -n "s|^$1: ||p" "$2" | sort >left-out
	sed -n 's/^@test "\(.*\)" {$/\1/p' "$SOURCE/tests/$1" | sort >names
	[[ -z $(comm -23 left-out names) ]] || fail "$1 has no test $(comm -23 left-out names)" || return
	comm -13 left-out names | sed 's/[^a-zA-Z0-9 ]/./g' | paste -sd '|'
}

# A bats of its own must not find this one's state.
afresh() (
	PATH=${PATH//"$BATS_LIBEXEC:"/}
	unset "${!BATS_@}" LTTCTF_RUNDIR
	exec "$@" 3>&- 4>&-
)

# run_one DIRECTORY LEFT-OUT TEST
run_one() {
	local names

	if [[ $3 == *.bats ]]; then
		names=$(names_to_run "$3" "$2") || return
		BUILD=$1 afresh "${ENTER[@]}" bats --tap --print-output-on-failure -f "^($names)\$" \
			"$SOURCE/tests/$3"
	else
		(cd "$1" && BUILD=$1 afresh "${ENTER[@]}" "$SOURCE/tests/run-tap" "tests/$3")
	fi
}

# assert_tests_pass DIRECTORY LEFT-OUT TEST...: each is a path below tests/.
assert_tests_pass() {
	local test failed=()

	for test in "${@:3}"; do
		run_one "$1" "$2" "$test" >tap 2>&1 || failed+=("$test")
		grep -v '^ok ' tap | cut -c 1-500
		note "$test: $(grep '^ok ' tap | grep -vic '# skip') passed," \
			"$(grep -ic '^ok .*# skip' tap) skipped, $(grep -iv '# skip' tap | grep -c '^not ok ') failed"
		grep -q '^ok ' tap || failed+=("$test")
	done
	assert_equal "${failed[*]}" ''
}

unit_tests_of() {
	# shellcheck disable=SC2016 # It is make's variable.
	make -s -C "$1" --eval 'show: ; @echo $(UNIT_TESTS:tests/%=%)' show
}
