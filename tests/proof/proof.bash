# shellcheck disable=SC2154 # bats sets $output.

load ../endurance/endurance

export BUILD PYTHONDONTWRITEBYTECODE=1
PROOF=$SOURCE/tests/proof

# run_rounds SCRIPT SCENARIO FIRST-SEED ROUNDS
run_rounds() {
	run -0 python3 "$PROOF/$1.py" "${@:2}" 3>&-
	note "$2: $output"
	assert_contains "$output" " $4 rounds"
	assert_matches "$output" '[1-9][0-9]* events'
}

# search [DEFINITION]...: runs Spin over every state of the model. Sets $output.
search() {
	need_command spin
	spin "${@/#/-D}" -a "$PROOF/ring.pml" >/dev/null
	cc -O1 -DSAFETY -DCOLLAPSE -w -o pan pan.c
	run ./pan -m200000 -w24 -n
	assert_lacks "$output" 'too small'
}

assert_model_holds() {
	search "$@"
	assert_contains "$output" 'errors: 0'
	assert_lacks "$output" 'Search not completed'
	note "$*: $(grep -o '[0-9][0-9.e+]* states, stored' <<<"$output")"
}

assert_fault_is_found() {
	search "FAULT=$1" "${@:2}"
	assert_matches "$output" 'pan:1: (assertion violated|invalid end state)'
}

# step_through PATH INTERRUPTION [RECORD-OPTION]...
step_through() {
	rm -rf emit-log trace
	python3 -c 'import sys; sys.path[0] = sys.argv[1]; import emit_log; emit_log.EmitLog("emit-log")' "$PROOF"
	run --separate-stderr "$LTTCTF" record -o trace -e 'test:*' --buffer-size 4K "${@:3}" -- \
		"$BUILD/tests/proof/stepper" emit-log "$1" "$2"
	((status != 77)) || skip "${stderr%%$'\n'*}"
	assert_equal "$status" 0
	note "$*: $output places"
	((output > 50))
	python3 "$PROOF/emit_log.py" emit-log trace >totals
}
