"""Runs the built executable as a user would, in a scratch folder, on PoCL unless a test says otherwise."""

import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, NoReturn, Optional, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLSWEEP_BUILD", ROOT / "build")).resolve()
CLSWEEP = BUILD / "clsweep"

Argument = Union[str, int, Path]


def is_sanitized() -> bool:
    return b"__asan_init" in CLSWEEP.read_bytes()


def environment(extra: Optional[dict[str, str]] = None) -> dict[str, str]:
    return {**os.environ, "OCL_ICD_VENDORS": "pocl.icd", **(extra or {})}


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def clsweep(self, *arguments: Argument, exit_code: Optional[int] = 0,
                env: Optional[dict[str, str]] = None, **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs one command and asserts its exit code, unless that is None."""
        result = subprocess.run([CLSWEEP, *map(str, arguments)], cwd=self.dir, env=environment(env),
                                capture_output=True, text=True, timeout=600, check=False, **options)
        if exit_code is not None:
            self.assertEqual(result.returncode, exit_code, result.stdout + result.stderr)
        return result

    def rows(self, name: Union[str, Path]) -> list[dict[str, str]]:
        with open(self.dir / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def cuda_loader(self) -> dict[str, str]:
        folders = list(Path(os.environ.get("CLSWEEP_CUDA_LOADER", "/none")).glob("targets/*/lib"))
        if not folders:
            self.missing("CUDA's OpenCL loader (conda-forge's cuda-opencl, named by CLSWEEP_CUDA_LOADER)")
        return {"LD_LIBRARY_PATH": str(folders[0]), "OCL_ICD_FILENAMES": "libpocl.so.2", "OCL_ICD_VENDORS": "/none/"}

    def missing(self, what: str) -> NoReturn:
        """Skips the test for want of a runtime or tool, or fails it if CLSWEEP_TEST_ALL asks for them all."""
        if os.environ.get("CLSWEEP_TEST_ALL"):
            self.fail(f"{what} is not installed")
        self.skipTest(f"{what} is not installed")
