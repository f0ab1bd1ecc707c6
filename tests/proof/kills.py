"""Rounds of SIGKILL and SIGSTOP at random moments, for programs, the daemon and commands."""
import glob
import os
import signal
import subprocess
import time

from emit_log import EITHER, require
from rounds import Command, closing_totals, ctl, living, main, send, wait_until

MODES = ["discard", "wait", "overwrite", "flight"]
KILLED = -signal.SIGKILL

# Longer than a waiting thread bears with a daemon that does nothing.
LONG_STOP_SECONDS = 2.2


def kill(round, role):
    for process in round.random.sample(victims := living(role), min(1, len(victims))):
        send(process.pid, signal.SIGKILL)
        round.figures[f"kills of {role}"] += 1


def stop(round, role):
    """Others may be killed meanwhile."""
    for process in round.random.sample(victims := living(role), min(1, len(victims))):
        send(process.pid, signal.SIGSTOP)
        round.figures[f"stops of {role}"] += 1
        round.pause(0.1)
        if round.random.random() < 0.01:
            time.sleep(LONG_STOP_SECONDS)
        if round.random.random() < 0.3:
            kill(round, round.random.choice(["emitters", "daemon"]))
        send(process.pid, signal.SIGCONT)


def disrupt(round):
    disruption, role = round.random.choice([(kill, "emitters")] * 2 + [(kill, "daemon")] * 4 +
                                           [(stop, "emitters"), (stop, "daemon"), (stop, "lttctf")])
    disruption(round, role)


def kill_all(round, role):
    while living(role):
        kill(round, role)


def kill_with_daemon(round, command):
    """Stopped first, so that it starts no new daemon, and the old one does not see it end."""
    command.send_signal(signal.SIGSTOP)
    wait_until(lambda: all(process.state == "T" for process in living("lttctf")
                           if process.pid == command.pid), "a command to stop")
    kill_all(round, "daemon")
    command.kill()
    round.figures["kills of lttctf"] += 1


def recover(round):
    """It may be struck too, and is then run again."""
    wait_until(lambda: not living("daemon"), "the daemon to end")
    if round.random.random() < 0.5:
        command = Command("recover")
        round.pause(0.02)
        if round.random.random() < 0.5:
            kill_with_daemon(round, command)
        else:
            kill(round, "daemon")
        messages = command.finish(0, 1, KILLED)
        wait_until(lambda: not living("daemon"), "the daemon to end")
        if command.returncode == 0:
            return
        require(command.returncode == KILLED or "nothing to recover" in messages, messages)
        if command.returncode != KILLED:
            return
    command = Command("recover")
    messages = command.finish(0, 1)
    require(command.returncode == 0 or "nothing to recover" in messages, messages)
    round.figures["recoveries"] += command.returncode == 0


def lose_record_and_daemon(round, record, mode):
    kill_with_daemon(round, record)
    round.pause(0.05)
    if round.random.random() < 0.3:
        round.emit_log.begin_phase(EITHER)
    elif mode == "wait":
        kill_all(round, "emitters")
    else:
        round.end_emitters()
    recover(round)


def lose_record(round, record, _):
    round.emit_log.begin_phase(EITHER)
    record.kill()
    round.figures["kills of lttctf"] += 1
    record.finish(0, 128 + signal.SIGKILL, KILLED)
    round.pause(0.01)
    if round.random.random() < 0.3:
        kill(round, "daemon")
    recover(round)


def spare_record(round, record, _):
    round.emit_log.close()
    for _ in range(round.random.randint(0, 3)):
        round.pause(0.03)
        disrupt(round)
    record.finish(0, 128 + signal.SIGKILL)


def recording(round):
    mode = round.random.choice(MODES)
    record = Command("record", "-o", "trace", "-e", "test:*", *round.buffer_options(mode),
                     *([] if mode == "flight" else round.rotation_options()), "--", *round.emitters)
    for _ in range(round.random.randint(0, 8)):
        round.pause(0.1)
        disrupt(round)
    if round.random.random() < 0.3:
        round.emit_log.close()
    round.pause(0.05)
    round.random.choice([spare_record, lose_record, lose_record_and_daemon])(round, record, mode)
    messages = record.finish(0, 128 + signal.SIGKILL, KILLED)
    round.end_emitters()
    found = round.audit("trace")
    if record.returncode != KILLED:
        said = closing_totals(messages)
        require(said == found, f"record says {said}, but the trace has {found}")
    # A record that is killed as it starts may leave an empty directory.
    left = glob.glob(os.environ["LTTCTF_RUNDIR"] + "/*/*")
    require(not left, f"left behind: {left}")


def audit_flight(round):
    """The last snapshot, or what recover stored, accounts for everything."""
    snapshots = sorted(glob.glob("trace/snapshot-*"))
    recovered = glob.glob("trace/emitters-*")
    for snapshot in snapshots if recovered else snapshots[:-1]:
        round.audit(snapshot, earlier=[])
    round.audit(*(recovered or snapshots[-1:]))


def session(round):
    mode = round.random.choice(MODES)
    is_flight = mode == "flight"
    ctl("create", "main", "-o", "trace", "-e", "test:*", *round.buffer_options(mode),
        *([] if is_flight else round.rotation_options()))
    ctl("start")
    emitters = subprocess.Popen(round.emitters)
    for _ in range(round.random.randint(1, 8)):
        round.pause(0.05)
        command = Command(*round.random.choice([["status"], ["enable", "other:*"]] +
                                               [["snapshot" if is_flight else "rotate"]] * 2))
        round.pause(0.03)
        disrupt(round)
        command.finish()
    if mode == "wait":
        ctl("status")
        wait_until(lambda: living("daemon") or not ctl("status"), "a daemon")
    round.end_emitters()
    require(emitters.wait() in (0, KILLED), "the emitters failed")

    said = None
    if round.random.random() < 0.3:
        kill_all(round, "daemon")
        recover(round)
    else:
        if is_flight:
            ctl("snapshot")
        command = Command("destroy")
        round.pause(0.02)
        kill(round, "daemon")
        said = closing_totals(command.finish())
    if is_flight:
        audit_flight(round)
    else:
        found = round.audit("trace")
        require(said in (None, found), f"destroy says {said}, but the trace has {found}")


def either(round):
    (session if round.seed % 2 else recording)(round)


if __name__ == "__main__":
    main({"either": either})
