from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._arguments import layout_of, matrix_of, numbers_of, pair_of, size_in, size_of, with_size
from ._libraries import Array, Operand, Output, library_of, ready_library, stream_for

USUAL_OVERLAP = 0.2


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
    aligned = bool(align_corners)
    library = ready_library(input) if out is None else None
    if (
        library is not None
        and library is ready_library(grid)
        and input.dtype in library.grid_types
        and grid.dtype == library.float32
    ):
        wanted = _sampled_shape(input.shape, grid.shape)
        make = library.empty_channels_last if library.is_channels_last(input) else library.empty
        made, export = make(input, wanted), library.export
        if 0 not in wanted:
            stream = library.stream(input if library.is_on_gpu(input) else grid)
            arrays = export(input), export(grid), export(made)
            _core.grid_sample(*arrays, mode, padding_mode, aligned, backend, stream)
        return made

    source, points = Operand(input, "input"), Operand(grid, "grid")
    wanted = _sampled_shape(source.array.shape, points.array.shape)
    library, dtype = source.library, source.array.dtype
    # An `out` of float32 asks for 16-bit floats to be widened.
    stays = dtype in library.grid_types and (out is None or getattr(out, "dtype", dtype) == dtype)
    if mode == "nearest" and not stays and _keeps_wide_type(source, out):

        def sample(words: Array, _: list[float]) -> Array:
            return grid_sample(words, grid, mode, padding_mode, align_corners, backend=backend)

        return _move_by_words(source, Output(source, out, wanted), [0], sample)
    values = source.prepare(keeps=library.grid_types if stays else None)
    coordinates = points.prepare(as_float=True)
    if out is None and library.is_channels_last(source.array):
        out = library.empty_channels_last(source.array, wanted)
    result = Output(source, out, wanted)
    if 0 not in wanted:
        stream = stream_for(source, points, result)
        _core.grid_sample(
            values, coordinates, result.export(), mode, padding_mode, aligned, backend, stream
        )
    return result.finish()


def _sampled_shape(shape: tuple[int, ...], grid_shape: tuple[int, ...]) -> tuple[int, ...]:
    if len(shape) != 4:
        raise ValueError(f"input: its shape must be (N, C, H, W), not {tuple(shape)}")
    if len(grid_shape) != 4 or grid_shape[3] != 2:
        raise ValueError(f"grid: its shape must be (N, H, W, 2), not {tuple(grid_shape)}")
    return shape[0], shape[1], grid_shape[1], grid_shape[2]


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
    if mode == "nearest" and _keeps_wide_type(source, out):
        settings = (matrix, size_in(shape, axes), convention, mode, padding)

        def warp(words: Array, fills: list[float]) -> Array:
            return warp_affine(words, *settings, fills, arithmetic, layout=axes, backend=backend)

        fills = _fills_for(source, numbers_of(fill, "fill"))
        return _move_by_words(source, Output(source, out, tuple(shape)), fills, warp)
    values = source.prepare()
    result = Output(source, out, tuple(shape))
    if _is_empty_batch(shape, axes):
        return result.finish()
    _core.warp_affine(
        values,
        result.export(),
        axes,
        matrix_of(matrix),
        convention,
        mode,
        padding,
        numbers_of(fill, "fill"),
        arithmetic,
        backend,
        stream_for(source, result),
    )
    return result.finish()


def slice_image(
    image: Array,
    tile: int | Sequence[int] | None = None,
    overlap: float | Sequence[float] = USUAL_OVERLAP,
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
    if tile is None and cut[1] != (USUAL_OVERLAP, USUAL_OVERLAP):
        raise ValueError("overlap: it needs a tile size; with none, SAHI's rule chooses both")
    width, height, packed = _core.plan_tiles(*size_in(shape, axes), *cut)
    boxes = np.frombuffer(packed, np.int64).reshape(-1, 4)
    tiles = Output(source, out, (len(boxes), *with_size(shape, axes, (width, height))))
    fills = numbers_of(fill, "fill")
    if _is_empty_batch(shape, axes):
        return tiles.finish(), boxes
    if source.has_kernel_type():
        values, stream = source.prepare(), stream_for(source, tiles)
        _core.slice_image(values, tiles.export(), axes, *cut, fills, backend, stream)
        return tiles.finish(), boxes
    _core.check_backend(backend)
    _require_own_array_like(source, tiles)
    _copy_tiles(source.array, axes, boxes.tolist(), _fills_for(source, fills), tiles.array)
    return tiles.finish(), boxes


def _keeps_wide_type(source: Operand, out: Array | None) -> bool:
    """Whether it has a type that the kernels lack, and no `out` asks for their float32."""
    dtype = source.array.dtype
    return not source.has_kernel_type() and getattr(out, "dtype", dtype) == dtype


def _move_by_words(
    source: Operand,
    result: Output,
    fills: list[float],
    move: Callable[[Array, list[float]], Array],
) -> Array:
    """Nearest only moves values, so it can move them 16 bits at a time and change none."""
    _require_own_array_like(source, result)
    library = source.library
    fill_values = library.like(source.array, fills)
    fill_words = library_of(fill_values, "fill")[0].words(fill_values).T.tolist()
    words, moved = library.words(source.array), library.words(result.array)
    for word, word_fills in enumerate(fill_words):
        moved[..., word] = move(words[..., word], word_fills)
    return result.finish()


def _require_own_array_like(source: Operand, result: Output) -> None:
    if result.library is not source.library or result.array.dtype != source.array.dtype:
        raise ValueError(f"out: it must be a {source.library.name} array of {source.array.dtype}")
    if 0 not in result.array.shape and source.library.share_memory(source.array, result.array):
        raise ValueError("out: it overlaps the image; give it memory of its own")


def _is_empty_batch(shape: Sequence[int], axes: str) -> bool:
    """As a detector's crops are when it has found nothing."""
    return axes[0] == "n" and shape[0] == 0


def _fills_for(image: Operand, fills: list[float]) -> list[float]:
    """Checked and rounded as the kernels do it."""
    dtype = image.library.to_numpy(image.array[:0]).dtype
    if dtype.kind not in "iu":
        return fills
    for value in fills:
        if not np.iinfo(dtype).min <= value <= np.iinfo(dtype).max:
            raise ValueError(f"fill: {value} does not fit {dtype} pixels")
    return [value if isinstance(value, int) else math.floor(value + 0.5) for value in fills]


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
