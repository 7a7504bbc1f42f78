"""Every command draws the same conclusions from the same rows, and passes nothing that it has not judged."""

import json
import os
import re
import unittest

from curves import RESULTS, recorded_rows, scaled, without_bandwidth, write_rows
from harness import ROOT, CommandTest, is_sanitized

H100 = RESULTS / "h100.csv"


class FindingsTest(CommandTest):
    def file(self, name, rows):
        return write_rows(self.dir / f"{name}.csv", rows)

    def said(self, *words, exit_code=0):
        return " ".join(self.clsweep(*words, exit_code=exit_code).stdout.split())

    def printed(self, *words, exit_code=0):
        return json.loads(self.clsweep(*words, "--json", exit_code=exit_code).stdout)


class Gates(FindingsTest):
    def test_crashes_fail_a_health_check_that_the_best_points_meet(self):
        rows = [row if float(row["bandwidth_gbps"]) > 3000 else without_bandwidth(row, "failed", "a crash")
                for row in recorded_rows()]
        words = "analyze", self.file("crashed", rows), "--min-share", 85
        self.assertRegex(self.said(*words, exit_code=1), r"Floor missed for sum .* failed with an error at \d+ points")
        checks = self.printed(*words, exit_code=1)["floor"]["checks"]
        self.assertEqual([(check["status"], check["cause"]) for check in checks], [("missed", "failed")] * 2)

    def test_crashes_at_points_that_the_baseline_lacks_are_named(self):
        rows = recorded_rows()
        crash = without_bandwidth({**rows[0], "workgroups": 7777, "work_items": ""}, "failed", "a crash")
        said = self.said("compare", H100, self.file("new", [*rows, crash]), exit_code=1)
        self.assertRegex(said, r"7,777 groups of \d+ has failed \(a crash\).* FAIL: 1 point not ok \(compared ")

    def test_a_kernel_that_was_not_judged_is_named(self):
        nodes = [self.file(host, recorded_rows(host=host)) for host in "abcd"]
        add, total = ([row for row in recorded_rows(host="odd") if row["kernel"] == name] for name in ("add", "sum"))
        halved = scaled(total, lambda row: 0.5)
        for case, rows in {
                "cached": [{**row, "flags": "cached"} for row in halved],
                "another variant": [{**row, "unroll": 8} for row in halved],
                "one other variant": [{**row, "unroll": 8} if row["width"] == "4" else row for row in total],
                "skipped": [without_bandwidth(row, "skipped", "why") for row in total],
                "absent": []}.items():
            for peers in (nodes, nodes[:1]):
                with self.subTest(case, peers=len(peers)):
                    words = "fleet", *peers, self.file("odd", add + rows)
                    self.assertRegex(self.said(*words, exit_code=4), r"Speed not judged.* odd[^(]*\(sum float")
                    odd = self.printed(*words, exit_code=4)["models"][0]["devices"][-1]
                    self.assertEqual({work["kernel"] for work in odd["not_judged"]}, {"sum"})

    def test_a_searched_kernel_that_was_not_judged_is_named(self):
        def search(host, rows):
            record = {"format": 1, "version": "0.1.0", "command": "clsweep tune", "finished": True,
                      "devices": [{"host": host, "device": whole[0]["device"], "device_id": whole[0]["device_id"],
                                   "plan": {"the command": "tune"}}]}
            (self.dir / f"{host}.json").write_text(json.dumps(record))
            return self.file(host, [{**row, "host": host} for row in rows])

        whole = recorded_rows("h100-tune.csv")
        nodes = [search(host, whole) for host in "abcd"]
        total = [row for row in whole if row["kernel"] == "sum" and row["status"] == "ok"]
        rest = [row for row in whole if row["kernel"] != "sum"]
        self.said("fleet", *nodes, search("odd", rest + total[::2]))
        for case, rows in {"cached": [{**row, "flags": "cached"} for row in scaled(total, lambda row: 0.5)],
                           "skipped": [without_bandwidth(row, "skipped", "why") for row in total],
                           "absent": []}.items():
            for peers in (nodes, nodes[:1]):
                with self.subTest(case, peers=len(peers)):
                    said = self.said("fleet", *peers, search("odd", rest + rows), exit_code=4)
                    self.assertRegex(said, r"Speed not judged.* odd[^(]*\(sum float")

    def test_a_users_kernel_is_not_held_against_the_built_in_one_of_its_name(self):
        built_in, own = (self.file(form or "built-in", recorded_rows(launch=form)) for form in ("", "any"))
        for files in ((built_in, own), (own, built_in)):
            self.assertIn("built-in one of that name", self.clsweep("compare", *files, exit_code=2).stderr)
        self.said("compare", own, own)

    def test_broken_rows_of_memory_and_offload_fail_a_health_check(self):
        words = "analyze", H100, "--min-share", 85
        self.said(*words, RESULTS / "h100-memory.csv", RESULTS / "h100-offload.csv",
                  ROOT / "tests" / "samples" / "capture-1" / "kernels.csv")
        for command in ("memory", "offload"):
            for status in ("wrong", "failed"):
                with self.subTest(command, status=status):
                    rows = recorded_rows(f"h100-{command}.csv", status=status, device="Model B")
                    path = self.file(command, rows if command == "memory" else rows[:1])
                    said = self.said(*words, path, exit_code=1)
                    self.assertRegex(said, f"Floor missed for {command} .*{status}.* FAIL")
                    self.said(*words, path, "-d", "H100")


