"""A driver that misbehaves never gets a figure into the file."""

from layered import LayerTest, sweep_words

OK, SKIPPED, WRONG, FAILED = {"ok"}, {"skipped"}, {"wrong"}, {"failed"}


class SilentFaults(LayerTest):
    def test_a_dropped_launch_is_wrong_even_after_good_ones(self) -> None:
        for kernel in ("add", "sum", "maxdiff"):
            with self.subTest(kernel):
                self.layered(sweep_words(kernel=kernel, force=""), exit_code=1, fault="drop", groups=2, after=1)
                self.assertEqual(self.column("status"), {"1": OK, "2": WRONG, "3": OK})

    def test_a_lost_last_group_is_wrong(self) -> None:
        self.layered(sweep_words(kernel="add,sum,maxdiff", groups="1,3"), exit_code=1, fault="lose_last_group")
        self.assertEqual(self.column("status", by="kernel"), {"add": WRONG, "sum": WRONG, "maxdiff": WRONG})

    def test_a_long_float_sum_passes_and_fails_without_one_group(self) -> None:
        words = sweep_words(kernel="sum", size=4 * 2**25, groups=1024, samples=1, full_array="", force="")
        self.layered(words)
        self.assert_all_ok(1)
        self.layered(words, exit_code=1, fault="lose_last_group")
        self.assertEqual(self.column("status"), {"1024": WRONG})

    def test_a_check_that_does_not_run_passes_nothing(self) -> None:
        self.layered(sweep_words(kernel="add,sum"), exit_code=1, fault="drop_checks")
        self.assertEqual(self.column("status", by="kernel"), {"add": WRONG, "sum": WRONG})

    def test_a_good_checked_launch_does_not_vouch_for_dropped_timed_ones(self) -> None:
        for clock in ("", "constant"):
            with self.subTest(clock=clock):
                self.layered(sweep_words(size="64MiB", groups=1, full_array="", force=""), exit_code=1,
                             fault="drop_timed", clock=clock)
                self.assertEqual(self.column("status"), {"1": WRONG})


class ReportedFaults(LayerTest):
    def test_a_refused_group_size_skips_only_its_rows(self) -> None:
        self.layered(sweep_words(group_size="16,32"), fault="refuse", group_size=32)
        self.assertEqual(self.column("status", by="workgroup_size"), {"16": OK, "32": SKIPPED})
        self.assertIn("CL_INVALID_WORK_GROUP_SIZE", self.column("note", by="workgroup_size")["32"].pop())

    def test_a_lack_of_resources_on_a_living_device_costs_one_point(self) -> None:
        self.layered(sweep_words(), fault="fail", groups=2)
        self.assertEqual(self.column("status"), {"1": OK, "2": SKIPPED, "3": OK})

    def test_a_failed_build_costs_one_variant_and_shows_its_log_once(self) -> None:
        result = self.layered(sweep_words(width="1,4"), exit_code=3, fault="build", source="#define WIDTH 4")
        self.assertEqual(self.column("status", by="width"), {"1": OK, "4": FAILED})
        self.assertEqual(result.stderr.count('"ran out", of registers'), 1)
        self.assertIn("CL_BUILD_PROGRAM_FAILURE", result.stderr)
        self.assertNotIn("\x1b", result.stdout + result.stderr)

    def test_a_failed_allocation_costs_one_size(self) -> None:
        for fault in ("allocation", "lazy_allocation"):
            with self.subTest(fault):
                self.layered(sweep_words(size="256KiB,1MiB", force=""), exit_code=3, fault=fault, bytes=2**20)
                self.assertEqual(self.column("status", by="array_bytes"), {"262144": OK, "1048576": FAILED})
                self.assertIn("CL_MEM_OBJECT_ALLOCATION_FAILURE", self.rows("out.csv")[-1]["note"])


class OwnFaults(LayerTest):
    def test_an_unexpected_exception_is_not_blamed_on_the_input(self) -> None:
        for words in (sweep_words(), ["tune", *sweep_words("tune.csv")[1:]], ["memory", "--max-size", "4KiB"],
                      ["offload", "--workload", "add", "--elements", "64"], ["devices", "--check"]):
            with self.subTest(words[0]):
                message = self.layered(words, exit_code=70, fault="throw").stderr
                self.assertIn("a broken invariant", message)
                self.assertIn("fault in clsweep", message)


