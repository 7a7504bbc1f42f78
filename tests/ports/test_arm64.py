"""The aarch64 tarball, unpacked outside the checkout and emulated by qemu, on Mesa's rusticl.

CLSWEEP_PACKAGE=TARBALL python3 tests/ports/test_arm64.py, after `scripts/package arm64`, whose compiler it uses. The
x86-64 executable that it is held against is that of build/, or of CLSWEEP_BUILD.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from harness import ROOT, CommandTest  # noqa: E402
from layered import sweep_words  # noqa: E402

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clsweep"
TOOLCHAIN = CACHE / "toolchain-aarch64"
ON_ARM64 = ROOT / "tests/ports/on-arm64.sh"
RESULTS = ROOT / "results"
TINY = {"size": "16KiB", "groups": "1,3", "samples": 1}


class Arm64(CommandTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.installed = Path(scratch.name)
        subprocess.run(["tar", "-xzf", os.environ["CLSWEEP_PACKAGE"], "-C", cls.installed, "--strip-components=1"],
                       check=True)
        subprocess.run([ON_ARM64, "true"], check=True)  # The first call fetches the libraries.

    def emulated(self, *arguments, exit_code=0):
        result = subprocess.run([ON_ARM64, self.installed / "bin/clsweep", *map(str, arguments)], cwd=self.dir,
                                env={**os.environ, "MESA_SHADER_CACHE_DIR": str(self.installed / "mesa")},
                                capture_output=True, text=True, timeout=600, check=False)
        self.assertEqual(result.returncode, exit_code, result.stdout + result.stderr)
        return result

    def cross_compile(self, *arguments):
        subprocess.run([TOOLCHAIN / "bin/aarch64-conda-linux-gnu-g++", "-w", *arguments], cwd=self.dir, check=True)

    def test_what_is_installed(self):
        for file in ("bin/clsweep", "lib/clsweep/libclsweep-capture.so"):
            self.assertIn("AArch64", subprocess.check_output(["readelf", "-h", self.installed / file], text=True))
        self.assertIn(".TH CLSWEEP", (self.installed / "share/man/man1/clsweep.1").read_text())
        self.assertIn("complete ", (self.installed / "share/bash-completion/completions/clsweep").read_text())

    def test_a_sweep_is_checked(self):
        self.emulated(*sweep_words(kernel="add,sum", **TINY))
        self.assertEqual([(row["platform"], row["status"]) for row in self.rows("out.csv")], 4 * [("rusticl", "ok")])

    def test_one_wrong_element_is_found(self):
        (self.dir / "my.cl").write_text(
            "kernel void twice(global float* c, global const float* a, ulong n) {\n"
            "  for (ulong i = get_global_id(0); i < n; i += get_global_size(0))\n"
            "    c[i] = i == 777 ? a[i] : 2 * a[i];\n}\n")
        (self.dir / "my.ini").write_text("kernel = twice\narguments = c:out, a:in, count\nexpect = 2 * a[i]\n")
        self.emulated(*sweep_words(kernel=None, width=None, unroll=None, kernel_file="my.cl", **{**TINY, "groups": 3}),
                      exit_code=1)
        [row] = self.rows("out.csv")
        self.assertEqual(row["status"], "wrong")
        # These pass through a long double, which has 128 bits here.
        [(got, wanted)] = re.findall(r"^1 of [\d,]+ output elements are wrong: c\[777\] is (\S+), not ([^;]+)",
                                     row["note"])
        self.assertAlmostEqual(float(wanted) / float(got), 2)

    def test_profile_writes_its_files(self):
        self.emulated("profile", *sweep_words(**TINY)[3:])
        folder = self.dir / "clsweep-profile"
        self.assertLessEqual({".csv", ".json", ".svg", ".html"},
                             {file.suffix for file in folder.iterdir() if file.stat().st_size})
        self.assertEqual({row["status"] for file in folder.glob("*.csv") for row in self.rows(file)}, {"ok"})

    def test_a_program_is_captured(self):
        self.cross_compile("-pthread", "-static-libstdc++", "-I", TOOLCHAIN / "include", "-o", "habits",
                           ROOT / "tests/clients/habits.cpp", "-Wl,--allow-shlib-undefined",
                           CACHE / "arm64-root/usr/lib/aarch64-linux-gnu/libOpenCL.so.1")
        result = self.emulated("capture", "-o", "out", "--", "./habits", "plain")
        self.assertEqual(result.stdout, f"{1024 * 1025}\n")
        [row] = self.rows("out/kernels.csv")
        self.assertEqual((row["kernel"], row["calls"], row["global_size"], row["file"]),
                         ("scale", "1", "1024", "scale.cl"))

    def test_our_dlsym_ends_in_a_jump(self):
        """If it called the system's, RTLD_NEXT would mean what follows our library, and `getuid` would find itself."""
        (self.dir / "next.c").write_text('#include <dlfcn.h>\nextern "C" int getuid() {'
                                         '  return ((int (*)())dlsym(RTLD_NEXT, "getuid"))() + 7; }')
        (self.dir / "main.c").write_text('#include <stdio.h>\n#include <unistd.h>\n'
                                         'int main() { printf("%u", getuid()); }')
        self.cross_compile("-shared", "-fPIC", "next.c", "-ldl", "-o", "libnext.so")
        self.cross_compile("main.c", "./libnext.so", "-o", "main")
        self.assertEqual(self.emulated("capture", "-o", "out", "--", "./main", exit_code=2).stdout, "7")

    def test_reading_commands_say_the_same_as_on_x86_64(self):
        for words in (("analyze", RESULTS / "h100.csv", RESULTS / "epyc-pocl.csv"),
                      ("analyze", RESULTS / "h100-strides.csv"),
                      ("analyze", ROOT / "docs/example/viennacl-h100"),
                      ("compare", RESULTS / "h100.csv", RESULTS / "h200.csv"),
                      ("recommend", RESULTS / "h100-tune.csv")):
            with self.subTest(words):
                native = self.clsweep(*words, exit_code=None)
                self.assertRegex(native.stdout, r"\d")
                self.assertEqual(self.emulated(*words, exit_code=native.returncode).stdout, native.stdout)


if __name__ == "__main__":
    unittest.main()
