"""Rows for tests that read files. Simulated ones follow Little's law up to a peak, with a cliff past a full wave."""

import csv
import random
from pathlib import Path
from typing import Any, Callable

from harness import ROOT

Row = dict[str, Any]

RESULTS = ROOT / "tests" / "samples" / "recorded"
RATES = ("bandwidth_gbps", "bandwidth_low_gbps", "bandwidth_high_gbps")


def recorded_rows(name: str = "h100.csv", **overrides: Any) -> list[Row]:
    with open(RESULTS / name, newline="", encoding="utf-8") as file:
        return [{**row, **overrides} for row in csv.DictReader(file)]


def scaled(rows: list[Row], factor: Callable[[Row], float], columns: tuple[str, ...] = RATES) -> list[Row]:
    """`factor` gives each row's."""
    return [{**row, **{key: float(f"{float(row[key]) * by:.7g}") for key in columns if row[key] != ""}}
            for row in rows for by in [factor(row)]]


def sweep_rows(device: str = "Model A", peak: float = 3000, units: int = 132, host: str = "node1",
               sizes: tuple[int, ...] = (64, 128, 256, 512, 1024), kernels: tuple[str, ...] = ("add", "sum"),
               **overrides: Any) -> list[Row]:
    noise = random.Random(device + host)
    rows = []
    for kernel in kernels:
        for width, unroll in ((1, 1), (4, 2)):
            for size in sizes:
                counts = [2**power for power in range(21 if size == 256 else 14)]
                for groups in counts + ([units, units + 1, 2 * units, 2 * units + 1] if size == 1024 else []):
                    demand = groups * size * width * unroll * (12 if kernel == "add" else 4) / 400 / peak
                    rate = peak * demand / (1 + demand**3) ** (1 / 3) * noise.gauss(1, 0.003)
                    rate *= 0.75 if groups == 2 * units + 1 else 1
                    rows.append({
                        "format": 1, "timestamp": "2026-01-31T12:00:00Z", "host": host, "device": device,
                        "device_id": "0000:3b:00.0", "platform": "Simulated", "driver": "1.2.3",
                        "compute_units": units, "kernel": kernel, "type": "float", "width": width,
                        "unroll": unroll, "layout": "strided", "hints": "", "method": "window",
                        "array_bytes": 2**30, "workgroups": groups, "workgroup_size": size,
                        "work_items": groups * size, "samples": 7, "bandwidth_gbps": round(rate, 3),
                        "bandwidth_low_gbps": round(rate * 0.99, 3), "bandwidth_high_gbps": round(rate * 1.01, 3),
                        "pin_gbps": round(peak * 1.1), "timer": "event", "status": "ok", "flags": "", "note": "",
                        **overrides})
    return rows


def without_bandwidth(row: Row, status: str, note: str) -> Row:
    return {**row, "status": status, "note": note, "bandwidth_gbps": "", "bandwidth_low_gbps": "",
            "bandwidth_high_gbps": ""}


def write_rows(path: Path, rows: list[Row]) -> Path:
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def fleet_rows(count: int, slow: tuple[int, ...]) -> list[Row]:
    """The saturated end of a sweep on each of `count` hosts; the `slow` ones lose 8%."""
    noise = random.Random(count)
    return [{"host": f"node{number:04}", "device": "Model A", "device_id": "0000:3b:00.0", "kernel": "add",
             "workgroups": groups, "workgroup_size": 1024,
             "bandwidth_gbps": round(3000 * speed * noise.gauss(1, 0.003), 1)}
            for number in range(count) for speed in [0.92 if number in slow else noise.gauss(1, 0.01)]
            for groups in (512, 1024, 2048, 4096)]


# One reverses the text after it, and the other is no character, so XML forbids it.
UNSHOWABLE = "Model\u202e A\uffff"

# Commands in gnuplot, markup in SVG and HTML, a format in C and fmt, and an escape in a terminal.
HOSTILE = "A`touch ran`'; system('touch ran') #\n<img src=x onerror=alert(1)> &#x3c; \"%s%n {0} @x\x1b[31m\\"
