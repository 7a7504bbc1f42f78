"""A point that kills the process, hangs or loses the device costs that point, and the rest are measured."""

import json

from layered import LayerTest, sweep_words

SEARCH = {"hints": "none", "layout": "auto", "budget": 60}
# The layer's settings, and what the note must say of the cause.
ENDS = (({"fault": "segfault"}, "SIGSEGV|[Ss]egmentation"), ({"fault": "abort"}, "SIGABRT|[Aa]bort"),
        ({"fault": "exit", "status": 0}, "exit|ended"), ({"fault": "exit", "status": 1}, "exit|ended"),
        ({"fault": "lose_device"}, "lost"))
HUNG = "hung|timeout"


class CrashTest(LayerTest):
    def one_row_a_point(self, name):
        return self.honest_rows(name)

    def assert_only_two_groups_failed(self, result, cause, name="out.csv"):
        rows = sorted(self.one_row_a_point(name), key=lambda row: row["workgroups"])
        self.assertEqual([(row["workgroups"], row["status"]) for row in rows],
                         [("1", "ok"), ("2", "failed"), ("3", "ok")])
        self.assertRegex(rows[1]["note"], cause)
        self.assertRegex(result.stderr, "add .* 2 groups of 16")
        self.assertTrue(json.loads((self.dir / name).with_suffix(".json").read_text())["finished"])


class Sweep(CrashTest):
    def test_each_way_to_end(self):
        for settings, cause in ENDS:
            with self.subTest(settings):
                result = self.layered(sweep_words(force=""), exit_code=3, groups=2, **settings)
                self.assert_only_two_groups_failed(result, cause)

    def test_a_crash_at_every_point_ends_too(self):
        self.layered(sweep_words(), exit_code=3, fault="segfault")
        self.assertEqual([row["status"] for row in self.honest_rows()], ["failed"] * 3)

    def test_resuming_does_not_walk_into_the_same_fault(self):
        self.layered(sweep_words(), exit_code=3, fault="lose_device", groups=2)
        before = self.honest_rows()
        self.clsweep(*sweep_words(resume=""), exit_code=3, env=self.layer(fault="lose_device", groups=2))
        self.assertEqual((self.logged("fault"), len(before), self.honest_rows()), ([], 3, before))

    def test_a_point_that_ran_out_of_time_is_tried_again_only_with_more(self):
        result, timeout = self.until_hung(sweep_words(), groups=2)
        self.assert_only_two_groups_failed(result, HUNG)
        self.assertIn("--timeout", result.stderr)
        before = self.honest_rows()

        self.layered(sweep_words(resume="", timeout=timeout), exit_code=3)
        self.assertEqual((self.launches(), self.honest_rows()), ([], before))

        self.layered(sweep_words(resume="", timeout=600))
        self.assertEqual(sorted((row["workgroups"], row["status"]) for row in self.honest_rows()),
                         [("1", "ok"), ("2", "ok"), ("3", "ok")])


class Profile(CrashTest):
    def test_the_page_is_written_and_gives_the_cause(self):
        result = self.layered(["profile", *sweep_words("p")[1:]], exit_code=3, fault="segfault", groups=2)
        self.assert_only_two_groups_failed(result, ENDS[0][1], "p/sweep.csv")
        self.assertRegex((self.dir / "p" / "report.html").read_text(), ENDS[0][1])

    def test_the_folder_that_it_chose_is_kept(self):
        result = self.layered(["profile", *sweep_words()[3:]], exit_code=3, fault="abort", groups=2)
        self.assertEqual([path.name for path in self.dir.glob("clsweep-profile*")], ["clsweep-profile"])
        self.assert_only_two_groups_failed(result, ENDS[1][1], "clsweep-profile/sweep.csv")


class Tune(CrashTest):
    def one_row_a_point(self, name):
        """A search keeps every measurement of a launch, but must try a fatal one only once."""
        rows = self.honest_rows(name)
        return [*{row["workgroups"]: row for row in rows if row["status"] == "ok"}.values(),
                *(row for row in rows if row["status"] != "ok")]

    def test_each_way_to_end(self):
        for settings, cause in ENDS:
            with self.subTest(settings):
                result = self.layered(["tune", *sweep_words(force="", **SEARCH)[1:]], exit_code=3, groups=2, **settings)
                self.assert_only_two_groups_failed(result, cause)
                self.assertEqual(sum("fastest" in row["flags"].split() for row in self.honest_rows()), 1)

    def test_a_hang(self):
        result, _ = self.until_hung(["tune", *sweep_words(**SEARCH)[1:]], groups=2)
        self.assert_only_two_groups_failed(result, HUNG)

    def test_with_no_output_it_still_finds_a_winner_and_leaves_no_file(self):
        result = self.layered(["tune", *sweep_words(json="", **SEARCH)[3:]], exit_code=3, fault="segfault", groups=2)
        [found] = json.loads(result.stdout)["results"]
        self.assertIn(found["fastest"]["workgroups"], (1, 3))
        self.assertRegex(result.stderr, "add .* 2 groups of 16")
        self.assertEqual([path.name for path in self.dir.iterdir()], ["layer.log"])


class RealCrashes(LayerTest):
    """Launches that bring PoCL down. Where clsweep sees that coming, it may skip them."""

    def assert_costs_only(self, words, column, good, bad):
        # With no Clang, no observation stops the kernel first.
        result = self.clsweep(*words, exit_code=None, env={"CLSWEEP_CLANG": "/none"})
        statuses = self.column("status", by=column)
        self.assertEqual(statuses.get(good), {"ok"}, result.stderr)
        self.assertIn((statuses.get(bad), result.returncode), (({"failed"}, 3), ({"skipped"}, 0)), result.stderr)
        self.assertTrue(json.loads((self.dir / "out.json").read_text())["finished"])

    def assert_second_value_costs_only_its_rows(self, body, macro, good, bad):
        (self.dir / "my.cl").write_text(
            f"kernel void k(global float* y, global const float* x, ulong first, ulong count) {{ {body} }}")
        (self.dir / "my.ini").write_text(
            f"kernel = k\narguments = y:out, x:in, first, count\n[define]\n{macro} = {good}, {bad}\n")
        words = sweep_words(kernel=None, width=None, unroll=None, kernel_file="my.cl", groups="1,2")
        self.assert_costs_only(words, "hints", f"{macro}={good}", f"{macro}={bad}")
        self.assertEqual(len(self.honest_rows()), 4)

    LOOP = "for (ulong i = first + get_global_id(0); i < first + count; i += get_global_size(0))"

    def test_a_kernel_that_reads_far_beyond_its_array(self):
        self.assert_second_value_costs_only_its_rows(f"{self.LOOP} y[i] = x[i * STRIDE];", "STRIDE", 1, 2**30)

    def test_a_kernel_with_more_local_memory_than_there_is(self):
        body = (f"local float tile[TILE]; {self.LOOP} "
                "{ tile[i * 977 % TILE] = x[i]; y[i] = x[i] + (tile[get_local_id(0)] > 9e30f); }")
        self.assert_second_value_costs_only_its_rows(body, "TILE", 64, 2**26)

    def test_more_groups_than_the_driver_can_count(self):
        self.assert_costs_only(sweep_words(width=16, groups=f"1,{2**32}"), "workgroups", "1", str(2**32))
