"""Exports a set for each of Ultralytics' tasks, and reads it back with Ultralytics' own loaders.

pip install ultralytics shapely pycocotools
YOLO_OFFLINE=1 python tests/peers/check_ultralytics.py build/release/bin/warplens-cli
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely
from PIL import Image
from pycocotools import mask as runs
from ultralytics.cfg import get_cfg
from ultralytics.data.build import build_yolo_dataset
from ultralytics.utils import YAML

SIZE = np.array([420, 300])
TILE = 160
LEAST_SHARE = 0.1
random = np.random.default_rng(3)


def load(folder: Path, task: str) -> Any:
    """As training does, apart from check_det_dataset, which would download a font."""
    data = YAML.load(folder / "data.yaml")
    data["nc"] = len(data["names"])
    settings = get_cfg(overrides={"task": task, "imgsz": int(SIZE.max())})
    return build_yolo_dataset(settings, str(folder / data["train"]), 1, data, mode="val")


class Case:
    """One labelled image, its export, and Ultralytics' reading of both."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.source, self.out = program, folder / "set", folder / "out"
        self.image = self.source / "images/train/a.png"
        self.image.parent.mkdir(parents=True)
        cv2.imwrite(str(self.image), random.integers(0, 256, (*SIZE[::-1], 3), np.uint8))

    def write(self, shapes: list[Any], settings: str = "") -> None:
        """Each shape is pairs of x and y in pixels."""
        text = f"train: images/train\nval: images/train\nnames: [a, b]\n{settings}"
        (self.source / "data.yaml").write_text(text)
        if shapes:
            rows = [[i % 2, *(shape / SIZE).ravel()] for i, shape in enumerate(shapes)]
            (self.source / "labels/train").mkdir(parents=True)
            np.savetxt(self.source / "labels/train/a.txt", rows, fmt="%.9g")

    def export(self, task: str, labels: str = "data.yaml") -> Iterator[tuple[Any, Any, int]]:
        """Gives each tile's box, Ultralytics' set of tiles, and the tile's position in that."""
        command = [str(self.program), "dataset", str(self.source / labels), "--format", "yolo"]
        subprocess.run([*command, "--tile", str(TILE), "-o", self.out], check=True)
        tiles = json.loads((self.out / "manifest.json").read_text())["tiles"]
        whole, parts = load(self.source, task), load(self.out, task)
        # It leaves out an image whose labels it finds corrupt.
        assert len(parts) == len(tiles) == 12
        pixels = whole.load_image(0)[0]
        parts.imgsz = TILE
        for tile in tiles:
            x0, y0, x1, y1 = tile["box"]
            position = parts.im_files.index(str(self.out / tile["file"]))
            assert np.array_equal(parts.load_image(position)[0], pixels[y0:y1, x0:x1])
            assert len(parts[position]["img"]) == pixels.shape[2]
            yield np.array(tile["box"]), parts, position


def held(shapes: list[Any], box: Any) -> list[tuple[int, Any]]:
    """The position and the part of each shape that a tile keeps."""
    parts = [shape & shapely.box(*box) for shape in shapes]
    return [(i, p) for i, p in enumerate(parts) if p.area >= LEAST_SHARE * shapes[i].area]


def check_boxes(case: Case, task: str = "detect", settings: str = "") -> None:
    centres, sizes = random.uniform(50, SIZE - 50, (30, 2)), random.uniform(10, 90, (30, 2))
    count = 3 if task == "pose" else 0
    keypoints = centres[:, None] + random.uniform(-0.5, 0.5, (30, count, 2)) * sizes[:, None]
    case.write(list(np.hstack([centres[:, None], sizes[:, None], keypoints])), settings)
    boxes = list(shapely.box(*(centres - sizes / 2).T, *(centres + sizes / 2).T))
    for box, tiles, position in case.export(task):
        found, kept = tiles.labels[position], held(boxes, box)
        assert found["cls"].ravel().tolist() == [i % 2 for i, _ in kept]
        for row, (i, part) in enumerate(kept):
            centre, size = found["bboxes"][row].reshape(2, 2) * TILE
            corners = np.array([centre - size / 2, centre + size / 2]) + box[:2]
            np.testing.assert_allclose(corners.ravel(), part.bounds, atol=1e-3)
            if task == "pose":
                inside = ((keypoints[i] >= box[:2]) & (keypoints[i] <= box[2:])).all(axis=1)
                points = found["keypoints"][row]
                assert np.array_equal(points[:, 2] > 0, inside)
                moved = points[inside, :2] * TILE + box[:2]
                np.testing.assert_allclose(moved, keypoints[i][inside], atol=1e-3)


