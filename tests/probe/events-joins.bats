#!/usr/bin/env bats
# How readers join the probe's traces with the program's own. Every time here is scripted.
# shellcheck disable=SC2016 # A filter has its own variables.

load probe

setup() {
	enter_test_folder
	need_command python3
}

# writer inside|outside ORIGIN START NAME [ENV=VALUE]... <SCRIPT: a trace of pid 7.
writer() {
	local env=(vpid=7 vppid=1 "image_origin=$2" "image_start_ns=$3" "procname=$4" "image_id=$1-$3")

	[[ $1 == inside ]] || env+=(observer=lttctf-probe)
	python3 "$SOURCE/tests/reader/scripted_trace.py" "trace/$1-$3" "${env[@]}" "${@:5}"
	[[ $1 == inside ]] || sed -i '/"sched:/s/id = /model.emf.uri = "lttctf:@sched"; &/' "trace/$1-$3/metadata"
}

# assert_images EXPECTED WRITER...: each writer is the arguments above, and has one event. EXPECTED
# has the number of events of each image, and an x after one that ended in an exec.
assert_images() {
	local each words

	rm -rf trace
	for each in "${@:2}"; do
		read -ra words <<<"$each"
		writer "${words[@]}" <<<"packet s 7"$'\n'"$((words[2] + 1000)) a:point"
	done
	report summary trace
	assert_query '[.processes[] | "\(.events)\(if .end == "exec" then "x" else "" end)"] | join(" ")' "$1"
}

# The spans that print shows, each with its duration.
spans() {
	"$LTTCTF" print trace "$@" 2>/dev/null | sed -nE 's/^[^]]*\] +([a-z]+:[a-z]+).* <(.*)>$/\1 \2/p' |
		paste -sd ,
}

@test "a runtime joins the image that the probe saw begin before it" {
	assert_images '2x 2' 'outside exec 10 sh' 'inside exec 20 sh' 'outside exec 30 cc' 'inside exec 40 cc'
	assert_images '1x 2' 'outside exec 10 static' 'outside exec 30 cc' 'inside exec 40 cc'
	assert_images '2x 2' 'inside shared 5 sh' 'outside fork 10 sh' 'outside exec 30 cc' 'inside exec 40 cc'
	assert_images '2 1' 'outside exec 10 sh' 'inside exec 20 sh' 'inside exec 40 cc'
}

@test "a writer that comes late joins the latest image, whatever that calls itself" {
	assert_images '1 3' 'inside exec 10 sh' 'inside exec 20 -bash' 'outside attach 30 bash' 'inside attach 40 b'
	assert_images 3 'outside exec 10 sh' 'inside exec 20 sh' 'outside attach 30 sh'
}

@test "an exec that the probe learnt of from /proc begins another image" {
	assert_images '1x 1' 'outside attach 10 sh' 'outside attach 30 cc'
	assert_images '2x 2' 'inside exec 5 sh' 'outside attach 10 sh' 'inside exec 20 cc' 'outside attach 30 cc'
	assert_images '1x 2' 'outside attach 10 sh' 'inside exec 20 cc' 'outside attach 30 cc'
}

@test "other hosts, and new processes with an old pid, are not joined" {
	assert_images '1 1' 'outside exec 10 sh hostname=a' 'inside exec 20 sh hostname=b'
	assert_images '2 1' 'outside exec 10 sh' 'inside exec 20 sh' 'outside fork 30 sh'
	assert_images '1 1' 'outside attach 10 sh' 'outside attach 30 cc vppid=2'
}

@test "sched:off and a span of the program may overlap either way, and both keep their lengths" {
	writer inside exec 20 app <<-EOF
		packet s 7
		100 a:first_begin
		200 a:first_end
		400 a:second_begin
		700 a:second_end
	EOF
	writer outside exec 10 app <<-EOF
		packet s 7
		150 sched:off_begin
		210 sched:off_end
		390 sched:off_begin
		500 sched:off_end
	EOF
	assert_equal "$(spans)" 'a:first 100 ns,sched:off 60 ns,sched:off 110 ns,a:second 300 ns'
	assert_equal "$(spans --filter '$duration > 105')" 'sched:off 110 ns,a:second 300 ns'
	report latency trace
	assert_rows '.spans[] | select(.name | startswith("a:")) | "\(.name) \(.total_ns)"' \
		'a:first 100' 'a:second 300'
}

@test "a loss hides the ends of only its own writer's spans" {
	local lossy

	for lossy in '1 0 a:work 300 ns' '0 1 sched:off 100 ns'; do
		rm -rf trace
		writer outside exec 10 app <<-EOF
			packet s 7
			200 sched:off_begin
			packet s 7 discarded=${lossy:0:1}
			300 sched:off_end
		EOF
		writer inside exec 20 app <<-EOF
			packet s 7
			100 a:work_begin
			250 a:point
			packet s 7 discarded=${lossy:2:1}
			260 a:point
			400 a:work_end
		EOF
		assert_equal "$(spans --filter '$duration > 0')" "${lossy:4}"
	done
}

@test "a sched:off that another follows is over, so a later range does not hold it" {
	writer outside exec 10 app <<-EOF
		packet s 7
		100 sched:off_begin
		200 sched:off_begin
		300 sched:off_end
		800 sched:off_begin
		900 sched:off_end
	EOF
	assert_equal "$(spans)" 'sched:off unfinished,sched:off 100 ns,sched:off 100 ns'
	assert_equal "$(spans --begin +500ns)" 'sched:off 100 ns'
}

@test "a program's own span called sched:off does not end the probe's" {
	writer inside exec 20 app <<-EOF
		packet s 7
		100 sched:off_begin
		200 sched:off_end
	EOF
	writer outside exec 10 app <<-EOF
		packet s 7
		150 sched:off_begin
		400 sched:off_end
	EOF
	assert_equal "$(spans)" 'sched:off 100 ns,sched:off 250 ns'
}
