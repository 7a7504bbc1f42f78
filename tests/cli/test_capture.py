"""`capture` and `profile -- PROGRAM`, on real clients and on kernels that invite false advice."""

import json
import os
import re
import resource
import shutil
import signal
import stat
import struct
import subprocess

from curves import write_rows
from harness import BUILD, CLSWEEP, ROOT, CommandTest, environment

PYTHON = "/usr/bin/python3"  # Debian's, which has PyOpenCL.
QUICK = ("--groups", "2,16", "--group-size", "16", "--samples", "5", "--budget", "500")  # Never spent, under any load.


class CaptureTest(CommandTest):
    def python(self, *scenario):
        if subprocess.run(["sh", "-c", f"{PYTHON} -c 'import pyopencl'"], capture_output=True, check=False).returncode:
            self.missing("PyOpenCL (python3-pyopencl)")
        return [PYTHON, ROOT / "tests/clients/program.py", *scenario]

    def client(self, name):
        path = BUILD / "tests/clients" / f"client_{name}"
        if not path.exists():
            self.missing(f"{name} (lib{name}-dev)")
        return path

    def capture(self, program, *options, command="capture", **more):
        """The result, and the rows by kernel."""
        result = self.clsweep(command, "-o", "out", "--force", *options, "--", *program, **more)
        return result, {row["kernel"]: row for row in self.rows("out/kernels.csv")}

    def capture_unchanged(self, program, *options, env=None):
        alone = subprocess.run(program, env=environment({"PYOPENCL_NO_CACHE": "1", **(env or {})}), capture_output=True,
                               text=True, check=True)
        result, rows = self.capture(program, *options, env=env)
        self.assertEqual(result.stdout, alone.stdout)
        self.assertTrue(alone.stdout)
        return rows


class RealClients(CaptureTest):
    def each_loader(self):
        yield {}
        yield self.cuda_loader()

    def test_viennacl(self):
        for env in self.each_loader():
            rows = self.capture_unchanged([self.client("viennacl"), "100000"],
                                          "--kernel", "avbv_cpu_cpu,inner_prod1", env=env)
            for kernel in ("avbv_cpu_cpu", "inner_prod1"):
                self.assertEqual((rows[kernel]["calls"], rows[kernel]["launch"]), ("20", "any"))
            self.assertEqual(rows["assign_cpu"]["file"], "")
            self.assertIn("fold = sum", (self.dir / "out/inner_prod1.ini").read_text())

    def test_clblast(self):
        for env in self.each_loader():
            [row] = self.capture_unchanged([self.client("clblast")], env=env).values()
            self.assertEqual(row["calls"], "3")
            self.assertRegex(row["file"], r"^Xaxpy\w*\.cl$")

    def test_clpeak(self):
        if not shutil.which("clpeak"):
            self.missing("clpeak")
        for env in self.each_loader():
            result, rows = self.capture(["clpeak", "--kernel-latency"], "--top", "0", env=env)
            self.assertRegex(result.stdout, r"Kernel launch latency : [\d.]+ us")
            self.assertGreater(sum(int(row["calls"]) for row in rows.values()), 1000)

    def test_threads_queues_sub_buffers_and_children(self):
        for env in self.each_loader():
            rows = self.capture_unchanged(self.python("tangle"), env=env)
            self.assertEqual({name: row["calls"] for name, row in rows.items()},
                             {"in_place": "100", "one_each": "1", "AnyCount": "1", "corner": "3"})
            self.assertEqual([rows[name]["launch"] for name in ("in_place", "one_each", "corner")],
                             ["any", "each", "any"])
            self.assertEqual(rows["one_each"]["workgroup_size"], "")
            self.assertIn("same = out", (self.dir / "out/one_each.ini").read_text())
            self.assertIn("user event", rows["AnyCount"]["note"])

    def test_a_loader_that_is_opened_at_run_time(self):
        for env in self.each_loader():
            rows = self.capture_unchanged(self.python("loaded"), "--top", "0", env=env)
            self.assertEqual(rows["AnyCount"]["workgroup_size"], "32")


