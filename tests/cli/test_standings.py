"""Several devices in one table and a few sentences, and headlines that the rows bear out."""

import csv
import html
import io
import json
import re

from curves import RESULTS, recorded_rows, sweep_rows, write_rows
from harness import CommandTest

FOUR = ("h100.csv", "h200.csv", "xeon-pocl.csv", "epyc-intel.csv")
VARIANT = r"float\d*(?: x\d+)?(?: (?:blocked|contiguous))?(?: ptx-[\w-]+)*"
LAUNCH = r"(?P<groups>[\d,]+) groups? of (?P<size>\d+)"
PEAK = rf"(?P<kernel>add|sum) (?:peaks at|reached) (?P<rate>[\d.]+) GB/s[^.]*?as (?P<variant>{VARIANT}) with {LAUNCH}"
NEED = rf"kernel \((?P<variant>{VARIANT})\) needs {LAUNCH}"


def words_of(row):
    return {
        row["kernel"], row["type"] + row["width"] * (row["width"] != "1"), *row["hints"].split(),
        *[f"x{row['unroll']}"] * (row["unroll"] != "1")
    }


def curve(device, rates, size=256):
    return [{
        "device": device,
        "kernel": "add",
        "workgroups": groups,
        "workgroup_size": size,
        "bandwidth_gbps": rate
    } for groups, rate in rates.items()]


class Headlines(CommandTest):

    def assert_measured(self, rows, work, rate, groups=None, size=None, device=None):
        words = set(re.sub(r" \d+ [MG]iB", "", work).split())
        found = [
            row for row in rows if row["status"] == "ok" and words -
            {row["layout"]} == words_of(row) and f"{float(row['bandwidth_gbps']):.{len(rate.split('.')[1])}f}" == rate
            and device in (None, row["device"]) and size in (None, row["workgroup_size"]) and (
                groups is None or groups.replace(",", "") == row["workgroups"])
        ]
        self.assertTrue(found, (work, rate, groups, size, device))

    def table(self, *names):
        return list(
            csv.reader(
                io.StringIO(self.clsweep("analyze", *(RESULTS / name for name in names), "--table", "csv").stdout)))[1:]

    def test_each_launch_stands_with_its_own_variant_and_figure(self):
        for names, count in ((["h100.csv"], 5), (["h100.csv", "h100-tune.csv"], 5), (["h200-tune.csv"], 4),
                             (["xeon-pocl.csv"], 2)):
            files = [RESULTS / name for name in names]
            rows = [row for name in names for row in recorded_rows(name)]
            self.clsweep("report", *files, "-o", "page.html", "--force")
            page = re.sub(r"<(figure|table|style|script)\b.*?</\1>",
                          "", (self.dir / "page.html").read_text(encoding="utf-8"),
                          flags=re.S)
            for text in (self.clsweep("analyze", *files).stdout, html.unescape(re.sub(r"<[^>]*>", " ", page))):
                claims = sorted((match for pattern in (PEAK, NEED)
                                 for match in re.finditer(pattern, " ".join(text.split()))),
                                key=re.Match.start)
                self.assertGreaterEqual(len(claims), count, names)
                peak = claims[0]
                for claim in claims:
                    peak = claim if "rate" in claim.groupdict() else peak
                    work = f"{peak['kernel']} {claim['variant']}"
                    if claim is peak:
                        self.assert_measured(rows, work, peak["rate"], claim["groups"], claim["size"])
                    else:
                        launch = claim["groups"].replace(",", ""), claim["size"]
                        rates = [float(row["bandwidth_gbps"]) for row in rows
                                 if words_of(row) == set(work.split()) - {row["layout"]}
                                 and (row["workgroups"], row["workgroup_size"]) == launch]
                        self.assertGreaterEqual(max(rates), 0.9 * float(peak["rate"]))

    def test_tune_prints_the_rows_that_it_wrote(self):
        said = self.clsweep("tune", "--kernel", "sum", "--size", "256KiB", "--hints", "none", "--layout", "auto",
                            "--width", "1,2", "--unroll", 1, "--groups", "1..4", "--group-size", 64,
                            "-o", "t.csv").stdout
        rows = self.rows("t.csv")
        table = re.findall(r"^sum float +(fastest|leanest) +([\d.]+) +(\d+) +(\d+) +(\d+) ", said, re.M)
        self.assertEqual(len(table), 2, said)
        for title, rate, groups, size, width in table:
            flagged = [row for row in rows if title in row["flags"]]
            self.assert_measured(flagged, "sum float" + width * (width != "1"), rate, groups, size)
        lean = re.search(r"(\d+) workgroups? of (\d+) will reach (\d+)%", " ".join(said.split()))
        self.assertEqual(lean.group(1, 2), table[1][2:4])
        self.assertAlmostEqual(int(lean[3]), 100 * float(table[1][1]) / float(table[0][1]), delta=1)

    def test_the_tuned_table_holds_rows_of_the_searches(self):
        rows = recorded_rows("h100-tune.csv") + recorded_rows("h200-tune.csv")
        table = self.table("h100-tune.csv", "h200-tune.csv")
        self.assertEqual(len(table), 8)
        for device, launch, rate, _, _, groups, size, _, variant, _ in table:
            title, kernel = launch.split()
            self.assert_measured([row for row in rows if title in row["flags"]], f"{kernel} {variant}", rate, groups,
                                 size, device)

    def test_the_table_the_sentences_and_the_rings_agree_with_the_rows(self):
        rows = recorded_rows("h100.csv") + recorded_rows("h200.csv")
        files = (RESULTS / "h100.csv", RESULTS / "h200.csv")
        table = {(row[0], row[1]): row for row in self.table("h100.csv", "h200.csv")}
        self.assertEqual(len(table), 8)
        for device, work, peak, _, items, groups, size, _ in table.values():
            self.assert_measured(rows, work, peak, device=device)
            enough = [
                row for row in rows if row["device"] == device and words_of(row) == set(work.split())
                and float(row["bandwidth_gbps"]) >= 0.9 * float(peak)
            ]
            self.assertEqual(min(int(row["work_items"]) for row in enough), int(items))
            self.assertEqual(min((int(row["workgroups"]), row["workgroup_size"]) for row in enough),
                             (int(groups), size))
        said = " ".join(self.clsweep("analyze", *files).stdout.split())
        claims = re.findall(
            r"- (add|sum): (.*?) has the higher peak, ([\d.]+) GB/s, [\d.]+ times the ([\d.]+) of (.*?)\. "
            r"For 90% of each one's own peak, \5 needs fewer workgroups \((\d+) against (\d+)\)", said)
        self.assertEqual(len(claims), 2, said)
        for kernel, high, high_rate, low_rate, low, few, many in claims:
            work = {"add": "add float4", "sum": "sum float4 x4"}[kernel]
            self.assertEqual((high_rate, many, low_rate, few), (*table[high, work][2:6:3], *table[low, work][2:6:3]))
        self.clsweep("plot", *files, "--kind", "devices", "-o", "figure.svg")
        rings = re.findall(r'fill="#(?!222222)\w+">(\d+)</text>', (self.dir / "figure.svg").read_text(encoding="utf-8"))
        self.assertEqual(sorted(rings), sorted(row[5] for row in table.values()))


