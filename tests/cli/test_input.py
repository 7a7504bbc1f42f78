"""A CSV that went through a spreadsheet, a crash or another release."""

import csv
import io
import json

from curves import sweep_rows, write_rows
from harness import ROOT, CommandTest


def saved(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(table)
    return text.getvalue()


class Input(CommandTest):
    def setUp(self):
        super().setUp()
        rows = sweep_rows("Card, the best", sizes=(1024,), kernels=("add",))
        self.header, self.body = list(rows[0]), [list(map(str, row.values())) for row in rows]
        self.table = [self.header, *self.body]
        self.clean = saved(self.table)

    def analyze(self, text, exit_code=0):
        (self.dir / "x.csv").write_bytes(text.encode())
        return self.clsweep("analyze", "--json", "x.csv", exit_code=exit_code)

    def changed(self, column, value):
        body = [list(row) for row in self.body]
        body[2][self.header.index(column)] = value
        return saved([self.header, *body])

    def test_every_form_gives_the_same_answer(self):
        commas = [[cell.replace(".", ",") if cell.replace(".", "", 1).isdigit() else cell for cell in row]
                  for row in self.table]
        forms = {
            "byte-order mark and CRLF": "\ufeff" + saved(self.table, lineterminator="\r\n"),
            "semicolons and decimal commas": saved(commas, delimiter=";"),
            "tabs": saved(self.table, delimiter="\t"),
            "quotes everywhere": saved(self.table, quoting=csv.QUOTE_ALL),
            "reordered and extra columns": saved([[*row[::-1], "mine"] for row in self.table]),
            "reordered rows": saved([self.header, *self.body[::-1]]),
            "capitals": saved([[name.upper() for name in self.header], *self.body]).replace(",ok,", ",OK,"),
            "capital values": self.clean.replace(",add,float,", ",ADD,Float,"),
            "no-break spaces": self.clean.replace("Card, the", "Card,\u00a0the", 1),
            "NA from R": saved([[cell or "NA" for cell in row] for row in self.table]),
            "padding": saved([[f" {cell} " for cell in row] for row in self.table]),
            "empty rows": saved([[], self.header, [""] * len(self.header), *self.body, []]),
            "a title": "My results, March\n\n" + self.clean,
            "cat": saved(self.table[:9]) + saved([self.header, *self.table[9:]]),
            "no final newline": self.clean.rstrip("\n")}
        wanted = self.analyze(self.clean).stdout
        for name, text in forms.items():
            with self.subTest(name):
                result = self.analyze(text)
                self.assertEqual((result.stdout, result.stderr), (wanted, ""))

    def test_a_last_line_cut_short_is_dropped_with_a_warning(self):
        result = self.analyze(self.clean[:-30])
        whole_lines = self.analyze(saved(self.table[:-1]))
        # The run counts as unfinished, so no limit is named and nothing is remarked on.
        self.assertEqual(json.loads(result.stdout)["series"],
                         [{**series, "limit": "unknown", "remarks": []}
                          for series in json.loads(whole_lines.stdout)["series"]])
        self.assertIn(f"x.csv:{len(self.table)}: the last line is cut short", result.stderr)

    def test_a_broken_file_names_the_line_and_the_cause(self):
        for text, cause in ((self.changed("bandwidth_gbps", "fast"), "x.csv:4: bandwidth_gbps is 'fast'"),
                            (self.changed("bandwidth_gbps", "-3"), "x.csv:4: .* above zero"),
                            (self.changed("work_items", "7"), "x.csv:4: work_items is '7'"),
                            (self.changed("format", "2"), "x.csv:4: this is format 2"),
                            (saved([self.header, self.body[0][:5], *self.body]), "x.csv:2: 5 fields"),
                            ("work_items;bandwidth_gbps\n1;1.234\n", "x.csv:2: .* may mean 1.234 or 1234"),
                            ("a,b\n1,2\n", "no header with a bandwidth_gbps"), ("", "empty")):
            with self.subTest(cause):
                self.assertRegex(self.analyze(text, exit_code=2).stderr, cause)

    def test_a_file_over_the_limit_is_refused(self):
        with open(write_rows(self.dir / "big.csv", sweep_rows()), "r+b") as file:
            file.truncate(256 * 2**20 + 1)
        self.assertIn("256 MiB", self.clsweep("analyze", "big.csv", exit_code=2).stderr)


class ReleasedFormats(CommandTest):
    """Files as releases wrote them. A sample is never edited: a new format adds its own."""

    SAMPLES = ROOT / "tests" / "samples"

    def test_anonymous_cards_stay_apart_though_only_one_file_has_a_finish(self):
        rows = [{**row, "host": ""} for row in sweep_rows(sizes=(1024,), kernels=("add",))]
        write_rows(self.dir / "old.csv", [{key: row[key] for key in row if key != "finish"} for row in rows])
        write_rows(self.dir / "new.csv", [{**row, "finish": "none"} for row in rows])
        found = json.loads(self.clsweep("analyze", "--json", "old.csv", "new.csv").stdout)
        self.assertEqual({series["host"] for series in found["series"]}, {"new", "old"})

    def test_sweep_format_1_and_its_record(self):
        sample = self.SAMPLES / "sweep-1.csv"
        found = json.loads(self.clsweep("analyze", "--json", sample).stdout)
        rows = self.rows(sample)
        self.assertEqual(sum(series["points"] for series in found["series"]) + len(found["not_ok"]), len(rows))
        self.assertEqual(max(series["peak_gbps"] for series in found["series"]),
                         max(float(row["bandwidth_gbps"] or 0) for row in rows))
        self.clsweep("report", sample, "-o", "x.html")
        self.assertIn("--group-size 16,8192", (self.dir / "x.html").read_text())

    def test_memory_and_offload_format_1(self):
        result = self.clsweep("report", self.SAMPLES / "memory-1.csv", self.SAMPLES / "offload-1.csv", "-o", "x.html")
        self.assertNotIn("warning", result.stderr)
        self.assertRegex((self.dir / "x.html").read_text(), r"(?s)L2 far.*jacobi")
