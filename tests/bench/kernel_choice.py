"""Forces each CUDA kernel through the sweep's cases, to show what each earns and where the choice
in gpu/cuda/dispatch/ranking.cpp is not the best. See docs/development.md."""

import argparse
import contextlib
import statistics
import sys
from pathlib import Path

from bridge import Bridge
from sweep_cases import case_of
from timer import Timer

# A kernel that is never this much faster than all the others does not pay for its code.
LEAST_GAIN = 1.1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/release")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=240)
    arguments = parser.parse_args()

    bridge, timer = Bridge(arguments.build), Timer(runs=5)
    names = bridge.kernel_names()
    gains: dict[str, list[float]] = {name: [] for name in names}
    losses = []
    for number in range(arguments.cases):
        case = case_of(arguments.seed, number)
        job = case.job()
        times = {}
        for index, name in enumerate(names):
            # A kernel refuses work that it cannot do.
            with contextlib.suppress(RuntimeError):
                times[name] = timer.microseconds(bridge.contender(job, "benchRunKernel", index))
        chosen = names[bridge.call("benchRun", job.packed())]
        best, *others = sorted(times, key=times.__getitem__)
        if others:
            gains[best].append(times[others[0]] / times[best])
        losses.append(times[chosen] / times[best])
        if losses[-1] > LEAST_GAIN:
            print(f"{number:3} {case}: {chosen} {times[chosen]:.1f} us, {best} {times[best]:.1f}")

    print(f"\nThe choice takes {statistics.geometric_mean(losses):.3f} of the best kernel's time.")
    print("Kernel          Fastest in  By a tenth in  By at most")
    for name, own in gains.items():
        clear = sum(gain >= LEAST_GAIN for gain in own)
        print(f"{name:15} {len(own):10} {clear:14} {max(own, default=1):10.2f}x")
    return 0


if __name__ == "__main__":
    sys.exit(main())