class OneAnswer(FindingsTest):
    def test_the_peak_beside_a_high_and_noisy_row(self):
        first, *rest = recorded_rows()
        peak = max(float(row["bandwidth_gbps"]) for row in rest)
        path = self.file("x", [{**first, "bandwidth_gbps": 3340, "bandwidth_low_gbps": 2000,
                                "bandwidth_high_gbps": 3345, "flags": "noisy"}, *rest])
        self.assertEqual({max(series["peak_gbps"] for series in self.printed("analyze", path)["series"]),
                          self.printed("fleet", path)["models"][0]["devices"][0]["peak_gbps"],
                          max(series["new_peak_gbps"] for series in self.printed("compare", path, path)["series"])},
                         {peak})

    def test_scans_leave_the_comparison_as_it_is_and_searches_better_it(self):
        def rankings(*endings):
            files = [RESULTS / f"{card}{ending}.csv" for card in ("h100", "h200") for ending in endings]
            files = [file for file in files if file.exists()]
            found = self.printed("analyze", *files)
            need, = (ranking["fewest_workgroups"] for ranking in found["rankings"]
                     if found["series"][ranking["series"][0]]["kernel"] == "sum")
            said = self.said("analyze", *files)
            self.assertIn(f"fewer workgroups ({need['at_most']} against {need['against']})", said)
            return need["outcome"], need["at_most"], need["against"]

        self.assertEqual(rankings("", "-sizes"), rankings(""))
        self.assertEqual(rankings("", "-sizes", "-tune"), rankings("-tune"))
        self.assertLess(rankings("-tune")[1], rankings("")[1])

    def test_the_headline_is_in_the_json(self):
        found = self.printed("analyze", H100)
        [device] = found["devices"]
        self.assertEqual(len(device["best"]), 2)
        said = self.said("analyze", H100)
        for best in device["best"]:
            self.assertIn(f"peaks at {best['fastest']['bandwidth_gbps']:.1f} GB/s", said)
            self.assertIn(f"needs {best['leanest']['workgroups']} groups of {best['leanest']['workgroup_size']}", said)
        self.assertEqual([series["remarks"] for series in found["series"]],
                         [["cliff"], [], ["falls_after_peak", "cliff"], []])


class UsersKernelWithABuiltInName(FindingsTest):
    def rows_of(self, **cells):
        return [row for row in recorded_rows(**cells) if (row["kernel"], row["width"]) == ("sum", "1")]

    def test_it_is_not_told_to_use_options_that_it_lacks(self):
        self.assertIn("raise --width", self.said("analyze", self.file("built-in", self.rows_of())))
        said = self.said("analyze", self.file("own", self.rows_of(launch="any")))
        self.assertIn("user's sum float is not limited by memory", said)
        self.assertNotIn("--width", said)

    def test_it_is_a_series_of_its_own_beside_each_built_in_kernel(self):
        refusal = self.clsweep("sweep", "--kernel", "none", "-o", "x.csv", exit_code=2).stderr
        names = re.search(r"choose from (.*?), or", " ".join(refusal.split()))[1].split(", ")
        rows = self.rows_of(launch="") + scaled(self.rows_of(launch="any"), lambda row: 0.5)
        path = self.file("both", [{**row, "kernel": name} for name in names for row in rows])
        self.assertEqual([(series["kernel"], series["launch"]) for series in self.printed("analyze", path)["series"]],
                         [(name, launch) for name in sorted(names) for launch in (None, "any")])
        self.assertEqual(len(self.printed("compare", path, path)["series"]), 2 * len(names))
        self.clsweep("analyze", path, "--min-gbps", 2000, exit_code=1)

    def test_it_still_matches_a_file_that_has_no_launch_column(self):
        older = self.rows_of()
        self.assertNotIn("launch", older[0])
        found = self.printed("compare", self.file("older", older), self.file("newer", self.rows_of(launch="any")))
        self.assertEqual(found["compared_points"], len(older))


@unittest.skipIf(is_sanitized(), "how the time grows says nothing more under a sanitizer, and takes minutes")
class Growth(FindingsTest):
    def assert_near_linear(self, column, *words):
        def processor_time(count):
            rows = [{"host": "a", "device": "A", "kernel": "add", column: f"name{number}", "workgroups": 64,
                     "workgroup_size": 256, "bandwidth_gbps": 1000} for number in range(count)]
            path = self.file("many", rows)
            before = os.times().children_user
            self.clsweep(*words, path)
            return os.times().children_user - before

        # Eight times the rows: 64 times the work if each met every other. The floor is the clock's grain.
        self.assertLess(processor_time(16000), 24 * max(processor_time(2000), 0.03))

    def test_a_fleet_of_many_devices_in_one_file(self):
        self.assert_near_linear("host", "fleet", "--min-gbps", 1)

    def test_advice_and_floors_for_many_kernels(self):
        self.assert_near_linear("kernel", "recommend", "--emit", "x.h", "--force")
        self.assert_near_linear("kernel", "analyze", "--min-gbps", 1)
