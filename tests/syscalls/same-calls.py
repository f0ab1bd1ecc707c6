"""Compares each thread's calls in `strace -ff -i -e raw=futex` with those in `print --json`.

Usage: same-calls.py JSON STRACE-FILE...; both watched one run. Prints how many calls agree.
The tracer's own calls are known by their address, which is that of the call that announces it.
"""
import collections
import json
import re
import sys

SIGN = re.compile(r"futex\(.*, 0x6c747466\)")
LINE = re.compile(r"\[(\w+)\] (\w+)\(")


def calls_of(path, own_addresses):
    calls = []
    is_loading = False
    interrupted = None
    for line in open(path, errors="replace"):
        match = LINE.match(line)
        if not match or match[1] in own_addresses:
            is_loading &= not SIGN.search(line)
            continue
        # The kernel makes an interrupted call again by itself, unless that ends with EINTR.
        is_repeat = interrupted and match[2] in (interrupted, "restart_syscall")
        if not is_loading and not is_repeat:
            calls.append(match[2])
        if "= ? ERESTART" in line:
            interrupted = interrupted if is_repeat else match[2]
        elif is_repeat or (match[2] == "rt_sigreturn" and "EINTR" in line):
            interrupted = None
        is_loading |= match[2] == "execve" and line.rstrip().endswith("= 0")
    return calls


def main():
    recorded = collections.defaultdict(list)
    for line in open(sys.argv[1]):
        event = json.loads(line)
        match = re.fullmatch(r"syscall:(\w+)_begin", event.get("name", ""))
        if match:
            recorded[event["tid"]].append(match[1])
    paths = sys.argv[2:]
    own_addresses = {
        LINE.match(line)[1]
        for path in paths
        for line in open(path, errors="replace")
        if SIGN.search(line)
    }
    total = 0
    for path in paths:
        expected = calls_of(path, own_addresses)
        actual = recorded[int(path.rsplit(".", 1)[1])]
        # strace starts to watch its child just before the exec.
        if re.match(r"\[\w+\] execve\(", open(path, errors="replace").readline()):
            actual = actual[actual.index("execve"):]
        if actual != expected:
            at = next((i for i, (a, b) in enumerate(zip(actual, expected)) if a != b),
                      min(len(actual), len(expected)))
            sys.exit(f"{path}: at call {at}, strace has {expected[at:at + 5]}, "
                     f"and the trace {actual[at:at + 5]}")
        total += len(expected)
    print(total)


main()
