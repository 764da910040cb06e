"""Times `warplens-cli dataset`: exports beside SAHI's, the planner's sweep, and memory.

    python tests/bench/dataset_bench.py build/release [--photos FILE...]

It needs sahi and scikit-image, and exits with 1 if a target is missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sahi.slicing import slice_coco

SIZE = (3000, 2000)
IMAGES = 24
LABELS_PER_IMAGE = 100


def write_images(folder: Path, photos: list[Image.Image]) -> None:
    """Mosaics of the photographs at their own scale, so that they compress as photographs do."""
    random = np.random.default_rng(1)
    for number in range(IMAGES):
        mosaic = Image.new("RGB", SIZE)
        for y in range(0, SIZE[1], 300):
            for x in range(0, SIZE[0], 400):
                photo = photos[random.integers(len(photos))]
                left, top = random.integers(np.subtract(photo.size, (399, 299))).tolist()
                mosaic.paste(photo.crop((left, top, left + 400, top + 300)), (x, y))
        mosaic.save(folder / f"{number}.jpg", quality=92)


def write_labels(path: Path, images: int) -> Path:
    random = np.random.default_rng(2)
    count = images * LABELS_PER_IMAGE
    sizes = np.clip(random.lognormal(3.5, 0.7, (count, 2)), 4, 600).astype(int)
    boxes = np.hstack([random.integers(SIZE - sizes), sizes]).tolist()
    coco = {
        "categories": [{"id": 1, "name": "thing"}],
        "images": [
            {"id": i, "file_name": f"{i % IMAGES}.jpg", "width": SIZE[0], "height": SIZE[1]}
            for i in range(images)
        ],
        "annotations": [
            {"id": i, "image_id": i % images, "category_id": 1, "bbox": box, "iscrowd": 0}
            | {"area": box[2] * box[3], "segmentation": []}
            for i, box in enumerate(boxes)
        ],
    }
    path.write_text(json.dumps(coco))
    return path


def measure(work: Callable[[], object], output: Path) -> tuple[float, float]:
    """The seconds that it takes, and the megabytes of its tiles."""
    shutil.rmtree(output, ignore_errors=True)
    # Warplens waits for the disk at the end, and must not pay for earlier writes.
    os.sync()
    start = time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    return seconds, sum(tile.stat().st_size for tile in output.rglob("*.[pj][np]g")) / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--photos", type=Path, nargs="+", help="default: scikit-image's samples")
    arguments = parser.parse_args()
    photos = [Image.open(path).convert("RGB") for path in arguments.photos or []]
    if not photos:
        from skimage import data

        samples = (data.astronaut, data.coffee, data.chelsea, data.rocket)
        photos = [Image.fromarray(sample()) for sample in samples]

    def dataset(*options: object) -> float:
        """Returns its peak memory in megabytes."""
        program = ["/usr/bin/time", "-f", "%M", str(arguments.build / "bin/warplens-cli")]
        command = [*program, "dataset", *map(str, options)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return int(done.stderr.split()[-1]) / 1000

    met = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_images(folder, photos)
        labels, out = write_labels(folder / "set.json", IMAGES), folder / "out"
        for extension, name, rounds in ((".png", "lossless", 1), (".jpg", "jpeg", 7)):
            contenders = (
                partial(dataset, labels, "--tile-format", name, "-o", out),
                partial(slice_coco, str(labels), scratch, "sahi", str(out), out_ext=extension),
            )
            turns = [[measure(work, out) for work in contenders] for _ in range(rounds)]
            seconds, sizes = np.median(turns, axis=0).T
            print(
                f"{extension}: {seconds[0]:.2f} s and {sizes[0]:.1f} MB; SAHI {seconds[1]:.2f} s",
                f"and {sizes[1]:.1f} MB; {seconds[1] / seconds[0]:.1f} times as fast,",
                f"{sizes[0] / sizes[1]:.3f} times as large",
            )
            met += [seconds[1] >= 3 * seconds[0], sizes[0] <= 1.15 * sizes[1]]

        many = write_labels(folder / "many.json", 100_000 // LABELS_PER_IMAGE)
        sweep = np.median([measure(partial(dataset, many, "--sweep"), out)[0] for _ in range(7)])
        print(f"56 settings over 100,000 labels, with reading them: {sweep:.2f} s")
        more = write_labels(folder / "more.json", 10 * IMAGES)
        peaks = [dataset(path, "-o", folder / path.stem) for path in (labels, more)]
        # What is left is the labels', which are all held.
        plans = [dataset(path, "--plan") for path in (labels, more)]
        print(
            f"Peak memory for {IMAGES} and {10 * IMAGES} images: {peaks[0]:.0f} and",
            f"{peaks[1]:.0f} MB; for their labels alone {plans[0]:.0f} and {plans[1]:.0f} MB",
        )
        met += [sweep < 1, peaks[1] - plans[1] < 1.1 * (peaks[0] - plans[0])]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
