"""`capture` on programs as people write them: it does them no harm, and saves their kernels."""

import functools
import json
import os
import shutil
import signal
import stat
import subprocess
import sys

from harness import BUILD, CLSWEEP, ROOT, environment
from layered import LayerTest
from test_capture import PYTHON, QUICK, CaptureTest

HABITS = BUILD / "tests/clients/client_habits"


class ProgramTest(CaptureTest, LayerTest):
    def alone(self, program, env=None):
        return subprocess.run(program, cwd=self.dir, env=environment(env), capture_output=True, text=True,
                              check=True).stdout

    def as_alone(self, program, *options, env=None):
        """The rows, from a run that prints what the program prints without us."""
        expected = self.alone(program, env)
        self.result, _ = self.capture(program, *options, env=env)
        self.assertEqual(self.result.stdout, expected)
        self.assertTrue(expected)
        return self.rows("out/kernels.csv")

    def assert_replays(self, row):
        """Only a call that gave the captured outputs again has its bytes counted."""
        self.assertTrue(row["file"], row)
        self.assertIn("counted", row["flags"], row)


class NoHarm(ProgramTest):
    def test_a_plug_in_with_its_own_loader(self):
        script = ("import ctypes, sys; print(hasattr(ctypes.CDLL(None), 'clCreateBuffer'),"
                  "ctypes.CDLL(sys.argv[1]).makes_a_buffer() & 1)")
        result = self.clsweep("capture", "-o", "out", "--", sys.executable, "-c", script,
                              BUILD / "tests/clients/libown_loader.so", exit_code=2)
        self.assertEqual(result.stdout, "False 1\n")

    def test_a_wait_that_cannot_end_is_given_up(self):
        for habit, cause in (("locked", "callback"), ("flagged", "shares memory"), ("gated", "user event"),
                             ("freeing", "frees shared memory")):
            with self.subTest(habit):
                # With one thread, a callback that blocks stops the whole device.
                rows = self.as_alone([HABITS, habit], "--kernel", "scale", env={"POCL_MAX_PTHREAD_COUNT": "1"})
                [row] = (row for row in rows if row["kernel"] == "scale")
                self.assertRegex(row["note"], f"^Not saved: .*{cause}.*hung")
                self.assertGreater(float(row["seconds"]), 0)

    def test_saving_goes_on_after_a_user_event(self):
        [row] = self.as_alone([HABITS, "gated_once"])
        self.assert_replays(row)

    def test_queues_keep_their_properties_and_are_all_timed(self):
        [row] = self.as_alone([HABITS, "queues"], "--top", "0", env=self.layer())
        self.assertEqual(row["calls"], "5")
        self.assertNotIn("warning", self.result.stderr)

    def test_a_buffer_that_an_intel_pointer_replaced_is_not_saved(self):
        [row] = self.as_alone([HABITS, "intel_pointer"], env=self.layer())
        self.assertEqual((self.result.stdout, row["calls"], row["file"]), ("10\n", "1", ""))
        self.assertIn("shared virtual memory", row["note"])

    def test_the_disk_stays_the_programs(self):
        if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode:
            self.skipTest("a small disk needs user namespaces")
        (self.dir / "disk").mkdir()
        script = ('mount -t tmpfs -o size=64m none disk && "$0" capture -o disk/out -- '
                  'sh -c \'"$0" large && head -c 56m /dev/zero > disk/result\' "$1" && cat disk/out/kernels.csv')
        self.assertIn("too much of the disk", self.alone(["unshare", "-rm", "sh", "-c", script, CLSWEEP, HABITS]))
        # A program that then fills the disk still gets its account.
        script = ('mount -t tmpfs -o size=32m none disk && "$0" capture -o disk/out -- '
                  'sh -c \'"$0" large; ! cat /dev/zero > disk/result\' "$1" && cat disk/out/account.csv')
        self.assertIn(",kernels,", self.alone(["unshare", "-rm", "sh", "-c", script, CLSWEEP, HABITS]))

    def test_the_next_run_removes_what_a_killed_one_left(self):
        for words, folder in ((("capture", "-o", "out"), "out"), (("profile",), "clsweep-profile")):
            with self.subTest(words[0]):
                self.clsweep(*words, "--", "sh", "-c", '"$0" plain; kill -9 $PPID', HABITS, exit_code=-9)
                [spool] = os.listdir(self.dir / folder)
                result = self.clsweep(*words, "--", "true", exit_code=2)
                self.assertIn(f"Removed {folder}/{spool}", result.stderr)
                self.assertEqual(os.listdir(self.dir / folder), [])

    def test_a_run_that_is_refused_removes_it_too(self):
        self.clsweep("profile", "-o", "out", "--", "sh", "-c", 'touch out/sweep.csv; kill -9 $PPID', exit_code=-9)
        self.assertRegex(self.clsweep("profile", "-o", "out", "--", "true", exit_code=2).stderr, "Removed.*\n.*--force")
        self.assertEqual(os.listdir(self.dir / "out"), ["sweep.csv"])

    def test_a_hangup_after_the_program_leaves_the_list_and_no_spool(self):
        """The signal comes while clsweep looks for Clang, from a script in its place."""
        clang = self.dir / "clang"
        clang.touch(0o700)
        for handling, wait, exit_code in ((signal.SIG_DFL, 15, 129), (signal.SIG_IGN, 0, 0)):
            with self.subTest(handling):
                clang.write_text(f"#!/bin/sh\nkill -HUP $(cat pid); exec sleep {wait}")
                _, rows = self.capture(["sh", "-c", 'echo $PPID > pid; "$0" plain', HABITS], *QUICK, command="profile",
                                       env={"CLSWEEP_CLANG": str(clang)}, exit_code=exit_code,
                                       preexec_fn=functools.partial(signal.signal, signal.SIGHUP, handling))
                self.assertEqual(list(self.dir.glob("out/.spool*")), [])
                self.assertIn("interrupted" if exit_code else "no Clang", rows["scale"]["note"])

    def test_the_spool_of_a_live_run_stays(self):
        script = '"$0" capture -o out -- true; "$1" plain'
        result, rows = self.capture(["sh", "-c", script, CLSWEEP, HABITS], "--top", "0")
        self.assertNotIn("Removed", result.stderr)
        self.assertEqual(rows["scale"]["calls"], "1")

    def test_the_programs_arguments_are_private(self):
        (self.dir / "out").mkdir()
        for options in ((), ("--anonymous",)):
            self.capture([HABITS, "plain", "--token=hidden"], *QUICK, *options, command="profile", umask=0)
            files = list((self.dir / "out").iterdir())
            self.assertEqual({stat.S_IMODE(path.stat().st_mode) & 0o077 for path in files}, {0})
            self.assertIn(self.dir / "out/sweep.json", files)
            self.assertEqual(any(b"--token=hidden" in path.read_bytes() for path in files), not options)

    def test_the_programs_own_files_keep_their_permissions(self):
        self.assertEqual(self.clsweep("capture", "-o", "out", "--", "sh", "-c", "umask", umask=0o022,
                                      exit_code=2).stdout, "0022\n")


