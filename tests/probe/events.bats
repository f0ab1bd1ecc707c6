#!/usr/bin/env bats
# What `lttctf record` gets from lttctf-probe.
# shellcheck disable=SC2016,SC2154 # jq and inner shells expand, and bats sets $stderr.

load events

@test "samples and cpu:time add up to the program's own count, in a trace that others read" {
	record -e @cpu,@sched -- "$STEPS" spin=150 naps=20 used=used
	read_trace
	assert_equal "$(closing_count event) $(closing_count process)" "$(count '') 1"
	assert_equal "$(checked '"\(.valid) \(.lost)"')" 'true 0'
	assert_between "$(events time_ms)" "$(($(<used) / 1100000))" 1500
	assert_between "$(events sampled_ms)" 100 "$(($(events time_ms) + 20))"
	assert_equal "$(events 'samples | map(.fields.period_ns) | unique')" '[1001001]'
	assert_between "$(events 'sleeps | length')" 15 1000
	assert_equal "$(count ' sched:off_begin:')" "$(count ' sched:off_end:')"
	run -0 "$LTTCTF" print trace -e cpu:sample
	assert_matches "$output" "at spin [^<]*(< take_step [^<]*)?< main"
}

@test "a stack that differs from an earlier one only in its first frame stores only that" {
	record -e cpu:sample -- "$STEPS" spin=100
	assert_equal "$(events 'named("lttctf:stack") | map(.fields) | INDEX(.id) as $stacks |
		map(select(.callers > 0) | [.frames_length, $stacks["\(.callers)"].callers]) | unique')" '[[1,0]]'
	assert_equal "$(events 'named("lttctf:stack") | map(.fields | select(.callers > 0).callers) |
		length > (unique | length)')" true
}

@test "only a pattern that names these events records them, or starts the probe" {
	local pattern

	start_recording -- "$STEPS" spin=20 mark=ready await=go
	run -1 probe_of "$DAEMON"
	touch go
	finish_recording 0
	assert_lacks "$(event_names)" cpu:
	for pattern in 'cpu:sample=cpu:sample' 'cpu:*=cpu:sample cpu:time' '@cpu,!*:sample=cpu:time' \
		'sched:off=sched:off_begin sched:off_end'; do
		record -e "${pattern%=*}" -- "$STEPS" spin=20 naps=5
		assert_equal "$(event_names)" "${pattern#*=}"
		assert_lacks "$stderr" 'no event matched'
	done
	record -e cpu:smple -- "$STEPS"
	assert_contains "$stderr" 'did you mean "cpu:sample"'
}

@test "a program's own provider called cpu is recorded as before" {
	cat >own.c <<-EOF
		#include <lttctf/tracepoint.h>
		int main(void) { int n = 7; TRACEPOINT(cpu, sample, n); }
	EOF
	cc -o own own.c -I"$SOURCE/include" -L"$BUILD/.libs" -llttctf -Wl,-rpath,"$BUILD/.libs"
	record -- ./own
	assert_equal "$(events 'samples | map(.fields.n)')" '[7]'
	record -e 'cpu:*' -- ./own
	assert_equal "$(events 'samples | map(.fields.n // empty)')" '[7]'
	record -e @cpu -- ./own
	assert_equal "$(events 'samples | map(.fields.n // empty)')" '[]'
}

@test "brief threads, children and an exec by another thread all have their time" {
	record -e @cpu,@sched -- "$STEPS" threads=30 child=20 exec-in-thread "$STEPS" name=later spin=20
	read_trace
	assert_equal "$(closing_count process)" 2
	assert_between "$(events 'named("cpu:time") | group_by(.tid) |
		map(select(time_ms >= 1)) | length')" 32 33
	assert_between "$(events 'map(select(.context.thread_name == "later")) | sampled_ms')" 10 1000
	# Threads that follow one another share a stream.
	assert_between "$(checked .streams)" 4 28
}

@test "a brief process declares its journal's events before its own, so its metadata is written once" {
	record -e cpu:time -- "$STEPS"
	assert_equal "$(sed -n 's/^\tname = "\(.*:.*\)";/\1/p' trace/steps-*/metadata | paste -sd ' ')" \
		'lttctf:process lttctf:module_load lttctf:stack cpu:time'
}

@test "a process that the shim sees too is counted once, and its switches lie within its calls" {
	local clock

	for clock in cycles monotonic; do
		record --clock "$clock" -e '@sched,!sched:state,@wait' -- "$STEPS" child=1 naps=20
		assert_equal "$(closing_count process)" 2
		# Each sleep holds a switch, unless the thread lost its processor until the time was up.
		assert_between "$(events 'map(.name[-9:] | sub("(?<a>.*)_(?<b>.).*"; "\(.a[-3:])\(.b)")) |
			join(" ") | [scan("eepb (offb offe )+eepe")] | length')" 15 20
	done
}

