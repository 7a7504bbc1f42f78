"""No conclusion is drawn from noise, and clean curves keep their exact answers."""

import itertools
import json

from curves import RESULTS, recorded_rows, scaled, write_rows
from harness import ROOT, CommandTest

H100 = RESULTS / "h100.csv"
# Six runs of one flat curve on a CPU that other work shared.
RERUNS = [ROOT / "tests" / "samples" / "reruns" / f"q{number}.csv" for number in range(1, 7)]


class NoiseTest(CommandTest):
    def series(self, *files):
        return json.loads(self.clsweep("analyze", *files, "--json").stdout)["series"]


class Reruns(NoiseTest):
    def test_none_has_a_cliff_or_a_fall(self):
        for path in RERUNS:
            with self.subTest(path.name):
                [series] = self.series(path)
                self.assertEqual(series["cliffs"], [])
                self.assertIn(series["verdict"], (None, "saturated"))

    def test_the_knees_that_they_state_agree(self):
        found = [series for path in RERUNS for series in self.series(path)]
        self.assertEqual(len(found), len(RERUNS))
        # Taken as measured, they would contradict each other.
        self.assertGreater(len({series["knee_work_items"] for series in found}), 1)
        stated = [series["knee_range"] or {"from": series["knee"], "to": series["knee"]} for series in found]
        self.assertLessEqual(max(knee["from"]["work_items"] for knee in stated),
                             min(knee["to"]["work_items"] for knee in stated), stated)

    def test_none_fails_against_another(self):
        for base, new in itertools.permutations(RERUNS, 2):
            with self.subTest(base=base.name, new=new.name):
                result = self.clsweep("compare", base, new, exit_code=None)
                self.assertIn(result.returncode, (0, 4), result.stdout + result.stderr)
                self.assertRegex(result.stdout, r"\(compared (\d\d+) of \1 points in 1 series")


class WeakEvidence(NoiseTest):
    def test_a_clean_gpu_keeps_its_exact_knees_and_its_cliffs(self):
        found = self.series(H100)
        self.assertEqual([(series["verdict"], [cliff["workgroups"] for cliff in series["cliffs"]]) for series in found],
                         [("saturated", [265]), ("saturated", []), ("falls_after_peak", [265]), ("saturated", [])])
        self.assertEqual([series["knee_range"] for series in found], [None] * 4)

    def test_one_high_and_noisy_row_changes_no_answer(self):
        def answers(path):
            advice = json.loads(self.clsweep("recommend", path, "--json").stdout)["recommendations"]
            return ([[series[key] for key in ("peak", "knee", "leanest", "verdict", "cliffs")]
                     for series in self.series(path)],
                    [[best[key] for key in ("kernel", "width", "workgroup_size", "rule", "rule_workgroups")]
                     for best in advice])

        first, *rest = recorded_rows()
        [high] = scaled([first], lambda row: 1.2)
        outlier = write_rows(self.dir / "x.csv", [{**high, "bandwidth_low_gbps": 2000, "flags": "noisy"}, *rest])
        self.assertEqual(answers(outlier), answers(H100))

    def test_one_sample_a_point_shows_no_cliff(self):
        rows = [{"workgroups": groups, "workgroup_size": 64, "samples": 1, "bandwidth_gbps": rate}
                for groups, rate in ((1, 23), (2, 21))]
        [series] = self.series(write_rows(self.dir / "x.csv", rows))
        self.assertEqual(series["cliffs"], [])

    def test_a_slower_run_under_another_driver_does_not_vanish(self):
        files = (write_rows(self.dir / "before.csv", recorded_rows(host="a")),
                 write_rows(self.dir / "after.csv", scaled(recorded_rows(host="a", driver="999.1"), lambda row: 0.5)))
        both_shown = len(self.series(*files)) == 2 * len(self.series(files[0]))
        result = self.clsweep("analyze", *files)
        said = " ".join((result.stdout + result.stderr).split())
        self.assertTrue(both_shown or "clsweep compare" in said, said)
