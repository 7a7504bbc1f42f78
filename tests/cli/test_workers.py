"""A worker is the executable started again, yet it has all that the first process was given."""

import os
import shutil
import subprocess

from harness import CLSWEEP, environment
from layered import LayerTest, sweep_words

KERNEL = ("kernel void k(global float* y, global const float* x, ulong first, ulong count) {"
          " for (ulong i = first + get_global_id(0); i < first + count; i += get_global_size(0)) y[i] = x[i]; }")


class Restarts(LayerTest):
    def assert_only_two_groups_failed(self, name="out.csv"):
        self.assertEqual(sorted((row["workgroups"], row["status"]) for row in self.honest_rows(name)),
                         [("1", "ok"), ("2", "failed"), ("3", "ok")])

    def pipe(self, text):
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        os.write(writing, text.encode())
        os.close(writing)
        return reading

    def test_options_and_kernels_from_pipes_last_and_leave_no_file(self):
        (self.dir / "tmp").mkdir()
        pipes = {"config": self.pipe("groups = 1,2,3\n"), "kernel_file": self.pipe(KERNEL),
                 "descriptor": self.pipe("kernel = k\narguments = y:out, x:in, first, count\n")}
        words = sweep_words(groups=None, kernel=None, width=None, unroll=None,
                            **{option: f"/dev/fd/{pipe}" for option, pipe in pipes.items()})
        # The trusted launch of a tiny window can have two groups too, but of another size.
        self.clsweep(*words, exit_code=3, pass_fds=list(pipes.values()),
                     env={**self.layer(fault="segfault", groups=2, group_size=16), "TMPDIR": str(self.dir / "tmp")})
        self.assert_only_two_groups_failed()
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])

    def test_a_path_that_is_not_utf_8_and_no_temporary_folder(self):
        name = os.fsdecode(b"caf\xe9.csv")
        self.clsweep(*sweep_words(name), exit_code=3, errors="replace",
                     env={**self.layer(fault="abort", groups=2), "TMPDIR": "/none"})
        self.assert_only_two_groups_failed(name)

    def test_the_executable_may_be_replaced_during_a_run(self):
        copy = shutil.copy(CLSWEEP, self.dir)
        os.mkfifo(self.dir / "my.ini")
        with subprocess.Popen([copy, *sweep_words(config="my.ini")], cwd=self.dir, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL, env=environment(self.layer(fault="abort", groups=2))) as run:
            with open(self.dir / "my.ini", "w"):  # This waits until it runs, and it waits until this is closed.
                os.replace(shutil.copy(shutil.which("false"), self.dir), copy)
            self.assertEqual(run.wait(300), 3)
        self.assert_only_two_groups_failed()


class KernelCache(LayerTest):
    def seen_by_the_worker(self, **variables):
        """A stand-in for Clang, which the worker starts, tells the cache's settings and whether it is a folder."""
        (self.dir / "tmp").mkdir(exist_ok=True)
        (self.dir / "k.cl").write_text(KERNEL)
        (self.dir / "k.ini").write_text("kernel = k\narguments = y:out, x:in, first, count\n")
        (self.dir / "spy").write_text('#!/bin/sh\ntest -d "$CUDA_CACHE_PATH"\n'
                                      'echo "$CUDA_CACHE_DISABLE,$CUDA_CACHE_PATH,$?" >seen\nexit 1\n')
        (self.dir / "spy").chmod(0o700)
        self.clsweep(*sweep_words(kernel=None, width=None, unroll=None, groups=1, kernel_file="k.cl"), "--force",
                     env={**self.layer(), "CLSWEEP_CLANG": str(self.dir / "spy"), "TMPDIR": str(self.dir / "tmp"),
                          **variables})
        self.assertEqual(list((self.dir / "tmp").iterdir()), [])
        return (self.dir / "seen").read_text().strip().split(",")

    def test_one_that_is_turned_off_or_cannot_be_written_has_a_stand_in(self):
        for variables in ({"CUDA_CACHE_DISABLE": "1"}, {"CUDA_CACHE_PATH": "k.cl/cache"}):
            with self.subTest(variables):
                disabled, folder, missing = self.seen_by_the_worker(**variables)
                self.assertEqual((disabled, os.path.dirname(folder), missing), ("0", str(self.dir / "tmp"), "0"))

    def test_the_users_own_is_left_alone(self):
        self.assertEqual(self.seen_by_the_worker(CUDA_CACHE_PATH="not/yet"), ["", "not/yet", "1"])


class Entry(LayerTest):
    def test_it_is_not_for_users(self):
        for words in (["--help"], ["manual"], ["completion"]):
            self.assertNotIn("--worker", self.clsweep(*words).stdout)
        self.assertIn("own use", self.clsweep("--worker", "x", exit_code=2).stderr)
