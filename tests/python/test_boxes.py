"""Pipeline.to_source and warplens-cli unmap, against OpenCV and real SAHI."""

import json
import subprocess

import cv2
import numpy as np
import pytest
from sahi.models.base import DetectionModel
from sahi.predict import get_sliced_prediction
from sahi.prediction import ObjectPrediction
from sahi.slicing import get_slice_bboxes
from warplens import Pipeline

LETTERBOX = ("letterbox 640", "1280x720")  # halved, between bars of 140 rows


@pytest.fixture
def unmap(program, tmp_path):
    """Gives the report, and the results if there are any."""

    def run(results, pipeline, size, *options, status=0):
        text = results if isinstance(results, bytes) else json.dumps(results).encode()
        (tmp_path / "in.json").write_bytes(text)
        command = [program, "unmap", "in.json", "--pipeline", pipeline, "--source-size", size]
        done = subprocess.run(
            [*command, "-o", "out.json", "--json", *options],
            cwd=tmp_path,
            capture_output=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        written = tmp_path / "out.json"
        return json.loads(done.stdout), written.exists() and json.loads(written.read_text())

    return run


def entry(bbox=(100, 150, 50, 20), **keys):
    return {"image_id": 0, "category_id": 1, "bbox": bbox, "score": 0.5} | keys


class Replay(DetectionModel):
    """Gives SAHI the entries of each tile in turn."""

    def __init__(self, results):
        super().__init__(load_at_init=False, device="cpu")
        self.results, self.tile = results, -1

    def perform_inference(self, image):
        self.tile += 1

    def _create_object_prediction_list_from_original_predictions(
        self, shift_amount_list, full_shape_list
    ):
        def prediction(one):
            x, y, width, height = one["bbox"]
            return ObjectPrediction(
                [x, y, x + width, y + height],
                one["category_id"],
                score=one["score"],
                shift_amount=shift_amount_list[0],
                full_shape=full_shape_list[0],
            )

        own = [one for one in self.results if one["image_id"] == self.tile]
        self._object_prediction_list_per_image = [[prediction(one) for one in own]]


def seen_in_tiles(random, objects, classes, size, tile, digits):
    """What a detector would find of the objects in each tile. Few digits make many ties."""
    results = []
    for number, corners in enumerate(get_slice_bboxes(size[1], size[0], tile, tile)):
        origin, end = np.tile(corners[:2], 2), np.tile(corners[2:], 2)
        found = np.clip(objects + random.normal(0, 1.5, objects.shape), origin, end) - origin
        for (x0, y0, x1, y1), category in zip(found.round(digits).tolist(), classes, strict=True):
            if x1 > x0 and y1 > y0:
                score = round(random.uniform(0.3, 1), digits + 1)
                box = [x0, y0, x1 - x0, y1 - y0]
                results.append(entry(box, image_id=number, category_id=int(category), score=score))
    return results


def check_against_sahi(unmap, results, size, tile):
    theirs = get_sliced_prediction(
        np.zeros((size[1], size[0], 3), np.uint8),
        Replay(results),
        tile,
        tile,
        perform_standard_pred=False,
        verbose=0,
    ).object_prediction_list
    report, ours = unmap(results, f"slice {tile}", "{}x{}".format(*size), "--merge", "--force")
    assert [(one["category_id"], one["score"]) for one in ours] == [
        (one.category.id, one.score.value) for one in theirs
    ]
    boxes = [one.bbox.to_xywh() for one in theirs]
    np.testing.assert_allclose([one["bbox"] for one in ours], boxes, rtol=0, atol=1e-8)
    return report


# From 2,000 boxes of a class on, SAHI takes another route.
@pytest.mark.parametrize(
    ("count", "classes", "largest", "digits"),
    [(60, 3, 300, 6), (300, 2, 80, 0), (300, 1, 12, 1), (400, 4, 150, 2), (1800, 1, 30, 0)],
)
def test_merges_as_sahi_does(unmap, count, classes, largest, digits):
    for seed in range(1 if count > 1000 else 3):
        random = np.random.default_rng([count, seed])
        size = random.integers(500, 900, 2).tolist()
        corners = random.uniform(0, size, (count, 2))
        objects = np.hstack([corners, corners + random.uniform(4, largest, (count, 2))])
        kinds = random.integers(0, classes, count)
        results = seen_in_tiles(random, objects, kinds, size, 256, digits)
        report = check_against_sahi(unmap, results, size, 256)
        assert report["seam_objects"] > 0 and report["written"] < report["read"]


def test_overlaps_of_exactly_a_half_fall_as_in_sahi(unmap):
    results = []
    for row in range(60):
        x, y, width = 0.1 * row, 4.1 * row, 20.2 + 0.2 * row
        results += [entry([x, y, width, 3.3], score=0.9), entry([x + width / 2, y, width, 3.3])]
    assert 60 < check_against_sahi(unmap, results, (256, 256), 256)["written"] < 120


def test_a_pile_of_boxes_is_merged_quickly(unmap):
    pile = [entry([i % 7, i % 11, 300, 300], image_id=i % 2) for i in range(50_000)]
    report, merged = unmap(pile, "slice 512 overlap=0.9", "520x512", "--merge")
    assert [one["bbox"] for one in merged] == [[0, 0, 314, 310]]
    assert (report["seam_objects"], report["seam_boxes"]) == (1, 50_000)


def test_duplicates_are_marked_without_merging(unmap):
    results = [entry([450, 9, 62, 60]), entry([40, 9, 99, 60], image_id=1), entry(image_id=1)]
    _, written = unmap(results, "slice 512", "1200x512", "--image-id", "42")
    assert [(one["image_id"], one["tiles"], one["at_seam"]) for one in written] == [
        (42, [0], True),
        (42, [1], True),
        (42, [1], False),
    ]


def test_other_keys_are_kept_and_shapes_are_mapped(unmap):
    shapes = {"keypoints": [10, 150, 2, 0, 0, 0], "segmentation": [[0, 140, 5, 140, 5, 145]]}
    mask = {"segmentation": {"size": [640, 640], "counts": "0"}}
    results = [entry(area=1000, mine={"ü": [1]}, **shapes), entry(image_id=None, **mask)]
    report, written = unmap(results, *LETTERBOX)
    mapped = {"keypoints": [20, 20, 2, 0, 0, 0], "segmentation": [[0, 0, 10, 0, 10, 10]]}
    box = [200, 20, 100, 40]
    assert written == [entry(box, area=4000, mine={"ü": [1]}, **mapped), entry(box)]
    assert "1 other shape was left out" in report["warnings"][0]


def test_boxes_are_clipped_and_what_is_left_out_is_counted(unmap):
    results = [entry([0, 130, 10, 20]), entry([0, 0, 10, 20]), entry(score=0.1)]
    report, written = unmap(results, *LETTERBOX, "--min-score", "0.5")
    assert [one["bbox"] for one in written] == [[0, 0, 20, 20]]
    assert (report["read"], report["outside"], report["below_score"]) == (3, 1, 1)
    assert "exists" in unmap([], *LETTERBOX, status=2)[0]["error"]
    _, written = unmap(results[:2], *LETTERBOX, "--no-clip", "--force")
    assert [one["bbox"] for one in written] == [[0, -20, 20, 40], [0, -280, 20, 40]]
    assert unmap([], *LETTERBOX, "--merge", "--force")[1] == []


@pytest.mark.parametrize(
    ("bbox", "words"), [([0.4, 0.5, 0.1, 0.2], "in pixels"), ([900, 9, 9, 9], "mapped already")]
)
def test_boxes_in_other_coordinates_give_a_warning(unmap, bbox, words):
    assert words in unmap([entry(bbox)], *LETTERBOX)[0]["warnings"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(unmap, encoding):
    text = json.dumps([entry()], indent=1).replace("\n", "\r\n")
    assert unmap(text.encode(encoding), *LETTERBOX)[1] == [entry([200, 20, 100, 40])]


@pytest.mark.parametrize(
    ("results", "words"),
    [
        ({"annotations": []}, "a data set's labels"),
        ([[1, 2, 3, 4]], "entry 1 is [1,2,3,4]"),
        ([entry(), entry([1, 2, 3])], "entry 2: bbox"),
        ([entry([1, 2, -3, 4])], "below 0"),
        ([entry(score=float("nan"))], "score"),
        ([entry(image_id="frame")], "image_id"),
        ([entry(image_id=3)], "image_id 3, and the pipeline gives 3 tiles"),
        ([entry(image_id=None)], "no image_id"),
        (b'[{"bbox": ', "not valid JSON"),
    ],
)
def test_bad_results_are_refused_by_name(unmap, results, words):
    report, written = unmap(results, "slice 512", "1200x512", status=2)
    assert words in report["error"] and "in.json" in report["error"] and written is False


@pytest.mark.parametrize("aligned", ["false", "true"])
def test_a_box_follows_a_grid(unmap, tmp_path, aligned):
    # Each row reads further to the right, most of all half-way down.
    rows, columns = np.mgrid[:300, :200].astype(np.float32)
    bulge = 20 * np.sin(np.pi * (rows + 0.5) / 300)
    np.save(tmp_path / "grid.npy", np.dstack([2 * columns + 0.5 + bulge, rows + 7]))
    pipeline = f"sample grid.npy units=pixels align-corners={aligned}"
    _, written = unmap([entry([120, 0, 20, 300])], pipeline, "500x400")
    np.testing.assert_allclose(written[0]["bbox"], [240, 7, 60, 300], atol=0.01)


def test_points_agree_with_opencv_for_each_matrix():
    random = np.random.default_rng(0)
    matrices = np.eye(3) + random.normal(
        0, [[0.1, 0.1, 9], [0.1, 0.1, 9], [1e-4, 1e-4, 0]], (5, 3, 3)
    )
    points = random.uniform(0, 200, (5, 7, 2))
    pairs = zip(points, matrices, strict=True)
    theirs = np.array([cv2.perspectiveTransform(own[None] - 0.5, m)[0] + 0.5 for own, m in pairs])
    faces = Pipeline("warp size=112x112 | normalize mean=1,2,3")
    given = {"source_size": (200, 200), "matrices": matrices, "item": range(5)}
    np.testing.assert_allclose(faces.to_output(points, **given), theirs, rtol=0, atol=1e-9)
    np.testing.assert_allclose(faces.to_source(theirs, **given), points, rtol=0, atol=1e-9)


def test_tiles_lie_where_sahi_cuts_them():
    corners = get_slice_bboxes(1080, 1920, 640, 640)
    whole = np.tile(np.float32([0, 0, 320, 320]), (len(corners), 1))
    tiles = Pipeline("slice 640 | yolo 320x320")
    assert tiles.to_source(whole, (1920, 1080), item=np.arange(8)).tolist() == corners
    assert tiles.to_source([-9, 0, 330, 9], (1920, 1080), item=1, clip=True)[2] == corners[1][2]
    assert tiles.to_source(np.empty((0, 4)), (1920, 1080), item=[]).shape == (0, 4)
    assert whole[1].tolist() == [0, 0, 320, 320]


@pytest.mark.parametrize(
    ("shape", "item", "words"),
    [
        ((3, 4), None, "say which"),
        ((3, 4), 8, "no item 8"),
        ((3, 4), 0.5, "whole numbers"),
        ((3, 4), [0, 1], "its shape"),
        ((3, 6), 0, "scores and classes"),
    ],
)
def test_mistaken_calls_are_named(shape, item, words):
    with pytest.raises(ValueError, match=words):
        Pipeline("slice 640").to_source(np.zeros(shape), (1920, 1080), item=item)
