"""What a release offered stays: scripts rely on its options, exit codes, columns and keys, and users keep its files.

samples/released.json lists them as version 0.1.0 has them. Additions pass; a later release adds to that list.
"""

import json
import re

from curves import RESULTS, recorded_rows, scaled, without_bandwidth, write_rows
from harness import ROOT, CommandTest
from layered import LayerTest, sweep_words

SAMPLES = ROOT / "tests" / "samples"
RELEASED = json.loads((SAMPLES / "released.json").read_text(encoding="utf-8"))
H100 = RESULTS / "h100.csv"


def key_paths(value, prefix=""):
    """The path of every key, as "series[].peak.workgroups"."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix + "[]")}
    if not isinstance(value, dict):
        return set()
    paths = {f"{prefix}.{key}".lstrip("."): item for key, item in value.items()}
    return set(paths).union(*(key_paths(item, path) for path, item in paths.items()))


class CommandLine(CommandTest):
    def options(self, command):
        """As "--force" for a switch, and "-o --output VALUE" for one with a short name and a value."""
        found = re.findall(r"^  (?:(-\w) \[ )?(--[\w-]+)(?: \])?( \S)?", self.clsweep(command, "--help").stdout, re.M)
        return [" ".join(filter(None, (short, name, value and "VALUE"))) for short, name, value in found]

    def test_commands_and_options(self):
        for command, options in RELEASED["options"].items():
            with self.subTest(command):
                now = self.options(command)
                # An option may gain a short name.
                self.assertEqual(set(options) - {*now, *(re.sub(r"^-\w ", "", option) for option in now)}, set())
        for word in ("--help", "-h", "help"):
            self.assertIn("Usage: clsweep COMMAND", self.clsweep(word).stdout)
        self.assertRegex(self.clsweep("--version").stdout, r"^clsweep \d+\.\d+\.\d+")

    def test_choices(self):
        # A refusal lists what the parser takes; the help could be out of date.
        needed = {"sweep": ["-o", "x.csv"], "plot": [H100, "-o", "x.gp"]}
        for use, choices in RELEASED["choices"].items():
            with self.subTest(use):
                command, option = use.split()
                message = self.clsweep(command, *needed.get(command, []), option, 3, exit_code=2).stderr
                self.assertEqual(set(choices) - set(re.findall(r"[\w-]+", message)), set(), message)

    def test_exit_codes(self):
        table = self.clsweep("manual", "--format", "markdown").stdout.split("## Exit codes")[1].split("\n## ")[0]
        meanings = dict(re.findall(r"^\| `(\d+)` \| (.*) \|$", table, re.M))
        for code, meaning in RELEASED["exit_codes"].items():
            self.assertRegex(meanings.get(code, ""), "(?i)" + meaning, code)


class Outputs(LayerTest):
    def printed(self, *words, exit_code=0):
        return json.loads(self.clsweep(*words, "--json", exit_code=exit_code).stdout)

    def assert_keys(self, name, *documents):
        found = set().union(*map(key_paths, documents))
        self.assertEqual(set(RELEASED["keys"][name]) - found, set())

    def assert_columns(self, name, file):
        released = RELEASED["columns"][name]
        self.assertEqual(list(self.rows(file)[0])[:len(released)], released)

    def with_a_wrong_row(self, name, rows):
        return write_rows(self.dir / name, [without_bandwidth(rows[0], "wrong", "1 element"), *rows[1:]])

    def test_sweep(self):
        self.clsweep(*sweep_words())
        self.assert_columns("sweep", "out.csv")
        self.assert_keys("record", json.loads((self.dir / "out.json").read_text()))

    def test_devices(self):
        self.assert_keys("devices", self.printed("devices", "--check"))

    def test_tune(self):
        self.assert_keys("tune", self.printed("tune", *sweep_words(hints="none", layout="auto", budget=20)[1:]))
        self.assert_columns("sweep", "out.csv")

    def test_memory(self):
        found = self.printed("memory", "--max-size", "24KiB", "-o", "m.csv")
        self.assert_columns("memory", "m.csv")
        self.assert_keys("memory", found)
        # A busy host can hide every plateau, so the levels are those of a recorded curve.
        [recorded] = self.printed("analyze", SAMPLES / "memory-1.csv")["memory"]
        self.assertEqual(len(recorded["levels"]), 4)
        for level in recorded["levels"] + found["levels"]:
            self.assert_keys("memory level", level)

    def test_offload(self):
        small = ["offload", "--workload", "jacobi", "--elements", 3600, "--repeats", 3]
        self.assert_keys("offload", self.printed(*small, "--measure-to", 3600, "-o", "o.csv"))
        self.assert_columns("offload", "o.csv")
        self.assert_keys("offload --run-only", json.loads(self.clsweep(*small, "--run-only").stdout))

    def test_analyze(self):
        files = self.with_a_wrong_row("x.csv", recorded_rows()), RESULTS / "h200.csv", RESULTS / "xeon-pocl.csv"
        self.assert_keys("analyze", self.printed("analyze", *files, "--target", 1000))

    def test_compare(self):
        slow_start = scaled(recorded_rows(), lambda row: 0.5 if int(row["work_items"]) < 2**20 else 1)
        one_stray = scaled(recorded_rows()[:1], lambda row: 0.8) + recorded_rows()[1:]
        self.assert_keys("compare",
                         self.printed("compare", H100, self.with_a_wrong_row("a.csv", slow_start), exit_code=1),
                         self.printed("compare", H100, write_rows(self.dir / "b.csv", one_stray), exit_code=None))

    def test_recommend(self):
        apart = [write_rows(self.dir / f"{size}.csv",
                            [row for row in recorded_rows(device=f"Model {size}")
                             if row["kernel"] == "add" or row["workgroup_size"] == size]) for size in ("256", "512")]
        self.assert_keys("recommend", self.printed("recommend", *apart))

    def test_fleet(self):
        files = [write_rows(self.dir / f"{host}.csv", scaled(recorded_rows(host=host), lambda row, by=by: by))
                 for host, by in (("a", 1), ("b", 1), ("c", 0.5))]
        self.assert_keys("fleet", self.printed("fleet", *files, exit_code=1))


class Files(LayerTest):
    """Files as releases wrote or read them. A sample is never edited: a new format adds its own."""

    def adopt(self, sample):
        """Copies a run to out.csv, and gives the words that resume it."""
        # A run resumes only on its own device, so the sample is made out to the one at hand.
        [device] = json.loads(self.clsweep("devices", "--json").stdout)["devices"]
        identity = {"device": device["name"], "platform": device["platform"], "driver": device["driver"]}
        record = json.loads((SAMPLES / f"{sample}.json").read_text())
        rows = (SAMPLES / f"{sample}.csv").read_text()
        for key, value in identity.items():
            rows = rows.replace(f",{record['devices'][0][key]},", f",{value},")
        record["devices"][0].update(identity)
        (self.dir / "out.csv").write_text(rows)
        (self.dir / "out.json").write_text(json.dumps(record))
        return [*record["command"].replace(sample, "out").split()[1:], "--resume"]

    def record(self):
        return json.loads((self.dir / "out.json").read_text())

    def assert_resumes(self, words, finish):
        """Every earlier figure and sample stays, the rest is measured, and the whole is in today's format."""
        kept, samples = self.rows("out.csv"), self.record()["devices"][0]["samples"]
        self.assertTrue(0 < len(kept) < 6)
        self.layered(words)
        now = self.honest_rows()
        self.assertEqual([{key: row[key] for key in kept[0]} for row in now[:len(kept)]],
                         [{**row, "hints": ""} for row in kept])
        self.assertEqual(sorted((int(row["workgroups"]), row["status"], row["hints"], row["finish"]) for row in now),
                         [(groups, "ok", "", finish) for groups in range(1, 7)])
        self.assertIn("timeout_seconds", now[0])
        self.assertEqual(self.record()["devices"][0]["samples"][:len(samples)], samples)
        self.assertTrue(self.record()["finished"])
        self.assertEqual(len(json.loads(self.clsweep("analyze", "out.csv", "--json").stdout)["series"]), 1)

    def test_unfinished_runs_resume(self):
        for sample, finish in (("unfinished-1", "none"), ("unfinished-2", "none"),
                               ("unfinished-2-second-pass", "launch")):
            with self.subTest(sample):
                self.assert_resumes(self.adopt(sample), finish)

    def test_a_second_pass_from_before_the_finish_column_resumes_and_compares(self):
        words = self.adopt("unfinished-2-second-pass")
        lines = (self.dir / "out.csv").read_text().splitlines()
        narrow = "".join(line.rsplit(",", 8)[0] + "\n" for line in lines)
        for name in ("out.csv", "narrow.csv"):
            (self.dir / name).write_text(narrow)
        record = self.record()
        for option in ("--finish", "--timing"):
            del record["devices"][0]["plan"][option]
        (self.dir / "out.json").write_text(json.dumps(record))

        self.assertIn("--finish", self.clsweep(*(w for w in words if w != "--second-pass"), exit_code=2).stderr)
        self.assertEqual((self.dir / "out.csv").read_text(), narrow)
        self.assert_resumes(words, "launch")
        compared = json.loads(self.clsweep("compare", "narrow.csv", "out.csv", "--json", exit_code=None).stdout)
        self.assertEqual(compared["compared_points"], len(lines) - 1)

    def test_a_point_that_hung_is_tried_again_only_under_another_timeout(self):
        words = self.adopt("hung-2")
        self.layered(words, exit_code=3)
        self.assertEqual((self.launches(), self.column("timeout_seconds", by="status")),
                         ([], {"ok": {""}, "failed": {"5"}}))
        words[words.index("--timeout") + 1] = "600"
        self.layered(words)
        self.assert_all_ok(6)

    def described(self, unchecked=False, **options):
        self.clsweep(*sweep_words(kernel=None, width=None, unroll=None, groups=3, full_array="",
                                  kernel_file=SAMPLES / "descriptor-1.cl", **options))
        rows = self.honest_rows()
        self.assertEqual({(row["status"], "unchecked" in row["flags"]) for row in rows}, {("ok", unchecked)})
        return sorted((row["kernel"], row["type"], row["hints"], int(row["bytes_per_launch"])) for row in rows)

    def test_a_descriptor_with_an_expression_and_definitions(self):
        self.assertEqual(self.described(), [("axpy", "float", f"STEP={step}", 3 * 2**18) for step in (1, 2)])

    def test_a_descriptor_with_a_reference_kernel_and_its_own_count_of_bytes(self):
        # Its reference leaves the partial results alone, so nothing checks them.
        self.assertEqual(self.described(unchecked=True, descriptor=SAMPLES / "descriptor-1-reference.ini"),
                         [("reverse", "double", "", 3 * 2**18)])
