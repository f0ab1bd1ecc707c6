"""Usage: unwrap.py STREAM [KEY-FILE]

Writes the events of a stream's packets, undoing their options by doc/reference/format.md alone.
"""
import bz2
import gzip
import hashlib
import lzma
import struct
import subprocess
import sys
import zlib

# The header and context, up to the schemes, of a copy of a trace from scripted_trace.py.
SIZES_AT, SCHEMES_AT = 48, 88
DIGESTS = {
    0: lambda data: b"",
    1: lambda data: hashlib.md5(data).digest(),
    2: lambda data: hashlib.sha1(data).digest(),
    3: lambda data: zlib.crc32(data).to_bytes(4, "big"),
}
DECOMPRESSORS = {
    0: bytes, 1: bz2.decompress, 2: gzip.decompress, 3: lzma.decompress,
    4: lambda data: subprocess.run(["zstd", "-d"], input=data, stdout=subprocess.PIPE).stdout,
}


def decrypt(head, content):
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    with open(sys.argv[2], encoding="ascii") as file:
        return AESGCM(bytes.fromhex(file.read())).decrypt(content[:12], content[12:], head)


with open(sys.argv[1], "rb") as stream:
    rest = stream.read()
while rest:
    content_bits, packet_bits = struct.unpack_from("<QQ", rest, SIZES_AT)
    compression, encryption, checksum = rest[SCHEMES_AT:SCHEMES_AT + 3]
    digest_at = SCHEMES_AT + 3 + 8 * bool(compression or encryption)
    head_size = digest_at + len(DIGESTS[checksum](b""))
    content = rest[head_size:content_bits // 8]
    assert rest[digest_at:head_size] == DIGESTS[checksum](content)
    if encryption:
        content = decrypt(rest[:digest_at].ljust(head_size, b"\0"), content)
    sys.stdout.buffer.write(DECOMPRESSORS[compression](content))
    rest = rest[packet_bits // 8:]
