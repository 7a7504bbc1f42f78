"""Headless Chromium, driven through chromedriver on loopback with the standard library alone."""

import json
import os
import re
import shutil
import subprocess
import tempfile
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
        self.call("/goog/cdp/execute", {"cmd": "Emulation.setDeviceMetricsOverride", "params": {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}})
        self.call("/url", {"url": page.as_uri()})

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def point_at(self, element: str, click: bool = False) -> None:
        """Moves the mouse to the middle of the element that the JavaScript expression gives."""
        self.evaluate(f"({element}).scrollIntoView({{block: 'center', inline: 'center'}})")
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
