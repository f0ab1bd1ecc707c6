# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Times a workload under LTTng, with a session daemon of the benchmark's own.

lttng_daemon=
lttng_stale_files=()

lttng_missing() {
	command -v lttng-sessiond >/dev/null || echo lttng-tools
	[[ -x $programs/lttng-tracepoint ]] || echo 'liblttng-ust-dev (then configure again)'
}

# A traced program always joins the system's daemon too, which would be in its times.
lttng_refuse_system_daemon() {
	local pid
	pid=$(cat /var/run/lttng/lttng-sessiond.pid 2>/dev/null) || return 0
	[[ -z $pid || ! -d /proc/$pid ]] ||
		fail "the system's lttng-sessiond (pid $pid) would disturb LTTng's rows; stop it first"
}

lttng_prepare() {
	lttng_refuse_system_daemon
	lttng_start_for_anyone
}

lttng_start_for_anyone() {
	local user=$EUID file
	lttng_home=$scratch/lttng
	mkdir "$lttng_home"
	as_lttng_user=(setpriv --pdeathsig TERM)
	# Root's daemon ignores LTTNG_HOME and becomes the system's.
	if ((EUID == 0)); then
		user=$(id -u nobody)
		chown "$user" "$lttng_home"
		as_lttng_user+=(--reuid "$user" --regid "$(id -g nobody)" --clear-groups)
	fi
	as_lttng_user+=(env "HOME=$lttng_home" "LTTNG_HOME=$lttng_home"
		LTTNG_UST_ALLOW_BLOCKING=1 LTTNG_UST_REGISTER_TIMEOUT=30000)
	# LTTng makes these and never removes them.
	for file in /dev/shm/lttng-ust-wait-8{,"-$user"}; do
		[[ -e $file ]] || lttng_stale_files+=("$file")
	done
	lttng_start_daemon
}

# The port for Java and Python agents has no off switch, so it gets one that it may not bind.
# setsid keeps Ctrl-C from the daemon's children, which it ends in good order itself.
lttng_start_daemon() {
	local attempt
	mkdir -m 755 "$lttng_home/no-sessions"
	setsid "${as_lttng_user[@]}" lttng-sessiond --no-kernel --agent-tcp-port 1 \
		--load "$lttng_home/no-sessions" >"$scratch/lttng-log" 2>&1 &
	lttng_daemon=$!
	for ((attempt = 0; attempt < 100; attempt++)); do
		lttng_control list &>/dev/null && return
		kill -0 "$lttng_daemon" 2>/dev/null || break
		sleep 0.1
	done
	fail "lttng-sessiond did not start: $(<"$scratch/lttng-log")"
}

# After an interrupted command the daemon may never end, so its process group gets three seconds.
lttng_stop_daemon() {
	local attempt
	[[ -n $lttng_daemon ]] || return 0
	kill "$lttng_daemon" 2>/dev/null || true
	for ((attempt = 0; attempt < 30; attempt++)); do
		kill -0 -- "-$lttng_daemon" 2>/dev/null || break
		sleep 0.1
	done
	((attempt < 30)) || kill -KILL -- "-$lttng_daemon" 2>/dev/null || true
	wait "$lttng_daemon" 2>/dev/null || true
	rm -f "${lttng_stale_files[@]}"
}

lttng_control() {
	"${as_lttng_user[@]}" lttng --no-sessiond "$@"
}

# lttng_open snapshot|disk PATTERN: starts a session, with buffers of 4 MiB like lttctf's. Sets $trace.
lttng_open() {
	local mode=$1 pattern=$2 session=() channel=(--blocking-timeout inf)
	[[ $mode == disk ]] || session=(--snapshot) channel=(--overwrite)
	trace=$lttng_home/trace
	rm -rf "$trace"
	quietly lttng_control create bench --output "$trace" "${session[@]}"
	quietly lttng_control enable-channel --userspace --subbuf-size 1M --num-subbuf 4 \
		"${channel[@]}" events
	quietly lttng_control enable-event --userspace --channel events "$pattern"
	quietly lttng_control start
}

lttng_close() {
	quietly lttng_control stop
	[[ $1 == disk ]] || quietly lttng_control snapshot record
	quietly lttng_control destroy
}

# lttng_timed snapshot|disk PATTERN [VARIABLE=VALUE]... -- WORKLOAD
lttng_timed() {
	lttng_open "$1" "$2"
	timed "${as_lttng_user[@]}" "${@:3}"
	lttng_close "$1"
}

# lttng_libc_timed WORKLOAD
# To disk through the libc wrapper, and checks that each turn left its marked pair.
lttng_libc_timed() {
	lttng_timed disk 'lttng_ust_libc:*' LD_PRELOAD=liblttng-ust-libc-wrapper.so.1 -- "$@"
	expect_pairs "$turns" lttng_ust_libc
}
