"""Usage: frames.py FOLDER NAME... Writes a stream with a small trace for each pair."""
import struct
import sys
import zlib

METADATA, PACKET = 1, 2


def frame(serial, kind, trace, body):
    head = b"\x89LTTCTF\x01" + struct.pack("<IIQQQI", kind, len(body), serial, trace, 0, 0)
    head += struct.pack(">II", zlib.crc32(body), 0)
    return head + struct.pack(">I", zlib.crc32(head)) + body


for trace, (folder, name) in enumerate(zip(sys.argv[1::2], sys.argv[2::2])):
    metadata = f"{folder}\0{name}\0/* CTF 1.8 */".encode()
    sys.stdout.buffer.write(frame(2 * trace, METADATA, trace, metadata))
    sys.stdout.buffer.write(frame(2 * trace + 1, PACKET, trace, b"packet"))
