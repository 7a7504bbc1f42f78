"""The first answer, from sweeps with a deep variant and from searches, and the page and figures around it."""

import html
import json
import re
import xml.etree.ElementTree as ElementTree

from curves import RESULTS, recorded_rows, sweep_rows, write_rows
from harness import CommandTest

# By kernel, unroll and size of group. Past their knees they are saws, as on the real cards.
DEEP = {
    "h100": {("add", 32, 256): {1: 122, 8: 960, 16: 1879, 24: 2670, 26: 2774, 28: 2852, 32: 2929, 40: 2674, 48: 2767},
             ("sum", 8, 1024): {1: 150, 8: 1000, 16: 1912, 24: 2547, 26: 2620, 28: 2688, 30: 2860, 32: 2955, 40: 2823,
                                48: 2925, 64: 3020}},
    "h200": {("add", 32, 256): {1: 124, 8: 985, 16: 1950, 32: 3700, 34: 3870, 36: 4053, 40: 4100, 48: 3900},
             ("sum", 16, 512): {1: 152, 8: 1065, 16: 2050, 32: 3600, 40: 4050, 42: 4200, 48: 4300}}}


def deep_rows(card, deep=None, **overrides):
    rows = recorded_rows(f"{card}.csv", **overrides)
    return rows + [{**rows[0], "kernel": kernel, "width": 4, "unroll": unroll, "workgroups": groups,
                    "workgroup_size": size, "work_items": groups * size, "bandwidth_gbps": rate, "flags": "",
                    "bandwidth_low_gbps": rate * 0.997, "bandwidth_high_gbps": rate * 1.003}
                   for (kernel, unroll, size), rates in (deep or DEEP[card]).items() for groups, rate in rates.items()]


class HeadlineTest(CommandTest):
    def file(self, name, rows=None):
        return write_rows(self.dir / f"{name}.csv", rows or deep_rows(name))

    def said(self, *words, exit_code=0):
        return " ".join(self.clsweep(*words, exit_code=exit_code).stdout.split())

    def printed(self, *words):
        return json.loads(self.clsweep(*words, "--json").stdout)

    def page(self, *files):
        self.clsweep("report", *files, "-o", "page.html", "--force")
        return (self.dir / "page.html").read_text(encoding="utf-8")

    def figure(self, *words):
        self.stderr = self.clsweep("plot", *words, "-o", "x.svg", "--force").stderr
        return ElementTree.parse(self.dir / "x.svg").getroot()


def texts_of(figure):
    return [text.text for text in figure.findall(".//{*}text")]


