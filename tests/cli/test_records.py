"""The record beside a CSV: reading commands tell of an unfinished run, and ignore a JSON that is no record."""

import json

from curves import RESULTS, recorded_rows, write_rows
from harness import CommandTest


class Unfinished(CommandTest):
    """The first rows of a sweep. Its points come in a shuffled order, so one series seems to be still rising."""

    def setUp(self):
        super().setUp()
        record = json.loads((RESULTS / "h100.json").read_text())
        record["devices"][0]["samples"] = []
        for name, finished in (("stopped", False), ("whole", True)):
            write_rows(self.dir / f"{name}.csv", recorded_rows()[:6])
            (self.dir / f"{name}.json").write_text(json.dumps({**record, "finished": finished}))
        cut = write_rows(self.dir / "cut.csv", recorded_rows()[:7])
        cut.write_bytes(cut.read_bytes()[:-60])

    def assert_told(self, output):
        """`output` gives the text that a command makes of a file."""
        self.assertNotIn("--resume", output("whole.csv"))
        for name in ("stopped.csv", "cut.csv"):
            with self.subTest(name):
                text = " ".join(output(name).split())
                self.assertIn("--resume", text)
                self.assertNotIn("extend the grid", text.lower())

    def written(self, command, name, output):
        self.clsweep(command, name, "-o", output, "--force")
        return (self.dir / output).read_text(encoding="utf-8")

    def test_the_summaries(self):
        for command in ("analyze", "recommend"):
            with self.subTest(command):
                self.assert_told(lambda name: self.clsweep(command, name).stdout)

    def test_their_json(self):
        def warnings(command, name):
            found = json.loads(self.clsweep(command, name, "--json").stdout)
            self.assertIs(found.get("finished", True), name == "whole.csv")
            return json.dumps(found.get("warnings"))

        for command in ("analyze", "recommend"):
            with self.subTest(command):
                self.assert_told(lambda name: warnings(command, name))

    def test_a_figure_and_the_command_that_draws_it(self):
        self.assert_told(lambda name: self.written("plot", name, "figure.gp"))
        self.assert_told(lambda name: self.clsweep("plot", name, "-o", "figure.gp", "--force").stderr)

    def test_the_page(self):
        self.assert_told(lambda name: self.written("report", name, "page.html"))


class NoRecord(CommandTest):
    def test_another_json_beside_the_csv_changes_nothing(self):
        write_rows(self.dir / "b.csv", recorded_rows())
        commands = (["analyze"], ["analyze", "--json"], ["recommend"], ["compare", RESULTS / "h100.csv"], ["fleet"],
                    ["plot", "-o", "b.gp", "--force"], ["report", "-o", "b.html", "--force"])

        def said(command):
            result = self.clsweep(*command, "b.csv")
            return result.stdout, result.stderr

        alone = [said(command) for command in commands]
        # The shell makes the file of `analyze b.csv --json > b.json` before clsweep starts, so it is empty at first.
        others = {"empty": "", "of analyze": said(["analyze", "--json"])[0], "a list": "[1, 2]",
                  "of another tool": '{"job": 3, "finished": false}'}
        for name, text in others.items():
            (self.dir / "b.json").write_text(text)
            for command, wanted in zip(commands, alone):
                with self.subTest(name, command=command):
                    self.assertEqual(said(command), wanted)
