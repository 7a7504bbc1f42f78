"""Whole sums of floats by length, as calls in a row: clsweep's tuned launches against CUB."""

import json
import statistics
from pathlib import Path
from typing import Optional

from .contest import Contest, Entrant, Failed, Figures, output_of
from .ours import SAMPLES, Clsweep

LENGTHS = [1 << power for power in (12, 16, 18, 20, 22, 24, 26, 28, 30)]
FLOAT_BYTES = 4


def figure(side: str, length: int) -> str:
    return f"{side} whole sum of {length:,}"


def tune(ours: Clsweep) -> Path:
    path = ours.folder / "tuned-lengths.json"
    sizes = ",".join(str(length * FLOAT_BYTES) for length in LENGTHS if length * FLOAT_BYTES <= ours.array_bytes)
    path.write_text(ours.run("tune", "--json", "--finish", "all", "--size", sizes, "-o", ours.folder / "lengths.csv"),
                    encoding="utf-8")
    return path


class Lengths:
    def __init__(self, program: Path, ours: Clsweep, tune_json: Optional[Path]) -> None:
        self.program = program
        self.ours = ours
        path = tune_json or tune(ours)
        try:
            self.launches = {result["array_bytes"] // FLOAT_BYTES: result["fastest"]
                             for result in json.loads(path.read_text(encoding="utf-8"))["results"]
                             if (result["kernel"], result["type"], result["method"]) == ("sum", "float", "queued")
                             and result["fastest"]["finish"] != "none"}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise Failed(f"{path} is not what 'clsweep tune --finish all --json' prints ({error!r})") from error
        if not self.launches:
            raise Failed(f"{path} has no whole sum of floats that was timed by queued calls")

    def cub(self) -> Figures:
        times = output_of(self.program, str(self.ours.device.pci_address), SAMPLES, *self.launches).split()
        return {figure("CUB", length): length * FLOAT_BYTES / float(seconds) / 1e9
                for length, seconds in zip(self.launches, times)}

    def entrants(self) -> list[Entrant]:
        return [Entrant("CUB by length", self.cub)] + [
            self.ours.best(figure("clsweep", length), f"sum-of-{length}", "--finish", launch["finish"],
                           *self.ours.launch_options("sum", launch, length * FLOAT_BYTES))
            for length, launch in self.launches.items()]

    def report(self, contest: Contest) -> str:
        lines = ["Microseconds a call in a row of calls", f"{'elements':>13} {'clsweep':>9} {'CUB':>9}  ratio  launch"]
        for length, launch in self.launches.items():
            runs = [contest.samples.get(figure(side, length), []) for side in ("clsweep", "CUB")]
            if all(runs):
                ours, theirs = (length * FLOAT_BYTES / statistics.median(gbps) / 1e3 for gbps in runs)
                lines.append(f"{length:13,} {ours:9.2f} {theirs:9.2f} {ours / theirs:6.3f}  {launch['finish']}, "
                             f"{launch['workgroups']} of {launch['workgroup_size']}")
        return "\n".join(lines) + "\n"
