"""Whole pipelines to time: the named ones of docs/performance.md, and seeded ones."""

import math
import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy.typing as npt
import torch
from geometry import Size, tile_origins

FORMATS = ("rgb", "nv12", "nv21", "i420", "yuyv", "uyvy", "p010")
TYPES = ("uint8", "int8", "float16", "bfloat16", "float32")
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MOST_PIXELS = 70_000_000
FILL = 114
# Each resize, and the filter that a peer would use for it.
POINT_RESIZES = {
    "opencv-nearest": "nearest",
    "torch-nearest-exact": "nearest",
    "opencv-linear": "bilinear",
    "opencv-linear-exact": "bilinear",
    "torch-bilinear": "bilinear",
    "opencv-cubic": "bicubic",
    "torch-bicubic": "bicubic",
}
WIDE_RESIZES = {
    "opencv-area": "area",
    "pillow-bilinear": "bilinear",
    "pillow-bicubic": "bicubic",
    "pillow-lanczos": "lanczos",
    "torchvision-bilinear": "bilinear",
    "torchvision-bicubic": "bicubic",
    "torch-bilinear-antialias": "bilinear",
}


@dataclass
class PipelineJob:
    """`kind` is letterbox, resize, crops, perspective or slice; `method` is a like= or a mode=."""

    kind: str
    size: Size
    output_size: Size
    items: int = 1
    method: str = "opencv-linear"
    format: str = "rgb"
    type: str = "float16"
    is_planar: bool = True
    reverses: bool = True
    uses_imagenet: bool = False
    row_gap: int = 0
    is_deep: bool = False

    def __str__(self) -> str:
        gap = f", rows {self.row_gap} apart" if self.row_gap else ""
        return f"{self.output_shape[0]} from {self.size[0]}x{self.size[1]}{gap}: {self.text()}"

    def text(self) -> str:
        size = "{}x{}".format(*self.output_size)
        fill = FILL * 257 if self.is_deep else FILL
        depth = " bits=8" if self.format == "p010" and not self.is_deep else ""
        stages = [] if self.format == "rgb" else [f"yuv {self.format}{depth}"]
        warp = f"size={size} convention=inverse mode={self.method} fill={fill}"
        stages.append(
            {
                "letterbox": f"letterbox {size} like={self.method} fill={fill}",
                "resize": f"resize {size} like={self.method}",
                "crops": f"warp {warp}",
                "perspective": f"warp {','.join(f'{m:.7g}' for m in self.matrix())} {warp}",
                "slice": f"slice {size} overlap=0.2",
            }[self.kind]
        )
        stages += ["channels reverse"] * self.reverses
        if self.type != "uint8":
            mean, deviation = (",".join(map(str, values)) for values in IMAGENET)
            statistics = f" mean={mean} std={deviation}" if self.uses_imagenet else ""
            stages.append(f"normalize divide={65535 if self.is_deep else 255}{statistics}")
        scale = " scale=0.025" if self.type == "int8" else ""
        return " | ".join(
            [*stages, f"to {self.type} {'nchw' if self.is_planar else 'nhwc'}{scale}"]
        )

    def gains(self) -> tuple[list[float], list[float]]:
        """The scale and the offset that take a byte to each channel of the output."""
        if self.type == "uint8":
            return [1.0] * 3, [0.0] * 3
        means, deviations = IMAGENET if self.uses_imagenet else ((0, 0, 0), (1, 1, 1))
        steps = [deviation * (0.025 if self.type == "int8" else 1) for deviation in deviations]
        return [1 / (255 * s) for s in steps], [-m / s for m, s in zip(means, steps, strict=True)]

    @property
    def frames(self) -> int:
        return 1 if self.kind in ("crops", "slice") else self.items

    @property
    def output_shape(self) -> tuple[int, ...]:
        width, height = self.output_size
        items = len(self.origins()) if self.kind == "slice" else self.items
        return (items, 3, height, width) if self.is_planar else (items, height, width, 3)

    def origins(self) -> list[tuple[int, int]]:
        return tile_origins(self.size, self.output_size, 0.2)

    def box(self) -> tuple[int, int, int, int]:
        """The part of the output that is not padding."""
        width, height = self.output_size
        if self.kind != "letterbox":
            return 0, 0, width, height
        factor = min(width / self.size[0], height / self.size[1])
        across, down = (round(side * factor) for side in self.size)
        left, top = (width - across) // 2, (height - down) // 2
        return left, top, left + across, top + down

    def matrix(self) -> tuple[float, ...]:
        """From output to source."""
        left, top, right, bottom = self.box()
        x, y = self.size[0] / (right - left), self.size[1] / (bottom - top)
        if self.kind == "perspective":
            width, height = self.size
            tilt = (0.08 / right, 0.12 / bottom, 1)
            return (
                x,
                0.1 * width / bottom,
                0.01 * width,
                0.06 * height / right,
                1.05 * y,
                0,
                *tilt,
            )
        shifts = (1e-3, 1e-3) if self.method == "opencv-nearest" else (x / 2, y / 2)
        return (x, 0, shifts[0] - 0.5 - left * x, 0, y, shifts[1] - 0.5 - top * y, 0, 0, 1)

    @cached_property
    def matrices(self) -> npt.NDArray[np.float32]:
        """Turned by up to 30 degrees, at 0.6 to 2 source pixels a step."""
        dice = np.random.default_rng(self.items)
        angle, step = (
            dice.uniform(-1, 1, self.items) * math.pi / 6,
            dice.uniform(0.6, 2, self.items),
        )
        cos, sin = step * np.cos(angle), step * np.sin(angle)
        u, v = (dice.uniform(0.05, 0.95, self.items) * side for side in self.size)
        x, y = (side / 2 for side in self.output_size)
        rows = cos, -sin, u - cos * x + sin * y, sin, cos, v - sin * x - cos * y
        return np.stack(rows, 1).reshape(-1, 2, 3).astype(np.float32)

    def noise(self, device: str = "cuda") -> torch.Tensor:
        """NHWC."""
        width, height = self.size
        channels = {"rgb": 3, "yuyv": 2, "uyvy": 2}.get(self.format, 1)
        rows = height * 3 // 2 if channels == 1 else height
        size = 2 if self.format == "p010" else 1
        shape = (self.frames, rows, (width * channels + self.row_gap) * size)
        noise = torch.randint(0, 256, shape, dtype=torch.uint8, device=device)
        noise = noise.view(torch.uint16) if size == 2 else noise
        return noise[..., : width * channels].unflatten(2, (width, channels))


