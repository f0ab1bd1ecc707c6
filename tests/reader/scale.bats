#!/usr/bin/env bats
# Many processes and long traces, within limits on descriptors and memory.
# shellcheck disable=SC2154 # bats sets $stderr.

load reader

# The limit is on address space, which is stricter than one on resident memory.
limited() {
	prlimit --nofile=256 --as=100000000 "$LTTCTF" "$@"
}

@test "5,000 processes are read and merged with 256 descriptors, in 100 MB" {
	local events
	record -e libc:open -- cat /dev/null
	events=$(checked .events trace)
	python3 -c 'import glob, os
files = glob.glob("trace/*/*")
for number in range(5000):
    os.makedirs(f"many/{number}")
    for file in files:
        os.link(file, f"many/{number}/{os.path.basename(file)}")'
	assert_equal "$(limited check --json many | jq -c '[.traces, .events]')" "[5000,$((5000 * events))]"
	assert_equal "$(limited print --json many | wc -l)" $((5000 * events))
	limited convert many -o merged --merge
	assert_equal "$(checked '[.streams, .events]' merged)" "[1,$((5000 * events))]"
}

@test "runs of one program share their types, and keep their own UUIDs" {
	mkdir many
	python3 -c 'import os, uuid
for number in range(150):
    own = uuid.UUID(int=number)
    os.mkdir(f"many/{number}")
    open(f"many/{number}/stream", "wb").write(own.bytes + bytes(1))
    open(f"many/{number}/metadata", "w").write(f"""/* CTF 1.8 */ typealias integer {{ size = 8; }} := u8;
trace {{ byte_order = le; uuid = "{own}"; packet.header := struct {{ u8 uuid[16]; }}; }};
env {{ vpid = {number}; }};
struct a {{ u8 a, b, c, d, e, f, g, h; }}; struct b {{ struct a a, b, c, d, e, f, g, h; }};
struct c {{ struct b a, b, c, d, e, f, g, h; }}; struct d {{ struct c a, b, c, d, e, f, g, h; }};
event {{ name = e; fields := struct {{ u8 n; struct {{ struct d a, b, c, d, e; }} large[n]; }}; }};""")'
	assert_equal "$(limited print --json many | jq .pid | xargs)" "$(seq 0 149 | xargs)"
}

@test "a packet larger than the memory allowed is read and converted" {
	mkdir trace
	echo '/* CTF 1.8 */ trace { byte_order = le; };
		event { name = e; fields := struct { integer { size = 8; encoding = UTF8; } text[500]; }; };' >trace/metadata
	truncate -s 300000000 trace/stream
	assert_equal "$(limited check --json trace | jq .events)" 600000
	assert_equal "$(limited print trace | wc -l)" 600000
	limited convert trace -o copy --compress zstd
	assert_equal "$(limited check --json copy | jq .events)" 600000
}
