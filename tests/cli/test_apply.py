"""`capture --apply` gives a proven launch to the calls that it holds for, and `compare` says what came of that."""

import json
import shutil
from collections import Counter

from harness import ROOT
from layered import LayerTest
from test_capture import CaptureTest


class Applying(CaptureTest, LayerTest):
    def apply(self, *options, words=(), **layer):
        """What it said, and how many calls of each kernel reached the driver with groups of 64."""
        result = self.clsweep("capture", "--apply", *options, "--", *self.program, *words, env=self.layer(**layer))
        self.assertEqual({line.split()[1] for line in result.stdout.splitlines()}, {"0"})
        changed = Counter(launch.kernel for launch in self.launches() if launch.group_size == 64)
        return " ".join(result.stderr.split()), changed

    def compare(self, *folders, exit_code):
        return json.loads(self.clsweep("compare", "--json", *folders, exit_code=exit_code).stdout)

    def test_advice_goes_to_the_calls_that_it_was_proven_for(self):
        self.program = [self.python()[0], ROOT / "tests/clients/applied.py"]
        (self.dir / "factor.h").write_text("#define FACTOR 2\n")
        # The layer makes the program's own groups slow, so that there is advice on any machine.
        slow = self.layer(fault="stall", group_size=4, milliseconds=20, stalls=10**6)
        _, rows = self.capture(self.program, "--groups", 1, "--group-size", 64, "--samples", 5, "--budget", 600,
                               command="profile", env=slow)
        self.assertEqual({name: row["holds_for"] for name, row in rows.items()},
                         {"each": "every_call", "chunks": "these_arguments"})
        self.assertEqual({(row["calls"], row["matching_calls"]) for row in rows.values()}, {("2", "2")})
        (self.dir / "out").rename(self.dir / "moved")
        files = {path: path.read_bytes() for path in (self.dir / "moved").iterdir()}

        said, changed = self.apply("moved/")
        self.assertEqual(changed, {"each": 2, "chunks": 2})
        self.assertIn("changed the launch of 4 calls", said)
        self.assertEqual(list((self.dir / "moved-applied").glob("*.cl")), [])
        comparison = self.compare("moved", "moved-applied", exit_code=0)
        self.assertEqual(comparison["read_back"], "same")
        self.assertEqual({one["kernel"]: one["advised_calls"] for one in comparison["kernels"]}, changed)

        said, changed = self.apply("moved", words=["varied"])
        self.assertEqual(changed, {"each": 3, "chunks": 2})
        self.assertRegex(said, r"each: 3 calls ran with .* 3 calls had another global size")
        self.assertRegex(said, r"chunks: 2 calls ran with .* 4 calls had other values or sizes")
        self.assertEqual(self.compare("moved", "moved-applied-2", exit_code=1)["read_back"], "different")

        said, _ = self.apply("moved", "-o", "refused", fault="refuse", group_size=64)
        self.assertIn("each: not applied. 2 calls kept the program's own launch", said)
        self.assertEqual({(row["local_size"], row["calls"]) for row in self.rows("refused/kernels.csv")}, {("4", "2")})

        said, changed = self.apply("moved", persona="mi210")
        self.assertEqual(changed, {})
        self.assertIn("the device that was searched", said)

        (self.dir / "factor.h").write_text("#define FACTOR 2.f\n")
        said, changed = self.apply("moved")
        self.assertEqual(changed, {})
        self.assertIn("other headers", said)

        result = self.clsweep("capture", "--apply", "moved", "-o", "./moved/", "--force", "--", "touch", "ran",
                              exit_code=2)
        self.assertIn("would replace the advice", result.stderr)
        self.assertFalse((self.dir / "ran").exists())
        self.assertEqual({path: path.read_bytes() for path in (self.dir / "moved").iterdir()}, files)

    def test_folders_that_cannot_be_applied_or_judged(self):
        shutil.copytree(ROOT / "tests/samples/capture-1", self.dir / "old")
        result = self.clsweep("capture", "--apply", "old", "--", "sh", "-c", "exit 7", exit_code=7)
        self.assertIn("so the program runs with its own launches", result.stderr)
        self.assertIn("kernels.csv", self.clsweep("capture", "--apply", "none", "--", "true", exit_code=2).stderr)
        comparison = self.compare("old", "old", exit_code=4)
        self.assertEqual((comparison["unknown_because"], comparison["gain"]), ("no_account", None))
        self.assertEqual({one["gain"] for one in comparison["kernels"]}, {1})
        for words in (("old", "old", "old"), ("old", "old", "--tolerance", 3), ("old/kernels.csv", "old/kernels.csv")):
            self.clsweep("compare", *words, exit_code=2)
