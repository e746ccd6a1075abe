"""Drives headless Chromium through a pipe. Set CONFORM_CHROMIUM if it is not on the PATH."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

CHROMIUM = os.environ.get("CONFORM_CHROMIUM") or shutil.which("chromium")

OFFLINE = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

PRELUDE = """const all = (selector) => [...document.querySelectorAll(selector)]
  .filter((each) => each.checkVisibility());"""


class Browser:
    """One tab."""

    def __init__(self, profile: Path) -> None:
        # Chromium reads commands from descriptor 3, and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        options = [*OFFLINE, f"--user-data-dir={profile}", "--remote-debugging-pipe"]
        self.process = subprocess.Popen(
            [*shell, str(CHROMIUM), *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread = b""
        self.events: list[str] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=60)

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "Chromium has gone"
            self.unread += more
        line, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(line)
        self.events.append(message.get("method", ""))
        return message

    def call(self, method: str, **parameters: object) -> Any:
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        assert "error" not in message, message
        return message["result"]

    def load(self, method: str, **parameters: object) -> None:
        self.events.clear()
        self.call(method, **parameters)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def open(self, address: str, width: int = 1200, dark: bool = False) -> None:
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=address)

    def __call__(self, expression: str) -> Any:
        """Its value. `all(selector)` is the list of the visible elements that match."""
        script = f"(() => {{ {PRELUDE} return {expression}; }})()"
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return self(f"all({json.dumps(selector)}).map((each) => each.textContent.trim())")

    def click(self, selector: str, index: int = 0) -> None:
        self(f"all({json.dumps(selector)})[{index}].click()")

    def press(self, key: str, code: int, text: str = "") -> None:
        for kind in ("keyDown", "keyUp"):
            event = {"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}
            self.call("Input.dispatchKeyEvent", **event)

    def search(self, text: str) -> None:
        self("all('#search')[0].focus(), all('#search')[0].select()")
        self.call("Input.insertText", text=text)

    def back(self) -> None:
        self("new Promise((done) => { onpopstate = () => done(); history.back(); })")
