from collections.abc import Sequence
from typing import Any

version: str

def gpu_problem() -> str: ...
def gpu_is_absent() -> bool: ...
def check_backend(backend: str, /) -> None: ...
def grid_sample(
    input: object,
    grid: object,
    out: object,
    mode: str,
    padding: str,
    align_corners: bool,
    backend: str,
    stream: int,
    /,
) -> None: ...
def warp_affine(
    image: object,
    out: object,
    axes: str,
    matrix: Sequence[float],
    convention: str,
    mode: str,
    padding: str,
    fill: Sequence[float],
    arithmetic: str,
    backend: str,
    stream: int,
    /,
) -> None: ...
def plan_tiles(
    width: int, height: int, tile: tuple[int, int] | None, overlap: tuple[float, float], /
) -> tuple[int, int, bytearray]: ...
def slice_image(
    image: object,
    out: object,
    axes: str,
    tile: tuple[int, int] | None,
    overlap: tuple[float, float],
    fill: Sequence[float],
    backend: str,
    stream: int,
    /,
) -> None: ...
def diff(
    a: object,
    b: object,
    out: object,
    axes: str,
    tolerance: float | None,
    backend: str,
    stream: int,
    /,
) -> dict[str, Any]: ...
def diff_on_host(
    a: tuple[object, str], b: tuple[object, str], out: object, tolerance: float | None, /
) -> dict[str, Any]: ...
def evident_axes(shape: tuple[int, ...], /) -> str | None: ...

class Pipeline:
    def __init__(self, text: str, /) -> None: ...
    def text(self) -> str: ...
    def describe(
        self, frames: list[tuple[object, ...]], matrices: int | None, /
    ) -> tuple[tuple[int, ...], str, str]: ...
    def origins(self, frames: list[tuple[object, ...]], /) -> list[tuple[int, int]]: ...
    def map_places(
        self,
        places: object,
        items: object,
        source_size: tuple[int, int],
        to_source: bool,
        clips: bool,
        matrices: tuple[int, int, int, bool, int] | None,
        /,
    ) -> None: ...
    def run(
        self,
        frames: list[tuple[object, ...]],
        matrices: tuple[int, int, int, bool, int] | None,
        out: object,
        out_axes: str,
        holds_bfloat16_bits: bool,
        backend: str,
        stream: int,
        /,
    ) -> None: ...
