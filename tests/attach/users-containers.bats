#!/usr/bin/env bats
# Root traces a process that has namespaces and a root directory of its own.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and the scripts expand their own words.

load users

# Becomes pid 1 in a root directory that has /usr, this test's folder and the workload, but no shim.
write_entry() {
	cat >enter <<-'EOF'
		set -e
		mount -t tmpfs none root
		mkdir -p root/{usr,proc,tmp,dev/shm,old} "root$PWD" "root$LD_LIBRARY_PATH"
		mount --rbind /usr root/usr
		mount --bind "$PWD" "root$PWD"
		mount -t proc none root/proc
		mount -t tmpfs -o noexec none root/dev/shm
		for name in /bin /lib /lib64; do
			if [[ -L $name ]]; then cp -P $name root; else mkdir root$name && mount --rbind $name root$name; fi
		done
		cp "$LD_LIBRARY_PATH/liblttctf.so.1" "root$LD_LIBRARY_PATH"
		cp "$LD_LIBRARY_PATH/../workload" root
		eval "${PREPARE-}"
		here=$PWD
		cd root && pivot_root . old && umount -l /old && cd "$here"
		unset LTTCTF_RUNDIR
		exec "$@"
	EOF
	mkdir -p root
}

# contain serve|serve_python NAME [COMMAND]...: sets $INSIDE to its pid as we see it.
contain() {
	local container=("${AS_NOBODY[@]}" unshare -Urmpf --kill-child "${OPTIONS[@]}" bash enter)

	need_attach
	write_entry
	PREPARE='' "${container[@]}" /bin/true || skip "cannot make namespaces"
	"$1" "$2" "${container[@]}" "${@:3}"
	INSIDE=$(pgrep -P "${PID[$2]}")
}

files_inside() {
	find "/proc/$INSIDE/root"/{dev/shm,tmp} -mindepth 1 -maxdepth 1 -name 'lttctf*' -printf '%f\n'
}

start_thread_and_child() {
	tell app 'import threading; done = threading.Event(); began = threading.Event()' \
		'threading.Thread(target=lambda: (touch("mark-thread"), began.set(), done.wait())).start(); began.wait()' \
		'child = os.fork() or (touch("mark-child"), time.sleep(600))'
	eventually test -e mark-child
	THREAD=$(find "/proc/$INSIDE/task" -mindepth 1 -maxdepth 1 ! -name "$INSIDE" -printf %f)
	CHILD=$(pgrep -P "$INSIDE")
}

ids_of_mark() {
	values trace 'libc:open*' "select(.fields.pathname == \"$1\") | \"\(.pid) \(.tid)\""
}

@test "a container's events have our pids and tids, also on an older kernel, and nothing stays" {
	contain serve_python app
	for kernel in env "$BIN/older-kernel"; do
		rm -f mark-*
		printf '#!/bin/sh\nexec %s %s "$@"\n' "$kernel" "$BIN/lttctf" >launcher
		chmod +x launcher
		LTTCTF=./launcher begin_record -p "$INSIDE" -e @files,@process
		assert_matches "$(files_inside)" '^lttctf-guest-'
		tell app 'touch("mark-main")'
		start_thread_and_child
		eventually compgen -G "trace/*-$CHILD/stream_0"
		eventually compgen -G "trace/*-$INSIDE/stream_1"
		tell app 'os.kill(child, 9); os.waitpid(child, 0)'
		end_record
		tell app 'done.set(); threading.enumerate()[-1] is threading.main_thread() or threading.enumerate()[-1].join()'
		assert_equal "$(ids_of_mark mark-main)" "$INSIDE $INSIDE"
		assert_equal "$(ids_of_mark mark-thread)" "$INSIDE $THREAD"
		assert_equal "$(ids_of_mark mark-child)" "$CHILD $CHILD"
		assert_equal "$(env_of "$INSIDE" namespace_pid) $(env_of "$CHILD" vppid)" "1 $INSIDE"
		run -0 "$LTTCTF" report summary --json trace
		assert_equal "$(jq -c ".processes[] | select(.process.pid == $CHILD) | [.depth, .end]" <<<"$output")" '[1,"SIGKILL"]'
		assert_equal "$(files_inside)" ''
		eventually test ! -e "/proc/$THREAD"
	done
}

