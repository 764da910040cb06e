"""Times `warplens-cli explain` and `check` on 1080p, from start to exit, files included.

python tests/bench/explain_bench.py [PHOTO]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

PROGRAM = Path(__file__).parents[2] / "build/release/bin/warplens-cli"
RUNS = 5
SIZE = (640, 640)
VALUES = "normalize divide=255 | to float32 nchw"


def mosaic(photo: Image.Image) -> cv2.typing.MatLike:
    """1080p with the detail of a photograph, and no two parts alike."""
    canvas = photo.resize((1920, 1080), Image.Resampling.BICUBIC)
    for number in range(12):
        part = (
            photo.rotate(29 * number + 7).resize((480 + 15 * number, 400)).crop((60, 50, 420, 350))
        )
        canvas.paste(part, (number % 4 * 480 + 50, number // 4 * 360 + 30))
    return np.asarray(canvas)


def save_tensor(path: Path, pixels: cv2.typing.MatLike) -> None:
    np.save(path, np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32) / 255)


def timed(*arguments: object) -> tuple[float, Any, float]:
    """The seconds, the JSON, and the peak memory in megabytes."""
    start = time.perf_counter()
    command = ["/usr/bin/time", "-f", "%M", str(PROGRAM), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    return seconds, json.loads(done.stdout), int(done.stderr.split()[-1]) / 1000


def time_check(folder: Path, count: int) -> tuple[float, float]:
    for side, name in (("in", "source.png"), ("out", "boxed.npy")):
        (folder / f"{side}{count}").mkdir()
        for number in range(count):
            os.link(folder / name, folder / f"{side}{count}/{number}{Path(name).suffix}")
    seconds, report, memory = timed(
        "check", folder / f"in{count}", folder / f"out{count}", "--meant", "yolo 640"
    )
    assert report["passed"]
    print(f"check of {count} pairs: {seconds:.1f} s, {memory:.0f} MB")
    return seconds, memory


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
    stretched, picture = cv2.resize(source, SIZE), Image.fromarray(source)
    warp = f"warp {','.join(map(str, turn.ravel()))} size=640x640 fill=114"
    tilt = np.vstack([turn, [5e-5, -8e-5, 1]])
    cases = {
        "stretch, OpenCV": (stretched, "resize 640x640 like=pillow-bilinear"),
        "stretch, Pillow": (np.asarray(picture.resize(SIZE)), "resize 640x640"),
        "letterbox at 3:1": (boxed, "letterbox 640x640 fill=128"),
        "resize and crop": (
            np.asarray(picture.resize((1280, 720)))[40:680, 320:960],
            "resize short=640 | center-crop 640",
        ),
        "turned, bilinear": (turned(cv2.INTER_LINEAR), warp),
        "turned, bicubic": (turned(cv2.INTER_CUBIC), warp),
        "turned, nearest": (turned(cv2.INTER_NEAREST), warp),
        "perspective": (cv2.warpPerspective(source, tilt, SIZE), warp),
        "turned and blurred": (cv2.GaussianBlur(turned(cv2.INTER_LINEAR), (3, 3), 0.7), warp),
        "stretch with a gamma": (np.rint(255 * (stretched / 255) ** 0.8), "resize 640x640"),
        "another picture": (cv2.resize(data.astronaut(), SIZE), "resize 640x640"),
    }
    is_met = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        picture.save(folder / "source.png")
        print(f"{'seconds':22} {'with --meant':20} without")
        for name, (pixels, meant) in cases.items():
            save_tensor(folder / "output.npy", pixels)
            line = f"{name:22}"
            for hint, limit in ((["--meant", f"{meant} | {VALUES}"], 1), ([], 2)):
                runs = [
                    timed("explain", folder / "source.png", folder / "output.npy", *hint)
                    for _ in range(RUNS)
                ]
                seconds = statistics.median(run[0] for run in runs)
                is_met = is_met and seconds < limit
                line += f" {seconds:.2f} {runs[0][1]['verdict']:15}"
            print(line, flush=True)
        save_tensor(folder / "boxed.npy", boxed)
        (_, few), (seconds, many) = time_check(folder, 20), time_check(folder, 200)
    return 0 if is_met and seconds < 10 and many < 1.2 * few else 1


if __name__ == "__main__":
    sys.exit(main())
