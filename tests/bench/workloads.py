"""The benchmark's workloads, and the peers that can do each."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from bridge import GRID_PADDINGS, Bridge, Job

Contender = Callable[[], torch.Tensor]


@dataclass
class Workload:
    job: Job
    peers: dict[str, Contender]


def floats(*shape: int) -> torch.Tensor:
    return torch.rand(shape, device="cuda")


def interleaved(batch: int, channels: int, height: int, width: int) -> torch.Tensor:
    shape = (batch, height, width, channels)
    return torch.randint(0, 256, shape, dtype=torch.uint8, device="cuda").permute(0, 3, 1, 2)


def turn_about_centre(degrees: float, scale: float, width: int, height: int) -> tuple[float, ...]:
    """The output to source matrix of cv2.getRotationMatrix2D about the image's centre."""
    cos, sin = math.cos(math.radians(degrees)) / scale, math.sin(math.radians(degrees)) / scale
    x, y = (width - 1) / 2, (height - 1) / 2
    return (cos, -sin, x - cos * x + sin * y, sin, cos, y - sin * x - cos * y)


def rippled_grid(degrees: float, width: int, height: int) -> torch.Tensor:
    """Turned, with a ripple of 4 px, for align_corners true."""
    m = turn_about_centre(degrees, 1, width, height)
    y = torch.arange(height, device="cuda", dtype=torch.float64)[:, None]
    x = torch.arange(width, device="cuda", dtype=torch.float64)[None, :]
    u = m[0] * x + m[1] * y + m[2] + 4 * torch.sin(y / 16)
    v = m[3] * x + m[4] * y + m[5] + 4 * torch.sin(x / 16)
    return torch.stack([2 * u / (width - 1) - 1, 2 * v / (height - 1) - 1], -1)[None].float()


def npp_peer(bridge: Bridge, job: Job) -> Contender:
    packed = job.packed()

    def run() -> torch.Tensor:
        bridge.run_npp(packed)
        return job.output

    return run


def grid_workload(
    source: torch.Tensor, grid: torch.Tensor, mode: str = "bilinear", padding: str = "zeros"
) -> Workload:
    """Corners are aligned because cuDNN supports nothing else."""
    output = source.new_empty(*source.shape[:2], *grid.shape[1:3])
    grid = grid.expand(len(source), -1, -1, -1).contiguous()

    # Below F.grid_sample, which would hand the work to cuDNN even when compiled.
    def sample(image: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
        interpolation = ("bilinear", "nearest", "bicubic").index(mode)
        return torch.grid_sampler_2d(
            image, points, interpolation, GRID_PADDINGS.index(padding), True
        )

    compiled = torch.compile(sample, dynamic=False)
    peers: dict[str, Contender] = {
        "PyTorch": lambda: sample(source, grid),
        "torch.compile": lambda: compiled(source, grid),
    }
    if (mode, padding) == ("bilinear", "zeros"):
        peers["cuDNN"] = lambda: torch.cudnn_grid_sampler(source, grid)
    job = Job("grid", source, output, grid, mode=mode, padding=padding, align_corners=True)
    return Workload(job, peers)


def warp_workload(bridge: Bridge, source: torch.Tensor) -> Workload:
    matrix = turn_about_centre(30, 1.1, source.shape[3], source.shape[2])
    job = Job("warp", source, torch.empty_like(source), output_to_source=matrix, fill=100)
    return Workload(job, {"NPP": npp_peer(bridge, job)})


def tile_starts(length: int, tile: int, overlap: float) -> list[int]:
    stride = tile - int(overlap * tile)
    return [min(start, length - tile) for start in range(0, length - tile + stride, stride)]


def slice_workload(bridge: Bridge, width: int, overlap: float) -> Workload:
    height, tile = 4320, 640
    source = interleaved(1, 3, height, width)
    image = source[0].permute(1, 2, 0)
    crops = [
        image[y : y + tile, x : x + tile]
        for y in tile_starts(height, tile, overlap)
        for x in tile_starts(width, tile, overlap)
    ]
    job = Job("slice", source, interleaved(len(crops), 3, tile, tile), overlap=overlap)
    peers: dict[str, Contender] = {
        "torch.stack": lambda: torch.stack(crops).permute(0, 3, 1, 2),
        "NPP": npp_peer(bridge, job),
    }
    return Workload(job, peers)


def catalogue(bridge: Bridge) -> dict[str, Callable[[], Workload]]:
    return {
        "G1": lambda: grid_workload(floats(1, 3, 2160, 3840), rippled_grid(5, 3840, 2160)),
        "G2": lambda: grid_workload(floats(8, 64, 256, 256), rippled_grid(0, 256, 256)),
        "G3": lambda: grid_workload(floats(2, 256, 96, 160), rippled_grid(0, 160, 96)),
        "G4": lambda: grid_workload(floats(16, 32, 100, 150), floats(16, 20000, 4, 2) * 2 - 1),
        "G5": lambda: grid_workload(
            floats(1, 3, 2160, 3840), rippled_grid(5, 3840, 2160), "bicubic", "reflection"
        ),
        "W1": lambda: warp_workload(bridge, interleaved(1, 1, 8192, 8192)),
        "W2": lambda: warp_workload(bridge, interleaved(1, 3, 4320, 7680)),
        "W3": lambda: warp_workload(bridge, floats(1, 1, 8192, 8192) * 255),
        "S1": lambda: slice_workload(bridge, 7680, 0.2),
        "S2": lambda: slice_workload(bridge, 7679, 0.21),
    }
