"""Times grid_sample on feature maps as PyTorch users have them; see docs/performance.md."""

import argparse
import sys
from collections.abc import Callable

import torch
import warplens
from results import Result
from timer import Timer
from workloads import GPU_JOBS, floats

Work = tuple[torch.Tensor, torch.Tensor]


def features(change: Callable[[torch.Tensor], torch.Tensor]) -> Work:
    job = GPU_JOBS["G2"]()
    assert job.grid is not None
    return change(job.source), job.grid


def correlation() -> Work:
    """As RAFT looks up 9 by 9 neighbouring points in each pixel's own plane."""
    sides = torch.tensor([127, 54], device="cuda")
    steps = torch.arange(-4, 5, device="cuda")
    around = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
    return floats(7040, 1, 55, 128), (floats(7040, 1, 1, 2) * sides + around) / sides * 2 - 1


WORKLOADS: dict[str, Callable[[], Work]] = {
    "H1": lambda: features(torch.Tensor.half),
    "H2": lambda: features(lambda maps: maps.contiguous(memory_format=torch.channels_last)),
    "H3": correlation,
}


def measure(name: str, timer: Timer) -> Result:
    source, grid = WORKLOADS[name]()
    # The peers take only a grid of the features' type.
    theirs = grid.to(source.dtype)
    compiled = torch.compile(lambda *both: torch.grid_sampler_2d(*both, 0, 0, True), dynamic=False)
    contenders: dict[str, Callable[[], torch.Tensor]] = {
        "Warplens": lambda: warplens.grid_sample(source, grid, align_corners=True),
        "PyTorch": lambda: torch.grid_sampler_2d(source, theirs, 0, 0, True),
        "cuDNN": lambda: torch.cudnn_grid_sampler(source, theirs),
        "torch.compile": lambda: compiled(source, theirs),
    }
    exact = torch.grid_sampler_2d(source.double(), grid.double(), 0, 0, True)
    # That of docs/semantics.md for values up to 1, and half a step of the type.
    bound = 2e-6 + 3e-7 * max(source.shape[2:]) + torch.finfo(source.dtype).eps / 4
    result = Result(name, "us")
    for label, work in contenders.items():
        error = float((work() - exact).abs().max())
        result.add(label, timer.microseconds(work), f"off by {error:.1e} at most")
        if label == "Warplens":
            result.right = error <= bound and work().dtype == source.dtype
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="such as H1; all by default")
    names = parser.parse_args().workloads or WORKLOADS
    torch.manual_seed(1)
    timer = Timer()
    verdicts = [measure(name, timer).conclude() for name in names]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
