#!/usr/bin/env bats
# Programs behave as untraced, however their functions are entered and left.
# shellcheck disable=SC2154 # bats sets $output and $stderr.

load function

setup_file() {
	cd "$BUILT" || return
	compile control control.c -g -fexceptions
	compile shapes shapes.cpp
	compile prologues prologues.c
}

@test "a function ends when the one that it tail-calls does" {
	trace_functions 'tail_*,leaf' -- "$BUILT/control" tail
	assert_equal "$(sequence)" '+tail_outer +tail_inner +leaf -leaf -tail_inner -tail_outer'
}

@test "tail calls without end take no more and more room, and each is counted" {
	trace_functions 'int ping(int left)' --function pong -- "$BUILT/control" endless_tail
	assert_equal "$(finished)" 'ping=10000 pong=10000'
	assert_equal "$(fields_of func:ping_end | tail -n 1)" '{ ret = 8 }'
}

@test "longjmp ends the functions that it leaves" {
	trace_functions 'jump_from,try_jump,leaf' -- "$BUILT/control" longjmp
	assert_equal "$(finished)" 'jump_from=300 leaf=100 try_jump=100'
	"$LTTCTF" print trace -e func:jump_from >events
	assert_equal "$(count '<unwound after [0-9.]* [num]*s>$') $(count unfinished)" '300 0'
}

@test "an exception runs destructors, is caught, and ends the functions that it leaves" {
	compile static shapes.cpp -static-libstdc++ -static-libgcc
	for program in "$BUILT/shapes" ./static; do
		trace_functions 'fail,pass_on,rethrow,attempt,Guard::*' -- "$program"
		assert_equal "$(finished)" 'Guard::~Guard=6 attempt=2 fail=6 pass_on=2 rethrow=2'
	done
}

@test "an exception works with LLVM's unwinder, and with the C++ runtime itself traced" {
	local llvm=(/usr/lib/llvm-*/lib/libunwind.so.1)

	trace_functions '*,*@libstdc++,*@libgcc_s' -- "$BUILT/shapes"
	assert_equal "$(count ' func:fail_begin:') $(count ' func:__cxa_allocate_exception_end:')" '6 2'
	[[ -e ${llvm[0]} ]] || skip "llvm's libunwind is not installed"
	LD_PRELOAD=${llvm[0]} trace_functions '*' -- "$BUILT/shapes"
	assert_contains "$(finished)" 'attempt=2 fail=6'
}

@test "a cancelled thread runs its cleanups" {
	trace_functions '*' -- "$BUILT/control" cancel
	assert_equal "$output" $'inner\nouter\n1'
	assert_equal "$(count ' func:wait_for_ever_begin:')" 1
}

@test "coroutines return to their own callers, on another thread or from a copied stack too" {
	trace_functions 'fibre,yield,run_round' -- "$BUILT/control" fibres
	assert_equal "$(finished)" 'fibre=3 run_round=3 yield=6'
	trace_functions 'fibre,yield,leaf' -- "$BUILT/control" moving_fibres
	assert_equal "$(finished)" 'fibre=3 leaf=1 yield=6'
	trace_functions '*' -- "$BUILT/control" copied_stack
	assert_equal "$(count ' func:fibre_begin:') $(count ' func:fibre_end:')" '1 2'
}

@test "backtrace gives the frames that it gives untraced" {
	trace_functions '*' -- "$BUILT/control" backtrace
	assert_equal "$(count ' func:print_frames_end:')" 142
}

@test "a signal handler may call the function that it interrupts" {
	record -e 'func:*' --function leaf,on_tick -- "$BUILT/control" signals
	assert_contains "$(finished)" "leaf=$output on_tick="
}

@test "the children of fork and vfork return through traced functions" {
	trace_functions 'leaf,make_child,run_true' -- "$BUILT/control" children
	assert_equal "$(count ' func:leaf_end:') $(count ' func:make_child_end:')" '4 2'
}

@test "deep recursion needs no more stack" {
	record -e 'func:*' --function descend -- "$BUILT/control" deep
	assert_equal "$output $(finished)" '1800030000 descend=60001'
}

@test "a function that uses its return address is named and left alone, as is one that jumps to it" {
	trace_functions 'who_calls,hands_over,leaf' -- "$BUILT/control" return_address
	assert_equal "$(skipped): $(sequence)" 'hands_over who_calls: +leaf -leaf'
	assert_matches "$stderr" 'untraced functions \(.*who_calls.*\): the code uses its return address'
}

@test "a call from code without unwinding rules keeps its return address, and is told of" {
	trace_functions inspected -- "$BUILT/control" inspecting_caller
	assert_equal "$output, $(skipped): $(sequence)" '0 1 1, inspected: +inspected -inspected'
	assert_contains "$stderr" 'has untraced calls (of inspected '
}

@test "a thread that libc did not set up runs unharmed, and is told of" {
	trace_functions 'leaf,without_libc' -- "$BUILT/control" foreign_threads
	assert_equal "$(count ' func:without_libc') $(count ' func:leaf_end:')" '0 4'
	assert_contains "$stderr" 'control has a thread that libc did not set up'
}

@test "first instructions of every kind are moved, unless a jump leads into them" {
	compile fixed prologues.c -no-pie
	for program in "$BUILT/prologues" ./fixed; do
		trace_functions 'moves_*,stays_*' -- "$program"
		assert_equal "$(skipped)" \
			'stays_early_call stays_entered stays_jrcxz stays_loop stays_retpoline stays_table stays_target'
		assert_equal "$(finished | sed 's/moves_//g')" \
			'branch=2 call=2 compare=2 endbr=2 indirect=2 into_other=2 jump=2 load=6 nothing=4 padding=8'
	done
}

@test "every register and the flags survive the slow path too" {
	trace_functions 'moves_nothing' --stacks -- "$BUILT/prologues"
	assert_equal "${lines[-1]} $(finished)" '1 176 moves_nothing=4'
}

@test "--stacks sees through traced functions" {
	record --stacks -e libc:malloc -- "$BUILT/control" allocate
	untraced=$("$LTTCTF" print trace | sed -n '/size=4321/s/.* at //p')
	assert_matches "$untraced" '^allocate .* < work .* < main '
	record --stacks -e libc:malloc --function '*' -- "$BUILT/control" allocate
	assert_equal "$("$LTTCTF" print trace | sed -n '/size=4321/s/.* at //p')" "$untraced"
}

@test "@cpu sees through traced functions" {
	record -e @cpu --function '*' -- "$BUILT/control" spin
	"$LTTCTF" export --format folded trace >stacks 2>/dev/null || true
	grep -q ';spin' stacks || skip "cannot use perf events"
	grep -qE '(^|;)main;(case_spin;)?work;spin' stacks
	assert_equal "$(grep ';spin' stacks | grep -c stub)" 0
}
