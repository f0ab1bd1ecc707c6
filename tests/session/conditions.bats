#!/usr/bin/env bats
# Filters, levels, sampling and the CPU, all of which act inside the traced program.
# shellcheck disable=SC2016,SC2154 # The dollar signs are the filter's, and bats sets $stderr.

load session

pick() {
	shift $((RANDOM % $#))
	FILTER+=$1
}

add_operand() {
	case $((RANDOM % 4)) in
	0) pick 0 1 2 -1 -3 255 0xffff 1.5 -0.5 9223372036854775807 18446744073709551615 \
		'"a"' '"a*"' '""' '"b\*"' '"idle"' '"(null)"' '"work*"' ;;
	*) pick wide natural narrow real word single flag address port bits text state list_length \
		'list[0]' 'list[2]' 'words[1]' 'words[5]' inner inner.narrow inner.word either.wide \
		either.word either.deep.natural absent '$procname' '(wide & 3)' '(narrow & port)' ;;
	esac
}

add_expression() {
	case $(($1 ? RANDOM % 7 : 3 + RANDOM % 4)) in
	0 | 1)
		FILTER+='(' && add_expression $(($1 - 1)) && pick ' && ' ' || '
		add_expression $(($1 - 1)) && FILTER+=')'
		;;
	2) FILTER+='!(' && add_expression $(($1 - 1)) && FILTER+=')' ;;
	3) pick wide natural narrow address port bits && pick '==' '!=' '<' '<=' '>' '>=' &&
		pick 0 2 -1 255 -9223372036854775808 9223372036854775807 18446744073709551615 ;;
	4) add_operand ;;
	5) pick wide narrow flag state '(wide & 6)' '(natural & 0x8000000000000000)' '(narrow & 128)' &&
		pick '' '== 2' '> 0' '!= 0' '<= -1' ;;
	*) add_operand && pick '==' '!=' '==' '<' '>=' && add_operand ;;
	esac
}

@test "random filters take in the program just what they take in the reader" {
	local selective=0

	RANDOM=${SEED:-1}
	"$LTTCTF" record -o all -e test:mixed -- "$WORKLOAD" mixed=150
	for ((round = 0; round < ${FILTERS:-100}; round++)); do
		FILTER='n >= 0 && '
		add_expression 2
		rm -rf trace
		"$LTTCTF" record -o trace -e test:mixed --filter "$FILTER" -- "$WORKLOAD" mixed=150 2>/dev/null ||
			{ run -2 "$LTTCTF" print all --filter "$FILTER" && continue; }
		# A field that no event has is an error to the reader, and unknown to both.
		expected=$("$LTTCTF" print all --filter "${FILTER//absent/list[9]}" | grep -o '(n=[0-9]*' || true)
		taken=$("$LTTCTF" print trace | grep -o '(n=[0-9]*' || true)
		[[ $taken == "$expected" ]] || fail "they differ on $FILTER"
		[[ -z $taken || $(wc -l <<<"$taken") == 150 ]] || ((++selective))
	done
	((selective > round / 4))
}

@test "a filter runs before anything is written, so what it rejects fills no buffer" {
	record -e test:count --flight --buffer-size 4K --filter 'serial < 3' -- "$WORKLOAD" emit=100000
	assert_equal "$(verified_in trace)" '3 events, 0 skipped, up to 2'
}

@test "\$pid and \$tid are those of a forked child and of each thread" {
	serve app
	ctl create main -o trace -e test:count --filter "\$tid != ${PID[app]} && \$pid == ${PID[app]}"
	ctl create child -o child -e test:count --filter "\$pid != ${PID[app]}"
	ctl start main
	ctl start child
	tell app emit=1 fork=2 each=4 together=2
	ctl shutdown
	assert_equal "$(verified_in trace)" '8 events, 0 skipped, up to 3'
	assert_equal "$(verified_in child)" '2 events, 0 skipped, up to 1'
}

@test "rules add up, the same pattern again replaces its options, and disable cancels them" {
	serve app
	ctl create main -o trace
	ctl start
	ctl enable test:slow --filter 'ms > 10'
	ctl enable 'test:s*' --filter 'ms == 2'
	tell app slow=1 slow=2 slow=11
	ctl enable test:slow --filter 'ms > 20' --filter 'ms < 30'
	tell app slow=12 slow=21 slow=31
	ctl disable '*:slow'
	tell app slow=2 slow=22
	ctl enable 'test:sl*'
	tell app slow=3
	ctl stop
	assert_equal "$(values_in trace test:slow ms)" '2 11 21 3'
}

@test "a stack is taken only for the rule that asks for one" {
	serve app "$LTTCTF" run -- "$WORKLOAD"
	begin
	ctl enable test:slow --filter 'ms > 5' --stacks
	tell app slow=1 slow=9
	ctl stop
	assert_equal "$(values_in trace test:slow stack)" 'null 1'
}

@test "a span's end goes where its beginning went" {
	record -e test:query --filter 'ms == 1' -- "$WORKLOAD" span=0 span=1 span=2
	read_trace
	assert_equal "$(grep -o 'test:query_[a-z]*' events | xargs)" 'test:query_begin test:query_end'
	touch present
	record -e libc:open --filter 'pathname == "pre*"' -- cat present /dev/null
	read_trace
	assert_equal "$(grep -o 'libc:open_[a-z]*' events | xargs)" 'libc:open_begin libc:open_end'
	record --call 'int open(const char *path, int flags)' -e call:open --sample 1/2 -- cat present{,,}
	read_trace
	assert_equal "$(grep -oP 'call:open_\K[a-z]*' events | xargs)" 'begin end begin end'
}

@test "a filter on a field of the end takes that half alone" {
	touch present
	record_status 1 -e libc:open --filter 'errno != 0' -- cat present absent
	read_trace
	assert_equal "$(count libc:open)" 1
	assert_equal "$(fields_of libc:open_end)" '{ ret = -1, errno = 2 }'
}

@test "--level takes what is at least as severe" {
	record -e 'level:*' --level Warning -- "$WORKLOAD" levels
	assert_equal "$(event_names)" 'level:err level:warning'
	record -e 'level:*' --level 6 -- "$WORKLOAD" levels
	assert_equal "$(event_names)" 'level:err level:info level:warning'
	record -e 'level:*' --level crit -- "$WORKLOAD" levels
	assert_contains "$stderr" 'no event of "level:*" is as severe as --level asks'
}

@test "--sample takes one in N of each event, of those that the filter lets through" {
	record -e 'kind:*' --sample 1/10 -- "$WORKLOAD" kinds=100
	assert_equal "$(checked '.events_by_name | with_entries(select(.key | startswith("kind"))) | [.[]] | "\(length) \(unique)"')" '50 [10]'
	record -e test:count --sample 1/4 --filter 'serial > 4' -- "$WORKLOAD" emit=15
	assert_equal "$(values_in trace test:count serial)" '5 9 13'
}

@test "--context cpu gives each event its CPU" {
	record -e test:on --context cpu -- "$WORKLOAD" cpus
	read_trace
	assert_equal "$(count 'cpu_id = ([0-9]+) }, \{ cpu = \1 }')" "$(nproc)"
	assert_equal "$("$LTTCTF" print trace -e test:on --filter 'cpu_id == cpu' | wc -l)" "$(nproc)"
}
