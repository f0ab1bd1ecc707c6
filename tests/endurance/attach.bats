#!/usr/bin/env bats
# Programs give right answers through many attaches, in half of which lttctf is killed.
# shellcheck disable=SC2030,SC2031 # Each test has its own PATH.

export BATS_TEST_TIMEOUT=3600

load ../attach/attach
load endurance

soak() {
	[[ $(uname -m) == x86_64 ]] || skip "attaching works only on x86-64"
	need_ptrace
	python3 "$SOURCE/tests/endurance/attach.py" "$LTTCTF" "${ATTACH_COUNT:-1000}" "$1" >figures 3>&-
	note "$(<figures)"
}

soak_loops() {
	cc -g -O2 -D_GNU_SOURCE -pthread -o loops "$SOURCE/tests/attach/programs/loops.c"
	soak "$1"
}

@test "redis survives" {
	need_command redis-server
	soak redis
}

@test "nginx and its workers survive" {
	PATH+=:/usr/sbin
	need_command nginx
	soak nginx
}

@test "PostgreSQL and its backends survive" {
	folders=(/usr/lib/postgresql/*/bin)
	PATH=${folders[-1]}:$PATH
	need_command initdb
	soak postgres
}

@test "python3 survives" {
	soak python3
}

@test "node survives" {
	need_command node
	soak node
}

@test "threads that loop in malloc survive" {
	soak_loops malloc
}

@test "threads that loop in dlopen survive" {
	soak_loops dlopen
}

@test "threads that loop in signal handlers survive" {
	soak_loops signals
}
