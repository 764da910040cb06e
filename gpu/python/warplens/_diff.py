from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arguments import layout_of, numbers_of, size_in
from ._libraries import NUMPY, Array, Operand, Output, stream_for

RELATIVE_TOLERANCE = 1e-5
FLOAT32 = np.finfo(np.float32)


@dataclass(frozen=True)
class Diff(Mapping[str, Any]):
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

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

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
    # A wrong guess cannot change the verdict, so none is refused.
    axes = layout_of(shape, layout, first.library, "a", may_guess=True)
    if 0 in shape:
        raise ValueError(f"a: the shape {shape} holds no pixels")
    if tolerance is None:
        has_floats = any(one.library.is_float(one.array) for one in (first, second))
        tolerance = RELATIVE_TOLERANCE * max(map(_magnitude, (first, second))) if has_floats else 0
    limits = numbers_of(tolerance, "tolerance")
    if len(limits) != 1 or not limits[0] >= 0:
        raise ValueError("tolerance: it must be one number, 0 or more")
    heatmap = None if out is None else Output(first, out, size_in(shape, axes)[::-1])
    if first.has_kernel_type() and second.has_kernel_type():
        values = first.prepare(), second.prepare()
        stream = stream_for(first, second, heatmap or first)
        exported = heatmap.export() if heatmap else None
        found = Diff(**_core.diff(*values, exported, axes, limits[0], backend, stream))
    else:
        _core.check_backend(backend)
        found = _exact_diff(first, second, axes, limits[0], heatmap)
    if heatmap:
        heatmap.finish()
    return found


def _magnitude(operand: Operand) -> float:
    library, array = operand.library, operand.array
    if not library.is_float(array):
        array = library.convert(array, "float32")
    return float(abs(library.module.nan_to_num(array, nan=0, posinf=0, neginf=0)).max())


def _exact_diff(
    first: Operand, second: Operand, axes: str, tolerance: float, heatmap: Output | None
) -> Diff:
    """On the host, as the kernels' float32 would hide small differences."""

    def nhwc(operand: Operand) -> Array:
        array = NUMPY.convert(operand.library.to_numpy(operand.array), "longdouble")
        missing = "".join(axis for axis in "nc" if axis not in axes)
        order = [(missing + axes).index(axis) for axis in "nhwc"]
        return array[(None,) * len(missing)].transpose(order)

    a, b = nhwc(first), nhwc(second)
    with np.errstate(invalid="ignore"):
        apart = a - b
    apart[(a == b) | (np.isnan(a) & np.isnan(b))] = 0
    errors = np.where(np.isfinite(apart), abs(apart), np.inf)
    if heatmap:
        _write_heatmap(apart, errors, heatmap)
    mismatches = int(((errors > tolerance) | np.isinf(errors)).any(axis=3).sum())
    item, y, x, channel = map(int, np.unravel_index(errors.argmax(), errors.shape))
    return Diff(
        passed=mismatches == 0,
        max_error=float(errors.max()),
        mean_error=float(errors.mean()),
        rms_error=float(np.sqrt(np.square(errors).mean())),
        mismatches=mismatches,
        tolerance=float(tolerance),
        worst={"x": x, "y": y, "channel": channel, "item": item},
    )


def _write_heatmap(apart: Array, errors: Array, heatmap: Output) -> None:
    def by_pixel(array: Array) -> Array:
        return array.transpose(1, 2, 0, 3).reshape(*array.shape[1:3], -1)

    worst = np.take_along_axis(by_pixel(apart), by_pixel(errors).argmax(2)[..., None], 2)[..., 0]
    cells = np.where(np.isfinite(worst), worst.clip(FLOAT32.min, FLOAT32.max), np.nan)
    library = heatmap.library
    if library.convert(heatmap.array, "float32") is not heatmap.array:
        raise ValueError("out: the heatmap must be float32")
    heatmap.array[...] = library.module.asarray(cells.astype(np.float32))
