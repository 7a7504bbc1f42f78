"""What sweep, profile and tune write, and what they refuse."""

import json
import os
import pty
import re
import statistics
import subprocess

from harness import CLSWEEP, environment
from layered import LayerTest, sweep_words

COLUMNS = """format timestamp host device device_id platform driver compute_units kernel type width unroll layout hints
    method array_bytes workgroups workgroup_size work_items bytes_per_launch seconds_per_launch samples bandwidth_gbps
    bandwidth_low_gbps bandwidth_high_gbps pin_gbps timer status flags note workgroup_shape launch yardstick_kernel
    yardstick_gbps group_units registers local_bytes finish timeout_seconds stride offset""".split()
SMALL = sweep_words()[3:]


class Sweep(LayerTest):
    def test_the_rows_agree_with_the_raw_samples_beside_them(self):
        self.clsweep(*sweep_words(anonymous=""))
        rows = self.honest_rows()
        self.assertEqual(list(rows[0]), COLUMNS)
        self.assertEqual({row["host"] for row in rows}, {""})
        record = json.loads((self.dir / "out.json").read_text())
        self.assertTrue(record["finished"])
        self.assertEqual(len(record["devices"][0]["samples"]), 3)
        for entry in record["devices"][0]["samples"]:
            median = statistics.median(entry["nanoseconds"]) / 1e9  # A launch covers these arrays whole.
            self.assertAlmostEqual(median / float(rows[entry["row"] - 1]["seconds_per_launch"]), 1, delta=0.01)

    def test_a_row_has_the_local_memory_of_its_groups(self):
        self.clsweep(*sweep_words(kernel="add,sum", group_size=64))
        self.assertEqual(self.column("local_bytes", by="kernel"), {"add": {"0"}, "sum": {"256"}})

    def test_the_second_pass_folds_any_number_of_partial_results(self):
        self.clsweep(*sweep_words(kernel="sum", groups="1,6,4099", second_pass=""))
        self.assertEqual(self.column("status", by="finish"), {"launch": {"ok"}})

    def test_bad_input_gets_one_line_and_harms_no_file(self):
        (self.dir / "old.csv").write_text("kept")
        cases = [({"colour": "red"}, "--colour"), ({"kernel": "mul"}, "choose from add"), ({"device": 9}, "9"),
                 ({"device": "Voodoo"}, "Voodoo"), ({"groups": 0}, "zero or negative"),
                 ({"group_size": -1}, "zero or negative"), ({"samples": -1}, "--samples"),
                 ({"size": "99999999999999999999"}, "too large"), ({"size": "1TiB"}, "smaller --size"),
                 ({"size": 3}, "in bytes"), ({"width": 3}, "1, 2, 4, 8 or 16"), ({"type": "half"}, "float, double"),
                 ({"groups": "1..1000", "group_size": "1..101"}, "100,000 points"), ({"hints": "fast"}, "nt-load"),
                 ({"pin_bandwidth": "nan"}, "--pin-bandwidth"), ({"config": "none.ini"}, "none.ini"),
                 ({"output": "old.csv"}, "--force"), ({"output": "."}, "name a file"),
                 ({"groups": "1,024"}, "ambiguous"), ({"size": "1,048,576"}, "ambiguous")]
        for options, cause in cases:
            with self.subTest(options):
                result = self.clsweep(*sweep_words(**{"device": "cpu", **options}), exit_code=2)
                self.assertRegex(result.stderr, rf"\A.*{re.escape(cause)}.*\n\Z")
                self.assertEqual({path.name: path.read_text() for path in self.dir.iterdir()}, {"old.csv": "kept"})

    def test_progress_shows_on_a_terminal_only(self):
        ours, terminal = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, terminal)
        subprocess.run([CLSWEEP, *sweep_words()], cwd=self.dir, env=environment(), stdout=subprocess.DEVNULL,
                       stderr=terminal, check=True)
        self.assertRegex(os.read(ours, 65536).decode(), r"\r.*\d+%")
        self.assertNotIn("%", self.clsweep(*sweep_words(force="")).stderr)


class Profile(LayerTest):
    def test_it_leaves_everything_in_a_folder_and_a_rerun_takes_another(self):
        shown = self.clsweep("profile", *SMALL).stdout
        self.assertRegex(shown, r"(?s)fewest workgroups.*(Bandwidth \(GB/s\).*Work-items|Too noisy to draw)")
        folder = self.dir / "clsweep-profile"
        self.assertLessEqual({"sweep.csv", "sweep.json", "analysis.json", "report.html"},
                             {path.name for path in folder.iterdir()})
        self.assertTrue(list(folder.glob("groups.*")))
        [series] = json.loads((folder / "analysis.json").read_text())["series"]
        # A noisy row above the rest may be set aside.
        rows = self.rows(folder / "sweep.csv")
        self.assertIn(series["peak_gbps"], [float(row["bandwidth_gbps"]) for row in rows])
        self.assertFalse([row for row in rows
                          if float(row["bandwidth_gbps"]) > series["peak_gbps"] and "noisy" not in row["flags"]])

        before = (folder / "sweep.csv").read_bytes()
        self.clsweep("profile", *SMALL)
        self.clsweep("profile", *SMALL, "--resume")
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["clsweep-profile", "clsweep-profile-2"])
        self.assertEqual((folder / "sweep.csv").read_bytes(), before)

    def test_a_file_in_its_way_is_found_before_measuring(self):
        (self.dir / "report.html").write_text("kept")
        self.assertIn("report.html", self.layered(["profile", "-o", ".", *SMALL], exit_code=2).stderr)
        self.assertEqual(((self.dir / "report.html").read_text(), self.launches()), ("kept", []))

    def test_a_run_with_no_good_point_still_reports_why(self):
        self.layered(["profile", "-o", "p", *SMALL], exit_code=1, fault="drop")
        self.assertIn("output elements are wrong", (self.dir / "p" / "report.html").read_text())


class Tune(LayerTest):
    def test_no_output_replaces_another_or_goes_missing_in_silence(self):
        self.assertIn("both write", self.clsweep("tune", *sweep_words(emit="./out.csv")[1:], exit_code=2).stderr)
        self.assertIn("--emit", self.clsweep("tune", *sweep_words(emit="x.cl", group_size=2**16)[1:], exit_code=3).stderr)
        with open(self.dir / "out.json", "w") as output:
            result = subprocess.run([CLSWEEP, "tune", *sweep_words(force="", json="")[1:]], cwd=self.dir, env=environment(),
                                    stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        self.assertIn("standard output", result.stderr)

    def test_the_winners_are_flagged_rows_of_an_ordinary_csv(self):
        words = sweep_words(groups=None, samples=None, hints="none", layout="auto", budget=1, json="")
        [result] = json.loads(self.clsweep("tune", *words[1:]).stdout)["results"]
        for winner in ("fastest", "leanest"):
            [row] = [row for row in self.honest_rows() if winner in row["flags"].split()]
            self.assertEqual(int(row["workgroups"]), result[winner]["workgroups"])
        self.assertGreaterEqual(result["leanest"]["bandwidth_gbps"], 0.9 * result["fastest"]["bandwidth_gbps"])
        self.assertLessEqual(result["fewest_work_items"]["work_items"], result["leanest"]["work_items"])
        self.assertLessEqual(result["leanest"]["workgroups"], result["fastest"]["workgroups"])
