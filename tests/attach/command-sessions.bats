#!/usr/bin/env bats
# attach and detach, and -p on processes that use a runtime directory already.
# shellcheck disable=SC2016,SC2153,SC2154 # Some texts must stay unexpanded; bats and the helpers set variables.

load command

# How many test:count events each process has, in the order of the numbers.
counts_in() {
	values "$1" test:count .pid | sort | uniq -c | awk '{ print $1 }' | sort -n | xargs
}

@test "tracepoints alone load nothing, and only the process and its later children are recorded" {
	serve app
	serve other
	printf '#!/bin/sh\n"%s" emit=7\nexec "%s" "$@"\n' "$WORKLOAD" "$WORKLOAD" >script
	chmod +x script
	begin_record -p "${PID[app]}" -e 'test:*'
	tell other emit=100 fork=100
	tell app emit=3 fork=5 exec=./script
	end_record
	assert_equal "$(counts_in trace)" '3 5 7'
	eventually has_only_files_of_processes
	begin_record -p "${PID[other]}" -e 'test:*' --no-follow
	tell other emit=2 fork=100
	end_record
	assert_equal "$(counts_in trace)" 2
	lacks_shim "${PID[other]}"
}

@test "tracepoints are recorded once, beside the libc calls, whatever our own directory is" {
	serve app
	LTTCTF_RUNDIR=$TEST_RUNDIR/another begin_record -p "${PID[app]}"
	tell app emit=40 malloc=12345
	end_record
	assert_contains "$stderr" 'from 1 process, 0 lost'
	assert_equal "$(counts_in trace)" 40
	assert_equal "$(values trace libc:malloc .fields.size | grep -c 12345)" 1
}

@test "a temporary session leaves a named one as it is" {
	serve app
	serve other
	ctl create main -o named -e 'test:*'
	ctl start
	begin_record -p "${PID[app]}" -e 'test:*'
	assert_equal "$(status_of .name)" main
	tell app emit=3
	tell other emit=10
	end_record
	tell app emit=1
	assert_equal "$("$LTTCTF" list --json | jq -c '[.sessions[].name]')" '["main"]'
	ctl destroy
	assert_equal "$(counts_in trace), $(counts_in named)" '3, 4 10'
}

@test "a killed command takes its session and its daemon with it, and its trace is finished" {
	serve app
	begin_record -p "${PID[app]}" -e 'test:*' --call 'int getpriority(int which, int who)'
	tell app emit=3
	kill -KILL "$COMMAND"
	eventually has_only_files_of_processes
	assert_equal "$(counts_in trace)" 3
}

@test "a temporary session survives its daemon, but not shutdown or destroy" {
	serve app
	begin_record -p "${PID[app]}" -e 'test:*'
	tell app emit=3
	kill_daemon
	eventually grep -q 'a new one has taken over' log
	tell app emit=4
	end_record
	assert_equal "$(counts_in trace)" 7
	for command in shutdown destroy; do
		begin_record -p "${PID[app]}" -e 'test:*'
		tell app emit=2
		if [[ $command == destroy ]]; then ctl destroy "record-$COMMAND"; else ctl shutdown; fi
		await_command log 125
		assert_contains "$stderr" 'its session was ended'
		assert_equal "$(counts_in trace)" 2
	done
}

@test "a process that run started needs no ptrace, and cannot be detached" {
	serve_python app "$LTTCTF" run --
	hold_with_strace "${PID[app]}"
	begin_record -p "${PID[app]}" -e @files
	tell app 'touch("mark-run")' 'subprocess.run(["touch", "mark-child"])'
	end_record
	assert_equal "$(marks_in trace)" 'mark-child mark-run'
	ctl_status 1 detach "${PID[app]}"
	assert_contains "$stderr" 'has had the shim from its start'
}

