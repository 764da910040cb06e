"""Calls Warplens, NPP and the system's OpenCV on PyTorch tensors, through bench_bridge."""

import ctypes
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import torch

KINDS = ("warp", "grid", "slice")
MODES = ("nearest", "bilinear", "bicubic")
GRID_PADDINGS = ("zeros", "border", "reflection")
WARP_PADDINGS = ("zeros", "border", "reflect", "reflect101", "wrap")
TYPES = (torch.uint8, torch.uint16, torch.float32)


Contender = Callable[[], torch.Tensor]


class View(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 4),
        ("strides", ctypes.c_int64 * 4),
    )


class PackedJob(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int64),
        ("source", View),
        ("grid", View),
        ("output", View),
        ("output_to_source", ctypes.c_double * 6),
        ("mode", ctypes.c_int64),
        ("padding", ctypes.c_int64),
        ("align_corners", ctypes.c_int64),
        ("fill", ctypes.c_double),
        ("overlap", ctypes.c_double),
    )


def view_of(tensor: torch.Tensor) -> View:
    return View(tensor.data_ptr(), TYPES.index(tensor.dtype), tuple(tensor.shape), tensor.stride())


@dataclass
class Job:
    """Images are indexed N, C, H, W whatever their strides; a grid is N, H, W, 2."""

    kind: str
    source: torch.Tensor
    output: torch.Tensor
    grid: torch.Tensor | None = None
    output_to_source: tuple[float, ...] = (1, 0, 0, 0, 1, 0)
    mode: str = "bilinear"
    padding: str = "zeros"
    align_corners: bool = False
    fill: float = 0
    overlap: float = 0

    def packed(self) -> PackedJob:
        return PackedJob(
            KINDS.index(self.kind),
            view_of(self.source),
            View() if self.grid is None else view_of(self.grid.permute(0, 3, 1, 2)),
            view_of(self.output),
            self.output_to_source,
            MODES.index(self.mode),
            (GRID_PADDINGS if self.kind == "grid" else WARP_PADDINGS).index(self.padding),
            self.align_corners,
            self.fill,
            self.overlap,
        )

    def bytes_moved(self) -> int:
        return sum(t.nbytes for t in (self.source, self.output, self.grid) if t is not None)


class DiffFigures(ctypes.Structure):
    _fields_ = (
        ("max_error", ctypes.c_double),
        ("mean_error", ctypes.c_double),
        ("rms_error", ctypes.c_double),
        ("histogram", ctypes.c_int64 * 64),
    )


class Bridge:
    def __init__(self, build: Path) -> None:
        self._library = ctypes.CDLL(str(build / "bin" / "libbench_bridge.so"))
        self._library.benchMismatches.restype = ctypes.c_int64

    def call(self, function: str, *arguments: object) -> int:
        """Structures go by address."""
        passed = (ctypes.byref(a) if isinstance(a, ctypes.Structure) else a for a in arguments)
        if (status := getattr(self._library, function)(*passed)) < 0:
            raise RuntimeError(f"{function} returned {status}")
        return int(status)

    def kernel_names(self) -> list[str]:
        self._library.benchKernelName.restype = ctypes.c_char_p
        names = map(self._library.benchKernelName, itertools.count())
        return [name.decode() for name in itertools.takewhile(bool, names)]

    def contender(self, job: Job, function: str, *arguments: object) -> Contender:
        packed = job.packed()

        def run() -> torch.Tensor:
            self.call(function, packed, *arguments)
            return job.output

        return run

    def check(self, job: Job, result: torch.Tensor) -> tuple[int, float]:
        """The pixels of `result` that mismatch the f64 reference, and its mean error."""
        grid = None if job.grid is None else job.grid.cpu()
        on_host = replace(job, source=job.source.cpu(), output=result.cpu(), grid=grid)
        mean = ctypes.c_double()
        packed = on_host.packed()
        mismatches = int(self._library.benchMismatches(ctypes.byref(packed), ctypes.byref(mean)))
        if mismatches < 0:
            raise RuntimeError("the reference refused the job")
        return mismatches, mean.value
