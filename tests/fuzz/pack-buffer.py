"""Writes a buffer file to standard output in the form that buffers.c reads."""
import errno
import os
import struct
import sys

PIECE = struct.Struct("Q120s")


def extents(fd):
    end = 0
    try:
        while True:
            start = os.lseek(fd, end, os.SEEK_DATA)
            end = os.lseek(fd, start, os.SEEK_HOLE)
            yield start, end
    except OSError as error:
        if error.errno != errno.ENXIO:
            raise


fd = os.open(sys.argv[1], os.O_RDONLY)
sys.stdout.buffer.write(struct.pack("Q", os.fstat(fd).st_size))
for start, end in extents(fd):
    for offset in range(start, end, 120):
        if any(piece := os.pread(fd, 120, offset)):
            sys.stdout.buffer.write(PIECE.pack(offset, piece))
