#!/usr/bin/env bats
# Failing calls, however a call tells of its failure.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # $ORIGIN is the loader's, and bats sets $output.

load report

@test "a failure that is a call's result, or is in h_errno, has its reason" {
	compile failing failing.c
	record -- ./failing
	report summary trace
	assert_rows '.failures[] | "\(.count) \(.call) \(.error) \(.path)"' \
		'1 getaddrinfo EAI_NONAME db' '1 gethostbyname HOST_NOT_FOUND ::1' \
		'1 gethostbyname_r HOST_NOT_FOUND ::2' '1 pthread_create EAGAIN null' \
		'1 pthread_join EDEADLK null' '1 posix_spawn ENOENT /absent' '1 posix_fallocate ESPIPE null' \
		'1 mtx_timedlock thrd_timedout null' '1 malloc ENOMEM null' '1 readdir EBADF null'
	assert_query '.failures[] | select(.call == "getaddrinfo").reason' 'Name or service not known'
	report net trace
	assert_rows '.failures[] | "\(.error) \(.name)"' \
		'EAI_NONAME lookup db' 'HOST_NOT_FOUND lookup ::1' 'HOST_NOT_FOUND lookup ::2'
	assert_query .totals.failures 3
	run -0 "$LTTCTF" print trace
	assert_matches "$output" '= EAI_NONAME .*h_errno=HOST_NOT_FOUND.*= thrd_timedout '
}

@test "summary lists the last failures, and one that repeats takes one row" {
	compile failing failing.c
	report summary --top 3 -- ./failing last
	assert_query '[.last_failures[] | "\(.call) \(.path)"] | join(", ")' \
		'chdir again, open settings, access probe99'
}

@test "a connection that is refused after EINPROGRESS is a failure, and no connection" {
	compile peers peers.c
	record -- ./peers refused
	read -r shut open <<<"$output"
	report net trace
	assert_rows '.failures[] | "\(.count) \(.call) \(.error) \(.name)"' \
		"2 connect ECONNREFUSED tcp 127.0.0.1:$shut" "1 recv ECONNREFUSED tcp 127.0.0.1:$shut" \
		'1 connect EAGAIN unix full'
	assert_rows '.peers[] | select(.peer) | "\(.peer) \(.connections) \(.failures)"' \
		"127.0.0.1:$shut 0 3" "127.0.0.1:$open 1 0" 'full 1 1'
	assert_query .notes '[]'
	report summary trace
	assert_rows '.failures[] | "\(.count) \(.call) \(.error) \(.path)"' \
		"2 connect ECONNREFUSED 127.0.0.1:$shut" "1 recv ECONNREFUSED 127.0.0.1:$shut" '1 connect EAGAIN full'
	assert_contains "$("$LTTCTF" print trace)" so_error=ECONNREFUSED

	sed -i 's/_so_error;/_other;/' trace/*/metadata
	report net trace
	assert_contains "$(query '.notes[]')" SO_ERROR
}

@test "curl's refused connection is a failure" {
	need_command curl
	need_command python3
	port=$(free_port)
	report net -- curl -qs --noproxy '*' "http://127.0.0.1:$port/"
	assert_query '.failures[] | select(.call == "connect") | "\(.error) \(.name)"' "ECONNREFUSED tcp 127.0.0.1:$port"
}

# The program prints the same with and without the tracer. Sets $printed to that.
load_libraries() {
	record --stacks -- ./failing "$@"
	assert_equal "$output" "$(./failing "$@")"
	printed=$output
	read_trace
	report summary trace
}

@test "a failed dlopen has the loader's reason, and the program still gets it from dlerror" {
	compile failing failing.c
	echo 'int absent(void); int f(void) { return absent(); }' | cc -shared -fPIC -o unbound.so -x c -
	load_libraries +libabsent.so ./unbound.so libm.so.6 +libm.so.6
	assert_contains "$printed" $'No such file or directory\nnothing'
	assert_rows '.failures[] | "\(.count) \(.call) \(.error) \(.path), \(.reason)"' \
		'1 dlopen ENOENT libabsent.so, libabsent.so: cannot open shared object file' \
		'1 dlopen DLERROR ./unbound.so, ./unbound.so: undefined symbol: absent'
}

@test "dlopen still searches the caller's RUNPATH and \$ORIGIN, and its failures there are seen" {
	local tags

	mkdir lib
	echo 'int one;' | cc -shared -fPIC -o lib/libone.so -x c -
	cp lib/libone.so lib/libtwo.so
	for tags in enable disable; do
		compile failing failing.c "-Wl,--$tags-new-dtags,-rpath,\$ORIGIN/lib"
		load_libraries libone.so '$ORIGIN/lib/libtwo.so' libunasked.so +libasked.so liblast.so
		assert_matches "$printed" $'^1\n1\n0\n0\nlibasked.so: cannot'
		assert_rows '.failures[] | "\(.count) \(.call) \(.error) \(.path)"' \
			'1 dlopen ENOENT libunasked.so' '1 dlopen ENOENT libasked.so' '1 dlopen ENOENT liblast.so'
	done
}

@test "a library's dlopen still searches that library's RUNPATH" {
	mkdir -p lib/private
	echo 'int one;' | cc -shared -fPIC -o lib/private/libone.so -x c -
	compile lib/libmain.so failing.c -shared -fPIC -Wl,-rpath,'$ORIGIN/private'
	cc -o failing "$PWD/lib/libmain.so"
	load_libraries libone.so +libabsent.so
	assert_matches "$printed" $'^1\n0\nlibabsent.so: cannot'
	assert_query '.failures[] | "\(.call) \(.path)"' 'dlopen libabsent.so'
}
