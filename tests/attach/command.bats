#!/usr/bin/env bats
# record -p and report -p, on processes that use no runtime directory.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154 # Some texts must stay unexpanded; bats and the helpers set variables.

load command

@test "record -p has the calls from its message to Ctrl-C, and leaves nothing but the process" {
	serve_python app
	tell app 'touch("mark-before")'
	for round in first second; do
		begin_record -p "${PID[app]}" -e @files
		tell app "touch('mark-$round')"
		end_record
		assert_contains "$stderr" "recording python3 (pid ${PID[app]}); Ctrl-C stops"
		assert_contains "$stderr" 'from 1 process, 0 lost'
		assert_equal "$(marks_in trace)" "mark-$round"
		read_trace
		is_all_gone
		assert_attachment_over app
	done
}

@test "--duration stops a recording, and a program runs on" {
	serve_python app
	record -p "${PID[app]}" --duration 50ms
	assert_contains "$stderr" 'for 50ms; Ctrl-C stops sooner'
	tell app pass
	"$LTTCTF" record -o launched --duration 50ms -- "$WORKLOAD" mark=ready await=go mark=finished \
		2>log 3>&-
	eventually test -s ready
	STARTED+=("$(<ready)")
	assert_contains "$(<log)" "(pid $(<ready)) runs on"
	touch go
	eventually test -s finished
	record_status 3 --duration 1h -- sh -c 'exit 3'
}

@test "a recording lasts until the last descendant ends, even an orphan that was born later" {
	serve_python app
	begin_record -p "${PID[app]}" -e @files
	tell app 'subprocess.Popen(["sh", "-c", "touch ready; until [ -e go ]; do sleep 0.05; done; : >mark-orphan"])'
	eventually test -e ready
	end_with app 'os._exit(7)'
	sleep 0.2
	touch go
	await_command log 0
	assert_contains "$stderr" "python3 (pid ${PID[app]}) has ended"
	assert_equal "$(marks_in trace)" mark-orphan
}

@test "-p takes in living and later descendants, and --no-follow neither" {
	serve_python app
	mkfifo orders answers
	echo 'exec <>orders 1<>answers; echo; while read -r name; do : >"$name"; echo; done' >child.sh
	tell app 'child = subprocess.Popen(["sh", "child.sh"])' 'open("child", "w").write(str(child.pid))'
	STARTED+=("$(<child)")
	read -r <answers
	for options in --no-follow --on-full=wait; do
		begin_record -p "${PID[app]}" -e @files "$options"
		echo mark-living >orders
		read -r <answers
		tell app 'touch("mark-own")' 'subprocess.run(["touch", "mark-executed"])' \
			'os.fork() or (touch("mark-forked"), os._exit(0))' 'os.wait()'
		end_record
		if [[ $options == --no-follow ]]; then
			assert_equal "$(marks_in trace)" mark-own
			lacks_shim "$(<child)"
		else
			assert_contains "$stderr" 'and 1 more process;'
			assert_equal "$(marks_in trace)" 'mark-executed mark-forked mark-living mark-own'
		fi
	done
}

@test "no child is missed that is forked while its parent is being attached" {
	serve_python app
	tell app 'gate, opener = os.pipe()' \
		'def child(n): os.close(opener); os.read(gate, 1); touch(f"mark-{n}"); os._exit(0)'
	echo 'for n in range(30): os.fork() or child(n); time.sleep(0.003)' >&"${INPUT[app]}"
	begin_record -p "${PID[app]}" -e @files
	read -r <&"${REPLIES[app]}"
	tell app 'os.close(opener)' 'for n in range(30): os.wait()' 'touch("mark-parent")'
	end_record
	assert_equal "$(marks_in trace | wc -w)" 31
}

@test "a process whose main thread has ended keeps its title, its paths and its children" {
	serve_python app bash -c 'exec -a "server: worker" "$@"' bash
	tell app 'import ctypes, threading; early = os.open("early", os.O_CREAT | os.O_WRONLY)'
	echo 'threading.Thread(target=lambda: [(exec(line), print(0, flush=True)) for line in sys.stdin]).start(); ctypes.CDLL(None).pthread_exit(0)' >&"${INPUT[app]}"
	eventually grep -q '^State:.Z' "/proc/${PID[app]}/status"
	begin_record -p "${PID[app]}" -e @files
	tell app 'os.write(early, b"x")' 'subprocess.run(["touch", "mark-child"])'
	end_record
	assert_contains "$stderr" 'recording server: worker'
	assert_equal "$(marks_in trace)" mark-child
	run -0 "$LTTCTF" report files --top 0 trace
	assert_contains "$output" "$PWD/early"
}

