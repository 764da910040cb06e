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
    return 0 if added < MOST_ADDED_MICROSECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
