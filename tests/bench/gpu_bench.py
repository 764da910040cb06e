"""Times Warplens beside PyTorch, cuDNN, NPP and a plain copy; see docs/performance.md."""

import argparse
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from bridge import Bridge
from workloads import Contender, Workload, catalogue

WARM_UPS = 3
RUNS = 30
MAX_MEAN_ERROR_8_BIT = 0.05


class Timer:
    def __init__(self) -> None:
        self._cache_flush = torch.rand(1 << 28, device="cuda")

    def microseconds(self, work: Callable[[], object]) -> float:
        times = []
        for _ in range(WARM_UPS + RUNS):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            # It also keeps the GPU busy while the work is queued, which hides the launch.
            self._cache_flush.sum()
            start.record()
            work()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1000)
        return float(statistics.median(times[WARM_UPS:]))


def copy_floor(timer: Timer, moved_bytes: int) -> float:
    source = torch.randint(0, 256, (moved_bytes // 2,), dtype=torch.uint8, device="cuda")
    target = torch.empty_like(source)
    return timer.microseconds(lambda: target.copy_(source))


def measure(name: str, workload: Workload, bridge: Bridge, timer: Timer) -> bool:
    """Prints one workload's rows. True if Warplens is right and is the fastest."""
    job = workload.job
    packed = job.packed()

    def warplens(general_only: bool) -> Contender:
        def run() -> torch.Tensor:
            bridge.run(packed, general_only)
            return job.output

        return run

    ours = {"Warplens": warplens(False), "Warplens, general": warplens(True)}
    times = {"copy": copy_floor(timer, job.bytes_moved())}
    checks = {"copy": ""}
    right = True
    for label, contender in (ours | workload.peers).items():
        # NPP writes no fill, so it is given one for free. For the rest this hides stale values.
        job.output.fill_(job.fill if label == "NPP" else 77)
        times[label] = timer.microseconds(contender)
        mismatches, mean = bridge.check(job, contender())
        checks[label] = f"{mismatches} mismatches, mean error {mean:.2g}"
        if label in ours:
            right = right and mismatches == 0 and mean <= MAX_MEAN_ERROR_8_BIT

    for label, time in times.items():
        print(f"{name}  {label:18} {time:8.1f} us  {checks[label]}")
    fastest = min(workload.peers, key=times.__getitem__)
    speedup = times[fastest] / times["Warplens"]
    over_copy = times["Warplens"] / times["copy"]
    print(f"{name}  => {speedup:.2f}x as fast as {fastest}; {over_copy:.2f}x the copy's time\n")
    return right and speedup > 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/release")
    parser.add_argument("workloads", nargs="*", help="such as G1; all by default")
    arguments = parser.parse_args()

    torch.manual_seed(1)
    bridge = Bridge(arguments.build)
    workloads = catalogue(bridge)
    timer = Timer()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    names = arguments.workloads or workloads
    results = [measure(name, workloads[name](), bridge, timer) for name in names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