class Clocks(LayerTest):
    def test_bent_event_times_give_way_to_the_host_with_one_warning(self) -> None:
        for clock in ("short", "long", "constant", "backwards", "unavailable"):
            with self.subTest(clock):
                result = self.layered(sweep_words(force=""), clock=clock)
                self.assertEqual(self.column("timer", by="status"), {"ok": {"host"}})
                self.assertEqual(result.stderr.count("event times"), 1)

    def test_the_host_clock_gives_the_time_that_a_launch_took(self) -> None:
        self.layered(sweep_words(groups=1, full_array=""), clock="short", fault="slow", milliseconds=30)
        [row] = self.honest_rows()
        self.assertTrue(0.015 <= float(row["seconds_per_launch"]) < 0.5, row)

    def test_a_timer_that_ticks_each_millisecond_gives_way_to_the_host(self) -> None:
        # Arrays that take a few ticks, so that the event times look plausible.
        self.layered(sweep_words(size="64MiB"), clock="coarse")
        self.assertEqual(self.column("timer", by="status"), {"ok": {"host"}})

    def test_a_window_that_shrank_while_the_host_stalled_grows_back(self) -> None:
        self.layered(sweep_words(size="64MiB", groups=1, group_size=64, samples=None), clock="constant",
                     fault="stall", stalls=20, milliseconds=8)
        [row] = self.honest_rows()
        # A collapsed window has a few KiB, and a sound one some MiB.
        self.assertEqual(row["status"], "ok")
        self.assertGreater(int(row["bytes_per_launch"]), 64 * 1024)


class Flags(LayerTest):
    def flagged(self, flag: str) -> set[bool]:
        return {flag in row["flags"].split() for row in self.honest_rows()}

    def test_above_pin(self) -> None:
        summary = self.layered(sweep_words(pin_bandwidth="1e-6")).stdout
        self.assertEqual(self.flagged("above_pin"), {True})
        self.assertRegex(summary, r"! .*above_pin")
        self.layered(sweep_words(force=""), persona="h100")
        self.assertEqual(self.flagged("above_pin"), {False})
        self.assertAlmostEqual(float(self.rows("out.csv")[0]["pin_gbps"]), 3352.3, delta=0.5)

    def test_throttled_by_power_or_heat_but_not_by_idling(self) -> None:
        for reasons, throttled in ((0x1, False), (0x2, False), (0x4, True), (0x41, True)):
            with self.subTest(reasons=reasons):
                summary = self.layered(sweep_words(force=""), persona="h100", nvml_reasons=reasons).stdout
                self.assertEqual(self.flagged("throttled"), {throttled})
                self.assertEqual("throttled" in summary, throttled)

    def test_noisy(self) -> None:
        summary = self.layered(sweep_words(groups=1, full_array=""), clock="constant", fault="uneven",
                               milliseconds=20).stdout
        self.assertEqual(self.flagged("noisy"), {True})
        self.assertRegex(summary, r"! .*noisy")

    def test_arrays_within_the_cache_are_never_called_memory_bandwidth(self) -> None:
        summary = self.layered(sweep_words(size="8MiB", pin_bandwidth=560), persona="arc").stdout
        self.assertEqual(self.flagged("cached"), {True})
        self.assertIn("from a cache", summary)
        self.assertNotIn("of the pin bandwidth", summary)

    def test_arrays_far_beyond_the_cache_are_not_flagged(self) -> None:
        self.layered(sweep_words(size="32MiB", groups=1), persona="integrated")
        self.assertEqual(self.flagged("cached"), {False})

    def test_another_process_on_the_gpu_gets_a_warning(self) -> None:
        self.assertIn("2 other processes", self.layered(sweep_words(), persona="h100", nvml_processes=2).stderr)
        self.assertNotIn("other process", self.layered(sweep_words(force=""), persona="h100").stderr)

    def test_a_grid_that_ends_while_bandwidth_climbs_says_how_to_extend_it(self) -> None:
        summary = self.layered(sweep_words(groups="1,2,8", full_array="", samples=3), clock="constant",
                               fault="slow", milliseconds=120).stdout
        self.assertIn("still rising", summary)
        self.assertRegex(summary, r"--groups\s+1\.\.\d+x2")
