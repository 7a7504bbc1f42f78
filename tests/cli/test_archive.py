"""profile --archive."""

import gzip
import json
import os
import socket
import tarfile
from pathlib import Path

from layered import LayerTest

QUICK = "--size 256KiB --groups 1,2 --group-size 16 --samples 1 --budget 0.2".split()
UUID = "30313233-3435-3637-3839-616263646566"


class Archive(LayerTest):
    def archive(self, exit_code: int, **settings: str) -> dict[str, str]:
        """Makes one for a user with telling names, and gives its files, in none of which those may appear."""
        home = self.dir / "Jo Quixote"
        home.mkdir()
        cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))  # PoCL keeps its builds there.
        self.clsweep("profile", "--archive", home / "a:b.tar.gz", *QUICK, exit_code=exit_code,
                     env={**self.layer(persona="h100", **settings), "USER": "jquixote", "HOME": str(home),
                          "TMPDIR": str(home), "XDG_CACHE_HOME": cache})
        self.assertEqual([path.name for path in home.iterdir()], ["a:b.tar.gz"])
        everything = gzip.decompress((home / "a:b.tar.gz").read_bytes()).decode().lower()
        for private in ("quixote", self.dir.name, "/tmp", UUID):
            self.assertNotIn(private, everything)
        self.assertNotRegex(everything, rf"\b{socket.gethostname().lower()}\b")
        with tarfile.open(home / "a:b.tar.gz") as tar:
            self.assertEqual({(entry.uid, entry.uname, entry.gname) for entry in tar}, {(0, "", "")})
            tar.extractall(self.dir)
        return {path.name: path.read_text() for path in (self.dir / "clsweep-device").iterdir()}

    def test_it_holds_every_run_and_names_nobody(self) -> None:
        files = self.archive(0)
        self.assertEqual(json.loads(files["device.json"])["memory_clock_mhz"], 2619)
        self.assertRegex(files["log.txt"], r"results +ok")
        for run in ("sweep", "tune", "memory"):
            self.assertIn("ok", {row["status"] for row in self.rows(f"clsweep-device/{run}.csv")})
            self.assertTrue(json.loads(files[f"{run}.json"])["finished"])
        self.clsweep("report", *(f"clsweep-device/{run}.csv" for run in ("sweep", "tune", "memory")), "-o", "r.html")

    def test_a_driver_that_fails_and_talks_still_gives_one(self) -> None:
        talk = f"jquixote@{socket.gethostname()}: cannot open {self.dir}/Jo Quixote/x.cl or /tmp/y on GPU-{UUID}"
        log = self.archive(3, fault="build", source="kernel", say=talk)["log.txt"]
        self.assertIn("CL_BUILD_PROGRAM_FAILURE", log)
        self.assertIn("[removed] cannot open [removed] or [removed] on [removed]", log)

    def test_its_steps_see_every_driver_that_cuda_s_loader_was_given(self) -> None:
        self.clsweep("profile", "--archive", "a.tar.gz", *QUICK,
                     env={**self.cuda_loader(), "OCL_ICD_FILENAMES": "libnone.so:libpocl.so.2"})
        with tarfile.open(self.dir / "a.tar.gz") as tar:
            self.assertIn("clsweep-device/sweep.csv", tar.getnames())

    def test_what_could_name_a_file_or_replace_one_is_refused_at_once(self) -> None:
        (self.dir / "old.tar.gz").write_text("kept")
        for words, cause in ((["a", "--kernel-file", "k.cl"], "--kernel-file"), (["a", "--", "true"], "no program"),
                             (["a", "--size", "1MiB,2MiB"], "one --size"), (["old.tar.gz"], "--force")):
            self.assertIn(cause, self.clsweep("profile", "--archive", *words, exit_code=2).stderr)
        self.assertEqual([path.name for path in self.dir.iterdir()], ["old.tar.gz"])