class Sources(ProgramTest):
    def test_options_and_headers_are_those_of_the_build(self):
        (self.dir / "work/headers").mkdir(parents=True)
        [row] = self.as_alone([HABITS, "passing_header", '-I "headers" -D BASE=2 -cl-denorms-are-zero'],
                              env=self.layer(persona="mi210"))
        self.assert_replays(row)
        self.assertIn("options = -D BASE=2 -cl-denorms-are-zero\n", (self.dir / "out/scale.ini").read_text())
        self.assertNotRegex((self.dir / "out/scale.cl").read_text(), "#include|spool")

    def test_linked_units_become_one_file_that_stands_alone(self):
        self.assert_stands_alone("linked")

    def test_headers_of_one_name_are_told_apart(self):
        self.assert_stands_alone("twin_headers")

    def assert_stands_alone(self, habit):
        [row] = self.as_alone([HABITS, habit])
        self.assert_replays(row)
        (self.dir / "out").rename(self.dir / "moved")
        self.clsweep("sweep", "--kernel-file", "moved/scale.cl", "--group-size", "16", "--samples", "5", "-o", "s.csv")
        self.assertEqual({row["status"] for row in self.rows("s.csv")}, {"ok"})

    def test_two_binaries_with_one_name_are_told_apart(self):
        builds = [row["build"] for row in self.as_alone([HABITS, "two_binaries"], "--top", "0")]
        self.assertEqual(len(set(builds)), 2)
        self.clsweep("plot", "out/kernels.csv", "-o", "k.svg")
        for build in builds:
            self.assertIn(f"scale ({build})", self.result.stderr)
            self.assertIn(f"scale ({build})", (self.dir / "k.svg").read_text())
        listed = json.loads(self.clsweep("analyze", "--json", "out/kernels.csv").stdout)["capture"]
        self.assertEqual([row["build"] for row in listed], builds)

    def test_a_binary_is_followed_within_a_run_and_explained_beyond(self):
        [row] = self.as_alone(["sh", "-c", '"$0" fill_cache; "$0" use_cache', HABITS])
        self.assert_replays(row)
        for program, note in (([HABITS, "use_cache"], "before this run; empty the program's cache"),
                              (["env", "-u", "PYOPENCL_NO_CACHE", HABITS, "use_cache"], "with PYOPENCL_NO_CACHE=1"),
                              ([HABITS, "cache_on_sub_device"], "ran on a sub-device")):
            self.assertIn(note, self.as_alone(program)[0]["note"])

    def test_every_kind_of_image_with_a_sampler_a_null_pointer_and_an_offset(self):
        rows = {row["kernel"]: row for row in self.as_alone([HABITS, "images"])}
        self.assert_replays(rows["every_kind"])
        self.assertIn("overlaps", rows["aliased"]["note"])