class Folders(CaptureTest):
    def test_the_folder_is_private_and_replays_elsewhere(self):
        self.capture(self.python("growing"))
        self.assertIn(f"value = {64 << 16}\n", (self.dir / "out/AnyCount.ini").read_text(), "not the heaviest call")
        self.assertIn('<div class="source">', (self.dir / "out/report.html").read_text())
        for path in (self.dir / "out", *(self.dir / "out").iterdir()):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)
        self.assertNotIn("#include", (self.dir / "out/AnyCount.cl").read_text())
        (self.dir / "out").rename(self.dir / "moved")
        intel = os.environ.get("CLSWEEP_INTEL_RUNTIME")
        self.clsweep("sweep", "--kernel-file", "moved/AnyCount.cl", "--groups", "4", "--group-size", "64",
                     "-o", "s.csv", env=intel and {"LD_PRELOAD": f"{intel}/lib/libstdc++.so.6",
                                                   "OCL_ICD_VENDORS": f"{intel}/etc/OpenCL/vendors"})
        self.assertEqual({(row["workgroups"], row["status"], "captured" in row["flags"], "counted" in row["flags"])
                          for row in self.rows("s.csv")}, {("8", "ok", True, True), ("4", "ok", False, True)})
        self.assertIn("AnyCount", self.clsweep("analyze", "moved/kernels.csv").stdout)
        [listed] = json.loads(self.clsweep("analyze", "--json", "moved/kernels.csv").stdout)["capture"]
        self.assertEqual(listed["calls"], 3)
        self.clsweep("plot", "moved/kernels.csv", "-o", "k.svg")

    def test_each_device_shows_its_own_heaviest_kernels(self):
        _, rows = self.capture(self.python("unusual"), "--top", "0")
        row = rows["corner"]
        for device in "AB":
            write_rows(self.dir / f"{device}.csv",
                       [{**row, "device": f"GPU {device}", "kernel": f"{device}_{n}_", "seconds": n, "note": ""}
                        for n in range(1, 26)])
        self.clsweep("plot", "A.csv", "B.csv", "-d", "GPU B", "-d", "GPU A", "-o", "k.svg")
        figure = (self.dir / "k.svg").read_text()
        self.assertLess(figure.index("B_25_"), figure.index("A_25_"))
        self.assertEqual(figure.count("15 kernels more"), 2)
        for shown, count in ((figure, 10), (self.clsweep("analyze", "A.csv", "B.csv").stdout, 20)):
            self.assertEqual(set(re.findall(r"\b[AB]_\d+_", shown)),
                             {f"{device}_{25 - n}_" for device in "AB" for n in range(count)})

    def test_what_cannot_be_replayed_is_timed_and_has_a_reason(self):
        rows = self.capture_unchanged(self.python("unusual"), "--kernel", "shared")
        self.assertIn("shared virtual memory", rows["shared"]["note"])
        self.assertGreater(float(rows["shared"]["seconds"]), 0)
        self.assertEqual({path.suffix for path in (self.dir / "out").iterdir()}, {".csv", ".json"})

    def test_the_cap_and_a_full_disk_cost_only_the_data(self):
        _, rows = self.capture(self.python("growing"), "--max-size", "1MiB")
        self.assertIn("--max-size", rows["AnyCount"]["note"])
        _, rows = self.capture(self.python("growing"),
                               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20)))
        self.assertIn("File too large", rows["AnyCount"]["note"])
        self.assertEqual(rows["AnyCount"]["calls"], "3")

    def test_equal_data_is_held_once_and_never_written_through(self):
        rows = self.capture_unchanged(self.python("shared_data"), "--max-size", "7MiB")
        self.assertEqual({row["file"] for row in rows.values()}, {"a.cl", "b.cl", "c.cl", "d.cl"})
        self.assertEqual(len({path.stat().st_ino for path in (self.dir / "out").glob("*.*.*")}), 6)
        self.assertTrue((self.dir / "out/a.out.out").samefile(self.dir / "out/b.out.in"))
        others = {path: path.read_bytes() for path in (self.dir / "out").glob("[bcd].*.*")}
        self.assertEqual([struct.unpack("f", others[self.dir / f"out/{name}.out.out"][-4:]) for name in "bcd"],
                         [(3,), (4,), (5,)])
        self.capture(self.python("shared_data"), "--kernel", "a")
        self.clsweep("sweep", "--kernel-file", "out/b.cl", "--group-size", 1, "--samples", 1, "-o", "s.csv")
        self.assertEqual({path: path.read_bytes() for path in others}, others)

    def test_a_killed_program_leaves_what_was_complete(self):
        (self.dir / "out").mkdir()
        (self.dir / "out/in_place.cl").write_text("the user's own")
        result, rows = self.capture(self.python("killed"), exit_code=137)
        self.assertIn("Killed", result.stderr)
        self.assertEqual((rows["in_place"]["calls"], rows["in_place"]["file"]), ("3", "in_place-2.cl"))
        self.assertEqual((self.dir / "out/in_place.cl").read_text(), "the user's own")


