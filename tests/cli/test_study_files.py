"""analyze and compare take the files of memory and offload too."""

import json

from curves import RESULTS, recorded_rows, scaled, write_rows
from harness import CommandTest

MEMORY, OFFLOAD = RESULTS / "h100-memory.csv", RESULTS / "h100-offload.csv"


class Analyze(CommandTest):
    def test_it_prints_what_the_study_found(self):
        self.assertIn("L2 far", self.clsweep("analyze", MEMORY).stdout)
        self.assertIn("jacobi", self.clsweep("analyze", OFFLOAD).stdout)

    def test_each_kind_of_file_has_its_key_in_the_json(self):
        found = json.loads(self.clsweep("analyze", RESULTS / "h100.csv", MEMORY, OFFLOAD, "--json").stdout)
        self.assertEqual(len(found["series"]), 4)
        self.assertIn("L2 far", json.dumps(found["memory"]))
        self.assertIn("jacobi", json.dumps(found["offload"]))


class Compare(CommandTest):
    def assert_gated(self, base, slower):
        worse = write_rows(self.dir / "worse.csv", slower)
        self.assertIn("PASS", self.clsweep("compare", base, base).stdout)
        self.assertIn("FAIL", self.clsweep("compare", base, worse, exit_code=1).stdout)
        self.clsweep("compare", worse, base)

    def test_twice_the_latency_fails(self):
        self.assert_gated(MEMORY, scaled(recorded_rows(MEMORY.name), lambda row: 2,
                                         ("latency_ns", "latency_low_ns", "latency_high_ns")))

    def test_transfers_that_take_twice_as_long_fail(self):
        rows = scaled(recorded_rows(OFFLOAD.name), lambda row: 2 if row["section"] == "transfer" else 1, ("seconds",))
        self.assert_gated(OFFLOAD, scaled(rows, lambda row: 0.5, ("transfer_gbps",)))
