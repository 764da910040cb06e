from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arguments import layout_of, size_in
from ._libraries import NUMPY, Array, Operand, stream_for

RELATIVE_TOLERANCE = 1e-5
FLOAT32 = np.finfo(np.float32)


@dataclass(frozen=True)
class Diff:
    """The keys of `warplens-cli diff --json`. After a non-finite mismatch the errors are inf."""

    passed: bool
    max_error: float
    mean_error: float
    rms_error: float
    mismatches: int
    tolerance: float
    worst: dict[str, int]

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __bool__(self) -> bool:
        return self.passed


def diff(
    a: Array,
    b: Array,
    tolerance: float | None = None,
    *,
    layout: str | None = None,
    backend: str = "auto",
    out: Array | None = None,
) -> Diff:
    """Compares two arrays pixel by pixel.

    `tolerance` is absolute: by default 0 for integers, and 1e-5 of the largest magnitude for
    floats. `out`, float32 (H, W), gets a minus b where they differ most among the channels.
    """
    first, second = Operand(a, "a"), Operand(b, "b")
    shape = tuple(first.array.shape)
    if tuple(second.array.shape) != shape:
        raise ValueError(f"b: its shape is {tuple(second.array.shape)}, and that of a is {shape}")
    axes = layout_of(shape, layout, first.library, "a")
    if 0 in shape:
        raise ValueError(f"a: the shape {shape} holds no pixels")
    if tolerance is None:
        has_floats = any(one.library.is_float(one.array) for one in (first, second))
        tolerance = RELATIVE_TOLERANCE * max(map(_magnitude, (first, second))) if has_floats else 0
    if not (first.has_kernel_type() and second.has_kernel_type()):
        first, second = _against_zero(first, second)
    values = first.prepare(), second.prepare()
    arrays = [(one.library, one.array) for one in (first, second)]
    heatmap = None
    if out is not None:
        arrays.append(first.output(out, size_in(shape, axes)[::-1]))
        heatmap = arrays[-1][0].export(out)
    return Diff(**_core.diff(*values, heatmap, axes, tolerance, backend, stream_for(*arrays)))


def _magnitude(operand: Operand) -> float:
    library, array = operand.library, operand.array
    if not library.is_float(array):
        array = library.convert(array, "float32")
    return float(abs(library.module.nan_to_num(array, nan=0, posinf=0, neginf=0)).max())


def _against_zero(first: Operand, second: Operand) -> tuple[Operand, Operand]:
    """Subtracts on the host in full precision, as float32 would hide small differences."""
    a, b = (NUMPY.convert(one.library.to_numpy(one.array), "longdouble") for one in (first, second))
    with np.errstate(all="ignore"):
        apart = np.copysign(np.clip(abs(a - b), FLOAT32.tiny, FLOAT32.max), a - b)
    apart[~(np.isfinite(a) & np.isfinite(b))] = np.nan
    apart[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
    return Operand(apart, "a"), Operand(np.broadcast_to(np.uint8(0), apart.shape), "b")
