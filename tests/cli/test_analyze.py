"""analyze and recommend, on curves whose answers can be worked out by hand."""

import json

from curves import HOSTILE, RESULTS, UNSHOWABLE, recorded_rows, sweep_rows, without_bandwidth, write_rows
from harness import CommandTest


def curve(rates, size=256, **columns):
    return [{"device": "A", "kernel": "add", "workgroups": groups, "workgroup_size": size, "bandwidth_gbps": rate,
             **columns} for groups, rate in rates.items()]


class Analyze(CommandTest):
    def analyze(self, rows, *options):
        return json.loads(self.clsweep("analyze", write_rows(self.dir / "x.csv", rows), "--json", *options).stdout)

    def test_peak_knee_and_cliff(self):
        rows = (curve({8: 400, 16: 800, 32: 900, 64: 1000, 65: 700, 128: 990}, pin_gbps=1250)
                + curve({2: 380, 4: 790, 12: 950, 64: 980}, size=1024, pin_gbps=1250))
        [series] = self.analyze(rows)["series"]
        self.assertEqual([series[key] for key in ("peak_gbps", "share_of_pin", "knee_work_items", "fewest_workgroups",
                                                  "verdict")], [1000, 0.8, 8192, 12, "saturated"])
        self.assertEqual(series["below_knee"]["work_items"], 4096)
        self.assertEqual([(cliff["workgroups"], cliff["workgroup_size"], cliff["loss"]) for cliff in series["cliffs"]],
                         [(65, 256, 0.3)])
        self.assertEqual([size["knee"]["workgroups"] for size in series["group_sizes"]], [32, 12])
        self.assertEqual(series["equal_work_items"]["worst_spread"], 0.05)
        [series] = self.analyze(rows, "--threshold", 79)["series"]
        self.assertEqual((series["knee_work_items"], series["fewest_workgroups"]), (4096, 4))

    def test_verdicts(self):
        for rates, verdict in (({1: 10, 2: 20, 4: 40}, "still_rising"), ({1: 10, 2: 20, 4: 17}, "falls_after_peak"),
                               ({1: 10, 2: 20, 4: 20.9}, "saturated"), ({1: 10, 2: 20, 4: 18.1}, "saturated")):
            self.assertEqual(self.analyze(curve(rates))["series"][0]["verdict"], verdict, rates)

    def test_the_slope_gives_the_latency(self):
        for series in self.analyze(sweep_rows())["series"]:
            self.assertAlmostEqual(series["littles_law"]["latency_ns"], 400, delta=12)

    def test_two_columns_are_enough_and_the_file_names_the_device(self):
        [series] = self.analyze([{"work_items": items, "bandwidth_gbps": min(items, 4)} for items in (1, 2, 4, 8)])["series"]
        self.assertEqual((series["device"], series["knee_work_items"], series["fewest_workgroups"]), ("x", 4, None))

    def test_two_devices_cross_and_need_different_launches_for_a_target(self):
        rows = (curve({1: 50, 2: 100, 4: 200, 8: 200, 16: 200}, compute_units=2)
                + curve({1: 30, 2: 60, 4: 120, 8: 240, 16: 400}, device="B", compute_units=8))
        found = self.analyze(rows, "--target", 220)
        self.assertEqual([series["target"]["workgroups"] for series in found["series"]], [None, 8])
        self.assertEqual([need["workgroups_per_compute_unit"] for need in found["series"][0]["needs"]], [1, 2, 2])
        self.assertEqual(found["comparisons"][0]["at_equal_workgroups"]["crossings"],
                         [{"after": 4, "before": 8, "faster": 1}])

    def test_a_wrong_row_is_named_and_counts_for_nothing(self):
        rows = sweep_rows(kernels=("add",))
        rows[0] = {**without_bandwidth(rows[0], "wrong", "1 element is wrong"), "bandwidth_gbps": 9999}
        found = self.analyze(rows)
        self.assertLess(max(series["peak_gbps"] for series in found["series"]), 3100)
        self.assertEqual([row["note"] for row in found["not_ok"]], ["1 element is wrong"])

    def test_anonymous_runs_of_one_sweep_stay_apart(self):
        files = [write_rows(self.dir / f"{peak}.csv", curve({1: peak, 2: peak}, host="")) for peak in (700, 900)]
        found = json.loads(self.clsweep("analyze", *files, "--json").stdout)
        self.assertEqual([series["peak_gbps"] for series in found["series"]], [700, 900])

    def test_a_grid_that_starts_saturated_says_so(self):
        path = write_rows(self.dir / "x.csv", curve({1024: 99, 2048: 100, 4096: 100}))
        self.assertIn("Already saturated where the grid starts", self.clsweep("analyze", path).stdout)

    def test_the_trail_of_a_search_is_not_read_as_curves(self):
        shown = self.clsweep("analyze", RESULTS / "h100-tune.csv").stdout
        self.assertIn("The search's winners", shown)
        self.assertNotIn("fewest workgroups", shown.lower())
        self.assertIn("fewest workgroups", self.clsweep("analyze", RESULTS / "h100-tune.csv", RESULTS / "h100.csv").stdout)

    def test_nor_is_a_trail_that_is_as_long_as_a_curve(self):
        rows = [row for row in recorded_rows() if (row["kernel"], row["width"]) == ("sum", "4")]
        record = json.loads((RESULTS / "h100.json").read_text())
        record["devices"][0]["samples"] = []
        for command in ("sweep", "tune"):
            record["devices"][0]["plan"]["the command"] = command
            (self.dir / "x.json").write_text(json.dumps(record))
            shown = self.clsweep("analyze", write_rows(self.dir / "x.csv", rows)).stdout
            self.assertEqual("saturated" in shown, command == "sweep")

    def test_text_from_a_file_cannot_drive_the_terminal(self):
        path = write_rows(self.dir / "x.csv", sweep_rows(HOSTILE, kernels=(HOSTILE,)))
        for command in (["analyze"], ["recommend"], ["fleet"], ["compare", path]):
            shown = self.clsweep(*command, path).stdout
            self.assertIn("touch ran", shown)
            self.assertNotIn("\x1b", shown)

    def test_a_name_cannot_reorder_the_text_around_it(self):
        path = write_rows(self.dir / "x.csv", sweep_rows(UNSHOWABLE))
        self.clsweep("report", path, "-o", "x.html")
        for shown in (*(self.clsweep(command, path).stdout for command in ("analyze", "recommend", "fleet")),
                      (self.dir / "x.html").read_text(encoding="utf-8")):
            self.assertIn("Model", shown)
            self.assertEqual({"\u202e", "\uffff"} & set(shown), set())


