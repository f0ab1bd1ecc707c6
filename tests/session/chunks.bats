#!/usr/bin/env bats
# Rotation, --keep and --on-rotate.
# shellcheck disable=SC2016,SC2154 # The dollar signs are a command's, and bats sets $stderr.

load session

@test "each chunk is a whole trace, with its own stacks and modules" {
	serve app "$LTTCTF" run -- "$WORKLOAD"
	begin --stacks
	for round in 1 2; do
		tell app emit=10
		ctl rotate
		assert_matches "$output" "^$PWD/trace/chunk-00000$round-[0-9T]+$"
		mv "$output" "chunk$round"
		assert_equal "$(verified_in "chunk$round")" "10 events, $((SERIAL - 10)) skipped, up to $((SERIAL - 1))"
		assert_equal "$(count 'lttctf:(process:|stack:|module_load:.*/workload")')" 3
	done
	assert_equal "$(grep -h image_id chunk?/*/metadata | uniq | wc -l)" 1
	ctl rotate
	assert_contains "$stderr" 'nothing to make a chunk of'
	assert_equal "$(ls trace)" ''
}

@test "rotation under load stores each event once and in order" {
	serve app
	begin --on-full wait
	tell app flood=2000
	for round in {1..10}; do ctl rotate; done
	tell app calm
	ctl destroy
	assert_equal "$(verified_in trace)" "$SERIAL events, 0 skipped, up to $((SERIAL - 1))"
}

@test "--rotate-size bounds each chunk, also when a process has ended with a full buffer" {
	record -e 'test:*' --rotate-size 300K -- "$WORKLOAD" emit=100000
	assert_equal "$(verified_in trace)" '100000 events, 0 skipped, up to 99999'
	"$LTTCTF" print trace | grep -o 'serial=[0-9]*' | cmp - <(seq -f 'serial=%g' 0 99999)
	chunks=(trace/*)
	assert_equal "$(closing_count chunks)" ${#chunks[@]}
	((${#chunks[@]} >= 5))
	for chunk in "${chunks[@]}"; do
		(($(cat "$chunk"/*/* | wc -c) < 620 * 1024))
		babeltrace2 -o dummy "$chunk"
	done
}

@test "--rotate-every finishes chunks by the clock, and makes no empty ones" {
	serve app
	begin --rotate-every 100ms
	for round in 1 2 3; do
		tell app emit=1
		eventually has_parts "$round"
	done
	ctl destroy
	assert_contains "$stderr" '3 chunks'
	assert_equal "$(verified_in trace)" '3 events, 0 skipped, up to 2'
}

@test "--keep removes the oldest chunks, and says so" {
	record -e test:count --buffer-size 64K --keep 400K -- "$WORKLOAD" emit=100000
	assert_contains "$stderr" 'removed by --keep'
	size=$(cat trace/*/*/* | wc -c)
	((size > 200 * 1024 && size <= 400 * 1024))
	assert_matches "$(verified_in trace)" '^([0-9]+) events, ([0-9]+) skipped, up to 99999$'
	assert_equal $((BASH_REMATCH[1] + BASH_REMATCH[2])) 100000
}

@test "--on-rotate gets every chunk in order, before --keep can remove it" {
	mkdir shipped
	"$LTTCTF" record -o 'odd $(name)' -e test:count --buffer-size 64K --keep 200K \
		--on-rotate 'cp -r "$1" shipped && basename "$LTTCTF_CHUNK" >>order' -- "$WORKLOAD" emit=50000
	assert_equal "$(verified_in shipped)" '50000 events, 0 skipped, up to 49999'
	assert_equal "$(<order)" "$(ls shipped)"
}

@test "a slow --on-rotate holds up no event, and a failing one is reported" {
	serve app
	printf '#!/bin/sh\nuntil [ -e go ]; do sleep 0.02; done; echo "cannot ship $1" >&2; exit 3\n' >ship
	chmod +x ship
	begin --on-rotate ./ship
	for round in 1 2; do
		tell app emit=10
		ctl rotate
	done
	assert_equal "$(verified_in trace)" '20 events, 0 skipped, up to 19'
	touch go
	ctl destroy
	assert_matches "$stderr" "the --on-rotate command exited with status 3 \(cannot ship $PWD/trace/chunk-000002-[0-9T]+\) for chunk 2"
}

@test "--keep and --on-rotate apply to snapshots too" {
	serve app
	begin --flight --keep 100K --on-rotate 'echo >>shipped'
	tell app emit=3000
	for round in 1 2 3; do ctl snapshot; done
	ctl destroy
	assert_equal "$(wc -l <shipped)" 3
	assert_matches "$(ls trace)" '^snapshot-000003-[0-9T]+$'
}

@test "a destroy that waits keeps to its session when another becomes the current one" {
	serve app
	begin --on-rotate 'touch waiting; until [ -e go ]; do sleep 0.02; done; :'
	tell app emit=1
	"$LTTCTF" destroy 2>said 3>&- &
	destroyer=$!
	eventually test -e waiting
	ctl create next -o next
	touch go
	wait "$destroyer"
	assert_contains "$(<said)" 'destroyed main: 1 event'
	assert_equal "$("$LTTCTF" list --json | jq -c '[.sessions[].name]')" '["next"]'
}

@test "a directory that was removed is not mistaken for a full disk" {
	serve app
	begin
	rmdir trace
	tell app emit=3
	ctl_status 1 stop
	assert_contains "$stderr" '3 events were lost'
	assert_contains "$stderr" 'something removed its directory'
}
