"""Outputs of real OpenCV, PyTorch and Pillow, each with the truth about how it was made."""

import importlib.util
import io
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np
import numpy.typing as npt
from PIL import Image

Array = npt.NDArray[Any]
Size = tuple[int, int]

HAS_TORCH = importlib.util.find_spec("torch") is not None
IS_OPENCV_4 = cv2.__version__.startswith("4.")
CV_MODES = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}
CV_PADDINGS = {
    "constant": cv2.BORDER_CONSTANT,
    "border": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}
NORMALISATIONS = [
    ([1.0], [0.0]),
    ([1 / 255], [0.0]),
    ([2 / 255], [-1.0]),
    ([1 / 58.395, 1 / 57.12, 1 / 57.375], [-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225]),
    ([0.011, 0.02, 0.017], [-1.3, 0.4, -2.0]),
]


@dataclass(frozen=True)
class Truth:
    kind: str
    matrix: Array  # output -> source
    mode: str
    padding: str | None = None  # None where the library has no such setting
    arithmetic: str | None = None
    rounding: str = "round"
    cause: str | None = None
    fill: tuple[int, ...] | None = None


@dataclass
class Case:
    truth: Truth
    source: Array
    meant: Array  # output -> source
    # The same step with other settings, to see whether they would have given other pixels.
    remake: Callable[[Truth], Array]
    pixels: Array = field(init=False)
    defect: list[int] | None = None

    def __post_init__(self) -> None:
        self.pixels = self.remake(self.truth)


def square(matrix: Array) -> Array:
    return np.vstack([matrix[:2], [0, 0, 1]])


def shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def to_unit(size: Size, aligned: bool) -> Array:
    x, y = (2 / (side - aligned) for side in size)
    return np.diag([x, y, 1]) @ shift((1 - size[0]) / 2, (1 - size[1]) / 2)


def size_of(image: Array) -> Size:
    return image.shape[1], image.shape[0]


def flip_matrix(size: Size, axis: int) -> Array:
    """The axis is NumPy's: 0 flips top to bottom."""
    if axis == 0:
        return shift(0, size[1] - 1) @ np.diag([1, -1, 1])
    return shift(size[0] - 1, 0) @ np.diag([-1, 1, 1])


def resize_matrix(source: Size, size: Size, anchoring: str = "centres") -> Array:
    if anchoring == "origin":
        return shift(-0.5, -0.5) @ np.diag([source[0] / size[0], source[1] / size[1], 1])
    aligned = anchoring == "corners"
    return np.asarray(np.linalg.inv(to_unit(source, aligned)) @ to_unit(size, aligned))


def as_tensor(image: Array) -> Any:
    import torch

    return torch.from_numpy(image.astype(np.float32)).permute(2, 0, 1)[None]


def opencv_warp(source: Array, size: Size, truth: Truth) -> Array:
    warped = cv2.warpAffine(
        source if truth.rounding == "round" else source.astype(np.float32),
        np.linalg.inv(truth.matrix)[:2],
        size,
        flags=CV_MODES[truth.mode],
        borderMode=CV_PADDINGS[truth.padding or "border"],
        borderValue=truth.fill or (0, 0, 0),
    )
    return np.asarray(
        warped.clip(0, 255).astype(np.uint8) if truth.rounding == "truncate" else warped
    )


def torch_warp(source: Array, size: Size, truth: Truth) -> Array:
    import torch
    from torch.nn import functional

    if truth.padding == "wrap" or any(truth.fill or ()):  # PyTorch has neither
        return opencv_warp(source, size, truth)
    aligned = truth.padding == "reflect101"
    theta = to_unit(size_of(source), aligned) @ truth.matrix @ np.linalg.inv(to_unit(size, aligned))
    grid = functional.affine_grid(
        torch.tensor(theta[None, :2]).float(), [1, 3, size[1], size[0]], aligned
    )
    padding = {"constant": "zeros", "border": "border"}.get(truth.padding or "", "reflection")
    result = functional.grid_sample(as_tensor(source), grid, truth.mode, padding, aligned)
    if truth.rounding != "none":
        result = (result.round() if truth.rounding == "round" else result).clamp(0, 255).byte()
    return np.asarray(result[0].permute(1, 2, 0).numpy())


