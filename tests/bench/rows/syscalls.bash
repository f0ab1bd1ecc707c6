# shellcheck shell=bash disable=SC2154,SC2034 # run shares the variables
# A system call under @syscalls, rewritten inside the process, and what that adds to a start.

readonly SYSCALLS=1000000 SYSCALLS_UNDER_STRACE=20000
syscalls_startup_loop=(spawn 200 1 "$programs/trivial")

# syscalls_recorded CALL [OPTION]...
syscalls_recorded() {
	LTTCTF_CACHE=$scratch/cache lttctf_timed -e @syscalls "${@:2}" -- syscalls $SYSCALLS 1 "$1"
	expect "ends of $1" "$(count_checked "syscall:$1_end")" "$turns"
}

syscalls_under_strace() {
	timed strace -f -o "$scratch/strace-log" -- syscalls $SYSCALLS_UNDER_STRACE 1 getppid
	expect 'lines of getppid' "$(grep -c ' getppid(' "$scratch/strace-log")" "$turns"
}

# syscalls_startup PATTERN EVENT: the warm-up fills the cache. Each process gives EVENT once.
syscalls_startup() {
	LTTCTF_CACHE=$scratch/cache lttctf_timed -e "$1" -- "${syscalls_startup_loop[@]}"
	expect "$2 events" "$(count_checked "$2")" $((turns + 1))
	result=$(awk "BEGIN { print $result / 1000 }")
}

row untraced-syscall "\`getppid\`, untraced" -- timed -- syscalls $SYSCALLS 1 getppid
row syscall "\`getppid\` under \`@syscalls\`, to disk" floor=untraced-syscall peer=strace-syscall -- \
	syscalls_recorded getppid
row syscall-added "What \`@syscalls\` adds to a call" peer=strace-syscall-added -- \
	difference syscall untraced-syscall
row syscall-stack "\`getppid\` with \`--stacks\`" floor=untraced-syscall -- syscalls_recorded getppid --stacks
row strace-syscall "\`getppid\` under \`strace -f\`" floor=untraced-syscall tool=strace -- syscalls_under_strace
row strace-syscall-added 'What strace adds to a call' tool=strace -- difference strace-syscall untraced-syscall

row untraced-path-syscall "\`access\`, untraced" -- timed -- syscalls $SYSCALLS 1 access
row path-syscall "\`access\` under \`@syscalls\`, with its path" floor=untraced-path-syscall -- \
	syscalls_recorded access

row exit-process "A trivial process, with only its \`exit\` recorded" unit=µs -- \
	syscalls_startup libc:exit libc:exit
row syscalls-process "A trivial process under \`@syscalls\`" unit=µs floor=exit-process -- \
	syscalls_startup @syscalls syscall:exit_group_begin
row syscalls-process-added "What \`@syscalls\` adds to a process" unit=µs -- \
	difference syscalls-process exit-process
