"""Real PyTorch and OpenCV results of every type must pass `check`, and must fail when altered.

Usage: check_verdicts.py WARPLENS_CLI PHOTOGRAPH. It is not in CI, as PyTorch is large.
"""

import contextlib
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torch.nn.functional as functional

Array = Any
Case = tuple[str, Array, Array, dict[str, Any]]
MODES = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}
THETAS = {
    "identity": [[1, 0, 0], [0, 1, 0]],
    "halving": [[2, 0, 0], [0, 2, 0]],
    "turn": [[0.8, 0.3, 0.05], [-0.3, 0.8, -0.1]],
}


def sources(photo: Array) -> dict[str, Array]:
    normalised = ((photo / 255 - 0.45) / 0.225).astype(np.float32)
    terrain = photo.astype(np.float32) * 3 + 200
    terrain[100:140, 50:90] = -9999
    return {
        "uint8": photo,
        "uint16": photo.astype(np.uint16) * 257,
        "int16": terrain.astype(np.int16),
        "mask": (photo > 128).astype(np.uint8),
        "normalised": normalised,
        "float16": normalised.astype(np.float16),
        "terrain": terrain,
        "float64": photo / 255,
    }


def as_batch(image: Array) -> torch.Tensor:
    precision = np.float64 if image.dtype == np.float64 else np.float32
    return torch.from_numpy(image.astype(precision)).permute(2, 0, 1)[None]


def as_stored(batch: torch.Tensor, like: Array) -> Array:
    values = batch[0].permute(1, 2, 0).numpy()
    if like.dtype.kind != "f":
        values = np.rint(values).clip(np.iinfo(like.dtype).min, np.iinfo(like.dtype).max)
    return values.astype(like.dtype)


def cases(photo: Array) -> Iterator[Case]:
    for (kind, source), mode in itertools.product(sources(photo).items(), MODES):
        batch = as_batch(source)
        for name, theta in THETAS.items():
            grid = functional.affine_grid(batch.new_tensor([theta]), list(batch.shape), False)
            theirs = as_stored(functional.grid_sample(batch, grid, mode, "border", False), source)
            warp = {"matrix": theta, "convention": "theta", "mode": mode, "padding": "border"}
            yield f"PyTorch {name} {mode} {kind}", source, theirs, {"warp": warp}
            np.save("grid.npy", grid.numpy())
            recipe = {"base": "file", "file": {"path": "grid.npy"}}
            sample = {"recipe": recipe, "mode": mode, "padding": "border"}
            settings = {"operation": "grid", "grid": sample}
            yield f"PyTorch grid {name} {mode} {kind}", source, theirs, settings
        resized = as_stored(functional.interpolate(batch, (173, 301), mode=mode), source)
        like = {"like": f"torch-{mode}", "size": [301, 173]}
        yield f"PyTorch resize {mode} {kind}", source, resized, {"warp": like}
        if source.dtype in (np.uint8, np.uint16, np.float32):
            matrix = cv2.getRotationMatrix2D((200, 150), 17, 0.9)
            theirs = cv2.warpAffine(source, matrix, source.shape[1::-1], flags=MODES[mode])
            warp = {"matrix": matrix.tolist(), "mode": mode}
            yield f"OpenCV {mode} {kind}", source, theirs, {"warp": warp}


def verdict(program: Path, theirs: Array) -> dict[str, Any]:
    np.save("theirs.npy", theirs)
    done = subprocess.run([program, "check", "s.warplens", "--json"], capture_output=True)
    found: dict[str, Any] = json.loads(done.stdout)
    return found


def main(program: Path, photo: Array) -> int:
    wrong = count = 0
    for name, source, theirs, settings in cases(photo):
        np.save("source.npy", source)
        files = {"source": {"path": "source.npy"}, "sides": [{}, {"file": {"path": "theirs.npy"}}]}
        session = {"format": "warplens-session", "version": 1, **files, **settings}
        Path("s.warplens").write_text(json.dumps(session))
        altered = theirs + theirs.dtype.type(0.01 if theirs.dtype.kind == "f" else 1)
        right = verdict(program, theirs)
        count += 1
        if not right["passed"] or verdict(program, altered)["passed"]:
            wrong += 1
            print(name, "passes when altered" if right["passed"] else f"fails: {right}")
    print(f"{count - wrong} passed, {wrong} failed")
    return 1 if wrong else 0


if __name__ == "__main__":
    cli, image = Path(sys.argv[1]).resolve(), cv2.imread(sys.argv[2])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(main(cli, image))
