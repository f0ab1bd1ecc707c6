# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# A USDT probe of one uint32_t and one uint64_t. The rows for uprobes need root.

readonly HITS=5000000 UPROBE_HITS=200000

usdt_patched() {
	local stored
	lttctf_timed "$@" -e usdt:bench:event -- usdt $HITS
	stored=$(count_named usdt:bench:event)
	expect 'events stored or overwritten' $((stored + overwritten)) "$turns"
}

uprobes_missing() {
	((EUID == 0)) || echo 'nothing, but run it as root'
}

bpftrace_missing() {
	uprobes_missing
	command -v bpftrace >/dev/null || echo bpftrace
}

# usdt_attach PROGRAM [ARG]...: the program waits until its probe has been set.
usdt_attach() {
	local program recorder
	rm -rf "$trace" "$scratch/go" "$scratch/said"
	BENCH_AWAIT_FILE=$scratch/go "$@" &
	program=$!
	until [[ /proc/$program/exe -ef $1 ]]; do sleep 0.01; done
	lttctf_record -e usdt:bench:event -p $program 2>"$scratch/said" &
	recorder=$!
	until grep -qs recording "$scratch/said" || ! kill -0 $recorder; do sleep 0.01; done
	touch "$scratch/go"
	wait $program
	wait $recorder || { cat "$scratch/said" && false; }
}

usdt_by_uprobe() {
	local stored
	trace=$scratch/lttctf-trace
	timed usdt_attach -- usdt $UPROBE_HITS
	stored=$(count_named usdt:bench:event)
	expect events "$stored" "$turns"
}

# It only counts the hits, which is the least that it can do.
bpftrace_run() {
	unshare -m sh -c 'mount -t tracefs tracefs /sys/kernel/tracing; exec "$@"' - \
		bpftrace -e "usdt:$1:bench:event { @hits = count(); }" -c "$*"
}

usdt_by_bpftrace() {
	timed bpftrace_run -- usdt $UPROBE_HITS
	expect hits "$(sed -n 's/^@hits: //p' "$log")" "$turns"
}

row usdt-flight "USDT probe, \`--flight\`" peer=bpftrace-usdt -- usdt_patched --flight
row usdt 'USDT probe, to disk' peer=bpftrace-usdt -- usdt_patched
row usdt-uprobe "USDT probe, with \`-p\`" peer=bpftrace-usdt tool=uprobes -- usdt_by_uprobe
row bpftrace-usdt 'bpftrace, counting a USDT probe' tool=bpftrace -- usdt_by_bpftrace