class OneDevice(HeadlineTest):
    def test_a_deep_variants_slope_is_not_taken_for_a_latency(self):
        rates = {groups: min(120 * groups, 2900) for groups in (1, 2, 4, 8, 16, 24, 32, 48)}
        said = self.said("analyze", self.file("h100", deep_rows("h100", {("add", 32, 256): rates})))
        self.assertRegex(said, "add float4 x32: 6,144 work-items")
        self.assertEqual(set(re.findall(r"latency of [\d.]+ (\w+)", said)), {"ns"})

    def test_a_deep_variants_verdict_is_explained_where_it_stands(self):
        for files in ([self.file("h100")], [self.file("h100"), self.file("h200")]):
            self.assertIn("Rise only: measured with few groups alone", self.said("analyze", *files))
        self.assertNotIn("Rise only", self.said("analyze", self.file("other", sweep_rows())))

    def test_a_launch_on_other_arrays_names_them(self):
        rows = deep_rows("h100")
        rows += [{**rows[-1], "kernel": "add", "unroll": 32, "array_bytes": 2**32, "workgroups": 93,
                  "workgroup_size": 64, "work_items": 5952}]
        self.assertIn("or 93 of 64 (5,952) on 4 GiB arrays.", self.said("analyze", self.file("h100", rows)))

    def test_a_scan_of_sizes_gets_no_panel_among_the_curves(self):
        scan = [{**row, "unroll": 3} for row in recorded_rows("h100-sizes.csv")]
        figures = self.page(self.file("h100"), self.file("scan", scan)).split('role="img"')
        by_groups = next(one for one in figures if one.startswith(' aria-label="Bandwidth by workgroup count:'))
        self.assertIn(">add float4<", by_groups)
        self.assertNotIn("float4 x3<", by_groups)

    def test_the_whole_story_in_the_terminal_and_on_the_page(self):
        file = self.file("h100")
        cards = re.search(r'<div class="cards">.*', self.page(file))[0]
        for text in (self.said("analyze", file), html.unescape(cards)):
            for words in ("3079.3 GB/s", "the best kernel (float4 x32) needs 26 groups of 256 (6,656 threads)",
                          "A plain kernel (float) needs 2,048 groups", "With 224 groups of 1024 it gets to 86%",
                          "32 loads of 16 bytes in flight per array, not one of 4 bytes",
                          "(float4 x8) needs 30 groups of 1024", "A plain kernel (float) gets to only 71%"):
                self.assertIn(words, text)
            self.assertNotIn("scatter", text)

    def test_a_deep_variant_is_held_against_its_kernels_peak(self):
        found = self.printed("analyze", self.file("h100"))
        keys = "fewest_workgroups", "kernel_peak_gbps", "verdict", "remarks"
        add, total = (found["series"][index]["peak_gbps"] for index in (1, 4))
        self.assertEqual([[series[key] for key in keys] for series in found["series"] if series["unroll"] > 4],
                         [[26, add, None, []], [30, total, None, []]])
        weak = self.file("weak", deep_rows("h100", {("add", 32, 256): {1: 50, 8: 400, 16: 800, 32: 1500}}))
        self.assertRegex(self.said("analyze", weak),
                         r"\(float4\) needs 80 groups.* add float4 x32 1500.0 45% not reached")
        self.assertIsNone(self.printed("analyze", weak)["series"][2]["fewest_workgroups"])

    def test_a_wide_variant_in_one_size_of_group_keeps_its_own_curve(self):
        found = self.printed("analyze", self.file("h100"), "--group-size", 256)
        self.assertEqual([series["unroll"] for series in found["series"] if series["kernel_peak_gbps"]], [32])

    def test_the_fewest_threads_may_be_another_launch(self):
        file = self.file("x", deep_rows("h100", {**DEEP["h100"], ("sum", 32, 128): {32: 1500, 64: 2900}}))
        self.assertIn("needs 30 groups of 1024 (30,720 threads). The fewest threads are 8,192, in 64 groups of 128 as "
                      "float4 x32.", self.said("analyze", file))

    def test_a_search_counts_but_not_its_lucky_samples(self):
        searched = recorded_rows("h100-tune.csv")
        [winner] = (row for row in searched if row["kernel"] == "add" and "leanest" in row["flags"])
        lucky = {**winner, "workgroups": 20, "work_items": "", "flags": ""}
        files = RESULTS / "h100.csv", self.file("search", [*searched, lucky])
        best = self.printed("analyze", *files)["devices"][0]["best"][0]
        self.assertEqual(best["leanest"]["workgroups"], int(winner["workgroups"]))
        self.assertIn(f"needs {winner['workgroups']} groups", re.search(r'<div class="cards">.*', self.page(*files))[0])
        lower = self.printed("analyze", *files, "--threshold", 80)["devices"][0]["best"][0]
        self.assertLessEqual(lower["leanest"]["workgroups"], 20)

    def test_names_stay_plain_and_cautions_with_what_they_concern(self):
        search = self.file("search", [{**row, "flags": row["flags"] or "throttled"}
                                      for row in recorded_rows("h100-tune.csv")])
        calls = self.file("calls", [{**row, "method": "queued", "finish": "atomic", "array_bytes": size}
                                    for size in (2**28, 2**29, 2**30) for row in recorded_rows("h100-tune.csv")
                                    if row["kernel"] == "sum" and row["flags"] in ("fastest", "leanest")])
        page = self.page(RESULTS / "h100.csv", RESULTS / "h100-sizes.csv", search, calls)
        verdict, tuned = page.split("<h2>Figures")[0].split("<h2>Tuned launches")
        self.assertIn("<td>add float4</td>", verdict)
        self.assertNotRegex(page, r"<td>[^<]*(strided window|strided 1 GiB)")
        self.assertLess(verdict.index("each size of the arrays"), verdict.index("flagged cached"))
        for words in ("flagged throttled", "Queued figures"):
            self.assertEqual((words in verdict, words in tuned), (False, True), words)
        self.assertEqual(tuned.count("<td>fastest sum</td>"), 1)


