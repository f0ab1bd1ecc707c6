#!/usr/bin/env bats
# Reading and converting CTF 2. tests/session/ctf2.bats records it.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and jq expands its own variables.

load reader

U8='"type":"fixed-length-unsigned-integer","length":8,"byte-order":"little-endian"'
VARIABLE='"type":"variable-length-unsigned-integer"'

# fragments JSON...: after a preamble.
fragments() {
	mkdir -p trace
	printf '\x1e%s\n' '{"type":"preamble","version":2}' "$@" >trace/metadata
}

# structure NAME PROPERTIES...: prints the properties of a structure.
structure() {
	local members
	members=$(printf '{"name":"%s","field-class":{%s}},' "$@")
	echo "\"type\":\"structure\",\"member-classes\":[${members%,}]"
}

# event BYTES NAME PROPERTIES...: a trace of the event `e`, which is declared on line 3.
event() {
	fragments '{"type":"data-stream-class"}' \
		"{\"type\":\"event-record-class\",\"name\":\"e\",\"payload-field-class\":{$(structure "${@:2}")}}"
	printf '%b' "$1" >trace/stream
}

# with KIND KEY NAMES: the start of a class that needs the field at that relative path.
with() {
	echo "\"type\":\"$1\",\"$2-field-location\":{\"path\":[$3]}"
}

option() {
	echo "{\"selector-field-ranges\":[[$1,$1]],\"field-class\":{$2}}"
}

refused_with() {
	lttctf_status 1 print trace
	assert_contains "$stderr" "$1"
}

@test "random field classes read back, also when converted to either version" {
	PYTHON=python3 compare random2 101 140
	((output > 600))
}

