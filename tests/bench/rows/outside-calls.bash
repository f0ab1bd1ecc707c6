# shellcheck shell=bash disable=SC2034,SC2154 # run shares the variables
# @syscalls from outside a program, by eBPF and by ptrace, beside strace.

readonly OUTSIDE_CALLS=100000 STOPPED_CALLS=10000 OUTSIDE_BARE_CALLS=1000000

# Root's rights are not a package, but their lack skips the rows in the same way.
ebpf_missing() {
	"$BUILD/lttctf" record -o "$scratch/ebpf-trial" -e @syscalls --syscalls-by ebpf -- true &>/dev/null ||
		echo 'libbpf-dev and clang, and run as root'
}

# calls_by WAY COUNT
calls_by() {
	lttctf_timed -e @syscalls --syscalls-by "$1" -- outside-call "$2"
	(($(count_checked syscall:getppid_end) == turns)) || fail "the trace lacks some of $turns calls"
}

calls_under_strace() {
	timed strace -f -o /dev/null -- outside-call $STOPPED_CALLS
}

calls_beside_ebpf() {
	local sleeper tracer
	sleep 600 &
	sleeper=$!
	rm -rf "$scratch/beside" "$scratch/beside-log"
	"$BUILD/lttctf" record -o "$scratch/beside" -e @syscalls -p $sleeper 2>"$scratch/beside-log" &
	tracer=$!
	until grep -qs 'lttctf: recording' "$scratch/beside-log"; do
		kill -0 $tracer || fail "it did not attach: $(<"$scratch/beside-log")"
		sleep 0.01
	done
	timed -- outside-call $OUTSIDE_BARE_CALLS
	kill $sleeper
	wait $tracer
}

row outside-bare 'A system call, unobserved' -- timed -- outside-call $OUTSIDE_BARE_CALLS
row outside-ebpf 'A system call, stored through eBPF' floor=outside-bare peer=outside-strace tool=eBPF -- \
	calls_by ebpf $OUTSIDE_CALLS
row outside-beside 'A system call, while eBPF records another process' floor=outside-bare tool=eBPF -- \
	calls_beside_ebpf
row outside-ptrace 'A system call, stored through ptrace' floor=outside-bare peer=outside-strace -- \
	calls_by ptrace $STOPPED_CALLS
row outside-strace "A system call under \`strace -f\`" floor=outside-bare tool=strace -- calls_under_strace
