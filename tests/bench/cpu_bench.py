"""Times the SIMD backend beside OpenCV 4, OpenCV 5 and PyTorch; see docs/performance.md."""

import argparse
import statistics
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from bridge import Bridge, Contender, Job
from geometry import size_of
from results import Result
from workloads import CPU_JOBS

ROUNDS = 15
RUNS_IN_A_ROUND = 3


def contenders(bridge: Bridge, job: Job) -> dict[str, Contender]:
    ours = {"Warplens": bridge.contender(job, "benchRunOnCpu")}
    if job.grid is not None:
        return ours | {"PyTorch": lambda: torch.grid_sampler_2d(job.source, job.grid, 0, 0, True)}

    source, output = (image[0].permute(1, 2, 0).numpy() for image in (job.source, job.output))
    matrix = np.reshape(job.output_to_source, (2, 3))

    def python_opencv() -> torch.Tensor:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = size_of(job.output)
        cv2.warpAffine(source, matrix, size, output, flags, cv2.BORDER_CONSTANT, [job.fill] * 4)
        return job.output

    return ours | {
        "system OpenCV": bridge.contender(job, "benchOpenCvWarp"),
        f"OpenCV {cv2.__version__}": python_opencv,
    }


def milliseconds(work: Contender) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def measure(name: str, bridge: Bridge) -> Result:
    job = CPU_JOBS[name]()
    runners = contenders(bridge, job)
    times: dict[str, list[float]] = {label: [] for label in runners}
    # In turns, so that a busy spell of the machine falls on all. The first run of each turn is
    # dropped, as the threads of the one before may still be spinning.
    for _ in range(ROUNDS):
        for label, run in runners.items():
            times[label] += [milliseconds(run) for _ in range(1 + RUNS_IN_A_ROUND)][1:]
    result = Result(name, "ms")
    for label, run in runners.items():
        job.output.fill_(77)
        result.add_checked(label, statistics.median(times[label]), *bridge.check(job, run()))
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/release")
    parser.add_argument("workloads", nargs="*", help="such as C1; all by default")
    arguments = parser.parse_args()

    torch.manual_seed(1)
    # PyTorch would take one thread for each physical core, and the others take all that there are.
    torch.set_num_threads(cv2.getNumThreads())
    print(f"{cv2.getNumThreads()} threads, PyTorch {torch.__version__}\n")
    bridge = Bridge(arguments.build)
    verdicts = [measure(name, bridge).conclude() for name in arguments.workloads or CPU_JOBS]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
