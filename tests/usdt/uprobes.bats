#!/usr/bin/env bats
# usdt: and --function with -p.
# shellcheck disable=SC2154 # bats sets $stderr, and the helpers $PID and $SERIAL.

# The teardown that counts is the last one, which ends processes and daemons.
load usdt
load ../attach/command

INPUTS=$SOURCE/tests/usdt/programs

setup_file() {
	build_probes
	[[ ! -e $BATS_FILE_TMPDIR/probes ]] || c++ -O2 -g "$INPUTS/calls.cpp" -o "$BATS_FILE_TMPDIR/calls"
}

setup() {
	enter_test_folder
	with_probes
	need_uprobes
	need_ptrace
	cp "$BATS_FILE_TMPDIR/calls" .
}

semaphore_is() {
	tell "$1" nothing
	((SERIAL == $2))
}

# The function events of ./trace, without times, ids and addresses.
function_events() {
	read_trace
	grep -a ' func:.*_\(begin\|end\):' events | sed -E 's/^[^ ]* ([^ ]* )?(func:[^ ]*) \{[^}]*\}/\2/'
}

@test "uprobes give the values that patching gives, and leave nothing behind" {
	serve app ./probes
	begin_record -e "$VALUE_PATTERNS,usdt:app:count" -p "${PID[app]}"
	semaphore_is app 1
	tell app sizes memory texts
	end_record
	assert_values
	lacks_shim "${PID[app]}"
	eventually semaphore_is app 0
}

@test "new threads and children are recorded once, and another process of the program is left alone" {
	serve app ./probes
	serve other ./probes
	begin_record -e usdt:app:count -p "${PID[app]}"
	tell other threads
	semaphore_is other 0
	tell app threads child threads
	end_record
	read_trace
	assert_equal "$(count 'usdt:app:count.*arg0 = [0-9]') $(count 'arg0 = -1') $(count 'arg0 = -2')" '2000 1 1'
}

has_hit_plugin() {
	tell app plugin
	"$LTTCTF" print trace 2>/dev/null | grep -q usdt:plugin:run
}

@test "a library that is loaded later gets its probes, and the delay is told" {
	serve app ./probes
	begin_record -e 'usdt:plugin:*' -p "${PID[app]}"
	tell app load
	eventually has_hit_plugin
	end_record
	assert_contains "$stderr" 'plugin.so during the recording'
	read_trace
	(($(count 'usdt:plugin:run.*arg0 = 42') >= 1))
}

@test "spans, filters and stacks apply" {
	serve app ./probes
	begin_record -e usdt:app:job --filter 'arg0 >= 2' --stacks -p "${PID[app]}"
	tell app jobs
	end_record
	assert_equal "$(spans_named usdt:app:job)" 2
	assert_matches "$("$LTTCTF" print trace)" 'arg0=3.*run_job.*run_job.*run_job.*main'
}

@test "records that the kernel drops are counted" {
	serve app ./probes
	begin_record -e usdt:app:count --stacks -p "${PID[app]}"
	probe=$(pgrep -f -- "lttctf-probe .* $TEST_RUNDIR")
	kill -STOP "$probe"
	tell app threads threads
	kill -CONT "$probe"
	end_record
	read_lossy_trace
	(($(discarded) > 0))
	# The threads' births and ends are records too.
	(($(count usdt:app:count) + $(discarded) >= 2000))
}

@test "functions give the events that patching gives" {
	local functions=shop::label,depth,passes_on,callee

	record -e 'func:*' --function "$functions" -- ./calls <<<'plain'
	patched=$(function_events)
	assert_contains "$patched" 'func:shop::label_begin:, { name = "a label", a = -1,'
	assert_equal "$(wc -l <<<"$patched")" 12
	serve app ./calls
	begin_record -e @functions --function "$functions" -p "${PID[app]}"
	tell app plain
	end_record
	assert_equal "$(function_events)" "$patched"
	assert_equal "$(spans_named func:depth)" 3
}

@test "exceptions and fibres work as untraced, and what uprobes cannot see is told" {
	serve app ./calls
	begin_record -e @functions --function thrower,yields,callee,leaves_module,branches_away,halve,absent -p "${PID[app]}"
	tell app throw
	assert_equal "$SERIAL" 'thrown 8'
	tell app fibre
	assert_equal "$SERIAL" 5
	tell app partial
	end_record
	assert_contains "$stderr" 'may leave leaves_module by a jump'
	assert_contains "$stderr" 'may leave branches_away by a conditional jump'
	assert_equal "$(grep -c 'may leave' <<<"$stderr")" 2
	assert_contains "$stderr" 'only some values recorded for halve'
	assert_contains "$stderr" '"absent" matches no function'
	read_trace
	assert_equal "$(count thrower_begin)" 2
	assert_fields func:thrower_end 'ret = 8'
	assert_fields func:yields_end 'ret = 5'
	assert_fields func:halve_begin 'n = 1'
}

@test "too many functions are refused" {
	serve app ./calls
	record_status 125 -e @functions --function '*@libc' -p "${PID[app]}"
	assert_contains "$stderr" 'more than 500 uprobes'
}

@test "without the privilege it says what is needed, and touches nothing" {
	need_command setpriv
	serve app ./probes
	run -125 unshare -m sh -c 'umount -q /sys/kernel/tracing; exec "$@"' - \
		setpriv --bounding-set=-sys_admin "$LTTCTF" record -o trace -e 'usdt:*,@files' -p "${PID[app]}"
	assert_contains "$output" 'uprobes, which need root with CAP_SYS_ADMIN'
	lacks_shim "${PID[app]}"
	[[ ! -e trace ]]
}

@test "code that the shim has patched gets no uprobe" {
	"$LTTCTF" create first -o first -e usdt:app:count
	"$LTTCTF" start
	serve app "$LTTCTF" run -- ./probes
	begin_record -e usdt:app:count -p "${PID[app]}"
	tell app threads
	end_record
	assert_contains "$stderr" 'rewritten, as by another recording, so it gets no uprobes'
	"$LTTCTF" destroy
	rm -r trace
	mv first trace
	read_trace
	assert_equal "$(count usdt:app:count)" 1000
}

@test "a running PostgreSQL's queries are seen in the backends that it forks" {
	local as=()

	make_database
	"${as[@]}" postgres -D "$DATA" -k "$DATA" -h '' -c autovacuum=off 2>postgres.log 3>&- &
	STARTED+=($!)
	sql() { psql -X -q -t -A -h "$DATA" -U test postgres -c "$1"; }
	eventually sql 'select 0'
	begin_record -e 'usdt:postgresql:query(string)' -p "${STARTED[-1]}"
	for n in 1 2 3; do sql "select $n"; done
	end_record
	read_trace
	assert_fields usdt:postgresql:query__start 'arg0 = "select '{1,2,3}'"'
	kill -QUIT "${STARTED[-2]}"
	wait "${STARTED[-2]}" || true
	rm -rf "$DATA"
}