@test "lttctf leaves itself out when it is a descendant" {
	run -0 --separate-stderr bash -c '"$1" record -o trace -p $$ --duration 50ms; true' bash "$LTTCTF"
	assert_contains "$stderr" 'from 1 process'
	assert_lacks "$stderr" 'more process'
}

@test "--call works with -p" {
	serve_python app
	begin_record -p "${PID[app]}" --call 'int getpriority(int which, int who)' -e 'call:*'
	tell app 'os.getpriority(0, 0)'
	end_record
	assert_equal "$(values trace 'call:*' .name | xargs)" 'call:getpriority_begin call:getpriority_end'
}

@test "nothing is loaded for events from outside, and threads answers by itself" {
	serve_python app
	eventually is_in_state "${PID[app]}" S
	record -p "${PID[app]}" -e @cpu,@sched --duration 50ms
	report threads -p "${PID[app]}"
	assert_query '.threads[] | "\(.thread.pid) \(.call)"' "${PID[app]} read"
	lacks_shim "${PID[app]}"
	run -0 "$LTTCTF" record -o launched -e @sched -- cat /proc/self/maps
	assert_lacks "$output" liblttctf
}

@test "report -p answers after Ctrl-C" {
	serve_python app
	begin_command log report files -p "${PID[app]}"
	tell app 'touch("mark-report")'
	end_record
	assert_contains "$output" "$PWD/mark-report"
}

@test "report passes --frequency on" {
	serve_python app
	begin_command log report cpu -p "${PID[app]}" --frequency 250 --keep-trace kept
	tell app 'end = time.process_time() + 0.2' 'while time.process_time() < end: sum(range(100000))'
	end_record
	[[ $stderr != *'cannot be sampled'* ]] || skip "cannot use perf events"
	assert_equal "$(values kept cpu:sample .fields.period_ns | sort -u)" 4000000
	run -1 --separate-stderr "$LTTCTF" report threads -p "${PID[app]}" --frequency 0
	assert_contains "$stderr" '--frequency'
}

@test "a refusal fails before anything is touched, but report why goes on from outside" {
	serve_python app
	hold_with_strace "${PID[app]}"
	record_status 125 -p "${PID[app]}" -e @files,@sched
	assert_contains "$stderr" strace
	[[ ! -e trace ]]
	run -1 "$LTTCTF" report files -p "${PID[app]}"
	run -1 "$LTTCTF" attach "${PID[app]}"
	report why -p "${PID[app]}" --duration 100ms
	assert_contains "$stderr" 'going on from outside'
	assert_query '.program.duration_ns > 0' true
	lacks_shim "${PID[app]}"
}

@test "of several processes, one that cannot be attached is named and the rest go on" {
	serve_python held
	serve_python app
	hold_with_strace "${PID[held]}"
	begin_record -p "${PID[held]},99999999" -p "${PID[app]}" -e @files
	tell app 'touch("mark-app")'
	end_record
	assert_contains "$stderr" "(pid ${PID[held]})"
	assert_contains "$stderr" 99999999
	assert_contains "$stderr" "recording python3 (pid ${PID[app]});"
	assert_equal "$(marks_in trace)" mark-app
	"$LTTCTF" convert trace -o copy
	for trace in trace copy; do
		report files "$trace"
		assert_query .partial true
		assert_contains "$(query '.warnings[]')" "python3 (pid ${PID[held]} and others) could not be traced"
	done
}

@test "a killed record or report leaves nothing, and the attachment ends" {
	serve_python app
	mkdir scratch
	export TMPDIR=$PWD/scratch
	scratch_is_empty() { [[ -z $(ls -A scratch) ]]; }
	for command in 'record -o trace' 'report files'; do
		# shellcheck disable=SC2086 # These are several words.
		begin_command log $command -p "${PID[app]}"
		kill -KILL "$COMMAND"
		eventually is_all_gone
		eventually scratch_is_empty
		assert_attachment_over app
	done
}

