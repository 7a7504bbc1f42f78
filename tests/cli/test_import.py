"""Other tools' tables, read as their user describes them."""

import json

from curves import RESULTS
from harness import CommandTest

POINTS = ((1, 9500.5), (2, 19000.25), (4, 37000.0), (8, 38000.0))
NAMED = ("--columns", "work_items=Threads,bandwidth_gbps=Rate", "--unit", "MB/s")
NUMBERED = ("--columns", "work_items=1,bandwidth_gbps=3", "--unit", "MB/s")


def lines(pattern):
    return "".join(pattern.format(*point) + "\n" for point in POINTS)


class Import(CommandTest):

    def analyze(self, text, *options, exit_code=0):
        (self.dir / "theirs.txt").write_bytes(text.encode())
        return self.clsweep("analyze", "theirs.txt", "--json", *options, exit_code=exit_code)

    def test_a_bad_first_row_is_not_passed_over_in_silence(self):
        for row in ("1K,7,50000", "16,7,ERR", "16,7,50 GB/s"):
            text = f"Threads,n,Rate\n{row}\n" + lines("{},7,{}")
            self.assertIn("theirs.txt:2:", self.analyze(text, *NAMED, exit_code=2).stderr)
            self.assertIn("line 2 has a cell that is no number", self.analyze(text, *NUMBERED).stderr)

    def test_every_shape_of_table_gives_the_same_figures(self):
        blanks = lines("  {}\t 7   {} ")
        for text, options in (("Threads,n,Rate\n" + lines("{},7,{}"),
                               NAMED), ("\ufeffA title\r\nTHREADS;n;Rate\r\n" + lines("{};7;{}\r").replace(".", ","),
                                        NAMED), ("# Threads n Rate\n" + blanks + "  # done in 3 s, 4 runs\n", NAMED),
                              ("Threads n Rate\n------- - ----\n" + blanks + "\nThreads n Rate\n",
                               NAMED), ("| Threads | n | Rate |\n|---|---|---|\n" + lines("| {} | 7 | {} |"), NAMED),
                              ("Threads,n,Rate\n" + lines("{},7,{}"),
                               ("--columns", "work_items=Threads,bandwidth_gbps=3", "--unit",
                                "MB/s")), ("Version 2.1 on 4 cores\nthread count   n   best rate\n" + blanks, NUMBERED),
                              (lines("{}, x, {}"), NUMBERED), ("work_items bandwidth_gbps\n" + lines("{} {}"),
                                                               ("--unit", "MB/s"))):
            with self.subTest(text):
                [series] = json.loads(self.analyze(text, *options).stdout)["series"]
                self.assertEqual((series["points"], series["knee_work_items"]), (4, 4))
                self.assertAlmostEqual(series["peak_gbps"], 38)

    def test_our_files_are_read_as_they_are_beside_theirs(self):
        found = json.loads(
            self.analyze(lines("{} READ {}"), RESULTS / "h100.csv", *NUMBERED, "--columns", "kernel=2", "--rename",
                         "read=sum", "--set", "device=Theirs,type=float").stdout)
        self.assertEqual(found["series"][:4],
                         json.loads(self.clsweep("analyze", RESULTS / "h100.csv", "--json").stdout)["series"])
        self.assertEqual([found["series"][4][key] for key in ("device", "kernel", "type")], ["Theirs", "sum", "float"])

    def test_every_reader_takes_the_options(self):
        (self.dir / "t.txt").write_text(lines("{} 64 {}"))
        for command in (["plot", "-o", "t.svg"], ["report", "-o", "t.html"], ["compare",
                                                                              "t.txt"], ["recommend"], ["fleet"]):
            self.clsweep(*command, "t.txt", "--columns", "workgroups=1,workgroup_size=2,bandwidth_gbps=3")

    def test_each_refusal_names_its_cause(self):
        table = "Threads,n,Rate\n" + lines("{},7,{}")
        for text, options, said in ((table, (), r"1 'Threads', 2 'n', 3 'Rate'.*--columns"),
                                    (lines("{} 7 {}"), (), r"line 1 has the columns 1 '1', 2 '7', 3 '9500.5'"),
                                    ('{"results": [1, 2]}', (), "is JSON"), ("Nothing was measured.\n", (),
                                                                             "no line with numbers"),
                                    (table, ("--columns", "work_items=Threads,bandwidth_gbps=Speed"),
                                     "3 'Rate'"), (table, ("--columns", "work_items=Threads"),
                                                   "must say which is bandwidth_gbps"),
                                    (table, ("--columns", "bandwidth_gbps=Rate"),
                                     "neither work_items.*'Threads'"), (table, ("--columns", "threads=1"),
                                                                        "one of our columns"),
                                    (table, ("--columns", "work_items=0"),
                                     "from 1"), (table, ("--columns", "work_items=1,bandwidth_gbps=1"),
                                                 "twice"), (table, (*NAMED[:3], "Gb/s"),
                                                            "GB/s"), (table + "16,7,fast\n", NAMED,
                                                                      "theirs.txt:6: bandwidth_gbps is 'fast'"),
                                    ("Threads Run time Rate\n" + lines("{} 7 {} 1 2"), NAMED, "numbers alone"),
                                    ("work_items,kernel,bandwidth_gbps,kernel\n" + lines("{},a,{},b"), (),
                                     "--columns kernel=2")):
            with self.subTest(said):
                self.assertRegex(self.analyze(text, *options, exit_code=2).stderr, said)

    def test_an_option_that_has_no_effect_is_named(self):
        said = self.analyze("work_items,bandwidth_gbps\n" + lines("{},{}"), *NAMED, "--rename", "read=sum").stderr
        self.assertRegex(said, "(?s)without --columns and --unit.*no kernel called read")

    def test_times_give_bandwidths(self):
        table = "Kernel,Duration (us),Global,Local\nadd,80.0,1048576,32\nadd,40.0,1048576,128\n"
        options = ("--columns", "seconds_per_launch=Duration (us),work_items=Global,workgroup_size=Local",
                   "--unit", "seconds_per_launch=us")
        for given in (("--set", "bytes_per_launch=12000000"),
                      ("--set", "bytes_per_launch=0.012", "--unit", "bytes_per_launch=GB")):
            peak = json.loads(self.analyze(table, *options, *given).stdout)["series"][0]["peak"]
            self.assertEqual((peak["workgroups"], peak["workgroup_size"]), (8192, 128))
            self.assertAlmostEqual(peak["bandwidth_gbps"], 300)
        for text, more, said in ((table, (), "--set bytes_per_launch=N"),
                                 (table + "add,0,64,64\n", given, "theirs.txt:4: seconds_per_launch is '0'"),
                                 (table, ("--unit", "array_bytes=us"), "KiB.* for array_bytes"),
                                 (table, ("--unit", "work_items=KiB"), "times or sizes"),
                                 (table, ("--unit", "seconds_per_launch=ms"), "a second time")):
            self.assertRegex(self.analyze(text, *options, *more, exit_code=2).stderr, said)

    def test_a_row_of_totals_is_left_out_with_a_warning(self):
        for header, row, total in (("kernel,work_items,bandwidth_gbps", "add,{},{}", "Total,15,103500"),
                                   ("kernel,work_items,bandwidth_gbps", "add,{},{}", "TOTAL:,,103500"),
                                   ("run,work_items,bandwidth_gbps", "a,{},{}", "Grand Total,15,103500"),
                                   ("work_items,kernel,bandwidth_gbps", "{},add,{}", "15,Totals,103500")):
            with self.subTest(total):
                result = self.analyze(f"{header}\n{lines(row)}{total}\n")
                [series] = json.loads(result.stdout)["series"]
                self.assertEqual(series["peak"]["bandwidth_gbps"], 38000)
                self.assertIn("theirs.txt:6: this row of totals was left out", result.stderr)
        kept = self.analyze("kernel,work_items,bandwidth_gbps\n" + lines("total,{},{}"), "--rename", "total=sum")
        self.assertEqual((json.loads(kept.stdout)["series"][0]["kernel"], kept.stderr), ("sum", ""))

    def test_letter_case_and_blanks_make_no_other_kernel(self):
        table = "kernel,work_items,bandwidth_gbps\nvec add,1,10\nVec  Add,2,20\nVECADD,4,40\nvec\u00a0add,8,41\n"
        for options, name in (((), "vec add"), (("--rename", "Vec Add=add"), "add")):
            self.assertEqual([one["kernel"] for one in json.loads(self.analyze(table, *options).stdout)["series"]],
                             [name])

    def test_latencies_by_fractional_sizes(self):
        steps = ((0.015625, 0.02), (0.03125, 0.02), (0.0625, 0.02), (512, 0.37), (768, 0.37), (1024, 0.37))
        table = "MiB us\n" + "".join(f"{size} {time}\n" for size, time in steps)
        for columns in ("footprint_bytes=MiB,latency_ns=us", "footprint_bytes=1,latency_ns=2"):
            found = self.analyze(table, "--columns", columns, "--unit", "footprint_bytes=MiB,latency_ns=us")
            [device] = json.loads(found.stdout)["memory"]
            self.assertAlmostEqual(device["memory_latency_ns"], 370)
            self.assertEqual(device["levels"][0]["capacity_bytes"], 65536)
        self.assertIn("--unit footprint_bytes=", self.analyze(table, "--columns", columns, exit_code=2).stderr)

    def test_a_repeated_column_is_ignored_if_nothing_rests_on_it_or_else_chosen(self):
        result = self.analyze("work_items,samples,bandwidth_gbps,samples\n" + lines("{},9,{},40"))
        self.assertIn("two columns are called samples", result.stderr)
        result = self.analyze("work_items,kernel,bandwidth_gbps,kernel\n" + lines("{},a,{},b"), "--columns", "kernel=4")
        self.assertEqual(json.loads(result.stdout)["series"][0]["kernel"], "b")
