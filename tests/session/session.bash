# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $stderr.

load ../record/record

declare -gA PID=() INPUT=() REPLIES=()
STARTED=()

# A daemon also ends by itself once its directory is gone.
teardown() {
	touch go
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	[[ -z ${STOPPABLE:-} ]] || kill "$STOPPABLE" 2>/dev/null || true
	timeout 20 "$LTTCTF" shutdown 2>/dev/null || true
	rm -rf "$TEST_RUNDIR"
}

# ctl ARG...: a command that must succeed. Sets $output and $stderr.
ctl() {
	ctl_status 0 "$@"
}

ctl_status() {
	run "-$1" --separate-stderr "$LTTCTF" "${@:2}"
}

# begin OPTION...: a running session that writes test:* to ./trace.
begin() {
	ctl create main -o trace -e 'test:*' "$@"
	ctl start
}

# serve NAME [COMMAND]...: starts the workload, which then takes its steps from `tell`.
serve() {
	local name=$1 input replies
	shift
	mkfifo "$name.in" "$name.out"
	(($#)) || set -- "$WORKLOAD"
	"$@" "writer=$((100 + ${#PID[@]}))" obey <"$name.in" >"$name.out" 3>&- &
	PID[$name]=$!
	STARTED+=($!)
	exec {input}>"$name.in" {replies}<"$name.out"
	INPUT[$name]=$input REPLIES[$name]=$replies
	tell "$name" emit=0
}

# tell NAME STEP...: returns when they are done. Sets $SERIAL to how many it has emitted so far.
tell() {
	local step

	for step in "${@:2}"; do
		echo "$step" >&"${INPUT[$1]}"
		read -r SERIAL <&"${REPLIES[$1]}"
	done
}

# end_with NAME STEP: a step that it does not survive.
end_with() {
	echo "$2" >&"${INPUT[$1]}"
	wait "${PID[$1]}" || true
}

status_of() {
	"$LTTCTF" status --json "${@:2}" 2>/dev/null | jq -cr "$1"
}

status_is() {
	[[ $(status_of "$1") == "$2" ]]
}

kill_daemon() {
	local daemon

	daemon=$("$LTTCTF" list --json 2>/dev/null | jq .daemon_pid)
	kill -KILL "$daemon"
	eventually has_ended "$daemon"
}

# What verify says of the test:count events that babeltrace2 reads in a directory, with no warning.
verified_in() {
	local parts=("$1"/*) chunks=("$1"/chunk-*) chunk

	babeltrace2 "$1" >events 2>warnings || fail "$(head -c 2000 warnings)"
	[[ ! -s warnings ]] || echo "warnings: $(head -c 2000 warnings)"
	# A coarse counter gives events of two chunks one time, and babeltrace2 may merge either first.
	if [[ ${parts[*]} == "${chunks[*]}" ]]; then
		for chunk in "${chunks[@]}"; do babeltrace2 "$chunk"; done >events 2>/dev/null
	fi
	verified_events
}

# values_in DIRECTORY EVENT FIELD: on one line.
values_in() {
	"$LTTCTF" print --json "$1" | jq -r "select(.name == \"$2\") | .fields.$3" | xargs
}

# has_parts COUNT: so many chunks or snapshots have been finished.
has_parts() {
	status_is '.chunks + .snapshots' "$1"
}
