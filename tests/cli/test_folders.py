"""The reading commands take the folder that `profile` or `capture` wrote, in place of its files."""

import json
import shutil

from harness import ROOT, CommandTest

SAMPLES = ROOT / "tests/samples"


class Folders(CommandTest):
    def test_a_programs_folder_stands_for_its_kernels_and_not_for_their_search(self) -> None:
        folder = SAMPLES / "capture-1"
        for options in ([], ["--json"]):
            self.assertEqual(self.clsweep("analyze", folder, *options).stdout,
                             self.clsweep("analyze", folder / "kernels.csv", *options).stdout)
        self.clsweep("plot", f"{folder}/", "-o", "kernels.svg")
        self.assertIn("scale", (self.dir / "kernels.svg").read_text())

    def test_a_folder_with_an_account_opens_whole(self) -> None:
        folder = SAMPLES / "account-1"
        result = self.clsweep("analyze", folder, "--json")
        self.assertEqual(result.stderr, "")
        found = json.loads(result.stdout)
        self.assertAlmostEqual(sum(found["account"].values()), 4.550846, places=4)
        self.assertEqual([(one["kind"], one["saves_seconds"], one["function"]) for one in found["advice"]],
                         [("round_trip", 1.693176, "main")])
        self.assertNotIn("warning", self.clsweep("plot", folder, "--kind", "timeline", "-o", "time.svg").stderr)
        self.assertIn("Queue 1", (self.dir / "time.svg").read_text())

    def test_a_devices_folder_stands_for_its_sweep(self) -> None:
        (self.dir / "node").mkdir()
        shutil.copy(SAMPLES / "sweep-1.csv", self.dir / "node/sweep.csv")
        for command, count in (("analyze", 1), ("recommend", 1), ("fleet", 1), ("compare", 2)):
            of_folder = self.clsweep(command, *["node"] * count, exit_code=None)
            of_file = self.clsweep(command, *["node/sweep.csv"] * count, exit_code=of_folder.returncode)
            self.assertNotEqual(of_folder.stdout, "", of_folder.stderr)
            self.assertEqual(of_folder.stdout, of_file.stdout)

    def test_a_folder_with_no_results_says_what_it_lacks(self) -> None:
        (self.dir / "empty").mkdir()
        self.assertIn("empty is a folder with no sweep.csv or kernels.csv",
                      self.clsweep("analyze", "empty", exit_code=2).stderr)