class Listing(ProgramTest):
    def test_kernels_are_ranked_by_their_totals(self):
        rows = self.as_alone([HABITS, "many_sizes"], "--top", "0")
        self.assertNotIn("warning", self.result.stderr)
        self.assertEqual(len(rows), 31)
        totals = [sum(float(other["seconds"]) for other in rows if other["kernel"] == row["kernel"]) for row in rows]
        self.assertEqual(totals, sorted(totals, reverse=True))
        self.assertRegex(self.result.stderr, r"\nscale +30 +30 launch sizes .*\n(  of which .*\n){3}(?!  of which)")
        self.assertLess(*(self.result.stderr.index(f"\n{rows[end]['kernel']} ") for end in (0, -1)))

    def test_a_launch_of_no_work_items_is_no_call(self):
        [row] = self.as_alone([HABITS, "empty_launches"], "--top", "0")
        self.assertEqual((row["calls"], row["global_size"]), ("1", "1024"))

    def test_false_times_are_left_out(self):
        for env in (*(self.layer(clock=clock) for clock in ("short", "long")),
                    {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}):
            with self.subTest(env):
                if "RUSTICL_ENABLE" in env and not os.path.exists("/etc/OpenCL/vendors/rusticl.icd"):
                    self.missing("rusticl (mesa-opencl-icd)")
                result, rows = self.capture([HABITS, "many_sizes"], "--top", "0", env=env)
                self.assertIn("disagree with the host's clock", result.stderr)
                self.assertEqual([(row["seconds"], row["calls"]) for row in (rows["scale"], rows["few"])],
                                 [("", "1"), ("", "5")])

    def test_other_vendors_kernels_are_saved_and_searched(self):
        for persona, device in (("mi210", "AMD Instinct MI210"), ("rx5500_mesa", "AMD Radeon RX 5500 XT (navi14)"),
                                ("arc", "Intel(R) Arc(TM) A770 Graphics"),
                                ("integrated", "Intel(R) UHD Graphics")):  # It lists no 64-bit atomics.
            with self.subTest(persona):
                _, rows = self.capture([HABITS, "linked"], *QUICK, command="profile", env=self.layer(persona=persona))
                self.assert_replays(rows["scale"])
                self.assertTrue(rows["scale"]["replay_seconds"])
                self.assertEqual({row["device"] for row in (rows["scale"], *self.rows("out/sweep.csv"))}, {device})


class Packaged(ProgramTest):
    def assert_all_replay(self, rows, kernels):
        saved = [row for row in rows if row["file"]]
        self.assertEqual({row["kernel"] for row in rows}, kernels)
        self.assertEqual(*({(row["kernel"], row["build"]) for row in part} for part in (saved, rows)))
        for row in saved:
            self.assert_replays(row)

    def test_ffmpeg(self):
        if not shutil.which("ffmpeg"):
            self.missing("ffmpeg")
        filters = "format=yuv420p,hwupload,transpose_opencl,unsharp_opencl,sobel_opencl,hwdownload,format=yuv420p"
        rows = self.as_alone(["ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "opencl=d:0.0",
                              "-filter_hw_device", "d", "-f", "lavfi", "-i", "testsrc2=s=64x32:d=0.08",
                              "-vf", filters, "-f", "md5", "-"])
        self.assert_all_replay(rows, {"transpose", "unsharp_local", "sobel_global"})

    def test_opencv_with_a_full_cache(self):
        if subprocess.run([PYTHON, "-c", "import cv2"], capture_output=True, check=False).returncode:
            self.missing("OpenCV (python3-opencv)")
        # By default it takes only a GPU.
        env = {"OPENCV_OPENCL_DEVICE": ":CPU:", "OPENCV_OPENCL_CACHE_DIR": str(self.dir)}
        rows = self.as_alone([PYTHON, ROOT / "tests/clients/opencv.py"], env=env)
        self.assertTrue(list(self.dir.rglob("*.bin")), "the run without us filled no cache")
        self.assert_all_replay(rows, {"RGB2Gray", "resizeLN"})