@test "babeltrace2 2.1 gives the same values for random traces and for their copies" {
	need_bt2_for_ctf2
	compare random2 1 40
	((${#stderr_lines[@]} > 60))
}

@test "the public samples of CTF 2 decode as in babeltrace2 2.1, and the invalid ones are refused" {
	need_shared ctf-samples/ctf2
	need_bt2_for_ctf2
	compare same "$SHARED"/ctf-samples/ctf2/succeed/*
	((output > 40000))
	for sample in "$SHARED"/ctf-samples/ctf2/fail/*; do
		lttctf_status 1 check "$sample"
	done
}

@test "the public samples of CTF 1.8 keep every value in CTF 2 and back" {
	need_shared ctf-samples/traces
	lttctf convert "$SHARED"/ctf-samples/traces -o new --ctf 2
	lttctf convert new -o back
	lttctf convert "$SHARED"/ctf-samples/traces -o old
	cmp <("$LTTCTF" print --json old) <("$LTTCTF" print --json new)
	cmp <("$LTTCTF" print --json old) <("$LTTCTF" print --json back)
	(($(checked .events new) > 1000))
}

@test "print shows the kinds of value that only CTF 2 has, and filters take them" {
	event '\x05\x83\xb4\xc7\x72\xde\xad\x3d\xd8\x00\xde\x00\xd8\0\0\x07''\0\0\0\0\0\0\0' \
		on "${U8/unsigned-integer/boolean}" \
		map "${U8/unsigned-integer/bit-map}"',"flags":{"A":[[0,0]],"B":[[2,3]],"C":[[1,1],[7,7]]}' \
		n "$VARIABLE" blob '"type":"static-length-blob","length":2' \
		text '"type":"null-terminated-string","encoding":"utf-16le"' \
		maybe "$(with optional selector '"on"'),\"field-class\":{$U8}"
	lttctf print trace
	assert_equal "${lines[0]}" 'e(on=true, map=A|C(0x83), n=1876916, blob=[0xde, 0xad], text="😀�", maybe=7)'
	assert_matches "${lines[1]}" '^e\(on=false, map=0(x0)?, n=0, .* text="", maybe=none\)$'
	assert_equal "$(values maybe trace)" '7 null'
	assert_equal "$(values n trace --filter 'on == 1 && maybe == 7')" 1876916
}

@test "a length can come from any option of a variant, which CTF 1.8 cannot say" {
	event '\0\x01a''\x01\x02bb\x03ccc' tag "$U8" \
		v "$(with variant selector '"tag"'),\"options\":[$(option 0 "$(structure n "$U8" own '"type":"structure"')"),
			$(option 1 "$(structure n "$VARIABLE" own "$(with dynamic-length-string length '"n"')" m "$U8")")]" \
		text "$(with dynamic-length-string length '"v","n"')"
	truncate -s -1 trace/stream
	assert_equal "$(values text trace)" 'a cc'
	lttctf convert trace -o copy --ctf 2
	assert_same_events trace copy
	lttctf_status 1 convert trace -o old
	assert_contains "$stderr" 'which CTF 1.8 cannot say; add --ctf 2'
	[[ ! -e old ]]
}

@test "a length in an absent field is a fault, and not that of an earlier event" {
	event '\x01\x01a''\0b' on "${U8/unsigned-integer/boolean}" \
		n "$(with optional selector '"on"'),\"field-class\":{$U8}" \
		text "$(with dynamic-length-string length '"n"')"
	refused_with 'offset 3: the event runs past the end of the packet'
	assert_equal "$(values text trace)" a
}

@test "a variable-length integer may be padded, but not hold more than 64 bits" {
	event '\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\0''\xff\xff\xff\xff\xff\xff\xff\xff\xff\x03' n "$VARIABLE"
	refused_with 'offset 11: the event has a variable-length integer of more than 64 bits'
	assert_equal "${lines[0]}" 'e(n=1)'
}

@test "an invalid field class is named with its line and its cause" {
	local class message
	while IFS='|' read -r class message; do
		event '' first "$U8" bad "$class"
		refused_with "trace/metadata:3: $message"
	done <<-END
		"type":"quaternion"|in the field \`bad\`, there is no field class of type \`quaternion\`
		${U8/8/0}|in the field \`bad\`, length must be from 1 to 65536
		${U8/8/\"8\"}|in the field \`bad\`, length needs an integer here
		${U8/little/middle}|in the field \`bad\`, byte-order cannot be \`middle-endian\`
		$U8,"alignment":3|in the field \`bad\`, alignment must be a power of two
		$U8,"mappings":{"x":[[2,1]]}|in the field \`bad\`, a range of x ends before it starts
		$U8,"roles":["data-stream-id"]|the field \`bad\` has a role that is not allowed in its place
		$U8,"extensions":{"a":{"b":1}}|in the field \`bad\`, the trace needs the extension \`b\` of \`a\`
		"type":"static-length-blob"|in the field \`bad\`, field-class lacks its length
		"type":"static-length-array","length":1,"element-field-class":"u8"|in the field \`bad\`, the alias \`u8\` is not declared
		$(with dynamic-length-blob length '"bad"')|\`bad\` is not a field that comes earlier
		$(with dynamic-length-blob length 'null,"first"')|\`first\` is not a field that comes earlier
		$(with optional selector '"first"'),"field-class":{$U8}|\`first\` is not a boolean
		$(with variant selector '"first"'),"options":[$(option -1 "$U8")]|\`first\` cannot hold the values
		$(with variant selector '"first"'),"options":[$(option 1 "$U8"),$(option 1 "$U8")]|in the field \`bad\`, the selector-field-ranges of two options overlap
		$U8,|the JSON is not valid
	END
}

@test "fragments that are out of place are refused, and so is an extension" {
	fragments '{"type":"event-record-class"}' '{"type":"data-stream-class"}'
	refused_with 'metadata:2: there is no stream with id 0'
	fragments '{"type":"data-stream-class","default-clock-class-id":"c"}'
	refused_with 'metadata:2: there is no clock `c`'
	fragments '{"type":"data-stream-class"}' '{"type":"trace-class"}'
	refused_with 'metadata:3: there may be one trace class'
	sed -i 1d trace/metadata
	refused_with 'metadata:1: the first fragment must be a preamble'
	printf '\x1e{"type":"preamble","version":2,"extensions":{"my.tracer":{"piano":null}}}' >trace/metadata
	refused_with 'metadata:1: the trace needs the extension `piano` of `my.tracer`, which lttctf lacks'
	echo '{"type":"preamble","version":2}' >trace/metadata
	refused_with 'the byte 0x1e must come before each fragment'
}

@test "metadata of CTF 2 beyond a limit is refused" {
	local class=$U8 aliases=("{\"type\":\"field-class-alias\",\"name\":\"0\",\"field-class\":{$U8}}") level
	for level in {1..63}; do class=$(structure a "$class"); done
	event '\x09' a "$class"
	lttctf print trace
	event '' a "$(structure a "$class")"
	refused_with 'types nest deeper than the limit of 64'
	fragments "$(printf '[%.0s' {1..1000})"
	refused_with 'types nest deeper than the limit of 64'
	fragments "[$(yes '{},' | head -n 300000)]"
	refused_with 'the fragment has more than the limit of 524288 values'
	for level in {1..40}; do
		class=$(structure a X b X)
		aliases+=("{\"type\":\"field-class-alias\",\"name\":\"$level\",\"field-class\":{${class//\{X\}/\"$((level - 1))\"}}}")
	done
	fragments "${aliases[@]}" '{"type":"data-stream-class","packet-context-field-class":"40"}'
	refused_with 'the types expand to more than the limit'
}

@test "a byte order mark, CRLF and blank lines change nothing in CTF 2" {
	event '\x09' a "$U8"
	sed -i '1s/^/\xef\xbb\xbf\r\n/; s/$/\r\n \r/' trace/metadata
	assert_equal "$(values a trace)" 9
}

@test "repair keeps the whole fragments and the intact events" {
	numbered old 2 5
	lttctf convert old -o trace --ctf 2
	printf '\x1e{"type":"event-rec\0\0\0' >>trace/metadata
	truncate -s -3 trace/stream
	lttctf_status 1 check trace
	lttctf repair trace
	assert_equal "$(checked '[.valid, .events]' trace)" '[true,9]'
	assert_equal "$(tr -d '\036' <trace/metadata | jq -r .type | xargs)" \
		'preamble trace-class clock-class data-stream-class event-record-class'
}

@test "traces of both versions in one directory are read, and merged into either" {
	numbered both/old 1 3
	lttctf convert both/old -o both/new --ctf 2
	assert_equal "$(values n both)" '0 0 1 1 2 2'
	for version in 1.8 2; do
		lttctf convert both -o "merged-$version" --merge --ctf "$version"
		assert_equal "$(values n "merged-$version")" '0 0 1 1 2 2'
	done
}

@test "traces of CTF 2 share their types only if their packet headers are the same" {
	local length
	for length in 8 16 8 8 16; do
		event '\0\0\x05' a "$U8"
		sed -i "1a \\\\x1e{\"type\":\"trace-class\",\"environment\":{\"vpid\":$((++count))},\"packet-header-field-class\":{$(
			structure id "${U8/8/$length},\"roles\":[\"data-stream-id\"]")}}" trace/metadata
		mkdir -p all
		mv trace "all/$count"
	done
	assert_equal "$("$LTTCTF" print --json all | jq -r '"\(.pid):\(.fields.a)"' | sort | xargs)" '1:0 1:5 2:5 3:0 3:5 4:0 4:5 5:5'
}

@test "C's bit-fields keep their values in CTF 2, and a format of float that it lacks is refused" {
	mkdir trace
	echo '/* CTF 1.8 */ trace { byte_order = le; }; typealias integer { size = 8; } := u8;
		event { name = e; fields := struct { u8 a:5; u8 b:5; u8 c; }; };' >trace/metadata
	printf '\x11\x12\x13' >trace/stream
	lttctf convert trace -o copy --ctf 2
	assert_equal "$("$LTTCTF" print --json copy | jq -c .fields)" '{"a":17,"b":18,"c":19}'
	sed -i 's/u8 c/floating_point { exp_dig = 4; mant_dig = 4; } c/' trace/metadata
	lttctf_status 1 convert trace -o other --ctf 2
	assert_contains "$stderr" 'a floating point number has a format that CTF 2 lacks'
}

@test "convert refuses the options that CTF 2 cannot express" {
	numbered trace 1 1
	printf '%064d\n' 0 >key
	for option in --packetized --checksum=md5 --compress=gzip --new-key-file=key --key-file=key; do
		run ! "$LTTCTF" convert trace -o copy --ctf 2 "$option"
		assert_matches "$output" 'CTF 2 has no .*; leave out .* or --ctf 2'
		[[ ! -e copy ]]
	done
	lttctf convert trace -o secret --key-file key
	lttctf convert secret -o copy --key-file key --ctf 2
	assert_same_events trace copy
	lttctf_status 2 convert trace -o other --ctf 3
	assert_contains "$stderr" 'choose 1.8 or 2'
}

@test "traces that share their types keep their own identity and faults" {
	local number
	numbered old 1 2
	mkdir all
	for number in {1..6}; do
		lttctf convert old -o "all/$number" --ctf 2
		sed -i -E "s/\"environment\":\{[^}]*/\"environment\":{\"hostname\":\"h$number\"/" "all/$number/metadata"
	done
	assert_equal "$("$LTTCTF" print --json all | jq -r .hostname | sort -u | xargs)" 'h1 h2 h3 h4 h5 h6'
	sed -i '1s/"version":2/"version":3/' all/4/metadata
	sed -i '1s/"uuid":\[[0-9]*,[0-9]*,[0-9]*,[0-9]*/"uuid":[1,2,3,4/' all/5/metadata
	sed -i '$s/"length":/"size":/' all/6/metadata
	lttctf_status 1 print all
	assert_equal "$(grep -c ' e(n=' <<<"$output")" 6
	assert_contains "$stderr" 'all/4/metadata:1: the version is not 2'
	assert_matches "$stderr" 'all/5/.*UUID'
	assert_matches "$stderr" 'all/6/metadata:5: .* lacks its length'
}

@test "a copy without events is valid CTF 2" {
	local merge
	numbered trace 1 2
	for merge in '' --merge; do
		lttctf convert trace -o "copy$merge" --ctf 2 --filter 'n == 7' ${merge:+"$merge"}
		assert_equal "$(checked '[.valid, .events]' "copy$merge")" '[true,0]'
	done
}

@test "labels that differ only in unprintable bytes keep their ranges in a copy" {
	event '\x01\x02' a "$U8"',"mappings":{"x\ty":[[1,1]],"x\ny":[[2,2]]}'
	lttctf convert trace -o copy --ctf 2
	lttctf print copy
	assert_matches "$output" 'a=x\?y\(1\).*a=x\?y\(2\)'
}
