"""Usage: browser.py PAGE STEP...

Opens a page in headless Chromium and takes steps: `hover:X,Y`, `double:X,Y`, `wheel:X,Y` (with
Ctrl) and `drag:X,Y,X2` in the timeline's pixels, `shot:FILE`, or JavaScript, whose value is
printed. An exception, a dialog, or a request for anything else ends it with a failure.
"""
import base64
import json
import os
import pathlib
import subprocess
import sys
import tempfile

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe", "--window-size=1280,1400"]
CTRL = 2


class Browser:
    def __init__(self, profile, url):
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={profile}"]
        # Chromium reads its commands on descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.url, self.pending, self.session = url, b"", {}

    def open(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Runtime", "Network", "Page":
            self.call(f"{domain}.enable")
        self.call("Page.navigate", url=self.url)
        while self.evaluate("location.protocol + document.readyState") != "file:complete":
            pass

    def receive(self):
        while b"\0" not in self.pending:
            self.pending += self.process.stdout.read1() or sys.exit("Chromium has ended")
        message, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(message)
        method = message.get("method")
        if method in ("Runtime.exceptionThrown", "Page.javascriptDialogOpening") or (
                method == "Network.requestWillBeSent"
                and message["params"]["request"]["url"] != self.url):
            sys.exit(str(message)[:2000])
        return message

    def call(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        return message.get("result", {})

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            sys.exit(str(answer))
        return answer.get("result", {}).get("value")

    def point(self, action, x, y, to=0):
        corner = self.evaluate("element('timeline').getBoundingClientRect().toJSON()")

        def mouse(kind, at=x, **more):
            self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=corner["x"] + at,
                      y=corner["y"] + y, **more)

        mouse("Moved")
        if action == "wheel":
            mouse("Wheel", deltaX=0, deltaY=-250, modifiers=CTRL)
        elif action != "hover":
            clicks = {"button": "left", "clickCount": 2 if action == "double" else 1}
            mouse("Pressed", **clicks)
            mouse("Moved", to or x, button="left")
            mouse("Released", to or x, **clicks)
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def take(self, step):
        action, _, argument = step.partition(":")
        if action == "shot":
            picture = self.call("Page.captureScreenshot")["data"]
            pathlib.Path(argument).write_bytes(base64.b64decode(picture))
        elif action in ("hover", "double", "wheel", "drag"):
            self.point(action, *map(int, argument.split(",")))
        elif (value := self.evaluate(step)) is not None:
            print(value)


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile, pathlib.Path(sys.argv[1]).resolve().as_uri())
        try:
            browser.open()
            for step in sys.argv[2:]:
                browser.take(step)
        finally:
            browser.process.stdin.close()
            browser.process.wait()


main()
