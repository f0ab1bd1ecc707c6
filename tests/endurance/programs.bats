#!/usr/bin/env bats
# Other people's programs give the same results under `record --stacks` as without.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

export BATS_TEST_TIMEOUT=1800

load endurance

PYTHON=/usr/bin/python3

# With loopback alone, and a host name of its own, which one test changes. Bats ignores some signals.
isolated() {
	unshare --net --uts sh -c 'ip link set lo up && exec env --default-signal "$@"' sh "$@" \
		</dev/null 3>&-
}

# python_suite MODULE NAME [COMMAND]...: leaves NAME.outcomes, and the standard error in NAME.errors.
python_suite() {
	# Network namespaces do not confine VSOCK, and the suite itself breaks on a kernel without UDP-Lite.
	TMPDIR=$PWD isolated "${@:3}" "$PYTHON" -B -m test --verbose --ignore '*VSOCK*' \
		--ignore '*UDPLITE*' --junit-xml "$PWD/$2.xml" "$1" >"$2.log" 2>"$2.errors" || true
	"$PYTHON" "$SOURCE/tests/endurance/outcomes.py" "$2.xml" >"$2.outcomes"
}

assert_whole_trace() {
	note "${stderr##*$'\n'}"
	assert_equal "$(closing_count lost)" 0
	assert_equal "$(checked '"\(.valid) \(.events) \(.events_by_name["lttctf:stack"] > 0)"')" \
		"true $(closing_count events) true"
	babeltrace2_in_batches -o dummy
	assert_nothing_left
}

assert_python_agrees() {
	need_root
	need_command ip
	"$PYTHON" -c "import importlib.util as u; assert u.find_spec('test.$1')" 2>/dev/null ||
		skip "libpython3.11-testsuite is not installed"
	isolated true || skip "cannot make a network namespace"
	python_suite "$1" plain
	python_suite "$1" traced "$LTTCTF" record --stacks -o trace --
	note "$1:$(cut -d ' ' -f 2 plain.outcomes | sort | uniq -c | tr -s ' \n' ' ')"
	(($(grep -c ' passed$' plain.outcomes) >= 40))
	diff plain.outcomes traced.outcomes || fail "$(sed -n '/^=====/,$p' traced.log)"
	stderr=$(<traced.errors)
	assert_whole_trace
}

@test "Python's tests of threading have the same results when traced" {
	assert_python_agrees test_threading
}

@test "Python's tests of subprocess have the same results when traced" {
	assert_python_agrees test_subprocess
}

@test "Python's tests of os have the same results when traced" {
	assert_python_agrees test_os
}

@test "Python's tests of signal have the same results when traced" {
	assert_python_agrees test_signal
}

@test "Python's tests of socket have the same results when traced" {
	assert_python_agrees test_socket
}

@test "Python's tests of io have the same results when traced" {
	assert_python_agrees test_io
}

# build_project NAME [COMMAND]...: in the same place each time, since the files hold its path.
build_project() {
	cp -a configured work
	"${@:2}" make -C work -j4 >"$1.log" 2>"$1.errors" 3>&-
	(cd work && find . -type f -exec sha256sum {} + | sort -k 2) >"$1.sums"
	rm -r work
}

@test "make -j builds the same files of this project when traced" {
	configure_in work CFLAGS=-O0
	mv work configured
	build_project plain
	build_project traced "$LTTCTF" record --stacks -o trace --
	note "$(wc -l <plain.sums) files"
	grep -q ' \./lttctf-sessiond$' plain.sums
	diff plain.sums traced.sums
	diff <(sort plain.log) <(sort traced.log)
	diff <(sort plain.errors) <(sed '$d' traced.errors | sort)
	stderr=$(<traced.errors)
	ONE_IN=25 assert_whole_trace
}
