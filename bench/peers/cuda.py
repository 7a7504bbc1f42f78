"""The CUDA programs of bench/: CUB on long arrays and by length, the plain kernels and pinned transfers."""

import csv
import json
import shutil
import statistics
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .contest import Absent, Entrant, Failed, Figures, Ratio, output_of
from .ours import SAMPLES, Clsweep, Row

SOURCES = Path(__file__).resolve().parents[1]
PEERS = ("cub", "sums", "plain", "transfers")  # Each is the name of its source too.
CUB_ADD = "CUB add"
CUB_SUM = "CUB sum, both passes"
PLAIN_SAMPLES = 5
PLAIN_WINDOWS = 16


def build(name: str, folder: Path, architecture: str) -> Path:
    program = folder / name
    if program.exists():
        return program.resolve()
    if not shutil.which("nvcc"):
        raise Absent("nvcc is not in PATH")
    folder.mkdir(parents=True, exist_ok=True)
    output_of("nvcc", "-O3", "-std=c++17", f"-arch={architecture}", SOURCES / f"{name}.cu", "-o", program)
    return program.resolve()


def start_builds(names: list[str], folder: Path, architecture: str) -> "dict[str, Future[Path]]":
    pool = ThreadPoolExecutor(len(PEERS))
    return {name: pool.submit(build, name, folder, architecture) for name in names}


def cub(program: Path, ours: Clsweep) -> Entrant:
    def measure() -> Figures:
        figures = json.loads(output_of(program, str(ours.device.pci_address), ours.array_bytes, SAMPLES))
        return {CUB_ADD: figures["add"], CUB_SUM: figures["sum"]}

    return Entrant("CUB", measure)


def pinned_rates(transfers: list[dict[str, Any]]) -> dict[tuple[str, int], float]:
    return {(transfer["direction"], transfer["bytes"]): transfer["gbps"]
            for transfer in transfers if transfer["memory"] == "pinned" and transfer["gbps"]}


TRANSFER_RATIOS = [Ratio(f"clsweep pinned {direction}", f"CUDA pinned {direction}")
                   for direction in ("upload", "download")]


def transfers(program: Path, ours: Clsweep) -> Entrant:
    """Both sides, at the largest size that both measure."""
    def measure() -> Figures:
        study = json.loads(ours.run("offload", "--json", "--workload", "add", "--elements", 1 << 24,
                                    "--measure-to", 1 << 24, "--predict-only"))
        opencl = pinned_rates(study["workloads"][0].get("transfers", []))
        cuda = pinned_rates(json.loads(output_of(program, str(ours.device.pci_address)))["transfers"])
        figures = {}
        for direction, ratio in zip(("upload", "download"), TRANSFER_RATIOS):
            shared = [key for key in opencl if key in cuda and key[0] == direction]
            if not shared:
                raise Failed(f"the two sides have no pinned {direction} of the same size")
            figures.update({ratio.ours: opencl[max(shared)], ratio.theirs: cuda[max(shared)]})
        return figures

    return Entrant("transfers", measure)


@dataclass(frozen=True)
class CurveGap:
    """(CUDA - OpenCL) / OpenCL over the points of one kernel."""
    kernel: str
    points: int
    median: float  # Of the absolute values.
    worst: float
    worst_at: str

    def __str__(self) -> str:
        return (f"plain {self.kernel}, CUDA against OpenCL, {self.points} points: median difference "
                f"{self.median:.1%}, worst {self.worst:+.1%} at {self.worst_at}")


def cuda_row(row: Row, seconds: str) -> Row:
    """The same point, without what only the OpenCL run measured."""
    point = {**row, "device": f"{row['device']} (CUDA)", "platform": "CUDA", "samples": str(PLAIN_SAMPLES),
             "timer": "event", "bandwidth_low_gbps": "", "bandwidth_high_gbps": "", "flags": "", "note": ""}
    if seconds == "wrong":
        return {**point, "seconds_per_launch": "", "bandwidth_gbps": "", "status": "wrong",
                "note": "the output failed its check"}
    return {**point, "seconds_per_launch": seconds,
            "bandwidth_gbps": f"{int(row['bytes_per_launch']) / float(seconds) / 1e9:.7g}"}


def plain_curves(program: Path, ours: Clsweep) -> list[CurveGap]:
    """Repeats each launch of a plain sweep in CUDA, over a window so long that its start and end weigh nothing."""
    rows = ours.sweep("plain", "--width", 1, "--unroll", 1, *ours.size_option)
    arrays = {"add": 3, "sum": 1}
    longer = [{**row, "bytes_per_launch": str(min(int(row["bytes_per_launch"]) * PLAIN_WINDOWS,
                                                  int(row["array_bytes"]) * arrays[row["kernel"]]))} for row in rows]
    launches = "".join(f"{row['kernel']} {row['workgroups']} {row['workgroup_size']} "
                       f"{int(row['bytes_per_launch']) // arrays[row['kernel']] // 4}\n" for row in longer)
    array_bytes = max(int(row["array_bytes"]) for row in rows)
    times = output_of(program, str(ours.device.pci_address), array_bytes, PLAIN_SAMPLES, feed=launches).split()
    twins = [cuda_row(row, seconds) for row, seconds in zip(longer, times)]
    path = ours.folder / "plain-cuda.csv"
    with open(path, "x", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(twins)
    if len(times) != len(rows) or "wrong" in times:
        raise Failed(f"some CUDA points are missing or wrong; see {path}")

    gaps = []
    for kernel in sorted({row["kernel"] for row in rows}):
        differences = [(float(twin["bandwidth_gbps"]) / float(row["bandwidth_gbps"]) - 1,
                        f"{row['workgroups']} groups of {row['workgroup_size']}")
                       for row, twin in zip(rows, twins) if row["kernel"] == kernel]
        gaps.append(CurveGap(kernel, len(differences), statistics.median(abs(share) for share, _ in differences),
                             *max(differences, key=lambda difference: abs(difference[0]))))
    return gaps