class SeveralRuns(HeadlineTest):
    def test_the_best_kernels_of_two_devices_compare_whatever_their_depth(self):
        files = self.file("h100"), self.file("h200")
        said = self.said("analyze", *files)
        self.assertIn("fewer workgroups (26 against 36) and work-items (6,656 against 9,216)", said)
        self.assertIn("fewer workgroups (30 against 42). GB/s", said)
        self.assertRegex(said, r"H200 sum 152.0 tie 1065.0 \+6.5% ")
        texts = texts_of(self.figure(*files, "--kind", "devices", "--kernel", "sum"))
        self.assertLessEqual({"sum float4 x8", "but float4 x16 on NVIDIA H200", "30", "42"}, set(texts))

    def test_a_deep_variant_on_one_side_is_named_and_decides_no_equal_count(self):
        files = self.file("h100"), RESULTS / "h200.csv"
        self.assertIn("add (only some had a search or a deep variant)", self.said("analyze", *files))
        found = self.printed("analyze", *files)
        self.assertEqual({found["series"][point["series"]]["kernel_peak_gbps"] for ranking in found["rankings"]
                          for figures in ranking["at_equal_workgroups"] for point in figures["points"]}, {None})

    def test_every_shared_kernel_is_compared(self):
        kernels = ("add", "copy", "dot", "sum", "triad")
        rows = [row for device, peak in (("A", 3000), ("B", 4000))
                for row in sweep_rows(device, peak, sizes=(256,), kernels=kernels)]
        said = self.said("analyze", self.file("x", rows))
        self.assertEqual(tuple(re.findall(r"- (\w+): B has the higher peak", said)), kernels)

    def test_gates_pass_whichever_deep_variant_a_run_has(self):
        moved = {key: {groups + (groups > 26): rate for groups, rate in rates.items()}
                 for key, rates in DEEP["h100"].items()}
        other = {("add", 16, 512): DEEP["h100"]["add", 32, 256], ("sum", 16, 512): DEEP["h100"]["sum", 8, 1024]}
        files = [self.file(host, deep_rows("h100", deep, host=host))
                 for host, deep in (("a", None), ("b", None), ("c", moved), ("d", other))]
        for pair in ((RESULTS / "h100.csv", files[0]), (files[0], RESULTS / "h100.csv"), files[1:3], files[2:]):
            self.assertIn("PASS", self.said("compare", *pair))
        self.assertIn("4 of 4", self.said("fleet", *files))

    def test_recommend_takes_the_deep_variant_for_few_groups_only(self):
        for limit, unrolls in (((), [1, 4]), (("--max-groups", 32), [32, 8])):
            advice = self.printed("recommend", self.file("h100"), *limit)["recommendations"]
            self.assertEqual([(one["unroll"], one["endorsement"]) for one in advice],
                             [(unroll, "advised") for unroll in unrolls])

    def test_a_full_table_of_points_has_every_device(self):
        rows = [{"device": device, "kernel": "add", "workgroups": groups, "workgroup_size": 64, "bandwidth_gbps": rate}
                for device, rate in (("A", 900), ("B", 100)) for groups in range(1, 3002)]
        points = self.page(self.file("x", rows)).split("<h2>Points")[1]
        self.assertEqual([points.count(f"<tr><td>{device}: add") for device in "AB"], [1500, 1500])


class ForAPaper(HeadlineTest):
    def test_a_bare_figure_prints_its_note(self):
        texts = texts_of(self.figure(RESULTS / "h100.csv", RESULTS / "h200.csv", "--kind", "devices", "--bare"))
        self.assertRegex(self.stderr, r"(?s)For your caption.*are not\s+shown")
        self.assertNotIn("shown", " ".join(texts))

    def test_an_open_range_starts_at_the_data(self):
        words = RESULTS / "h100.csv", "--kind", "threads", "--kernel", "add"
        self.assertEqual(texts_of(self.figure(*words, "--x-range", "1..")), texts_of(self.figure(*words)))

    def test_each_curves_colour_is_in_the_legend(self):
        rows = sweep_rows(kernels=("add",), sizes=(64, 256))
        rows += [{**row, "kernel": "theirs", "workgroups": "", "workgroup_size": ""}
                 for row in rows if row["workgroup_size"] == 64]
        figure = self.figure(self.file("x", rows), "--kind", "threads")
        self.assertLessEqual({line.get("stroke") for line in figure.findall(".//{*}polyline")},
                             {key.get("fill") for key in figure.findall("{*}g")})

    def test_a_table_for_programs_has_numbers(self):
        header, row = self.clsweep("analyze", RESULTS / "h100.csv", "--table", "csv").stdout.splitlines()[:2]
        cells = dict(zip(header.split(","), row.split(",")))
        self.assertEqual((cells["share of pin"], cells["group size"]), ("0.8565", "1024"))
