"""Reads layouts, matrices, sizes and fills."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from . import _core
from ._libraries import Array, Library, library_of

LAYOUTS = ("hw", "hwc", "chw", "nchw", "nhwc")
MOST_CHANNELS = 4
# A lookup is quicker than the call, and a program has few shapes.
_evident_axes = functools.lru_cache(maxsize=256)(_core.evident_axes)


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
    if len(shape) not in (2, 3, 4):
        raise ValueError(f"{field}: it must have 2, 3 or 4 axes, and its shape is {tuple(shape)}")
    evident = _evident_axes(shape)
    if evident is not None:
        return evident
    first, last = ("chw", "hwc") if len(shape) == 3 else ("nchw", "nhwc")
    has_few = shape[-3] <= MOST_CHANNELS, shape[-1] <= MOST_CHANNELS
    # PyTorch's custom decides, unless the shape looks like images that were never permuted.
    if library.channels_first and has_few != (False, True):
        return first
    if len(shape) == 3 and (all(has_few) or may_guess):
        return last
    if may_guess:
        return first
    raise ValueError(
        f'{field}: the channels of {tuple(shape)} could be first or last; give layout="{first}" '
        f'or "{last}"'
    )


def size_in(shape: tuple[int, ...], layout: str) -> tuple[int, int]:
    row = layout.index("h")
    return shape[row + 1], shape[row]


def with_size(shape: tuple[int, ...], layout: str, size: tuple[int, int]) -> tuple[int, ...]:
    row = layout.index("h")
    return (*shape[:row], size[1], size[0], *shape[row + 2 :])


def host_array(value: object, field: str) -> Array:
    library, array = library_of(value, field)
    return library.to_numpy(library.checked(array, field))


def numbers_of(value: object, field: str) -> list[float]:
    if isinstance(value, (int, float)):
        return [value]
    numbers: list[float] = host_array(value, field).ravel().tolist()
    return numbers


def matrix_of(value: object) -> list[float]:
    array = host_array(value, "matrix")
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
