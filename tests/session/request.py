"""Usage: request.py SOCKET WORD... Sends the daemon one request, and prints the reply's words."""
import socket
import struct
import sys

body = b"".join(word.encode() + b"\0" for word in sys.argv[2:])
with socket.socket(socket.AF_UNIX) as daemon:
    daemon.connect(sys.argv[1])
    try:
        daemon.sendall(struct.pack("<I", len(body)) + body)
        reply = daemon.recv(1 << 16)
    except ConnectionError:
        reply = b""
print(reply[4:].replace(b"\0", b" ").decode() if reply else "no reply")
