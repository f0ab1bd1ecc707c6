#!/usr/bin/env bats
# Which functions --function takes, what it records of them, and what it says.
# shellcheck disable=SC2016,SC2154 # Filters have dollar signs, and bats sets $output and $stderr.

load function

PARSE='int parse(const char *s)'

setup_file() {
	cd "$BUILT" || return
	compile values values.c
	compile shapes shapes.cpp
	compile host host.c
	compile libplugin.so plugin.c -shared -fPIC
}

@test "a prototype adds arguments and the result, from registers and from the stack" {
	trace_functions "$PARSE" --function \
		'double mix(signed char a, float b, long c, double d, int e, int f, int g, int h, int i, short j)' \
		-- "$BUILT/values"
	assert_equal "$(fields_of func:parse_begin; fields_of func:parse_end)" \
		$'{ s = "41" }\n{ s = "-8" }\n{ ret = 42 }\n{ ret = -7 }'
	assert_equal "$(fields_of func:mix_begin) $(fields_of func:mix_end)" \
		'{ a = -1, b = 2.5, c = 3, d = 4.25, e = 5, f = 6, g = 7, h = 8, i = 9, j = -10 } { ret = 33.75 }'
	run -0 "$LTTCTF" print trace
	assert_contains "$output" 'func:parse(s="41") = 42 <'
}

@test "vectors, long doubles, structures and variable arguments pass unharmed" {
	trace_functions '*' -- "$BUILT/values"
	assert_matches "$(finished)" 'add_all=1 .*extend=1 .*swap=1'
	trace_functions '*' --stacks -- "$BUILT/values"
}

@test "a clone goes by its function's name, but gets no values from a prototype" {
	nm "$BUILT/values" | grep -q 'scale\.constprop'
	trace_functions 'int scale(int value, int factor)' -- "$BUILT/values"
	assert_equal "$(finished) $(count 'value =')" 'scale=2 0'
	assert_contains "$stderr" 'functions without values (scale)'
}

@test "an indirect function is traced in the code that it resolves to" {
	trace_functions answer -- "$BUILT/values"
	assert_equal "$(finished)" answer=1
}

@test "C++ functions go by their demangled names, without parameters or template arguments" {
	trace_functions 'shop::*,!*::operator<' -- "$BUILT/shapes"
	assert_equal "$(finished)" 'shop::Cart::add=2 shop::Shelf::twice=2'
	trace_functions 'shop::Cart::operator<,_ZN4shop4Cart3addEd' -- "$BUILT/shapes"
	assert_equal "$(finished)" 'shop::Cart::add=1 shop::Cart::operator<=1'
}

@test "a stripped program's symbols are found in its debug file" {
	objcopy --only-keep-debug "$BUILT/values" values.debug
	objcopy --strip-all --add-gnu-debuglink=values.debug "$BUILT/values" values
	trace_functions 'pars?' -- ./values
	assert_equal "$(finished)" parse=2
	objcopy --only-keep-debug "$BUILT/host" values.debug
	trace_functions 'pars?,main' -- ./values
	assert_equal "$(sequence)" ''
	assert_contains "$stderr" '"main" matched no function'
}

@test "a glob leaves libc out unless it names the module, and a whole name does not" {
	trace_functions '*' -- "$BUILT/values"
	assert_equal "$(count ' func:strtol_')" 0
	trace_functions 'strtol' -- "$BUILT/values"
	assert_equal "$(finished)" strtol=2
	trace_functions '*@libc' --stacks -e '*' -- "$BUILT/values"
	assert_equal "$(count ' func:parse_') $(count ' func:exit_begin:')" '0 1'
}

@test "a library is patched before its constructors, each time that it is loaded beside a thread" {
	cp "$BUILT/libplugin.so" .
	trace_functions '*@libplugin' -- "$BUILT/host" reload
	assert_equal "$(finished)" 'plugin_add=6 plugin_run=3 start=3'
	assert_equal "$(skipped)" 'plugin_find plugin_find plugin_find'
}

@test "a library that is loaded unnoticed is told of" {
	cp "$BUILT/libplugin.so" .
	trace_functions '*' -- "$BUILT/host" keep
	assert_lacks "$stderr" unnoticed
	compile libplugin.so plugin.c -shared -fPIC -nostartfiles
	trace_functions '*' -- "$BUILT/host" keep
	assert_contains "$stderr" 'host loaded libplugin.so unnoticed'
}

@test "a process that may not make code is left as it is, and told of" {
	cp "$BUILT/libplugin.so" .
	"$BUILT/host" forbid || skip "the kernel cannot forbid new code"
	trace_functions 'plugin_run' -- "$BUILT/host" forbid
	assert_equal "$(sequence)" ''
	assert_contains "$stderr" MemoryDenyWriteExecute
}

@test "a signal handler can walk the stack from all but one instruction of a library's hooks" {
	cp "$BUILT/libplugin.so" .
	record -e 'func:*' --function 'plugin_run,plugin_add' -- "$BUILT/host" step
	read -r steps short_walks <<<"$output"
	((steps > 300 && short_walks <= 3)) || fail "$output"
}

@test "programs that are started by others are patched too" {
	trace_functions parse -- sh -c '"$0" && env -i "$0"' "$BUILT/values"
	assert_equal "$(finished)" parse=4
}

@test "filters, reports and triggers treat functions as any span" {
	trace_functions "$PARSE" --filter 's == "-8"' -- "$BUILT/values"
	assert_equal "$(sequence) $(fields_of func:parse_end)" '+parse -parse { ret = -7 }'
	for kind in calls latency why; do
		run -0 "$LTTCTF" report "$kind" --function main,parse -- "$BUILT/values"
		assert_contains "$output" func:main
	done
	record --flight --function parse --snapshot-on 'func:parse_*' --longer-than 1ns -- "$BUILT/values"
	assert_contains "$(finished)" parse=
}

@test "--function and --call work together" {
	record -e libc:exit --function parse --call 'long strtol(const char *s, void *end, int base)' \
		-- "$BUILT/values"
	assert_equal "$(finished)" 'call:strtol=2 parse=2'
}

@test "a pattern that matches nothing is named, with a suggestion" {
	record --function prase,main -- "$BUILT/values"
	assert_contains "$stderr" '--function "prase" matched no function'
	assert_lacks "$stderr" '"main"'
}

@test "values that cannot be meant are refused" {
	for value in '' 'a,,b' 'parse@' '!parse' 'A::f(int)' 'vector<int>::at' 'int parse(strange s)'; do
		record_status 125 --function "$value" -- true
		assert_contains "$stderr" --function
	done
}

@test "a module of OCaml code is named and left alone" {
	echo 'void caml_call_gc(void) {}' >collector.c
	compile ocaml-like values.c collector.c -rdynamic
	trace_functions parse -- ./ocaml-like
	assert_equal "$(skipped): $(sequence)" 'parse: '
	assert_contains "$stderr" "OCaml's collector reads return addresses"
}

@test "Go and static programs are refused" {
	compile static values.c -static
	record_status 125 --function '*' -- ./static
	assert_contains "$stderr" 'statically linked'
	: >empty
	objcopy --add-section .go.buildinfo=empty "$BUILT/values" go-like
	record_status 125 --function '*' -- ./go-like
	assert_contains "$stderr" 'Go moves and walks its own stacks'
}
