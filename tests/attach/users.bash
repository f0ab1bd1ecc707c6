# For the tests of tracing other users and containers. They run a copy of lttctf that all can read.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $stderr.

load command

BIN=$BATS_FILE_TMPDIR
NOBODY=65534
AS_NOBODY=(setpriv --reuid "$NOBODY" --regid "$NOBODY" --clear-groups)
AS_THIRD_USER=(setpriv --reuid 65533 --regid 65533 --clear-groups)
LTTCTF=$BIN/lttctf
WORKLOAD=$BIN/workload
export LD_LIBRARY_PATH=$BIN/.libs

setup_file() {
	((EUID == 0)) || return 0
	mkdir "$BIN/.libs"
	cp "$BUILD"/lttctf{,-sessiond,-probe} "$BUILD/tests/record/workload" "$BIN"
	cp "$BUILD"/.libs/liblttctf{.so.1,-preload.so} "$BIN/.libs"
	compile "$BIN/older-kernel" older-kernel.c
	chmod -R a+rX "$BIN"
}

setup() {
	need_root
	need_command jq
	need_command setpriv
	enter_test_folder
	open_folders "$BIN" "$PWD"
	chmod 1777 .
	umask 022
	"${AS_NOBODY[@]}" test -x "$WORKLOAD" || skip "needs root, and a temporary folder that all can enter"
}

teardown() {
	local guests

	[[ -n ${TEST_RUNDIR-} ]] || return 0
	mapfile -t guests < <(guest_directories | grep '^/dev/shm/lttctf-guest-')
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	[[ -z ${STOPPABLE:-} ]] || kill "$STOPPABLE" 2>/dev/null || true
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR" "${guests[@]}" "${OWN_RUNDIR-}"
}

need_attach() {
	[[ $(uname -m) == x86_64 ]] || skip "attaching needs x86-64"
	need_ptrace
}

# The paths in the records of this test's runtime directories, as the guests see them.
guest_directories() {
	find "$TEST_RUNDIR" -name 'guest-*' -exec grep -aoh '/[[:alnum:]/-]\{8,\}' {} + 2>/dev/null || true
}

# Sets $OWN_RUNDIR to a runtime directory of the user nobody, and $WITH_OWN to a way to use it.
make_own_rundir() {
	OWN_RUNDIR=$("${AS_NOBODY[@]}" mktemp -d /dev/shm/lttctf-test-XXXXXX)
	WITH_OWN=("${AS_NOBODY[@]}" env "LTTCTF_RUNDIR=$OWN_RUNDIR")
}

# The pids that have events of this name in a trace, on one line.
pids_with() {
	values "$1" "$2" .pid | sort -un | xargs
}

# env_of PID KEY: its values in the CTF traces of that process in ./trace.
env_of() {
	sed -n "s/^\t$2 = \(.*\);/\1/p" trace/*-"$1"{,.[0-9]*}/metadata 2>/dev/null | sort -u | xargs
}

# assert_exited PID STATUS: by the facts of ./trace. Before Linux 6.15 the status may be unknown.
assert_exited() {
	local end

	end=$(awk -v pid="$1" '$1 == "process" && $3 == pid { end = $5 " " $6 } END { print end }' trace/*/.recording)
	[[ $end == 'ended 0' ]] && ! printf '6.15\n%s\n' "$(uname -r)" | sort -CV && return
	assert_equal "$end" "exited $2"
}
