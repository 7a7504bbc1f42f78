"""clsweep's side."""

import csv
import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from .contest import Entrant, Failed, Word, output_of

Row = dict[str, str]

ADD = "clsweep add"
SUM = "clsweep sum, first pass"
WHOLE_SUM = "clsweep sum, both passes"
DEFAULT_SUM = "clsweep sum, best of a default sweep"
SAMPLES = 20
TUNED_ARRAY = 4 << 30


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    kind: str
    vendor: str
    platform: str
    place_in_platform: int
    pci_address: Optional[str]
    compute_units: int


def find_device(executable: Path, wanted: Optional[str]) -> Device:
    listing = json.loads(output_of(executable, "devices", "--json"))
    index = listing["default"]
    if wanted is not None:
        chosen = json.loads(output_of(executable, "devices", "--json", "-d", wanted))["devices"]
        if len(chosen) > 1:
            raise Failed(f"--device {wanted} is several devices; name one")
        index = chosen[0]["index"]
    entry = listing["devices"][index]
    place = sum(other["platform"] == entry["platform"] for other in listing["devices"][:index])
    return Device(index, entry["name"], entry["kind"], entry["vendor"], entry["platform"], place,
                  entry["pci_address"], entry["compute_units"])


class Clsweep:
    """Every run leaves its CSV in the folder."""

    def __init__(self, executable: Path, device: Device, folder: Path, array_bytes: Optional[int]) -> None:
        self.executable = executable
        self.device = device
        self.folder = folder
        self.array_bytes = array_bytes or TUNED_ARRAY
        # A default sweep stays one, unless a size was asked for.
        self.size_option: list[Word] = ["--size", array_bytes] if array_bytes else []
        self.numbers = itertools.count(1)

    def run(self, command: str, *options: Word) -> str:
        return output_of(self.executable, command, "-d", self.device.index, "--anonymous", *options)

    def sweep(self, name: str, *options: Word) -> list[Row]:
        """Its checked rows."""
        path = self.folder / f"{next(self.numbers):02}-{name}.csv"
        self.run("sweep", *options, "-o", path)
        with open(path, newline="", encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["status"] == "ok"]
        if not rows:
            raise Failed(f"{path} has no ok row")
        return rows

    def best(self, figure: str, file_name: str, *options: Word) -> Entrant:
        return Entrant(figure, lambda: {
            figure: max(float(row["bandwidth_gbps"]) for row in self.sweep(file_name, *options))})

    def tune(self) -> Path:
        path = self.folder / "tuned.json"
        path.write_text(self.run("tune", "--json", "--size", self.array_bytes, "-o", self.folder / "tune.csv"),
                        encoding="utf-8")
        return path

    def launch_options(self, kernel: str, launch: dict[str, Any], array_bytes: int) -> list[Word]:
        hints = launch["hints"].split()
        return ["--kernel", kernel, "--width", launch["width"], "--unroll", launch["unroll"],
                "--layout", launch["layout"], "--hints", "+".join(hints) or "none",
                "--groups", launch["workgroups"], "--group-size", launch["workgroup_size"],
                "--size", array_bytes, "--full-array", "--samples", SAMPLES]

    def tuned(self, tune_json: Path) -> list[Entrant]:
        try:
            results = json.loads(tune_json.read_text(encoding="utf-8"))["results"]
            fastest = {result["kernel"]: result["fastest"] for result in results if result["type"] == "float"}
            add, total = (self.launch_options(kernel, fastest[kernel], self.array_bytes) for kernel in ("add", "sum"))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise Failed(f"{tune_json} is not what 'clsweep tune --json' prints for float add and sum "
                         f"({error!r})") from error
        return [self.best(ADD, "add", *add), self.best(SUM, "sum", *total),
                self.best(WHOLE_SUM, "sum-both-passes", *total, "--second-pass")]

    def default_sum(self) -> Entrant:
        return self.best(DEFAULT_SUM, "default-sum", "--kernel", "sum", *self.size_option)