NAMED_JOBS = {
    "P0": PipelineJob("letterbox", (2560, 1440), (640, 640)),
    "P1": PipelineJob("letterbox", (2560, 1440), (640, 640), 16),
    "P2": PipelineJob("letterbox", (1920, 1080), (640, 640), 16, format="nv12"),
    "P3": PipelineJob("crops", (3840, 2160), (112, 112), 256, "bilinear"),
    "P4": PipelineJob("slice", (3840, 2160), (640, 640)),
    "P5": PipelineJob("resize", (1920, 1080), (224, 224), 32, "pillow-bicubic"),
    "P6": PipelineJob(
        "perspective", (3840, 2160), (3840, 2160), 1, "bilinear", "rgb", "uint8", False, False
    ),
}


def seeded_job(seed: int, number: int) -> PipelineJob:
    dice = random.Random(seed * 100_000 + number)

    def between(least: int, most: int) -> int:
        return round(math.exp(dice.uniform(math.log(least), math.log(most))))

    kind = dice.choice(
        ["letterbox"] * 3 + ["resize"] * 3 + ["crops"] * 2 + ["perspective", "slice"]
    )
    frame_format = dice.choice(FORMATS[1:]) if dice.random() < 0.4 else "rgb"
    width = between(700 if kind == "slice" else 320, 4096)
    size = (width, round(width * dice.uniform(0.5, 1.1)))
    if frame_format != "rgb":
        size = (size[0] // 2 * 2, size[1] // 2 * 2)
    side = {"crops": between(32, 256), "slice": between(160, min(size) // 2)}.get(
        kind, between(96, 1280)
    )
    output = (side, round(side * dice.uniform(0.6, 1.2)))
    # Networks mostly take multiples of 32.
    if dice.random() < 0.6:
        output = (max(output[0] // 32, 1) * 32, max(output[1] // 32, 1) * 32)
    pixels = max(math.prod(output), 1 if kind == "crops" else math.prod(size))
    is_warp = kind in ("crops", "perspective")
    modes = ["nearest", "bilinear", "bilinear", "bicubic"]
    resizes = [*POINT_RESIZES, *WIDE_RESIZES, *["opencv-linear"] * 4]
    output_type = dice.choice(TYPES)
    return PipelineJob(
        kind,
        size,
        output,
        min(between(1, 512), max(MOST_PIXELS // pixels, 1)),
        dice.choice(modes if is_warp else resizes),
        frame_format,
        output_type,
        is_planar=dice.random() < 0.75,
        reverses=dice.random() < 0.5,
        uses_imagenet=dice.random() < 0.5,
        # A hand-written kernel halves I420's pitch for its chroma, where one array does not.
        row_gap=0 if frame_format == "i420" else dice.choice([0, 0, dice.randint(1, 63)]),
        is_deep=frame_format == "p010" and output_type != "uint8" and dice.random() < 0.5,
    )
