#!/usr/bin/env bats
# Which metadata and streams are valid, by the specification and by the public test suite.
# shellcheck disable=SC2154 # bats sets $stderr.

load reader

# with_metadata TEXT [STREAM-BYTES]: the text is the third line.
with_metadata() {
	rm -rf trace
	mkdir trace
	printf '/* CTF 1.8 */\n%s\n%s\n' \
		'typealias integer { size = 8; } := u8; trace { major = 1; minor = 8; byte_order = le; };' \
		"$1" >trace/metadata
	printf '%b' "${2:-}" >trace/stream
}

event() {
	echo "event { name = e; fields := struct { $1 }; };"
}

accepted() {
	with_metadata "$1"
	lttctf check trace || fail "refused: $1"
}

refused() {
	with_metadata "$1"
	lttctf_status 1 check trace
	assert_contains "$stderr" 'trace/metadata:3: '
	assert_contains "$stderr" "$2"
}

# decodes TEXT STREAM-BYTES JSON
decodes() {
	with_metadata "$1" "$2"
	lttctf print --json trace
	assert_equal "$(grep -oP '"fields":\K.*?(?=(,"context".*)?}$)' <<<"$output" | paste -sd ' ')" "$3"
}

stream_refused() {
	with_metadata "$1" "$2"
	lttctf_status 1 check trace
	assert_contains "$stderr" "trace/stream: offset "
	assert_contains "$stderr" "$3"
}

# A refusal has to come from the limit, and not from a lack of memory or patience.
in_little_room() {
	run -1 --separate-stderr prlimit --as=$((150 << 20)) --cpu=10 "$LTTCTF" check trace
	assert_contains "$stderr" "$1"
}