class Standings(CommandTest):

    def said(self, rows, *options):
        return " ".join(self.clsweep("analyze", write_rows(self.dir / "x.csv", rows), *options).stdout.split())

    def test_four_devices_fit_80_lines_and_noise_ranks_nobody(self):
        shown = self.clsweep("analyze", *(RESULTS / name for name in FOUR)).stdout
        self.assertLessEqual(shown.count("\n"), 80)
        self.assertNotIn("falls_after_peak", shown)
        said = " ".join(self.clsweep("analyze", RESULTS / "epyc-intel.csv", RESULTS / "epyc-pocl.csv").stdout.split())
        self.assertIn("too noisy to rank", said)
        self.assertNotIn("has the higher peak", said)

    def test_a_crossing_and_a_tie(self):
        lean = curve("A", {1: 50, 2: 100, 4: 200, 8: 200, 16: 200, 32: 200})
        said = self.said(lean + curve("B", {1: 30, 2: 60, 4: 120, 8: 240, 16: 400, 32: 400}))
        for part in ("B has the higher peak, 400.0 GB/s, 2.00 times", "A needs fewer workgroups (4 against 16)",
                     "A leads from 256 to 1,024 (up to 1.67 times); B leads from 2,048 to 4,096"):
            self.assertIn(part, said)
        said = self.said(lean + curve("B", {1: 50, 2: 101, 4: 202, 8: 202, 16: 202, 32: 202}))
        for part in ("the peaks of B and A are a tie", "they tie in workgroups (4)", "they tie from 256 to 1,024"):
            self.assertIn(part, said)

    def test_a_coarser_grid_is_not_a_greater_need(self):
        said = self.said(curve("A", {1: 50, 3: 200, 8: 200, 16: 200}) + curve("B", {1: 50, 8: 200, 16: 200}))
        self.assertIn("cannot tell which needs fewer", said)

    def test_equal_workgroups_are_compared_in_equal_sizes(self):
        rates = {groups: groups for groups in (1, 2, 4, 8, 16)}
        rows = curve("A", rates, 64) + curve("B", rates, 64) + curve("B", {groups: 16 * groups
                                                                           for groups in rates}, 1024)
        [pair] = json.loads(self.said(rows, "--json"))["comparisons"]
        self.assertEqual([stretch["faster"] for stretch in pair["at_equal_workgroups"]["ranges"]], [None])

    def test_devices_with_other_kernels_are_not_ranked(self):
        said = self.said(sweep_rows(kernels=("add", )) + sweep_rows("Model B", kernels=("sum", )))
        self.assertIn("Not compared", said)
        self.assertNotIn("higher peak", said)

    def test_filters_order_and_names(self):
        rows = sweep_rows("GH200") + sweep_rows("NVIDIA H200") + sweep_rows("Z", kernels=("add", ))
        path = write_rows(self.dir / "x.csv", rows)
        result = self.clsweep("analyze", path, "--table", "csv", "-d", "H200", "--kernel", "sum")
        self.assertEqual({line.split(",")[0] for line in result.stdout.splitlines()[1:]}, {"NVIDIA H200"})
        self.assertIn("all of GH200, Z; kernel add", result.stderr)
        self.assertIn("all of Z", self.clsweep("analyze", path, "--kernel", "sum").stderr)
        result = self.clsweep("analyze", path, "--table", "csv", "-d", "z", "-d", "gh200", "--name", "GH200=Grace",
                              "--variant", "plain")
        self.assertEqual([line.split(",")[0] for line in result.stdout.splitlines()[1:]], ["Z", "Grace", "Grace"])
        self.assertIn("two devices one", self.clsweep("analyze", path, "--name", "GH200=Z", exit_code=2).stderr)

    def test_text_stays_text_in_every_export(self):
        name = r"=1+1 \input{x} 50%_$&#~^ <b>|*a*"
        path = write_rows(self.dir / "x.csv", sweep_rows(name, sizes=(64, )))
        shown = {kind: self.clsweep("analyze", path, "--table", kind).stdout for kind in ("csv", "markdown", "latex")}
        self.assertEqual(list(csv.reader(io.StringIO(shown["csv"])))[1][0], "'" + name)
        self.assertIn(r"&lt;b&gt;\|\*a\*", shown["markdown"])
        self.assertIn(r"=1+1 \textbackslash{}input\{x\} 50\%\_\$\&\#\textasciitilde{}\textasciicircum{} \textless{}b",
                      shown["latex"])


