"""Headless Chromium through chromedriver, and Firefox through Marionette, on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any, Optional

QUIET = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage"]


def installed() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


class Browser:
    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory()
        # Port 0 lets the system choose a free one, which the driver then announces.
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            assert self.driver.stdout
            started = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
            self.url = f"http://127.0.0.1:{next(match for match in started if match)[1]}/session"
            flags = [*QUIET, f"--user-data-dir={self.profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
            self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": {
                "goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
                "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"}}}})["sessionId"]
        except BaseException:
            self.stop_driver()
            raise

    def stop_driver(self) -> None:
        with self.driver:
            self.driver.terminate()
        self.profile.cleanup()

    def close(self) -> None:
        try:
            self.call("", None, "DELETE")
        finally:
            self.stop_driver()

    def call(self, path: str, body: Optional[dict[str, Any]], method: str = "POST") -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        with self.opener.open(request, timeout=300) as response:
            return json.load(response)["value"]

    def open(self, page: Path, width: int = 1200) -> None:
        self.call("/url", {"url": "about:blank"})
        self.console()
        self.requests()
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1,
                      mobile=width < 500)
        self.call("/url", {"url": page.as_uri()})

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self.call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def point_at(self, element: str, click: bool = False) -> None:
        """Moves the mouse to the middle of the element that the JavaScript expression gives."""
        self.evaluate(f"({element}).scrollIntoView({{block: 'center', inline: 'center'}})")
        # The scroll event comes with the next frame, and would hide a tip that the mouse had already raised.
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        actions = [{"type": "pointerMove", "origin": self.evaluate(element), "x": 0, "y": 0}]
        actions += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp") if click]
        self.call("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})

    def console(self) -> list[str]:
        """The messages since the last call."""
        return [entry["message"] for entry in self.call("/se/log", {"type": "browser"})]

    def requests(self) -> list[str]:
        """The addresses asked for since the last call, other than Chromium's own pages and inline data."""
        events = [json.loads(entry["message"])["message"] for entry in self.call("/se/log", {"type": "performance"})]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if not url.startswith(("chrome:", "data:"))]


class Firefox:
    """Debian has no geckodriver, and the protocol beneath it is JSON behind its length."""

    PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
                   "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False}

    def __init__(self, profile: Path) -> None:
        profile.mkdir()
        lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in self.PREFERENCES.items()]
        (profile / "user.js").write_text("".join(lines))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            port = profile / "MarionetteActivePort"
            deadline = time.monotonic() + 300
            while not (port.exists() and port.read_text()):
                assert self.process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=300) as connection:
                self.stream = connection.makefile("rwb")
            self.receive()
            self.call("NewSession")
        except BaseException:
            with self.process:
                self.process.terminate()
            raise

    def close(self) -> None:
        with self.process, self.stream:
            self.process.terminate()

    def receive(self) -> Any:
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **parameters: Any) -> Any:
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result

    def open(self, page: Path, width: int) -> None:
        """In a frame, since a window cannot be as narrow as a phone."""
        frame = page.with_name(f"frame{width}.html")
        frame.write_text(f'<iframe src="{page.name}" width="{width}" height="700"></iframe>')
        self.call("Navigate", url=frame.as_uri())
        self.call("SwitchToFrame", id=0)

    def evaluate(self, expression: str) -> Any:
        return self.call("ExecuteScript", script=f"return {expression}", args=[])["value"]
