"""Runs the executable over the test layer of tests/layer, whose source files list its settings."""

import signal
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple, Optional

from harness import BUILD, CLSWEEP, Argument, CommandTest, environment

LAYER_FOLDER = BUILD / "tests" / "layer"

# One variant on small arrays. Tests share it, so that PoCL compiles it once.
SMALL = {"kernel": "add", "width": "4", "unroll": "1", "size": "256KiB", "groups": "1,2,3", "group_size": "16",
         "samples": "5"}


class Launch(NamedTuple):
    kernel: str
    groups: int
    group_size: int
    first: int
    elements: int


def sweep_words(output: str = "out.csv", **options: Optional[Argument]) -> list[str]:
    """A small sweep, changed by `options`. None leaves an option to its default; "" gives a switch."""
    words = ["sweep", "-o", output]
    for name, value in {**SMALL, **options}.items():
        if value is not None:
            words += ["--" + name.replace("_", "-")] + ([str(value)] if value != "" else [])
    return words


def is_running(process: int) -> bool:
    """An orphan stays a zombie where nothing reaps it, but it holds its files until its last thread has ended."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
    except OSError:
        return False
    return not ("State:\tZ" in status and "Threads:\t1\n" in status)


class LayerTest(CommandTest):
    def layer(self, **settings: Argument) -> dict[str, str]:
        """The environment for a run with these settings: fault="drop" is LAYER_FAULT, nvml_mig=1 is NVML_MIG."""
        log = self.dir / "layer.log"
        log.unlink(missing_ok=True)
        named = {(name if name.startswith("nvml_") else "layer_" + name).upper(): str(value)
                 for name, value in settings.items()}
        return {"OPENCL_LAYERS": str(LAYER_FOLDER / "libtest_layer.so"), "LD_LIBRARY_PATH": str(LAYER_FOLDER),
                "LAYER_LOG": str(log), "CLSWEEP_SYSFS": str(self.dir / "sys"), **named}

    def logged(self, kind: str) -> list[str]:
        """What follows `kind` on each of the last run's log lines that start with it."""
        log = self.dir / "layer.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [line[len(kind):].strip() for line in lines if line.startswith(kind)]

    def launches(self) -> list[Launch]:
        return [Launch(kernel, *map(int, numbers)) for kernel, *numbers in map(str.split, self.logged("launch"))]

    def layered(self, words: list[str], exit_code: Optional[int] = 0,
                **settings: Any) -> "subprocess.CompletedProcess[str]":
        result = self.clsweep(*words, exit_code=exit_code, env=self.layer(**settings))
        self.assertTrue(self.logged("loaded"), "the OpenCL loader ignored the layer")
        if "fault" in settings:
            self.assertTrue(self.logged("fault"), "the fault never struck")
        return result

    def start_until_fault(self, words: list[str], **settings: Any) -> "subprocess.Popen[str]":
        """Starts a command, and returns when the fault has struck. A pause lasts until `release`."""
        (self.dir / "gate").touch()
        run = subprocess.Popen([CLSWEEP, *map(str, words)], cwd=self.dir, text=True, stdout=subprocess.DEVNULL,
                               stderr=subprocess.PIPE, env=environment(self.layer(pause=self.dir / "gate", **settings)))
        self.addCleanup(run.communicate)
        self.addCleanup(run.kill)
        while not self.logged("fault"):
            self.assertIsNone(run.poll(), "the command ended before the fault")
            time.sleep(0.01)
        return run

    def release(self) -> None:
        (self.dir / "gate").unlink()

    def paused_process(self) -> int:
        """The one that measures, which is a child of the one that was started."""
        return int(self.logged("process")[0])

    def kill_paused(self, run: "subprocess.Popen[str]") -> None:
        """Sends SIGKILL to the process that was started, and waits until the paused one has gone with it."""
        run.kill()
        self.assertEqual(run.wait(300), -signal.SIGKILL)
        for _ in range(6000):
            if not is_running(self.paused_process()):
                return
            time.sleep(0.01)
        self.release()
        self.fail("the measuring process outlived its parent")

    def until_hung(self, words: list[str], **settings: Any) -> tuple["subprocess.CompletedProcess[str]", int]:
        """Runs a command into a launch that hangs, and gives the --timeout that it had."""
        # A heavily loaded host can exceed a short time-out elsewhere too.
        for timeout in (2, 10, 60):
            result = self.clsweep(*words, "--timeout", timeout, "--force", exit_code=3,
                                  env=self.layer(fault="hang", **settings))
            rows = self.rows("out.csv") if (self.dir / "out.csv").exists() else []
            if self.logged("fault") and [row["status"] for row in rows].count("failed") <= 1:
                return result, timeout
        self.fail("the fault never struck, or other points failed too")

    def column(self, name: str, by: str = "workgroups") -> dict[str, set[str]]:
        """The values in one column of out.csv, for each value in another."""
        found: dict[str, set[str]] = {}
        for row in self.honest_rows():
            found.setdefault(row[by], set()).add(row[name])
        return found

    def honest_rows(self, name: str = "out.csv") -> list[dict[str, str]]:
        """The file's rows, each of which must be whole and have either a figure or a reason."""
        rows = self.rows(name)
        for row in rows:
            self.assertNotIn(None, [*row, *row.values()], row)
            if row["status"] == "ok":
                implied = int(row["bytes_per_launch"]) / float(row["seconds_per_launch"]) / 1e9
                self.assertAlmostEqual(float(row["bandwidth_gbps"]) / implied, 1, delta=0.01, msg=row)
                # Beyond the caches of any CPU that will run these small launches.
                self.assertLess(implied, 5000, row)
            else:
                self.assertEqual(row["bandwidth_gbps"] + row["bandwidth_low_gbps"] + row["bandwidth_high_gbps"], "")
                self.assertTrue(row["note"], row)
        return rows

    def assert_all_ok(self, count: int) -> None:
        self.assertEqual([(row["status"], row["note"]) for row in self.honest_rows()], [("ok", "")] * count)
