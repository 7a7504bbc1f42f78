"""On each real runtime that needs no GPU, a sweep gives right figures or an honest status."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import BUILD, CLSWEEP, ROOT, environment
from layered import LayerTest, sweep_words

STREAMS = {"add": 3, "sum": 1, "dot": 2, "maxdiff": 2, "copy": 2, "triad": 3, "write": 1}
REDUCTIONS = ("sum", "dot", "maxdiff")


class TrafficTest(LayerTest):
    def known_traffic(self, platform: str, variables: dict[str, str], *launcher: str) -> set[str]:
        """What came of twelve kernels with known bytes: "counted", which is then exact, or why they were not."""
        result = subprocess.run([*launcher, BUILD / "tests" / "test_kernel", "[traffic]"], env=environment(variables),
                                capture_output=True, text=True, timeout=600, check=False)
        self.assertIn("All tests passed", result.stdout, result.stderr)
        outcomes = re.findall(rf"^\w+: (.*) on {platform}", result.stdout, re.M)
        self.assertEqual(len(outcomes), 12, result.stdout)
        return set(outcomes)


class Runtimes(TrafficTest):
    def mesa(self, icd: str, **variables: str) -> dict[str, str]:
        if not Path("/etc/OpenCL/vendors", icd).exists():
            self.missing(f"Mesa's {icd}")
        return {"OCL_ICD_VENDORS": f"/etc/OpenCL/vendors/{icd}", **variables}

    def check(self, platform: str, variables: dict[str, str]) -> None:
        self.clsweep(*sweep_words(kernel="add,sum", type="float,double", size=8 * 100003, groups="1,7",
                                  group_size=96), env=variables)
        rows = self.honest_rows()
        self.assertEqual(len(rows), 8)
        for row in rows:
            self.assertIn(platform, row["platform"])
            if row["status"] != "ok":
                self.assertEqual((row["status"], row["type"]), ("skipped", "double"), row)
                self.assertIn("fp64", row["note"])
        self.clsweep(*sweep_words(kernel="gather,scatter,sum", stride="1,3", offset=1, size=4 * 10007, groups=7,
                                  group_size=96, samples=1, force=""), env=variables)
        self.assert_all_ok(4)
        self.check_finishes(platform, variables)
        for outcome in self.known_traffic(platform, variables):
            self.assertRegex(outcome, r"^counted$|not observed: \w" if platform in ("rusticl", "Clover") else "^counted$")
        if platform == "Clover":
            return  # It does not tell the types of a kernel's arguments.
        self.clsweep(*sweep_words(kernel=None, width=None, unroll=None, groups=3, group_size="16,24", force="",
                                  kernel_file=ROOT / "docs" / "example" / "cg_step.cl"), env=variables, exit_code=1)
        self.assertEqual(self.column("status", by="workgroup_size"), {"16": {"ok"}, "24": {"wrong"}})

    def check_finishes(self, platform: str, variables: dict[str, str]) -> None:
        # By events, since calls would first fill arrays beyond the caches.
        self.clsweep(*sweep_words(kernel="sum", finish="launch,last-group,atomic", timing="events", size=4 * 10007,
                                  hints="none,sub-group", groups="1,37", group_size=96, samples=1, force=""),
                     env=variables)
        for row in self.honest_rows():
            if row["status"] != "ok":
                self.assertEqual(row["status"], "skipped", row)
                self.assertRegex(row["note"], "^sub-group needs" if "Portable" in platform else "^[a-z-]+ needs")
                self.assertNotEqual(platform, "Intel")

    def test_pocl(self) -> None:
        self.check("Portable Computing Language", {})

    def test_intel_cpu(self) -> None:
        prefix = Path(os.environ.get("CLSWEEP_INTEL_RUNTIME", "unset"))
        if not prefix.is_dir():
            self.missing("Intel's CPU runtime (CLSWEEP_INTEL_RUNTIME)")
        variables = {"LD_PRELOAD": str(prefix / "lib" / "libstdc++.so.6"),
                     "OCL_ICD_VENDORS": str(prefix / "etc" / "OpenCL" / "vendors")}
        self.check("Intel", variables)
        # It has sub-groups, which PoCL lacks.
        result = subprocess.run([BUILD / "tests" / "test_kernel", "[nan]"], env=environment(variables),
                                capture_output=True, text=True, check=False)
        self.assertIn("All tests passed", result.stdout)

    def test_rusticl(self) -> None:
        self.check("rusticl", self.mesa("rusticl.icd", RUSTICL_ENABLE="llvmpipe"))

    def test_clover(self) -> None:
        # It leaks in a module that it then unloads, which no suppression can name.
        self.check("Clover", self.mesa("mesa.icd", LP_CL="1", LSAN_OPTIONS="detect_leaks=0"))

    def test_a_loop_that_llvmpipe_cuts_short_is_wrong(self) -> None:
        words = sweep_words(width=1, size="1MiB", groups=1, group_size="1,8", samples=1, full_array="")
        self.clsweep(*words, exit_code=1, env=self.mesa("rusticl.icd", RUSTICL_ENABLE="llvmpipe"))
        self.assertEqual(self.column("status", by="workgroup_size"), {"1": {"wrong"}, "8": {"ok"}})


class Oclgrind(TrafficTest):
    def simulate(self, words: list[str], *options: str) -> str:
        if not shutil.which("oclgrind"):
            self.missing("oclgrind")
        # Oclgrind 21.10's --uninitialized crashes on the shuffles that its optimiser makes of a vector's sum.
        # Unoptimised, it cannot run an inlined function that returns a struct.
        result = subprocess.run(["oclgrind", "--data-races", "--uninitialized", "--check-api", "--log", "found.log",
                                 "--build-options", "-cl-opt-disable -Dalways_inline=", *options, CLSWEEP, *words], cwd=self.dir, env=environment(), capture_output=True,
                                text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        # Oclgrind's exit code says nothing of what it found.
        self.assertEqual((self.dir / "found.log").read_text()[:3000], "")
        self.assertEqual({(row["platform"], row["status"]) for row in self.honest_rows()
                          if not row["note"].startswith("last-group needs")}, {("Oclgrind", "ok")})
        return result.stdout

    def test_every_kernel_and_layout_is_clean_and_moves_the_bytes_that_it_claims(self) -> None:
        for width, unroll in ((1, 1), (4, 5)):
            counts = self.simulate(sweep_words(kernel=",".join(STREAMS), layout="strided,contiguous,blocked",
                                               width=width, unroll=unroll, size=4 * 419, groups=2, group_size=5,
                                               samples=1, full_array="", force=""), "--inst-counts")
            moved: dict[str, set[int]] = {}
            for kernel, text in re.findall(r"Instructions executed for kernel '(\w+)':\n(.*?)\n\n", counts, re.S):
                moved.setdefault(kernel, set()).add(sum(map(int, re.findall(r"global \((\d+) bytes\)", text))))
            rows = self.honest_rows()
            self.assertEqual(len(rows), 3 * len(STREAMS))
            for row in rows:
                kernel = row["kernel"]
                partials = 4 * 2 if kernel in REDUCTIONS else 0
                self.assertEqual(int(row["bytes_per_launch"]), STREAMS[kernel] * 4 * 419)
                # Pilot launches cover less.
                self.assertEqual(max(moved["dot_product" if kernel == "dot" else kernel]) - partials, int(row["bytes_per_launch"]), row)

    def test_known_traffic_is_exact_or_not_observed(self) -> None:
        if not shutil.which("oclgrind"):
            self.missing("oclgrind")
        # With so little memory the arrays' guards shrink. Simulating whole ones takes minutes.
        for outcome in self.known_traffic("Oclgrind", {}, "oclgrind", "--global-mem-size", "65536"):
            self.assertRegex(outcome, r"^counted$|not observed: \w")

    def test_the_stencil_and_the_second_pass_are_clean(self) -> None:
        self.simulate(sweep_words(kernel="jacobi", layout="strided,contiguous,blocked", unroll=2,
                                  size=4 * (2 * 4096 + 419), groups=2, group_size=20, samples=1, full_array="",
                                  second_pass=""))

    def test_every_pattern_is_clean(self) -> None:
        self.simulate(sweep_words(kernel="gather,scatter,maxdiff", stride="1,3", offset=1, unroll=2, size=4 * 419, groups=2,
                                  group_size=5, samples=1))

    def test_every_finish_is_clean(self) -> None:
        self.simulate(sweep_words(kernel="sum,maxdiff", finish="all", timing="waited", size=4 * 419, groups=9,
                                  group_size=5, samples=1))

    def test_the_last_group_races_only_where_oclgrind_knows_no_order_between_groups(self) -> None:
        # Oclgrind lacks the atomics that give that order, so clsweep skips the finish. Here plain ones stand in.
        if not shutil.which("oclgrind-kernel"):
            self.missing("oclgrind")
        (self.dir / "cl").symlink_to(ROOT / "cl")
        (self.dir / "k.cl").write_text("#define atomic_uint uint\n"
                                       "#define atomic_fetch_add_explicit(at, n, order, scope) atomic_add(at, n)\n"
                                       "#define atomic_store_explicit(at, n, order, scope) atomic_xchg(at, n)\n"
                                       '#include "sum.cl"\n')
        (self.dir / "k.sim").write_text("\n".join([
            "k.cl", "sum", "180 1 1", "20 1 1", "<size=1676 float fill=1>", "<size=44 float fill=0 dump>",
            "<size=80 float>", "<size=8> 0", "<size=8> 419", "<size=4> 9", "<size=4> 10", ""]))
        result = subprocess.run(["oclgrind-kernel", "--data-races", "--num-threads", "1", "--build-options",
                                 "-I cl -DTYPE_DOUBLE=0 -DWIDTH=2 -DUNROLL=1 -DFINISH_LAST_GROUP", "k.sim"],
                                cwd=self.dir, capture_output=True, text=True, errors="replace", check=True)
        self.assertRegex(result.stdout, r"partials\[9\] = 419\s+partials\[10\] = 0")
        for finding in re.findall(r"^\S.*", result.stderr, re.M):
            self.assertRegex(finding, r"^Read-write data race at global memory address 0x\w+[01].$")
