"""Usage: compare.py LTTCTF same TRACE...        lttctf decodes what babeltrace2 does
       compare.py LTTCTF random FIRST LAST    both decode random traces, before and after convert
       compare.py LTTCTF random2 FIRST LAST   the same for CTF 2, and for both ways between versions
The last works without babeltrace2 2.1 too, and names on standard error the traces that it read.
"""
import json
import math
import os
import re
import struct
import subprocess
import sys

import random_ctf2
import random_trace

try:
    import bt2
    from bt2.native_bt import field_string_get_length
    READS_CTF2 = not bt2.__version__.startswith("2.0")
except ImportError:
    READS_CTF2 = False


def label_of(field):
    # Where there is none, field.labels fails an assertion.
    return next((label for label, mapping in field.cls.items()
                 if any(part.lower <= int(field) <= part.upper for part in mapping.ranges)), None)


def value_of(field):
    """A field of babeltrace2's, in the shape that `print --json` has."""
    if isinstance(field, bt2._BoolFieldConst):
        return bool(field)
    if isinstance(field, bt2._OptionFieldConst):
        return value_of(field.field) if field.has_field else None
    if isinstance(field, bt2._BitArrayFieldConst):
        if not len(field.cls):
            return field.value_as_integer
        return {"value": field.value_as_integer, "flags": list(field.active_flag_labels)}
    if READS_CTF2 and isinstance(field, bt2._BlobFieldConst):
        is_text = "lttctf" in field.cls.user_attributes
        return bytes(field.data).decode(errors="replace") if is_text else list(field.data)
    if isinstance(field, bt2._EnumerationFieldConst):
        return {"value": int(field), "label": label_of(field)}
    if isinstance(field, bt2._IntegerFieldConst):
        return int(field)
    if isinstance(field, bt2._RealFieldConst):
        return float(field)
    if isinstance(field, bt2._StringFieldConst):
        # For an empty string, babeltrace2 2.0 gives what the field held in an earlier event.
        return str(field) if field_string_get_length(field._ptr) else ""
    if isinstance(field, bt2._VariantFieldConst):
        option = list(field.cls)[field.selected_option_index]
        name = option if isinstance(option, str) else field.cls[option].name
        return {name: value_of(field.selected_option)}
    if isinstance(field, bt2._ArrayFieldConst):
        return [value_of(element) for element in field]
    return {name: value_of(member) for name, member in (field or {}).items()}


def babeltrace_events(trace):
    for message in bt2.TraceCollectionMessageIterator(trace):
        if isinstance(message, bt2._EventMessageConst):
            event = message.event
            has_clock = event.stream.cls.default_clock_class is not None
            context = value_of(event.packet.context_field if event.packet else None)
            context |= value_of(event.common_context_field) | value_of(event.specific_context_field)
            yield {"time_ns": message.default_clock_snapshot.ns_from_origin if has_clock else 0,
                   "name": event.name, "fields": value_of(event.payload_field), "context": context}


def lttctf_events(trace):
    output = subprocess.run([LTTCTF, "print", "--json", trace], check=True, stdout=subprocess.PIPE)
    events = [json.loads(line) for line in output.stdout.splitlines()]
    for event in events:
        event["fields"].pop("data_hex", None)
    return events


def as_single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def same(expected, got):
    if isinstance(expected, dict):
        return list(expected) == list(got) and all(same(expected[key], got[key]) for key in got)
    if isinstance(expected, list):
        return len(expected) == len(got) and all(map(same, expected, got))
    if isinstance(expected, bool) != isinstance(got, bool):
        return False
    if isinstance(expected, float):
        # lttctf shows a float with no more digits than it has.
        return (float(got) == expected or math.isnan(expected) and math.isnan(float(got)) or
                abs(float(got)) < 3.5e38 and as_single(float(got)) == expected)
    return expected == got


def same_context(expected, event):
    """lttctf gives some of the context places of their own."""
    got = {name: event.get(name.removeprefix("v")) for name in
           ("pid", "vpid", "tid", "vtid", "procname", "hostname")} | event.get("context", {})
    return all(same(value, got[name]) for name, value in expected.get("context", {}).items())


