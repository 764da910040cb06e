"""grid_sample for NumPy arrays, on the GPU if there is one."""

from __future__ import annotations

import warnings

import numpy as np
import numpy.typing as npt
import warplens
from warplens import _core

__all__ = ["create_test_grid", "create_test_input", "grid_sampler"]

Floats = npt.NDArray[np.float32]

_has_warned = False


def grid_sampler(
    input: npt.ArrayLike,
    grid: npt.ArrayLike,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = False,
) -> Floats:
    """Samples input (N, C, H, W) at grid (N, Ho, Wo, 2), and gives float32 (N, C, Ho, Wo)."""
    global _has_warned
    values, points = _floats(input, "input"), _floats(grid, "grid")
    if len(values) != len(points):
        raise ValueError(f"grid: its batch is {len(points)}, but the input's is {len(values)}")
    arguments = (values, points, mode, padding_mode, align_corners)
    # A GPU that is there and fails raises. One that a forked worker cannot reach counts as absent.
    on_cpu = _core.gpu_is_absent()
    result: Floats = warplens.grid_sample(*arguments, backend="auto" if on_cpu else "cuda")
    if on_cpu and not _has_warned:
        _has_warned = True
        message = f"grid_sampler runs on the CPU: {_core.gpu_problem()}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result


def create_test_input(batch: int = 1, channels: int = 3, height: int = 4, width: int = 4) -> Floats:
    """Holds 1000n + 100c + 10y + x."""
    n, c, y, x = np.indices((batch, channels, height, width), sparse=True)
    return np.asarray(1000 * n + 100 * c + 10 * y + x, np.float32)


def create_test_grid(batch: int = 1, height: int = 2, width: int = 2) -> Floats:
    """x and y evenly spaced from -1 to 1, or 0 on an axis of length 1."""
    grid = np.zeros((batch, height, width, 2), np.float32)
    grid[..., 0] = np.linspace(-1, 1, width) if width > 1 else 0
    grid[..., 1] = np.linspace(-1, 1, height)[:, None] if height > 1 else 0
    return grid


def _floats(value: npt.ArrayLike, field: str) -> Floats:
    array = np.asarray(value)
    if array.ndim != 4 or array.dtype.kind not in "buif":
        raise ValueError(
            f"{field}: it must be real numbers with 4 axes, not {array.dtype} {array.shape}"
        )
    return array.astype(np.float32, copy=False)