class NothingGoesUnsaid(CommandTest):

    def test_doubtful_figures_are_warned_of_wherever_they_are_used(self):
        path = write_rows(self.dir / "x.csv", recorded_rows(flags="overcounted"))
        for words in (("analyze", "--table", "csv"), ("recommend",), ("compare", RESULTS / "h100.csv"),
                      ("plot", "-o", "x.svg")):
            self.assertIn("may be far too high", self.clsweep(*words, path).stderr)

    def test_what_a_figure_or_table_leaves_out_is_named(self):
        for words, other, named in ((("plot", "-o", "a.svg"), "h200-tune.csv", "curves of sweeps are left out"),
                                    (("plot", "-o", "b.svg"), "h100-memory.csv", "h100-memory.csv"),
                                    (("analyze", "--table", "csv"), "h200-tune.csv", "searches are left out")):
            self.assertIn(named, self.clsweep(*words, RESULTS / "h100.csv", RESULTS / other).stderr)
        self.clsweep("plot", RESULTS / "h100.csv", "--kind", "devices", "--group-size", 64, "-o", "c.svg")
        self.assertIn("filters", (self.dir / "c.svg").read_text(encoding="utf-8"))

    def test_a_small_lead_at_one_count_between_ties_is_none(self):
        rates = {2**power: min(100 * 2**power, 3000) for power in range(9)}
        for factor, leads in ((1.09, False), (1.3, True)):
            path = write_rows(self.dir / "x.csv", curve("A", rates) + curve("B", {**rates, 4: 400 * factor}))
            self.assertEqual("B leads" in " ".join(self.clsweep("analyze", path).stdout.split()), leads)

    def test_scans_do_not_take_the_place_of_curves(self):
        scans = [write_rows(self.dir / f"{number}.csv", [
            {**row, **{key: other[key] for key in ("host", "device", "device_id", "pin_gbps")},
             "bandwidth_gbps": 4700} for row in recorded_rows("h100-sizes.csv")])
            for number, other in enumerate(recorded_rows(name)[0] for name in FOUR[:2])]
        shown = self.clsweep("analyze", *(RESULTS / name for name in FOUR[:2]), *scans).stdout
        self.assertIn("At equal work-items of sum float4 x4", " ".join(shown.split()))

    def test_a_filter_does_not_turn_a_search_into_curves(self):
        shown = self.clsweep("analyze", RESULTS / "h100-tune.csv", "--group-size", 64).stdout
        self.assertNotIn("verdict", shown)

    def test_a_comparison_across_models_names_both(self):
        path = write_rows(self.dir / "x.csv", recorded_rows(device="Other"))
        self.assertRegex(self.clsweep("compare", RESULTS / "h100.csv", path).stdout, "from NVIDIA H100.* to Other")
