"""Every kernel compiles for GPUs that CI lacks, and loads as many bytes at once as its width says."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, NamedTuple

from harness import BUILD, ROOT, CommandTest, environment, is_sanitized

# By file, the name of its kernel function.
KERNELS = {path.stem: found[1] for path in sorted((ROOT / "cl").glob("*.cl"))
           if (found := re.search(r"^KERNEL void (\w+)", path.read_text(), re.M))}


class Variant(NamedTuple):
    kernel: str
    double: bool
    width: int
    unroll: int
    extra: str = ""

    def source(self) -> str:
        return str(ROOT / "cl" / f"{self.kernel}.cl")

    def options(self) -> list[str]:
        return (f"-DTYPE_DOUBLE={self.double:d} -DWIDTH={self.width} -DUNROLL={self.unroll} -DLAYOUT_STRIDED "
                f"{self.extra}").split()


def variants(extra: str = "", fp64: bool = True) -> list[Variant]:
    floats = [Variant(kernel, False, width, unroll, extra) for kernel in KERNELS for width, unroll in ((1, 1), (4, 2))]
    deep = [Variant(kernel, False, 4, 32, extra) for kernel in ("add", "sum")]  # The deepest that a sweep may try.
    strided = [Variant("add", False, 1, 1, f"{extra} -DREAD_STRIDED")]
    return floats + deep + strided + [Variant(kernel, True, 2, 2, extra) for kernel in ("add", "sum") if fp64]


class GpuCompilers(CommandTest):
    def run_compiler(self, command: list[str], cwd: Path, **variables: str) -> str:
        result = subprocess.run(command, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True,
                                check=False)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def clang(self, variant: Variant, *target: str) -> str:
        """The kernel's own code: the helpers that it inlines are also emitted on their own."""
        code = self.run_compiler(["clang-19", "-x", "cl", "-cl-std=CL1.2", "-O3", "-S", "-o", "-", *target,
                                  *variant.options(), variant.source()], self.dir)
        entry = KERNELS[variant.kernel]
        return re.split(rf"^(?:{entry}:|.*\.entry {entry}\()", code, flags=re.M)[1]

    def ocloc(self, variant: Variant, device: str) -> str:
        folder = Path(tempfile.mkdtemp(dir=self.dir))
        self.run_compiler(["ocloc", "compile", "-q", "-file", variant.source(), "-device", device, "-options",
                           " ".join(["-I", ".", *variant.options()]), "-out_dir", str(folder)], self.dir / "cl",
                          IGC_ShaderDumpEnable="1", IGC_DumpToCustomDir=str(folder))
        return "".join(path.read_text() for path in folder.glob("*.asm"))

    def check(self, tool: str, wanted: list[Variant], build: Callable[[Variant], str], access: str) -> None:
        """`access` matches a 16-byte access of global memory, with the word for a load or store in place of {}."""
        if not shutil.which(tool):
            self.missing(tool)
        self.assertLessEqual({"add", "sum", "dot", "maxdiff", "copy", "triad", "write"}, set(KERNELS))
        with ThreadPoolExecutor(2) as pool:
            for variant, code in zip(wanted, pool.map(build, wanted)):
                with self.subTest(variant):
                    self.assertTrue(code)
                    found = len(re.findall(access.format("(?:store|st)" if variant.kernel == "write" else "(?:load|ld)"), code))
                    if variant.width > 1:
                        self.assertGreaterEqual(found, variant.unroll)
                    elif variant.kernel != "jacobi":  # Its neighbours are adjacent, so their loads may merge.
                        self.assertEqual(found, 0)

    def check_finishes(self, build: Callable[[Variant], str], atomic: str, in_last_group: str, by_atomic: str) -> None:
        """The last two are the options of each finish. `atomic` matches an atomic operation on global memory."""
        for variant in (Variant("sum", False, 4, 2, "-DFINISH_LAST_GROUP " + in_last_group),
                        Variant("sum", False, 4, 2, "-DSECOND_PASS -DFINISH_ATOMIC " + by_atomic),
                        Variant("maxdiff", False, 4, 2, "-DFINISH_LAST_GROUP " + in_last_group)):
            self.assertRegex(build(variant), atomic, variant)

    def amd(self, chip: str, access: str) -> None:
        target = ("-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib")
        self.check("clang-19", variants(), lambda variant: self.clang(variant, *target), access)
        # With no device library the built-in functions stay calls.
        self.check_finishes(lambda variant: self.clang(variant, *target), "atomic_(fetch_add|cmpxchg)",
                            "-cl-std=CL2.0 -DFOLD_BY_SUB_GROUPS", "")

    def intel(self, device: str, wanted: list[Variant], standard: str) -> None:
        # ocloc cannot take an include folder whose path has a space in it.
        (self.dir / "cl").symlink_to(ROOT / "cl")
        self.check("ocloc", wanted, lambda variant: self.ocloc(variant, device), r"{}\.ugm\.(?:d32x4|d64x2)\.")
        self.check_finishes(lambda variant: self.ocloc(variant, device), r"atomic_\w+\.ugm",
                            f"-cl-std={standard} -DFOLD_BY_SUB_GROUPS", "")

    def check_copies(self, tool: str, tag: str) -> None:
        if not shutil.which(tool):
            self.missing(tool)
        self.assertRegex(self.run_compiler([str(BUILD / "tests" / "test_kernel"), tag], self.dir),
                         "All tests passed .* in 1 test case")

    def test_the_copy_that_is_observed_builds_for_amd(self) -> None:
        self.check_copies("clang-19", "[amd]")

    def test_the_copy_that_is_observed_builds_for_intel(self) -> None:
        self.check_copies("ocloc", "[intel]")

    def test_amd_mi200(self) -> None:
        self.amd("gfx90a", "global_{}_dwordx4")

    def test_amd_mi300(self) -> None:
        self.amd("gfx942", "global_{}_dwordx4")

    def test_amd_rdna3(self) -> None:
        self.amd("gfx1100", "global_{}_b128")

    def test_nvidia_ampere(self) -> None:
        self.check("clang-19", variants(),
                   lambda variant: self.clang(variant, "-target", "nvptx64-nvidia-nvcl", "-march=sm_80"),
                   r"{}\.global(?:\.nc)?\.(?:v4\..32|v2\..64)")
        self.check_finishes(lambda variant: self.clang(variant, "-target", "nvptx64-nvidia-nvcl", "-march=sm_80"),
                            r"(?s)st\.global.*membar\.gl.*atomic_inc.*membar\.gl|red\.global\.add",
                            "-DPTX_FENCE -DFOLD_BY_SHUFFLES", "-DPTX_ADD")

    def test_intel_arc(self) -> None:
        self.intel("acm-g10", variants(fp64=False), "CL3.0")

    def test_intel_ponte_vecchio(self) -> None:
        self.intel("pvc", variants("-cl-intel-greater-than-4GB-buffer-required"), "CL2.0")


