"""Whole reductions: their rows, the advice by length, and the files that hand it over."""

import json
import os
import re
import subprocess

from curves import HOSTILE, RESULTS, write_rows
from harness import CLSWEEP, ROOT, CommandTest, environment
from layered import LayerTest, sweep_words

# PoCL then keeps the arrays that calls move through small, and compiles a kernel once for all sizes of group.
QUICK = {"POCL_MEMORY_LIMIT": "1", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
STRICT_C = "-std=c99 -Wall -Wextra -pedantic -Werror"


def words(output="out.csv", **options):
    return sweep_words(output, **{"kernel": "sum", "size": "16KiB", "groups": 3, "samples": 1, **options})


class Rows(LayerTest):
    def test_calls_say_how_they_were_timed_and_match_no_other_method(self):
        shown = self.clsweep(*words(finish="launch,atomic"), env=QUICK).stdout
        self.assertRegex(shown, r"(?s)GB/s, [\d.]+ .?s a\s+call,.*in a row of calls")
        self.assertNotIn("disagreed with", shown)
        self.assertEqual({(row["finish"], row["hints"], row["method"], row["status"]) for row in self.honest_rows()},
                         {("launch", "", "queued", "ok"), ("atomic", "", "queued", "ok")})
        self.assertIn("--finish", self.clsweep(*words("old.csv", second_pass=""), env=QUICK).stdout)
        self.assertIn("in common", self.clsweep("compare", "old.csv", "out.csv", exit_code=2).stderr)
        self.assertEqual([(row["finish"], row["method"]) for row in self.rows("old.csv")], [("launch", "window")])

    def test_what_cannot_be_timed_so_is_refused(self):
        for options, cause in (({"finish": "tree"}, "last-group"),
                               ({"finish": "atomic", "kernel": "add"}, "needs a built-in reduction"),
                               ({"finish": "host", "timing": "events"}, "cannot time --finish host"),
                               ({"finish": "launch", "second_pass": ""}, "give only --finish"),
                               ({"timing": "waited", "kernel_file": ROOT / "docs/example/saxpy.cl"}, "only built-in")):
            self.assertIn(cause, self.clsweep(*words(**options), exit_code=2).stderr)


def points(device, size, rates, **columns):
    return [{"device": device, "kernel": "sum", "type": "float", "width": 4, "unroll": 1, "layout": "strided",
             "compute_units": 2, "finish": "atomic", "method": "queued", "array_bytes": size, "workgroups": groups,
             "workgroup_size": 64, "seconds_per_launch": size / rate / 1e9, "bandwidth_gbps": rate, **columns}
            for groups, rate in rates.items()]


class Advice(CommandTest):
    def setUp(self):
        super().setUp()
        write_rows(self.dir / "x.csv",
                   points("A", 2**14, {2: 10, 8: 9, 64: 5}) + points("A", 2**26, {2: 100, 8: 400, 64: 1000})
                   + points(HOSTILE + '*/ "\\ ??/', 2**14, {2: 8, 8: 10, 64: 5}, width=8)
                   + points(HOSTILE + '*/ "\\ ??/', 2**26, {2: 50, 8: 90, 64: 100}, width=8))

    def advice(self, *options):
        return json.loads(self.clsweep("recommend", *options, "--json").stdout)["recommendations"]

    def test_each_device_keeps_its_own_width(self):
        for job in self.advice(*(RESULTS / f"{name}.csv" for name in ("h100", "h200", "xeon-pocl"))):
            self.assertIsNone(job["width"])
            self.assertGreater(job["worst_share_of_peak"], 0.69)
            self.assertEqual([device["width"] for device in job["devices"]], [4, 4, 16])

    def test_each_range_of_lengths_has_its_rule_within_the_most_groups(self):
        for options, longest in (((), (32, 1)), (("--max-groups", 63), (4, 0.4))):
            [job] = self.advice("x.csv", *options)
            self.assertEqual([(one["from_elements"], one["below_elements"], one["rule_workgroups"],
                               one["worst_share_of_peak"]) for one in job["ranges"]],
                             [(0, 2**18, 4, 0.9), (2**18, None, *longest)])
        self.assertIn("--max-groups", self.clsweep("recommend", "x.csv", "--max-groups", 1, exit_code=2).stderr)

    def test_the_header_picks_by_device_and_length_and_falls_back(self):
        self.clsweep("recommend", "x.csv", "--emit", "x.csv", "--force", exit_code=2)
        self.clsweep("recommend", "x.csv", "--max-groups", 60, "--emit", "x.h")
        (self.dir / "x.c").write_text(r"""#include <stdio.h>
            #include "x.h"
            static void show(const char* device, size_t units, unsigned long long elements) {
              const clsweep_launch it = clsweep_whole_sum_float(device, units, 32, elements);
              printf("%zu %zu %s %.1f\n", it.groups, it.group_size, it.finish, it.share_of_peak);
            }
            int main(void) {
              show("A ", 2, 0), show("A", 2, 262143), show("A", 2, 262144);
              show("AB", 3, 9999), show(NULL, 99, 1 << 30);
            }""")
        subprocess.run(["cc", *STRICT_C.split(), "x.c", "-o", "x"], cwd=self.dir, check=True)
        self.assertEqual(subprocess.check_output([self.dir / "x"], text=True).split("\n"),
                         ["1 64 atomic 1.0", "2 64 atomic 1.0", "8 64 atomic 0.4", "12 32 launch 0.0",
                          "60 32 launch 0.0", ""])

    def test_two_headers_share_a_source_and_give_no_more_groups_than_were_tuned(self):
        for kernel in ("sum", "dot"):
            rows = points("A", 63 * 64 * 16, {63: 10}, kernel=kernel, workgroup_shape="")
            self.clsweep("recommend", write_rows(self.dir / "y.csv", rows), "--emit", f"{kernel}.h")
        rows = points("A", 2**14, {2: 10}, kernel="tile", finish="", method="full", launch="each",
                      workgroup_shape="32x2")
        shown = self.clsweep("recommend", write_rows(self.dir / "y.csv", rows), "--emit", "tile.h").stdout
        self.assertIn("with groups of 32x2:", shown)
        (self.dir / "x.c").write_text("""#include "sum.h"
            #include "dot.h"
            #include "tile.h"
            int main(void) {
              return clsweep_whole_dot_float("A", 2, 64, 99999).groups != 63 ||
                     clsweep_tile_float("A", 2, 64, 1).local_size[1] != 2;
            }""")
        subprocess.run(["cc", *STRICT_C.split(), "x.c", "-o", "x"], cwd=self.dir, check=True)
        subprocess.run([self.dir / "x"], check=True)

    def test_each_length_of_a_search_has_its_winners_shown(self):
        sizes = [2**power for power in range(14, 20)]
        write_rows(self.dir / "y.csv", [row for size in sizes for flags, groups in (("fastest", 8), ("leanest", 2))
                                        for row in points("A", size, {groups: size / 1000}, flags=flags)])
        shown = self.clsweep("analyze", "y.csv").stdout
        self.assertEqual(re.findall(r"(\d+) KiB +1 us +[\d.]+ +8 +64 +2 ", shown),
                         [str(size // 1024) for size in sizes])
        self.assertIn("last bits", shown)
        self.assertIn("--groups 1..7", self.clsweep("recommend", write_rows(
            self.dir / "y.csv", points("A", 2**14, {1: 1}, flags="") + points("A", 2**14, {8: 8}, flags="fastest")),
            "--max-groups", 7).stdout)

    def test_a_scan_beyond_a_sweep_does_not_decide_the_advice(self):
        self.assertEqual([job["devices"] for job in self.advice(RESULTS / "h100.csv", RESULTS / "h100-sizes.csv")],
                         [job["devices"] for job in self.advice(RESULTS / "h100.csv")])

    def test_a_common_launch_that_is_useless_is_not_advised(self):
        write_rows(self.dir / "y.csv", points("A", 2**14, {1: 1, 63: 100}) + points("B", 2**14, {1: 1, 81: 100}))
        self.assertRegex(self.clsweep("recommend", "y.csv").stdout, "^No launch that all devices have measured suits")

    def test_the_figure_has_a_curve_for_each_finish(self):
        write_rows(self.dir / "y.csv", [row for finish in ("host", "last-group") for size in (2**14, 2**20)
                                        for row in points("A", size, {2: 1, 4: 2}, finish=finish)])
        self.clsweep("plot", "y.csv", "--kind", "finish", "-o", "y.svg")
        for text in ("host", "last-group", "calls in a row", "8.19 us", "524 us"):
            self.assertIn(text, (self.dir / "y.svg").read_text(encoding="utf-8"))
        self.assertIn("--finish", self.clsweep("plot", RESULTS / "h100.csv", "--kind", "finish", "-o", "z.svg",
                                               exit_code=2).stderr)


class HandingOver(CommandTest):
    def test_a_c_program_from_both_files_gets_right_sums(self):
        for finish in ("last-group", "atomic", "launch", "host"):
            with self.subTest(finish):
                options = words(finish=finish, size="16KiB,64KiB" if finish == "last-group" else "16KiB",
                                hints="none", layout="auto")[3:]
                result = subprocess.run([ROOT / "bench" / "check-sums", "300", *options], capture_output=True,
                                        text=True, check=False,
                                        env=environment({**QUICK, "CLSWEEP": os.fspath(CLSWEEP), "CFLAGS": STRICT_C}))
                self.assertIn("300 calls, 0 wrong", result.stdout, result.stderr)
                self.assertRegex(result.stdout, rf"sum +4,096 +[\d.]+ .?s +[\d.]+ +{finish} +3 +16 ")
