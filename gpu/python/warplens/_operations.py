from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._arguments import layout_of, matrix_of, numbers_of, pair_of, size_in, size_of, with_size
from ._libraries import Array, Operand, stream_for


def grid_sample(
    input: Array,
    grid: Array,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = False,
    *,
    backend: str = "auto",
    out: Array | None = None,
) -> Array:
    """As torch.nn.functional.grid_sample: input (N, C, H, W) and grid (N or 1, Ho, Wo, 2)."""
    source, points = Operand(input, "input"), Operand(grid, "grid")
    shape, grid_shape = source.array.shape, points.array.shape
    if len(shape) != 4:
        raise ValueError(f"input: its shape must be (N, C, H, W), not {tuple(shape)}")
    if len(grid_shape) != 4 or grid_shape[3] != 2:
        raise ValueError(f"grid: its shape must be (N, H, W, 2), not {tuple(grid_shape)}")
    values, coordinates = source.prepare(), points.prepare(as_float=True)
    library, result = source.output(out, (shape[0], shape[1], grid_shape[1], grid_shape[2]))
    stream = stream_for(
        (source.library, source.array), (points.library, points.array), (library, result)
    )
    _core.grid_sample(
        values,
        coordinates,
        library.export(result),
        mode,
        padding_mode,
        bool(align_corners),
        backend,
        stream,
    )
    return result


def warp_affine(
    image: Array,
    matrix: Array,
    size: Sequence[int] | None = None,
    convention: str = "forward",
    mode: str = "bilinear",
    padding: str = "constant",
    fill: float | Sequence[float] = 0,
    arithmetic: str = "float",
    *,
    layout: str | None = None,
    backend: str = "auto",
    out: Array | None = None,
) -> Array:
    """As cv2.warpAffine. `size` is (width, height): by default that of `out`, or the image's."""
    source = Operand(image, "image")
    shape = source.array.shape
    axes = layout_of(shape, layout, source.library, "image")
    if size is not None:
        shape = with_size(shape, axes, size_of(size, "size"))
    elif len(getattr(out, "shape", ())) == len(axes):
        shape = with_size(shape, axes, size_in(out.shape, axes))  # type: ignore[union-attr]
    values = source.prepare()
    library, result = source.output(out, tuple(shape))
    stream = stream_for((source.library, source.array), (library, result))
    _core.warp_affine(
        values,
        library.export(result),
        axes,
        matrix_of(matrix),
        convention,
        mode,
        padding,
        numbers_of(fill, "fill"),
        arithmetic,
        backend,
        stream,
    )
    return result


def slice_image(
    image: Array,
    tile: int | Sequence[int] | None = None,
    overlap: float | Sequence[float] = 0.2,
    fill: float | Sequence[float] = 114,
    *,
    layout: str | None = None,
    backend: str = "auto",
    out: Array | None = None,
) -> tuple[Array, npt.NDArray[np.int64]]:
    """SAHI's tiles along a new first axis, and their boxes (x0, y0, x1, y1).

    `tile` is (width, height); without it SAHI's rule chooses it and the overlap. A tile that is
    larger than the image is padded with `fill`.
    """
    source = Operand(image, "image")
    shape = source.array.shape
    axes = layout_of(shape, layout, source.library, "image")
    cut = (None if tile is None else size_of(tile, "tile"), pair_of(overlap, "overlap"))
    width, height, packed = _core.plan_tiles(*size_in(shape, axes), *cut)
    boxes = np.frombuffer(packed, np.int64).reshape(-1, 4)
    library, tiles = source.output(out, (len(boxes), *with_size(shape, axes, (width, height))))
    fills = numbers_of(fill, "fill")
    if source.has_kernel_type():
        values = source.prepare()
        stream = stream_for((source.library, source.array), (library, tiles))
        _core.slice_image(values, library.export(tiles), axes, *cut, fills, backend, stream)
    elif library is source.library and tiles.dtype == source.array.dtype:
        _copy_tiles(source.array, axes, boxes.tolist(), fills, tiles)
    else:
        raise ValueError(f"out: it must be a {source.library.name} array of {source.array.dtype}")
    return tiles, boxes


def _copy_tiles(
    image: Array, axes: str, boxes: list[list[int]], fills: list[float], tiles: Array
) -> None:
    """By the array's own library, as the kernels' float32 would round other types."""

    def part(**ranges: Any) -> tuple[Any, ...]:
        return tuple(ranges.get(axis, slice(None)) for axis in axes)

    channels = image.shape[axes.index("c")] if "c" in axes else 1
    if len(fills) not in (1, channels):
        raise ValueError(f"fill: {len(fills)} values were given for {channels} channels")
    if size_in(tiles.shape[1:], axes) != tuple(boxes[0][2:]):
        for channel, value in enumerate(fills):
            tiles[(slice(None), *(part(c=channel) if len(fills) > 1 else ()))] = value
    for number, (x0, y0, x1, y1) in enumerate(boxes):
        place = (number, *part(h=slice(y1 - y0), w=slice(x1 - x0)))
        tiles[place] = image[part(h=slice(y0, y1), w=slice(x0, x1))]
