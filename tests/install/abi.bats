#!/usr/bin/env bats
# The public libraries against the dumps in abi/.

load install

DUMPS=$SOURCE/abi/$(uname -m)

setup() {
	enter_test_folder
	need_command abidiff
	[[ -d $DUMPS ]] || skip "there is no dump for $(uname -m)"
	[[ $(readelf -p .debug_str "$BUILD/.libs/liblttctf.so" 2>&1) == *'GNU C'* ]] ||
		skip 'needs a build by gcc, with -g'
}

# check_against SED-SCRIPT: as if an earlier version's dumps had differed so.
check_against() {
	mkdir earlier
	cp --no-preserve=mode "$DUMPS"/*.abi earlier
	sed -i "$1" earlier/*.abi
	! diff -rq "$DUMPS" earlier >/dev/null || fail "$1 changes nothing" || return 99
	"$SOURCE/scripts/abi" check "$BUILD" earlier
}

@test "the libraries keep the ABI of the dumps" {
	"$SOURCE/scripts/abi" check "$BUILD"
}

@test "a structure that has changed its size is a break" {
	run -1 check_against "/name='lttctf_span'/s/size-in-bits='512'/size-in-bits='448'/"
	assert_contains "$output" 'type size changed from 448 to 512'
}

@test "a function that is gone is a break" {
	run -1 check_against s/lttctf_snapshot/lttctf_former/g
	assert_contains "$output" '1 Removed'
}

@test "a new function is no break" {
	run -0 check_against "/<elf-symbol name='lttctf_snapshot'/d
		/<function-decl name='lttctf_snapshot'/,/<\/function-decl>/d"
}

@test "a type code with another value is a break, and a new code is none" {
	run -1 check_against "/'LTTCTF_TYPE_TEXT'/s/value='20'/value='30'/"
	assert_contains "$output" "LTTCTF_TYPE_TEXT' from value '30' to '20'"
	rm -r earlier
	run -0 check_against "/'LTTCTF_TYPE_VARIANT'/d"
}
