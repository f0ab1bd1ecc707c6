"""Usage: stalled-scraper.py URL. Leaves half a request, and many answers unread."""
import signal
import socket
import sys
from urllib.parse import urlsplit

url = urlsplit(sys.argv[1])
silent = socket.create_connection((url.hostname, url.port))
silent.sendall(b"GET /met")
deaf = socket.socket()
deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
deaf.connect((url.hostname, url.port))
deaf.sendall(b"GET /metrics HTTP/1.1\r\nHost: test\r\n\r\n" * 200)
print("stalled", flush=True)
signal.pause()
