"""Options, and who meets whom."""

import argparse
import dataclasses
import json
import re
import tempfile
from concurrent.futures import Future, wait
from pathlib import Path

from . import clpeak, cuda, lengths, likwid, ours
from .contest import Absent, Contest, Failed, Ratio, say

PEERS = (*cuda.PEERS, "clpeak", "likwid")


def size(text: str) -> int:
    found = re.fullmatch(r"([1-9]\d*)(MiB|GiB)", text)
    if not found:
        raise argparse.ArgumentTypeError("give a whole number of MiB or GiB, as 512MiB")
    return int(found[1]) << (20 if found[2] == "MiB" else 30)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def peer_list(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not set(names) <= set(PEERS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(PEERS)}")
    return [name for name in PEERS if name in names]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", allow_abbrev=False,
                                     description="Run clsweep and its peers in turn on one device.")
    add = parser.add_argument
    add("--clsweep", type=Path, default=cuda.SOURCES.parent / "build/clsweep", metavar="FILE",
        help="the executable (default: build/clsweep)")
    add("-d", "--device", metavar="DEV", help="as for clsweep (default: its default)")
    add("--peers", type=peer_list, default=list(PEERS), metavar="LIST", help=f"default: {','.join(PEERS)}")
    add("--rounds", type=count, default=5, metavar="N", help="default: 5")
    add("--size", type=size, help="bytes an array (default: 4GiB for tuned launches, clsweep's own for sweeps)")
    add("-o", "--output", type=Path, metavar="DIR", help="a new or empty folder (default: a temporary one, kept)")
    add("--tuned", type=Path, metavar="FILE", help="take the launches from this output of 'clsweep tune --json'")
    add("--tuned-lengths", type=Path, metavar="FILE", help="the same for sums, from 'clsweep tune --finish all --json'")
    add("--programs", type=Path, metavar="DIR", help="use the CUDA programs there, and build the missing ones")
    add("--arch", default="native", help="nvcc's target, as sm_90 (default: this machine's GPU)")
    add("--build-only", action="store_true", help="only build the CUDA programs, into --programs")
    options = parser.parse_args()
    if options.build_only and not options.programs:
        parser.error("--build-only needs --programs DIR")
    if options.output and options.output.exists() and (options.output.is_file() or any(options.output.iterdir())):
        parser.error(f"{options.output} is not an empty folder; name a new one")
    return options


def enter(peer: str, contest: Contest, side: ours.Clsweep, programs: "dict[str, Future[Path]]") -> None:
    if peer in cuda.PEERS and peer not in programs:
        raise Absent("the device is not an NVIDIA GPU")
    if peer == "cub":
        contest.entrants.append(cuda.cub(programs[peer].result(), side))
        contest.ratios += [Ratio(ours.ADD, cuda.CUB_ADD), Ratio(ours.SUM, cuda.CUB_SUM),
                           Ratio(ours.WHOLE_SUM, cuda.CUB_SUM)]
    elif peer == "transfers":
        contest.entrants.append(cuda.transfers(programs[peer].result(), side))
        contest.ratios += cuda.TRANSFER_RATIOS
    elif peer == "clpeak":
        contest.entrants += [clpeak.entrant(side.device), side.default_sum()]
        contest.ratios += [Ratio(ours.DEFAULT_SUM, clpeak.BEST), Ratio(ours.SUM, clpeak.BEST)]
    elif peer == "likwid":
        for family, figures in ((likwid.ADD_LIKE, [ours.ADD]), (likwid.SUM, [ours.SUM, ours.WHOLE_SUM])):
            contest.entrants.append(likwid.entrant(family, side.device, side.array_bytes))
            contest.ratios += [Ratio(figure, contest.entrants[-1].name) for figure in figures]


def compare(options: argparse.Namespace) -> bool:
    """True if nothing failed."""
    executable = options.clsweep.resolve()
    device = ours.find_device(executable, options.device)
    folder = options.output or Path(tempfile.mkdtemp(prefix="clsweep-bench-"))
    folder.mkdir(parents=True, exist_ok=True)
    side = ours.Clsweep(executable, device, folder, options.size)
    has_cuda = device.kind == "gpu" and device.vendor == "nvidia" and device.pci_address is not None
    programs = cuda.start_builds([peer for peer in options.peers if peer in cuda.PEERS and has_cuda],
                                 options.programs or folder / "programs", options.arch)
    contest = Contest()
    if options.tuned or ("cub" if has_cuda else "likwid") in options.peers:
        say(f"taking launches from {options.tuned}" if options.tuned else f"tuning {device.name}")
        try:
            contest.entrants += side.tuned(options.tuned or side.tune())
        except Failed as error:
            contest.fail("tune", error)
    wait(programs.values())  # No compiler runs beside a figure that is compared.

    gaps: list[cuda.CurveGap] = []
    by_length = None
    skipped = []
    for peer in options.peers:
        try:
            enter(peer, contest, side, programs)
            if peer == "sums":
                by_length = lengths.Lengths(programs[peer].result(), side, options.tuned_lengths)
                contest.entrants += by_length.entrants()
            elif peer == "plain":
                gaps = cuda.plain_curves(programs[peer].result(), side)
                say("\n".join(map(str, gaps)))
        except Absent as reason:
            skipped.append(f"{peer}: {reason}")
        except Failed as error:
            contest.fail(peer, error)
    contest.play(options.rounds)

    (folder / "bench.json").write_text(json.dumps({
        "device": device.name, "platform": device.platform, "array_bytes": side.array_bytes, "gbps": contest.samples,
        "ratios": [{**dataclasses.asdict(ratio), "ratio": contest.value_of(ratio)} for ratio in contest.ratios],
        "plain_curves": [dataclasses.asdict(gap) for gap in gaps],
        "skipped": skipped, "failed": contest.failures}, indent=2) + "\n", encoding="utf-8")
    print(f"{device.name} ({device.platform})\n", *([contest.report()] if contest.samples else []), *gaps,
          *([by_length.report(contest)] if by_length else []),
          *(f"skipped {line}" for line in skipped), *(f"failed {line}" for line in contest.failures),
          f"The files are in {folder}", sep="\n")
    return not contest.failures


def main() -> int:
    options = parse_options()
    try:
        if not options.build_only:
            return 0 if compare(options) else 1
        names = [peer for peer in options.peers if peer in cuda.PEERS]
        for program in cuda.start_builds(names, options.programs, options.arch).values():
            print(program.result())
        return 0
    except (Absent, Failed, OSError) as error:
        say(f"bench/run: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
