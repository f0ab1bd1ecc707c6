"""What a seeded round of accounting.py or kills.py needs: a place, commands and the emitters."""
import collections
import ctypes
import glob
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

from emit_log import EmitLog, Violation, LTTCTF, Totals, require

EMITTERS = os.environ["BUILD"] + "/tests/proof/emitters"
PR_SET_CHILD_SUBREAPER = 36
TIMEOUT_SECONDS = 100
PROCESS_TREE_DEPTH = 5

Process = collections.namedtuple("Process", "pid role state")


def descendants(parent=None):
    """Orphans and daemons are among them, since we are their reaper."""
    for listing in glob.glob(f"/proc/{parent or os.getpid()}/task/*/children"):
        for pid in read_if_there(listing).split():
            stat = re.match(r"\d+ \((.*)\) (.) \d+ \d+ (\d+)", read_if_there(f"/proc/{pid}/stat"))
            if stat:
                # A daemon has a session of its own even before it has its name.
                role = stat[1] if int(stat[3]) == os.getsid(0) else "daemon"
                yield Process(int(pid), role, stat[2])
                yield from descendants(pid)


def read_if_there(path):
    try:
        with open(path) as file:
            return file.read()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def is_alive(process):
    """A zombie whose other threads have yet to end still holds its files."""
    return process.state not in "ZX" or len(glob.glob(f"/proc/{process.pid}/task/*")) > 1


def living(*roles):
    """A walk misses the children of a process that ends meanwhile, so none is believed at once."""
    for _ in range(PROCESS_TREE_DEPTH):
        if found := [process for process in descendants()
                     if (not roles or process.role in roles) and is_alive(process)]:
            break
    return found


def send(pid, signal_number):
    try:
        os.kill(pid, signal_number)
    except ProcessLookupError:
        pass


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        require(time.monotonic() < deadline, f"waited in vain for {what}")
        time.sleep(0.002)


def closing_totals(messages):
    """What the last line of `record` or `destroy` says."""
    line = messages.splitlines()[-1].replace(",", "")
    counts = (re.search(rf"(\d+) {word}", line) for word in ("event", "lost", "overwritten"))
    return Totals(*(int(count[1]) if count else 0 for count in counts))


class Command(subprocess.Popen):
    """A run of lttctf. Its messages go to a file, which no descendant can hold open."""

    def __init__(self, *arguments):
        self.path = f"messages-{len(glob.glob('messages-*'))}-{arguments[0]}"
        with open(self.path, "w") as messages:
            super().__init__([LTTCTF, *arguments], stdout=subprocess.DEVNULL, stderr=messages)

    def finish(self, *statuses):
        wait_until(lambda: self.poll() is not None, self.args)
        messages = read_if_there(self.path)
        require(self.returncode in (statuses or (0,)),
                f"{self.args[1:]} gave {self.returncode}: {messages}")
        return messages


def ctl(*arguments):
    return Command(*arguments).finish()


class Round:
    def __init__(self, seed, figures):
        self.seed = seed
        self.random = random.Random(seed)
        self.figures = figures
        self.emit_log = EmitLog("emit-log")
        self.emitters = [EMITTERS, "emit-log", str(seed), str(self.random.randint(2, 5))]

    def pause(self, longest):
        """Short pauses are as likely as long ones."""
        time.sleep(longest * 200 ** -self.random.random())

    def buffer_options(self, mode):
        return ["--buffer-size", self.random.choice(["4K", "4K", "16K"]),
                "--clock", self.random.choice(["cycles", "cycles", "monotonic"]),
                *(["--flight"] if mode == "flight" else ["--on-full", mode])]

    def rotation_options(self):
        return self.random.choice([[], [], ["--rotate-size", "64K"]])

    def end_emitters(self):
        self.emit_log.close()
        wait_until(lambda: not living("emitters"), "the programs to end")

    def audit(self, *paths, **moments):
        totals = self.emit_log.audit(*paths, **moments)
        self.figures.update(totals._asdict())
        return totals


def clear_up():
    while processes := living():
        for process in processes:
            send(process.pid, signal.SIGKILL)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


def run_round(scenario, seed, figures, rundir):
    """A round that fails leaves its folder."""
    os.environ["LTTCTF_RUNDIR"] = f"{rundir}/{seed}"
    os.mkdir(f"round-{seed}")
    os.chdir(f"round-{seed}")
    try:
        scenario(Round(seed, figures))
        shutil.rmtree(os.getcwd())
        figures["rounds"] += 1
    except Violation as violation:
        print(f"seed {seed}: {violation}", file=sys.stderr)
        figures["failures"] += 1
    finally:
        clear_up()
        os.chdir("..")
        shutil.rmtree(os.environ["LTTCTF_RUNDIR"], ignore_errors=True)


def main(scenarios):
    """Takes SCENARIO FIRST-SEED ROUNDS, and prints the sums of what happened."""
    name, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    rundir = os.environ["LTTCTF_RUNDIR"]
    figures = collections.Counter()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for seed in range(first, first + count):
        run_round(scenarios[name], seed, figures, rundir)
    print(", ".join(f"{count} {what}" for what, count in sorted(figures.items())))
    sys.exit(figures["failures"] > 0)