def check_pose(case: Case) -> None:
    check_boxes(case, "pose", "kpt_shape: [3, 2]\nflip_idx: [0, 2, 1]")


def check_multispectral(case: Case) -> None:
    case.image.unlink()
    pages = list(random.integers(0, 256, (10, *SIZE[::-1]), np.uint8))
    cv2.imwritemulti(str(case.image.with_suffix(".tiff")), pages)
    check_boxes(case, settings="channels: 10")


def check_outlines(case: Case, task: str, outlines: list[Any]) -> None:
    case.write(outlines)
    shapes = [shapely.Polygon(outline) for outline in outlines]
    for box, tiles, position in case.export(task):
        found = tiles.labels[position]["segments"]
        for points, (i, part) in zip(found, held(shapes, box), strict=True):
            shape = shapely.make_valid(shapely.Polygon(points * TILE + box[:2]))
            # The longest oriented boxes are shrunk until they span no more than a tile.
            was_shrunk = task == "obb" and np.ptp(points, axis=0).max() > 0.9999
            lost = (shape & shapely.box(*box) ^ part).area / part.area
            assert lost < (0.25 if was_shrunk else 1e-3)
            if task == "obb":
                assert len(points) == 4
                assert shape.area > 0.999 * shape.minimum_rotated_rectangle.area
                (x0, y0), (x1, y1) = points[1] - points[0], outlines[i][1] - outlines[i][0]
                assert np.cos(np.arctan2(y0, x0) - np.arctan2(y1, x1)) > 0.9999


def check_segment(case: Case) -> None:
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    centres = random.uniform(50, SIZE - 50, (30, 2))
    check_outlines(case, "segment", [at + rays * random.uniform(9, 50, (9, 1)) for at in centres])


def check_obb(case: Case) -> None:
    centres = random.uniform(40, SIZE - 40, (40, 2))
    boxes = [(tuple(at), (70, 20), random.uniform(0, 180)) for at in centres]
    boxes += [((210, 150), (280, 14), angle) for angle in range(0, 180, 20)]
    check_outlines(case, "obb", [cv2.boxPoints(box).astype(float) for box in boxes])


def check_semantic(case: Case) -> None:
    mask = Image.fromarray(random.choice(np.array([0, 7, 9], np.uint8), SIZE[::-1]))
    mask.putpalette(random.integers(0, 256, 768).tolist())
    (case.source / "ids/train").mkdir(parents=True)
    mask.save(case.source / "ids/train/a.png")
    case.write([], "masks_dir: ids\nlabel_mapping: {7: 1, 9: ignore_label}")
    whole = load(case.source, "semantic").load_mask(0)
    assert np.unique(whole).tolist() == [0, 1, 255]
    for (x0, y0, x1, y1), tiles, position in case.export("semantic"):
        assert np.array_equal(tiles.load_mask(position), whole[y0:y1, x0:x1])


def check_coco_masks(case: Case) -> None:
    case.write([np.array([[1, 1], [9, 1], [9, 9]])])
    rows, columns = np.mgrid[: SIZE[1], : SIZE[0]]
    disc = (np.hypot(columns - 140, rows - 140) < 50).astype(np.uint8)
    encoded = runs.encode(np.asfortranarray(disc))
    encoded["counts"] = encoded["counts"].decode()
    label = {"image_id": 1, "category_id": 1, "segmentation": encoded}
    coco = {
        "images": [{"id": 1, "file_name": "images/train/a.png"}],
        "categories": [{"id": 1, "name": "disc"}],
        "annotations": [label, label | {"iscrowd": 1}],
    }
    (case.source / "coco.json").write_text(json.dumps(coco))
    for (x0, y0, x1, y1), tiles, position in case.export("segment", "coco.json"):
        part, found = disc[y0:y1, x0:x1], tiles.labels[position]["segments"]
        assert len(found) == int(part.sum() >= LEAST_SHARE * disc.sum())
        for points in found:
            outline = np.round(points * TILE).astype(np.int32)
            assert np.array_equal(cv2.fillPoly(np.zeros_like(part), [outline], 1), part)


def main(program: Path) -> None:
    checks = (check_boxes, check_segment, check_pose, check_obb, check_semantic)
    for check in (*checks, check_multispectral, check_coco_masks):
        with tempfile.TemporaryDirectory() as scratch:
            check(Case(program, Path(scratch)))
        print(f"{check.__name__} passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