@test "the probe and the shim agree on a container's processes and threads" {
	contain serve_python app
	begin_record -p "$INSIDE" -e @files,@sched
	start_thread_and_child
	eventually compgen -G "trace/*-$CHILD*/stream_0"
	end_record
	run -0 "$LTTCTF" report summary --json trace
	assert_equal "$(jq -c '.processes | map([.process.pid, .threads])' <<<"$output")" "[[$INSIDE,2],[$CHILD,1]]"
}

@test "a session tracks a container's process by our pid, and survives the daemon" {
	contain serve_python app
	start_thread_and_child
	kill -KILL "$CHILD"
	ctl attach "$INSIDE"
	ctl create main -o trace -e @files
	ctl untrack --pid "$INSIDE"
	ctl start
	tell app 'touch("mark-untracked")'
	ctl track --pid "$INSIDE"
	tell app 'touch("mark-tracked")'
	ctl list --json
	assert_equal "$(jq -c '.processes | map(.pid)' <<<"$output")" "[$INSIDE]"
	ctl list --pid "$INSIDE"
	assert_matches "$stderr" '^lttctf: pid [0-9]+ has the shim, so'
	kill_daemon
	tell app 'touch("mark-without-daemon")'
	# Pid 1 is another process for us.
	ctl untrack --pid 1
	tell app 'touch("mark-with-new-daemon")'
	ctl destroy
	assert_equal "$(marks_in trace)" 'mark-tracked mark-with-new-daemon mark-without-daemon'
	assert_equal "$(pids_with trace 'libc:*')" "$INSIDE"
	ctl detach "$INSIDE"
	assert_equal "$(files_inside)" ''
}

@test "a container's tracepoints are recorded, with its exit status, after it has ended" {
	contain serve app /workload
	begin_record -p "$INSIDE" -e 'test:*'
	tell app emit=10 fork=5
	end_with app exit=7
	await_command log 0
	assert_equal "$(verified)" '15 events, 0 skipped, up to 9'
	assert_exited "$INSIDE" 7
}

@test "a container in a time namespace gets our times" {
	OPTIONS=(-T --monotonic 100000)
	contain serve_python app
	begin_record -p "$INSIDE" -e @files --clock monotonic
	before=$(date +%s)
	tell app 'touch("mark-now")'
	end_record
	seconds=$(values trace libc:open_begin 'select(.fields.pathname == "mark-now") | .time_ns / 1e9 | floor')
	((seconds >= before - 1 && seconds <= $(date +%s) + 1))
}

@test "a link in a container leads root nowhere, and a container with no room is refused" {
	mkdir -m 700 victim
	PREPARE="umount root/dev/shm; rmdir root/dev/shm; ln -s $PWD/victim root/dev/shm" contain serve_python app
	begin_record -p "$INSIDE" -e @files
	tell app 'touch("mark-app")'
	assert_matches "$(guest_directories)" '^/tmp/lttctf-guest-'
	assert_equal "$(ls -A victim)" ''
	end_record
	assert_equal "$(marks_in trace)" mark-app

	PREPARE='mount -o bind,remount,ro root/dev/shm; mount -o bind,remount,ro root' contain serve_python full
	ctl_status 125 record -o refused -p "$INSIDE" -e @files
	assert_contains "$stderr" "pid $INSIDE has no place for its buffers"
	lacks_shim "$INSIDE"
}

@test "an ordinary user traces a container of their own" {
	contain serve_python app
	make_own_rundir
	printf '#!/bin/sh\nexec %s %s "$@"\n' "${WITH_OWN[*]}" "$LTTCTF" >launcher
	chmod +x launcher
	LTTCTF=./launcher begin_record -p "$INSIDE" -e @files
	tell app 'touch("mark-app")'
	end_record
	assert_equal "$(ids_of_mark mark-app)" "$INSIDE $INSIDE"
	assert_equal "$(files_inside)" ''
}
