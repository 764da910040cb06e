"""Hands arrays to the window, as files and a session that names them."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._arguments import layout_of, matrix_of, numbers_of, size_in, size_of
from ._channel import hand_over
from ._libraries import NUMPY, Array, library_of
from ._operations import grid_sample, warp_affine
from ._pipeline import Pipeline

MOST_KEPT = 20


def show(
    image: Array,
    grid: Array | None = None,
    matrix: Array | None = None,
    theirs: Array | None = None,
    *,
    meant: str | Pipeline | None = None,
    size: Sequence[int] | None = None,
    convention: str = "forward",
    mode: str = "bilinear",
    padding: str | None = None,
    fill: float | Sequence[float] = 0,
    align_corners: bool = False,
    arithmetic: str = "float",
    layout: str | None = None,
) -> None:
    """Opens the image in the Warplens window, and returns at once.

    With a grid or a matrix, the window computes that, and compares it with `theirs`, your own
    result. With `theirs` alone, it explains how that was made, and with `meant`, which is pipeline
    text, how that departs from it. An open window is used again.
    """
    if meant is not None and (grid is not None or matrix is not None or size is not None):
        raise ValueError("show: meant is the whole pipeline, so give no grid, matrix or size")
    if grid is not None and matrix is not None:
        raise ValueError("show: give a grid or a matrix, not both")
    if grid is not None and (size is not None or np.any(fill) or arithmetic != "float"):
        raise ValueError("show: size, fill and arithmetic are for a matrix, and not for a grid")
    if grid is None and align_corners:
        if convention not in ("theta", "theta-aligned"):
            raise ValueError('align_corners: it needs a grid, or convention="theta"')
        convention = "theta-aligned"
    arrays = {"image": _on_host(image, "image", layout)}
    pixels, axes = arrays["image"]
    session: dict[str, Any] = {
        "format": "warplens-session",
        "version": 2,
        "source": _entry("image", axes),
    }
    if theirs is not None:
        arrays["theirs"] = _on_host(theirs, "theirs", None, like=layout)
        session["sides"] = [{}, {"file": _entry("theirs", arrays["theirs"][1])}]
        size = size_in(arrays["theirs"][0].shape, arrays["theirs"][1]) if size is None else size
    # The settings are tried on one pixel, so that a mistake is raised here and not in the window.
    channels = pixels.shape[axes.index("c")] if "c" in axes else 1
    pixel = np.zeros((1, channels, 1, 1), pixels.dtype)
    if meant is not None:
        stage = str(Pipeline(str(meant)))
    elif grid is not None:
        points = _host_values(grid, "grid")
        if points.ndim not in (3, 4) or points.shape[-1] != 2:
            raise ValueError(f"grid: its shape must be ([N,] H, W, 2), not {points.shape}")
        batch = len(pixels) if "n" in axes else 1
        if points.ndim == 4 and len(points) not in (1, batch):
            raise ValueError(f"grid: its batch is {len(points)}, but the image's is {batch}")
        arrays["grid"] = (points, "")
        grid_sample(pixel, np.zeros((1, 1, 1, 2)), mode, padding or "zeros")
        stage = f"sample grid.npy mode={mode} padding={padding or 'zeros'}"
        stage += f" align-corners={str(bool(align_corners)).lower()}"
    else:
        numbers = [1.0, 0, 0, 0, 1, 0] if matrix is None else matrix_of(matrix)
        if padding == "reflection" and convention == "theta-aligned":
            padding = "reflect101"
        warp: dict[str, Any] = {
            "convention": convention,
            "mode": mode,
            "padding": padding or "constant",
            "fill": numbers_of(fill, "fill"),
            "arithmetic": arithmetic,
        }
        warp_affine(pixel, numbers, layout="nchw", **warp)
        warp["fill"] = _listed(warp["fill"])
        if size is not None:
            warp["size"] = "{}x{}".format(*size_of(size, "size"))
        stage = " ".join(["warp", _listed(numbers), *(f"{k}={v}" for k, v in warp.items())])
    session["pipeline"] = stage.split(" | ")

    folder = _fresh_folder()
    try:
        for name, (array, _) in arrays.items():
            np.save(folder / f"{name}.npy", array)
        (folder / "shown.warplens").write_text(json.dumps(session))
        explain = theirs is not None and grid is None and matrix is None
        hand_over({"session": str(folder / "shown.warplens"), "explain": explain})
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(repr(float(number)) for number in numbers)


def _entry(name: str, layout: str) -> dict[str, str]:
    return {"path": f"{name}.npy", "layout": layout}


def _host_values(value: Array, field: str) -> Array:
    library, array = library_of(value, field)
    array = NUMPY.checked(library.to_numpy(array), field)
    if array.size == 0:
        raise ValueError(f"{field}: the shape {array.shape} holds no pixels")
    return array.astype(np.float64) if array.dtype == np.longdouble else array


def _on_host(
    value: Array, field: str, layout: str | None, like: str | None = None
) -> tuple[Array, str]:
    array = _host_values(value, field)
    if like is not None and len(like) == array.ndim:
        layout = like
    return array, layout_of(array.shape, layout, library_of(value, field)[0], field)


def _fresh_folder() -> Path:
    """Also removes the oldest, unless the window has marked them as a saved session's."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    shown = data / "warplens/warplens/shown"
    shown.mkdir(parents=True, exist_ok=True)
    unused = sorted(folder for folder in shown.iterdir() if not (folder / "keep").exists())
    for folder in unused[: 1 - MOST_KEPT]:
        shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{time.time_ns()}-", dir=shown))