@test "events have the right times when lttctf runs in a time namespace" {
	unshare -T true 2>/dev/null || skip "cannot make a time namespace"
	run -0 unshare -T --monotonic 86400 -f "$LTTCTF" record -o trace --clock monotonic \
		-e sched:off,libc:usleep -- "$STEPS" sleep=100
	assert_matches "$(events 'map(.name | select(startswith("lttctf") | not)) | join(" ")')" \
		'usleep_begin (sched:off_begin sched:off_end )+libc:usleep_end'
}

@test "time in the kernel is sampled for root, and shows as unsampled for another user" {
	need_root
	record -e @cpu -- "$STEPS" kernel=100
	assert_between "$(events 'map(select(.fields.in_kernel == 1)) | sampled_ms')" 60 1000
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || return 0

	run -0 setpriv --bounding-set -all --inh-caps -all "$LTTCTF" record -o user -e @cpu -- \
		"$STEPS" kernel=100 spin=20
	assert_between "$(events sampled_ms user)" 10 "$(($(events time_ms user) - 60))"
	assert_equal "$(events 'map(select(.fields.in_kernel == 1)) | length' user)" 0
}

@test "a static program is sampled without a warning, and its exit is in the trace" {
	compile static events-steps.c -O1 -static
	record_status 3 -e @cpu -- ./static spin=40 exit=3
	assert_lacks "$stderr" 'statically linked'
	assert_between "$(events sampled_ms)" 20 1000
	assert_equal "$(cut -f 1,5,6 trace/static-*/.recording | grep ^process)" $'process\texited\t3'
}

@test "--frequency, --filter, --sample and --stack-depth apply" {
	record -e @cpu --frequency 200 --stack-depth 2 -- "$STEPS" spin=100
	assert_equal "$(events 'samples | map(.fields.period_ns) | unique')" '[5000000]'
	assert_equal "$(events 'named("lttctf:stack") | map(.fields.frames_length) | max')" 2
	record -e sched:off --filter 'preempted == 0 && $procname == "steps"' --sample 1/10 -- \
		"$STEPS" naps=100
	assert_equal "$(events 'named("sched:off_begin") | map(.fields.preempted) | unique')" '[0]'
	assert_between "$(events 'named("sched:off_end") | length')" 5 20
	record_status 125 --frequency 0 -- true
	assert_contains "$stderr" 'give a number from 1 to 10000'
}

@test "records that the kernel had no room for are counted, even if none follows them" {
	local probe

	start_recording -e @cpu --frequency 5000 -- "$STEPS" mark=ready await=go spin=400
	probe=$(probe_of "$DAEMON")
	kill -STOP "$probe"
	touch go
	eventually has_ended "$(<ready)"
	kill -CONT "$probe"
	finish_recording 0
	[[ $(uname -r) != [0-5].* ]] || return 0
	assert_contains "$stderr" 'lttctf-probe did not keep up with the kernel'
	read_lossy_trace
	assert_equal "$(discarded)" "$(closing_count lost)"
	assert_between "$(($(closing_count lost) + $(count ' cpu:sample:')))" 600 100000
}

@test "a small buffer that waits loses nothing" {
	record -e sched:off --buffer-size 4K -- "$STEPS" naps=300
	assert_equal "$(closing_count lost)" 0
	assert_between "$(events 'sleeps | length')" 200 3000
}

@test "a full journal leads to a new file, and every sample keeps its stack" {
	run -0 --separate-stderr bash -c 'ulimit -f 2048 && exec "$@"' - "$LTTCTF" record -o trace \
		--buffer-size 64K -e cpu:sample -- "$STEPS" paths=200
	assert_equal "$(closing_count process) $(closing_count lost)" '1 0'
	assert_between "$(events 'named("lttctf:stack") | map(select(.fields.id == 1)) | length')" 2 9
	assert_equal "$(events 'samples | map(select(.fields.stack == 0 and .fields.in_kernel == 0))')" '[]'
	run -0 "$LTTCTF" print trace -e cpu:sample
	assert_between "$(grep -c '< descend ' <<<"$output")" "$((${#lines[@]} * 3 / 4))" 10000
}

@test "rings shrink to fit a low limit on locked memory" {
	local limited=(prlimit --memlock=$((4 << 20)))

	"${limited[@]}" true || skip 'may not lock that much memory'
	((EUID)) || limited+=(setpriv --bounding-set -ipc_lock)
	run -0 "${limited[@]}" "$LTTCTF" record -o trace -e @cpu --frequency 99 -- "$STEPS" spin=100
	assert_between "$(events sampled_ms)" 40 1000
}

