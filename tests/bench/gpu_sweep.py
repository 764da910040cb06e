"""Times Warplens beside its peers on seeded cases of all kinds; see docs/performance.md."""

import argparse
import json
import statistics
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from bridge import Bridge
from gpu_peers import peers_for
from sweep_cases import case_of
from timer import Timer

LARGE_PIXELS = 1_000_000
LEAST_MEAN_SPEEDUP = 2
LEAST_SPEEDUP = 0.9
# Unrelated noise differs by a third of the range. A peer that is this far off did other work.
MOST_PEER_DIFFERENCE = 0.08


@dataclass
class Row:
    number: int
    case: str
    pixels: int
    right: bool
    ours: float
    peers: dict[str, float]

    def speedup(self) -> float:
        return min(self.peers.values()) / self.ours

    def __str__(self) -> str:
        peers = ", ".join(f"{name} {time:.1f}" for name, time in self.peers.items())
        verdict = (f"{self.speedup():.2f}x" if self.peers else "alone") if self.right else "WRONG"
        return f"{self.number:3} {verdict:>6}  {self.case}: {self.ours:.1f} us; {peers}"


def measure(seed: int, number: int, bridge: Bridge, timer: Timer) -> Row:
    case = case_of(seed, number)
    job = case.job()
    ours = timer.microseconds(bridge.contender(job, "benchRun"))
    mismatches, _ = bridge.check(job, job.output)
    checked = job.output.to(torch.float32, copy=True)
    full_range = 1 if case.dtype.is_floating_point else torch.iinfo(case.dtype).max

    peers = {}
    for name, peer in peers_for(bridge, job, compiles=False, npp_fills=True).items():
        job.output.fill_(77)
        difference = float((peer().float() - checked).abs_().mean()) / full_range
        if difference <= MOST_PEER_DIFFERENCE:
            peers[name] = timer.microseconds(peer)
        else:
            print(f"        {name} is left out below: it differs by {difference:.2f} of the range")
    return Row(number, str(case), job.output[:, 0].numel(), mismatches == 0, ours, peers)


def mean_speedup(rows: list[Row]) -> float:
    return statistics.geometric_mean(row.speedup() for row in rows)


def summarise(rows: list[Row]) -> bool:
    compared = sorted((row for row in rows if row.peers), key=Row.speedup)
    large = [row for row in compared if row.pixels >= LARGE_PIXELS]
    wrong = sum(not row.right for row in rows)
    print(f"\n{len(rows)} cases, {wrong} wrong, {len(compared)} with a peer. The five worst:")
    print(*compared[:5], sep="\n")
    print("Geometric mean of the speed-up over the fastest peer, from a megapixel up:")
    for kind in ("warp", "grid", "slice", ""):
        if chosen := [row for row in large if row.case.startswith(kind)]:
            print(f"  {kind or 'all':5} {mean_speedup(chosen):.2f}x in {len(chosen)} cases")
    mean_holds = not large or mean_speedup(large) >= LEAST_MEAN_SPEEDUP
    return not wrong and mean_holds and all(row.speedup() >= LEAST_SPEEDUP for row in compared)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/release")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=240)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run these cases alone")
    parser.add_argument("--json", type=Path, help="save the times here, for chart.py")
    arguments = parser.parse_args()

    torch.manual_seed(arguments.seed)
    bridge = Bridge(arguments.build)
    timer = Timer()
    rows = []
    for number in arguments.only or range(arguments.cases):
        rows.append(measure(arguments.seed, number, bridge, timer))
        print(rows[-1], flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(row) for row in rows], indent=1))
    return 0 if summarise(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
