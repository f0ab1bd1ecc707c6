#!/usr/bin/env bats
# The shim's half of an attach. The program loads the shim and calls its entry itself.
# shellcheck disable=SC2016,SC2154 # The program's shell expands the commands, and bats sets $stderr.

load attach

MAPS='run:! grep "$LTTCTF_RUNDIR" /proc/$PPID/maps'
DESTROY='run:"$LTTCTF" destroy'

# build OUTPUT [FLAG]...
build() {
	cc -D_GNU_SOURCE -pthread -fno-builtin -g "-I$SOURCE" -o "$1" "$INPUTS/late.c" "${@:2}"
}

build_library() {
	cc -shared -fPIC -fno-builtin -o "$1" "$INPUTS/late-library.c" "${@:2}"
}

setup_file() {
	[[ $(uname -m) == x86_64 ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	build_library liblate.so
	build_library plugin.so -Dlibrary_sum=plugin_sum
	build late -Wl,-z,lazy,--no-as-needed -L. -llate "-Wl,-rpath,$PWD"
}

setup() {
	enter_test_folder
	[[ $(uname -m) == x86_64 ]] || skip "only x86-64 can be attached to"
	export SHIM LTTCTF
	LATE=$BATS_FILE_TMPDIR/late
	PLUGIN=$BATS_FILE_TMPDIR/plugin.so
	FOR_GOOD=attach:LTTCTF_RUNDIR=$LTTCTF_RUNDIR
	ATTACH=$FOR_GOOD,LTTCTF_ATTACH_SESSION=any
}

teardown() {
	local directory

	for directory in "$TEST_RUNDIR/other" "$TEST_RUNDIR"; do
		[[ ! -d $directory ]] || LTTCTF_RUNDIR=$directory "$LTTCTF" shutdown 2>/dev/null || true
	done
	rm -rf "$TEST_RUNDIR"
}

# start OPTION...: starts a session that writes to ./trace.
start() {
	rm -rf trace
	"$LTTCTF" create late -o trace "$@" 2>/dev/null
	"$LTTCTF" start 2>/dev/null
}

# Ends the session and reads its trace. $stderr has what lttctf said.
finish() {
	run -0 --separate-stderr "$LTTCTF" destroy
	assert_equal "$(closing_count lost)" 0
	read_trace
}

# The sizes from 4000 to 6999 that were allocated, in order, apart from stdio's buffers.
marks() {
	sed -nE 's/.* libc:malloc: .*size = ([456][0-9]{3}),.*/\1/p' events | grep -v 4096 | xargs
}

need_library() {
	LIBRARY=$(cc "-print-file-name=$1")
	[[ $LIBRARY == /* ]] || skip "$1 is not installed"
}

assert_libc_calls() {
	assert_equal "$(count 'libc:fopen_begin: .*"written"')" 1
	assert_equal "$(count 'libc:write_begin: .*count = 7 ')" 1
	assert_equal "$(count 'libc:read_end: .*ret = 7,')" 1
	assert_equal "$(count 'libc:malloc: .*size = 31,')" 1
	assert_equal "$(count 'libc:realloc: .*size = 77,')" 1
	assert_equal "$(count 'libc:(realpath_end|pthread_cond_signal|pthread_mutex_unlock|usleep_end):')" 4
}

@test "loading the shim changes nothing" {
	start -e '*'
	run -0 "$LATE" load count-hooks call-libc "open-plugin:$PLUGIN" count-hooks "$MAPS"
	assert_equal "$(xargs <<<"$output")" '0 0'
	run -0 "$LTTCTF" destroy
	assert_equal "$(find trace -name metadata)" ''
}

@test "an attach records libc's calls, however the program was linked" {
	local flags

	for flags in -Wl,-z,lazy -Wl,-z,now -fno-plt '-fno-pie -no-pie' '-fcf-protection -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086 # There may be two flags.
		build program $flags
		start -e '*'
		run -0 ./program mark:4001 "$ATTACH" call-libc mark:4002
		assert_equal "$output" ''
		finish
		assert_lacks "$stderr" $'\n'
		assert_libc_calls
		assert_equal "$(marks)" 4002
		assert_equal "$(count 'lttctf:file: .*fd = 2, path = ')" 1
		assert_equal "$(count 'lttctf:attach:|libc:exit:')" 2
		grep -aq 'image_origin = "attach"' trace/*/metadata
	done
}

@test "the entry runs on the smallest stack that a thread can have" {
	start -e @memory --stacks
	run -0 "$LATE" "attach-on-small-stack:${ATTACH#attach:}" mark:4001
	finish
	assert_equal "$(marks)" 4001
	assert_matches "$("$LTTCTF" print trace | grep -A 3 size=4001 | xargs)" 'mark .*late.c.* main '
}

@test "pointers to functions stay as they were, and the user hears of them" {
	local flags

	for flags in -fplt '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=gold; do
		# shellcheck disable=SC2086 # There may be two flags.
		build program -DWITH_POINTERS $flags
		start -e libc:free
		run -0 ./program compare-pointers "$ATTACH" compare-pointers mark:1 mark:1 \
			"$DESTROY 2>said" mark:1 compare-pointers count-hooks
		assert_equal "$output" 0
		read_trace
		assert_equal "$(count libc:free:)" 3
		assert_contains "$(<said)" 'may call free (in the program) through pointers'
	done

	build program -DWITH_POINTERS -fno-plt
	start -e @files
	./program compare-pointers "$ATTACH" compare-pointers call-libc
	finish
	assert_lacks "$stderr" pointers
}

@test "a wrapper calls the allocator that the program had" {
	need_library libjemalloc.so.2
	start -e @memory
	LD_PRELOAD=$LIBRARY "$LATE" mark:1 "$ATTACH" call-libc mark:4001
	finish
	assert_equal "$(marks)" 4001
	assert_equal "$(count 'libc:malloc: .*size = 31,')" 1
}

@test "a module that binds to another allocator keeps it, also in a lazy slot" {
	need_library libjemalloc.so.2
	start -e @memory
	# Each allocator would crash on a block of the other's.
	DEEPBIND=1 LD_PRELOAD=$LIBRARY "$LATE" "open-plugin:$PLUGIN" call-plugin:library_allocate "$ATTACH" \
		call-plugin:library_free call-plugin:library_allocate call-plugin:library_free
	finish
	assert_equal "$(marks)" ''
	assert_contains "$stderr" '(in plugin.so)'
}

@test "an allocator in the executable is left alone, with a notice" {
	echo '#include <stddef.h>
		void *__libc_malloc(size_t size);
		void *malloc(size_t size) { return __libc_malloc(size); }' >allocator.c
	build program allocator.c
	start -e @memory,@files
	./program "$ATTACH" call-libc mark:4001
	finish
	assert_equal "$(count libc:malloc:)" 0
	assert_equal "$(count libc:fopen_end:)" 1
	assert_contains "$stderr" 'has an allocator built in'
}

@test "new and delete are recorded with the sizes asked for, also under jemalloc" {
	local preload

	need_command c++
	need_library libjemalloc.so.2
	build program "$INPUTS/late-operators.cpp" -lstdc++
	for preload in '' "$LIBRARY"; do
		start -e @memory
		LD_PRELOAD=$preload run -0 ./program "$ATTACH" call-library "$DESTROY 2>/dev/null" mark:1 \
			call-library count-hooks
		assert_equal "$output" 0
		read_trace
		assert_equal "$(marks)" 6001
		assert_equal "$(count 'libc:malloc: .*size = 0,')" 1
		assert_equal "$(count 'libc:free:')" 3
	done
}

@test "a lazy slot gets the version that it asks for" {
	start -e @locks
	"$LATE" "open-plugin:$PLUGIN" "$ATTACH" call-plugin:library_signal_the_old_way
	finish
	assert_equal "$(count libc:pthread_cond_signal:)" 1
}

@test "a slot that a resolver overwrites after the attach is patched again" {
	start -e @memory
	WRAPPER_OFFSET=$(nm -D "$SHIM" | awk '$3 == "usleep" { print $1 }')
	export WRAPPER_OFFSET
	"$LTTCTF" enable libc:usleep 2>/dev/null
	"$LATE" "$ATTACH" finish-resolving:usleep call-libc
	finish
	assert_equal "$(count libc:usleep_end:)" 1
	assert_contains "$stderr" 'some early calls of that function are not in the trace'
}

@test "later modules are traced from their constructors on, and may be unloaded" {
	start -e @memory,libc:access
	run -0 "$LATE" "$ATTACH" "open-plugin:$PLUGIN" call-plugin:library_allocate close-plugin \
		"open-plugin:$PLUGIN" call-plugin:library_allocate close-plugin "$DESTROY 2>/dev/null" mark:1 \
		"open-plugin:$PLUGIN" call-plugin:library_allocate close-plugin count-hooks
	assert_equal "$output" 0
	read_trace
	assert_equal "$(marks)" '5001 5001'
	assert_equal "$(count 'libc:access_begin: .*"constructor"')" 2
	assert_equal "$(count 'lttctf:module_(un)?load: .*plugin.so')" 4
}

@test "a copy of one of the program's libraries may be unloaded too" {
	cp "$BATS_FILE_TMPDIR/liblate.so" .
	start -e @memory
	"$LATE" open-plugin:./liblate.so "$ATTACH" call-plugin:library_allocate close-plugin \
		"$DESTROY 2>/dev/null" mark:1
	read_trace
	assert_equal "$(marks)" 5001
}

@test "paths and arguments are known after the main thread has ended" {
	start -e @files
	ln -s "$LATE" link
	mkdir elsewhere
	cp "$PLUGIN" .
	./link open-plugin:./plugin.so chdir:elsewhere end-main-thread "$ATTACH" call-libc 2>errors
	finish
	assert_equal "$(count "lttctf:module_load: .*\"$(pwd -P)/plugin.so\"")" 1
	assert_equal "$(count "lttctf:file: .*fd = 2, path = \"$(pwd -P)/errors\"")" 1
	assert_equal "$(count 'lttctf:process: .*executable = "[^"]*/late", .*argc = 6,')" 1
}

@test "a module that was loaded by a relative path is found from another directory" {
	mkdir elsewhere
	cp "$PLUGIN" .
	start -e @memory
	"$LATE" open-plugin:./plugin.so chdir:elsewhere "$ATTACH" mark:1
	finish
	assert_equal "$(count "lttctf:module_load: .*\"$(pwd -P)/plugin.so\"")" 1
}

@test "a call that began before the attach has no events" {
	start -e libc:read,@memory
	"$LATE" block-thread:4001 "$ATTACH" release-thread
	finish
	assert_equal "$(count libc:read)" 0
	assert_equal "$(marks)" 4001
}

@test "a connection that was accepted before the attach is known as the server's end" {
	start -e @net
	"$LATE" serve "$ATTACH,LTTCTF_TRUST_SECCOMP=1" serve
	finish
	assert_equal "$(count 'lttctf:socket: .*addr = "127.0.0.1:.*server = 1')" 1
}

@test "a program that may have a filter of its own is no longer recorded, but keeps the wrappers" {
	start -e @memory
	run -0 "$LATE" "$FOR_GOOD" forbid-new-privileges mark:4001 ask-to-detach \
		'run:"$LTTCTF" enable @files 2>/dev/null' mark:4002 count-hooks
	((output > 20))
	finish
	assert_equal "$(marks)" 4001
}

@test "later children are traced, unless they are not to be followed" {
	start -e @memory
	"$LATE" "$ATTACH,LD_PRELOAD=$SHIM" fork:4001 spawn:mark:4002 'run:! env | grep LD_PRELOAD'
	"$LATE" "$ATTACH,LD_PRELOAD=$SHIM,LTTCTF_NO_FOLLOW=1" fork:4003 spawn:mark:4004 mark:4005
	finish
	assert_lacks "$stderr" $'\n'
	assert_equal "$(marks)" '4001 4002 4005'
}

@test "where the shim has no path, an executed program runs, and is said to be untraced" {
	start -e @memory
	run -0 "$LATE" load-from-memory "$ATTACH" fork:4001 spawn:mark:4002
	assert_equal "$output" ''
	finish
	assert_equal "$(marks)" 4001
	assert_equal "$(count 'lttctf:exec: .*state = 3,')" 1
}

@test "a program keeps its own runtime, and its tracepoints are stored once" {
	local library

	for library in liblttctf.so liblttctf.a; do
		build program -DWITH_TRACEPOINT "-I$SOURCE/include" "$BUILD/.libs/$library" "-Wl,-rpath,$BUILD/.libs"
		start -e late:point,@memory
		./program tracepoint "$ATTACH" tracepoint mark:4001
		finish
		assert_equal "$(count late:point)" 2
		assert_equal "$(marks)" 4001
	done
}

@test "when the session ends, the slots are restored and the files are let go" {
	start -e '*'
	run -0 "$LATE" "$ATTACH,LD_PRELOAD=$SHIM" call-libc count-hooks "$DESTROY 2>/dev/null" mark:1 count-hooks \
		"$MAPS" 'spawn:run:! env | grep LD_PRELOAD' fork:1 'run:! grep rwx /proc/$PPID/maps'
	((lines[0] > 20))
	assert_equal "${lines[1]}" 0
}

@test "an attachment without a session lasts until the process is detached" {
	run -0 "$LATE" "$FOR_GOOD" mark:4001 'run:"$LTTCTF" create first -o first -e @memory && "$LTTCTF" destroy' \
		mark:4002 'run:"$LTTCTF" create late -o trace -e @memory && "$LTTCTF" start' mark:4003 \
		ask-to-detach 'run:"$LTTCTF" enable @files' mark:4004 "$MAPS" count-hooks
	assert_equal "${lines[-1]}" 0
	finish
	assert_equal "$(marks)" 4003
}

@test "a second attach may use another directory, even if the end of the first went unnoticed" {
	local other=$LTTCTF_RUNDIR/other

	LTTCTF_RUNDIR=$other "$LTTCTF" create other -o other -e @memory,@files --stacks 2>/dev/null
	LTTCTF_RUNDIR=$other "$LTTCTF" start 2>/dev/null
	start -e @memory,@files --stacks
	run -0 "$LATE" "$ATTACH" call-libc block-thread:4003 mark:4001 "attach:LTTCTF_RUNDIR=$other" "$ATTACH" \
		"$DESTROY 2>/dev/null" "attach:LTTCTF_RUNDIR=$other" mark:4002 release-thread call-libc
	assert_equal "$(xargs <<<"$output")" 'EBUSY EALREADY'
	read_trace
	assert_equal "$(marks)" 4001

	rm -r trace
	ln -s other trace
	LTTCTF_RUNDIR=$other finish
	assert_equal "$(marks)" '4002 4003'
	assert_equal "$(count 'lttctf:file: .*fd = 2, path = .*repeated = 0')" 1
	assert_matches "$("$LTTCTF" print trace | grep -A 3 size=4002 | xargs)" 'mark .*late.c.* main '
}

@test "a preloaded shim is reused, and moves only if its directory is gone" {
	local other=$LTTCTF_RUNDIR/other

	start -e @memory
	LTTCTF_RUNDIR=$other LD_PRELOAD=$SHIM run -0 "$LATE" mark:4001 "attach:LTTCTF_RUNDIR=$other" "$ATTACH" \
		"run:rm -r $other" "$ATTACH" mark:4002
	assert_equal "$(xargs <<<"$output")" 'EALREADY EBUSY'
	LTTCTF_RUNDIR=/missing/run LD_PRELOAD=$SHIM "$LATE" mark:4003 "$ATTACH" mark:4004
	finish
	assert_equal "$(marks)" '4002 4004'
}

@test "a refused attach changes nothing, and a later one works" {
	local long

	printf -v long '%9000s' ''
	mkdir -m 777 open
	start -e @memory
	run -0 "$LATE" attach: attach:LTTCTF_RUNDIR=relative "$ATTACH,X=$long" "$ATTACH,LTTCTF_ATTACH_VERSION=2" \
		attach:LTTCTF_RUNDIR=/missing/run "attach:LTTCTF_RUNDIR=$PWD/open" "$FOR_GOOD,LTTCTF_ATTACH_SESSION=x" \
		"$FOR_GOOD,LTTCTF_ATTACH_SESSION=1234" mark:4001 count-hooks "$MAPS" "$ATTACH,LATER=1" mark:4002
	assert_equal "$(xargs <<<"$output")" 'EINVAL EINVAL E2BIG EPROTONOSUPPORT ENOENT EPERM EINVAL ESRCH 0'
	finish
	assert_equal "$(marks)" 4002
}

@test "attachments come and go while threads allocate, load modules, fork and take signals" {
	touch may-fork
	start -e @memory,libc:dup2,libc:usleep --stacks
	run -0 "$LATE" "start-busy-threads:$PLUGIN" "attach-repeatedly:${ATTACH#attach:}" \
		stop-busy-threads "$DESTROY 2>said" mark:1 "$MAPS" count-hooks
	assert_equal "$output" 0
	assert_lacks "$(<said)" overwrote
	"$LTTCTF" print trace >events
	assert_equal "$(count size=4001)" 40
}

@test "a second attach does not disturb a thread that is in a hook of the first" {
	start -e @memory
	run -0 "$LATE" "$ATTACH" "attach-while-reading:${ATTACH#attach:}"
	assert_equal "$(sort -u <<<"$output")" EALREADY
}

@test "the threads of a child that was forked after a detach get a buffer each" {
	start -e @memory
	"$LATE" "$FOR_GOOD" mark:1 ask-to-detach 'run:"$LTTCTF" enable @files' mark:1 daemonize \
		"attach-on-small-stack:${ATTACH#attach:}" mark:4001 | cat
	finish
	assert_equal "$("$LTTCTF" print --json trace | jq 'select(.fields.size == 4001) | .tid == .pid')" true
}

# use_calls PROTOTYPE...: the step that puts a table of these functions in the runtime directory.
use_calls() {
	local table

	table=$(mktemp -p "$PWD")
	"$LTTCTF" record -o "$table.trace" "${@/#/--call=}" -- sh -c 'cat "$LTTCTF_RUNDIR/calls" >"$0"' "$table" \
		2>/dev/null
	echo "run:cp --remove-destination $table \$LTTCTF_RUNDIR/calls"
}

@test "--call traces lazy slots, libc's functions and later modules, and is undone" {
	start -e 'call:*,libc:usleep'
	run -0 "$LATE" "$(use_calls 'int library_sum(int left, int right)' 'int plugin_sum(int a, int b)' \
		'int usleep(unsigned microseconds)')" "$ATTACH,LTTCTF_CALLS=1" call-library call-libc \
		"open-plugin:$PLUGIN" call-plugin:library_add_up close-plugin "$DESTROY 2>said" call-library count-hooks
	assert_equal "$output" 0
	assert_contains "$(<said)" 'may call plugin_sum (in plugin.so) through pointers'
	assert_equal "$("$LTTCTF" print trace | grep -oE ' (call|libc):[^<]*' | xargs)" \
		'call:library_sum(left=20, right=22) = 42 call:usleep(microseconds=17) = 0 libc:usleep(usec=17) = 0 call:plugin_sum(a=1, b=2) = 3'
}

@test "--call lasts only for its session, and the next may have other prototypes" {
	local preload
	local begin='run:"$LTTCTF" create s -o "$TRACE" -e "call:*,@memory" && "$LTTCTF" start'

	for preload in '' "$SHIM"; do
		rm -rf first second
		LD_PRELOAD=$preload run -0 "$LATE" "$FOR_GOOD" \
			"$(use_calls 'int library_sum(int left, int right)')" "${begin/\$TRACE/first}" \
			"$ATTACH,LTTCTF_CALLS=1" call-library "$FOR_GOOD,LTTCTF_CALLS=1" "$DESTROY" call-library \
			"$(use_calls 'void library_sum(int x)')" "${begin/\$TRACE/second}" call-library mark:4001 \
			"$ATTACH,LTTCTF_CALLS=1" call-library "$DESTROY"
		assert_contains "$output" EADDRINUSE
		assert_equal "$("$LTTCTF" print first | grep -o ' call:[^<]*' | xargs)" 'call:library_sum(left=20, right=22) = 42'
		assert_equal "$("$LTTCTF" print second | grep -oE ' call:[^<]*|size=4001,' | xargs)" 'size=4001, call:library_sum(x=20)'
	done
}

@test "the shim needs nothing newer than glibc 2.35" {
	assert_equal "$(nm -D --undefined-only "$SHIM" | grep -o 'GLIBC_.*' | sort -V | tail -1)" GLIBC_2.35
}
