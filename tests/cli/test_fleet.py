"""fleet."""

import json

from curves import RESULTS, fleet_rows, sweep_rows, without_bandwidth, write_rows
from harness import CommandTest


class Fleet(CommandTest):
    def fleet(self, exit_code):
        return json.loads(self.clsweep("fleet", *sorted(self.dir.glob("*.csv")), "--json", exit_code=exit_code).stdout)

    def findings(self):
        return {(found["host"], found["device_id"]): found["problems"] for found in self.fleet(1)["findings"]}

    def test_three_slow_devices_among_a_thousand(self):
        write_rows(self.dir / "all.csv", fleet_rows(1000, slow=(7, 500, 999)))
        self.assertEqual(self.findings(), {(f"node{number:04}", "0000:3b:00.0"): ["slow"] for number in (7, 500, 999)})

    def test_each_model_is_held_against_its_own(self):
        for number, (model, peak) in enumerate([("A", 3000), ("A", 2990), ("B", 1000), ("B", 1010)]):
            write_rows(self.dir / f"{number}.csv", sweep_rows(model, peak, host=f"n{number}"))
        self.assertEqual([(model["device"], len(model["devices"])) for model in self.fleet(0)["models"]], [("A", 2), ("B", 2)])

    def test_a_sweep_a_search_and_a_scan_of_sizes_on_one_card_are_one_device(self):
        files = [RESULTS / name for name in ("h100.csv", "h100-tune.csv", "h100-sizes.csv")]
        [model] = json.loads(self.clsweep("fleet", *files, "--json").stdout)["models"]
        self.assertEqual(len(model["devices"]), 1)

    def test_wrong_unfinished_and_unreadable_files_hide_nothing(self):
        for host in ("good", "wrong", "stopped", "slow"):
            rows = sweep_rows(host=host, peak=2700 if host == "slow" else 3000)
            rows[0] = without_bandwidth(rows[0], "wrong", "1 element") if host == "wrong" else rows[0]
            write_rows(self.dir / f"{host}.csv", rows)
        (self.dir / "empty.csv").write_text((self.dir / "good.csv").read_text().splitlines()[0] + "\n")
        for host in ("stopped", "empty"):
            (self.dir / f"{host}.json").write_text(json.dumps({
                "format": 1, "version": "0.1.0", "command": "clsweep sweep", "finished": False,
                "devices": [{"host": host, "device": "Model A", "device_id": "0000:3b:00.0"}]}))
        (self.dir / "broken.csv").write_text("nonsense")
        self.assertEqual({host: problems for (host, _), problems in self.findings().items()},
                         {"wrong": ["wrong"], "stopped": ["unfinished"], "empty": ["unfinished"], "slow": ["slow"]})
        [unreadable] = self.fleet(1)["unreadable"]
        self.assertIn("broken.csv", unreadable)

    def test_a_device_that_measured_nothing_is_not_cleared(self):
        write_rows(self.dir / "good.csv", sweep_rows())
        for status in ("failed", "skipped"):
            write_rows(self.dir / "bad.csv", [without_bandwidth(row, status, "why") for row in sweep_rows(host="bad")])
            self.assertEqual(self.findings(), {("bad", "0000:3b:00.0"): ["failed"]})

    def test_an_unreadable_file_alone_is_bad_input(self):
        write_rows(self.dir / "good.csv", sweep_rows())
        (self.dir / "broken.csv").write_text("nonsense")
        self.assertEqual(len(self.fleet(2)["models"]), 1)