class IntelDriver(CommandTest):
    """Intel's real GPU driver, in the mode in which it builds kernels and validates launches but runs nothing."""

    def driver(self, product: str, slices_cores_eus: str) -> dict[str, str]:
        if not Path("/etc/OpenCL/vendors/intel.icd").exists():
            self.missing("intel-opencl-icd")
        if is_sanitized():
            self.skipTest("the time goes to the driver, which is not sanitized")
        return {"OCL_ICD_VENDORS": "intel.icd", "NEOReadDebugKeys": "1", "SetCommandStreamReceiver": "1",
                "UseAubStream": "0", "AUBDumpCaptureFileName": os.devnull, "ProductFamilyOverride": product,
                "HardwareInfoOverride": slices_cores_eus}

    def units(self, variables: dict[str, str]) -> list[int]:
        [device] = json.loads(self.clsweep("devices", "--json", env=variables).stdout)["devices"]
        return [device[key] for key in ("compute_units", "group_units", "stacks")]

    def check(self, variables: dict[str, str], units: list[int]) -> None:
        self.assertEqual(self.units(variables), units)
        result = subprocess.run([BUILD / "tests" / "test_search", "[driver]"], cwd=self.dir, env=environment(variables),
                                capture_output=True, text=True, timeout=600, check=False)
        self.assertRegex(result.stdout, r"All tests passed .* in 2 test cases")
        # Its kernels build and launch too, and are not believed.
        self.assertIn("wrong results", self.clsweep("memory", "--max-size", "4KiB", env=variables, exit_code=1).stderr)

    def test_arc(self) -> None:
        self.check(self.driver("dg2", "8x4x16"), [512, 32, 1])

    def test_integrated(self) -> None:
        self.check(self.driver("tgllp", "1x6x16"), [96, 6, 1])

    def test_max_answers_for_one_stack_or_two(self) -> None:
        self.assertEqual(self.units(self.driver("pvc", "8x8x8")), [512, 64, 1])
        self.assertEqual(self.units({**self.driver("pvc", "8x8x8"), "CreateMultipleSubDevices": "2"}), [1024, 128, 2])
