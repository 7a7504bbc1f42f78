"""clsweep memory. Its figures depend on the machine's load, so only their form and their checks are tested."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

from harness import CLSWEEP, environment
from layered import LayerTest

SMALL = ["memory", "--max-size", "12KiB"]
FOOTPRINTS = [4096, 8192, 12288]


class Memory(LayerTest):
    def assert_measured(self, name: str = "m.csv") -> list[dict[str, str]]:
        rows = self.rows(name)
        self.assertEqual([(int(row["footprint_bytes"]), row["status"], row["note"]) for row in rows],
                         [(footprint, "ok", "") for footprint in FOOTPRINTS])
        for row in rows:
            for figure, unit in (("latency", "ns"), ("bandwidth", "gbps")):
                low, median, high = (float(row[f"{figure}{end}_{unit}"]) for end in ("_low", "", "_high"))
                self.assertTrue(0 < low <= median <= high, row)
        return rows

    def test_csv_json_and_figure_agree(self) -> None:
        result = self.clsweep(*SMALL, "-o", "new/m.csv", "--plot", "m.gp", "--json")
        rows = self.assert_measured("new/m.csv")
        self.assertEqual({(row["format"], row["host"]) for row in rows}, {("1", socket.gethostname())})
        printed = json.loads(result.stdout)
        self.assertIsNone(printed["memory_latency_ns"])
        self.assertEqual([point["footprint_bytes"] for point in printed["points"]], FOOTPRINTS)
        for point, row in zip(printed["points"], rows):
            self.assertAlmostEqual(point["latency_ns"] / float(row["latency_ns"]), 1, places=5)
        self.assertIn("Latency (ns)", (self.dir / "m.gp").read_text())

    def test_a_file_is_replaced_only_by_force(self) -> None:
        (self.dir / "m.csv").write_text("mine")
        self.assertIn("--force", self.clsweep(*SMALL, "-o", "m.csv", exit_code=2).stderr)
        self.assertEqual((self.dir / "m.csv").read_text(), "mine")
        result = self.clsweep(*SMALL, "-o", "m.csv", "--force", "--anonymous")
        self.assertEqual({row["host"] for row in self.assert_measured()}, {""})
        self.assertIn("no memory latency", " ".join(result.stdout.split()))

    def test_bad_input_is_refused_before_anything_is_written(self) -> None:
        for words, cause in ((["--max-size", "0"], "--max-size"), (["--max-size", "1KiB"], "from 4 KiB"),
                             (["--max-size", "1MiB,2MiB"], "one size"), (["--max-size", "8GiB"], "does not fit"),
                             (["--plot", "m.jpg"], ".svg"), (["--plot", "./m.csv"], "its own file")):
            with self.subTest(words):
                result = self.clsweep("memory", "-o", "m.csv", *words, exit_code=2, env={"POCL_MEMORY_LIMIT": "1"})
                self.assertIn(cause, result.stderr)
                self.assertEqual(list(self.dir.iterdir()), [])

    def test_the_kernels_for_gpus_pass_their_checks(self) -> None:
        self.layered([*SMALL, "-o", "m.csv"], persona="h100")
        self.assertIn("H100", self.assert_measured()[0]["device"])

    def test_launches_that_do_nothing_give_no_figure(self) -> None:
        result = self.layered([*SMALL, "-o", "m.csv"], exit_code=1, fault="drop")
        self.assertIn("wrong results at 3 of 3", result.stderr)
        self.assertEqual({(row["status"], row["latency_ns"], row["bandwidth_gbps"]) for row in self.rows("m.csv")},
                         {("wrong", "", "")})

    def test_a_lost_device_is_named(self) -> None:
        result = self.layered(SMALL, exit_code=3, fault="lose_device")
        self.assertIn("failed at a footprint of 4 KiB", result.stderr)

    def test_a_hang_ends_the_run_and_names_the_footprint(self) -> None:
        result = self.layered([*SMALL, "--timeout", "2"], exit_code=3, fault="hang")
        self.assertRegex(result.stderr, "hung at a footprint of 4 KiB: .*--timeout")

    def test_rusticl_which_cuts_long_loops_short(self) -> None:
        if not Path("/etc/OpenCL/vendors/rusticl.icd").exists():
            self.missing("Mesa's rusticl")
        self.clsweep(*SMALL, "-o", "m.csv",
                     env={"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"})
        self.assert_measured()

    def test_oclgrind_finds_no_race_and_no_stray_access(self) -> None:
        if not shutil.which("oclgrind"):
            self.missing("oclgrind")
        subprocess.run(["oclgrind", "--data-races", "--check-api", "--log", "found.log", CLSWEEP, "memory",
                        "--max-size", "4KiB"], cwd=self.dir, env=environment(), capture_output=True, check=True)
        self.assertEqual((self.dir / "found.log").read_text()[:3000], "")
