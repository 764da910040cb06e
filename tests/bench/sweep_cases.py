"""Seeded cases that cover every type, mode, padding and layout, at all sizes."""

import random
from dataclasses import dataclass

import torch
from bridge import GRID_PADDINGS, MODES, TYPES, WARP_PADDINGS, Job
from geometry import Size, grid_of, tile_origins, turn_about_centre

SHORTEST, LONGEST = 64, 8192
MOST_FEATURE_VALUES = 1 << 26


@dataclass
class Case:
    kind: str
    dtype: torch.dtype
    batch: int
    channels: int
    interleaved: bool
    # Values skipped before the first row and after each; 0 for a packed, aligned tensor.
    gap: int
    source: Size
    output: Size
    mode: str
    padding: str
    aligned: bool
    degrees: float
    scale: float
    overlap: float

    def __str__(self) -> str:
        sizes = "{}x{} to {}x{}".format(*self.source, *self.output)
        layout = ("NHWC" if self.interleaved else "NCHW") + ("+gaps" if self.gap else "")
        work = f"{self.mode} {self.padding} {self.degrees:.0f}deg x{self.scale:.2f}"
        if self.kind == "slice":
            work = f"overlap {self.overlap}"
        dtype = str(self.dtype).removeprefix("torch.")
        return f"{self.kind} {dtype} {self.batch}x{self.channels} {layout} {sizes} {work}"

    def noise(self, batch: int, size: Size) -> torch.Tensor:
        width, height = size
        if self.interleaved:
            row = width * self.channels + self.gap
            strides = (row * height, 1, row, self.channels)
        else:
            row = width + self.gap
            strides = (row * height * self.channels, row * height, row, 1)
        count = self.gap + batch * strides[0]
        if self.dtype.is_floating_point:
            values = torch.rand(count, device="cuda")
        else:
            shape = (count * self.dtype.itemsize,)
            values = torch.randint(0, 256, shape, dtype=torch.uint8, device="cuda").view(self.dtype)
        return values.as_strided((batch, self.channels, height, width), strides, self.gap)

    def job(self) -> Job:
        source = self.noise(self.batch, self.source)
        if self.kind == "slice":
            tiles = len(tile_origins(self.source, self.output, self.overlap))
            return Job("slice", source, self.noise(tiles, self.output), overlap=self.overlap)
        matrix = turn_about_centre(self.degrees, self.scale, self.source, self.output)
        grid = None
        if self.kind == "grid":
            grid = grid_of(matrix, 4, self.source, self.output, self.aligned)
            grid = grid.expand(self.batch, -1, -1, -1).contiguous()
        output = self.noise(self.batch, self.output)
        return Job(self.kind, source, output, grid, matrix, self.mode, self.padding, self.aligned)


def case_of(seed: int, number: int) -> Case:
    dice = random.Random(f"{seed} {number}")

    def between(low: float, high: float) -> float:
        """Every doubling is as likely."""
        return float(low * (high / low) ** dice.random())

    def bounded(side: float) -> int:
        return min(max(round(side), SHORTEST), LONGEST)

    kind = dice.choices(("warp", "grid", "slice"), (5, 4, 1))[0]
    features = kind != "slice" and dice.random() < 0.15
    channels = dice.choice((16, 19, 64, 128, 256) if features else (1, 3, 4))
    batch = dice.choice((1, 2, 8)) if features else 1
    longest = (MOST_FEATURE_VALUES / batch / channels) ** 0.5 if features else LONGEST
    # Both extreme sizes come up often.
    side = dice.choices((SHORTEST, longest, between(SHORTEST, longest)), (1, 2, 12))[0]
    output = (bounded(side), bounded(side * dice.choice((1, 1, 0.75, 0.5625))))
    if dice.random() < 0.4:
        output = (bounded(output[0] // 32 * 32), bounded(output[1] // 32 * 32))

    scale = between(0.25, 4)
    source = output
    if kind == "slice":
        tile = bounded(min(output) * between(0.12, 1))
        output = (tile, tile)
    elif not features and dice.random() < 0.5:
        source = (bounded(output[0] / scale), bounded(output[1] / scale))
    return Case(
        kind,
        torch.float32 if features else dice.choice(TYPES),
        batch,
        channels,
        channels == 1 or dice.random() < (0.4 if features else 0.6),
        dice.choice((0, 0, 0, 1, 3)),
        source,
        output,
        dice.choice(MODES),
        dice.choice(GRID_PADDINGS if kind == "grid" else (*WARP_PADDINGS, "zeros")),
        dice.random() < 0.5,
        dice.choices((0, 90, 180, dice.uniform(0, 180)), (2, 1, 1, 10))[0],
        scale,
        dice.choice((0.1, 0.2, 0.25)),
    )
