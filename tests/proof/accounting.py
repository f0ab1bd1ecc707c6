"""Rounds in which nothing is killed, but commands keep changing what is done with the emitters."""
import shutil
import subprocess

from emit_log import EITHER, NOT_RECORDED, RECORDED, require
from rounds import closing_totals, ctl, main

MODES = ["discard", "wait", "overwrite"]
COMMANDS_IN_A_ROUND = 16


def begin(round, name, mode, *options):
    ctl("create", name, "-o", name, "-e", "test:*", *round.buffer_options(mode), *options)
    ctl("start")


def finish(round, name):
    said = closing_totals(ctl("destroy", name))
    found = round.audit(name)
    require(said == found, f"destroy says {said}, but the trace has {found}")


def alongside_emitters(round, act):
    emitters = subprocess.Popen(round.emitters)
    for _ in range(COMMANDS_IN_A_ROUND):
        round.pause(0.03)
        act()
    round.end_emitters()
    require(emitters.wait() == 0, "the emitters failed")


def rules(round):
    """Two sessions take every event throughout, so their accounts have no slack at all."""
    def act():
        for command in round.random.choice([
            ["rotate -s first"],
            ["rotate -s second"],
            ["enable -s first other:*"],
            ["disable -s first other:*"],
            ["enable -s second test:* --filter serial>=0"],
            ["enable -s second test:*"],
            ["enable -s first test:text --sample 1/3"],
            ["create third --flight -o third -e test:number --buffer-size 4K", "start", "destroy"],
        ]):
            ctl(*command.split())
        shutil.rmtree("third", ignore_errors=True)

    begin(round, "first", MODES[round.seed % 3], *round.rotation_options())
    begin(round, "second", round.random.choice(MODES), "--context", "cpu")
    alongside_emitters(round, act)
    finish(round, "first")
    finish(round, "second")


def switches(round):
    """An event is owed from the return of one command to the start of the next."""
    def change(command, expectation):
        round.emit_log.begin_phase(EITHER)
        ctl(*command.split())
        round.emit_log.begin_phase(expectation)

    def act():
        off, on = round.random.choice([("stop", "start"), ("disable test:*", "enable test:*"),
                                       ("untrack --name emitters", "track --all")])
        change(off, NOT_RECORDED)
        round.pause(0.01)
        change(on, RECORDED)

    begin(round, "trace", MODES[round.seed % 3], *round.rotation_options())
    alongside_emitters(round, act)
    finish(round, "trace")


def snapshots(round):
    """Each accounts for all that was emitted before it was asked for."""
    taken = []

    def act():
        earlier = round.emit_log.series()
        ctl("snapshot", "-o", f"snapshot-{len(taken)}")
        taken.append((earlier, round.emit_log.series()))

    begin(round, "trace", "flight")
    alongside_emitters(round, act)
    for number in round.random.sample(range(len(taken)), 4):
        round.audit(f"snapshot-{number}", earlier=taken[number][0], later=taken[number][1])
    ctl("snapshot", "-o", "last")
    round.audit("last")


if __name__ == "__main__":
    main({"rules": rules, "switches": switches, "snapshots": snapshots})
