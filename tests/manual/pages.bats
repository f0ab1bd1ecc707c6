#!/usr/bin/env bats
# Runs the commands that the manual shows, each page's in one shell, and follows its links.
# shellcheck disable=SC2016,SC2154 # Some texts must stay unexpanded, and bats sets $output.

load manual

# Blocks that are not run, by their first line, and where they are tested instead.
NOT_RUN=(
	'scripts/' './autogen.sh' 'systemctl ' # installing: tests/install
	'make ' 'row '                         # the benchmark, the fuzzers and the soak tests
	'lttctf top -- '                       # it needs a terminal: tests/live/screen.bats
	'lttctf view '                         # it runs until it is ended: tests/page
	'clickhouse-client '                   # tests/report/exports.bats
)
# Each of these has a test below.
RUN=(README doc/getting-started doc/reference/{leaks,patterns-and-filters,reader-api,sampling}
	doc/guides/{coming-from,recording,tracepoints,libc-calls,library-functions,functions,sessions}
	doc/guides/{memory-grows,running-processes,slow-or-stuck,system-calls,usdt-probes,requests}
	doc/guides/{live,flight-recorder,long-runs,reading,reports,ci,exports})

pages() {
	ls "$SOURCE"/{README,CONTRIBUTING}.md "$SOURCE"/doc/*.md "$SOURCE"/doc/{guides,reference,internals}/*.md
}

# The `sh` blocks, and the commands of the `console` blocks.
commands_of() {
	NOT_RUN=$(printf '%s\n' "${NOT_RUN[@]}") awk '
		BEGIN { split(ENVIRON["NOT_RUN"], not_run, "\n") }
		/^```/ { kind = substr($0, 4); lines = goes_on = 0; next }
		kind == "console" && !goes_on && !sub(/^\$ /, "") { next }
		kind != "sh" && kind != "console" { next }
		!lines++ { for (i in not_run) if (index($0, not_run[i]) == 1) { kind = ""; next } }
		{ print; goes_on = /\\$/ }' "$1"
}

# pkg-config finds the libraries in the build tree.
setup_file() {
	export PKG_CONFIG_PATH=$BATS_FILE_TMPDIR
	for name in lttctf lttctf-reader; do
		printf '%s\n' "Name: $name" 'Description: built' 'Version: 0' "Cflags: -I$SOURCE/include" \
			"Libs: -L$BUILD/.libs -Wl,-rpath,$BUILD/.libs -l$name" >"$PKG_CONFIG_PATH/$name.pc"
	done
	# shellcheck disable=SC2046 # They are separate flags.
	cc -g "$SOURCE/examples/shop.c" -o "$BATS_FILE_TMPDIR/shop" $(pkg-config --cflags --libs lttctf)
}

# follow PAGE [TOOL]...: any failing command fails it, but the one that is meant to crash.
follow() {
	local tool

	for tool in "${@:2}"; do
		need_command "$tool"
	done
	ln -s "$SOURCE/examples" .
	{
		echo 'ulimit -c 0; set -o pipefail; unset MAKEFLAGS MAKELEVEL'
		echo 'trap '\''[[ $BASH_COMMAND == *"./shop crash" ]] || { echo "failed: $BASH_COMMAND"; exit 1; }'\'' ERR'
		echo 'trap '\''kill $(jobs -p) 2>/dev/null || true'\'' EXIT'
		commands_of "$SOURCE/$1.md" | sed "s/127.0.0.1:9464/127.0.0.1:${PORT:-9464}/"
	} >script
	bash script >said 2>&1 3>&- || fail "$(tail -n 20 said)"
}

with_shop() {
	cp "$BATS_FILE_TMPDIR/shop" .
}

# assert_said EXPRESSION...
assert_said() {
	local expression

	for expression; do
		grep -aqE -- "$expression" said || fail "nothing matched $expression in: $(tail -n 20 said)"
	done
}

# The page shows the report's row as it is printed.
assert_leak_as_shown() {
	grep -qxF "$(grep -E '^10.0 KiB +20 ' "$SOURCE/$1.md")" said
	assert_said '^10.0 KiB +20 '
}

@test "the README's commands give the leak and a page" {
	follow README
	assert_leak_as_shown README
	grep -q shop:order trace.html
}

@test "getting started answers its eight questions" {
	follow doc/getting-started jq make sqlite3
	assert_leak_as_shown doc/getting-started
	assert_said ' 200 .* shop:order$' '/tiny\.c$' 'mutex .* stock_lock$' \
		'[1-9][0-9,]+ events from 1 process, .* in busy;' 'died of SIGABRT' \
		'shop:order\(id=150,.*<unfinished>' 'sql="select \* from t"'
	grep -q shop:order shop.html
}

@test "coming from other tools" {
	follow doc/guides/coming-from
	assert_said 'libc:.* = -1 ENOENT' '[Pp]eak'
}

@test "recording" {
	follow doc/guides/recording sqlite3
	assert_said 'sqlite3\[[0-9]+\] libc:malloc' '0 lost, .* in files'
}

@test "patterns and filters" {
	follow doc/reference/patterns-and-filters
	assert_said 'libc:open\(pathname="/etc/passwd"'
}

@test "sampling" {
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "cannot use perf events"
	follow doc/reference/sampling
	assert_said 'sched:off' 'destroyed profiler'
	assert_contains "$(lttctf check hot)" cpu:sample
}

@test "tracepoints" {
	follow doc/guides/tracepoints
	assert_said 'hello:greeting\(i=1'
	assert_equal "$(tail -n 4 said)" "$(grep -A 4 '^\$ lttctf list' "$SOURCE/doc/guides/tracepoints.md" | tail -n 4)"
}

@test "requests" {
	follow doc/guides/requests
	assert_said 'pipeline:job\(key=21, size=2100.*\(status=200\)' '^pipeline:job\(key=21, .* took ' ' 80 .* pipeline:backlog'
	grep -q '"name":"pipeline:store"' pipeline.otlp
}

@test "libc calls and stacks" {
	with_shop
	follow doc/guides/libc-calls
	assert_said 'wc\[[0-9]+\] libc:read\(' 'libc:calloc.* at take_stock shop.c:28'
	assert_contains "$(lttctf print stacks)" lttctf:stack
}

@test "the commands of the guide to system calls work" {
	grep -q 'define WITH_ZYDIS 1' "$BUILD/config.h" || skip "this build cannot rewrite x86-64 code"
	LTTCTF_CACHE=$PWD/cache follow doc/guides/system-calls getent python3
	assert_said 'syscall:openat\(.*"/etc/passwd"' 'syscall:futex\(.* at ' 'libc:opendir'
}

@test "library functions" {
	follow doc/guides/library-functions sqlite3 /usr/bin/python3
	assert_said 'sql="select 1"'
	assert_contains "$(lttctf print steps)" call:sqlite3_step
}

@test "any function" {
	[[ -e $BUILD/.libs/liblttctf-stubs.so ]] || skip "needs Zydis on x86-64"
	follow doc/guides/functions sqlite3
	assert_said 'func:sqlite3_step' 'func:sqlite3_prepare_v2.*sql="select 1"'
}

@test "USDT probes" {
	[[ $(uname -m) == x86_64 ]] || skip "USDT probes are recorded only on x86-64"
	follow doc/guides/usdt-probes /usr/bin/python3
	assert_said 'arg0="json.scanner"' ' usdt:python:import__find__load$' 'Name: order_begin'
}

@test "sessions" {
	with_shop
	follow doc/guides/sessions
	assert_said 'session web: running' 'shop:order\(id=' 'destroyed big' 'did you mean "shop:order"'
}

@test "running processes" {
	[[ $(uname -m) == x86_64 ]] || skip "attaching needs x86-64"
	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope || skip "cannot use ptrace"
	follow doc/guides/running-processes redis-server
	assert_said '/appendonly' 'libc:write\(' 'destroyed later: [1-9]' 'detached redis-server'
}

@test "slow or stuck" {
	((EUID == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip "cannot use perf events"
	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope || skip "cannot use ptrace"
	with_shop
	follow doc/guides/slow-or-stuck redis-server make jq
	assert_said '^shop:order\(id=80,.* took ' 'waiting for sleep\[[0-9]+\]: sleep 0'
}

@test "memory grows" {
	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope || skip "cannot use ptrace"
	follow doc/guides/memory-grows
	assert_said ' mmap  open_session hoard.c:' ' heap  remember hoard.c:'
}

@test "live figures" {
	((EUID == 0)) || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope || skip "cannot use ptrace"
	with_shop
	PORT=$(free_port) no_proxy='*' follow doc/guides/live jq curl
	assert_said '^\["shop:order",200,' '^lttctf_span_duration_seconds_count\{name="shop:order"\} ' \
		'shop:order\(id=40,.* at fill_order'
}

@test "the flight recorder" {
	with_shop
	follow doc/guides/flight-recorder
	assert_said 'libc:abort' 'destroyed box' '^snapshot-.*-trigger$'
}

@test "long runs" {
	follow doc/guides/long-runs gzip
	assert_said 'destroyed day'
	assert_equal "$(find recent -name 'chunk-*' | wc -l)" 3
	assert_contains "$(lttctf print received)" libc:opendir
}

@test "reading" {
	follow doc/guides/reading jq openssl babeltrace2
	assert_said '0 faults' 'lttng_ust_libc:malloc'
}

@test "reports" {
	with_shop
	follow doc/guides/reports sqlite3 jq
	assert_said 'PATH$' 'libc:pread' '^"take_stock"$'
}

@test "leaks" {
	follow doc/reference/leaks
	assert_equal "$(grep -c '^Lost: 10.0 KiB in 20 blocks' said)" 2
}

@test "checking a build" {
	with_shop
	follow doc/guides/ci
	assert_said "holds: lost_bytes is 10.0 KiB" '^status 3$' 'holds: allocations went from' '^Baseline: '
	[[ -s change.html ]]
}

@test "exports" {
	with_shop
	follow doc/guides/exports sqlite3
	assert_said '^libc:malloc\|[1-9]' '^clerk;fill_order;take_stock 10240$'
	[[ -s peak.pprof ]]
}

@test "the reader's API" {
	awk '/^```/ { inside = $0 == "```c"; next } inside' "$SOURCE/doc/reference/reader-api.md" >sizes.c
	follow doc/reference/reader-api
	assert_said '^ls asked for [0-9]+ bytes'
}

@test "no other page has a command to run, and the README lists every page" {
	while read -r page; do
		name=${page#"$SOURCE"/}
		name=${name%.md}
		[[ " ${RUN[*]} " == *" $name "* ]] || assert_equal "$name: $(commands_of "$page")" "$name: "
		[[ $name == README ]] || grep -qF "| [$name.md](" "$SOURCE/README.md" ||
			fail "the README does not list $name"
	done < <(pages)
}

anchors_of() {
	sed -nE '/^```/,/^```/d; s/^#+ //p' "$1" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-'
}

@test "every link leads to a file, and to a heading in it" {
	while read -r page; do
		while IFS='#' read -r file anchor; do
			target=$(dirname "$page")/${file:-$(basename "$page")}
			[[ -e $target ]] || fail "$page links to $file"
			[[ -z $anchor ]] || anchors_of "$target" | grep -qx -- "$anchor" ||
				fail "$page links to $file#$anchor"
			echo "$target" >>followed
		done < <(sed '/^```/,/^```/d' "$page" | grep -oP '\]\(\K(?!https?:)[^)]+')
	done < <(pages)
	(($(wc -l <followed) > 50))
}