class TheProgramIsLeftAlone(CaptureTest):
    def test_streams_and_exit_code(self):
        result = self.clsweep("capture", "-o", "out", "--", "sh", "-c", 'cat; echo "$@" >&2; exit 7', "-", "--", "-o",
                              input="typed", exit_code=7)
        self.assertEqual(result.stdout, "typed")
        self.assertRegex(result.stderr, "^-- -o\n.*exit code 7\n.*no OpenCL kernel")

    def test_a_signal_is_passed_on(self):
        script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
        with subprocess.Popen([CLSWEEP, "capture", "-o", self.dir / "out", "--", "sh", "-c", script],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(60), 9)

    def test_the_library_exports_and_needs_nothing_of_cxx(self):
        library = BUILD / "libclsweep-capture.so"
        for symbol in subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True).split():
            self.assertRegex(symbol, r"^(cl[A-Z]\w+|dlsym)$")
        self.assertNotRegex(subprocess.check_output(["readelf", "-d", library], text=True), r"c\+\+|gcc_s|san\.|OpenCL")

    def test_another_preloaded_library_still_finds_the_next(self):
        (self.dir / "a.cpp").write_text('#include <dlfcn.h>\nextern "C" int getuid() {'
                                        '  return ((int (*)())dlsym(RTLD_NEXT, "getuid"))() + 1; }')
        subprocess.run([os.environ.get("CXX", "g++"), "-shared", "-fPIC", "a.cpp", "-o", "a.so"],
                       cwd=self.dir, check=True)
        result = self.clsweep("capture", "-o", "out", "--", "sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:./a.so" id -ru',
                              exit_code=2)
        self.assertEqual(int(result.stdout), os.getuid() + 1)

    def test_bad_usage_is_refused_before_it_runs(self):
        (self.dir / "old").mkdir()
        (self.dir / "old/kernels.csv").touch()
        touch = ("--", "touch", "ran")
        for words, message in [(("capture", "-o", "a"), "after '--'"), (("capture", "-o", "a", "touch"), "put '--'"),
                               (("profile", "--"), "followed by"),
                               (("capture", "-o", "a", "--", "./none"), "cannot run"),
                               (("capture", "-o", "old", *touch), "--force"), (("profile", "--top", "1"), "a program"),
                               (("capture", "-o", "a", "--top", "-1", *touch), "--top"),
                               (("profile", "--width", "4", *touch), "--width does not apply")]:
            with self.subTest(words):
                self.assertIn(message, self.clsweep(*words, exit_code=2).stderr)
        self.assertFalse((self.dir / "ran").exists())


class Advice(CaptureTest):
    def test_trials_are_not_fooled(self):
        forms = {"AnyCount": "any", "one_each": "each", "hard_coded": "fixed", "in_place": "any", "corner": "any",
                 "hidden_by_data": "fixed", "partial_sums": "any", "row_maxima": "fixed", "own_array": "fixed",
                 "unrepeatable": "", "frontier": "each"}
        _, rows = self.capture(self.python("kernels", *forms), "--top", "20")
        self.assertEqual({name: row["launch"] for name, row in rows.items()}, forms)
        self.assertIn("race", rows["unrepeatable"]["note"])
        estimated = ("corner", "AnyCount", "in_place", "partial_sums")
        self.assertEqual([int(rows[name]["estimated_bytes"]) for name in estimated],
                         [2 * 2048 * 4, 8 << 16, 12 << 16, 4 << 16])

    def test_profile_advises_only_where_it_may(self):
        result, rows = self.capture(self.python("kernels", "hard_coded", "race", "sluggish_sums"), *QUICK,
                                    command="profile")
        for kernel, cause in (("hard_coded", "cannot change"), ("race", r"a race on out\[\d+\]: .* at traps.cl:35")):
            self.assertEqual(rows[kernel]["best_seconds"], "")
            self.assertRegex(rows[kernel]["note"], cause)
        advised = rows["sluggish_sums"]
        self.assertRegex(advised["note"], f"only their sum .* out {advised['best_workgroups']} element.* second pass")
        self.assertEqual(advised["holds_for"], "if_folded")
        self.assertNotRegex(result.stderr, r"\d\. Change the launch")
        searched = [row for row in self.rows("out/sweep.csv") if row["kernel"] == "sluggish_sums"]
        self.assertEqual({row["status"] for row in searched} - {"skipped"}, {"ok"})
        self.assertLessEqual({"captured", "fastest", "leanest"},
                             {flag for row in searched for flag in row["flags"].split()})
        self.assertIn("cannot change", (self.dir / "out/report.html").read_text())
        self.assertIn("cannot change", result.stderr)
