#!/usr/bin/env bats
# The ways in which tracers have broken programs, or lost their events.
# shellcheck disable=SC2154,SC2016 # bats sets $output and $stderr, and inner shells expand words.

load shim

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	compile survivors survivors.c
	mkdir lib
	compile lib/libplugin.so plugin.c -shared -fPIC -Wl,--build-id=0xc0ffee01
	compile loader loader.c '-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib'
	export SURVIVORS=$PWD/survivors LOADER=$PWD/loader PLUGIN=$PWD/lib/libplugin.so
}

need_namespaces() {
	unshare "$@" true 2>/dev/null || skip "cannot make namespaces here"
}

# How many marks each process image made, in ascending order.
marks_by_process() {
	local image

	for image in trace/*/; do
		babeltrace2 "$image" | grep -cE "$MARK"
	done | grep -vx 0 | sort -n | xargs
}

@test "the program has the threads, descriptors, handlers and children that it has untraced" {
	run -0 --separate-stderr "$SURVIVORS" footprint
	untraced=$output
	record --stacks -- "$SURVIVORS" footprint
	assert_equal "$output" "$untraced"
}

@test "a library's constructor and destructor are recorded, though they run outside the shim's" {
	compile program survivors.c -Wl,--no-as-needed "$PLUGIN"
	record -- ./program once
	assert_marks 3
}

@test "dlopen follows the caller's RUNPATH, and the module map follows dlopen and dlclose" {
	record -- "$LOADER" load_and_unload
	assert_marks 2
	assert_equal "$(grep -E "$MARK|module_.*libplugin" events | grep -oE '(libc|lttctf):\w+' | xargs)" \
		'lttctf:module_load libc:malloc libc:malloc lttctf:module_unload'
	assert_contains "$(fields_of lttctf:module_load)" "path = \"$PLUGIN\", build_id = \"c0ffee01\""
}

@test "each process has its command line, parent and modules, whatever is chosen" {
	record -e libc:fork -- "$SURVIVORS" children_without_handlers 'a b'
	read_json
	assert_equal "$(jq -c 'select(.name == "lttctf:process") | .fields | [.executable, .cwd, .argv]' json |
		head -n 1)" "[\"$SURVIVORS\",\"$PWD\",[\"$SURVIVORS\",\"children_without_handlers\",\"a b\"]]"
	record -e libc:malloc -- "$SURVIVORS" children_without_handlers
	read_json
	jq -es 'map(select(.name == "lttctf:process").fields) | .[0].pid as $parent
		| length == 4 and (.[1:] | all(.ppid == $parent))' json
	assert_equal "$(grep -c 'module_load.*/libc\.so\.6' json)" 4
}

@test "a fortified overflow still aborts" {
	ulimit -c 0
	compile overflows overflows.c -w -O1 -D_FORTIFY_SOURCE=2 -fbuiltin
	record -- bash -c 'for case in {1..12}; do ./overflows "$case"; echo $?; done'
	assert_equal "$(uniq -c <<<"$output" | xargs)" '12 134'
}

@test "errno survives a thread's first event and every switch of buffer" {
	record --buffer-size 64K -- "$SURVIVORS" errno_kept
	assert_marks 5000
}

@test "the tracer adds no cancellation point" {
	record --buffer-size 64K --stacks -- "$SURVIVORS" cancellation
	assert_marks 5000
}

@test "a free semaphore is a cancellation point just where it is one untraced" {
	record -e @locks -- "$SURVIVORS" free_semaphores
	assert_equal "$output" "$("$SURVIVORS" free_semaphores)"
}

@test "closing and then reusing every descriptor harms neither the trace nor the file" {
	record --stacks -- "$SURVIVORS" descriptors
	assert_marks 5002
}

@test "unshare and setns succeed" {
	"$SURVIVORS" namespaces || skip "cannot make namespaces here"
	record -- "$SURVIVORS" namespaces
	assert_marks 2
}

@test "children of _Fork and of raw clone get traces of their own" {
	record -- "$SURVIVORS" children_without_handlers
	assert_marks 4001
	assert_equal "$(marks_by_process)" '1000 1000 1000 1001'
}

@test "posix_spawn, vfork, system, popen and exec are followed through a cleared environment" {
	record -- "$SURVIVORS" cleared_environment
	assert_marks 5
}

@test "the environment that a vfork child is followed with does not pile up in its parent" {
	record -e libc:malloc -- "$SURVIVORS" large_environment
	assert_marks 50
	((output < 4000)) || fail "the parent grew by $output KiB, and 50 copies take 7,800"
}

@test "--no-follow lets them go, and says so" {
	record --no-follow -- "$SURVIVORS" cleared_environment
	read_trace
	assert_equal "$(count "$MARK")" 0
	assert_contains "$stderr" 'leave out --no-follow'
	assert_contains "$stderr" 'ran a shell command that was not traced'
}

@test "a signal handler's events are all recorded" {
	record -- "$SURVIVORS" handler_returns
	assert_marks 1000
	assert_equal "$(count 'lseek.*offset = 14,')" "$output"
}

@test "a thread goes on recording after its handlers leave by siglongjmp" {
	record --stacks -- "$SURVIVORS" handler_jumps
	read_lossy_trace
	assert_equal "$(count "$MARK")" 1000
	assert_equal "$(count 'lseek.*offset = 14,')" "$output"
}

