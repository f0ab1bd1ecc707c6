#!/usr/bin/env bats
# Root traces the programs of another user.
# shellcheck disable=SC2154 # bats sets $stderr.

load users

@test "record follows setpriv, runuser and su to another user, from the first event" {
	local launcher

	need_command runuser
	need_command su
	for launcher in "${AS_NOBODY[*]}" 'runuser -u nobody --' 'su nobody -s /usr/bin/env --'; do
		# shellcheck disable=SC2086 # It has several words.
		record -e 'test:*' -- $launcher "$WORKLOAD" mark=pid emit=10 fork=5
		assert_lacks "$stderr" 'not traced'
		assert_equal "$(assert_accounted 15)" '15 events, 0 skipped, up to 9'
		assert_equal "$(env_of "$(<pid)" uid)" "$NOBODY"
		assert_nothing_left
	done
}

@test "a recording removes the directory that its program made for the other user" {
	record -- "${AS_NOBODY[@]}" printenv LTTCTF_RUNDIR
	assert_matches "$output" '^/dev/shm/lttctf-guest-'
	[[ ! -e $output ]]
}

@test "a server that run has moved to another user is listed, and later sessions reach it" {
	serve app "$LTTCTF" run -- "${AS_NOBODY[@]}" "$WORKLOAD"
	ctl list --json
	assert_equal "$(jq -c '.processes | map([.pid, .shim])' <<<"$output")" "[[${PID[app]},true]]"
	ctl list --pid "${PID[app]}"
	assert_contains "$stderr" 'its libc calls can be traced too'
	begin
	tell app emit=10 fork=5
	ctl stop
	tell app emit=100
	end_with app exit=3
	ctl destroy
	assert_equal "$(verified_in trace)" '15 events, 0 skipped, up to 9'
	assert_exited "${PID[app]}" 3

	guest=$(guest_directories)
	[[ -d $guest ]]
	ctl shutdown
	eventually test ! -e "$guest"
}

@test "a process that leaves root keeps one trace, obeys later rules, and drops root's files" {
	serve app "$LTTCTF" run -- "$WORKLOAD"
	begin
	tell app emit=3 user="$NOBODY" emit=3
	ctl list --json
	assert_equal "$(jq -c '.processes | map([.pid, .name, .shim])' <<<"$output")" "[[${PID[app]},\"workload\",true]]"
	assert_equal "$(grep -o "$TEST_RUNDIR/[a-z]*-\?[0-9]*" "/proc/${PID[app]}/maps" | sort -u)" \
		"$TEST_RUNDIR/buffer-${PID[app]}"
	ctl destroy
	assert_equal "$(ls trace)" "workload-${PID[app]}"
	assert_equal "$(verified_in trace)" '6 events, 0 skipped, up to 5'

	# Its directory outlasts the daemon, though it has no buffer file there.
	ctl shutdown
	rm -r trace
	begin
	tell app emit=2 fork=4
	ctl destroy
	assert_equal "$(values trace test:count .pid | wc -l)" 6
}

@test "the workers of nginx have buffer files of their own after they have left root" {
	need_command nginx
	need_command curl
	port=$(free_port)
	configure_nginx "$port"
	"$LTTCTF" run -- nginx -p "$PWD" -c nginx.conf -e errors 3>&- &
	STOPPABLE=$!
	eventually curl -sf "127.0.0.1:$port"
	ctl create main -o trace -e @net
	ctl start
	worker=$(curl -sf "127.0.0.1:$port")
	maps=$(<"/proc/$worker/maps")
	kill "$STOPPABLE"
	wait "$STOPPABLE"
	STOPPABLE=
	ctl destroy
	assert_contains " $(pids_with trace libc:recv_end) " " $worker "
	assert_equal "$(grep -o "$TEST_RUNDIR/[a-z]*-\?[0-9]*" <<<"$maps" | sort -u)" "$TEST_RUNDIR/buffer-$worker"
}

@test "--call and its warnings work across a change of user" {
	record -e 'call:*' --call 'double cbrt(double x)' --call 'int absent(void)' -- \
		"${AS_NOBODY[@]}" /usr/bin/python3 -c 'import math; math.cbrt(27)'
	assert_equal "$(values trace call:cbrt_begin .fields.x)" 27
	assert_contains "$stderr" 'never bound absent:'
	assert_lacks "$stderr" cbrt
}

@test "under --on-full wait another user's events all arrive, also on an older kernel" {
	for kernel in env "$BIN/older-kernel"; do
		rm -rf trace
		run -0 --separate-stderr "$kernel" "$LTTCTF" record -o trace -e 'test:*' --buffer-size 16K -- \
			"${AS_NOBODY[@]}" "$WORKLOAD" emit=20000
		assert_equal "$(verified)" '20000 events, 0 skipped, up to 19999'
	done
}

