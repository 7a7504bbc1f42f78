"""A file of very many short rows needs memory in proportion to its size."""

import os
import subprocess

from harness import CLSWEEP, CommandTest, environment, is_sanitized


class ManyRows(CommandTest):
    def peak_megabytes(self, *words):
        if is_sanitized():
            self.skipTest("a bound on memory says nothing under a sanitizer")
        # Line by line, because a child's peak starts at that of this process.
        with open(self.dir / "many.csv", "w") as file:
            file.write("work_items,bandwidth_gbps\n")
            file.writelines(f"{items},{min(items, 9)}\n" for items in range(1, 1_999_001))
        with open(self.dir / "said", "w") as said:
            run = subprocess.Popen([CLSWEEP, *words, "many.csv"], cwd=self.dir, env=environment(), stdout=said,
                                   stderr=said)
        _, status, usage = os.wait4(run.pid, 0)
        run.returncode = os.waitstatus_to_exitcode(status)
        self.assertEqual(run.returncode, 0, (self.dir / "said").read_text()[-2000:])
        return usage.ru_maxrss * 1024 / 1e6

    def test_analyze(self):
        self.assertLess(self.peak_megabytes("analyze"), 600)

    def test_report(self):
        self.assertLess(self.peak_megabytes("report", "-o", "many.html"), 600)
