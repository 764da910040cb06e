"""Sets up each peer that can do a job. Work that a caller could do once beforehand is not timed."""

import contextlib

import numpy as np
import torch
from bridge import GRID_PADDINGS, Bridge, Contender, Job
from geometry import grid_of, size_of, tile_origins

try:
    import cvcuda
except ImportError:
    cvcuda = None

CVCUDA_VERSION = cvcuda.__version__ if cvcuda else "is not installed, and is left out"

Peers = dict[str, Contender]

TORCH_MODES = ("bilinear", "nearest", "bicubic")
# A warp's padding as grid_sample's padding and align_corners.
AS_GRID_PADDING = {
    "zeros": ("zeros", True),
    "border": ("border", True),
    "reflect": ("reflection", False),
    "reflect101": ("reflection", True),
}


def is_interleaved(image: torch.Tensor) -> bool:
    return bool(image.stride(3) == image.shape[1])


def suits_image_library(job: Job) -> bool:
    """NPP and CV-CUDA take up to four channels, and four must be aligned to a whole pixel."""
    channels = job.source.shape[1]
    if channels == 4 and is_interleaved(job.source):
        return all(
            (image.storage_offset() | image.stride(2) | image.stride(0)) % 4 == 0
            for image in (job.source, job.output)
        )
    return bool(channels <= 4)


def torch_peers(job: Job, grid: torch.Tensor, padding: str, aligned: bool, compiles: bool) -> Peers:
    grid = grid.expand(len(job.source), -1, -1, -1).contiguous()
    options = TORCH_MODES.index(job.mode), GRID_PADDINGS.index(padding), aligned

    # Below F.grid_sample, which would hand the work to cuDNN even when compiled.
    def sample(image: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
        if image.is_floating_point():
            return torch.grid_sampler_2d(image, points, *options)
        result = torch.grid_sampler_2d(image.float(), points, *options)
        if job.mode == "bicubic":
            result.clamp_(0, torch.iinfo(image.dtype).max)
        return (result if job.mode == "nearest" else result.round_()).to(image.dtype)

    peers: Peers = {"PyTorch": lambda: sample(job.source, grid)}
    if compiles:
        compiled = torch.compile(sample, dynamic=False)
        peers["torch.compile"] = lambda: compiled(job.source, grid)
    if job.source.is_floating_point() and options == (0, 0, True):
        peers["cuDNN"] = lambda: torch.cudnn_grid_sampler(job.source, grid)
    return peers


def cvcuda_peers(job: Job) -> Peers:
    if cvcuda is None or not suits_image_library(job):
        return {}
    stream = cvcuda.as_stream(torch.cuda.current_stream())
    mode = getattr(cvcuda.Interp, job.mode.removeprefix("bi").upper())
    padding = job.padding
    if padding == "reflection":
        padding = "reflect101" if job.align_corners else "reflect"
    names = {"zeros": "CONSTANT", "border": "REPLICATE"}
    border = getattr(cvcuda.Border, names.get(padding, padding.upper()))
    fill = np.full(4, job.fill, np.float32)

    def wrap(image: torch.Tensor) -> object:
        if is_interleaved(image):
            n, c, h, w = image.shape
            strides = (image.stride(0), image.stride(2), c, 1)
            return cvcuda.as_tensor(image.as_strided((n, h, w, c), strides), "NHWC")
        return cvcuda.as_tensor(image, "NCHW")

    def run() -> torch.Tensor:
        if job.grid is None:
            flags = int(mode) | int(cvcuda.Interp.WARP_INVERSE_MAP)
            cvcuda.warp_affine_into(
                output, source, matrix, flags, border_mode=border, border_value=fill, stream=stream
            )
        else:
            nearest, absolute = cvcuda.Interp.NEAREST, cvcuda.Remap.ABSOLUTE
            cvcuda.remap_into(
                output, source, points, mode, nearest, absolute, True, border, fill, stream=stream
            )
        return job.output

    # It has no list of what it supports, but refuses the rest.
    with contextlib.suppress(RuntimeError, ValueError):
        source, output = wrap(job.source), wrap(job.output)
        matrix = np.array(job.output_to_source, np.float32).reshape(2, 3)
        if job.grid is not None:
            sides = torch.tensor(size_of(job.source), device="cuda")
            pixels = (job.grid * (sides - int(job.align_corners)) + (sides - 1)) / 2
            points = cvcuda.as_tensor(pixels.contiguous(), "NHWC")
        run()
        return {"CV-CUDA": run}
    return {}


def slice_peers(bridge: Bridge, job: Job) -> Peers:
    width, height = size_of(job.output)
    origins = tile_origins(size_of(job.source), (width, height), job.overlap)
    crops = [job.source[0, :, y : y + height, x : x + width] for x, y in origins]
    order, back = ((1, 2, 0), (0, 3, 1, 2)) if is_interleaved(job.source) else ((0, 1, 2), range(4))
    crops = [crop.permute(*order) for crop in crops]
    return {
        "torch.stack": lambda: torch.stack(crops).permute(*back),
        "NPP": bridge.contender(job, "benchNppSlice"),
    }


def peers_for(bridge: Bridge, job: Job, compiles: bool, npp_fills: bool) -> Peers:
    if job.kind == "slice":
        return slice_peers(bridge, job)
    peers = cvcuda_peers(job)
    if job.grid is not None:
        return peers | torch_peers(job, job.grid, job.padding, job.align_corners, compiles)
    if job.padding == "zeros" and suits_image_library(job):
        peers["NPP"] = bridge.contender(job, "benchNppWarp", npp_fills)
    if job.padding in AS_GRID_PADDING and job.fill == 0:
        padding, aligned = AS_GRID_PADDING[job.padding]
        grid = grid_of(job.output_to_source, 0, size_of(job.source), size_of(job.output), aligned)
        peers |= torch_peers(job, grid, padding, aligned, compiles)
    return peers
