from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from . import _core
from ._arguments import host_array, layout_of, size_of
from ._libraries import NUMPY, Array, Operand, Output, ready_library, stream_for

MOST_KNOWN_SHAPES = 1024


class Planes(NamedTuple):
    """A 4:2:0 frame whose planes lie apart. For NV12, NV21 and P010, `u` holds both U and V."""

    y: Array
    u: Array
    v: Array | None = None


class _Result(NamedTuple):
    shape: tuple[int, ...]
    type_name: str
    axes: str


class Pipeline:
    """Stages from a frame to a tensor, given as pipeline text. They run fused."""

    def __init__(self, text: str) -> None:
        self._core = _core.Pipeline(text)
        self._results: dict[object, _Result] = {}
        # For a lone array that needs no conversion: its axes, and what it gives.
        self._repeats: dict[object, tuple[str, _Result]] = {}

    def __str__(self) -> str:
        return self._core.text()

    def __repr__(self) -> str:
        return f"Pipeline({str(self)!r})"

    def __reduce__(self) -> tuple[type[Pipeline], tuple[str]]:
        return type(self), (str(self),)

    def __call__(
        self,
        image: Array | Planes | Sequence[Array | Planes],
        *,
        matrices: Array | None = None,
        layout: str | None = None,
        backend: str = "auto",
        out: Array | None = None,
    ) -> Array:
        """Takes an image, a batch, or a list of frames, which may differ in size.

        `matrices` is (N, 2, 3) or (N, 3, 3), and makes one item of each in place of the warp's own.
        """
        library = ready_library(image) if matrices is None and out is None else None
        if library is not None:
            lone: Array = image
            kind = library, lone.shape, lone.dtype, layout
            if known := self._repeats.get(kind):
                axes, (shape, type_name, its_axes) = known
                made, export = library.empty(lone, shape, type_name), library.export
                stream = library.stream(lone)
                frames: list[tuple[Any, ...]] = [(axes, export(lone))]
                self._core.run(frames, None, export(made), its_axes, False, backend, stream)
                return made

        operands: list[Operand] = []
        is_list, frames = _frames_of(image, layout, operands)
        first = operands[0]
        packed = None
        if matrices is not None:
            operands.append(Operand(matrices, "matrices"))
            packed = _packed_matrices(operands[-1])
        count = None if packed is None else packed[1]

        if len(frames) == 1 and len(frames[0]) == 2:
            key = first.array.shape, first.array.dtype, frames[0][0], count, is_list
            wanted = self._results.get(key)
            if wanted is None:
                if layout is None:
                    self._refuse_stacked_frames(tuple(first.array.shape), frames[0][0])
                wanted = self._describe(frames, count, is_list)
                _remember(self._results, key, wanted)
        else:
            wanted = self._describe(frames, count, is_list)

        # NumPy has no bfloat16, so it gets the same values in float32.
        as_bits = out is None and wanted.type_name == "bfloat16" and first.library is NUMPY
        result = Output(first, out, wanted.shape, "uint16" if as_bits else wanted.type_name)
        if count != 0:
            stream = stream_for(*operands, result)
            self._core.run(frames, packed, result.export(), wanted.axes, as_bits, backend, stream)
        if as_bits:
            return (result.array.astype(np.uint32) << 16).view(np.float32)
        if library is not None and first.array is image:
            _remember(self._repeats, kind, (frames[0][0], wanted))
        return result.finish()

    def origins(
        self, image: Array | Planes | Sequence[Array | Planes], *, layout: str | None = None
    ) -> npt.NDArray[np.int64]:
        """For a pipeline that slices: x and y of the tile that each item of the result is."""
        operands: list[Operand] = []
        return np.array(self._core.origins(_frames_of(image, layout, operands)[1]), np.int64)

    def to_source(
        self,
        places: Array,
        source_size: tuple[int, int],
        *,
        item: int | Array | None = None,
        matrices: Array | None = None,
        clip: bool = False,
    ) -> npt.NDArray[np.float64]:
        """Carries points (..., 2) or boxes (..., 4) from the output to the source.

        Boxes are x0, y0, x1, y1, and the first pixel reaches from 0 to 1. `source_size` is (width,
        height). `item` is the tile or the matrix: one for all, or an array with one for each.
        `clip` keeps the results within the part of the source that the item shows.
        """
        return self._mapped(places, source_size, item, matrices, clip, to_source=True)

    def to_output(
        self,
        places: Array,
        source_size: tuple[int, int],
        *,
        item: int | Array | None = None,
        matrices: Array | None = None,
        clip: bool = False,
    ) -> npt.NDArray[np.float64]:
        """The reverse of `to_source`. `clip` keeps the results within the output."""
        return self._mapped(places, source_size, item, matrices, clip, to_source=False)

    def _mapped(
        self,
        places: Array,
        source_size: tuple[int, int],
        item: int | Array | None,
        matrices: Array | None,
        clip: bool,
        *,
        to_source: bool,
    ) -> npt.NDArray[np.float64]:
        size = size_of(source_size, "source_size")
        mapped = np.array(host_array(places, "places"), np.float64, order="C")
        if mapped.shape == (0,):
            return mapped
        if mapped.shape[-1:] not in ((2,), (4,)):
            raise ValueError(
                f"places: the last axis of {mapped.shape} must be x, y or x0, y0, x1, y1. Leave "
                "out any scores and classes, as with boxes[..., :4]"
            )
        held = None if matrices is None else Operand(host_array(matrices, "matrices"), "matrices")
        packed = None if held is None else _packed_matrices(held)
        items = _items_for(item, mapped.shape[:-1])
        self._core.map_places(mapped, items, size, to_source, bool(clip), packed)
        return mapped

    def _refuse_stacked_frames(self, shape: tuple[int, ...], axes: str) -> None:
        """Frames have no axis of channels, so a stack of them would be read as one's planes."""
        if axes == "chw" and shape[0] > 1 and str(self).startswith("yuv "):
            raise ValueError(
                f"image: {shape} is read as one image of {shape[0]} channels. For a batch of YUV "
                'frames, pass a list of them, or image[:, None] with layout="nchw"'
            )

    def _describe(self, frames: list[tuple[Any, ...]], count: int | None, is_list: bool) -> _Result:
        lengths, type_name, axes = self._core.describe(frames, count)
        if is_list and axes[0] != "n":
            axes = "nchw" if axes == "chw" else "nhwc"
        return _Result(tuple(lengths["nchw".index(axis)] for axis in axes), type_name, axes)


