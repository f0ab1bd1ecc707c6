"""Usage: file-bytes.py trace JSON | strace LOG...

Prints the bytes read from and written to each file, by a trace or strace -y.
"""
import collections
import json
import os
import re
import sys

READS = ("read", "pread", "pread64", "readv", "preadv", "preadv2")
WRITES = ("write", "pwrite", "pwrite64", "writev", "pwritev", "pwritev2")
OPENS = ("open", "openat", "creat", "fopen", "freopen", "opendir",
         "mkstemp", "mkostemp", "mkstemps", "mkostemps")
# What the loader, libc's internals and the tracer touch, and what is no file.
LEFT_OUT = re.compile(r"^(?!/)|\.so(\.\d+)*$|^/(dev|proc|sys)/|/locale"
                      r"|^/etc/(passwd|group|nsswitch\.conf)$|/zoneinfo/")

totals = collections.Counter()


def add(direction, path, count):
    if path and count > 0 and not LEFT_OUT.search(path):
        totals[path, direction] += count


def resolve(folder, name):
    return os.path.realpath(os.path.join(folder, name))


def follow_names(call, fields, paths):
    """Keeps `paths`, by descriptor or "cwd", in step with a call."""
    if call in OPENS:
        folder = paths.get(fields.get("dirfd"), paths["cwd"])
        name = fields.get("pathname", fields.get("name"))
        paths[fields.get("fd", fields["ret"])] = resolve(folder, name)
    elif call in ("dup", "dup2", "dup3"):
        paths[fields["ret"]] = paths.get(fields["oldfd"])
    elif call == "fcntl" and fields["cmd"] in (0, 1030):
        paths[fields["ret"]] = paths.get(fields["fd"])
    elif call in ("close", "fclose", "closedir"):
        paths.pop(fields["fd"], None)
    elif call == "chdir":
        paths["cwd"] = resolve(paths["cwd"], fields["path"])


def count_call(call, fields, paths):
    if call in READS:
        add("read", paths.get(fields["fd"]), fields["ret"])
    elif call in WRITES:
        add("written", paths.get(fields["fd"]), fields["ret"])
    elif call == "copy_file_range":
        add("read", paths.get(fields["fd_in"]), fields["ret"])
        add("written", paths.get(fields["fd_out"]), fields["ret"])


def read_trace(lines):
    processes, begun, ignored = {}, collections.defaultdict(list), set()
    for event in map(json.loads, lines):
        pid, fields = event["pid"], event["fields"]
        call = event["name"].split(":")[1]
        if call == "process":
            if pid not in processes:
                processes[pid] = dict(processes.get(fields["ppid"], {}))
            processes[pid]["cwd"] = fields["cwd"]
            ignored.discard(pid)
            if fields["executable"].endswith("/strace"):
                ignored.add(pid)
        elif call.endswith("_begin"):
            begun[event["tid"]].append(fields)
        elif pid not in ignored:
            if call.endswith("_end"):
                call = call[:-len("_end")]
                fields = {**begun[event["tid"]].pop(), **fields}
            if fields.get("errno") == 0:
                follow_names(call, fields, processes[pid])
                count_call(call, fields, processes[pid])


def read_strace(lines):
    for line in lines:
        found = re.match(r"(\w+)\((.*)\) += (\d+)$", line)
        if not found:
            continue
        call, count = found[1], int(found[3])
        paths = re.findall(r"\d+<(.*?)>", found[2])
        if call in READS or call == "copy_file_range":
            add("read", paths[0], count)
        if call in WRITES or call == "copy_file_range":
            add("written", paths[-1], count)


for name in sys.argv[2:]:
    with open(name, encoding="utf-8") as file:
        (read_trace if sys.argv[1] == "trace" else read_strace)(file)
for (path, direction), count in sorted(totals.items()):
    print(path, direction, count)
