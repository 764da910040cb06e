"""Times Warplens beside PyTorch, cuDNN, NPP, CV-CUDA and a copy; see docs/performance.md."""

import argparse
import json
import math
import sys
from pathlib import Path

import torch
from bridge import Bridge, DiffFigures, view_of
from gpu_peers import CVCUDA_VERSION, peers_for
from results import Result
from timer import Timer
from workloads import GPU_JOBS, floats

LOWEST_EXPONENT = -40
BINS = 64


def measure_job(name: str, bridge: Bridge, timer: Timer) -> Result:
    job = GPU_JOBS[name]()
    result = Result(name, "us")
    result.add("copy", timer.copy_floor(job.bytes_moved()))
    peers = peers_for(bridge, job, compiles=True, npp_fills=False)
    for label, contender in ({"Warplens": bridge.contender(job, "benchRun")} | peers).items():
        # NPP writes no fill, so it is given one for free. For the rest this hides stale values.
        job.output.fill_(job.fill if label == "NPP" else 77)
        result.add_checked(label, timer.microseconds(contender), *bridge.check(job, contender()))
    return result


def torch_diff(first: torch.Tensor, second: torch.Tensor) -> tuple[torch.Tensor, ...]:
    error = (first - second).abs()
    heatmap = error.amax((0, 1))
    # Unequal pixels by power of two; the equal ones give minus infinity, which is left out.
    histogram = heatmap.log2().histc(BINS, LOWEST_EXPONENT, LOWEST_EXPONENT + BINS)
    return heatmap, heatmap.max(), error.mean(), error.square().mean().sqrt(), histogram


def measure_diff(bridge: Bridge, timer: Timer) -> Result:
    first, second = floats(1, 3, 4320, 7680), floats(1, 3, 4320, 7680)
    heatmap = floats(1, 1, 4320, 7680)
    views = [view_of(tensor) for tensor in (first, second, heatmap)]
    result = Result("D1", "us")
    result.add("copy", timer.copy_floor(first.nbytes + second.nbytes + heatmap.nbytes))
    result.add("Warplens", timer.microseconds(lambda: bridge.call("benchQueueDiff", *views)))
    result.add("PyTorch", timer.microseconds(lambda: torch_diff(first, second)))

    ours = DiffFigures()
    bridge.call("benchDiffFigures", ours)
    exact, *figures, histogram = torch_diff(first.double(), second.double())
    result.right = (
        torch.equal(heatmap[0, 0].abs(), exact.float())
        and list(ours.histogram) == histogram.tolist()
        and all(map(math.isclose, (ours.max_error, ours.mean_error, ours.rms_error), figures))
    )
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/release")
    parser.add_argument("workloads", nargs="*", help="such as G1; all by default")
    parser.add_argument("--json", type=Path, help="save the times here, for chart.py")
    arguments = parser.parse_args()

    torch.manual_seed(1)
    bridge = Bridge(arguments.build)
    timer = Timer()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"CV-CUDA {CVCUDA_VERSION}\n")
    times = {}
    passed = True
    for name in arguments.workloads or [*GPU_JOBS, "D1"]:
        result = measure_diff(bridge, timer) if name == "D1" else measure_job(name, bridge, timer)
        passed &= result.conclude()
        times[name] = result.times
    if arguments.json:
        arguments.json.write_text(json.dumps(times, indent=1))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
