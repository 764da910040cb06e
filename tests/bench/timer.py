"""Times work on the GPU with a cold cache."""

import statistics
from collections.abc import Callable

import torch

WARM_UPS = 3


class Timer:
    def __init__(self, runs: int = 30) -> None:
        self._runs = runs
        self._cache_flush = torch.rand(1 << 28, device="cuda")

    def microseconds(self, work: Callable[[], object]) -> float:
        times = []
        for _ in range(WARM_UPS + self._runs):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            # It also keeps the GPU busy while the work is queued, which hides the launch.
            self._cache_flush.sum()
            start.record()
            work()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1000)
        return float(statistics.median(times[WARM_UPS:]))

    def copy_floor(self, moved_bytes: int) -> float:
        source = torch.randint(0, 256, (moved_bytes // 2,), dtype=torch.uint8, device="cuda")
        target = torch.empty_like(source)
        return self.microseconds(lambda: target.copy_(source))
