"""Reads layouts, matrices, sizes and fills."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ._libraries import Array, Library, library_of

LAYOUTS = ("hw", "hwc", "chw", "nchw", "nhwc")
MOST_CHANNELS = 4


def layout_of(
    shape: tuple[int, ...],
    layout: str | None,
    library: Library,
    field: str,
    may_guess: bool = False,
) -> str:
    if layout is not None:
        if layout not in LAYOUTS or len(layout) != len(shape):
            raise ValueError(
                f"layout: {layout!r} is not one of {', '.join(LAYOUTS)} that fits {tuple(shape)}"
            )
        return layout
    if len(shape) == 2:
        return "hw"
    if len(shape) == 3:
        first, last = shape[0] <= MOST_CHANNELS, shape[2] <= MOST_CHANNELS
        if not (first or last or library.channels_first or may_guess):
            raise ValueError(
                f'{field}: either end of {tuple(shape)} could be the channels; give layout="chw" '
                'or "hwc"'
            )
        return "chw" if (library.channels_first if first == last else first) else "hwc"
    if len(shape) == 4:
        return "nhwc" if shape[3] in (1, 3, 4) and min(shape[1:3]) > 16 else "nchw"
    raise ValueError(f"{field}: it must have 2, 3 or 4 axes, and its shape is {tuple(shape)}")


def size_in(shape: tuple[int, ...], layout: str) -> tuple[int, int]:
    row = layout.index("h")
    return shape[row + 1], shape[row]


def with_size(shape: tuple[int, ...], layout: str, size: tuple[int, int]) -> tuple[int, ...]:
    row = layout.index("h")
    return (*shape[:row], size[1], size[0], *shape[row + 2 :])


def _host_array(value: object, field: str) -> Array:
    library, array = library_of(value, field)
    return library.to_numpy(library.checked(array, field))


def numbers_of(value: object, field: str) -> list[float]:
    if isinstance(value, (int, float)):
        return [value]
    numbers: list[float] = _host_array(value, field).ravel().tolist()
    return numbers


def matrix_of(value: object) -> list[float]:
    array = _host_array(value, "matrix")
    numbers: list[float] = array.ravel().tolist()
    shape = tuple(length for length in array.shape if length != 1)
    if shape not in ((6,), (9,), (2, 3), (3, 3)) or numbers[6:] not in ([], [0, 0, 1]):
        raise ValueError("matrix: it must be 2 by 3, or 3 by 3 with 0, 0, 1 as its last row")
    return numbers[:6]


def pair_of(value: object, field: str) -> tuple[float, float]:
    numbers = numbers_of(value, field)
    if len(numbers) not in (1, 2):
        raise ValueError(f"{field}: give one number, or one for x and one for y")
    return numbers[0], numbers[-1]


def size_of(value: Any, field: str) -> tuple[int, int]:
    try:
        sides: Any = (value, value) if np.isscalar(value) else value
        width, height = map(operator.index, sides)
    except (TypeError, ValueError):
        raise ValueError(f"{field}: give whole numbers (width, height), not {value!r}") from None
    if not (1 <= width <= 1 << 29 and 1 <= height <= 1 << 29):
        raise ValueError(f"{field}: each side must be from 1 to 2**29, not {value!r}")
    return width, height