def compare(what, expected, got, slack_ns=0):
    # Readers may order the events of one instant differently.
    def in_order(events):
        return sorted(events, key=lambda event: (event["time_ns"], event["name"]))

    expected, got = list(expected), list(got)
    if [event["time_ns"] for event in got] != sorted(event["time_ns"] for event in got):
        sys.exit(f"{what}: the events are out of order")
    if len(expected) != len(got):
        sys.exit(f"{what}: expected {len(expected)} events but got {len(got)}")
    for one, other in zip(in_order(expected), in_order(got)):
        if (abs(one["time_ns"] - other["time_ns"]) > slack_ns or one["name"] != other["name"] or
                not same(one["fields"], other["fields"]) or not same_context(one, other)):
            sys.exit(f"{what}:\nexpected {one}\nbut got  {other}")
    return len(got)


def check_random(seed):
    goes_beyond = seed % 4 == 0
    trace, converted = f"random-{seed}", f"converted-{seed}"
    events = random_trace.make(seed, trace, goes_beyond)
    options = [["--header=type2"], ["--merge"], ["--packetized", "--checksum=crc32"]][seed % 3]
    subprocess.run([LTTCTF, "convert", trace, "-o", converted, *options], check=True,
                   stderr=subprocess.DEVNULL)
    for path in trace, converted:
        compare(f"lttctf on {path}", events, lttctf_events(path))
        if not goes_beyond:
            compare(f"babeltrace2 on {path}", events, babeltrace_events(os.path.abspath(path)))
    return len(events)


def convert(trace, name, *options):
    subprocess.run([LTTCTF, "convert", trace, "-o", f"{trace}-{name}", *options], check=True,
                   stderr=subprocess.DEVNULL)
    return os.path.abspath(f"{trace}-{name}")


def leaves(value):
    """What CTF 1.8 keeps: the values in order, without names, labels or a type for booleans."""
    if isinstance(value, dict) and list(value) in (["value", "label"], ["value", "flags"]):
        return [value["value"]]
    if isinstance(value, (dict, list)):
        return [leaf for item in (value.values() if isinstance(value, dict) else value)
                for leaf in leaves(item)]
    return [] if value is None else [int(value) if isinstance(value, bool) else value]


def plain(events):
    return [event | {"fields": leaves(event["fields"]), "context": {}} for event in events]


def suits_babeltrace(trace):
    """It takes no path as a tag in TSDL. In CTF 2 it can crash if an option has options itself."""
    with open(f"{trace}/metadata") as file:
        text = file.read()

    def check(cls):
        inner = cls.get("field-class")
        if "name" not in cls or "selector-field-ranges" in cls:
            nested.append(isinstance(inner, dict) and inner["type"] in ("variant", "optional"))
        return cls
    nested = []
    for fragment in text.split("\x1e")[1:]:
        json.loads(fragment, object_hook=check)
    return not any(nested) and not re.search(r"<\w+\.", text)


def check_random2(seed):
    goes_beyond = seed % 4 == 0
    trace, old = os.path.abspath(f"ctf2-{seed}"), f"random-{seed}"
    events = random_ctf2.make(seed, trace, goes_beyond)
    options = [["--header=type2"], ["--merge"], []][seed % 3]
    copy, older = convert(trace, "2", "--ctf=2", *options), convert(trace, "1.8")
    old_events = random_trace.make(seed, old, goes_beyond)
    newer = convert(old, "2", "--ctf=2", *options)
    for path, expected, shape in ((trace, events, list), (copy, events, list),
                                  (older, events, plain), (newer, old_events, list)):
        compare(f"lttctf on {path}", shape(expected), shape(lttctf_events(path)))
        if READS_CTF2 and not goes_beyond and suits_babeltrace(path):
            compare(f"babeltrace2 on {path}", shape(expected), shape(babeltrace_events(path)))
            print(path, file=sys.stderr)
    compare(f"{old}, to CTF 2 and back", old_events, lttctf_events(convert(newer, "1.8")))
    return len(events) + len(old_events)


LTTCTF, mode, *arguments = sys.argv[1:]
if mode in ("random", "random2"):
    check = check_random if mode == "random" else check_random2
    total = sum(check(seed) for seed in range(int(arguments[0]), int(arguments[1]) + 1))
else:
    # For a clock that is not 1 GHz, babeltrace2 goes through a double.
    slack = int(os.environ.get("SLACK_NS", 0))
    total = sum(compare(trace, babeltrace_events(trace), lttctf_events(trace), slack)
                for trace in arguments)
print(total)
