#!/usr/bin/env bats
# What we decode equals what babeltrace2 does, field by field.
# shellcheck disable=SC2154,SC2034 # The benchmark's functions share these names.

load reader

teardown() {
	[[ -z ${lttng_daemon:-} ]] || lttng_stop_daemon
	rm -rf "$TEST_RUNDIR" "${scratch:-}"
}

# Records into ./trace. Under root LTTng runs as nobody, who cannot reach the test's folder.
record_with_lttng() {
	scratch=$(mktemp -d /var/tmp/lttctf-test.XXXXXX)
	chmod 711 "$scratch"
	install -m 755 "$HERE_BUILT/programs/lttng-kinds" "$scratch"
	load ../bench/lttng
	lttng_start_for_anyone 3>&-
	lttng_control create kinds --output "$lttng_home/trace"
	lttng_control enable-channel --userspace --subbuf-size 16k --blocking-timeout inf events
	lttng_control add-context --userspace --type vpid --type vtid --type procname --type ip
	lttng_control enable-event --userspace --channel events 'sample:*,lttng_ust_statedump:*'
	lttng_control start
	"${as_lttng_user[@]}" "$scratch/lttng-kinds" 700
	lttng_control rotate
	"${as_lttng_user[@]}" "$scratch/lttng-kinds" 300
	lttng_control destroy
	cp -r "$lttng_home/trace" trace
}

@test "random types and values read back through both readers, before and after convert" {
	need_bt2
	compare random 1 120
	((output > 1000))
}

@test "the public sample traces decode as in babeltrace2" {
	local samples=() sample
	need_shared ctf-samples/traces
	need_bt2
	for sample in "$SHARED"/ctf-samples/traces/*; do
		lttctf check "$sample"
		# babeltrace2 aborts on this one.
		[[ $sample == */meta-ctx-sequence ]] || samples+=("$sample")
	done
	compare same "${samples[@]}"
	((output > 1000))
}

@test "a fresh LTTng trace decodes as in babeltrace2, and so does its copy" {
	need_command lttng-sessiond
	[[ -x $HERE_BUILT/programs/lttng-kinds ]] || skip 'liblttng-ust-dev is not installed'
	need_bt2
	record_with_lttng
	assert_equal "$(checked '[.valid, .events_by_name["sample:kinds"], .missing_packets]' trace)" '[true,1000,0]'
	lttctf convert trace -o copy --merge
	compare same trace copy
	((output > 2000))
	assert_same_events trace copy
}

@test "our own traces decode as in babeltrace2" {
	need_bt2
	record --stacks -- sh -c 'ls / | wc -l'
	rm -f trace/*/.clock
	# babeltrace2 converts a clock that is not 1 GHz through a double.
	SLACK_NS=2 compare same trace
	((output > 100))
}