class Recommend(CommandTest):
    def test_the_rule_with_the_best_worst_case_wins(self):
        small = write_rows(self.dir / "a.csv", curve({4: 60, 8: 100, 16: 70, 32: 80}, compute_units=4))
        large = write_rows(self.dir / "b.csv", curve({8: 300, 16: 600, 32: 950, 64: 1000}, device="B", compute_units=16))
        [best] = json.loads(self.clsweep("recommend", small, large, "--json").stdout)["recommendations"]
        self.assertEqual([best[key] for key in ("rule", "rule_workgroups", "workgroup_size", "worst_share_of_peak")],
                         ["per_compute_unit", 2, 256, 0.95])
        self.assertEqual([(device["workgroups"], device["loss"]) for device in best["devices"]], [(8, 0), (32, 0.05)])

    def test_a_variant_that_was_ever_wrong_or_beat_the_pins_is_not_recommended(self):
        rows = [row for width, rate, flags in ((1, 50, ""), (2, 90, ""), (4, 999, "above_pin"))
                for row in curve({4: rate, 8: rate}, width=width, flags=flags, status="ok")]
        rows[2]["status"] = "wrong"
        result = self.clsweep("recommend", write_rows(self.dir / "x.csv", rows), "--json")
        self.assertEqual(json.loads(result.stdout)["recommendations"][0]["width"], 1)
        self.assertIn("1 gave a wrong result", result.stderr)

    def test_devices_with_no_launch_in_common(self):
        path = write_rows(self.dir / "x.csv", curve({4: 60}) + curve({4: 60}, size=64, device="B"))
        self.assertIn("no launch in common", self.clsweep("recommend", path, exit_code=2).stderr)
