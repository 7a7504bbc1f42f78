"""Why a curve ends where it does: on the recorded GPUs, and on simulated ones whose answers are known."""

import json
import math

from curves import RESULTS, recorded_rows, write_rows
from harness import CommandTest


def waves_of(units, held, width=1, peak=1000, **columns):
    """`held` work-items run at once, each waiting 400 ns for its load, and the rest in later waves."""
    rows = []
    for size in (64, 128, 256):
        wave = held // size
        edges = {units, units + 1, wave, wave + 1, 2 * wave, 2 * wave + 1}
        for groups in sorted(count for count in {2**power for power in range(14)} | edges if count <= 2**14):
            def time_of(count, size=size):
                return count and max(400, count * size * 4 * width / peak)
            time = groups // wave * time_of(wave) + time_of(groups % wave)
            rows.append({"device": "A", "compute_units": units, "kernel": "sum", "type": "float", "width": width,
                         "workgroups": groups, "workgroup_size": size,
                         "bandwidth_gbps": groups * size * 4 * width / time, **columns})
    return rows


class Limits(CommandTest):
    def analyze(self, source):
        path = write_rows(self.dir / "x.csv", source) if isinstance(source, list) else RESULTS / source
        self.text = " ".join(self.clsweep("analyze", path).stdout.split())
        return json.loads(self.clsweep("analyze", path, "--json").stdout)

    def limits(self, source):
        return [series["limit"] for series in self.analyze(source)["series"]]

    def test_plain_kernels_fill_the_recorded_gpus_and_wide_ones_their_memory(self):
        self.assertEqual(self.limits("h100.csv"), ["memory", "memory", "residency", "memory"])
        self.assertEqual(self.limits("h200.csv"), ["residency", "memory", "residency", "memory"])
        for words in ("add float is not limited by memory: the device is full at 270,336 work-items",
                      "4 bytes of an array in flight; add float4 keeps 16", "2 on each of its 132 compute units",
                      "each work-item of sum float makes 1 load"):
            self.assertIn(words, self.text)
        self.assertNotRegex(self.text, r"add float [\d.]+ \d+% [\d,]+ \d+ of 1024 saturated")

    def test_a_curve_that_ends_at_its_wave_is_not_called_saturated_without_its_rival(self):
        self.analyze([row for row in recorded_rows("h200.csv") if (row["kernel"], row["width"]) == ("add", "1")])
        self.assertIn("1024 full of work-items", self.text)

    def test_a_search_beside_a_scan_takes_none_of_its_sizes(self):
        def sizes(*more):
            shown = self.clsweep("analyze", RESULTS / "h100-sizes.csv", *more, "--json").stdout
            return [len(curve["sizes"]) for curve in json.loads(shown)["size_curves"]]
        self.assertEqual(sizes(RESULTS / "h100-tune.csv"), sizes())

    def test_a_cpu_is_not_called_full_of_work_items(self):
        for name in ("xeon-pocl.csv", "epyc-pocl.csv", "epyc-intel.csv"):
            self.assertEqual(set(self.limits(name)), {"unknown"}, name)

    def test_other_waves_are_found_for_each_size(self):
        for units, held in ((20, 20 * 1536), (13, 13 * 2560)):
            [series] = self.analyze(waves_of(units, held))["series"]
            self.assertEqual([size["wave"] for size in series["group_sizes"]], [held // 64, held // 128, held // 256])
            self.assertEqual(series["limit"], "residency")

    def test_a_later_wave_is_not_taken_for_the_first(self):
        rows = [row for row in waves_of(20, 30720) if (row["workgroups"] - 1) * row["workgroup_size"] != 30720]
        [series] = self.analyze(rows)["series"]
        self.assertTrue(series["cliffs"])
        self.assertEqual([size["wave"] for size in series["group_sizes"]], [None] * 3)

    def test_a_plateau_alone_is_no_evidence(self):
        rows = waves_of(20, 2**40, peak=100)
        [series] = self.analyze(rows)["series"]
        self.assertEqual((series["limit"], [size["wave"] for size in series["group_sizes"]]), ("unknown", [None] * 3))
        self.assertNotIn("limit", self.text)
        self.assertEqual(self.limits([{**row, "pin_gbps": 110} for row in rows]), ["memory"])
        self.assertEqual(self.limits([{**row, "pin_gbps": 200} for row in rows]), ["unknown"])
        self.assertEqual(self.limits(rows + waves_of(20, 2**40, width=4, peak=100)), ["memory", "memory"])
        self.assertEqual(self.limits([{**row, "flags": "cached"} for row in rows]), ["cache"])

    def test_a_lone_variant_is_told_what_to_change(self):
        plain_sum = [row for row in recorded_rows() if row["kernel"] == "sum" and row["width"] == "1"]
        self.assertEqual(self.limits(plain_sum), ["residency"])
        self.assertIn("raise --width or --unroll 2-fold or more", self.text)

    def test_array_sizes_make_one_curve(self):
        rows = [{"device": "A", "kernel": "sum", "array_bytes": size, "work_items": 4096, "pin_gbps": 1100,
                 "seconds_per_launch": time, "bandwidth_gbps": size / time / 1e9,
                 "flags": "cached" if size <= 2**25 else ""}
                for size in (4**power for power in range(7, 16))
                for time in [5e-6 + size / (4e12 if size <= 2**25 else 1e12)]]
        found = self.analyze(rows)
        [curve] = found["size_curves"]
        self.assertTrue(math.isclose(curve["fixed_cost_seconds"], 5e-6))
        self.assertEqual([curve[key]["array_bytes"] for key in ("half_of_peak", "largest_cached", "peak")],
                         [2**22, 2**24, 2**30])
        self.assertEqual([series["limit"] for series in found["series"]], ["launch_cost"] * 6 + ["memory"] * 3)
        self.assertIsNone(self.analyze(rows[6:])["size_curves"][0]["fixed_cost_seconds"])

    def test_the_recorded_sizes_show_the_cost_of_a_launch(self):
        found = self.analyze("h100-sizes.csv")
        self.assertEqual([4e-6 < curve["fixed_cost_seconds"] < 9e-6 for curve in found["size_curves"]], [True, True])
        self.assertEqual({series["limit"] for series in found["series"]}, {"launch_cost", "cache", "memory"})
        self.assertNotIn("too few", self.text.lower())

    def test_a_search_s_figure_tells_the_fewest_groups_from_the_fewest_threads(self):
        rows = [{"device": "A", "kernel": "sum", "workgroups": groups, "workgroup_size": size, "bandwidth_gbps": rate,
                 "flags": flags}
                for groups, size, rate, flags in ((4096, 256, 1000, "fastest"), (30, 1024, 910, "leanest"),
                                                  (116, 64, 905, ""), (100, 64, 890, ""))]
        self.clsweep("report", write_rows(self.dir / "x.csv", rows), "-o", "x.html")
        self.assertRegex((self.dir / "x.html").read_text(encoding="utf-8"),
                         r"(?s)fewest threads:.{0,400}905.{0,400}116 groups of 64")

    def test_a_level_of_memory_with_no_plateau_has_no_bandwidth(self):
        [device] = self.analyze("h100-memory.csv")["memory"]
        self.assertEqual({level["name"]: level["bandwidth_gbps"] is not None for level in device["levels"]},
                         {"L1": True, "L2": True, "L2 far": False, "memory": True})
