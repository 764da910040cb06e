"""Pipelines, affine warps, grid sampling and slicing, for NumPy, PyTorch and CuPy arrays.

CUDA arrays are not copied, and their work is queued on their library's current stream.
"""

from ._core import gpu_problem as _gpu_problem
from ._core import version as __version__
from ._diff import Diff, diff
from ._operations import grid_sample, slice_image, warp_affine
from ._pipeline import Pipeline, Planes
from ._show import show

__all__ = [
    "Diff",
    "Pipeline",
    "Planes",
    "__version__",
    "diff",
    "grid_sample",
    "has_gpu",
    "show",
    "slice_image",
    "warp_affine",
]


def has_gpu() -> bool:
    """Whether `backend="cuda"` can work here."""
    return not _gpu_problem()
