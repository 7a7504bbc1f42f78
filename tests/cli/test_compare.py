"""The regression gate."""

import json
import random

from curves import HOSTILE, RATES, scaled, sweep_rows, without_bandwidth, write_rows
from harness import CommandTest


class Compare(CommandTest):
    base = sweep_rows()
    rerun = sweep_rows(host="node2", driver="9.9")

    def run_on(self, runs, *options, exit_code):
        files = [write_rows(self.dir / f"{number}.csv", rows) for number, rows in enumerate(runs)]
        return self.clsweep("compare", *files, *options, exit_code=exit_code)

    def compare(self, *runs, exit_code, options=()):
        return json.loads(self.run_on(runs, "--json", *options, exit_code=exit_code).stdout)

    def test_a_rerun_is_the_same_whatever_the_host_driver_or_order(self):
        found = self.compare(self.base, self.rerun[::-1], exit_code=0)
        self.assertEqual([(series["verdict"], series["moved_knee"]) for series in found["series"]], [("same", None)] * 4)
        self.assertEqual(found["only_in_base"] + found["only_in_new"], 0)

    def test_noisy_reruns_never_fail(self):
        for seed in range(10):
            noise = random.Random(seed)
            rerun = scaled(self.rerun, lambda row: 0.85 if noise.random() < 0.01 else noise.gauss(1, 0.015))
            self.assertEqual(self.compare(self.base, rerun, exit_code=0)["verdict"], "same")
            bursts = scaled(self.rerun, lambda row: 0.6 if noise.random() < 0.03 else noise.gauss(1, 0.015))
            self.assertEqual(self.compare(self.base, bursts, exit_code=4)["verdict"], "inconclusive")

    def test_ten_percent_either_way(self):
        slower = scaled(self.rerun, lambda row: 0.9)
        self.assertEqual(self.compare(self.base, slower, exit_code=1)["verdict"], "slower")
        self.assertEqual(self.compare(slower, self.base, exit_code=0)["verdict"], "faster")
        self.compare(self.base, slower, exit_code=0, options=("--tolerance", 15))

    def test_a_loss_in_one_region_fails_and_is_located(self):
        found = self.compare(self.base, scaled(self.rerun, lambda row: 0.9 if row["workgroups"] < 16 else 1), exit_code=1)
        self.assertEqual({series["region"]["to"]["workgroups"] for series in found["series"]}, {8})

    def test_a_moved_knee_is_reported(self):
        found = self.compare(self.base, scaled(self.rerun, lambda row: 0.5 if row["work_items"] < 2**20 else 1), exit_code=1)
        self.assertEqual({series["moved_knee"]["new_work_items"] for series in found["series"]}, {2**20})

    def test_a_point_that_is_no_longer_ok_fails(self):
        for status in ("wrong", "failed", "skipped"):
            found = self.compare(self.base, [without_bandwidth(self.rerun[0], status, "why"), *self.rerun[1:]], exit_code=1)
            self.assertEqual([(point["status"], point["was_ok"]) for point in found["not_ok"]], [(status, True)])

    def test_a_loss_within_the_spread_of_the_baselines_is_inconclusive(self):
        runs = [scaled(self.base, lambda row, by=by: by) for by in (1.06, 1, 0.94, 0.92)]
        self.assertEqual(self.compare(*runs, exit_code=4)["verdict"], "inconclusive")
        self.compare(runs[1], runs[3], exit_code=1)

    def test_without_intervals_the_tolerance_alone_judges(self):
        for factor, exit_code in ((0.96, 0), (0.94, 1)):
            runs = [[{key: cell for key, cell in row.items() if key not in RATES[1:]} for row in rows]
                    for rows in (self.base, scaled(self.base, lambda row: factor))]
            self.assertFalse(self.compare(*runs, exit_code=exit_code)["noise_known"])

    def test_a_subset_another_device_and_nothing_in_common(self):
        subset = [row for row in self.rerun if row["workgroup_size"] == 64]
        self.assertEqual(self.compare(self.base, subset, exit_code=0)["only_in_base"], len(self.base) - len(subset))
        self.compare(self.base, sweep_rows("Model B", peak=2000), exit_code=1)
        self.assertIn("type is float in the baseline and double in the new file",
                      self.run_on([self.base, sweep_rows(type="double")], exit_code=2).stderr)

    def test_an_unfinished_run_cannot_pass_and_a_missing_device_is_counted(self):
        found = self.compare(self.base + sweep_rows(host="other"), self.base, exit_code=0)
        self.assertEqual(found["only_in_base"], len(self.base))
        (self.dir / "1.json").write_text('{"format": 1, "version": "", "command": "", "finished": false, "devices": []}')
        self.assertFalse(self.compare(self.base, self.rerun[:7], exit_code=4)["finished"])

    def test_in_a_scan_of_sizes_one_point_is_noise_and_a_whole_size_is_not(self):
        scan = [{**row, "array_bytes": 2**power} for power in range(20, 33) for row in self.base[:2]]
        self.compare(scan, scaled(scan[:1], lambda row: 0.85) + scan[1:], exit_code=0)
        self.compare(scan, scaled(scan[:1], lambda row: 0.5) + scan[1:], exit_code=4)
        self.compare(scan, scaled(scan[:2], lambda row: 0.85) + scan[2:], exit_code=4)

    def test_markdown_keeps_text_as_text(self):
        rows = sweep_rows(kernels=("a|b [x](y) " + HOSTILE,))
        page = self.run_on([rows, rows], "--markdown", exit_code=0).stdout
        self.assertIn(r"a\|b \[x\]", page)
        self.assertNotRegex(page, r"(?<!\\)(<img|`touch)")
