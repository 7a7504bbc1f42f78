"""What the reading commands make of rows flagged counted, racy and unproven."""

import json
import re

from curves import scaled, sweep_rows, write_rows
from harness import CommandTest

KINDS = ("groups", "threads", "heatmap", "search", "saturation", "size", "devices")


def captured_rows(is_proven, **overrides):
    """The program launches 64 groups of 256."""
    rows = sweep_rows(kernels=("scale",), **overrides)
    return [{**row, "flags": "captured" if (row["workgroups"], row["workgroup_size"], row["width"]) == (64, 256, 1)
             else "" if is_proven(row) else "unproven"} for row in rows]


def launches_in(value):
    """Every workgroup size that a JSON document names."""
    if isinstance(value, list):
        return set().union(*map(launches_in, value))
    if not isinstance(value, dict):
        return set()
    return ({value.get("workgroup_size")} - {None}) | launches_in(list(value.values()))


class ObservedFlags(CommandTest):
    def file(self, rows):
        return write_rows(self.dir / "rows.csv", rows)

    def said(self, *words):
        return " ".join(self.clsweep(*words).stdout.split())

    def printed(self, *words):
        return json.loads(self.clsweep(*words, "--json").stdout)

    def drawn(self, file, kind):
        self.clsweep("plot", file, "--kind", kind, "-o", "figure.svg", "--force")
        return (self.dir / "figure.svg").read_text(encoding="utf-8")

    def test_no_command_names_an_unproven_launch(self):
        rows = captured_rows(lambda row: row["workgroup_size"] == 256 and row["width"] == 1)
        file = self.file([{**row, "flags": "unproven fastest leanest"} if row["workgroup_size"] == 512 else row
                          for row in rows])
        self.assertEqual(launches_in(self.printed("analyze", file, "--target", 1000)), {256})
        self.assertEqual(launches_in(self.printed("recommend", file)), {256})
        for words in (("analyze", file, "--target", 1000), ("recommend", file, "--emit", "launches.h")):
            self.assertEqual(set(re.findall(r"groups? of (\d+)", self.said(*words))), {"256"})
        header = (self.dir / "launches.h").read_text(encoding="utf-8")
        self.assertEqual(set(re.findall(r"\{(\d+), 1, 1\}", header)), {"256"})
        self.clsweep("report", file, "-o", "page.html")
        page = (self.dir / "page.html").read_text(encoding="utf-8")
        cards = re.search(r'<div class="cards">.*', page)[0]
        self.assertEqual(set(re.findall(r"groups? of (\d+)", cards)), {"256"})
        self.assertIn("<td>unproven</td>", page)

    def test_unproven_launches_are_drawn_but_never_marked(self):
        rows = captured_rows(lambda row: False)
        file = self.file(rows)
        for kind in KINDS:
            with self.subTest(kind):
                figure = self.drawn(file, kind)
                self.assertEqual(figure.count("\nunproven</title>"), len(rows) - 1 if kind in KINDS[:4] else 0)
                self.assertNotIn("<circle", figure)

    def test_a_file_of_unproven_launches_has_no_peak_and_no_fault(self):
        file = self.file(sweep_rows(kernels=("scale",), flags="unproven"))
        self.assertIn("Every launch that ran is unproven", self.said("analyze", file, "--target", 10))
        self.assertEqual(self.printed("analyze", file)["series"], [])
        self.assertIn("flagged unproven", self.clsweep("recommend", file, "--emit", "o.h", exit_code=2).stderr)
        self.assertFalse((self.dir / "o.h").exists())
        self.assertIn("every launch is unproven", self.drawn(file, "groups"))
        refusal = self.clsweep("plot", file, "--kind", "size", "-o", "size.svg", exit_code=2)
        self.assertIn("all of these are unproven", refusal.stderr)
        self.clsweep("report", file, "-o", "page.html")
        self.assertIn("only unproven", self.clsweep("compare", file, file, exit_code=2).stderr)
        self.assertEqual(self.printed("fleet", file)["findings"], [])

    def test_advice_on_a_captured_kernel_is_conditional(self):
        file = self.file(captured_rows(lambda row: True, note="the second pass must change"))
        self.assertRegex(self.said("recommend", file, "--emit", "o.h"),
                         "captured from a program.* noted: the second pass must change")
        self.assertIn("captured from a program", (self.dir / "o.h").read_text(encoding="utf-8"))
        advice = self.printed("recommend", file)["recommendations"][0]
        self.assertEqual((advice["rule"], advice["devices"][0]["conditional"], advice["devices"][0]["condition"]),
                         ("fixed", True, "the second pass must change"))

    def test_a_peak_of_a_captured_kernel_stands_with_its_condition(self):
        file = self.file(captured_rows(lambda row: True, note="the second pass must change"))
        self.assertRegex(self.said("analyze", file), "peaks at .*captured from a program.* second pass must change")
        self.assertEqual(self.printed("analyze", file)["devices"][0]["best"][0]["conditions"],
                         ["the second pass must change"])

    def test_the_programs_own_launch_needs_no_condition(self):
        for command in ("recommend", "analyze"):
            self.assertNotIn("captured from", self.said(command, self.file(captured_rows(lambda row: False))))

    def test_gates_do_not_judge_unproven_launches(self):
        rows = captured_rows(lambda row: row["workgroup_size"] == 256)
        slow = scaled(rows, lambda row: 0.5 if row["flags"] == "unproven" else 1)
        files = [write_rows(self.dir / f"{host}.csv", [{**row, "host": host} for row in its_rows])
                 for host, its_rows in (("a", rows), ("b", rows), ("c", slow))]
        self.assertEqual(self.printed("compare", files[0], files[2])["compared_points"],
                         sum(row["flags"] != "unproven" for row in rows))
        self.assertEqual(self.printed("fleet", *files)["findings"], [])

    def test_a_race_is_told_with_its_lines_and_may_win(self):
        file = self.file(sweep_rows(kernels=("scale",), flags="racy", note="line 3 writes what line 7 reads"))
        self.assertRegex(self.said("analyze", file), "peaks at .* flagged racy: .* line 3 writes what line 7 reads")
        self.assertIn("line 3 writes what line 7 reads", self.clsweep("recommend", file).stderr)

    def test_counted_bytes_are_no_caution(self):
        file = self.file(sweep_rows(kernels=("scale",), flags="counted"))
        self.assertRegex(self.said("analyze", file), r"- \d+ of \d+ points flagged counted")
        self.assertEqual(self.clsweep("recommend", file).stderr, "")
