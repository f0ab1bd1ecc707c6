#!/usr/bin/env bats
# Reports on what LTTng's own helper libraries record.
# shellcheck disable=SC2154,SC2034,SC2016 # The benchmark's functions share these names, and filters have a $.

load report
load ../bench/lttng

TRACES=$BATS_FILE_TMPDIR
WRAPPERS=liblttng-ust-libc-wrapper.so.1:liblttng-ust-pthread-wrapper.so.1
CALLS='lttng_ust_libc:*,lttng_ust_pthread:*,lttng_ust_cyg_profile*'
MODULES='lttng_ust_statedump:*,lttng_ust_lib:*'

# record_with_lttng NAME EVENTS CONTEXTS PROFILER PROGRAM...
record_with_lttng() {
	local context program

	lttng_control create "$1" --output "$lttng_home/$1"
	lttng_control enable-channel --userspace --blocking-timeout inf events
	for context in $3; do
		lttng_control add-context --userspace --type "$context"
	done
	lttng_control enable-event --userspace --channel events "$2"
	lttng_control start
	for program in "${@:5}"; do
		"${as_lttng_user[@]}" "LD_PRELOAD=$WRAPPERS:liblttng-ust-$4.so.1" "$scratch/$program"
	done
	lttng_control destroy
	cp -r "$lttng_home/$1" "$TRACES"
}

# Under root LTTng runs as nobody, who cannot reach the test's folder.
setup_file() {
	command -v lttng-sessiond >/dev/null || return 0
	scratch=$(mktemp -d /var/tmp/lttctf-test.XXXXXX)
	chmod 711 "$scratch"
	compile "$scratch/movable" for-lttng.c -finstrument-functions
	compile "$scratch/fixed" for-lttng.c -finstrument-functions -no-pie
	chmod 755 "$scratch"/*
	lttng_start_for_anyone 3>&-
	record_with_lttng full "$CALLS,$MODULES" 'vpid vtid procname ip' cyg-profile movable fixed
	record_with_lttng fast "$CALLS,$MODULES" 'vpid vtid' cyg-profile-fast movable
	record_with_lttng nameless "$CALLS" 'vpid vtid ip' cyg-profile movable
	record_with_lttng bare "$CALLS" '' cyg-profile movable
	lttng_stop_daemon
	lttng_daemon=
}

teardown_file() {
	lttng_stop_daemon
	rm -rf "${scratch:-}"
}

setup() {
	enter_test_folder
	need_command lttng-sessiond
}

at() {
	line for-lttng.c "$1"
}

@test "LTTng's allocations give each line's leaks, growth and temporary blocks, in each process" {
	local rows=("7007 7 $(at leaf)" "7001 1 $(at stale)" "300003 1 $(at resized)" "4004 1 $(at aligned)")

	report leaks "$TRACES/full"
	assert_rows '.leaks[] | select(at) | "\(.process.name) \(.bytes) \(.blocks) \(at)"' \
		"${rows[@]/#/movable }" "${rows[@]/#/fixed }"
	assert_query '[.partial, .warnings] | @json' '[false,[]]'
	assert_contains "$(query '.notes[]')" 'what LTTng and libc keep for themselves counts too'
	report memory "$TRACES/full"
	assert_query "[.temporary[] | select(at == \"$(at brief)\") | .temporary] | add" 100
	assert_query .totals.mapped_bytes null
	report growth "$TRACES/full" --filter '$procname == "fixed"'
	assert_query ".growth[] | select(at == \"$(at leaf)\") | .bytes" 7007
	assert_query .totals.mmap_bytes null
	report summary "$TRACES/full"
	assert_query '[.failures[] | "\(.call) \(.error)"] | unique[]' 'posix_memalign EINVAL'
}

@test "LTTng's mutex events give the one wait, its holder and its waiter" {
	report locks "$TRACES/full"
	assert_query '.locks[] | select(.lock == "table_lock") | "\(.waits) \(.acquisitions) \(.waited_ns >= 2e7)"' \
		$'1 12 true\n1 12 true'
	assert_rows '.holders[], .waiters[] | select(.lock == "table_lock") | at' \
		"$(at holder)" "$(at holder)" "$(at waiter)" "$(at waiter)"
	assert_contains "$(query '.notes[]')" 'pthread_cond_wait'
}

@test "LTTng's function events give the tree of calls, even if exits have no address" {
	local tree='.tree[] | select(.name | test("^(main|branch|leaf)$")) | "\(.depth) \(.name) \(.calls)"'

	report calls "$TRACES/full" --filter '$procname == "fixed"'
	assert_query "$tree" $'0 main 1\n1 branch 2\n2 leaf 7'
	report calls "$TRACES/fast"
	assert_query "$tree" $'0 main 1\n1 branch 2\n2 leaf 7'
	report latency "$TRACES/fast"
	assert_query '.spans[] | select(.name == "contend") | .min_ns >= 2e7' true
	run -0 "$LTTCTF" print "$TRACES/fast"
	assert_equal "$(grep -c 'lttng_ust_cyg_profile_fast:func_exit()' <<<"$output")" 13
}

@test "a report names each context or event that the LTTng trace lacks" {
	report leaks "$TRACES/fast"
	assert_matches "$(query '.warnings[]')" '^LTTng recorded no callers.*-t ip`$'
	report leaks "$TRACES/nameless"
	assert_matches "$(query '.warnings[]')" '^LTTng recorded no modules'
	assert_query '[.leaks[] | select(.bytes == 7007 and .blocks == 7)] | length' 1
	report locks "$TRACES/bare"
	assert_query .partial true
	assert_contains "$(query '.warnings[]')" 'no vpid, so all processes count as one'
	assert_contains "$(query '.warnings[]')" 'no vtid, so each processor counts as one thread'
	report memory "$TRACES/bare"
	assert_query '[.totals.temporary_allocations, .totals.peak_bytes > 318015] | @json' '[null,true]'
	assert_lacks "$(query '.warnings[]')" 'no vtid'
}

@test "a copy that convert made for LTTng's tools has the same leaks" {
	compile program for-lttng.c
	record --stacks -e @memory -- ./program
	"$LTTCTF" convert trace --lttng -o copy
	report leaks trace
	query '.leaks[] | "\(.bytes) \(at)"' >expected
	report leaks copy
	assert_query '.leaks[] | "\(.bytes) \(at)"' "$(<expected)"
	grep -q "^7001 $(at stale)" expected
}
