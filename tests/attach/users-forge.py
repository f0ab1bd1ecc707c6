"""Usage: users-forge.py KIND SOURCE TARGET [PID]. Makes a changed copy of a buffer file."""
import os
import struct
import sys

kind, source, target = sys.argv[1:4]
PID, RING_TABLE, JOURNAL, RING_COUNT, JOURNAL_BYTES = 16, 104, 136, 168, 184
RING_SIZE, COMMITTED, MOST_RINGS = 256, 64, 32768

old = os.open(source, os.O_RDONLY)
draft = os.path.join(os.path.dirname(target), ".forged")
new = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
os.ftruncate(new, os.fstat(old).st_size)
position = 0
while True:
    try:
        position = os.lseek(old, position, os.SEEK_DATA)
    except OSError:
        break
    data = os.pread(old, os.lseek(old, position, os.SEEK_HOLE) - position, position)
    if kind == "pid":
        data = data.replace(os.pread(old, 4, PID), struct.pack("<i", int(sys.argv[4])))
    position += os.pwrite(new, data, position)


def number_at(offset):
    return struct.unpack("<Q", os.pread(new, 8, offset))[0]


if kind == "journal":  # a petabyte of holes
    os.ftruncate(new, 1 << 50)
    os.pwrite(new, struct.pack("<QQ", 1 << 40, 1 << 49), JOURNAL)
    os.pwrite(new, struct.pack("<Q", 1 << 49), JOURNAL_BYTES)
elif kind == "rings":  # a quarter of a terabyte, in rings that all lie in one place
    ring = bytearray(os.pread(new, RING_SIZE, number_at(RING_TABLE)))
    ring[COMMITTED:COMMITTED + 8] = struct.pack("<Q", 8 << 20)
    os.pwrite(new, bytes(ring) * MOST_RINGS, number_at(RING_TABLE))
    os.pwrite(new, struct.pack("<I", MOST_RINGS), RING_COUNT)
os.close(new)
os.rename(draft, target)
