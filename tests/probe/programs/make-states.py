"""Writes ./trace from lines of `MICROSECONDS TID EVENT [FIELD=VALUE]...`; all times are in us.

The events are off, on, time, sample, state, and lost, for one lost event before that time.
"""
import os
import struct
import sys

STATES = "running blocked woken exited".split()
WAITS = "none other mutex rwlock lock condition semaphore barrier join".split()
NUMBERS = "interval_ns running_ns runnable_ns blocks owner owner_gone timed".split()
U64 = "integer { size = 64; align = 8; }"
TIME = "integer { size = 64; align = 8; map = clock.monotonic.value; }"


def enum(labels):
    return "enum : %s { %s }" % (U64, ", ".join(labels))


EVENTS = {
    "off": ("sched:off_begin", {"preempted": U64}),
    "on": ("sched:off_end", {}),
    "time": ("cpu:time", {"time_ns": U64}),
    "sample": ("cpu:sample", {"period_ns": U64}),
    "state": (
        "sched:state",
        {"state": enum(STATES), "wait": enum(WAITS), "call": "string"}
        | dict.fromkeys(NUMBERS, U64),
    ),
}


def encode(name, value):
    if name == "call":
        return (value or "").encode() + b"\0"
    if name in ("state", "wait"):
        return struct.pack("<Q", (STATES if name == "state" else WAITS).index(value or "none"))
    return struct.pack("<Q", int(value or 0) * (1000 if name.endswith("_ns") else 1))


os.makedirs("trace")
with open("trace/metadata", "w", encoding="ascii") as out:
    out.write(f"""/* CTF 1.8 */
trace {{ major = 1; minor = 8; byte_order = le; }};
env {{ hostname = "host"; procname = "made"; vpid = 1; observer = "lttctf-probe"; }};
clock {{ name = monotonic; freq = 1000000; offset_s = 1000; absolute = true; }};
stream {{
    packet.context := struct {{ {TIME} timestamp_begin; {TIME} timestamp_end; {U64} content_size;
        {U64} packet_size; {U64} events_discarded; {U64} tid; }};
    event.header := struct {{ {U64} id; {TIME} timestamp; }};
}};
""")
    for number, (name, fields) in enumerate(EVENTS.values()):
        members = "".join(f"{kind} _{field}; " for field, kind in fields.items())
        out.write(f'event {{ name = "{name}"; id = {number}; fields := struct {{ {members}}};\n')
        out.write(f'model.emf.uri = "lttctf:@{name.split(":")[0]}"; }};\n')

lost = {}
for line in sys.stdin:
    time, tid, event, *rest = line.split()
    if event == "lost":
        lost[tid] = lost.get(tid, 0) + 1
        continue
    values = dict(word.split("=") for word in rest)
    body = struct.pack("<QQ", list(EVENTS).index(event), int(time))
    body += b"".join(encode(name, values.get(name)) for name in EVENTS[event][1])
    bits = 8 * (48 + len(body))
    with open(f"trace/stream-{tid}", "ab") as out:
        out.write(struct.pack("<6Q", int(time), int(time), bits, bits, lost.get(tid, 0), int(tid)))
        out.write(body)
