import subprocess
import sys

import cv2
import numpy as np
import pytest
from explaining import bilinear, decoded, nv12_of, photo
from PIL import Image, ImageOps
from skimage import transform

IMAGE = photo()
SIZE = (150, 110)
TILTED = np.array([[1.7, -0.2, 45], [0.1, 1.3, 20], [2e-4, -1.5e-3, 1]])


def test_a_seeded_part_of_the_generators_cases_is_explained(root):
    script = root / "tests/peers/check_explain.py"
    command = [sys.executable, script, "--seed", "7", "--cases", "40"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "make",
    [
        lambda: cv2.warpPerspective(IMAGE, np.linalg.inv(TILTED), SIZE),
        lambda: cv2.resize(cv2.resize(IMAGE, (266, 166)), SIZE),
        lambda: cv2.cvtColor(cv2.resize(IMAGE, SIZE), cv2.COLOR_RGB2GRAY),
        lambda: cv2.resize(
            cv2.rotate(IMAGE, cv2.ROTATE_90_CLOCKWISE), SIZE, interpolation=cv2.INTER_LANCZOS4
        ),
        lambda: cv2.resize(IMAGE, None, fx=0.37, fy=0.37),
        lambda: np.asarray(Image.fromarray(IMAGE).crop((-20, 30, 300, 270)).resize(SIZE)),
        lambda: transform.resize(IMAGE, SIZE[::-1], anti_aliasing_sigma=(0.9, 0.9, 0)).astype(
            np.float32
        ),
        lambda: np.clip(
            np.rint(cv2.resize(IMAGE, SIZE) / np.float32(255) / np.float32(0.0042)) - 120, -128, 127
        ).astype(np.int8),
    ],
    ids=["perspective", "twice", "grey", "turned", "scale", "past the edge", "Gaussian", "int8"],
)
def test_the_answer_replays(explain, make):
    output = make()
    answer = explain(IMAGE, output)
    assert answer["verdict"] == "explained"
    again = explain.applied(answer["pipeline"])
    assert (again.shape, again.dtype) == (output.shape, output.dtype)
    level = 1 / 255 if output.dtype == np.float32 else 1
    assert np.abs(again.astype(float) - output).max() <= level


def test_weights_of_eight_bits_are_close(explain):
    y, x = (np.mgrid[:110, :150] + 0.5) * np.reshape([250 / 110, 400 / 150], (2, 1, 1)) - 0.5
    output = bilinear(IMAGE, np.rint(x * 256) / 256, np.rint(y * 256) / 256).astype(np.float32)
    answer = explain(IMAGE, output)
    assert answer["verdict"] == "close"
    assert np.abs(explain.applied(answer["pipeline"]) - output).max() <= 1


@pytest.mark.parametrize(
    "change",
    [
        lambda small: np.rint(255 * (small / 255) ** 0.97).astype(np.uint8),
        lambda small: cv2.GaussianBlur(small, (3, 3), 0.8),
        lambda small: cv2.addWeighted(small, 1.5, cv2.blur(small, (3, 3)), -0.5, 0),
    ],
    ids=["gamma", "blur", "sharpening"],
)
def test_what_no_stage_does_stays_unexplained(explain, change):
    answer = explain(IMAGE, change(cv2.resize(IMAGE, SIZE)))
    assert (answer["verdict"], answer["causes"]) == ("unexplained", [])
    assert not any(
        "estimated to" in one["text"] or "as by" in one["text"] for one in answer["findings"]
    )


@pytest.mark.parametrize(
    ("options", "causes"),
    [
        ({}, []),
        ({"red": 0.2126, "blue": 0.0722}, ["yuv-matrix"]),
        ({"is_full": True}, ["yuv-range"]),
        ({"swaps": True}, ["yuv-swapped"]),
        ({"swaps": True, "is_full": True}, ["yuv-swapped", "yuv-range"]),
    ],
)
def test_a_trip_through_yuv_is_seen_from_the_rgb_source(explain, options, causes):
    output = cv2.resize(decoded(nv12_of(IMAGE), **options), SIZE)
    assert explain(IMAGE, output / np.float32(255))["causes"] == causes


