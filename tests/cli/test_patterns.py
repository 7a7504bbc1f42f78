"""Strides, offsets, gathers and scatters, from the command line to the page."""

import json
import shutil

from harness import ROOT
from layered import LayerTest, sweep_words

STRIDES = [ROOT / "results" / f"{card}-strides.csv" for card in ("h100", "h200")]
LENGTH = 10007


class Measuring(LayerTest):
    def test_each_pattern_is_checked_counts_what_it_uses_and_resumes(self) -> None:
        words = sweep_words(kernel="copy,scatter", stride="1,3", offset="0,5", size=4 * LENGTH, groups=2, full_array="")
        self.clsweep(*words)
        self.assert_all_ok(5)
        self.assertEqual({(row["kernel"], row["stride"], row["offset"]): int(row["bytes_per_launch"])
                          for row in self.rows("out.csv")},
                         {("scatter", "1", "0"): 12 * LENGTH,
                          **{("copy", str(stride), str(offset)): 8 * len(range(offset, LENGTH, stride))
                             for stride in (1, 3) for offset in (0, 5)}})
        whole = (self.dir / "out.csv").read_text().splitlines(keepends=True)
        (self.dir / "out.csv").write_text("".join(whole[:3]))
        self.clsweep(*words, "--resume")
        self.assert_all_ok(5)
        words[words.index("1,3")] = "1,2"
        self.assertIn("--stride was", self.clsweep(*words, "--resume", exit_code=2).stderr)

    def test_a_launch_that_does_nothing_is_wrong(self) -> None:
        for options in ({"kernel": "scatter"}, {"kernel": "copy", "stride": "3"}):
            self.layered(sweep_words("out.csv", force="", **options), exit_code=1, fault="drop", groups=2, after=1)
            self.assertEqual(self.column("status"), {"1": {"ok"}, "2": {"wrong"}, "3": {"ok"}})

    def test_tune_has_a_winner_for_each_stride(self) -> None:
        words = ["tune", *sweep_words(kernel="copy", stride="1,3", hints="none", layout="auto", groups=2)[1:]]
        results = json.loads(self.clsweep(*words, "--json").stdout)["results"]
        self.assertEqual([result["fastest"]["stride"] for result in results], [1, 3])
        self.assertIn("one --stride", self.clsweep(*words, "--force", "--emit", "k.cl", exit_code=2).stderr)

    def test_what_makes_no_sense_is_refused(self) -> None:
        for options, cause in (({"kernel": "gather", "stride": "2"}, "reads in order"),
                               ({"kernel": "write", "offset": "1"}, "reads in order"),
                               ({"stride": "0"}, "1 or more"), ({"offset": "0..8+0"}, "never grows"),
                               ({"kernel": "scatter", "timing": "queued"}, "not timed by calls"),
                               ({"offset": "64", "size": "256"}, "ends before --offset 64")):
            self.assertIn(cause, self.clsweep(*sweep_words("out.csv", **options), exit_code=2).stderr)


class Reading(LayerTest):
    def test_both_cards_fetch_64_bytes_and_only_the_plain_copy_is_a_headline(self) -> None:
        for device in json.loads(self.clsweep("analyze", *STRIDES, "--json").stdout)["devices"]:
            self.assertEqual((device["fetch_block_bytes"], len(device["best"]), len(device["patterns"])), (64, 1, 63))

    def test_another_tools_stride_is_read_only_on_request(self) -> None:
        (self.dir / "t.csv").write_text("work_items,bandwidth_gbps,Stride,offset\n64,1,2,-4\n128,2,2,4KB\n")
        for options, stride in (((), 1), (("--columns", "stride=stride"), 2), (("--set", "stride=3"), 3)):
            done = self.clsweep("analyze", "t.csv", "--json", *options)
            self.assertEqual([(one["stride"], one["offset"]) for one in json.loads(done.stdout)["series"]],
                             [(stride, 0)])
            self.assertIn("the column offset is ignored", done.stderr)

    def test_figures_and_the_page(self) -> None:
        self.clsweep("plot", *STRIDES, "-o", "s.svg")
        self.assertRegex((self.dir / "s.svg").read_text(), "(?s)What a stride costs.*64 bytes")
        refusal = self.clsweep("plot", STRIDES[0], "--kind", "offset", "-o", "o.svg", exit_code=2)
        self.assertIn("--offset 0..32", refusal.stderr)
        self.clsweep("report", STRIDES[0], "-o", "s.html")
        self.assertRegex((self.dir / "s.html").read_text(), "(?s)copy stride 8.*What a stride costs")

    def test_another_stride_is_never_compared_or_advised_as_the_same_work(self) -> None:
        shutil.copy(STRIDES[0], self.dir / "s.csv")
        self.clsweep("recommend", "s.csv", "--emit", "launch.h")
        self.assertIn("clsweep_copy_float_stride_8(", (self.dir / "launch.h").read_text())
        series = json.loads(self.clsweep("compare", STRIDES[0], "s.csv", "--json").stdout)["series"]
        self.assertEqual({one["stride"] for one in series}, set(range(1, 65)))
