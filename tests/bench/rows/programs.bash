# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # inner shells expand; run shares the variables
# Real programs: redis under load, git status and a gcc build.

readonly GIT_FILES=20000 FIXED_COST_MS=20

# These rows run strace on git.
strace_missing() {
	command -v strace >/dev/null || echo strace
	command -v git >/dev/null || echo git
}

strace_prepare() {
	local file
	mkdir "$scratch/repository"
	for ((file = 0; file < GIT_FILES; file++)); do
		((file % 100)) || mkdir "$scratch/repository/$((file / 100))"
		echo "$file" >"$scratch/repository/$((file / 100))/$file"
	done
	# Files as young as the index would be read in full.
	sleep 1
	quietly git -C "$scratch/repository" init
	quietly git -C "$scratch/repository" add .
	quietly git -C "$scratch/repository" -c user.name=bench -c user.email=bench -c gc.auto=0 commit -m files
	quietly git -C "$scratch/repository" status
}

# Each request allocates and frees at least once.
expect_redis_events() {
	(($1 > 2 * REDIS_REQUESTS)) || fail "only $1 events are in the trace"
}

redis_traced() {
	session_open "$1" --on-full wait
	redis_timed session_control run --
	quietly session_control shutdown
	[[ $(<"$log") == *' 0 lost'* ]] || fail "events were lost: $(<"$log")"
	if [[ $1 == @memory ]]; then
		expect_redis_events "$(count_checked)"
	else
		expect 'traces' "$(ls "$trace")" ''
	fi
}

redis_under_lttng() {
	lttng_open disk 'lttng_ust_libc:*'
	redis_timed "${as_lttng_user[@]}" LD_PRELOAD=liblttng-ust-libc-wrapper.so.1
	lttng_close disk
	expect_redis_events "$(count_checked)"
}

# command_timed COMMAND...: leaves its milliseconds.
command_timed() {
	local began=$EPOCHREALTIME
	quietly "$@"
	result=$(awk "BEGIN { print ($EPOCHREALTIME - $began) * 1000 }")
}

# command_recorded EVENT LEAST COMMAND...
command_recorded() {
	local stored
	trace=$scratch/lttctf-trace
	rm -rf "$trace"
	command_timed lttctf_record -- "${@:3}"
	[[ $(<"$log") == *' 0 lost'* ]] || fail "events were lost: $(<"$log")"
	stored=$(count_checked "$1")
	((stored >= $2)) || fail "only $stored events of $1 are in the trace"
}

less_fixed_cost() {
	result=$(awk "BEGIN { print ${row_samples[$1]##* } - $FIXED_COST_MS }")
}

row redis 'A pipelined redis request, untraced' tool=redis-server -- redis_timed
row redis-off 'A redis request with the shim loaded and off' floor=redis tool=redis-server -- redis_traced bench:other
row redis-on "A redis request with \`@memory\` to disk" floor=redis peer=redis-lttng tool=redis-server -- redis_traced @memory
if [[ -z $(redis-server_missing) ]]; then
	row redis-lttng "A redis request with LTTng's libc wrapper" floor=redis tool=LTTng -- redis_under_lttng
fi

# command_rows ID LABEL EVENT LEAST COMMAND...
command_rows() {
	row "$1" "$2, untraced" unit=ms tool=strace -- command_timed "${@:5}"
	row "$1-recorded" "$2 under \`lttctf record\`" unit=ms floor="$1" peer="$1-strace" tool=strace -- \
		command_recorded "${@:3}"
	row "$1-beyond" "$2 recorded, less a fixed $FIXED_COST_MS ms" unit=ms floor="$1" tool=strace -- \
		less_fixed_cost "$1-recorded"
	row "$1-strace" "$2 under \`strace -f\`" unit=ms floor="$1" tool=strace -- \
		command_timed strace -f -o "$scratch/strace-log" "${@:5}"
}

command_rows git "\`git status\`" libc:lstat_begin $GIT_FILES git -C "$scratch/repository" status
gcc_sources=("$here"/../../liblttctf/{buffer/{ring,buffer-file},shared/{rules,descriptor}}.c
	"$here"/../../liblttctf/{process/{thread,process},emit/emit,filter/run}.c)
command_rows gcc "A \`gcc\` build" lttctf:process $((2 * ${#gcc_sources[@]})) \
	gcc -O2 -c -D_GNU_SOURCE -I"$here/../.." -I"$here/../../include" "${gcc_sources[@]}"