class Maker:
    def __init__(self, random: np.random.Generator, photo: Array) -> None:
        self.random = random
        width, height = (int(random.integers(200, side + 1)) for side in size_of(photo))
        left, top = (
            int(random.integers(0, room + 1))
            for room in (photo.shape[1] - width, photo.shape[0] - height)
        )
        self.source = np.ascontiguousarray(photo[top : top + height, left : left + width])
        self.size: Size = (int(random.integers(80, 321)), int(random.integers(80, 321)))

    def one_of(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def turned(self) -> Array:
        source = size_of(self.source)
        fit = np.sqrt(source[0] * source[1] / (self.size[0] * self.size[1]))
        scale = fit * self.random.uniform(0.55, 1.15)
        matrix = square(cv2.getRotationMatrix2D((0, 0), self.random.uniform(-180, 180), scale))
        if self.random.random() < 0.25:
            stretch = self.one_of(1, 1, -1) * self.random.uniform(0.85, 1.2)
            matrix = matrix @ np.array(
                [[stretch, self.random.uniform(-0.15, 0.15), 0], [0, 1, 0], [0, 0, 1]]
            )
        x, y = np.array(source) * self.random.uniform(0.42, 0.58, 2)
        return np.asarray(shift(x, y) @ matrix @ shift(-self.size[0] / 2, -self.size[1] / 2))

    def warp(self, kind: str, meant: Array, applied: Array, **fixed: Any) -> Case:
        by_torch = HAS_TORCH and "fill" not in fixed and self.one_of(False, True)
        grey = self.one_of(0, 114, 128, int(self.random.integers(1, 256)))
        truth = Truth(
            kind,
            applied,
            self.one_of("nearest", "bilinear", "bilinear", "bicubic"),
            self.one_of(*list(CV_PADDINGS)[: 4 if by_torch else 5]),
            "opencv4" if IS_OPENCV_4 and not by_torch else "float",
            self.one_of("none", "none", "round")
            if by_torch
            else self.one_of("round", "round", "none"),
            fill=(0, 0, 0) if by_torch else (grey,) * 3,
        )
        make = torch_warp if by_torch else opencv_warp
        return Case(
            replace(truth, **fixed), self.source, meant, lambda t: make(self.source, self.size, t)
        )

    def plain(self) -> Case:
        matrix = self.turned()
        return self.warp("warp", matrix, matrix)

    def mistaken(self) -> Case:
        meant = self.turned()
        source = size_of(self.source)
        cause = self.one_of(
            "half-pixel",
            "align-corners",
            "inverted-matrix",
            "swapped-axes",
            "flipped",
            "truncation",
            "fill-one-channel",
        )
        fixed: dict[str, Any] = {}
        applied = meant
        if cause == "half-pixel":
            before, after = self.one_of((0.5, -0.5), (0, -0.5), (0, 0.5))
            applied = shift(after, after) @ meant @ shift(before, before)
        elif cause == "align-corners":
            made = self.one_of(False, True)
            theta = to_unit(source, made) @ meant @ np.linalg.inv(to_unit(self.size, made))
            applied = (
                np.linalg.inv(to_unit(source, not made)) @ theta @ to_unit(self.size, not made)
            )
        elif cause == "inverted-matrix":
            meant = np.linalg.inv(applied)
        elif cause == "swapped-axes":
            meant = applied[[1, 0, 2]][:, [1, 0, 2]]
        elif cause == "flipped":
            axis = self.one_of(0, 1)
            applied = self.one_of(
                meant @ flip_matrix(self.size, axis), flip_matrix(source, axis) @ meant
            )
        elif cause == "truncation":
            fixed = {"mode": "bilinear", "rounding": "truncate"}
        else:
            meant = applied = shift(-0.3 * source[0], 0) @ meant
            fixed = {"padding": "constant", "fill": (114, 0, 0)}
        return self.warp(cause, meant, applied, cause=cause, **fixed)

    def resizer(self, image: Array, size: Size) -> tuple[Array, str, str, str]:
        """The pixels, the mode, the anchoring and the rounding."""
        library = self.one_of("opencv", "pillow", *["torch"] * HAS_TORCH)
        if library == "opencv":
            mode, flag = self.one_of(*CV_MODES.items(), ("area", cv2.INTER_AREA))
            anchoring = "origin" if mode == "nearest" else "centres"
            return cv2.resize(image, size, interpolation=flag), mode, anchoring, "round"
        if library == "pillow":
            name = self.one_of("NEAREST", "BILINEAR", "BICUBIC", "LANCZOS")
            resized = np.asarray(Image.fromarray(image).resize(size, Image.Resampling[name]))
            return resized, "nearest" if name == "NEAREST" else "antialias", "centres", "round"
        from torch.nn import functional

        name = self.one_of("nearest", "nearest-exact", "bilinear", "bicubic", "area")
        option = self.one_of(None, "align_corners", "antialias") if name.startswith("bi") else None
        tensor = functional.interpolate(
            as_tensor(image), size[::-1], mode=name, **({option: True} if option else {})
        )
        mode = "antialias" if option == "antialias" else name.removesuffix("-exact")
        anchoring = (
            "origin" if name == "nearest" else "corners" if option == "align_corners" else "centres"
        )
        return tensor[0].permute(1, 2, 0).numpy(), mode, anchoring, "none"

    def resized(self) -> Case:
        (width, height), source = self.size, size_of(self.source)
        kind = self.one_of("resize", "resize", "letterbox", "resize-crop", "crop-resize")
        image, size, before, after = self.source, self.size, np.eye(3), np.eye(3)
        ratios = (width / source[0], height / source[1])
        if kind == "crop-resize":
            x, y, right, bottom = (int(margin) for margin in self.random.integers(0, 50, 4))
            image, before = (
                np.ascontiguousarray(image[y : source[1] - bottom, x : source[0] - right]),
                shift(x, y),
            )
        elif kind != "resize":
            scale = min(ratios) if kind == "letterbox" else max(ratios) * 256 / 224
            size = (round(source[0] * scale), round(source[1] * scale))
        flip, axis = self.one_of("before", "after", "after", *["never"] * 7), self.one_of(0, 1, 1)
        if flip == "before":
            before = before @ flip_matrix(size_of(image), axis)
            image = np.flip(image, axis).copy()
        pixels, mode, anchoring, rounding = self.resizer(image, size)
        left, top = (width - size[0]) // 2, (height - size[1]) // 2
        fill = None
        if kind == "letterbox" and size != self.size:
            fill = (self.one_of(0, 114, 128),) * 3
            margins = (top, height - size[1] - top, left, width - size[0] - left)
            pixels = cv2.copyMakeBorder(
                np.ascontiguousarray(pixels), *margins, cv2.BORDER_CONSTANT, value=fill
            )
        elif kind == "resize-crop":
            pixels = pixels[-top : height - top, -left : width - left]
        after = shift(-left, -top)
        if flip == "after":
            after = after @ flip_matrix(self.size, axis)
            pixels = np.flip(pixels, axis).copy()
        matrix = before @ resize_matrix(size_of(image), size, anchoring) @ after
        truth = Truth(kind, matrix, mode, "hard" if fill else None, None, rounding, fill=fill)
        return Case(truth, self.source, matrix, lambda _: pixels)

    def letterboxed_in_one_pass(self) -> Case:
        source = size_of(self.source)
        shrink = max(source[0] / self.size[0], source[1] / self.size[1])
        centre = shift((source[0] - 1) / 2, (source[1] - 1) / 2)
        matrix = (
            centre
            @ np.diag([shrink, shrink, 1])
            @ shift((1 - self.size[0]) / 2, (1 - self.size[1]) / 2)
        )
        return self.warp("letterbox-affine", matrix, matrix, mode="bilinear", padding="constant")

    def damaged(self) -> Case:
        matrix = self.turned()
        case = self.warp("defect", matrix, matrix)
        x, y = (int(side * self.random.uniform(0.35, 0.55)) for side in self.size)
        case.defect = self.one_of([x, y, x + 16, y + 8], [x, 0, x + 1, self.size[1]])
        case.pixels = case.pixels.copy()
        case.pixels[case.defect[1] : case.defect[3], case.defect[0] : case.defect[2]] = (
            255,
            0,
            201,
        )
        return case

    def foreign(self) -> Case:
        kind = self.one_of("gamma", "jpeg", "blur")
        case = self.one_of(self.plain, self.resized)()
        pixels = np.ascontiguousarray(case.pixels.clip(0, 255))
        if kind == "gamma":
            curved = 255 * (pixels / 255) ** self.one_of(0.45, 0.8, 0.95, 1.05, 1.2, 2.2)
            pixels = (
                curved.round().astype(np.uint8)
                if pixels.dtype == np.uint8
                else curved.astype(np.float32)
            )
        elif kind == "jpeg":
            file = io.BytesIO()
            Image.fromarray(pixels.round().astype(np.uint8)).save(
                file, "JPEG", quality=self.one_of(75, 90, 95, 100)
            )
            pixels = np.asarray(Image.open(file))
        else:
            pixels = cv2.GaussianBlur(pixels, (5, 5), self.random.uniform(0.4, 1.5))
        return Case(
            replace(case.truth, kind=f"foreign {kind}"), self.source, case.meant, lambda _: pixels
        )


def make_case(random: np.random.Generator, photo: Array, number: int) -> Case:
    """Of each twenty: six plain warps, four mistakes, six resizes and two from outside."""
    maker = Maker(random, photo)
    kinds = [maker.plain] * 6 + [maker.mistaken] * 4 + [maker.resized] * 6
    kinds += [maker.letterboxed_in_one_pass, maker.damaged, maker.foreign, maker.foreign]
    return kinds[number % len(kinds)]()
