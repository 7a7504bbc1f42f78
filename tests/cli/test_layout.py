"""Holds the #include lines of src/ to the table in docs/architecture.md."""

import re
import unittest
from pathlib import PurePosixPath

from harness import ROOT

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
TABLE_ROW = re.compile(r"^\| `(\w+)` \|.*\|([^|]+)\|$", re.MULTILINE)
# The files that talk to a device. Logic stays in the others, where a simulated one can test it.
TALKS_TO_A_DEVICE = re.compile(r"[\w/]+/opencl_\w+|device/(context|discovery|query|vendor)|kernel/(exec|check)/\w+")
# Any other header that ends in .h, or lies in a folder that is not ours, is taken for the system's.
PORTABLE_LIBRARIES = {"boost", "fmt", "nlohmann", "omp.h", "xxhash.h"}
SYSTEM_HEADERS = {"base/os/windows_api.hpp"}
OPENCL_HEADERS = {path.relative_to(ROOT / "src").as_posix() for path in (ROOT / "src").rglob("*.hpp")
                  if re.search(r"\bcl::\w+ \w+;|<CL/", path.read_text(encoding="utf-8"))}


def allowed_includes() -> dict[str, set[str]]:
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = text[text.index("| `src/` folder"):].split("\n\n")[0]
    rows = {folder: set(re.findall(r"\w+", cell)) - {"nothing"} for folder, cell in TABLE_ROW.findall(table)}
    for others in rows.values():  # Each row names only rows above it.
        others.update(*(rows[other] for other in list(others)))
    return {folder: others | {folder, "base"} for folder, others in rows.items()}


def breaches(file: str, text: str, allowed: dict[str, set[str]]) -> list[str]:
    """The headers that `file`, a path under src/, must not include."""
    path = PurePosixPath(file)
    preloaded = path.parts[0] == "intercept"  # It runs in the user's program, and links nothing of ours.

    def permitted(header: str) -> bool:
        top = header.split("/")[0]
        if ".." in header:
            return False
        if top in ("CL", "OpenCL") or header in OPENCL_HEADERS:
            if not TALKS_TO_A_DEVICE.fullmatch(str(path.with_suffix(""))) and not preloaded:
                return False
        if header in SYSTEM_HEADERS:
            return path.match("base/os/*.cpp")
        if top == "studies" == path.parts[0]:
            return header.split("/")[1] == path.parts[1]
        if top in allowed and "/" in header:
            return top in allowed[path.parts[0]]
        if top in ("CL", "OpenCL"):
            return True
        is_standard = re.fullmatch(r"\w+", header) is not None
        calls_the_system = path.match("base/os/*.cpp") or file in SYSTEM_HEADERS or preloaded
        return is_standard or top in PORTABLE_LIBRARIES or calls_the_system

    return [header for header in INCLUDE.findall(text) if not permitted(header)]


class Layout(unittest.TestCase):
    def test_the_table_lists_every_folder(self) -> None:
        allowed = allowed_includes()
        self.assertLessEqual({path.name for path in (ROOT / "src").iterdir() if path.is_dir()}, set(allowed))
        self.assertLessEqual(set().union(*allowed.values()), set(allowed))

    def test_every_include_is_allowed(self) -> None:
        allowed = allowed_includes()
        files = sorted((ROOT / "src").rglob("*.[ch]pp"))
        self.assertTrue(files)
        for path in files:
            file = path.relative_to(ROOT / "src").as_posix()
            with self.subTest(file):
                self.assertEqual(breaches(file, path.read_text(encoding="utf-8"), allowed), [])

    def test_each_kind_of_breach_is_found(self) -> None:
        for file, header in [("base/x.cpp", "point/row.hpp"), ("render/x.cpp", "files/loader.hpp"),
                             ("studies/memory/x.hpp", "studies/offload/job.hpp"),
                             ("analysis/curve/x.cpp", "render/table.hpp"), ("intercept/x.cpp", "files/loader.hpp"),
                             ("base/x.cpp", "base/../cli/commands.hpp"), ("cli/x.cpp", "CL/cl.h"),
                             ("search/x.cpp", "device/context.hpp"), ("device/x.cpp", "dlfcn.h"),
                             ("base/text.cpp", "sys/stat.h"), ("base/os/os.hpp", "unistd.h"),
                             ("device/x.cpp", "base/os/windows_api.hpp")]:
            with self.subTest(file=file, header=header):
                self.assertEqual(breaches(file, f'#include "{header}"\n', allowed_includes()), [header])
