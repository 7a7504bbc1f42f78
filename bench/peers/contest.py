"""Figures that are measured in turn, round after round, and the ratios between their medians."""

import shlex
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Optional, Union

Word = Union[str, int, Path]
Figures = dict[str, float]  # GB/s by name.


class Absent(Exception):
    """A peer is not installed, or does not apply to the device."""


class Failed(Exception):
    """A program ran and gave no trustworthy figure."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def output_of(*command: Word, feed: str = "") -> str:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(words, input=feed, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise Failed(f"cannot run {words[0]}: {error.strerror}") from error
    if result.returncode != 0:
        cause = " ".join((result.stderr.strip() or result.stdout).splitlines()[-3:])
        raise Failed(f"{shlex.join(words)} ended with {result.returncode}: {cause}")
    return result.stdout


@dataclass(frozen=True)
class Entrant:
    name: str
    measure: Callable[[], Figures]


@dataclass(frozen=True)
class Ratio:
    ours: str
    theirs: str


@dataclass
class Contest:
    entrants: list[Entrant] = field(default_factory=list)
    ratios: list[Ratio] = field(default_factory=list)
    samples: dict[str, list[float]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def fail(self, name: str, error: Failed) -> None:
        self.failures.append(f"{name}: {error}")
        say(f"failed: {self.failures[-1]}")

    def play(self, rounds: int) -> None:
        """Every other round runs backwards, so that nobody always meets the device cool, or always warm."""
        playing = list(self.entrants)
        for number in range(1, rounds + 1):
            for entrant in tuple(playing):
                try:
                    figures = entrant.measure()
                except Failed as error:
                    self.fail(entrant.name, error)
                    playing.remove(entrant)
                    continue
                for name, gbps in figures.items():
                    self.samples.setdefault(name, []).append(gbps)
                    say(f"round {number}: {name}: {gbps:.1f} GB/s")
            playing.reverse()

    def value_of(self, ratio: Ratio) -> Optional[float]:
        if ratio.ours not in self.samples or ratio.theirs not in self.samples:
            return None
        return statistics.median(self.samples[ratio.ours]) / statistics.median(self.samples[ratio.theirs])

    def report(self) -> str:
        width = max(map(len, self.samples), default=0)
        lines = [f"{'GB/s':<{width}}    median    lowest   highest  runs"]
        lines += [f"{name:<{width}} {statistics.median(runs):9.1f} {min(runs):9.1f} {max(runs):9.1f} {len(runs):5}"
                  for name, runs in self.samples.items()]
        lines.append("")
        lines += [f"{value:.3f}  {ratio.ours} / {ratio.theirs}"
                  for ratio in self.ratios if (value := self.value_of(ratio)) is not None]
        return "\n".join(lines)
