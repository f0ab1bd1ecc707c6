#!/usr/bin/env bats
# lttctf convert.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and the dollar signs are the filter's.

load reader

record_family() {
	record -- sh -c 'ls / | wc -l; cat /dev/null'
	mv trace original
}

# The copy in ./trace has the original's events, and babeltrace2 reads as many.
assert_faithful() {
	assert_same_events original trace
	read_trace
	assert_equal "$(wc -l <events)" "$(checked .events original)"
}

@test "a copy has the same folders, files and events" {
	record_family
	lttctf convert original -o trace
	assert_faithful
	diff <(cd original && find . | sort) <(cd trace && find . | sort)
}

@test "--merge makes one stream of many processes" {
	record_family
	lttctf convert original -o trace --merge
	assert_faithful
	assert_equal "$(cd trace && echo *)" 'metadata stream_0'
	assert_equal "$(grep -c 'name = "lttctf:process"' trace/metadata)" 1
}

@test "--merge keeps machines apart and their clocks in step" {
	printf 'packet s 1\n0 e n=1\n2000000000 e n=3\n' | scripted original/a hostname=north offset_s=100
	printf 'packet s 1\n5 e n=2 text=x\n' | scripted original/b hostname=south offset_s=101
	lttctf convert original -o trace --merge
	assert_faithful
}

@test "both kinds of header hold many ids and long pauses" {
	local kind
	awk 'BEGIN { print "packet s 1"; for (n = 0; n < 40; n++) printf "%.0f e%d n=%d\n", 2 ^ n, n, n }' | scripted original
	for kind in type1:5 type2:16; do
		rm -rf trace
		lttctf convert original -o trace --header ${kind%:*}
		assert_faithful
		grep -q "enum : integer { size = ${kind#*:};" trace/metadata
		read_trace --clock-cycles
		assert_contains "$(tail -n 1 events)" "$((1 << 39))]"
	done
	lttctf_status 2 convert original -o other --header type3
}

@test "--packetized writes metadata in packets" {
	record_family
	lttctf convert original -o trace --packetized --merge
	assert_equal "$(od -An -tx4 -N4 trace/metadata)" ' 75d11d57'
	assert_faithful
}

@test "a cut holds what print shows with the same options" {
	local cut
	record_family
	for cut in --begin=+1ms --end=+1ms '--event=@memory,!libc:free' '--filter=$pid && fd > 0'; do
		rm -rf trace
		lttctf convert original -o trace "$cut"
		"$LTTCTF" print --json original "$cut" >expected
		[[ -s expected ]]
		# The copy also has the other halves of the spans of which print --json has one.
		"$LTTCTF" print --json trace >copied
		grep -Fxf expected copied | cmp - expected
		assert_equal "$(grep -vFxf expected copied | grep -cvE '_(begin|end)"')" 0
		[[ $cut != --event* ]] || cmp copied expected
		read_trace
	done
}

@test "a cut keeps the stacks and modules that its events refer to" {
	record --stacks -e @memory -- "$HERE_BUILT/programs/allocate"
	lttctf convert trace -o copy -e libc:free --begin "$("$LTTCTF" print --json trace | tail -n 1 | grep -oP '"time_ns":\K\d+')"
	assert_equal "$(checked '.events_by_name | keys' copy)" '["libc:free","lttctf:module_load","lttctf:process","lttctf:stack"]'
}

@test "a cut that keeps nothing is an empty trace" {
	record_family
	lttctf convert original -o trace --begin +1h
	assert_contains "$stderr" '0 events in trace'
	assert_equal "$(checked '[.valid, .events, .traces]' trace)" '[true,0,1]'
	read_trace
}

@test "losses stay, also where the events around them are cut" {
	local options
	scripted original <<-'EOF'
		packet s 1
		1 a
		packet s 1 discarded=5
		2 b
		packet s 1 seq=5 discarded=7
		3 a
	EOF
	for options in --header=type1 --merge --event=a --event=b; do
		rm -rf trace
		lttctf convert original -o trace $options
		assert_equal "$(checked '[.lost, .missing_packets]' trace)" '[7,3]'
		read_lossy_trace
		assert_equal "$(discarded)" 7
	done
}

@test "what a flight recorder overwrote stays counted" {
	record --flight --buffer-size 64k -e @files -- dd if=/dev/zero of=/dev/null bs=1 count=20000
	(($(checked .overwritten trace) > 0))
	lttctf convert trace -o copy --merge
	assert_equal "$(checked '[.events, .overwritten, .missing_packets]' copy)" \
		"$(checked '[.events, .overwritten, .missing_packets]' trace)"
}

