"""Usage: compare.py LTTCTF same TRACE...        lttctf decodes what babeltrace2 does
       compare.py LTTCTF random FIRST LAST    both decode random traces, before and after convert
"""
import json
import math
import os
import struct
import subprocess
import sys

import bt2
import random_trace
from bt2.native_bt import field_string_get_length


def label_of(field):
    # Where there is none, field.labels fails an assertion.
    return next((label for label, mapping in field.cls.items()
                 if any(part.lower <= int(field) <= part.upper for part in mapping.ranges)), None)


def value_of(field):
    """A field of babeltrace2's, in the shape that `print --json` has."""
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
        return {list(field.cls)[field.selected_option_index]: value_of(field.selected_option)}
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
    return [json.loads(line) for line in output.stdout.splitlines()]


def as_single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def same(expected, got):
    if isinstance(expected, dict):
        return list(expected) == list(got) and all(same(expected[key], got[key]) for key in got)
    if isinstance(expected, list):
        return len(expected) == len(got) and all(map(same, expected, got))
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


LTTCTF, mode, *arguments = sys.argv[1:]
if mode == "random":
    total = sum(check_random(seed) for seed in range(int(arguments[0]), int(arguments[1]) + 1))
else:
    # For a clock that is not 1 GHz, babeltrace2 goes through a double.
    slack = int(os.environ.get("SLACK_NS", 0))
    total = sum(compare(trace, babeltrace_events(trace), lttctf_events(trace), slack)
                for trace in arguments)
print(total)
