"""OpenCL calls of each measuring command fail in turn: no crash, no hang and no false figure.

Every call of a sweep is tried, except under a sanitizer. The other commands make thousands between them, so
of each function a few calls are tried, spread over the run; CLSWEEP_TEST_EVERY_CALL=1 tries them all.
"""

import json
import os
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import is_sanitized
from layered import LayerTest, sweep_words

TINY = {"groups": 2, "samples": 1, "size": "16KiB"}
WORK = {"clBuildProgram", "clCreateBuffer", "clSetKernelArg", "clEnqueueNDRangeKernel"}
NEEDED = ("clBuildProgram", "clCreateBuffer", "clSetKernelArg")
# All commands find their devices by the same code, which the sweep's turn covers.
DISCOVERY = ("clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo")
slow = unittest.skipIf(is_sanitized() and not os.environ.get("CLSWEEP_TEST_EVERY_CALL"),
                       "failing the calls of tune, profile and offload takes minutes under a sanitizer")


def spread(calls, most):
    """At most `most` calls of each function, from the middles of equal parts of the run."""
    by_function = {}
    for function, call in calls:
        by_function.setdefault(function, []).append((function, call))
    return [own[(2 * part + 1) * len(own) // (2 * parts)] for function, own in by_function.items()
            if function not in DISCOVERY for parts in [min(most, len(own))] for part in range(parts)]


class FailingCalls(LayerTest):
    def in_turn(self, words, check, most=None):
        """Calls `check` with each run's own folder and log, its result, and whether a call that it needs failed."""
        self.layered(words, call="list")
        calls = list(dict.fromkeys(tuple(line.split()) for line in self.logged("call")))
        self.assertLessEqual(WORK, {function for function, _ in calls})
        if most and not os.environ.get("CLSWEEP_TEST_EVERY_CALL"):
            calls = spread(calls, most)

        def fail(call):
            run = LayerTest()
            run.setUp()
            self.addCleanup(run.doCleanups)
            return run, run.layered(words, exit_code=None, call=call)

        with ThreadPoolExecutor(2) as pool:
            outcomes = list(pool.map(fail, (call for _, call in calls)))
        self.assertTrue(any(run.logged("fault") for run, _ in outcomes), "no call failed")
        for (function, call), (run, result) in zip(calls, outcomes):
            with self.subTest(function=function, call=call):
                self.assertIn(result.returncode, (0, 3), result.stdout + result.stderr)
                check(run, result, bool(run.logged("fault")) and function in NEEDED)

    def launched_rows(self, run, name="out.csv"):
        """The file's rows, none of which may have a figure for a kernel that never ran."""
        rows = run.honest_rows(name) if (run.dir / name).exists() else []
        self.assertLessEqual({row["kernel"] for row in rows if row["status"] == "ok"},
                             {launch.kernel for launch in run.launches()})
        return rows

    def test_sweep(self):
        def check(run, result, needed):
            rows = self.launched_rows(run)
            if result.returncode == 0:
                self.assertEqual(len(rows), 2)
            if needed:
                self.assertLess([row["status"] for row in rows].count("ok"), 2, "a call failed unnoticed")

        self.in_turn(sweep_words(kernel="add,sum", **TINY), check, most=12 if is_sanitized() else None)

    @slow
    def test_profile_reports_on_whatever_rows_there_are(self):
        def check(run, result, needed):
            rows = self.launched_rows(run, "p/sweep.csv")
            self.assertFalse(needed and [row["status"] for row in rows] == ["ok"], "a call failed unnoticed")
            if rows or result.returncode == 0:
                self.assertIn("</html>", (run.dir / "p" / "report.html").read_text())

        self.in_turn(["profile", *sweep_words("p", **TINY)[1:]], check, most=1)

    @slow
    def test_tune(self):
        def check(run, result, needed):
            winners = [row for row in self.launched_rows(run) if "fastest" in row["flags"].split()]
            self.assertLessEqual({row["status"] for row in winners}, {"ok"})
            if result.returncode == 0:
                self.assertEqual((len(winners), (run.dir / "best.cl").exists()), (1, True))

        options = {**TINY, "groups": "1,2", "hints": "none", "layout": "auto", "budget": 20, "emit": "best.cl"}
        self.in_turn(["tune", *sweep_words(**options)[1:]], check, most=8)

    def test_memory(self):
        def check(run, result, needed):
            rows = run.rows("m.csv") if (run.dir / "m.csv").exists() else []
            for row in rows:
                self.assertEqual({bool(row["latency_ns"]), bool(row["bandwidth_gbps"])}, {row["status"] == "ok"}, row)
            if result.returncode == 0:
                self.assertEqual(len(rows), 1)
            self.assertFalse(needed and [row["status"] for row in rows] == ["ok"], "a call failed unnoticed")

        self.in_turn(["memory", "--max-size", "4KiB", "-o", "m.csv"], check, most=10)

    @slow
    def test_offload(self):
        def check(run, result, needed):
            for study in json.loads(result.stdout or "{}").get("workloads", []):
                self.assertEqual(bool(study.get("ways")), study["status"] == "ok", study)
                self.assertTrue(study["status"] == "ok" or study["note"], study)
                self.assertEqual(study["status"] == "failed", result.returncode == 3, study)
            self.assertTrue(result.stdout or result.returncode == 3)

        self.in_turn(["offload", "--workload", "jacobi", "--elements", 64, "--repeats", 1, "--measure-to", 64,
                      "--predict-only", "--json"], check, most=2)

    @slow
    def test_one_job_of_offload(self):
        def check(run, result, needed):
            self.assertFalse(needed and result.returncode == 0, "a call failed unnoticed")
            self.assertEqual(json.loads(result.stdout or "{}").get("status") == "ok", result.returncode == 0)

        for workload in ("add", "expsin", "rank1", "jacobi"):
            with self.subTest(workload):
                self.in_turn(["offload", "--run-only", "--workload", workload, "--elements", 64, "--repeats", 1],
                             check, most=4)

    def test_the_check_of_a_device(self):
        def check(run, result, needed):
            steps = [step["status"] for device in json.loads(result.stdout)["devices"] for step in device["check"]]
            self.assertEqual("failed" in steps or not steps, result.returncode == 3, steps)
            self.assertFalse(needed and set(steps) == {"ok"}, "a call failed unnoticed")

        self.in_turn(["devices", "--check", "--json"], check, most=6)
