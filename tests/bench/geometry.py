"""The matrices, grids and tiles of the benchmarks."""

import math

import torch

Matrix = tuple[float, ...]
Size = tuple[int, int]


def size_of(image: torch.Tensor) -> Size:
    return image.shape[3], image.shape[2]


def turn_about_centre(degrees: float, scale: float, source: Size, output: Size) -> Matrix:
    """The output to source matrix of cv2.getRotationMatrix2D, from centre to centre."""
    cos, sin = math.cos(math.radians(degrees)) / scale, math.sin(math.radians(degrees)) / scale
    u, v, x, y = ((side - 1) / 2 for side in (*source, *output))
    return (cos, -sin, u - cos * x + sin * y, sin, cos, v - sin * x - cos * y)


def grid_of(
    m: Matrix, ripple: float, source: Size, output: Size, aligned: bool, device: str = "cuda"
) -> torch.Tensor:
    """A normalised grid of one item. The ripple is in source pixels."""
    x = torch.arange(output[0], device=device, dtype=torch.float64)[None, :]
    y = torch.arange(output[1], device=device, dtype=torch.float64)[:, None]
    u = m[0] * x + m[1] * y + m[2] + ripple * torch.sin(y / 16)
    v = m[3] * x + m[4] * y + m[5] + ripple * torch.sin(x / 16)
    axes = [(2 * p - (n - 1)) / (n - aligned) for p, n in zip((u, v), source, strict=True)]
    return torch.stack([axis.float() for axis in axes], -1)[None]


def tile_starts(length: int, tile: int, overlap: float) -> list[int]:
    stride = tile - int(overlap * tile)
    return [min(start, length - tile) for start in range(0, length - tile + stride, stride)]


def tile_origins(source: Size, tile: Size, overlap: float) -> list[tuple[int, int]]:
    return [
        (x, y)
        for y in tile_starts(source[1], tile[1], overlap)
        for x in tile_starts(source[0], tile[0], overlap)
    ]
