"""likwid-bench's single-precision kernels, on as many cores as the OpenCL device has."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .contest import Absent, Entrant, Failed, output_of, say
from .ours import SAMPLES, Device


@dataclass(frozen=True)
class Family:
    prefix: str
    arrays: int


ADD_LIKE = Family("stream_sp_", 3)  # a = b * s + c: two arrays read, a third written.
SUM = Family("sum_sp_", 1)
CPU_FLAGS = {"sse": "sse", "avx": "avx", "avx512": "avx512f", "fma": "fma"}


def kernels_of(family: Family) -> list[str]:
    """Those that this CPU can run, with and without non-temporal stores."""
    flags = set(Path("/proc/cpuinfo").read_text(encoding="utf-8").split())
    names = re.findall(rf"^({family.prefix}\w+) - ", output_of("likwid-bench", "-a"), re.MULTILINE)
    return [name for name in names if all(CPU_FLAGS[part] in flags for part in name.split("_") if part in CPU_FLAGS)]


def bandwidth(kernel: str, working_set: int, threads: int, iterations: int) -> float:
    """As clsweep counts it: each array once in an iteration, whatever the kernel declares."""
    text = output_of("likwid-bench", "-t", kernel, "-W", f"N:{working_set // 1000}kB:{threads}", "-i", iterations)

    def number(label: str) -> float:
        found = re.search(rf"^{re.escape(label)}:\s*([\d.e+-]+)", text, re.MULTILINE)
        if not found:
            raise Failed(f"{kernel} printed no '{label}'")
        return float(found[1])

    return number("Size (Byte)") * number("Iterations per thread") / number("Time") / 1e9


def entrant(family: Family, device: Device, array_bytes: int) -> Entrant:
    """A trial of every kernel picks one. The rounds measure it afresh, so a lucky trial does not count."""
    if device.kind != "cpu":
        raise Absent("the device is not a CPU")
    if not shutil.which("likwid-bench"):
        raise Absent("likwid-bench is not in PATH")
    working_set = array_bytes * family.arrays
    trials = {}
    for kernel in kernels_of(family):
        try:
            trials[kernel] = bandwidth(kernel, working_set, device.compute_units, SAMPLES // 4)
            say(f"trial: likwid-bench {kernel}: {trials[kernel]:.1f} GB/s")
        except Failed as error:
            say(f"trial: left out: {error}")
    if not trials:
        raise Failed(f"no {family.prefix}* kernel ran")
    best = max(trials, key=trials.__getitem__)
    name = f"likwid-bench {best}"
    return Entrant(name, lambda: {name: bandwidth(best, working_set, device.compute_units, SAMPLES)})