@test "each case of the public suite gets its verdict" {
	local folder count=0
	need_shared ctf-samples/conformance
	for folder in "$SHARED"/ctf-samples/conformance/*/{pass,fail}/*; do
		run "$LTTCTF" check "$folder"
		[[ $folder$status == */pass/*0 || $folder$status == */fail/*1 ]] || fail "$folder: $status $output"
		((++count))
	done
	((count > 100))
}

@test "the less usual parts of the grammar are accepted" {
	accepted ''
	accepted 'typealias integer { size = 1; unheard_of = 3; } := unsigned long; // comment'
	accepted 'typealias u8 := int; enum e { a, b = 3, "c d" = 4 ... 9, };'
	accepted 'enum e : u8 { a = 0 ... 5, b = 3 ... 9, a = 20 };'
	accepted 'typedef u8 pair[2], one; struct a { pair x, y; one z; }; struct b { struct a in; } align(64);'
	accepted 'struct outer { struct inner { u8 x; }; struct inner y; typedef string u8; u8 hides; };'
	accepted 'typealias integer { size = 64; } := void *; struct s { void *p; const u8 c; };'
	accepted 'variant v { u8 a; string b; }; struct s { enum : u8 { a, b } t; variant v <t> x[2]; };'
	accepted 'struct s { u8 n; typedef u8 list[n]; list l; u8 _struct; u8 _n; };'
	accepted 'clock { name = "a"; freq = 3; offset = -5; offset_s = -1; }; clock { name = b; };'
	accepted 'env { a = -0x10; b = "\x41\101\n"; }; callsite { name = "e"; line = 07UL; };'
	accepted 'event { name = "e"; loglevel = 3; model.emf.uri = "x"; context := struct { u8 c; }; };'
}

@test "invalid basic types are refused with file, line and cause" {
	local attribute
	for attribute in 'size = 0' 'size = -8' 'size = "8"' 'size = 65537'; do
		refused "typealias integer { $attribute; } := t;" 'size must be a number from 1 to 65536'
	done
	for attribute in 0 3 -8 '"8"'; do
		refused "typealias integer { size = 8; align = $attribute; } := t;" 'a power of two'
	done
	refused 'typealias integer { size = 8; byte_order = middle; } := t;' 'byte_order must be'
	refused 'typealias integer { size = 8; signed = 2; } := t;' 'signed must be true or false'
	refused 'typealias integer { size = 8; size = 8; } := t;' 'size is set twice'
	refused 'typealias integer { size = 8; map = clock.none.value; } := t;' 'there is no clock'
	refused 'typealias floating_point { exp_dig = 8; } := t;' 'lacks its mant_dig'
	refused 'enum e : u8 { };' 'expected a label'
	refused 'enum e : u8 { a = 255, b };' 'b must be a number from 0 to 255'
	refused 'enum e : u8 { a = -1 };' 'a must be a number from 0 to 255'
	refused 'enum e : u8 { a = 2 ... 1 };' 'ends before it starts'
	refused 'typealias string := int; enum e { a };' 'must be an integer'
}

@test "literals follow the lexical grammar" {
	local suffix
	accepted "env { a = 1u; b = 1Lu; c = 1ull; d = 1LLU; e = L'x'; f = \"\\u00e9\\U0001f600\"; };"
	for suffix in uu lul lL lll; do
		refused "env { a = 1$suffix; };" 'a number cannot contain'
	done
	refused "env { a = ''; };" 'the character constant is empty'
	refused 'env { a = "\u41"; };' 'needs 4 digits'
	refused 'env { a = "\U00110000"; };' 'needs 8 digits'
}

@test "a field without a name is refused rather than left out" {
	refused "$(event 'u8 a; integer { size = 8; };')" 'expected a name'
	refused "$(event 'u8 a; struct { u8 b; };')" 'expected a name'
	decodes "$(event 'u8 _;')" '\x01' '{"_":1}'
}

@test "events that no id tells apart are a fault" {
	stream_refused "$(event 'u8 a;') event { name = f; id = 1; };" '\x01' 'no id in its event header'
}

@test "an integer with an encoding is printed as a character" {
	with_metadata "typealias integer { size = 8; encoding = UTF8; } := char; $(event 'char a, b, c; u8 d;')" "A'\\x1bA"
	lttctf print trace
	assert_equal "$output" "e(a='A', b='\\'', c=27, d=65)"
}

@test "a packet of another trace's metadata is refused" {
	numbered source 1 1
	lttctf convert source -o one --packetized
	lttctf convert source -o other --packetized
	cat "$(find other -name metadata)" >>"$(find one -name metadata)"
	lttctf_status 1 check one
	assert_contains "$stderr" "its UUID is not the first packet's"
}

@test "traces that differ only in env keep their own origins and lengths" {
	local n
	for n in 1 2 3 4; do
		with_metadata "env { vpid = $n; }; $(event 'u8 a;')" '\x07'
		mv trace "origin$n"
		with_metadata "env { n = $n; }; $(event 'u8 a[env.n];')" "$(head -c $n <<<1111)"
		mv trace "length$n"
	done
	assert_equal "$("$LTTCTF" print --json origin? | jq .pid | xargs)" '1 2 3 4'
	assert_equal "$(values 'a|length' length?)" '1 2 3 4'
}

@test "invalid names, scopes and blocks are refused with file, line and cause" {
	refused 'struct s { u8 a; u8 a; };' 'already a field'
	refused 'struct s { struct missing m; };' 'is not declared'
	refused 'struct s { typedef u8 t; }; typedef t u;' 'is not declared'
	refused 'struct s { u8 event; };' 'is a keyword'
	refused 'typealias u8 := trace;' 'expected a name for the type'
	refused 'typedef u8 a["2"];' 'must be the name of a field'
	refused 'typedef u8 a[typedef];' 'is not a field that comes earlier'
	refused "$(event 'u8 list[n]; u8 n;')" 'is not a field that comes earlier'
	refused "$(event 'string n; u8 list[n];')" 'is not an unsigned integer'
	refused "$(event 'variant { u8 a; } v;')" 'needs a <tag>'
	refused "$(event 'variant <variant> { u8 a; } v;')" 'is not a field that comes earlier'
	refused "$(event 'u8 t; variant <t> { u8 a; } v;')" 'is not an enumeration'
	refused 'env { a = "one" "two"; };' 'expected'
	refused 'env { a = 18446744073709551616; };' 'does not fit in 64 bits'
	refused 'clock { name = c; uuid = "1234"; };' 'uuid must be'
	refused 'clock { name = c; freq = 0; };' 'freq must be'
	refused 'trace { byte_order = le; };' 'already a trace block'
	refused 'stream { id = 0; }; stream { id = 1; };' 'needs a stream_id'
	refused 'event { name = e; stream_id = 4; };' 'no stream with id 4'
}

@test "metadata needs its signature and a trace block, but may have a mark and CRLF" {
	with_metadata "$(event 'u8 a;')" '\5'
	sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' trace/metadata
	assert_equal "$(values a trace)" 5
	echo '/* CTF 1.8 */' >trace/metadata
	lttctf_status 1 check trace
	assert_contains "$stderr" 'there is no trace block'
	echo '/* CTF 2.0 */ trace { byte_order = le; };' >trace/metadata
	lttctf_status 1 check trace
	assert_contains "$stderr" 'must start with'
}

@test "bit-fields, wide integers and odd floats have their values" {
	decodes "$(event 'u8 a:3; u8 b:6; u8 :0; u8 c;')" '\5\77\11' '{"a":5,"b":63,"padding_2":{},"c":9}'
	decodes "$(event 'integer { size = 72; byte_order = be; } w;')" '\1\0\0\0\0\0\0\0\2' \
		'{"w":"0x10000000000000002"}'
	decodes "$(event 'floating_point { exp_dig = 5; mant_dig = 11; } h;')" '\0\276\0\174' \
		'{"h":-1.5} {"h":"inf"}'
}