def test_another_jpeg_decoder(explain):
    Image.fromarray(IMAGE).save("a.jpg", quality=90, subsampling="4:2:0")
    with Image.open("a.jpg") as picture:
        assert "jpeg-decoder" not in explain("a.jpg", cv2.resize(np.array(picture), SIZE))["causes"]
    with Image.open("a.jpg") as picture:
        picture.draft("YCbCr", picture.size)
        planes = np.array(picture)
    # One that repeats each chroma sample, where libjpeg blends them.
    planes[..., 1:] = planes[::2, ::2, 1:].repeat(2, 0).repeat(2, 1)
    output = cv2.resize(cv2.cvtColor(planes[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB), SIZE)
    answer = explain("a.jpg", output)
    assert answer["causes"] == ["jpeg-decoder"]
    both = explain("a.jpg", output[..., ::-1], "--meant", "resize 150x110")
    assert both["causes"] == ["jpeg-decoder", "channel-order"]
    scope = {"cv2": cv2, "path": "a.jpg"}
    exec(answer["findings"][0]["code"], scope)
    assert np.array_equal(scope["image"], explain.applied("channels 0,1,2", "a.jpg"))


@pytest.mark.parametrize("orientation", range(2, 9))
def test_an_ignored_exif_orientation(explain, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(IMAGE).save("a.jpg", exif=exif)
    with Image.open("a.jpg") as picture:
        answer = explain("a.jpg", np.asarray(picture.resize(SIZE)))
    assert answer["causes"] == ["orientation"]
    scope = {"Image": Image, "ImageOps": ImageOps, "path": "a.jpg"}
    exec(answer["findings"][0]["code"], scope)
    assert explain("a.jpg", np.asarray(scope["image"].resize(SIZE)))["causes"] == []


@pytest.mark.parametrize("odd", [0, 2])
def test_every_item_of_a_batch_is_checked(explain, odd):
    batch = np.stack([IMAGE, IMAGE[::-1], IMAGE[:, ::-1]])
    output = np.stack([cv2.resize(item, SIZE) for item in batch])
    assert explain(batch, output)["verdict"] == "explained"
    output[odd] = output[1]
    answer = explain(batch, output)
    assert answer["verdict"] == "unexplained"
    assert answer["findings"][0]["text"].startswith(f"Item {odd} ")


def test_missing_values_do_not_derail_it(explain):
    source = IMAGE.astype(np.float32)
    source[100, 100] = -9999
    assert explain(source, cv2.resize(source, SIZE))["verdict"] == "explained"
    source[np.random.default_rng(1).random((250, 400)) < 0.01] = np.nan
    assert explain(source, cv2.resize(source, SIZE))["verdict"] == "explained"


def test_a_mostly_unwritten_output_is_a_defect(explain):
    output = cv2.warpAffine(IMAGE, np.array([[0.9, 0.2, -20], [-0.2, 0.9, 30]]), (300, 200))
    output[40:] = 0
    assert explain(IMAGE, output, "--matrix", "0.9,0.2,-20,-0.2,0.9,30")["causes"] == ["defect"]


def test_a_flow_made_for_the_other_align_corners(explain):
    y, x = np.mgrid[:250, :400]
    flow = np.dstack([3 * np.sin(y / 19), 2 * np.cos(x / 23)]).astype(np.float32)
    np.save("flow.npy", flow)
    u, v = (x + flow[..., 0]) * 400 / 399 - 0.5, (y + flow[..., 1]) * 250 / 249 - 0.5
    output = bilinear(IMAGE, u, v).astype(np.float32)
    answer = explain(IMAGE.astype(np.float32), output, "--grid", "flow.npy", "--grid-units", "flow")
    assert answer["causes"] == ["align-corners"]


def test_the_fix_for_aliasing_keeps_the_crop(explain):
    box = (60, 25, 371, 228)
    answer = explain(IMAGE, cv2.resize(IMAGE[25:228, 60:371], SIZE))
    code = next(one["code"] for one in answer["findings"] if one["cause"] == "missing-antialiasing")
    right = Image.fromarray(IMAGE).resize(SIZE, Image.BILINEAR, box)
    assert np.array_equal(eval(code, {"np": np, "Image": Image, "image": IMAGE}), right)