def _remember(known: dict[object, Any], key: object, value: object) -> None:
    if len(known) > MOST_KNOWN_SHAPES:
        known.clear()
    known[key] = value


def _items_for(item: int | Array | None, shape: tuple[int, ...]) -> npt.NDArray[np.int64]:
    """No item, one, or one for each place."""
    if item is None:
        return np.empty(0, np.int64)
    items = host_array(item, "item")
    if not np.all((items == np.round(items)) & (np.abs(items) < 2.0**62)):
        raise ValueError("item: it must hold whole numbers")
    if items.ndim > 0:
        # Its axes are the first ones, so that (N,) serves N faces of K points each.
        leading = items.reshape(items.shape + (1,) * (len(shape) - items.ndim))
        try:
            items = np.broadcast_to(leading, shape)
        except ValueError:
            raise ValueError(
                f"item: its shape is {items.shape}, and the points or boxes are {shape}"
            ) from None
    return np.ascontiguousarray(items, np.int64)


def _frames_of(
    image: Any, layout: str | None, operands: list[Operand]
) -> tuple[bool, list[tuple[Any, ...]]]:
    """Whether it is a list, and its frames as the core takes them. `operands` keeps them alive."""
    if not isinstance(image, (list, tuple)) or isinstance(image, Planes):
        return False, [_frame_of(image, layout, operands)]
    if not image:
        raise ValueError("image: the list holds no frames")
    return True, [_frame_of(frame, layout, operands) for frame in image]


def _frame_of(frame: Any, layout: str | None, operands: list[Operand]) -> tuple[Any, ...]:
    if not isinstance(frame, Planes):
        source = Operand(frame, "image")
        operands.append(source)
        axes = layout_of(source.array.shape, layout, source.library, "image")
        return axes, source.prepare(keeps=source.library.pipeline_types)
    planes = [Operand(plane, "planes") for plane in frame if plane is not None]
    operands += planes
    return tuple(
        part for one in planes for part in ("hw" if one.array.ndim == 2 else "hwc", one.prepare())
    )


def _packed_matrices(matrices: Operand) -> tuple[int, int, int, bool, int]:
    shape = tuple(matrices.array.shape)
    if shape[1:] not in ((2, 3), (3, 3)) and shape != (0,):
        raise ValueError(f"matrices: their shape must be (N, 2, 3) or (N, 3, 3), not {shape}")
    matrices.array, address, is_double, device = matrices.library.packed_floats(matrices.array)
    return address, shape[0], 9 if shape[1:] == (3, 3) else 6, is_double, device