@test "a recording waits for the daemon of a killed one to end, and does not join it" {
	serve_python app
	begin_command first.log record -o first -p "${PID[app]}" -e @files
	daemon=$(pgrep -P "$COMMAND" -x lttctf-sessiond)
	STARTED+=("$daemon")
	kill -STOP "$daemon"
	kill -KILL "$COMMAND"
	wait "$COMMAND" || true
	"$LTTCTF" record -o trace -p "${PID[app]}" -e @files >log.out 2>log 3>&- &
	COMMAND=$!
	STARTED+=("$COMMAND")
	eventually grep -qs 'waiting for the daemon' log
	kill -CONT "$daemon"
	eventually has_begun log
	pgrep -P "$COMMAND" -x lttctf-sessiond
	tell app 'touch("mark-app")'
	end_record
	assert_equal "$(marks_in trace)" mark-app
}

@test "a new daemon takes over from one that is killed" {
	serve_python app
	begin_record -p "${PID[app]}" -e @files
	tell app 'touch("mark-1")'
	kill -KILL "$(pgrep -P "$COMMAND" -x lttctf-sessiond)"
	eventually grep -q 'a new one has taken over' log
	tell app 'touch("mark-2")'
	end_record
	assert_equal "$(marks_in trace)" 'mark-1 mark-2'
	is_all_gone
}

@test "two recordings share a process, and the second outlasts the first" {
	serve_python app
	begin_command one.log record -o one -p "${PID[app]}" -e @files
	first=$COMMAND
	tell app 'touch("mark-1")'
	begin_record -p "${PID[app]}" -e @files
	tell app 'touch("mark-2")'
	kill -INT "$first"
	await_command one.log 0 "$first"
	"$LTTCTF" record -o third -p "${PID[app]}" -e @files --duration 10ms
	tell app 'touch("mark-3")'
	end_record
	assert_equal "$(marks_in one)" 'mark-1 mark-2'
	assert_equal "$(marks_in trace)" 'mark-2 mark-3'
	eventually is_all_gone
	assert_attachment_over app
}

@test "a program under record can be examined, which adds nothing to that trace" {
	serve_python app "$LTTCTF" record -o outer -e @files --
	tell app 'open("pid", "w").write(str(os.getpid()))'
	report why -p "$(<pid)" --duration 100ms
	assert_lacks "$stderr" 'from outside'
	run -1 "$LTTCTF" attach "$(<pid)"
	assert_contains "$output" 'belongs to a running `lttctf record`'
	tell app 'touch("mark-outer")'
	end_with app 'sys.exit()'
	assert_equal "$(marks_in outer)" mark-outer
	assert_equal "$(ls outer)" "python3-$(<pid)"
	is_all_gone
}

@test "wrong usage is explained" {
	serve_python app
	while IFS='|' read -r expected message words; do
		# shellcheck disable=SC2086 # These are several words.
		run "-$expected" --separate-stderr "$LTTCTF" $words
		assert_contains "$stderr" "$message"
	done <<-EOF
		125|"12,x" is no process id|record -p 12,x
		125|"0" is no process id|record -p 0
		125|"" is no process id|record --pid=
		125|99999999|record -p 99999999
		125|-p or a program, not both|record -p ${PID[app]} -- sleep 1
		125|--duration cannot be "0"|record -p ${PID[app]} --duration 0
		125|has no tracepoints|record -p ${PID[app]} -e app:request
		2|-p or a program, not both|report -p ${PID[app]} -- true
		2|cannot be given with -p|report files . -p ${PID[app]}
		2|need a program to run, or -p|report files . --duration 1s
		2|"nginx" is no process id|attach nginx
		1|is not attached|detach ${PID[app]}
		1|there is no process 99999999|detach 99999999
	EOF
	lacks_shim "${PID[app]}"
	is_all_gone
}

@test "the shell completes any of the user's pids, also after a comma" {
	serve_python app
	for words in 'record -p ' 'report why -p 1,' 'attach '; do
		"$LTTCTF" --complete "lttctf $words" '' | grep -qx "${PID[app]}"
	done
}
