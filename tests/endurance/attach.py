"""Usage: attach.py LTTCTF COUNT NAME

Attaches COUNT times to the program NAME while a client checks its answers, and kills lttctf at a
random moment in half of them. Prints a line of figures, or fails. ./loops must exist.
"""
import collections
import contextlib
import ctypes
import glob
import http.client
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time

HANG_SECONDS = 60
PR_SET_CHILD_SUBREAPER = 36
PYTHON_SERVER = """
import http.server, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200); self.end_headers(); self.wfile.write(self.path.encode())
    def log_message(self, *_): pass
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
NODE_SERVER = """
require("http").createServer((request, response) =>
    require("fs").stat(".", () => response.end(request.url))).listen(+process.argv[1], "127.0.0.1")
"""
NGINX_SETTINGS = """
daemon off; worker_processes 2; pid nginx.pid; error_log stderr warn; events {{}}
http {{
    access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
    uwsgi_temp_path t; scgi_temp_path t; server {{ listen 127.0.0.1:{}; return 200 $uri; }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def children(pid):
    with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{pid}/children") as file:
        return [int(child) for child in file.read().split()]
    return []


def expect(got, wanted):
    if got != wanted:
        raise AssertionError(f"expected {wanted!r} but got {got!r}")


class Program:
    """Anything that it writes to its standard error is a fault.

    Only the first attach to a process loads the shim, so it is started again often.
    """
    stop_signal = signal.SIGTERM
    attaches_per_start = 8
    options = {}

    def __init__(self, name):
        self.name = name
        self.port = free_port()
        self.errors = tempfile.TemporaryFile()
        self.process = subprocess.Popen(self.command(), stdin=subprocess.DEVNULL, text=True,
                                        stdout=subprocess.PIPE, stderr=self.errors, **self.options)

    def await_start(self):
        for _ in range(HANG_SECONDS * 100):
            with contextlib.suppress(ConnectionError):
                return socket.create_connection(("127.0.0.1", self.port)).close()
            time.sleep(0.01)

    def check(self, serial):
        client = http.client.HTTPConnection("127.0.0.1", self.port, timeout=HANG_SECONDS)
        client.request("GET", f"/{serial}")
        expect(client.getresponse().read().decode(), f"/{serial}")
        client.close()

    def stop(self):
        expect(self.process.poll(), None)
        self.process.send_signal(self.stop_signal)
        assert self.process.wait(HANG_SECONDS) in (0, -self.stop_signal), self.process.returncode
        self.errors.seek(0)
        expect(self.errors.read(), b"")


class Python(Program):
    def command(self):
        return ["/usr/bin/python3", "-c", PYTHON_SERVER, str(self.port)]


class Node(Program):
    def command(self):
        return ["node", "-e", NODE_SERVER, str(self.port)]


class Nginx(Program):
    def command(self):
        with open("nginx.conf", "w") as file:
            file.write(NGINX_SETTINGS.format(self.port))
        return ["nginx", "-e", "stderr", "-p", os.getcwd(), "-c", "nginx.conf"]


class Redis(Program):
    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def await_start(self):
        super().await_start()
        connection = socket.create_connection(("127.0.0.1", self.port), HANG_SECONDS)
        self.client = connection.makefile("rw")

    def check(self, serial):
        print("INCR n", file=self.client, flush=True)
        expect(self.client.readline(), f":{serial}\n")


class Postgres(Program):
    stop_signal = signal.SIGINT
    attaches_per_start = 20  # It is slow to start, and each start has eight processes.
    options = {"cwd": "/"} | ({"user": 65534, "group": 65534} if os.geteuid() == 0 else {})
    data = None

    def command(self):
        if not Postgres.data:
            Postgres.data = tempfile.TemporaryDirectory(prefix="lttctf-postgres-", dir="/dev/shm")
            os.chown(self.data.name, self.options.get("user", -1), -1)
            subprocess.run(["initdb", "--no-sync", "-U", "test", "-A", "trust", self.data.name],
                           stdout=subprocess.DEVNULL, check=True, **self.options)
        return ["postgres", "-D", self.data.name, "-k", self.data.name, "-h", "",
                "-c", "log_min_messages=panic", "-c", "shared_buffers=1MB"]

    def await_start(self):
        self.psql = ["psql", "-XqtA", "-h", self.data.name, "-U", "test", "postgres"]
        for _ in range(HANG_SECONDS * 10):
            if subprocess.run(self.psql + ["-c", "drop table if exists t; create table t (n int)"],
                              stderr=subprocess.DEVNULL).returncode == 0:
                break
            time.sleep(0.1)
        # The master ends this connection if any of its processes crashes.
        self.client = subprocess.Popen(self.psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       text=True)

    def check(self, serial):
        print(f"insert into t values ({serial}); select sum(n) from t;", file=self.client.stdin,
              flush=True)
        expect(self.client.stdout.readline(), f"{serial * (serial + 1) // 2}\n")
        if serial % 50 == 0:
            expect(subprocess.check_output(self.psql + ["-c", "select max(n) from t"], text=True),
                   f"{serial}\n")

    def stop(self):
        self.client.communicate()
        super().stop()


class Loops(Program):
    """It uses every processor for as long as an attach lasts, so it must not make that longer."""
    def command(self):
        return ["nice", "./loops", self.name]

    def await_start(self):
        expect(self.process.stdout.readline(), "ready\n")

    def check(self, serial):
        self.process.send_signal(signal.SIGUSR1)
        expect(self.process.stdout.readline(), "alive\n")


PROGRAMS = {"redis": Redis, "nginx": Nginx, "postgres": Postgres, "python3": Python, "node": Node,
            "malloc": Loops, "dlopen": Loops, "signals": Loops}


class Client(threading.Thread):
    def __init__(self, program):
        super().__init__(daemon=True)
        self.program = program
        self.answers = 0
        self.is_over = False
        self.is_awaited = threading.Event()

    def run(self):
        while not self.is_over:
            self.program.check(self.answers + 1)
            self.answers += 1
            self.is_awaited.wait(random.random() * 0.01)

    def await_answer(self):
        wanted = self.answers + 2
        deadline = time.monotonic() + HANG_SECONDS
        self.is_awaited.set()
        while self.answers < wanted:
            assert self.is_alive(), "a wrong answer, or none"
            assert time.monotonic() < deadline, "it hangs"
            time.sleep(0.001)
        self.is_awaited.clear()


def kill_at_random(command, seconds):
    """Half of these wait for the child that calls ptrace, and half of those kill it too."""
    attachers = []
    if random.random() < 0.5:
        time.sleep(random.random() * seconds)
    else:
        while not attachers and command.poll() is None:
            for child in children(command.pid):
                with contextlib.suppress(OSError), open(f"/proc/{child}/comm") as file:
                    if file.read() == "lttctf-attach\n":
                        attachers.append(os.pidfd_open(child))
            time.sleep(0.0002)
        time.sleep(random.random() * 0.005)
    command.kill()
    for attacher in attachers:
        with contextlib.suppress(ProcessLookupError):
            if random.random() < 0.5:
                signal.pidfd_send_signal(attacher, signal.SIGKILL)
        os.close(attacher)


def has_late_shim(trace):
    for path in glob.glob(f"{trace}/**/metadata", recursive=True):
        with open(path) as file:
            if 'origin = "attach"' in file.read():
                return True
    return False


def attach(lttctf, pid, is_killed, seconds):
    with tempfile.TemporaryDirectory(dir=".", ignore_cleanup_errors=True) as folder, \
            tempfile.TemporaryFile("w+") as messages:
        events = random.choice([["-e", "@files,@net"], ["-e", "libc:*", "--stacks"]])
        command = subprocess.Popen([lttctf, "record", "-p", str(pid), "--despite-seccomp", *events,
                                    "--duration", "5ms", "-o", f"{folder}/trace"], stderr=messages)
        if is_killed:
            kill_at_random(command, seconds)
        command.wait(HANG_SECONDS)
        messages.seek(0)
        text = messages.read()
        if is_killed:
            return "killed"
        if "no thread that can safely" in text:
            print(text, file=sys.stderr)
            return "without a safe moment"
        assert command.returncode == 0 and has_late_shim(f"{folder}/trace"), text
        subprocess.run([lttctf, "check", f"{folder}/trace"], check=True, stdout=subprocess.DEVNULL)
        return "recorded"


def processor_seconds():
    """It waits for the daemons of the commands that were killed, so a hang of theirs shows too."""
    signal.alarm(HANG_SECONDS)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    signal.alarm(0)
    return sum(os.times()[:4])


def main(lttctf, count, name):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    per_start = PROGRAMS[name].attaches_per_start
    outcomes = collections.Counter()
    answers, seconds = 0, 0.1
    for first in range(0, count, per_start):
        program = PROGRAMS[name](name)
        try:
            program.await_start()
            client = Client(program)
            client.start()
            client.await_answer()
            kills = random.sample([True, False] * (per_start // 2), per_start)
            for is_killed in kills[:count - first]:
                begin = time.monotonic()
                outcomes[attach(lttctf, program.process.pid, is_killed, seconds)] += 1
                seconds = seconds if is_killed else time.monotonic() - begin
                client.await_answer()
            client.is_over = True
            client.join(HANG_SECONDS)
            answers += client.answers
            program.stop()
            spent = processor_seconds()
        finally:
            if program.process.poll() is None:
                for pid in children(program.process.pid) + [program.process.pid]:
                    os.kill(pid, signal.SIGKILL)
    print(f"{name}:", *(f"{n} {outcome}," for outcome, n in sorted(outcomes.items())),
          f"{answers} right answers, {1000 * spent / count:.0f} ms of processor time for each")
    assert outcomes["without a safe moment"] <= count // 20


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
