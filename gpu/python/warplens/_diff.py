from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arguments import layout_of, numbers_of, size_in
from ._libraries import NUMPY, Array, Operand, Output, stream_for


@dataclass(frozen=True)
class Diff(Mapping[str, Any]):
    """The keys of `warplens-cli diff --json`. After a non-finite mismatch the errors are inf."""

    passed: bool
    max_error: float
    mean_error: float
    rms_error: float
    mismatches: int
    tolerance: float
    bound: str
    bias: dict[str, Any] | None
    worst: dict[str, int]
    layout: str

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

    `tolerance` is absolute. Without it integers must be equal, each float is held to a bound that
    follows its size and the coarser type, and a difference that leans one way fails.
    `out`, float32 (H, W), gets a minus b where they differ most among the channels.
    """
    first, second = Operand(a, "a"), Operand(b, "b")
    shape = tuple(first.array.shape)
    if tuple(second.array.shape) != shape:
        raise ValueError(f"b: its shape is {tuple(second.array.shape)}, and that of a is {shape}")
    # Values are compared one to one in any layout, and the result says which was taken.
    axes = layout_of(shape, layout, first.library, "a", may_guess=True)
    if 0 in shape:
        raise ValueError(f"a: the shape {shape} holds no pixels")
    if tolerance is not None:
        limits = numbers_of(tolerance, "tolerance")
        if len(limits) != 1 or not limits[0] >= 0:
            raise ValueError("tolerance: it must be one number, 0 or more")
        tolerance = limits[0]
    heatmap = None if out is None else Output(first, out, size_in(shape, axes)[::-1])
    if first.has_kernel_type() and second.has_kernel_type():
        values = first.prepare(), second.prepare()
        stream = stream_for(first, second, heatmap or first)
        exported = heatmap.export() if heatmap else None
        found = _core.diff(*values, exported, axes, tolerance, backend, stream)
    else:
        _core.check_backend(backend)
        found = _diff_on_host(first, second, axes, tolerance, heatmap)
    if heatmap:
        heatmap.finish()
    return Diff(**found, layout=axes)


def _diff_on_host(
    first: Operand, second: Operand, axes: str, tolerance: float | None, heatmap: Output | None
) -> dict[str, Any]:
    """In the arrays' own types, as the kernels' float32 would hide small differences."""

    def nchw(operand: Operand) -> tuple[Array, str]:
        array, type_name = operand.library.to_stored(operand.array)
        missing = "".join(axis for axis in "nc" if axis not in axes)
        order = [(missing + axes).index(axis) for axis in "nchw"]
        return array[(None,) * len(missing)].transpose(order), type_name

    if heatmap is None or heatmap.library is NUMPY:
        cells = heatmap.array if heatmap else None
        return _core.diff_on_host(nchw(first), nchw(second), cells, tolerance)
    if heatmap.library.convert(heatmap.array, "float32") is not heatmap.array:
        raise ValueError("out: the heatmap must be float32")
    cells = np.empty(tuple(heatmap.array.shape), np.float32)
    found = _core.diff_on_host(nchw(first), nchw(second), cells, tolerance)
    heatmap.array[...] = heatmap.library.module.asarray(cells)
    return found
