"""Times whole pipelines beside their peers, through the Python package; see docs/performance.md."""

import argparse
import json
import statistics
import sys
from dataclasses import asdict
from pathlib import Path

import torch
import warplens
from gpu_peers import CVCUDA_VERSION
from gpu_sweep import LEAST_SPEEDUP, MOST_PEER_DIFFERENCE, Row
from pipeline_jobs import NAMED_JOBS, PipelineJob, seeded_job
from pipeline_peers import peers_for
from results import Result
from timer import Timer

LEAST_MEAN_SPEEDUP = 1.5
# The share of a nearest warp's pixels that may lie on a tie, where either neighbour is right.
MOST_TIES = 0.002


def in_levels(job: PipelineJob, difference: torch.Tensor) -> torch.Tensor:
    gains = torch.tensor(job.gains()[0], device=difference.device)
    return difference.abs() / (gains.view(3, 1, 1) if job.is_planar else gains)


def is_right(job: PipelineJob, source: torch.Tensor, output: torch.Tensor) -> bool:
    """Holds the first and the last item to the reference, and all items to the CPU's kernels."""
    pipeline = warplens.Pipeline(job.text())
    matrices = torch.from_numpy(job.matrices) if job.kind == "crops" else None
    frames, ours, ends = source.cpu(), output.cpu(), [0, len(output) - 1]
    pairs = [(ours, pipeline(frames, matrices=matrices, layout="nhwc"))]
    if job.kind == "slice":
        pairs.append((ours, pipeline(frames, layout="nhwc", backend="reference")))
    for item in () if job.kind == "slice" else set(ends):
        frame, own = (
            frames[item % len(frames)][None],
            None if matrices is None else matrices[[item]],
        )
        expected = pipeline(frame, matrices=own, layout="nhwc", backend="reference")
        pairs.append((ours[item][None], expected))
    # Libraries that count in floats, and warps, may round a sum the other way.
    is_exact = job.kind == "slice" or job.method.startswith(("opencv", "pillow", "torchvision"))
    if is_exact and not job.is_deep:
        return all(torch.equal(*pair) for pair in pairs)
    step = {"int8": 1, "float16": 2**-9, "bfloat16": 2**-6}.get(job.type, 0)
    for found, expected in pairs:
        excess = ((found.cuda().float() - expected.cuda().float()).abs() - step).clamp(min=0)
        share = float((in_levels(job, excess) > 1.001).float().mean())
        if share > (MOST_TIES if job.method == "nearest" else 0):
            return False
    return True


def measure(number: int, job: PipelineJob, timer: Timer, compiles: bool) -> Row:
    source = job.noise()
    output = torch.empty(job.output_shape, dtype=getattr(torch, job.type), device="cuda")
    matrices = torch.from_numpy(job.matrices).cuda() if job.kind == "crops" else None
    pipeline = warplens.Pipeline(job.text())
    ours = timer.microseconds(
        lambda: pipeline(source, matrices=matrices, layout="nhwc", out=output)
    )
    right = is_right(job, source, output)
    checked = output.to(torch.float32, copy=True)

    times = {}
    for name, peer in peers_for(job, source, output, compiles).items():
        output.fill_(77)
        difference = float(in_levels(job, peer().float() - checked).mean()) / 255
        if difference <= MOST_PEER_DIFFERENCE:
            times[name] = timer.microseconds(peer)
        else:
            print(f"        {name} is left out below: it differs by {difference:.2f} of the range")
    return Row(number, str(job), output.numel() // 3, right, ours, times)


def run_named(names: list[str]) -> tuple[bool, object]:
    timer = Timer()
    results = []
    for name in names:
        row = measure(0, NAMED_JOBS[name], timer, compiles=True)
        result = Result(name, "us", right=row.right)
        for label, time in ({"Warplens": row.ours} | row.peers).items():
            result.add(label, time)
        results.append((result.conclude(), result))
    return all(met for met, _ in results), {result.name: result.times for _, result in results}


def run_sweep(seed: int, numbers: list[int]) -> tuple[bool, object]:
    timer = Timer(runs=9)
    rows = []
    for number in numbers:
        rows.append(measure(number, seeded_job(seed, number), timer, compiles=False))
        print(rows[-1], flush=True)
    compared = sorted((row for row in rows if row.peers), key=Row.speedup)
    mean = statistics.geometric_mean(row.speedup() for row in compared)
    wrong = sum(not row.right for row in rows)
    slow = sum(row.speedup() < LEAST_SPEEDUP for row in compared)
    print(f"\n{len(rows)} cases, {wrong} wrong, {len(compared)} with a peer. The five worst:")
    print(*compared[:5], sep="\n")
    print(f"Geometric mean {mean:.2f}x; {slow} cases are under {LEAST_SPEEDUP}x")
    return not wrong and not slow and mean >= LEAST_MEAN_SPEEDUP, [asdict(row) for row in rows]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="such as P1; all by default")
    parser.add_argument("--seed", type=int, help="run the sweep of this seed in their place")
    parser.add_argument("--cases", type=int, default=150)
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="run these cases alone")
    parser.add_argument("--json", type=Path, help="save the times here")
    arguments = parser.parse_args()

    torch.manual_seed(1)
    print(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CV-CUDA {CVCUDA_VERSION}\n"
    )
    if arguments.seed is None:
        passed, figures = run_named(arguments.workloads or list(NAMED_JOBS))
    else:
        passed, figures = run_sweep(arguments.seed, arguments.only or list(range(arguments.cases)))
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=1))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
