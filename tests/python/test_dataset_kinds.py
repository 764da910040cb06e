"""Oriented boxes, masks, bands and GeoTIFF, read back by supervision, rasterio and others."""

import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
import shapely
import supervision
from PIL import Image
from pycocotools import mask as masks

WIDTH, HEIGHT = 300, 200


@pytest.fixture
def random(cli):
    Path("set/images/train").mkdir(parents=True)
    Path("set/labels/train").mkdir(parents=True)
    Path("set/data.yaml").write_text("train: images/train\nnames: [ship, car]")
    return np.random.default_rng(5)


def export(cli, options=""):
    """Each tile's entry in the manifest, and its rows and columns in the source."""
    cli(f"dataset set --tile 128 -o out {options}")
    tiles = json.loads(Path("out/manifest.json").read_text())["tiles"]
    assert len(tiles) == 6
    return [(t, np.s_[..., t["box"][1] : t["box"][3], t["box"][0] : t["box"][2]]) for t in tiles]


def test_supervision_reads_rectangles_that_cover_what_each_tile_holds(cli, random):
    Image.new("RGB", (WIDTH, HEIGHT)).save("set/images/train/a.png")
    centres = random.uniform(30, [WIDTH - 30, HEIGHT - 30], (40, 2))
    boxes = [cv2.boxPoints((tuple(at), (50, 14), random.uniform(0, 180))) for at in centres]
    rows = [[0, *(box / [WIDTH, HEIGHT]).ravel()] for box in boxes]
    np.savetxt("set/labels/train/a.txt", rows, fmt="%.9g")
    tiles = export(cli)
    read = supervision.DetectionDataset.from_yolo(
        "out/images/train", "out/labels/train", "out/data.yaml", is_obb=True
    )
    for tile, _ in tiles:
        frame = shapely.box(*tile["box"])
        parts = [shapely.Polygon(box) & frame for box in boxes]
        parts = [part for part in parts if part.area >= 0.1 * 50 * 14]
        found = read.annotations[f"out/{tile['file']}"].data["xyxyxyxy"] + tile["origin"]
        for corners, part in zip(found, parts, strict=True):
            rectangle = shapely.Polygon(corners)
            assert rectangle.area == pytest.approx(rectangle.minimum_rotated_rectangle.area, 1e-4)
            assert (rectangle & frame ^ part).area < 0.01


def test_rasterio_finds_each_tile_and_its_mask_where_they_lie(cli, random):
    Path("set/masks/train").mkdir(parents=True)
    place = rasterio.Affine(0.5, 0, 400_000, 0, -0.5, 5_600_000)
    layers = {
        "images": (random.integers(-500, 9000, (5, HEIGHT, WIDTH), np.int16), -9999),
        "masks": (random.integers(0, 2, (1, HEIGHT, WIDTH), np.uint8), 255),
    }
    for kind, (values, nodata) in layers.items():
        options = {"crs": "EPSG:32632", "transform": place, "nodata": nodata, "dtype": values.dtype}
        name = f"set/{kind}/train/a.tif"
        with rasterio.open(name, "w", "GTiff", WIDTH, HEIGHT, len(values), **options) as file:
            file.write(values)
            file.build_overviews([2, 4])
    for tile, window in export(cli):
        for key, (values, nodata) in zip(("file", "mask_file"), layers.values(), strict=True):
            with rasterio.open(f"out/{tile[key]}") as file:
                assert (file.crs.to_epsg(), file.nodata) == (32632, nodata)
                x, y = tile["origin"]
                assert file.transform[:6] == (0.5, 0, 400_000 + x / 2, 0, -0.5, 5_600_000 - y / 2)
                assert file.read().dtype == values.dtype
                assert np.array_equal(file.read(), values[window])


@pytest.mark.parametrize("bands", [2, 3, 6])
def test_opencv_reads_every_page_of_a_multispectral_tile(cli, random, bands):
    pages = random.integers(0, 256, (bands, HEIGHT, WIDTH), np.uint8)
    cv2.imwritemulti("set/images/train/a.tiff", list(pages))
    for tile, window in export(cli):
        found = cv2.imreadmulti(f"out/{tile['file']}", flags=cv2.IMREAD_UNCHANGED)[1]
        assert np.array_equal(found, pages[window])
    assert f"channels: {bands}" in Path("out/data.yaml").read_text()


def test_pages_that_no_tile_can_hold_fail_their_image(program, random):
    pages = random.integers(0, 256, (2, HEIGHT, WIDTH, 3), np.uint8)
    cv2.imwritemulti("set/images/train/a.tiff", list(pages))
    command = [program, "dataset", "set", "-o", "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "its 2 pages are not single bands" in done.stderr


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float64])
def test_wide_values_keep_every_bit(cli, random, dtype):
    values = (random.integers(2**30, 2**31, (HEIGHT, WIDTH)) + 0.1).astype(dtype)
    values += 2**60 if dtype == np.int64 else 0
    np.save("set/images/train/a.npy", values)
    for tile, window in export(cli):
        with rasterio.open(f"out/{tile['file']}") as file:
            assert file.read(1).dtype == dtype
            assert np.array_equal(file.read(1), values[window])


@pytest.mark.parametrize("mode", ["P", "1", "I;16"])
def test_pillow_sees_tiles_and_masks_as_it_sees_their_sources(cli, random, mode):
    Path("set/masks/train").mkdir(parents=True)
    dtype = {"P": np.uint8, "1": bool, "I;16": np.uint16}[mode]
    source = Image.fromarray(random.integers(0, 2, (HEIGHT, WIDTH)).astype(dtype))
    if mode == "P":
        source.putpalette([0, 0, 0, 128, 0, 0])
    for kind in ("images", "masks"):
        source.save(f"set/{kind}/train/a.png")
    for tile, window in export(cli):
        for key in ("file", "mask_file"):
            found = Image.open(f"out/{tile[key]}")
            assert (found.mode, found.getpalette()) == (mode, source.getpalette())
            assert np.array_equal(found, np.array(source)[window])


def test_filling_a_traced_mask_gives_it_back_with_its_hole(cli):
    Image.new("RGB", (128, 128)).save("a.png")
    distance = np.hypot(*(np.mgrid[:128, :128] - 60))
    ring = ((distance > 12) & (distance < 40)).astype(np.uint8)
    runs = masks.encode(np.asfortranarray(ring))
    runs["counts"] = runs["counts"].decode()
    label = {"image_id": 1, "category_id": 1, "segmentation": runs}
    coco = {"images": [{"id": 1, "file_name": "a.png"}], "annotations": [label]}
    Path("set.json").write_text(json.dumps(coco))
    cli("dataset set.json --format yolo -o out")
    read = supervision.DetectionDataset.from_yolo(
        "out/images/train", "out/labels/train", "out/data.yaml"
    )
    assert np.array_equal(read[0][2].mask, [ring])
