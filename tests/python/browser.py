"""A headless Chromium on local files, driven through its DevTools pipe, which needs no driver and no port."""

import base64
import itertools
import json
import os
import select
import shutil
import subprocess
from pathlib import Path

import pytest

PATIENCE = 60


class Browser:
    def __init__(self, folder):
        program = shutil.which("chromium") or shutil.which("google-chrome")
        if program is None:
            (pytest.fail if os.environ.get("ROWCOL_TEST_REQUIRE_BROWSER") else pytest.skip)(
                "there is no Chromium"
            )
        options = [
            "--headless",
            "--remote-debugging-pipe",
            "--no-sandbox",  # Containers have none to give.
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--no-proxy-server",
            f"--user-data-dir={folder}",
        ]
        # It reads from descriptor 3 and writes to 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread, self.numbers, self.session = b"", itertools.count(1), {}
        self.faults, self.is_loaded = [], False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the browser does not answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.is_loaded |= message.get("method") == "Page.loadEventFired"
        # The log has what the security policy refused, and the pictures that did not load.
        if message.get("method") in (
            "Runtime.exceptionThrown",
            "Log.entryAdded",
            "Page.javascriptDialogOpening",
        ):
            self.faults.append(message["params"])
        return message

    def call(self, method, **parameters):
        number = next(self.numbers)
        request = {"id": number, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != number:
            assert not self.faults
        assert "error" not in message
        return message["result"]

    def open(self, path, width=1100, height=900):
        """From here on, a script's error fails the next call."""
        self.faults.clear()
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.is_loaded = False
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.is_loaded:
            self.receive()
        assert not self.faults

    def evaluate(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result
        return result["result"].get("value")

    def each(self, selector, expression="element.textContent"):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(element => {expression})"
        )

    def point(self, selector, across, down):
        """Move the mouse to these shares of an element's width and height."""
        element = f"document.querySelector({json.dumps(selector)})"
        next_frame = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        self.evaluate(f"{element}.scrollIntoView({{block: 'center'}}); {next_frame}")
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        self.evaluate(next_frame)

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
