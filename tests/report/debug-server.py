"""Serves the current folder on loopback as a debuginfod server would, and prints its port."""

import http.server
import os
import time


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if os.path.exists("slow") and os.path.exists(self.translate_path(self.path)):
            time.sleep(2.5)
        if os.path.exists("broken"):
            self.send_error(503)
        else:
            super().do_GET()


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
