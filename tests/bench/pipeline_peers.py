"""Each peer's way through a pipeline. What a caller could do once beforehand is not timed.

A library that lacks a step, such as a YUV format or the last cast, gets the plain kernel for it.
"""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import torch
import torch.nn.functional as F
from gpu_peers import Peers
from pipeline_jobs import FILL, FORMATS, POINT_RESIZES, TYPES, WIDE_RESIZES, PipelineJob

try:
    import cvcuda
except ImportError:
    cvcuda = None

TAPS = {"copy": 0, "nearest": 1, "bilinear": 2, "bicubic": 4}
PLAIN_JOB = np.dtype(
    [
        ("pointers", "u8", 4),
        ("item_bytes", "i8"),
        ("sizes", "i4", 9),
        ("floats", "f4", 16),
        ("reverses", "i4"),
    ],
    align=True,
)

Step = Callable[[], object]


@functools.cache
def compiled_plain_kernel(*definitions: str) -> Any:
    text = Path(__file__).with_name("plain_kernel.cu").read_text()
    kernel = cupy.RawKernel(text, "plain", ("-std=c++17", *definitions))
    kernel.compile()
    return kernel


def filter_of(job: PipelineJob) -> str:
    if job.kind == "slice":
        return "copy"
    return (POINT_RESIZES | WIDE_RESIZES).get(job.method, job.method)


def antialiases(job: PipelineJob) -> bool:
    return job.kind != "slice" and job.method in WIDE_RESIZES


