# Shared by the bats tests. `make check` sets BUILD and SOURCE; by hand, set BUILD.
# shellcheck disable=SC2034,SC2154 # bats sets $status and $stderr, and the tests use these names.

bats_require_minimum_version 1.5.0

SOURCE=${SOURCE:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}
BUILD=${BUILD:-$SOURCE}
LTTCTF=$BUILD/lttctf
SHIM=$BUILD/.libs/liblttctf-preload.so
PROGRAMS=$BUILD/tests/programs
SHARED=$SOURCE/../shared
BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-300}
# Other locales make libc read files of its own, which the traces would show.
export LC_ALL=C
# lttctf, gdb and valgrind would ask these servers for debug data.
unset DEBUGINFOD_URLS

# Each test works in an empty folder, with a runtime directory of its own.
enter_test_folder() {
	cd "$BATS_TEST_TMPDIR" || return
	LTTCTF_RUNDIR=$(mktemp -d /dev/shm/lttctf-test-XXXXXX)
	export LTTCTF_RUNDIR
	TEST_RUNDIR=$LTTCTF_RUNDIR
}

# To skip a whole file, replace this. bats 1.8 counts a skip in setup_file as a failure.
setup() {
	enter_test_folder
}

teardown() {
	rm -rf "$TEST_RUNDIR"
}

fail() {
	echo "$*" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "expected \"$2\" but got \"$1\""
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected \"$2\" in \"$1\""
}

assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "did not expect \"$2\" in \"$1\""
}

assert_matches() {
	[[ $1 =~ $2 ]] || fail "expected a match of \"$2\" in \"$1\""
}

# record_status STATUS ARG...: records into ./trace. Sets $output and $stderr.
record_status() {
	local expected=$1
	shift
	rm -rf trace
	run "-$expected" --separate-stderr "$LTTCTF" record -o trace "$@"
}

record() {
	record_status 0 "$@"
}

# Writes babeltrace2's reading of ./trace to ./events, and its warnings to ./warnings. The ids of
# spans differ from run to run, and are left out.
read_lossy_trace() {
	babeltrace2 --no-delta "$@" trace >events 2>warnings || fail "$(head -c 2000 warnings)"
	if grep -aq 'span_id = ' events; then sed -i 's/, { span_id = 0x[0-9A-F]* }//' events; fi
}

# shellcheck disable=SC2120 # The arguments are optional.
read_trace() {
	read_lossy_trace "$@"
	[[ ! -s warnings ]] || fail "babeltrace2 warned: $(head -c 2000 warnings)"
}

# How many lines of ./events match the extended regular expression.
count() {
	grep -acE -- "$1" events || true
}

# The fields of each event of that name, as babeltrace2 shows them, one event a line.
fields_of() {
	grep -aF -- " $1: { tid = " events | sed 's/^[^{]*{[^}]*}, //'
}

# The sum of the losses that babeltrace2 warned of.
discarded() {
	awk '/discarded [0-9]+ event/ { sum += $4 } END { printf "%d\n", sum }' warnings
}

# The number before a word of the closing line, such as "lost"; 0 if the word is not there.
closing_count() {
	local pattern="([0-9,]+) $1"

	if [[ ${stderr##*$'\n'} =~ $pattern ]]; then
		echo "${BASH_REMATCH[1]//,/}"
	else
		echo 0
	fi
}

# Repeats a command until it succeeds, for up to 20 seconds.
eventually() {
	local try

	for ((try = 0; try < 400; try++)); do
		"$@" && return
		sleep 0.05
	done
	fail "never came true: $*"
}

free_port() {
	python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# configure_nginx PORT: writes ./nginx.conf, for three workers that each answer with their pid.
configure_nginx() {
	cat >nginx.conf <<-EOF
		daemon off; worker_processes 3; pid nginx.pid; error_log errors warn;
		events { worker_connections 64; }
		http {
			access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
			uwsgi_temp_path t; scgi_temp_path t;
			server { listen 127.0.0.1:$1 reuseport; return 200 \$pid; }
		}
	EOF
}

need_command() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

# need_glibc VERSION: of the programs that cc builds.
need_glibc() {
	local minor

	minor=$(cc -E -dM -include features.h - </dev/null | sed -n 's/^#define __GLIBC_MINOR__ //p')
	((minor >= ${1#2.})) || skip "this glibc lacks what came with $1"
}

need_root() {
	((EUID == 0)) || skip "needs root"
}

need_shared() {
	[[ -e $SHARED/$1 ]] || skip "../shared/$1 is absent"
}

# Sets $DATA, and $as to the words that run a command as its owner.
make_database() {
	local programs=(/usr/lib/postgresql/*/bin)

	PATH=${programs[-1]}:$PATH
	need_command initdb
	DATA=$(mktemp -d /dev/shm/lttctf-postgres-XXXXXX)
	if ((EUID == 0)); then
		as=(setpriv --reuid=65534 --regid=65534 --clear-groups env -C /)
		chown 65534 "$DATA"
	fi
	"${as[@]}" initdb --no-sync -U test -A trust -D "$DATA" >initdb.log
}
