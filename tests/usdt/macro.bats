#!/usr/bin/env bats
# -DLTTCTF_USDT, as other tools see it.
# shellcheck disable=SC2016 # The dollar signs are gdb's.

load usdt

NOTES='shop:guarded -1@0(%rsi)
shop:kinds -1@0(%rsi) 8@8(%rsi) 8@24(%rsi) 4@32(%rsi) 8@40(%rsi) 8@48(%rsi) -4@56(%rsi)
shop:many -4@0(%rsi) 8@8(%rsi) 8@24(%rsi) 8@40(%rsi) 8@56(%rsi) 8@72(%rsi) 8@88(%rsi) -4@104(%rsi) -4@112(%rsi) -4@120(%rsi) -4@128(%rsi) -4@136(%rsi)
shop:order_begin -4@0(%rsi)
shop:order_end
shop:tick'

# build COMPILER [FLAG]...
build() {
	need_x86_64
	"$@" -Wall -Wextra -Wpedantic -Werror -I"$SOURCE/include" "$INPUTS/tracepoints.c" -o program \
		-L"$BUILD/.libs" -Wl,-rpath,"$BUILD/.libs" -llttctf
}

@test "gcc and clang write the same notes, in C and C++" {
	need_command clang
	for compiler in 'gcc -O2 -masm=intel' 'g++ -xc++ -ffunction-sections -Wl,--gc-sections' \
		'clang -O0' 'clang++ -xc++ -O2'; do
		# shellcheck disable=SC2086 # It has several words.
		build $compiler -DLTTCTF_USDT
		assert_equal "$(notes_of program)" "$NOTES"
		assert_equal "$(./program)" '0 evaluations'
	done
}

@test "without the macro there is no note, semaphore or symbol" {
	build cc
	run -0 readelf -SsW program
	assert_lacks "$output" stapsdt
	assert_lacks "$output" semaphore
}

@test "gdb stops at the probes and shows their arguments, with no session" {
	need_command gdb
	build cc -O2 -DLTTCTF_USDT
	gdb -batch -nx -ex run true 2>&1 | grep -q 'exited normally' || skip "cannot use ptrace"
	run -0 gdb -batch -nx -ex 'break -probe shop:kinds' -ex 'break -probe shop:guarded' \
		-ex 'break -probe shop:order_end' -ex run \
		-ex 'printf "got %d %s %d\n", $_probe_arg0, $_probe_arg1, $_probe_arg5' \
		-ex continue -ex continue -ex 'up' -ex continue -ex continue ./program
	assert_contains "$output" 'got -3 tea 6'
	assert_equal "$(grep -oE '^Breakpoint [0-9][,.]' <<<"$output" | cut -c 12 | xargs)" '1 2 3 3'
	assert_matches "$output" '#1 .* in main'
	assert_contains "$output" '1 evaluations'
}

@test "bpftrace sees each hit, and both ends of a span" {
	need_command bpftrace
	need_uprobes
	build c++ -xc++ -O2 -DLTTCTF_USDT
	run unshare -m sh -c 'mount -t tracefs tracefs /sys/kernel/tracing; exec "$@"' - \
		bpftrace -c ./program -e 'usdt:./program:shop:kinds { printf("%d %s\n", arg0, str(arg1)); }
			usdt:./program:shop:order_begin { @ids = sum(arg0); }
			usdt:./program:shop:order_end { @ends = count(); }'
	[[ $output != *"Operation not permitted"* ]] || skip "bpftrace does not work here"
	assert_contains "$output" '-3 tea'
	assert_contains "$output" '@ids: 15'
	assert_contains "$output" '@ends: 2'
}

@test "the tracepoints are recorded as before, and listed as probes too" {
	build cc -O2 -DLTTCTF_USDT
	record -e 'shop:*' -- ./program
	read_trace
	assert_fields shop:order_begin 'id = 7' 'id = 8'
	assert_equal "$(count 'shop:')" 9
	run -0 "$LTTCTF" list program
	assert_contains "$output" 'usdt:shop:order_begin { arg0: int32 }'
	"$LTTCTF" list program --json >listed
	assert_equal "$(jq -c '.probes[0] | [.name, .fields, .sites[0].semaphore]' listed)" \
		'["usdt:shop:guarded",[{"name":"arg0","type":"int8"}],true]'
	assert_equal "$(jq '[.events[].name | select(startswith("usdt:"))] | length' listed)" 0
}

@test "the notes compile for AArch64" {
	need_command clang
	printf '#include <lttctf/tracepoint.h>\nvoid f(int n) { TRACEPOINT_SPAN(a, b, n); }\n' >a.c
	clang --target=aarch64-linux-gnu -ffreestanding -DLTTCTF_USDT -I"$SOURCE/include" -c a.c
	assert_matches "$(notes_of a.o)" $'^a:b_begin -4@\\[x[0-9]+, 0\\]\na:b_end$'
	assert_contains "$("$LTTCTF" list a.o)" 'usdt:a:b_begin { arg0: int32 }'
}
