"""The named workloads of docs/performance.md."""

from collections.abc import Callable

import torch
from bridge import Job
from geometry import grid_of, size_of, tile_origins, turn_about_centre


def floats(*shape: int, device: str = "cuda") -> torch.Tensor:
    return torch.rand(shape, device=device)


def interleaved(
    batch: int, channels: int, height: int, width: int, device: str = "cuda"
) -> torch.Tensor:
    shape = (batch, height, width, channels)
    return torch.randint(0, 256, shape, dtype=torch.uint8, device=device).permute(0, 3, 1, 2)


def grid_job(
    source: torch.Tensor, grid: torch.Tensor, mode: str = "bilinear", padding: str = "zeros"
) -> Job:
    """Corners are aligned because cuDNN supports nothing else."""
    output = source.new_empty(*source.shape[:2], *grid.shape[1:3])
    grid = grid.expand(len(source), -1, -1, -1).contiguous()
    return Job("grid", source, output, grid, mode=mode, padding=padding, align_corners=True)


def turned_grid_job(source: torch.Tensor, degrees: float, *options: str, ripple: float = 4) -> Job:
    size = size_of(source)
    matrix = turn_about_centre(degrees, 1, size, size)
    return grid_job(source, grid_of(matrix, ripple, size, size, True, source.device.type), *options)


def warp_job(source: torch.Tensor) -> Job:
    matrix = turn_about_centre(30, 1.1, size_of(source), size_of(source))
    return Job("warp", source, torch.empty_like(source), output_to_source=matrix, fill=100)


def slice_job(width: int, overlap: float) -> Job:
    tiles = len(tile_origins((width, 4320), (640, 640), overlap))
    source = interleaved(1, 3, 4320, width)
    return Job("slice", source, interleaved(tiles, 3, 640, 640), overlap=overlap)


GPU_JOBS: dict[str, Callable[[], Job]] = {
    "G1": lambda: turned_grid_job(floats(1, 3, 2160, 3840), 5),
    "G2": lambda: turned_grid_job(floats(8, 64, 256, 256), 0),
    "G3": lambda: turned_grid_job(floats(2, 256, 96, 160), 0),
    "G4": lambda: grid_job(floats(16, 32, 100, 150), floats(16, 20000, 4, 2) * 2 - 1),
    "G5": lambda: turned_grid_job(floats(1, 3, 2160, 3840), 5, "bicubic", "reflection"),
    "W1": lambda: warp_job(interleaved(1, 1, 8192, 8192)),
    "W2": lambda: warp_job(interleaved(1, 3, 4320, 7680)),
    "W3": lambda: warp_job(floats(1, 1, 8192, 8192) * 255),
    "S1": lambda: slice_job(7680, 0.2),
    "S2": lambda: slice_job(7679, 0.21),
}

CPU_JOBS: dict[str, Callable[[], Job]] = {
    "C1": lambda: warp_job(interleaved(1, 1, 2160, 3840, "cpu")),
    "C2": lambda: warp_job(interleaved(1, 3, 2160, 3840, "cpu")),
    "C3": lambda: turned_grid_job(floats(1, 3, 2160, 3840, device="cpu"), 5, ripple=0),
}
