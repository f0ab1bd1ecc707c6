#!/usr/bin/env bats
# The ordinary tests, on builds with each of gcc's sanitizers. A report from any process fails them.
#
# AddressSanitizer and ThreadSanitizer must be in a program from its start, so their builds get the
# ordinary shim. The library is checked wherever a program runs without that, as in most sessions.
# With UBSan the library and the shim trap instead of reporting, and so need no runtime of its.
# shellcheck disable=SC2046

load builds

RECORDING=(record/{buffers,command,damage,events,format,patterns,processes,signals}.bats)
SESSIONS=(session/{chunks,conditions,control,flight,recovery,saving,status,streaming}.bats
	endurance/growth.bats)
READING=(reader/{convert,damage,library,metadata,packets,print}.bats)
REPORTS=(report/{command,exports,files,heap,locks,symbols,time}.bats)
IN_PROCESS=(shim/{calls,stacks,survival}.bats call/{binding,option,values}.bats
	tracepoint/{declared,edges,list,types}.bats)

# prepare SANITIZER RUNTIME
prepare() {
	local flags="-O1 -g -fsanitize=$1" shim=.libs/liblttctf-preload.so

	SANITIZER=$1
	SANITIZED=$BUILD/soak/$1
	[[ $(gcc "-print-file-name=lib$2.so") == /* ]] || skip "gcc lacks lib$2"
	[[ $1 != undefined ]] || export RUNTIME_CFLAGS=-Wc,-fsanitize-undefined-trap-on-error
	build_in "$SANITIZED" CC=gcc CXX=g++ "CFLAGS=$flags" "CXXFLAGS=$flags"
	nm "$SANITIZED/lttctf-sessiond" | grep -q "__$2_"
	[[ $1 == undefined ]] || cp --remove-destination "$BUILD/$shim" "$SANITIZED/$shim"

	mkdir reports
	export "${2^^}_OPTIONS=log_path=$PWD/reports/$2:print_stacktrace=1"
}

# assert_clean TEST...
assert_clean() {
	local status=0

	assert_tests_pass "$SANITIZED" "$SOURCE/tests/endurance/left-out/$SANITIZER.txt" "$@" ||
		status=$?
	[[ -z $(ls reports) ]] || fail "$(grep -h '^SUMMARY\|runtime error' reports/* | sort | uniq -c)" \
		"$(cat reports/* | head -n 100)"
	return "$status"
}

# assert_noticed REPORT STATEMENTS
assert_noticed() {
	echo "#include <pthread.h>
		#include <stdlib.h>
		int number = 1; void *add(void *none) { number++; return none; }
		int main(void) { $2; }" | gcc "-fsanitize=$SANITIZER" -x c -o faulty -
	./faulty || true
	assert_contains "$(cat reports/*)" "$1"
	rm reports/*
}

@test "AddressSanitizer notices a planted fault, and none in the units or in recording" {
	prepare address asan
	assert_noticed heap-buffer-overflow '((char *)malloc(1))[number] = 0'
	assert_clean $(unit_tests_of "$SANITIZED") "${RECORDING[@]}"
}

@test "AddressSanitizer finds nothing in sessions" {
	prepare address asan
	assert_clean "${SESSIONS[@]}"
}

@test "AddressSanitizer finds nothing in reading" {
	prepare address asan
	assert_clean "${READING[@]}"
}

@test "AddressSanitizer finds nothing in reports" {
	prepare address asan
	# These tests build ordinary programs, which cannot load a library with AddressSanitizer.
	LD_LIBRARY_PATH=$BUILD/.libs assert_clean "${REPORTS[@]}"
}

@test "UBSan notices a planted fault, and none in the units or in recording" {
	prepare undefined ubsan
	assert_noticed 'signed integer overflow' 'number += 2147483647'
	assert_clean $(unit_tests_of "$SANITIZED") "${RECORDING[@]}"
}

@test "UBSan finds nothing in sessions" {
	prepare undefined ubsan
	assert_clean "${SESSIONS[@]}"
}

@test "UBSan finds nothing in reading" {
	prepare undefined ubsan
	assert_clean "${READING[@]}"
}

@test "UBSan finds nothing in reports" {
	prepare undefined ubsan
	assert_clean "${REPORTS[@]}"
}

@test "UBSan finds nothing in the shim or in tracepoints" {
	prepare undefined ubsan
	assert_clean "${IN_PROCESS[@]}"
}

# The reader and the reports have one thread.
@test "ThreadSanitizer notices a planted fault, and none in the units or in recording" {
	prepare thread tsan
	assert_noticed 'data race' \
		'pthread_t other; pthread_create(&other, 0, add, 0); add(0); pthread_join(other, 0)'
	assert_clean $(unit_tests_of "$SANITIZED") "${RECORDING[@]}"
}

@test "ThreadSanitizer finds nothing in sessions" {
	prepare thread tsan
	assert_clean "${SESSIONS[@]}"
}