def plain_step(job: PipelineJob, mode: str, source: torch.Tensor, output: torch.Tensor) -> Step:
    definitions = {
        "FORMAT": FORMATS.index(job.format),
        "TAPS": TAPS[mode],
        "MATRICES": {"crops": 1, "perspective": 2}.get(job.kind, 0),
        "CLAMPS": int(job.kind in ("letterbox", "resize")),
        "TYPE": TYPES.index(job.type),
        "PLANAR": int(job.is_planar),
    }
    kernel = compiled_plain_kernel(*(f"-D{name}={value}" for name, value in definitions.items()))
    matrices = torch.from_numpy(job.matrices).cuda() if job.kind == "crops" else None
    origins = torch.tensor(job.origins(), dtype=torch.int32).cuda() if job.kind == "slice" else None
    tensors = source, output, matrices, origins
    scale, offset = job.gains()
    packed = np.zeros((), PLAIN_JOB)
    packed["pointers"] = [0 if tensor is None else tensor.data_ptr() for tensor in tensors]
    packed["item_bytes"] = source.stride(0) * source.element_size() * (len(source) > 1)
    pitch = source.stride(1) * source.element_size()
    packed["sizes"] = [pitch, *job.size, *job.output_size, *job.box()]
    packed["floats"] = [*job.matrix(), *scale, *offset, FILL]
    packed["reverses"] = job.reverses
    blocks = (-(-job.output_size[0] // 32), -(-job.output_size[1] // 8), len(output))
    return lambda _kept=tensors: kernel(blocks, (32, 8), (packed,))  # type: ignore[misc]


def in_turn(steps: list[Step], output: torch.Tensor) -> Callable[[], torch.Tensor]:
    def run() -> torch.Tensor:
        for step in steps:
            step()
        return output

    run()
    return run


def decoded(job: PipelineJob, source: torch.Tensor) -> tuple[list[Step], torch.Tensor]:
    if job.format == "rgb":
        return [], source
    decoding = PipelineJob("resize", job.size, job.size, job.frames, format=job.format)
    decoding = replace(decoding, type="uint8", is_planar=False, reverses=False)
    rgb = source.new_empty(decoding.output_shape, dtype=torch.uint8)
    return [plain_step(decoding, "copy", source, rgb)], rgb


def cvcuda_ways(job: PipelineJob, source: torch.Tensor, output: torch.Tensor) -> Peers:
    stream = cvcuda.as_stream(torch.cuda.current_stream())
    mode = getattr(cvcuda.Interp, filter_of(job).removeprefix("bi").upper())
    before, rgb = decoded(job, source)
    is_final = job.type == "uint8" and not job.is_planar and not job.reverses
    left, top, right, bottom = job.box()
    full, inner = job.output_shape[0], (bottom - top, right - left)

    def wrap(tensor: torch.Tensor, layout: str = "NHWC") -> Any:
        return cvcuda.as_tensor(tensor, layout)

    def converting(image: Any, size: tuple[int, int], how: Any) -> Step:
        """Its resize, crop, cast and reformat in one. It has one scale for all channels."""
        (scale, *_), (offset, *_) = job.gains()
        order = cvcuda.ChannelManip.REVERSE if job.reverses else cvcuda.ChannelManip.NO_OP
        options = {"manip": order, "scale": scale, "offset": offset, "stream": stream}
        target = wrap(output, "NCHW" if job.is_planar else "NHWC")
        convert = cvcuda.resize_crop_convert_reformat_into
        return lambda: convert(target, image, size, how, (0, 0), **options)

    def warping(target: torch.Tensor) -> Step:
        flags = int(mode) | int(cvcuda.Interp.WARP_INVERSE_MAP)
        border = cvcuda.Border.REPLICATE if job.kind == "resize" else cvcuda.Border.CONSTANT
        options = {"border_mode": border, "border_value": [FILL] * 4, "stream": stream}
        matrix: Any = np.reshape(job.matrix(), (3, 3)).astype(np.float32)
        images = [wrap(target), wrap(rgb)]
        if job.kind == "perspective":
            return lambda: cvcuda.warp_perspective_into(*images, matrix, flags, **options)
        matrix = matrix[:2]
        if job.kind == "crops":
            matrix = wrap(torch.from_numpy(job.matrices.reshape(-1, 6)).cuda(), "NC")
            images = [cvcuda.as_images(list(target)), cvcuda.as_images([rgb[0]] * job.items)]
        return lambda: cvcuda.warp_affine_into(*images, matrix, flags, **options)

    def resizing(name: str, target: torch.Tensor) -> Step:
        images = wrap(target), wrap(rgb)
        if name == "hq_resize":
            options = {"antialias": antialiases(job), "interpolation": mode, "stream": stream}
            return lambda: cvcuda.hq_resize_into(*images, **options)
        if name == "pillowresize":
            return lambda: cvcuda.pillowresize_into(
                *images, cvcuda.Format.RGB8, mode, stream=stream
            )
        return lambda: cvcuda.resize_into(*images, mode, stream=stream)

    def steps_of(name: str, ends_with_its_own: bool) -> list[Step]:
        if name == "fused":
            return [converting(wrap(rgb), job.output_size, mode)]
        size = job.output_size[::-1] if name == "warp" else inner
        fills_output = size == job.output_size[::-1]
        if is_final and fills_output:
            return [warping(output) if name == "warp" else resizing(name, output)]
        between = rgb.new_empty(full, *size, 3)
        first = warping(between) if name == "warp" else resizing(name, between)
        if ends_with_its_own and fills_output:
            return [first, converting(wrap(between), job.output_size, cvcuda.Interp.NEAREST)]
        ending = replace(job, format="rgb", items=full)
        if fills_output:
            ending = replace(ending, kind="resize")
        return [first, plain_step(ending, "copy", between, output)]

    names = ["resize"] if job.method == "opencv-area" else ["hq_resize", "pillowresize"]
    if not antialiases(job):
        is_resize = job.kind in ("letterbox", "resize")
        names = ["warp", *["resize"] * is_resize, *["fused"] * (job.kind == "resize")]
    ways: Peers = {}
    for name in names:
        for its_own in (False,) if job.uses_imagenet else (True, False):
            # It has no list of what it supports, but refuses the rest.
            with contextlib.suppress(RuntimeError, ValueError, TypeError, BufferError):
                label = f"CV-CUDA {name}" + ("" if its_own else " + plain")
                ways[label] = in_turn([*before, *steps_of(name, its_own)], output)
    return ways


def torch_way(job: PipelineJob, source: torch.Tensor, compiles: bool) -> Callable[[], torch.Tensor]:
    before, rgb = decoded(job, source)
    scale, offset = (torch.tensor(values).cuda().view(3, 1, 1) for values in job.gains())
    left, top, right, bottom = job.box()
    width, height = job.output_size
    origins = job.origins() if job.kind == "slice" else []

    def run(frames: torch.Tensor) -> torch.Tensor:
        image = frames.permute(0, 3, 1, 2)
        if origins:
            image = torch.stack([image[0, :, y : y + height, x : x + width] for x, y in origins])
        else:
            mode, size = filter_of(job), (bottom - top, right - left)
            blends = {"antialias": antialiases(job)} if mode in ("bilinear", "bicubic") else {}
            image = F.interpolate(image.float(), size, mode=mode, **blends)
            if job.kind == "letterbox":
                image = F.pad(image, (left, width - right, top, height - bottom), value=FILL)
        image = (image.flip(1) if job.reverses else image) * scale + offset
        image = image if job.is_planar else image.permute(0, 2, 3, 1)
        return image.to(getattr(torch, job.type), memory_format=torch.contiguous_format)

    work = torch.compile(run, dynamic=False) if compiles else run

    def whole() -> torch.Tensor:
        for step in before:
            step()
        return work(rgb)

    return whole


def peers_for(
    job: PipelineJob, source: torch.Tensor, output: torch.Tensor, compiles: bool
) -> Peers:
    peers: Peers = {}
    if not antialiases(job):
        peers["plain"] = in_turn([plain_step(job, filter_of(job), source, output)], output)
    if cvcuda is not None and job.kind != "slice":
        peers |= cvcuda_ways(job, source, output)
    if job.kind in ("letterbox", "resize", "slice") and filter_of(job) != "lanczos":
        peers["PyTorch"] = torch_way(job, source, compiles=False)
        if compiles and not antialiases(job):
            peers["torch.compile"] = torch_way(job, source, compiles=True)
    return peers
