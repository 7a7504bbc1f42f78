"""A gate exits 0 only if it judged all that it claims to, and its last line says what that was."""

import json

from curves import RESULTS, recorded_rows, scaled, write_rows
from harness import CommandTest
from layered import sweep_words

H100 = RESULTS / "h100.csv"


def last_line(result):
    return result.stdout.splitlines()[-1]


def card(host, speed=1, **overrides):
    return scaled(recorded_rows(host=host, **overrides), lambda row: speed)


class GateTest(CommandTest):
    def file(self, rows, name="new", finished=True):
        if not finished:
            device = {key: rows[0][key] for key in ("host", "device", "device_id")}
            (self.dir / f"{name}.json").write_text(json.dumps(
                {"format": 1, "version": "0.1.0", "command": "clsweep sweep", "finished": False, "devices": [device]}))
        return write_rows(self.dir / f"{name}.csv", rows)

    def fleet(self, cards, *options, exit_code):
        return self.clsweep("fleet", *(self.file(rows, rows[0]["host"]) for rows in cards), *options,
                            exit_code=exit_code)


class Compare(GateTest):
    def assert_no_pass(self, rows):
        result = self.clsweep("compare", H100, self.file(rows), exit_code=None)
        self.assertIn(result.returncode, (1, 4), result.stdout + result.stderr)

    def test_a_well_measured_loss_of_half_at_one_of_the_fastest_launches_is_not_noise(self):
        def is_that_launch(row):
            return (row["kernel"], row["width"], row["workgroups"], row["workgroup_size"]) == launch

        launch = "add", "4", "65536", "1024"
        self.assert_no_pass(scaled(recorded_rows(), lambda row: 0.5 if is_that_launch(row) else 1))

    def test_series_that_gave_way_to_slower_variants_are_no_plain_subset(self):
        rows = [{**row, "unroll": "8"} if row["width"] == "4" else row for row in recorded_rows()]
        self.assert_no_pass(scaled(rows, lambda row: 0.5 if row["width"] == "4" else 1))

    def test_a_plain_subset_passes_and_the_last_line_counts_it(self):
        total = len(recorded_rows())
        self.assertIn(f"3 of {total}", last_line(self.clsweep("compare", H100, self.file(recorded_rows()[:3]))))
        self.assertIn(f"{total} of {total}", last_line(self.clsweep("compare", H100, H100)))

    def test_a_share_of_the_baseline_can_be_required(self):
        half = self.file(recorded_rows()[::2])
        for new, percent, exit_code in ((half, 45, 0), (half, 55, 4), (H100, 100, 0)):
            self.clsweep("compare", H100, new, "--require", percent, exit_code=exit_code)
        for percent in (-1, 101, "nan", "most"):
            self.assertIn("--require", self.clsweep("compare", H100, H100, f"--require={percent}", exit_code=2).stderr)

    def test_an_unfinished_baseline_passes_nothing(self):
        self.clsweep("compare", self.file(recorded_rows()[:6], finished=False), H100, exit_code=4)

    def test_a_changed_driver_is_named(self):
        shown = self.clsweep("compare", H100, self.file(card("", 0.8, driver="999.1")), exit_code=1).stdout
        for text in ("driver", recorded_rows()[0]["driver"], "999.1"):
            self.assertIn(text, shown)


class Fleet(GateTest):
    def test_the_last_line_counts_the_devices_that_were_judged(self):
        line = last_line(self.fleet([card(host) for host in ("a", "b", "c")], exit_code=0))
        self.assertRegex(line, r"\b3\b")
        self.assertIn("judged", line)
        self.assertNotIn("not judged", line)

    def test_a_smaller_array_does_not_hide_a_card_at_half_speed(self):
        cards = [card("a"), card("b"), card("slowpoke", 0.5, array_bytes=2**29)]
        self.assertIn("slowpoke", self.fleet(cards, exit_code=1).stdout)
        [finding] = json.loads(self.fleet(cards, "--json", exit_code=1).stdout)["findings"]
        self.assertEqual((finding["host"], finding["problems"]), ("slowpoke", ["slow"]))

    def test_a_card_with_no_work_in_common_with_its_model_is_not_cleared(self):
        other_work = [{**row, "kernel": "dot"} for row in card("stranger") if row["kernel"] == "sum"]
        self.assertIn("stranger", self.fleet([card("a"), card("b"), other_work], exit_code=4).stdout)

    def test_a_card_alone_of_its_model_passes_unjudged(self):
        for cards in ([card("a")], [card("a"), card("b"), card("c", device="Model B")]):
            self.assertIn("not judged", last_line(self.fleet(cards, exit_code=0)))

    def test_cards_that_are_all_slow_show_their_share_of_pin(self):
        cards = [card(host, 0.6) for host in ("a", "b", "c", "d")]
        # Their add reaches 55% of pin, and their sum 57%.
        self.assertRegex(self.fleet(cards, exit_code=0).stdout, r"(?s)pin.*\b5[57]%")
        self.fleet(cards, "--min-share", 80, exit_code=1)

    def test_throttling_is_named(self):
        cards = [card("a"), card("b"), card("c", 0.8, flags="throttled")]
        self.assertIn("throttl", self.fleet(cards, exit_code=1).stdout.lower())


class Floors(GateTest):
    def assert_both(self, rows, option, value, exit_code):
        for command in ("analyze", "fleet"):
            for form in ([], ["--json"]):
                with self.subTest(command, option=option, value=value, form=form):
                    self.clsweep(command, self.file(rows), option, value, *form, exit_code=exit_code)

    def test_the_best_figure_of_each_kernel_must_reach_them(self):
        # At its best add has 92% of pin, under 3100 GB/s; sum has 95%, and 3169.
        for option, met, missed_by_add in (("--min-gbps", 3000, 3130), ("--min-share", 90, 93.5)):
            self.assert_both(card("a"), option, met, 0)
            self.assert_both(card("a"), option, missed_by_add, 1)

    def test_one_device_below_is_enough(self):
        self.assert_both(card("a") + card("b", 0.5, device="Model B"), "--min-gbps", 2000, 1)

    def test_a_share_needs_the_pin_bandwidth(self):
        self.assert_both(card("a", pin_gbps=""), "--min-share", 50, 4)
        self.assert_both(card("a", pin_gbps=""), "--min-gbps", 2000, 0)

    def test_figures_from_a_cache_do_not_count(self):
        cached = card("a", flags="cached", array_bytes=2**20)
        self.assert_both(cached, "--min-gbps", 2000, 4)
        self.assert_both(cached + card("a", 0.5), "--min-gbps", 2000, 1)

    def test_an_unfinished_run_cannot_meet_them(self):
        path = self.file(card("a")[:6], finished=False)
        self.clsweep("analyze", path, "--min-gbps", 2000, exit_code=4)
        # For a fleet an unfinished run is a finding in itself.
        self.assertIn(self.clsweep("fleet", path, "--min-gbps", 2000, exit_code=None).returncode, (1, 4))

    def test_a_floor_that_anything_would_meet_is_refused(self):
        for option in ("--min-gbps", "--min-share"):
            for value in (-1, "nan"):
                self.assertIn(option, self.clsweep("analyze", H100, f"{option}={value}", exit_code=2).stderr)


class Tune(CommandTest):
    def test_a_search_with_no_winner_fails_where_a_sweep_of_skipped_points_does_not(self):
        self.clsweep(*sweep_words(group_size=2**16))
        self.assertEqual({row["status"] for row in self.rows("out.csv")}, {"skipped"})
        self.clsweep("tune", *sweep_words(group_size=2**16)[3:], exit_code=3)