@test "of a damaged trace it copies what is intact, marks the gap and exits with 1" {
	numbered original 3 3
	overwrite original/stream 135 junk
	lttctf_status 1 convert original -o trace
	assert_contains "$stderr" 'original/stream: offset 135'
	assert_equal "$(values n trace)" '0 1 2 6 7 8'
	assert_equal "$(checked '[.valid, .missing_packets]' trace)" '[true,1]'
}

@test "--lttng gives Trace Compass its names and contexts" {
	local name
	record -e @memory,@functions -- "$HERE_BUILT/programs/allocate"
	mv trace original
	lttctf convert original -o trace --lttng
	read_trace
	assert_equal "$(count 'lttng_ust_libc:malloc: .* vpid = [0-9]+, vtid = [0-9]+, procname = "allocate" }, \{ size = 1234, ptr = ')" 1
	assert_equal "$(count 'lttng_ust_libc:realloc: .*\{ in_ptr = 0x[0-9A-F]+, size = 4321, ptr = ')" 1
	assert_equal "$(count 'lttng_ust_cyg_profile:func_(entry|exit): .*\{ addr = ')" 4
	for name in malloc calloc realloc free memalign posix_memalign; do
		grep -q "\"lttng_ust_libc:$name\"" trace/*/metadata
	done
	assert_equal "$(grep -cE 'domain = "ust"|tracer_name = "lttng-ust"|tracer_(major = 2|minor = 13);' trace/*/metadata)" 4
}

@test "--lttng lets babeltrace2 find source lines" {
	local options line
	line=$(grep -n ALLOCATES "$HERE/programs/allocate.c" | cut -d : -f 1)
	record --stacks -e @memory,@functions -- "$HERE_BUILT/programs/allocate"
	mv trace original
	for options in --header=type1 --merge; do
		rm -rf trace
		lttctf convert original -o trace --lttng $options
		read_trace --debug-info
		assert_equal "$(count "func = \"main\+0x[0-9a-f]+\", src = \"allocate.c:$line\".* size = 1234,")" 1
		assert_equal "$(count 'func_entry: .*func = "grow\+0"')" 1
	done
}

@test "traces of the same name get folders of their own" {
	numbered one/t 1 2
	numbered two/t 1 3
	lttctf convert one two two/t one/t/../../two -o trace
	assert_equal "$(cd trace && echo *) $(checked .events trace)" 't t.2 5'
}

@test "no trace is put below another, where readers would miss it" {
	numbered one/t 1 2
	numbered two/t/x 1 3
	numbered two/t/y 1 4
	lttctf convert one two -o trace
	assert_equal "$(cd trace && echo t t.2/*) $(checked .events trace)" 't t.2/x t.2/y 9'
}

@test "nothing is overwritten, and a copy that fails leaves nothing" {
	numbered original 10 1000
	lttctf_status 1 convert original -o original
	assert_contains "$stderr" 'is not empty'
	lttctf_status 2 convert original
	run -1 --separate-stderr prlimit --fsize=4096 "$LTTCTF" convert original -o new/trace
	assert_contains "$stderr" 'cannot write new/trace: File too large'
	[[ ! -e new ]]
}

@test "the public sample traces survive every way of converting" {
	local sample options
	need_shared ctf-samples/traces
	for sample in "$SHARED"/ctf-samples/traces/*; do
		for options in --packetized --merge; do
			rm -rf trace
			lttctf convert "$sample" -o trace $options
			cmp <("$LTTCTF" print --json "$sample") <("$LTTCTF" print --json trace)
			assert_equal "$(checked .lost trace)" "$(checked .lost "$sample")"
			read_lossy_trace
		done
	done
}

@test "a signal leaves no part of the copy" {
	local name pid status
	record -e @files -- dd if=/dev/zero of=/dev/null bs=1 count=1000000 status=none
	for name in TERM HUP; do
		"$LTTCTF" convert trace -o copy/inner --compress xz 2>said 3>&- &
		pid=$! status=0
		eventually compgen -G 'copy/inner/*'
		kill "-$name" "$pid"
		wait "$pid" || status=$?
		assert_equal "$(kill -l "$status")" "$name"
		assert_contains "$(<said)" 'interrupted; nothing was kept'
		[[ ! -e copy ]]
	done
}
