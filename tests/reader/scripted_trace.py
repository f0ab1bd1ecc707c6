"""Usage: scripted_trace.py DIR [NAME=VALUE]... <SCRIPT

Writes a trace whose every time and count is known. The pairs go into env, and `offset_s` into the
clock. Each line of the script is one of:

    packet FILE TID [seq=N] [discarded=N]      starts a packet
    NANOSECONDS NAME [FIELD=VALUE]...          an event; a value is an integer, a real or a string
"""
import os
import shlex
import struct
import sys

METADATA = """/* CTF 1.8 */
typealias integer {{ size = 64; }} := u64;
typealias integer {{ size = 64; signed = true; }} := s64;
typealias floating_point {{ exp_dig = 11; mant_dig = 53; }} := real;
trace {{
    major = 1; minor = 8; byte_order = le; uuid = "{uuid}";
    packet.header := struct {{
        integer {{ size = 32; }} magic; integer {{ size = 8; }} uuid[16]; u64 stream_instance_id;
    }};
}};
env {{ {env} }};
clock {{ name = tick; freq = 1000000000; offset_s = {offset}; absolute = true; }};
typealias integer {{ size = 64; map = clock.tick.value; }} := time;
stream {{
    packet.context := struct {{
        time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;
        u64 packet_seq_num; u64 events_discarded; s64 tid;
    }};
    event.header := struct {{ integer {{ size = 8; }} id; time timestamp; }};
}};
"""
HEAD = struct.Struct("<I16s8Q")


def encode(text):
    for kind, convert, code in ("s64", lambda t: int(t, 0), "<q"), ("real", float, "<d"):
        try:
            return kind, struct.pack(code, convert(text))
        except ValueError:
            pass
    return "string", text.encode("latin-1").decode("unicode_escape").encode("latin-1") + b"\0"


def pairs(words):
    return dict(word.split("=", 1) for word in words)


def read_script(classes):
    packets = []
    for line in sys.stdin:
        first, name, *rest = shlex.split(line) if "'" in line else line.split()
        if first == "packet":
            packets.append({"file": name, "tid": rest[0], "events": []} | pairs(rest[1:]))
            continue
        fields = {field: encode(text) for field, text in pairs(rest).items()}
        declared = " ".join(f"{kind} _{field};" for field, (kind, _) in fields.items())
        header = struct.pack("<BQ", classes.setdefault((name, declared), len(classes)), int(first))
        packets[-1]["events"].append((int(first), header + b"".join(b for _, b in fields.values())))
    return packets


def write_packets(directory, uuid, packets):
    files = {}
    for packet in packets:
        state = files.setdefault(packet["file"], {"id": len(files), "seq": -1, "discarded": 0})
        state["seq"] = int(packet.get("seq", state["seq"] + 1))
        state["discarded"] = int(packet.get("discarded", state["discarded"]))
        events = packet["events"]
        body = b"".join(data for _, data in events)
        bits = (HEAD.size + len(body)) * 8
        head = HEAD.pack(0xC1FC1FC1, uuid, state["id"], events[0][0], events[-1][0], bits, bits,
                         state["seq"], state["discarded"], int(packet["tid"]))
        with open(f"{directory}/{packet['file']}", "ab") as file:
            file.write(head + body)


def main(directory, *settings):
    env, classes = pairs(settings), {}
    uuid = bytes.fromhex(env.pop("uuid")) if "uuid" in env else os.urandom(16)
    os.makedirs(directory)
    write_packets(directory, uuid, read_script(classes))
    text = METADATA.format(
        uuid="-".join(uuid[a:b].hex() for a, b in ((0, 4), (4, 6), (6, 8), (8, 10), (10, 16))),
        offset=env.pop("offset_s", 0),
        env=" ".join(f"{name} = {value};" if value.isdigit() else f'{name} = "{value}";'
                     for name, value in env.items()))
    for (name, declared), number in classes.items():
        text += f'event {{ name = "{name}"; id = {number}; fields := struct {{ {declared} }}; }};\n'
    with open(f"{directory}/metadata", "w", encoding="utf-8") as file:
        file.write(text)


main(*sys.argv[1:])