@test "another user's trigger and crash take snapshots" {
	serve app "$LTTCTF" run -- "${AS_NOBODY[@]}" "$WORKLOAD"
	ctl create main -o trace --flight -e test:count --snapshot-on test:slow
	ctl start
	tell app emit=3 slow=1
	eventually has_parts 1
	assert_equal "$(verified_in trace/snapshot-000001-*-trigger)" '3 events, 0 skipped, up to 2'
	assert_matches "$(cat trace/snapshot-000001-*/.recording)" "trigger.${PID[app]}.workload.*test:slow"
	end_with app raise=9
	eventually has_parts 2
	compgen -G 'trace/snapshot-000002-*-crash'
}

@test "a new daemon takes over another user's buffers, and stores nothing twice" {
	serve app "$LTTCTF" run -- "${AS_NOBODY[@]}" "$WORKLOAD"
	begin
	tell app emit=1000
	ctl status
	kill_daemon
	tell app emit=1000
	ctl destroy
	assert_equal "$(verified_in trace)" '2000 events, 0 skipped, up to 1999'
}

@test "record -p traces another user's process, twice, and leaves nothing behind" {
	need_attach
	serve_python app "${AS_NOBODY[@]}"
	for round in 1 2; do
		begin_record -p "${PID[app]}" -e @files
		guest=$(guest_directories)
		tell app "touch('mark-$round')" "subprocess.run(['touch', 'mark-child-$round'])"
		end_record
		assert_equal "$(marks_in trace)" "mark-$round mark-child-$round"
		assert_equal "$(env_of "${PID[app]}" uid)" "$NOBODY"
		[[ $guest == /dev/shm/lttctf-guest-* && ! -e $guest ]]
		eventually is_all_gone
	done
}

@test "attach lets root's sessions reach another user's process until detach" {
	need_attach
	serve_python app "${AS_NOBODY[@]}"
	ctl attach "${PID[app]}"
	guest=$(guest_directories)
	for round in 1 2; do
		ctl create main -o "trace-$round" -e @files
		ctl start
		tell app "touch('mark-$round')"
		ctl shutdown
		assert_equal "$(marks_in "trace-$round")" "mark-$round"
	done
	ctl detach "${PID[app]}"
	[[ $guest == /dev/shm/lttctf-guest-* && ! -e $guest ]]
	tell app "touch('afterwards')"
	assert_lacks "$(<"/proc/${PID[app]}/maps")" "$guest"
}

@test "root borrows the directory of a user's program with tracepoints, and gives it back" {
	need_attach
	make_own_rundir
	serve app "${WITH_OWN[@]}" "$WORKLOAD"
	serve bystander "${WITH_OWN[@]}" "$WORKLOAD"
	ctl list --pid "${PID[app]}"
	assert_contains "$stderr" "your sessions do not reach pid ${PID[app]}, which uses the runtime directory $OWN_RUNDIR"
	ctl list --json
	assert_equal "$(jq -c .processes <<<"$output")" '[]'

	begin_record -p "${PID[app]}" -e 'test:*,@memory'
	tell bystander emit=7
	tell app emit=10 malloc=12345
	run -1 "${WITH_OWN[@]}" "$LTTCTF" create own -o own
	assert_contains "$output" 'root is tracing a program that uses'
	end_record
	assert_equal "$(pids_with trace '*')" "${PID[app]}"
	assert_equal "$(verified)" '10 events, 0 skipped, up to 9'
	assert_contains "$(values trace libc:malloc .fields.size)" 12345

	"${WITH_OWN[@]}" "$LTTCTF" create own -o own -e 'test:*' 3>&-
	"${WITH_OWN[@]}" "$LTTCTF" start
	tell app emit=2
	ctl_status 125 record -o refused -p "${PID[app]}" -e 'test:*'
	"${WITH_OWN[@]}" "$LTTCTF" shutdown
	assert_contains "$stderr" "that user's own daemon is using it"
	assert_equal "$(values own test:count .fields.serial | xargs)" '10 11'
}

@test "where the other user cannot read the shim, record, run and status say so" {
	mkdir -m 700 closed
	cp -r "$BIN"/{lttctf,lttctf-sessiond,.libs} closed
	run -0 --separate-stderr closed/lttctf record -o trace -- "${AS_NOBODY[@]}" /bin/true
	assert_matches "$stderr" '/bin/true \(pid [0-9]+\) was not traced, because a change of user'

	ctl create main -o later -e @files
	ctl start
	run -0 closed/lttctf run -- "${AS_NOBODY[@]}" /bin/true
	assert_contains "$output" 'what setpriv runs as another user is traced only if that user can read'
	ctl status
	assert_contains "$stderr" 'setpriv ran a program that was not traced'
}