@test "a thread with the smallest stack is recorded, with stacks" {
	record --stacks -- "$SURVIVORS" smallest_stack
	assert_marks 1
}

@test "every thread's start and return are recorded, however many are waiting to start" {
	need_glibc 2.32
	"$SURVIVORS" late_threads || skip "may not have that many threads or signals"
	record -e 'libc:thread_*' -- "$SURVIVORS" late_threads
	read_json
	assert_equal "$(grep -c libc:thread_start json) $(grep -c libc:thread_return json)" '1100 1100'
}

@test "a string is read up to an unreadable page and no further" {
	record -e libc:access -- "$SURVIVORS" page_edge
	read_trace
	assert_equal "$(fields_of libc:access_begin | cut -d '"' -f 2)" $'(bad address)\n/de'
}

@test "a full /dev/shm loses events, counts them, and raises no SIGBUS" {
	need_namespaces -Urm
	run -0 --separate-stderr unshare -Urm sh -c 'mount -t tmpfs -o size=512k none /dev/shm &&
		exec env -u LTTCTF_RUNDIR "$0" record -o trace -e libc:malloc -- "$1" busy_threads' \
		"$LTTCTF" "$SURVIVORS"
	read_lossy_trace
	assert_equal "$(($(count "$MARK") + $(discarded)))" 80000
}

@test "mlockall does not fault in the whole buffer file" {
	run "$SURVIVORS" locked_memory
	((status == 0)) || skip "may not lock that much memory"
	untraced=$output
	record -- "$SURVIVORS" locked_memory
	assert_marks 2
	((output < untraced + 32768)) || fail "$output KiB are resident, against $untraced untraced"
}

@test "a limit on address space does not stop the recording" {
	record -- sh -c 'ulimit -v 65536; exec "$0" once' "$SURVIVORS"
	assert_marks 1
}

@test "a limit on file size does not kill the program, and no event goes missing unsaid" {
	local blocks

	for blocks in 0 100 20000; do
		record -e libc:malloc -- sh -c 'ulimit -f "$1"; exec "$0" once' "$SURVIVORS" "$blocks"
		read_lossy_trace
		(($(count "$MARK") == 1 || $(discarded) > 0))
	done
}

@test "a core dump leaves the buffers out" {
	record -- cat /proc/self/smaps
	# The KiB of writable shared mappings, and how many of those would be dumped.
	read -r mapped dumped < <(awk '/^Size:/ { size = $2 }
		/^VmFlags:.* wr .*sh / { mapped += size; if (!/ dd /) dumped += size }
		END { print mapped + 0, dumped + 0 }' <<<"$output")
	((mapped >= 4096 && dumped <= 256)) || fail "$dumped of $mapped KiB would be dumped"
}

@test "unwinding needs no lock that dlopen or fork can hold" {
	record --stacks -e libc:malloc -- "$LOADER" fork_while_loading
	assert_marks "$output"
}

@test "two processes that are both pid 1 stay apart" {
	need_namespaces -Urpf
	record -- sh -c 'unshare -Urpf "$0" once & unshare -Urpf "$0" errno_kept; wait' "$SURVIVORS"
	assert_marks 5001
	assert_equal "$(marks_by_process)" '1 5000'
}

@test "what one thread lets go of is stamped before another takes it" {
	local taken clashes

	compile races races.c
	record -- ./races
	read_trace
	read -r taken clashes < <(awk -f "$SOURCE/tests/shim/races.awk" events)
	((taken > 48000)) || fail "only $taken things were taken"
	assert_equal "$clashes" 0
}

@test "a block that is handed to another thread is stamped as taken before it is freed there" {
	compile races races.c
	record -e libc:malloc,libc:free -- ./races hand-over
	run -0 "$LTTCTF" report leaks --json trace
	assert_equal "$(jq '.notes | map(select(contains("not in the trace"))) | length' <<<"$output")" 0
	assert_equal "$(jq '.totals.bytes / 2000 | floor' <<<"$output")" 1
}

@test "a static program is named, whether record or a child starts it" {
	compile static survivors.c -static 2>/dev/null || skip "there is no static libc"
	record -- ./static once
	assert_equal "$(grep -c 'static.* is statically linked' <<<"$stderr")" 1
	record -- sh -c './static once; ./static once'
	assert_matches "$stderr" 'static \(pid [0-9]+ and 1 more\) is statically linked'
}

@test "a set-user-id program is named, whether record or a child starts it" {
	need_root
	cp "$SURVIVORS" privileged
	chown 65534 privileged
	chmod u+s privileged
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the file system ignores set-user-id"
	record -- ./privileged once
	assert_matches "$stderr" 'privileged.* is set-user-id'
	record -- sh -c './privileged once; true'
	assert_matches "$stderr" 'privileged.* is set-user-id'
}

@test "a built-in allocator is named, but only when allocations are asked for" {
	compile program own-allocator.c
	record -- ./program
	assert_contains "$stderr" 'has an allocator built in'
	record -e @files -- ./program
	assert_lacks "$stderr" allocator
}

@test "every awkward scenario passes" {
	need_glibc 2.34
	need_shared awkward/score
	run -0 "$SHARED/awkward/score" "$LTTCTF"
	assert_contains "$output" '1..32'
}
