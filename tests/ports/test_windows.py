"""The Windows zip, unpacked and run under Wine on PoCL, in folders with spaces and non-Latin letters.

CLSWEEP_PACKAGE=ZIP python3 tests/ports/test_windows.py, after `scripts/package windows`. The Linux executable that it
is held against, and the layer that injects faults beneath Wine, are those of build/, or of CLSWEEP_BUILD.
"""

import fcntl
import gzip
import json
import os
import pty
import re
import select
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tarfile
import tempfile
import termios
import time
import unittest
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from harness import ROOT, environment  # noqa: E402
from layered import LayerTest, is_running, sweep_words  # noqa: E402

FOLDER = "Мои данные 測定 𠮷"  # The last letter takes two units of UTF-16.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PROGRAM_FILES = "prefix/drive_c/Program Files"
QUICK = "--size 256KiB --groups 1,2 --group-size 16 --samples 1".split()
TWICE = """#include "множитель.h"
kernel void twice(global float* y, global const float* x) {
  const size_t i = get_global_id(0);
  y[i] = FACTOR * x[i + AHEAD];
}
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows(LayerTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.home = Path(scratch.name)
        cls.wine = {"WINEPREFIX": str(cls.home / "prefix"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "DISPLAY": "",
                    "HOME": str(cls.home), "POCL_CACHE_DIR": str(CACHE / "pocl/kcache"),
                    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
                    "RELAY_FOLDER": str(cls.home / "relay"), "RELAY_TEXT": "clang"}
        zipfile.ZipFile(os.environ["CLSWEEP_PACKAGE"]).extractall(cls.home / FOLDER)
        [cls.exe] = (cls.home / FOLDER).glob("clsweep-*-windows-x86_64/clsweep.exe")
        (cls.home / "prefix").mkdir()
        # Wine's own processes would hold the pipes of the command that started them.
        for command in (["wineserver", "--persistent"], ["wine", "wineboot"]):
            subprocess.run(command, env=environment(cls.wine), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                           check=True)
        cls.addClassCleanup(subprocess.run, ["wineserver", "--kill"], env=environment(cls.wine))
        cls.cross_compile("-municode", ROOT / "tests/ports/relay.cpp", "-o", cls.home / "relay.exe")

    @staticmethod
    def cross_compile(*arguments):
        subprocess.run(["x86_64-w64-mingw32-g++-posix", "-std=c++20", "-static", *arguments], check=True)

    def setUp(self):
        super().setUp()
        self.dir /= FOLDER
        self.dir.mkdir()

    def install(self, source, place):
        file = self.home / PROGRAM_FILES / place
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, file)
        self.addCleanup(file.unlink)

    def start(self, *arguments, env=None, **options):
        run = subprocess.Popen(["wine", self.exe, *map(str, arguments)], cwd=self.dir, start_new_session=True,
                               env=environment({**self.wine, **(env or {})}),
                               **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                                  **options})
        self.addCleanup(run.communicate)
        self.addCleanup(run.kill)
        return run

    def emulated(self, *arguments, exit_code=0, env=None):
        run = self.start(*arguments, env=env)
        output, errors = (stream.decode() for stream in run.communicate(timeout=600))
        self.assertEqual(run.returncode, exit_code, output + errors)
        return subprocess.CompletedProcess(arguments, run.returncode, output, errors)

    def paused(self, words):
        """Starts a sweep that stops, after it has written a row, until `release`."""
        (self.dir / "gate").touch()
        run = self.start(*words, env=self.layer(fault="pause", pause=self.dir / "gate", rows_in=self.dir / "out.csv"))
        while not self.logged("fault"):
            self.assertIsNone(run.poll(), "the command ended before the fault")
            time.sleep(0.01)
        return run

    def on_a_terminal(self, *arguments, reply_to=None, env=None):
        """What the terminal was sent. Enter is pressed once that holds `reply_to`."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 200, 200, 0, 0))
        run = self.start(*arguments, env=env, stdin=theirs, stdout=theirs, stderr=theirs,
                         preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        self.addCleanup(os.close, theirs)
        shown = b""
        replies = 0
        deadline = time.monotonic() + 300
        while (is_ready := select.select([ours], [], [], 1)[0]) or run.poll() is None:
            self.assertLess(time.monotonic(), deadline, shown)
            if is_ready:
                shown += os.read(ours, 65536)
            elif reply_to and reply_to.encode() in shown:
                replies += os.write(ours, b"\r")
        self.assertEqual(replies > 0, reply_to is not None, shown)
        self.assertEqual(run.returncode, 0, shown)
        return shown.decode()

    def statuses(self, name):
        return {row["status"] for row in self.rows(name)}

    def test_the_zip_holds_one_executable_and_the_manual(self):
        self.assertEqual([file for file in self.exe.parent.rglob("*") if file.suffix in (".exe", ".dll")], [self.exe])
        subprocess.run([sys.executable, ROOT / "tests/ports/check_links.py", self.exe.parent / "manual"], check=True)

    def test_devices(self):
        self.assertRegex(self.emulated("devices", "--check").stdout, r"results +ok")

    def test_with_no_loader_it_says_what_to_install_and_still_reads_files(self):
        without = {"WINEDLLOVERRIDES": "opencl="}
        result = self.emulated("profile", exit_code=3, env=without)
        self.assertRegex(result.stderr, r"(?s)OpenCL\.dll is missing.*graphics driver")
        self.assertIn("H100", self.emulated("analyze", ROOT / "results/h100.csv", env=without).stdout)

    def test_what_each_study_writes_reads_the_same_on_linux(self):
        self.install(self.home / "relay.exe", "gnuplot/bin/gnuplot.exe")
        self.emulated("profile", "-o", windows_path(self.dir / "Ünï"), *QUICK)
        self.emulated("tune", "--kernel", "sum", "--budget", 1, "--emit", "сумма.cl", "-o", "поиск.csv", *QUICK)
        self.emulated("memory", "--max-size", "64KiB", "-o", "память.csv")
        self.emulated("offload", "--workload", "expsin", "--elements", "1e4", "--measure-to", "1e4", "-o", "卸载.csv")
        self.assertTrue((self.dir / "Ünï/groups.png").read_bytes().startswith(b"\x89PNG\r\n"))
        self.assertIn("// kernel: sum", (self.dir / "сумма.cl").read_text())
        for name in ("Ünï/sweep.csv", "поиск.csv", "память.csv", "卸载.csv"):
            self.assertEqual(self.statuses(name), {"ok"})
            self.assertNotIn(b"\r", (self.dir / name).read_bytes())
            self.assertEqual(self.emulated("analyze", name).stdout, self.clsweep("analyze", name).stdout)

    def test_reading_commands_say_the_same_as_on_linux(self):
        for file in (*(ROOT / "results").glob("h[12]00*"), *(ROOT / "tests/samples").glob("sweep-1.*")):
            shutil.copy(file, self.dir)
        shutil.copytree(ROOT / "docs/example/viennacl-h100", self.dir / "программа")
        shutil.copytree(ROOT / "tests/samples/capture-1", self.dir / "old")
        for words in ("analyze h100.csv h200.csv sweep-1.csv", "analyze h100.csv --json", "analyze h100-strides.csv",
                      "analyze h100-memory.csv h100-offload.csv", "analyze программа", "analyze old",
                      "compare h100.csv h200.csv", "compare h200.csv h100.csv", "compare программа программа",
                      "recommend h100.csv h200.csv", "fleet h100.csv h200.csv", "manual --format markdown"):
            with self.subTest(words):
                native = self.clsweep(*words.split(), exit_code=None)
                self.assertRegex(native.stdout, r"\d")
                self.assertEqual(self.emulated(*words.split(), exit_code=native.returncode).stdout, native.stdout)
        for words in ("plot h100.csv h200.csv --kind devices -o график.svg", "report h100.csv -o отчёт.html",
                      "report программа --anonymous -o программа.html"):
            with self.subTest(words):
                files = []
                for run in (self.clsweep, self.emulated):
                    run(*words.split(), "--force")
                    files.append(re.sub(r"<footer>.*", "", (self.dir / words.split()[-1]).read_text()))
                self.assertEqual(*files)

    def test_wildcards_are_expanded(self):
        for name in ("h100.csv", "h200.csv"):
            shutil.copy(ROOT / "results" / name, self.dir)
        self.assertEqual(self.emulated("analyze", "h?00.csv").stdout,
                         self.clsweep("analyze", "h100.csv", "h200.csv").stdout)

    def test_a_kernel_is_observed_where_llvm_is_installed(self):
        (self.dir / "ядро.cl").write_bytes(TWICE.replace("\n", "\r\n").encode())
        words = ["sweep", "--kernel-file", windows_path(self.dir / "ядро.cl"), "--group-size", 64, "--size", "64KiB",
                 "-o", "out.csv", "--force"]
        (self.dir / "множитель.h").write_text("#define FACTOR 2\n#define AHEAD 0\n")
        self.assertIn("LLVM", self.emulated(*words, exit_code=2).stderr)
        self.install(self.home / "relay.exe", "LLVM/bin/clang.exe")
        self.emulated(*words)
        [row] = self.rows("out.csv")
        self.assertEqual((row["status"], row["bytes_per_launch"]), ("ok", str(2 * 65536)))
        self.assertIn("counted", row["flags"])
        (self.dir / "множитель.h").write_text("#define FACTOR 2\n#define AHEAD 1\n")
        self.emulated(*words, exit_code=1)
        self.assertRegex(self.rows("out.csv")[0]["note"], r"^ядро\.cl:4\b")

    def test_a_network_share_serves_as_a_folder(self):
        share = self.home / "prefix/dosdevices/unc/server/share"
        share.mkdir(parents=True)
        (share / "k.cl").write_text(TWICE)
        (share / "k.ini").write_text("kernel = twice\narguments = y:out, x:in\nlaunch = each\nexpect = 2 * x[i]\n")
        (share / "множитель.h").write_text("#define FACTOR 2\n#define AHEAD 0\n")
        self.emulated("sweep", "--kernel-file", r"\\server\share\k.cl", "--group-size", 64, "--size", "64KiB",
                      "-o", r"\\server\share\out.csv", env={"TMP": r"\\server\share"})
        self.assertEqual(self.statuses(share / "out.csv"), {"ok"})

    def test_capturing_says_that_it_needs_linux(self):
        for command in ("capture", "profile"):
            self.assertIn("needs Linux", self.emulated(command, "-o", "out", "--", "cmd", exit_code=2).stderr)
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_a_killed_run_frees_its_output_and_resumes(self):
        run = self.paused(sweep_words())
        self.assertIn("another run is writing", self.emulated(*sweep_words(force=""), exit_code=2).stderr)
        kept = self.rows("out.csv")
        run.kill()
        deadline = time.monotonic() + 60
        while is_running(self.paused_process()):
            self.assertLess(time.monotonic(), deadline, "the measuring process outlived its parent")
            time.sleep(0.01)
        self.emulated(*sweep_words(resume=""))
        self.assert_all_ok(3)
        self.assertIn(kept[0]["workgroups"], self.column("status"))
        self.assertLess(len(kept), 3)

    def test_ctrl_c_loses_nothing(self):
        run = self.paused(sweep_words())
        kept = self.rows("out.csv")
        os.killpg(run.pid, signal.SIGINT)
        time.sleep(1)  # Windows tells a process on a new thread.
        self.release()
        self.assertIn(b"interrupted", run.communicate(timeout=600)[1])
        self.assertEqual(run.returncode, 130)
        self.assertEqual(self.honest_rows()[:len(kept)], kept)
        self.assertFalse(json.loads((self.dir / "out.json").read_text())["finished"])
        self.emulated(*sweep_words(resume=""))
        self.assert_all_ok(3)

    def test_a_crash_or_a_hang_costs_one_point(self):
        for fault in ("exit", "segfault", "hang"):
            with self.subTest(fault):
                self.emulated(*sweep_words(force="", timeout=10 if fault == "hang" else None), exit_code=3,
                              env=self.layer(fault=fault, groups=2, status=7))
                self.assertEqual(self.column("status"), {"1": {"ok"}, "2": {"failed"}, "3": {"ok"}})

    def test_a_gpu_gets_no_launch_near_a_reset(self):
        """Each launch takes 3.2 s divided by its groups."""
        (self.dir / "my.cl").write_text(
            "kernel void twice(global float* c, global const float* a, ulong n) {\n"
            "  for (ulong i = get_global_id(0); i < n; i += get_global_size(0))\n    c[i] = 2 * a[i];\n}\n")
        (self.dir / "my.ini").write_text("kernel = twice\narguments = c:out, a:in, count\nexpect = 2 * a[i]\n")
        self.emulated(*sweep_words(kernel=None, width=None, unroll=None, kernel_file="my.cl", groups="1,256",
                                   group_size=256, samples=1),
                      env=self.layer(persona="h100", fault="slow", milliseconds=3200))
        self.assertEqual(self.column("status"), {"1": {"skipped"}, "256": {"ok"}})
        self.assertEqual(min(launch.groups for launch in self.launches() if launch.kernel == "twice"), 8)

    def test_the_archive_names_nobody(self):
        talk = rf"Quixote: cannot open C:\Users\jq\x.cl on {socket.gethostname()}"
        self.emulated("profile", "--archive", "мой.tar.gz", *QUICK, "--budget", 0.2,
                      env={**self.layer(say=talk), "USER": "Quixote", "TMP": windows_path(self.dir)})
        everything = gzip.decompress((self.dir / "мой.tar.gz").read_bytes()).decode().lower()
        for private in ("quixote", "users", "z:\\", "c:\\", FOLDER.lower(), self.dir.parent.name):
            self.assertNotIn(private, everything)
        with tarfile.open(self.dir / "мой.tar.gz") as tar:
            tar.extractall(self.dir)
        for run in ("sweep", "tune", "memory"):
            self.assertIn("ok", self.statuses(f"clsweep-device/{run}.csv"))

    def test_a_terminal_gets_progress_colours_and_any_script(self):
        shown = self.on_a_terminal("profile", "-o", "итоги", *QUICK)
        self.assertRegex(shown, r"\[#* *\] \d+%")
        self.assertRegex(shown, r"\[(\d+;)*3\d(;\d+)*m")
        self.assertIn("итоги", shown)

    def test_a_double_click_profiles_and_opens_the_report(self):
        # Wine gives a program that is started from a Linux terminal a console of its own, as Explorer does.
        opened = self.dir / "opened.txt"
        for key, value in ((".html", "page"), (r"page\shell\open\command", f'cmd /c echo %1>"{windows_path(opened)}"')):
            subprocess.run(["wine", "reg", "add", "HKCR\\" + key, "/f", "/d", value], env=environment(self.wine),
                           capture_output=True, check=True)
        shown = self.on_a_terminal(reply_to="Enter", env={"POCL_MAX_WORK_GROUP_SIZE": "16", "POCL_MEMORY_LIMIT": "1"})
        [report] = (self.home / "prefix/drive_c/users").glob("*/Documents/clsweep-profile/report.html")
        self.assertIn("Opening", shown)
        self.assertIn("ok", self.statuses(report.with_name("sweep.csv")))
        self.assertIn(r"Documents\clsweep-profile\report.html", opened.read_text())


if __name__ == "__main__":
    unittest.main()
