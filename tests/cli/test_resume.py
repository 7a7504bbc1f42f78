"""Whatever ends a sweep or a search, its file holds whole rows and --resume measures only the rest."""

import json
import os
import resource
import signal
import subprocess
import time
from typing import Any

from layered import LayerTest, sweep_words

GROUPS = [str(count) for count in range(1, 41)]


def words(**options: Any) -> list[str]:
    return sweep_words(**{"groups": "1..40", "samples": 1, "full_array": "", **options})


class Resume(LayerTest):
    order: list[str] = []  # Of the points, which a sweep shuffles the same way each time.

    def setUp(self) -> None:
        super().setUp()
        if not self.order:
            self.layered(words(output="order.csv"))
            self.order.extend(row["workgroups"] for row in self.rows("order.csv"))
        self.csv = self.dir / "out.csv"

    def measured(self) -> list[str]:
        self.assertTrue(self.csv.read_bytes().endswith(b"\n"))
        return [row["workgroups"] for row in self.honest_rows()]

    def finished(self) -> bool:
        return json.loads((self.dir / "out.json").read_text())["finished"]

    def start_until_eleventh_point(self, fault: str, **options: Any) -> "subprocess.Popen[str]":
        return self.start_until_fault(words(**options), fault=fault, groups=self.order[10])

    def leave_unfinished(self) -> None:
        self.kill_paused(self.start_until_eleventh_point("pause"))

    def assert_resumes(self) -> None:
        before, kept = self.csv.read_bytes(), self.measured()
        self.assertTrue(0 < len(kept) < len(GROUPS), kept)
        self.assertFalse(self.finished())
        self.layered(words(resume=""))
        self.assertEqual({str(launch.groups) for launch in self.launches()}, set(GROUPS) - set(kept))
        self.assertTrue(self.csv.read_bytes().startswith(before))
        self.assertCountEqual(self.measured(), GROUPS)
        self.assertTrue(self.finished())

    def check_signal(self, sent: signal.Signals, exit_code: int) -> str:
        run = self.start_until_eleventh_point("pause")
        run.send_signal(sent)
        time.sleep(1)  # Nothing shows when the signal has been passed on to the measuring process.
        self.release()
        self.assertEqual(run.wait(300), exit_code)
        self.assertEqual(self.measured(), self.order[:10])
        self.assert_resumes()
        return run.stderr.read()

    def test_sigint(self) -> None:
        self.assertIn("--resume", self.check_signal(signal.SIGINT, 130))

    def test_sigterm(self) -> None:
        self.assertIn("--resume", self.check_signal(signal.SIGTERM, 143))

    def test_sigkill(self) -> None:
        self.leave_unfinished()
        self.assertEqual(self.measured(), self.order[:10])
        self.assert_resumes()

    def test_a_full_disk(self) -> None:
        # Once the kernels are built, so that the limit does not strike the compiler's own files.
        run = self.start_until_eleventh_point("pause")
        room = self.csv.stat().st_size * 2 + 37
        resource.prlimit(self.paused_process(), resource.RLIMIT_FSIZE, (room, room))
        self.release()
        self.assertEqual(run.wait(300), 2)
        self.assertRegex(run.stderr.read(), r"cannot write out\.(csv|json)")
        self.assert_resumes()

    def test_a_suspended_run_is_not_a_hung_one(self) -> None:
        run = self.start_until_eleventh_point("pause", timeout=4)
        # A terminal or a scheduler suspends every process of a job.
        for sent, seconds in ((signal.SIGSTOP, 4.5), (signal.SIGCONT, 0.5)):
            for process in (run.pid, self.paused_process()):
                os.kill(process, sent)
            time.sleep(seconds)
        self.release()
        self.assertEqual(run.wait(300), 0)

    def test_a_second_interrupt_ends_a_hung_run(self) -> None:
        run = self.start_until_eleventh_point("hang")
        for _ in range(300):
            if run.poll() is None:
                run.send_signal(signal.SIGINT)
                time.sleep(0.1)
        self.assertIn(run.poll(), (130, -signal.SIGINT))
        self.assert_resumes()

    def test_a_row_cut_short_is_measured_again(self) -> None:
        self.leave_unfinished()
        self.csv.write_bytes(self.csv.read_bytes()[:-40])
        self.layered(words(resume=""))
        self.assertCountEqual(self.measured(), GROUPS)

    def test_line_ends_that_an_editor_changed_are_no_obstacle(self) -> None:
        self.leave_unfinished()
        kept = self.honest_rows()
        for path in (self.csv, self.dir / "out.json"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        self.layered(words(resume=""))
        self.assertEqual(self.honest_rows()[:len(kept)], kept)
        self.assertCountEqual(self.measured(), GROUPS)
        self.assertTrue(self.finished())

    def test_two_runs_cannot_write_one_file(self) -> None:
        first = self.start_until_eleventh_point("pause")
        files = {path: path.read_bytes() for path in self.dir.glob("out.*")}
        for option in ("resume", "force"):
            self.assertIn("another run is writing", self.clsweep(*words(**{option: ""}), exit_code=2).stderr)
        self.assertEqual({path: path.read_bytes() for path in self.dir.glob("out.*")}, files)
        self.release()
        self.assertEqual(first.wait(300), 0)
        self.assertEqual(self.measured(), self.order)

    def test_another_device_or_other_options_are_refused(self) -> None:
        self.leave_unfinished()
        before = self.csv.read_bytes()
        self.assertIn("another device", self.layered(words(resume=""), exit_code=2, name="Other").stderr)
        for option, value in (("groups", "1..41"), ("size", "128KiB"), ("kernel", "sum"), ("full_array", None)):
            message = self.clsweep(*words(resume="", **{option: value}), exit_code=2).stderr
            self.assertIn("--" + option.replace("_", "-"), message)
        self.assertEqual(self.csv.read_bytes(), before)

    def test_a_finished_run_has_nothing_left(self) -> None:
        self.layered(words())
        before = self.csv.read_bytes()
        self.layered(words(resume=""))
        self.assertEqual((self.launches(), self.csv.read_bytes()), ([], before))


class ResumeSearch(LayerTest):
    def test_a_killed_search_keeps_its_rows_and_ends_with_its_winners(self) -> None:
        def tune(**options: Any) -> list[str]:
            return ["tune", *words(groups="1..12", hints="none", layout="auto", budget=60, **options)[1:]]

        # The points' order and their numbers of launches depend on the timings, so the pause waits for a row.
        self.kill_paused(self.start_until_fault(tune(), fault="pause", rows_in="out.csv"))
        kept = self.honest_rows()
        self.assertTrue(kept)
        self.assertFalse(json.loads((self.dir / "out.json").read_text())["finished"])

        self.layered(tune(resume=""))
        rows = self.honest_rows()
        self.assertEqual(rows[:len(kept)], kept)
        self.assertLess({row["workgroups"] for row in kept}, {row["workgroups"] for row in rows})
        for winner in ("fastest", "leanest"):
            self.assertEqual(sum(winner in row["flags"].split() for row in rows), 1)
        self.assertTrue(json.loads((self.dir / "out.json").read_text())["finished"])
