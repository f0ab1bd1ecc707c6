"""Usage: emit_log.py EMIT-LOG TRACE

Holds babeltrace2's reading of a trace against what the programs wrote in their log (emit-log.h).
Prints how many events were stored, lost and overwritten.
"""
import collections
import json
import mmap
import os
import re
import struct
import subprocess
import sys

LTTCTF = os.environ["BUILD"] + "/lttctf"

HEAD = struct.Struct("III")
SERIES = struct.Struct("iiIII")
SIZE = HEAD.size + 65536 * SERIES.size
GROUPS_AT_ONCE = 64

# What is to become of the events of a phase.
RECORDED, EITHER, NOT_RECORDED = range(3)

EVENT = re.compile(r':\((\d+)\) test:\w+: .*\{ id = (\d+), serial = (\d+), '
                   r'(?:text = "(x*)", )?check = (\d+) \}$', re.M)
DISCARDED = re.compile(r'discarded (\d+) events? .* within stream "[^"]*-(\d+)[.\d]*/[^/"]*"')
TRACE_NAME = re.compile(r"-(\d+)[.\d]*$")

Series = collections.namedtuple("Series", "pid host_pid phase begun completed")
Totals = collections.namedtuple("Totals", "events lost overwritten")


class Violation(Exception):
    """A promise was not kept."""


def require(condition, complaint):
    if not condition:
        raise Violation(complaint)


def read_with_babeltrace(paths):
    reading = subprocess.run(["babeltrace2", "--no-delta", *paths], capture_output=True, text=True)
    require(reading.returncode == 0, f"babeltrace2 refuses {paths}: {reading.stderr[-1500:]}")
    return reading.stdout, reading.stderr


def read_in_batches(paths, groups):
    """babeltrace2's time grows with the square of the number of traces."""
    if len(groups) <= GROUPS_AT_ONCE:
        return read_with_babeltrace(paths)
    batches = (read_with_babeltrace(sum(groups[first:first + GROUPS_AT_ONCE], []))
               for first in range(0, len(groups), GROUPS_AT_ONCE))
    return map("".join, zip(*batches))


def checked(paths):
    check = subprocess.run([LTTCTF, "check", "--json", *paths], capture_output=True, text=True)
    require(check.returncode == 0, f"lttctf check refuses {paths}: {check.stdout}{check.stderr}")
    found = json.loads(check.stdout)
    return Totals(found["events"], found["lost"], found["overwritten"])


def traces_in(paths):
    return [folder for path in paths for folder, _, files in os.walk(path) if "metadata" in files]


def stored_serials(text, all_series):
    """Each event must be whole, in its own process's trace, and after its predecessor."""
    stored = collections.defaultdict(list)
    events = EVENT.findall(text)
    require(len(events) == text.count(" test:"), "an event is garbled")
    for event in events:
        pid, number, serial = map(int, event[:3])
        check = ((number * 31 + len(event[3])) * 65599 + serial * 7) % 2**32
        serials = stored[number]
        if int(event[4]) != check or all_series[number].pid != pid:
            raise Violation(f"{event} is torn, or in the wrong trace")
        if serials and serial <= serials[-1]:
            raise Violation(f"{event} of {all_series[number]} comes after serial {serials[-1]}")
        serials.append(serial)
    return stored


class EmitLog:
    def __init__(self, path, expectation=RECORDED):
        with open(path, "ab+") as file:
            file.truncate(SIZE)
            self.memory = mmap.mmap(file.fileno(), SIZE)
        self.words = memoryview(self.memory).cast("I")
        self.expectations = [expectation]

    def begin_phase(self, expectation):
        self.expectations.append(expectation)
        self.words[0] = len(self.expectations) - 1

    def close(self):
        self.words[1] = 1

    def series(self):
        end = HEAD.size + self.words[2] * SERIES.size
        return [Series(*row) for row in SERIES.iter_unpack(self.memory[HEAD.size:end])]

    def bounds(self, stored, all_series, earlier):
        """For each buffer file, the fewest and the most events that may be counted as missing."""
        fewest, most = collections.Counter(), collections.Counter()
        for number, series in enumerate(all_series):
            serials = stored.get(number, [])
            expectation = self.expectations[series.phase]
            allowed = range(series.completed if expectation == NOT_RECORDED else 0, series.begun)
            require(not serials or (serials[0] in allowed and serials[-1] in allowed),
                    f"{series} should not have all of {serials[:1]} to {serials[-1:]} stored")
            most[series.host_pid] += len(allowed) - len(serials)
            if expectation == RECORDED and number < len(earlier):
                owed = earlier[number].completed
                fewest[series.host_pid] += owed - sum(serial < owed for serial in serials)
        return fewest, most

    def audit(self, *paths, earlier=None, later=None):
        """For a snapshot, `earlier` and `later` are what series() gave before and after it."""
        all_series = later or self.series()
        hosts = {series.pid: series.host_pid for series in all_series}
        traces = collections.defaultdict(list)
        for trace in traces_in(paths):
            traces[hosts.get(int(TRACE_NAME.search(trace)[1]))].append(trace)
        text, warnings = read_in_batches(paths, list(traces.values())) if traces else ("", "")
        totals = checked(paths) if traces else Totals(0, 0, 0)
        require("may have discarded" not in warnings, f"a loss has no count: {warnings[:1000]}")

        counted = collections.Counter()
        for count, pid in DISCARDED.findall(warnings):
            counted[hosts.get(int(pid))] += int(count)
        require((text.count("\n"), counted.total()) == totals[:2],
                f"babeltrace2 finds {text.count(chr(10))} and {counted.total()}, and we {totals}")
        for host in traces if totals.overwritten else ():
            counted[host] += checked(traces[host]).overwritten

        fewest, most = self.bounds(stored_serials(text, all_series), all_series,
                                   all_series if earlier is None else earlier)
        for host in most | counted:
            require(fewest[host] <= counted[host] <= most[host],
                    f"{paths}: pid {host} lacks from {fewest[host]} to {most[host]} events, "
                    f"but {counted[host]} are counted")
        return totals


if __name__ == "__main__":
    try:
        print(*EmitLog(sys.argv[1]).audit(sys.argv[2]))
    except Violation as violation:
        sys.exit(str(violation))
