#!/usr/bin/env bats
# A bare name gets its prototype from DWARF.
# shellcheck disable=SC2154 # bats sets $stderr.

load call

fields_without_addresses() {
	fields_of "$1" | sed -E 's/0x[0-9A-F]+/0x/g' | xargs -d '\n'
}

@test "--call takes a library's prototype from a separate debug file" {
	compile_library libadder.so sample.c -g -O2
	objcopy --only-keep-debug libadder.so adder.debug
	objcopy --strip-all --add-gnu-debuglink=adder.debug libadder.so
	echo 'int add(int, int); int main(void) { return add(2, -2); }' >main.c
	cc main.c -o program -L. -ladder "-Wl,-rpath,$PWD"
	record -e 'call:*' --call 'int add(int left, int right)' -- ./program
	read_trace
	typed=$(fields_of call:add_begin && fields_of call:add_end)
	record -e 'call:*' --call add -- ./program
	read_trace
	assert_equal "$(fields_of call:add_begin && fields_of call:add_end)" "$typed"
	assert_contains "$typed" 'left = 2, right = -2'
	rm adder.debug
	record_status 125 --call add -- ./program
	assert_contains "$stderr" 'libadder.so has no debug data for it; give its prototype'
	record_status 125 --call main -- ./program
	assert_contains "$stderr" 'no library exports it; use --function'
	record_status 125 --call subtract -- ./program
	assert_contains "$stderr" 'cannot find subtract'
}

@test "--call refuses a function whose values it cannot all pass on" {
	compile_library libtyped.so typed.cpp -g -Dmain=run
	echo 'int main(void) { return 0; }' | cc -xc - -o program -Wl,--no-as-needed -L. -ltyped "-Wl,-rpath,$PWD"
	for name in add_all:variadic 'take_small:by value' 'make_large:by value' foreign:convention; do
		record_status 125 --call "${name%%:*}" -- ./program
		assert_contains "$stderr" "${name#*:}"
	done
}

@test "--function gives only the values that are right, from gcc and clang" {
	[[ $(uname -m) == x86_64 ]] || skip "--function needs x86-64"
	need_command clang++
	for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O2'; do
		$compiler -g -Wl,--build-id "$INPUTS/typed.cpp" -o program
		record -e @functions --function 'shop::till::till,shop::till::add,take_small,add_all' \
			--function make_large,make_small,make_owner,foreign,lean -- ./program
		read_trace
		assert_equal "$(fields_without_addresses func:shop::till::till_begin)" '{ this = 0x, start = 1 }'
		assert_equal "$(fields_without_addresses func:shop::till::add_begin)" \
			'{ this = 0x, amount = -1, item = "A", way = 1 }'
		assert_equal "$(fields_of func:shop::till::add_end)" '{ ret = 66 }'
		assert_equal "$(fields_without_addresses func:make_large_begin)" '{ ret_address = 0x, seed = 2 }'
		assert_equal "$(fields_of func:make_small_begin)" '{ seed = 3 }'
		assert_equal "$(fields_of func:take_small_begin)" '{ first = 1 }'
		assert_equal "$(fields_of func:add_all_begin)" '{ count = 1 }'
		assert_contains "$stderr" 'take_small is recorded with only some of its values, since its parameter second'
		assert_equal "$(count 'make_owner_begin') $(count 'foreign_begin') $(count lean_begin)" '1 1 2'
		assert_equal "$(grep make_owner_begin events | grep seed | grep -vc 'seed = 4')" 0
		assert_equal "$(count 'foreign_begin.* a = ')" 0
		assert_matches "$stderr" 'foreign is recorded with.* convention'
		if [[ $compiler == *O0 ]]; then
			assert_equal "$(count 'unused = 11, used = 21')" 1
		else
			assert_equal "$(count 'lean_begin.*used')" 0
			assert_contains "$stderr" 'lean is recorded without values'
		fi
	done
}
