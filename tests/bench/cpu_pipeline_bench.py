"""Times pipelines on the CPU beside OpenCV, Pillow and torchvision; see docs/performance.md."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import torch
import warplens
from PIL import Image
from results import Result
from torchvision.transforms import v2

ROUNDS = 15
RUNS_IN_A_ROUND = 3

Contenders = dict[str, Callable[[], Any]]


def noise(width: int, height: int) -> Any:
    return np.random.default_rng(1).integers(0, 256, (height, width, 3), np.uint8)


def letterboxing() -> Contenders:
    frame = noise(2560, 1440)
    ours = warplens.Pipeline(
        "letterbox 640x640 | channels reverse | normalize divide=255 | to nchw"
    )

    def padded() -> Any:
        small = cv2.resize(frame, (640, 360))
        return cv2.copyMakeBorder(small, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=[114] * 3)

    def with_numpy() -> Any:
        planes = np.ascontiguousarray(padded()[None, ..., ::-1].transpose(0, 3, 1, 2), np.float32)
        planes /= 255
        return planes

    return {
        "Warplens": lambda: ours(frame),
        "OpenCV, NumPy": with_numpy,
        "blobFromImage": lambda: cv2.dnn.blobFromImage(padded(), 1 / 255, swapRB=True),
    }


def shrinking(like: str) -> Contenders:
    frame = noise(1920, 1080)
    ours = warplens.Pipeline(f"resize 224x224 like={like}-bicubic")
    picture, tensor = Image.fromarray(frame), torch.from_numpy(frame).permute(2, 0, 1)
    resize = v2.Resize((224, 224), v2.InterpolationMode.BICUBIC)
    theirs: Contenders = {
        "pillow": lambda: picture.resize((224, 224), Image.Resampling.BICUBIC),
        "torchvision": lambda: resize(tensor).permute(1, 2, 0),
    }
    return {"Warplens": lambda: ours(frame), like: theirs[like]}


def measure(name: str, contenders: Contenders) -> Result:
    times: dict[str, list[float]] = {label: [] for label in contenders}
    # In turns, so that a busy spell of the machine falls on all. The first run of each turn is
    # dropped, as the threads of the one before may still be spinning.
    for _ in range(ROUNDS):
        for label, work in contenders.items():
            for run in range(1 + RUNS_IN_A_ROUND):
                start = time.perf_counter()
                work()
                times[label] += [(time.perf_counter() - start) * 1000] * (run > 0)
    ours, theirs, *_ = (np.asarray(work()) for work in contenders.values())
    result = Result(name, "ms", right=np.array_equal(ours, theirs))
    for label, all_times in times.items():
        result.add(label, statistics.median(all_times))
    return result


def main() -> int:
    torch.set_num_threads(cv2.getNumThreads())
    workloads = {"C4": letterboxing(), "C5": shrinking("pillow"), "C6": shrinking("torchvision")}
    verdicts = [measure(name, contenders).conclude() for name, contenders in workloads.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