@test "a bit-field that --merge moves out of the packet context keeps its alignment" {
	with_metadata "stream { packet.context := struct { integer { size = 32; align = 32; } cpu:8; }; };
		$(event 'u8 n;')" '\7\1\2\3'
	lttctf convert trace -o copy --merge
	assert_same_events trace copy
}

@test "lengths and tags are found in every dynamic scope" {
	decodes "env { k = 1; }; stream { packet.context := struct { u8 p; };
		event.header := struct { enum : u8 { x, y } t; }; event.context := struct { u8 s; }; };
		event { name = e; context := struct { u8 c; }; fields := struct { u8 a[env.k];
		u8 b[stream.packet.context.p]; u8 d[stream.event.context.s]; u8 e[event.context.c];
		struct { u8 n; } in; u8 f[event.fields.in.n];
		variant <stream.event.header.t> { string x; u8 y; } v; }; };" \
		'\2\1\0\1\11\12\13\14\1\15\16' '{"a":[9],"b":[10,11],"d":[],"e":[12],"in":{"n":1},"f":[13],"v":{"y":14}}'
	lttctf_status 1 convert trace -o copy
	assert_contains "$stderr" 'a length or a tag is taken from a header'
	[[ ! -e copy ]]
}

@test "filters reach labels, members, elements and contexts" {
	with_metadata "stream { event.context := struct { u8 cpu; }; };
		$(event 'u8 n; enum : u8 { x, y } t; variant <t> { u8 x; struct { u8 list[2]; } y; } v;')" \
		'\0\1\0\5\3\2\1\5\6'
	assert_equal "$(values n trace --filter 't == "y" && t == 1')" 2
	assert_equal "$(values n trace --filter 'v.x == 5')" 1
	assert_equal "$(values n trace --filter 'v.y.list[1] == 6 && cpu == 3')" 2
}

@test "a short timestamp wraps, on the clock that its stream names" {
	with_metadata 'clock { name = other; freq = 1; }; clock { name = slow; freq = 1000; offset_s = -1; };
		stream { event.header := struct { integer { size = 8; map = clock.slow.value; } timestamp; }; };
		event { name = e; };' '\372\4\4\3'
	assert_equal "$("$LTTCTF" print --json trace | jq .time_ns | paste -sd ' ')" \
		'-750000000 -740000000 -740000000 -485000000'
}

@test "invalid streams are refused with file, offset and cause" {
	local sized='stream { packet.context := struct { u8 packet_size; u8 content_size; }; };'
	stream_refused "$sized $(event 'u8 a;')" '\4\4\0' 'not a whole number of bytes'
	stream_refused "$sized $(event 'u8 a;')" '\30\40\0' 'larger than its packet_size'
	stream_refused "$sized $(event 'u8 a;')" '\30\10\0' "less than its own header's"
	stream_refused "$(event 'string s;')" 'endless' 'runs past the end'
	stream_refused "$(event 'enum : u8 { x } t; variant <t> { u8 x; } v;')" '\7\0' 'chooses none'
	stream_refused "$(event 'struct { } nothing;')" '\0' 'takes no room'
	stream_refused "stream { event.header := struct { u8 id; }; }; $(event '')" '\0\11' 'no event with id 9'
}

@test "a huge length is refused at once, in little memory" {
	local all='\377\377\377\377\377\377\377\377' element
	for element in u8 string 'struct { u8 x; }' 'integer { size = 3; }' 'struct { }'; do
		with_metadata "$(event "integer { size = 64; } n; $element list[n];")" "$all"
		in_little_room 'trace/stream: offset 0: the event'
	done
	with_metadata "$(event 'u8 x; struct { } list[60000][60000][60000];')" '\0'
	in_little_room 'more values than the limit'
	truncate -s 1T trace/metadata
	in_little_room 'limit of 64 MiB'
}

@test "deep nesting and types that multiply are refused at once, in little memory" {
	local text='struct s0 { u8 x; };' level
	with_metadata "$(yes 'struct {' | head -n 100000)"
	in_little_room 'deeper than the limit of 64'
	with_metadata "typedef u8 a$(yes '[1]' | head -n 100000);"
	in_little_room 'deeper than the limit of 64'
	for level in {1..60}; do
		text+="struct s$level { struct s$((level - 1)) a, b; };"
	done
	with_metadata "$text $(event 'struct s60 all;')"
	in_little_room 'expand to more than the limit'
}

@test "convert refuses types that are gigabytes when written out, in little memory" {
	local text level
	text="enum e : integer { size = 16; } { $(echo label{1..20000},) }; struct s0 { enum e x; };"
	for level in {1..14}; do
		text+="struct s$level { struct s$((level - 1)) a, b; };"
	done
	with_metadata "$text $(event 'u8 n; struct s14 all[n];')" '\0'
	run -1 --separate-stderr prlimit --as=$((150 << 20)) --cpu=10 "$LTTCTF" convert trace -o copy
	assert_contains "$stderr" 'its metadata would be larger than the limit'
	[[ ! -e copy ]]
}
