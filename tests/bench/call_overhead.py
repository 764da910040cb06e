"""What a call from Python costs on tiny CUDA tensors, where the kernel's own time does not show.

    PYTHONPATH=build/release/python python tests/bench/call_overhead.py

It fails if a call takes 15 microseconds more than the same launch from C.
"""

import ctypes
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import warplens

CALLS = 500
MOST_ADDED_MICROSECONDS = 15


def microseconds(call: Callable[[], object]) -> float:
    # In bursts that fit the stream's queue, so that the host never waits for the device.
    times = timeit.repeat(call, torch.cuda.synchronize, repeat=101, number=CALLS)
    return sorted(times)[50] / CALLS * 1e6


def pipeline_overhead(library: ctypes.CDLL) -> float:
    text = "yolo 8x8 | to float16"
    pipeline, frame = warplens.Pipeline(text), torch.zeros(9, 16, 3, dtype=torch.uint8).cuda()
    out = pipeline(frame)
    handle = ctypes.c_void_p()
    library.warplens_pipeline_create(text.encode(), ctypes.byref(handle))
    # warplens_frame and warplens_tensor, whose fields each take eight bytes.
    source = (ctypes.c_int64 * 14)(frame.data_ptr(), 1, 1, 3, 9, 16, 432, 1, 48, 3)
    target = (ctypes.c_int64 * 10)(out.data_ptr(), 3, 1, 3, 8, 8, 384, 128, 16, 2)
    run = partial(library.warplens_pipeline_run, handle, source, ctypes.c_int64(1))
    assert run(None, target, 0, None) == 0
    no_matrices = (ctypes.c_int64 * 3)()
    launch, empty = (microseconds(partial(run, m, target, 0, None)) for m in (None, no_matrices))
    ours = microseconds(lambda: pipeline(frame))
    added = ours - (launch - empty)
    print(f"A pipeline from C {launch - empty:.1f} us; from Python {ours:.1f}, adding {added:.1f}")
    return added


def main() -> int:
    image, grid = torch.rand(1, 3, 8, 8, device="cuda"), torch.rand(1, 8, 8, 2, device="cuda")
    out = torch.empty_like(image)
    library = ctypes.CDLL(str(Path(warplens.__file__).parents[2] / "lib/libwarplens.so"))
    pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (image, grid, out)]
    # ctypes has a cost of its own, which a call with an empty batch measures.
    launch, empty = (
        microseconds(partial(library.grid_sampler_cuda, *pointers, n, 3, 8, 8, 8, 8, 0, 0, 0, None))
        for n in (1, 0)
    )
    ours = microseconds(lambda: warplens.grid_sample(image, grid))
    theirs = microseconds(lambda: torch.nn.functional.grid_sample(image, grid, align_corners=False))
    added = ours - (launch - empty)
    print(f"From C {launch - empty:.1f} us; from Python {ours:.1f}, which adds {added:.1f}")
    print(f"F.grid_sample takes {theirs:.1f}")
    return 0 if max(added, pipeline_overhead(library)) < MOST_ADDED_MICROSECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
