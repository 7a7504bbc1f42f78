"""Every measuring command locks its output, and writes the record of its run beside it."""

import json
import subprocess

from harness import CLSWEEP, environment
from layered import LayerTest, sweep_words

STUDIES = {"memory": ["memory", "--max-size", "4KiB", "-o", "out.csv"],
           "offload": ["offload", "--workload", "add", "--elements", "64", "--measure-to", "64", "--predict-only",
                       "-o", "out.csv"]}
COMMANDS = {"sweep": sweep_words(), "tune": ["tune", *sweep_words(hints="none", layout="auto")[1:]], **STUDIES}


class Locks(LayerTest):
    def assert_keeps_its_file(self, name, own_column):
        def files():
            return {path.name: path.read_bytes() for path in self.dir.glob("out.*")}

        first = self.start_until_fault(COMMANDS[name], fault="pause")
        before = files()
        for other, words in COMMANDS.items():
            with self.subTest(other):
                self.assertIn("another run is writing", self.clsweep(*words, "--force", exit_code=2).stderr)
                self.assertEqual(files(), before)
        self.release()
        self.assertEqual(first.wait(300), 0)
        self.assertEqual({(row["status"], own_column in row) for row in self.rows("out.csv")}, {("ok", True)})

    def test_sweep(self):
        self.assert_keeps_its_file("sweep", "workgroups")

    def test_tune(self):
        self.assert_keeps_its_file("tune", "workgroups")

    def test_memory(self):
        self.assert_keeps_its_file("memory", "latency_ns")

    def test_offload(self):
        self.assert_keeps_its_file("offload", "workload")


class Records(LayerTest):
    def record(self):
        return json.loads((self.dir / "out.json").read_text())

    def test_each_has_the_command_and_the_version(self):
        version = self.clsweep("--version").stdout.split(maxsplit=1)[1].strip()
        for name, words in COMMANDS.items():
            with self.subTest(name):
                self.clsweep(*words, "--force")
                self.assertEqual([self.record()[key] for key in ("command", "version", "finished")],
                                 [" ".join(["clsweep", *words, "--force"]), version, True])

    def test_a_study_is_unfinished_until_it_ends(self):
        for name, words in STUDIES.items():
            with self.subTest(name):
                run = self.start_until_fault([*words, "--force"], fault="pause")
                self.assertIs(self.record()["finished"], False)
                self.release()
                self.assertEqual((run.wait(300), self.record()["finished"]), (0, True))

    def test_a_study_leaves_its_printed_json_where_the_record_would_go(self):
        for name, key in (("memory", "points"), ("offload", "workloads")):
            with self.subTest(name), open(self.dir / "out.json", "w") as output:
                (self.dir / "out.csv").unlink(missing_ok=True)
                result = subprocess.run([CLSWEEP, *STUDIES[name], "--json"], cwd=self.dir, env=environment(),
                                        stdout=output, stderr=subprocess.PIPE, text=True, timeout=600, check=False)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual((len(self.record()[key]), self.rows("out.csv")[0]["status"]), (1, "ok"))

    def test_a_study_leaves_a_json_alone_that_is_no_record(self):
        (self.dir / "out.json").write_text('{"mine": 1}')
        for name, words in STUDIES.items():
            for force in ([], ["--force"]):
                with self.subTest(name, force=force):
                    (self.dir / "out.csv").unlink(missing_ok=True)
                    self.clsweep(*words, *force)
                    self.assertEqual((self.record(), self.rows("out.csv")[0]["status"]), ({"mine": 1}, "ok"))


class FilesOfOthers(LayerTest):
    """--force covers the file that was named, and what clsweep wrote with it."""

    def assert_spares(self, name, words):
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        path.write_text('{"name": "mine"}')
        for option in ([], ["--force"], ["--resume"]):
            with self.subTest(name, command=words[0], option=option):
                self.assertIn(name, self.clsweep(*words, *option, exit_code=2).stderr)
                self.assertEqual({file: file.read_text() for file in self.dir.rglob("*.*")}, {path: '{"name": "mine"}'})
        path.unlink()

    def test_a_json_where_the_record_would_go(self):
        for command in ("sweep", "tune"):
            self.assert_spares("out.json", COMMANDS[command])

    def test_files_in_the_folder_of_a_profile(self):
        words = ["profile", *sweep_words("p")[1:]]
        for name in ("sweep.csv", "sweep.json", "report.html", "analysis.json", "groups.svg"):
            self.assert_spares(f"p/{name}", words)
        self.clsweep(*words)
        self.clsweep(*words, "--force")

    def assert_replaces_only_its_own(self, words, names, **options):
        self.clsweep(*words, "--force", **options)
        for name in names:
            with self.subTest(name):
                path = self.dir / name
                ours = path.read_bytes()
                path.write_text("mine")
                refusal = self.clsweep(*words, "--force", exit_code=2, **options).stderr
                self.assertIn(f"{name} is in the way", refusal)
                self.assertEqual(path.read_text(), "mine")
                path.write_bytes(ours)
        self.clsweep(*words, "--force", **options)

    def test_files_beside_a_run_of_ours(self):
        words = ["profile", *sweep_words("p")[1:]]
        self.clsweep(*words)
        names = [f"p/{path.name}" for path in (self.dir / "p").iterdir()]
        self.assertIn("p/report.html", names)
        self.assert_replaces_only_its_own(words, names)

    def test_the_script_in_place_of_an_image(self):
        self.clsweep(*sweep_words())
        self.assert_replaces_only_its_own(["plot", "out.csv", "-o", "x.png"], ["x.gp"], env={"PATH": str(self.dir)})
        (self.dir / "x.gp").write_text("named, so it goes")
        self.clsweep("plot", "out.csv", "-o", "x.gp", "--force")

    def test_the_names_that_emit_derives(self):
        words = ["tune", *sweep_words(hints="none", layout="auto", size="256KiB,512KiB", emit="k.cl")[1:]]
        self.assert_replaces_only_its_own(words, ["k-262144.cl"])
