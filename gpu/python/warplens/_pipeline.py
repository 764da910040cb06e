from __future__ import annotations

import numpy as np

from . import _core
from ._arguments import layout_of
from ._libraries import NUMPY, Array, Operand


class Pipeline:
    """Stages from an image to a tensor, given as pipeline text, for arrays on the host."""

    def __init__(self, text: str) -> None:
        self._core = _core.Pipeline(text)

    def __str__(self) -> str:
        return self._core.text()

    def __repr__(self) -> str:
        return f"Pipeline({str(self)!r})"

    def __call__(self, image: Array, *, layout: str | None = None, backend: str = "auto") -> Array:
        source = Operand(image, "image")
        library = source.library
        if library.is_on_gpu(source.array):
            raise ValueError("image: a pipeline takes arrays on the host")
        axes = layout_of(source.array.shape, layout, library, "image")
        values = source.prepare()
        lengths, type_name, result_axes = self._core.describe(values, axes)
        shape = [lengths["nchw".index(axis)] for axis in result_axes]
        if library is not NUMPY:
            result = library.module.empty(shape, dtype=getattr(library.module, type_name))
        else:
            result = np.empty(shape, np.uint16 if type_name == "bfloat16" else type_name)
        self._core.run(values, axes, library.export(result), result_axes, backend)
        if library is NUMPY and type_name == "bfloat16":
            return (result.astype(np.uint32) << 16).view(np.float32)
        return result
