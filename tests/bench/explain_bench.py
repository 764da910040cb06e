"""Times `warplens-cli explain` from 1080p to 640x640, from start to exit, files included.

python tests/bench/explain_bench.py [PHOTO]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

PROGRAM = Path(__file__).parents[2] / "build/release/bin/warplens-cli"
RUNS = 5
SIZE = (640, 640)


def mosaic(photo: Image.Image) -> cv2.typing.MatLike:
    """1080p with the detail of a photograph, and no two parts alike."""
    canvas = photo.resize((1920, 1080), Image.Resampling.BICUBIC)
    for number in range(12):
        part = (
            photo.rotate(29 * number + 7).resize((480 + 15 * number, 400)).crop((60, 50, 420, 350))
        )
        canvas.paste(part, (number % 4 * 480 + 50, number // 4 * 360 + 30))
    return np.asarray(canvas)


def main() -> int:
    from skimage import data

    source = mosaic(
        Image.open(sys.argv[1]).convert("RGB") if sys.argv[1:] else Image.fromarray(data.coffee())
    )
    turn = cv2.getRotationMatrix2D((960, 540), 23, 0.45) + np.array([[0, 0, -640], [0, 0, -220]])

    def turned(flags: int) -> cv2.typing.MatLike:
        return cv2.warpAffine(source, turn, SIZE, flags=flags, borderValue=(114, 114, 114))

    boxed = cv2.copyMakeBorder(
        cv2.resize(source, (640, 360)), 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114)
    )
    cases = {
        "stretch, OpenCV": (cv2.resize(source, SIZE), False),
        "stretch, Pillow": (np.asarray(Image.fromarray(source).resize(SIZE)), False),
        "letterbox at 3:1": (boxed, False),
        "turned, matrix given": (turned(cv2.INTER_LINEAR), True),
        "turned, bilinear": (turned(cv2.INTER_LINEAR), False),
        "turned, bicubic": (turned(cv2.INTER_CUBIC), False),
        "turned, nearest": (turned(cv2.INTER_NEAREST), False),
        "turned and blurred": (cv2.GaussianBlur(turned(cv2.INTER_LINEAR), (3, 3), 0.7), False),
    }
    slowest = 0.0
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(source).save(f"{folder}/source.png")
        for name, (pixels, given) in cases.items():
            tensor = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32) / 255
            np.save(f"{folder}/output.npy", tensor)
            command = [
                str(PROGRAM),
                "explain",
                f"{folder}/source.png",
                f"{folder}/output.npy",
                "--json",
            ]
            command += ["--matrix", str(turn.tolist())] * given
            seconds = []
            for _ in range(RUNS):
                start = time.perf_counter()
                answer = json.loads(
                    subprocess.run(command, capture_output=True, check=False).stdout
                )
                seconds.append(time.perf_counter() - start)
            slowest = max(slowest, statistics.median(seconds))
            print(f"{name:22} {statistics.median(seconds):.2f} s  {answer['verdict']}")
    return 0 if slowest < 1 else 1


if __name__ == "__main__":
    sys.exit(main())
