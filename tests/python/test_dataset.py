"""Exports against real SAHI, and read back by pycocotools and supervision."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import supervision
from PIL import Image
from pycocotools import mask as masks
from pycocotools.coco import COCO
from sahi.slicing import slice_coco

SIZES = [(700, 420), (333, 517), (200, 150), (256, 256), (900, 300)]


def write_set(shape_of):
    """set.json, with images of several sizes and 30 labels on each."""
    random = np.random.default_rng(8)
    Path("images").mkdir()
    coco = {"images": [], "annotations": []}
    coco["categories"] = [{"id": 3, "name": "car"}, {"id": 9, "name": "bus"}]
    for number, (width, height) in enumerate(SIZES):
        name = f"photo.{number}.png"
        pixels = random.integers(0, 256, (height, width, 3), np.uint8)
        Image.fromarray(pixels).save(f"images/{name}", compress_level=0)
        entry = {"id": 50 - number, "file_name": name, "width": width, "height": height}
        coco["images"].append(entry)
        for _ in range(30):
            label = {"id": len(coco["annotations"]) + 1, "image_id": entry["id"], "iscrowd": 0}
            label["category_id"] = int(random.choice([3, 9]))
            coco["annotations"].append(label | shape_of(random, width, height))
    Path("set.json").write_text(json.dumps(coco))
    return coco


def box(random, width, height):
    size = random.integers(16, 400, 2) / 4
    corner = np.round(random.uniform(0, [width, height] - size) * 4) / 4
    return {"bbox": [*corner, *size], "area": size.prod(), "segmentation": []}


def rectangle(random, width, height):
    """A polygon whose cuts fall on whole pixels, as SAHI truncates any others."""
    x, y, w, h = (int(value) for value in box(random, width, height)["bbox"])
    outline = [x, y, x + w, y, x + w, y + h, x, y + h]
    return {"bbox": [x, y, w, h], "area": w * h, "segmentation": [outline]}


def blob(random, width, height):
    rows, columns = np.mgrid[:height, :width]
    inside = np.hypot(columns - random.integers(width), rows - random.integers(height)) < 40
    encoded = masks.encode(np.asfortranarray(inside.astype(np.uint8)))
    return {"segmentation": {"size": encoded["size"], "counts": encoded["counts"].decode()}}


def sahi(**options):
    options = {"slice_width": 256, "slice_height": 256, "out_ext": ".png"} | options
    return slice_coco("set.json", "images", "sahi", "sahi", **options)[0]


def read(path):
    return json.loads(Path(path).read_text())


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("shape", [box, rectangle])
@pytest.mark.parametrize(("overlap", "ratio"), [(0.2, 0.1), (0.35, 0.5)])
def test_names_boxes_ids_and_pixels_equal_sahis(cli, shape, overlap, ratio):
    write_set(shape)
    cli(f"dataset set.json --tile 256 --overlap {overlap} --min-area-ratio {ratio} -o out")
    ours = read("out/annotations.json")
    theirs = sahi(overlap_width_ratio=overlap, overlap_height_ratio=overlap, min_area_ratio=ratio)
    assert ours["images"] == theirs["images"]
    assert len(ours["annotations"]) > 150
    for key in ("id", "image_id", "category_id", "bbox"):
        assert [a[key] for a in ours["annotations"]] == [a[key] for a in theirs["annotations"]]
    for image in ours["images"]:
        name = image["file_name"]
        assert np.array_equal(Image.open(f"out/images/{name}"), Image.open(f"sahi/{name}"))


def test_areas_crowds_and_keypoints_differ_from_sahis_on_purpose(cli):
    label = {"bbox": [5, 5, 10.5, 10.5], "area": 110.25, "iscrowd": 1, "keypoints": [6, 7, 2]}
    write_set(lambda *_: label)
    cli("dataset set.json --tile 256 -o out")
    keys = ("area", "iscrowd", "keypoints")
    assert [read("out/annotations.json")["annotations"][0][k] for k in keys] == [
        110.25,
        1,
        [6, 7, 2],
    ]
    assert [sahi()["annotations"][0].get(key) for key in keys] == [110, 0, None]


def test_a_polygons_cut_is_not_truncated_as_sahis_is(cli):
    triangle = [250, 10, 270, 10, 270, 15]
    write_set(lambda *_: {"bbox": [250, 10, 20, 5], "area": 50, "segmentation": [triangle]})
    cli("dataset set.json --tile 256 --min-area-ratio 0.05 -o out")
    ours = read("out/annotations.json")["annotations"][0]
    theirs = sahi(min_area_ratio=0.05)["annotations"][0]
    assert max(ours["segmentation"][0][1::2]) == 11.5
    assert max(theirs["segmentation"][0][1::2]) == 11


@pytest.mark.parametrize(("width", "kept"), [(0, 0), (0.25, 150)])
def test_a_tiny_box_stops_sahi_but_not_warplens(cli, width, kept):
    write_set(lambda *_: {"bbox": [5, 5, width, 1], "area": width, "segmentation": []})
    cli("dataset set.json --tile 256 -o out")
    assert len(read("out/annotations.json")["annotations"]) == kept
    with pytest.raises((ValueError, ZeroDivisionError)):
        sahi()


def test_depth_is_kept_and_ignored_tiles_get_no_file_unlike_in_sahi(cli):
    write_set(lambda *_: {"bbox": [5, 5, 9, 9], "area": 81, "segmentation": []})
    Image.fromarray(np.full((420, 700), 1000, np.uint16)).save("images/photo.0.png")
    cli("dataset set.json --tile 256 --skip-empty -o out")
    sahi(ignore_negative_samples=True)
    name = "photo.0_0_0_0_256_256.png"
    assert Image.open(f"out/images/{name}").getpixel((0, 0)) == 1000
    assert Image.open(f"sahi/{name}").getpixel((0, 0)) == (255, 255, 255)
    assert len(list(Path("out/images").iterdir())) == 5 < len(list(Path("sahi").glob("*.png")))


def test_pycocotools_decodes_each_cut_mask_as_that_part_of_the_source(cli):
    source = write_set(blob)
    cli("dataset set.json --tile 256 --min-area-ratio 0 -o out")
    coco = COCO("out/annotations.json")
    for tile in read("out/manifest.json")["tiles"]:
        x0, y0, x1, y1 = tile["box"]
        labels = source["annotations"][30 * tile["source_index"] :][:30]
        parts = [masks.decode(label["segmentation"])[y0:y1, x0:x1] for label in labels]
        cut = coco.imgToAnns[tile["id"]]
        assert np.array_equal([coco.annToMask(a) for a in cut], [p for p in parts if p.any()])
        assert [a["bbox"] for a in cut] == [list(masks.toBbox(a["segmentation"])) for a in cut]


@pytest.mark.parametrize("shape", [box, rectangle])
def test_supervision_reads_the_boxes_that_pycocotools_does(cli, shape):
    write_set(shape)
    cli("dataset set.json --tile 256 -o coco")
    cli("dataset set.json --tile 256 --format yolo -o yolo")
    coco = COCO("coco/annotations.json")
    yolo = supervision.DetectionDataset.from_yolo(
        "yolo/images/train", "yolo/labels/train", "yolo/data.yaml"
    )
    assert yolo.classes == ["car", "bus"]
    assert len(yolo) == len(coco.imgs)
    for number, image in coco.imgs.items():
        found = yolo.annotations[f"yolo/images/train/{image['file_name']}"]
        labels = coco.imgToAnns[number]
        boxes = np.reshape([label["bbox"] for label in labels], (-1, 4)).astype(float)
        boxes[:, 2:] += boxes[:, :2]
        np.testing.assert_allclose(found.xyxy, boxes, atol=1e-4)
        assert [(3, 9)[i] for i in found.class_id] == [label["category_id"] for label in labels]


def test_two_dask_workers_give_the_single_runs_output(cli, root, program):
    write_set(box)
    line = "set.json --tile 256 --val 0.4 -o"
    cli(f"dataset {line} single")
    driver = [sys.executable, root / "app/dataset/dask_export.py", "--program", program]
    cli("dataset set.json --tile 500 -o shared")
    subprocess.run([*driver, "--", "--force", *line.split(), "shared"], check=True)
    assert len(contents("single")) > 20
    assert contents("shared") == contents("single")