@test "a killed probe or daemon is replaced, and the gap is told of" {
	local victim probe

	has_new_probe() {
		DAEMON=$(pgrep -P "$RECORDER" -x lttctf-sessiond -r S,R) && [[ $(probe_of "$DAEMON") != "$1" ]] &&
			grep -aqs 'not sampled for a while' trace/*/process_info
	}
	for victim in probe DAEMON; do
		start_recording -e @cpu -- "$STEPS" mark=ready await=go name=after spin=50
		probe=$(probe_of "$DAEMON")
		kill -KILL "${!victim}"
		eventually has_new_probe "$probe"
		touch go
		finish_recording 0
		assert_contains "$stderr" "$([[ $victim == probe ]] && echo 'lttctf-probe was ended by signal 9' || echo daemon)"
		assert_between "$(events 'map(select(.context.thread_name == "after")) | sampled_ms')" 25 1000
		eventually has_ended "$probe"
	done
}

@test "without its probe, record says so and does not run the program" {
	cp "$BUILD"/{lttctf,lttctf-sessiond} .
	ln -s "$BUILD/.libs" .
	run -125 ./lttctf record -o trace -e @cpu -- touch ran
	assert_contains "$output" 'lttctf-probe could not be started'
	[[ ! -e ran && ! -e trace ]]
}

@test "where perf events are refused, it says why, and follows processes through /proc" {
	run -0 --separate-stderr "$REFUSED" "$LTTCTF" record -o trace -e @cpu -- sh -c '
		"$0" await=go &
		until [ -d trace/steps-$! ]; do sleep 0.02; done
		touch go; wait' "$STEPS"
	assert_equal "$(grep -c 'cannot be sampled.*--cap-add PERFMON' <<<"$stderr")" 1
	assert_matches "$(events 'named("lttctf:notice")[].fields.text')" '^cannot be sampled'
	assert_lacks "$stderr" 'no event matched'
	assert_equal "$(checked .valid)" true
}

@test "where the kernel's setting refuses perf events, threads and why answer, and name that setting" {
	local setting=/proc/sys/kernel/perf_event_paranoid kind

	# Only this namespace sees the other level.
	paranoid() {
		AS_PARANOID=1 unshare -rm sh -c 'mount --bind level "$0" && exec "$@"' "$setting" "$REFUSED" "$@"
	}
	echo 4 >level
	paranoid true || skip 'cannot mount in a namespace'
	for kind in threads why; do
		rm -rf trace
		run -0 --separate-stderr paranoid "$LTTCTF" report "$kind" --keep-trace trace -- \
			sh -c 'exec "$0" await=trace/steps-$$/stream_0 sleep=200' "$STEPS"
		assert_equal "$(grep -c 'paranoid is 4; run `sudo sysctl kernel.perf_event_paranoid=2`' <<<"$stderr")" 1
		assert_lacks "$stderr$output" PERFMON
		assert_matches "$output" 'steps\[.*sleep'
	done
}

@test "where perf events are refused, the programs before and after an exec stay apart" {
	cp "$STEPS" later
	run -0 "$REFUSED" "$LTTCTF" record -o trace -e @sched -- sh -c '
		(until ls -d trace/sh-$$; do sleep 0.02; done; touch go
		until ls -d trace/later-$$; do sleep 0.02; done; touch on) &
		until [ -e go ]; do :; done
		exec ./later mark=ready await=on'
	report summary trace
	assert_rows ".processes[] | select(.process.pid == $(<ready))"' | "\(.process.name) \(.end)"' \
		'sh exec' 'later exit 0'
}

@test "a program that gains privileges at an exec, which ends its perf events, gets new ones" {
	need_root
	cp "$STEPS" privileged
	chown 65534 privileged
	chmod u+s privileged
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip 'the file system ignores set-user-id'
	record -e @cpu -- sh -c '(until ls -d trace/privileged-*; do sleep 0.02; done; touch go) &
		exec ./privileged await=go spin=50'
	assert_between "$(events 'map(select(.procname == "privileged")) | time_ms')" 20 5000
}

@test "--pipe and --flight carry the events" {
	run -0 "$LTTCTF" record --pipe "$LTTCTF receive -o piped" -e @cpu -- "$STEPS" spin=40
	assert_between "$(events sampled_ms piped)" 20 1000
	record --flight -e @cpu -- "$STEPS" child=10 spin=40
	assert_between "$(events sampled_ms)" 25 1000
	assert_lacks "$stderr" crash
}

@test "a program that enters a pid namespace is told of once, if it records from inside too" {
	local twice=(unshare -Urpf sh -c '"$0" await=go & "$0" mark=ready await=go' "$STEPS")

	unshare -Urpf true || skip 'cannot make namespaces'
	start_recording -e @cpu,libc:usleep -- "${twice[@]}"
	eventually grep -aqrs 'new pid namespace' trace
	touch go
	finish_recording 0
	assert_equal "$(grep -c 'in a new pid namespace.*give its pid to -p' <<<"$stderr")" 1
	record -e @cpu,libc:usleep -- sh -c '"$0" spin=20; :' "$STEPS"
	assert_lacks "$stderr" namespace
}
