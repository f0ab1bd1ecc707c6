"""Usage: press-tab.py bash|zsh COMPLETION-DIRECTORY LINE...

Types each line into the interactive shell, on a terminal, presses Tab, and prints what the line
has become. A caret marks where the cursor is, if not at the end.
"""
import os
import pty
import select
import shlex
import sys
import time

shell, directory, *lines = sys.argv[1:]
directory = shlex.quote(directory)
# Ctrl-T adds the line to ./completed, and empties it.
SETUP = {
    "bash": f"""source {directory}/lttctf.bash
        bind -x '"\\C-t": printf "%s\\n" "$READLINE_LINE" >>completed; READLINE_LINE='""",
    "zsh": f"""fpath=({directory} $fpath); autoload compinit; compinit -u -D; unsetopt auto_list
        keep() {{ print -r -- $BUFFER >>completed; BUFFER= }}
        zle -N keep; bindkey -e; bindkey '^T' keep""",
}
OPTIONS = {"bash": ["--norc", "--noprofile"], "zsh": ["-f"]}
BACK, KEEP = "\x02", "\x14"


def completed():
    with open("completed") as file:
        return file.read().splitlines()


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        if time.monotonic() > deadline:
            sys.exit(f"{shell} did not answer; it showed {bytes(screen[-2000:])}")
        if select.select([terminal], [], [], 0.01)[0]:
            screen.extend(os.read(terminal, 65536))


with open("setup", "w") as file:
    file.write(SETUP[shell] + "\nPS1='ready> '\n")
open("completed", "w").close()
screen = bytearray()
pid, terminal = pty.fork()
if not pid:
    os.environ.update(TERM="xterm", INPUTRC="/dev/null", HISTFILE="/dev/null")
    os.execvp(shell, [shell, *OPTIONS[shell], "-i"])
os.write(terminal, b"source ./setup\n")
for count, line in enumerate(lines):
    # Keys that come before the prompt meet a terminal that is not yet raw.
    wait_until(lambda: b"ready> " in screen)
    before, _, after = line.partition("^")
    screen.clear()
    os.write(terminal, (before + after + BACK * len(after) + "\t" + KEEP).encode())
    wait_until(lambda: len(completed()) > count)
    screen.clear()
    os.write(terminal, b"\n")
# A shell that is hung up just after a write may flush the same line again.
print("\n".join(completed()))
os.close(terminal)
os.waitpid(pid, 0)
