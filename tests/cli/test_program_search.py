"""What follows the program in `profile`: which launches are tried, in what time, and with whose output."""

import json

from harness import ROOT
from layered import LayerTest
from test_capture import CaptureTest


class ProgramSearch(CaptureTest, LayerTest):
    def run_on(self, work_items, size, *kernels, command="profile", options=(), **more):
        program = [self.python()[0], ROOT / "tests/clients/launches.py", work_items, size, *kernels]
        # Far more than the work needs, even on a busy machine.
        usual = ("--samples", 5, *(() if "--budget" in options else ("--budget", 600))) if command == "profile" else ()
        return self.capture(program, *usual, *options, command=command, **more)

    def sizes_tried(self):
        return {int(row["workgroup_size"]) for row in self.rows("out/sweep.csv") if row["status"] == "ok"}

    def test_replays_print_nothing_into_the_programs_output(self):
        for command, options in (("capture", ()), ("profile", ("--group-size", 64))):
            result, rows = self.run_on(4096, 4, "says", command=command, options=options)
            self.assertRegex(result.stdout, r"\Afirst=[\d.]+\n\Z")
            self.assertNotIn("first=", result.stderr)
            self.assertEqual(rows["says"]["launch"], "each")

    def test_divisors_of_the_range_are_tried(self):
        work_items = 3 * 7 * 17 * 29
        for kernel in ("unguarded", "sees_its_group"):
            with self.subTest(kernel):
                _, rows = self.run_on(work_items, 1, kernel)
                self.assertEqual({work_items % size for size in self.sizes_tried()}, {0})
                self.assertLessEqual({1, 51, 203}, self.sizes_tried())
                self.assertNotIn("Pad", rows[kernel]["note"])

    def test_a_prime_range_is_to_be_padded(self):
        _, rows = self.run_on(10007, 0, "unguarded")
        self.assertRegex(rows["unguarded"]["note"], r"must divide 10007.* up to 10048.* get_global_id\(0\) >= 10007")

    def test_the_budget_ends_even_a_launch_that_never_does(self):
        _, rows = self.run_on(4096, 4, "unguarded", options=("--budget", 0.001))
        self.assertEqual(rows["unguarded"]["note"], "Not saved: the budget ran out first; raise --budget.")
        _, rows = self.run_on(4096, 4, "unguarded", options=("--budget", 5, "--timeout", 1e6),
                              env=self.layer(fault="hang", group_size=256))
        self.assertIn("the budget ran out first", rows["unguarded"]["note"])
        self.assertEqual(rows["unguarded"]["best_seconds"], "")

    def test_a_kernel_that_hangs_leaves_time_to_the_others(self):
        _, rows = self.run_on(4096, 4, "never_ends", "unguarded", "sees_its_group",
                              options=("--budget", 12, "--group-size", 64))
        self.assertIn("used up its share of the budget", rows["never_ends"]["note"])
        self.assertNotIn("see the errors", rows["unguarded"]["note"])

    def test_a_search_that_was_cut_short_is_not_to_be_resumed(self):
        self.run_on(4096, 4, "unguarded", options=("--group-size", 64))
        record = self.dir / "out/sweep.json"
        record.write_text(json.dumps({**json.loads(record.read_text()), "finished": False}))
        said = " ".join(self.clsweep("analyze", "out/sweep.csv", exit_code=None).stdout.split())
        self.assertIn("--force and a larger --budget", said)
        self.assertNotIn("--resume", said)

    def test_a_crash_costs_one_kernels_advice_or_one_launch(self):
        # The copy gets groups of 3, to see whether the range may be rounded up.
        _, rows = self.run_on(4096, 4, "unguarded", command="capture", env=self.layer(fault="segfault", group_size=3))
        self.assertEqual(rows["unguarded"]["file"], "unguarded.cl")
        self.assertIn("its copy crashed or hung", rows["unguarded"]["note"])
        _, rows = self.run_on(4096, 4, "unguarded", options=("--group-size", "64,256"),
                              env=self.layer(fault="segfault", group_size=256))
        self.assertEqual({(row["workgroup_size"], row["status"]) for row in self.rows("out/sweep.csv")},
                         {("4", "ok"), ("64", "ok"), ("256", "failed")})
        self.assertNotEqual(rows["unguarded"]["replay_seconds"], "")

    def test_a_macro_of_the_groups_size_changes_with_it(self):
        _, rows = self.run_on(1 << 18, 4, "required", options=("--group-size", 256))
        row = rows["required"]
        self.assertEqual((row["launch"], self.sizes_tried()), ("each", {4, 256}))
        self.assertNotIn("unproven", {flag for row in self.rows("out/sweep.csv") for flag in row["flags"].split()})
        self.assertIn("WGS = group_size", (self.dir / "out/required.ini").read_text())
        if row["best_seconds"]:
            self.assertRegex(row["note"], "local size of 256.* -D WGS=256 in place of 4")

    def test_a_macro_with_another_effect_stays_as_it_is(self):
        traps = ("scaled", "chooses", "measures", "subtracts", "takes_its_type", "asks_a_helper")
        _, rows = self.run_on(1024, 4, "tree", *traps, command="capture", options=("--top", 10))
        self.assertEqual({name: row["launch"] for name, row in rows.items()},
                         {"tree": "each", **dict.fromkeys(traps, "fixed")})
        descriptor = (self.dir / "out/tree.ini").read_text()
        self.assertRegex(descriptor, r"(?s)options = -DUNUSED=4\n.*fold = sum.*\[define\]\nWGS = group_size")