@test "a temporary session has a program that an orphan executes, and no other process's" {
	serve_python app "$LTTCTF" run --
	serve_python other "$LTTCTF" run --
	begin_record -p "${PID[app]}" -e @files
	for name in app other; do
		tell "$name" 'gate, opener = os.pipe(); done, holder = os.pipe(); os.set_inheritable(holder, True)' \
			"def orphan(): os.close(opener); os.read(gate, 1); os.execlp('touch', 'touch', 'mark-$name')" \
			'os.fork() or (os.fork() or orphan(), os._exit(0))' \
			'os.wait(); os.close(opener); os.close(holder); os.read(done, 1)'
	done
	end_record
	assert_equal "$(marks_in trace)" mark-app
	assert_lacks "$stderr" 'not traced'
}

@test "a temporary session names the programs that it could not trace, and only those" {
	compile static older-kernel.c -static
	cp static earlier
	serve_python app "$LTTCTF" run --
	ctl create main -o named -e 'test:*'
	ctl start
	tell app 'subprocess.run("./earlier")'
	begin_record -p "${PID[app]}" -e libc:mkdir
	tell app 'subprocess.run("/bin/true")' 'os.system("/bin/true; ./static; true")' \
		'os.fork() or os.execl("/bin/true", "true")' 'os.wait()'
	end_record
	assert_matches "$stderr" '/static \(pid [0-9]+\) is statically linked'
	assert_lacks "$stderr" earlier
	assert_lacks "$stderr" true
	begin_record -p "${PID[app]}" -e @files --no-follow
	tell app 'subprocess.run("/bin/true")'
	end_record
	assert_lacks "$stderr" true
}

@test "--call works on a process that run started, and again with other functions" {
	serve_python app "$LTTCTF" run --
	for function in getpriority getsid; do
		begin_record -p "${PID[app]}" --call "int $function(int which)" -e 'call:*'
		tell app 'os.getpriority(0, 0)' 'os.getsid(0)'
		end_record
		assert_equal "$(values trace 'call:*' .name | xargs)" "call:${function}_begin call:${function}_end"
	done
}

@test "sessions reach a process from attach until detach" {
	serve_python app
	ctl attach "${PID[app]}"
	assert_contains "$stderr" "sessions now reach python3 (pid ${PID[app]})"
	assert_equal "$("$LTTCTF" list --json | jq -c '.processes[] | [.pid, .shim]')" "[${PID[app]},true]"
	begin_record -p "${PID[app]}" -e @files
	tell app 'touch("mark-recorded")'
	end_record
	assert_equal "$(marks_in trace)" mark-recorded
	ctl create main -o named -e @files
	ctl start
	tell app 'touch("mark-attached")'
	ctl detach "${PID[app]}"
	assert_equal "$("$LTTCTF" list --json | jq -c .processes)" '[]'
	tell app 'touch("mark-detached")'
	assert_attachment_over app
	ctl attach "${PID[app]}"
	tell app 'touch("mark-again")'
	ctl destroy
	assert_equal "$(marks_in named)" 'mark-again mark-attached'
}

@test "where the shim is refused, the tracepoints are still recorded, if they were asked for" {
	serve app
	hold_with_strace "${PID[app]}"
	record_status 125 -p "${PID[app]}" -e @memory
	begin_record -p "${PID[app]}"
	tell app emit=3
	end_record
	assert_contains "$stderr" 'only the tracepoints of workload'
	assert_equal "$(counts_in trace)" 3
}

@test "list shows a process by its title, and JSON keeps the name of its program" {
	serve_python app "$LTTCTF" run -- bash -c 'exec -a "server: idle worker" "$@"' bash
	ctl list
	assert_contains "$output" 'server: idle worker'
	assert_equal "$("$LTTCTF" list --json | jq -c '.processes[] | [.name, .title]')" \
		'["python3","server: idle worker"]'
}

@test "attach goes on after a process that it cannot take, and then fails" {
	serve_python app
	ctl_status 1 attach 99999999 "${PID[app]}"
	has_shim "${PID[app]}"
	ctl detach "${PID[app]}"
	eventually has_only_files_of_processes
}

@test "processes of two runtime directories need two commands" {
	serve app
	serve other env "LTTCTF_RUNDIR=$TEST_RUNDIR/another" "$WORKLOAD"
	record -p "${PID[app]},${PID[other]}" -e 'test:*' --duration 10ms
	assert_contains "$stderr" "(pid ${PID[other]}) uses the runtime directory $TEST_RUNDIR/another"
}
