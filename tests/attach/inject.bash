# Shared by the tests of tools/attach/. They use a stand-in for the shim, which spoils what it can.
# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load attach

ATTACHER=$BUILD/tests/attach/attacher
BIN=$BATS_FILE_TMPDIR
STAND_IN=$BIN/liblttctf-preload.so
AS_NOBODY=(setpriv --reuid=65534 --regid=65534 --clear-groups)
# The values of enum attach_status.
GONE=1 NOT_A_PROCESS=2 OWN=3 NOT_PERMITTED=4 NO_PTRACE=5 TRACED=6 STOPPED=7 SECCOMP=8
UNSUPPORTED=9 NO_SAFE_MOMENT=10 FAILED=11

compile_common() {
	compile "$STAND_IN" stand-in.c -shared -fPIC -Wl,-soname,liblttctf-preload.so
	compile "$BIN/situations" situations.c -fexceptions -rdynamic -Wl,-z,now
}

setup() {
	[[ $(uname -m) == x86_64 ]] || skip "attaching works only on x86-64"
	need_ptrace
	enter_test_folder
	STARTED=()
}

teardown() {
	((${#STARTED[@]} == 0)) || { kill -KILL "${STARTED[@]}" || true; wait "${STARTED[@]}" || true; } 2>/dev/null
	rm -rf "${TEST_RUNDIR-}"
}

# Like eventually, but quick to notice.
soon() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		((SECONDS < deadline)) || fail "never came true: $*" || return
		sleep 0.005
	done
}

has_said() {
	grep -qx -- "$1" out
}

# start COMMAND...: sets $PID, once it has written "ready" to ./out.
start() {
	: >out
	"$@" >out 2>&1 </dev/null 3>&- &
	PID=$!
	STARTED+=("$PID")
	soon has_said ready
}

is_asleep() {
	! grep -h '^State:' /proc/"$PID"/task/*/status | grep -qv '[SZ] (' &&
		! grep -qs running /proc/"$PID"/task/*/syscall
}

# The same, once all its threads sleep.
start_asleep() {
	start "$@"
	soon is_asleep
}

# attach [SETTING]...: with as much patience as a loaded machine needs.
attach() {
	"$ATTACHER" -d -p 60000 "$PID" "$STAND_IN" "$@" >attached || fail "$(<attached)"
}

# finish LINE...: ends it, and checks all that it wrote after "ready".
finish() {
	kill "$PID" 2>/dev/null || true
	wait "$PID" || true
	assert_equal "$(tail -n +2 out)" "$(printf '%s\n' "$@")"
}

# A pause shows in these counts.
switches() {
	grep -h '^voluntary_ctxt' /proc/"$PID"/task/*/status
}

# assert_refused STATUS TEXT [OPTION]...: and no thread of it has run.
assert_refused() {
	local before

	before=$(switches)
	run "-$1" "$ATTACHER" "${@:3}" "$PID" "$STAND_IN"
	assert_contains "$output" "$2"
	assert_equal "$(switches)" "$before"
	[[ ! -e entered ]]
}

# Lets the user nobody run the programs and write here.
open_to_all() {
	open_folders "$BIN" "$PWD"
	chmod a+w .
	cp "$ATTACHER" attacher
	"${AS_NOBODY[@]}" test -x "$BIN/situations" || skip "needs root, and a temporary folder that all can enter"
}
