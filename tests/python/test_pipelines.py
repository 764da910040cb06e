"""Pipelines on seeded sizes, against the real OpenCV, Pillow and NumPy.

tests/peers/test_pipeline_peers.py has the libraries that are too large for CI.
"""

import os
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import warplens
from PIL import Image
from scipy import ndimage
from skimage import transform

BACKENDS = ["reference", "cpu"] + ["cuda"] * warplens.has_gpu()
PILLOW_FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]


def seeded(count, channels=(1, 3, 4), dtype=np.uint8):
    """Noise of some size, and another size."""
    for seed in range(count):
        rng = np.random.default_rng(seed + int(os.environ.get("WARPLENS_SEED", "0")))
        width, height, to_width, to_height = rng.integers(2, 120, 4).tolist()
        if seed % 5 == 0:
            to_width, to_height = to_width // 4 + 1, to_height // 4 + 1
            width, height = to_width * (2 + seed % 3), to_height * (2 + seed % 3)
        shape = (height, width, channels[seed % len(channels)])
        top = 1 if dtype == np.float32 else np.iinfo(dtype).max + 1
        yield (rng.random(shape) * top).astype(dtype), (to_width, to_height)


def check(text, image, expected, tolerance=0, layout=None):
    for backend in BACKENDS:
        ours = warplens.Pipeline(text)(
            image, layout=layout or ("hwc" if image.ndim == 3 else "hw"), backend=backend
        )
        assert ours.dtype == expected.dtype, text
        assert np.squeeze(ours).shape == np.squeeze(expected).shape, (text, image.shape)
        error = np.abs(ours.astype(float).ravel() - expected.astype(float).ravel()).max()
        assert error <= tolerance, (text, image.shape, backend)


# The wheels' cubic and Lanczos sum in an order of their own, which shows at a tie.
@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("nearest", 0),
        ("linear", 0),
        ("area", 0),
        ("linear-exact", 0),
        ("cubic", 1),
        ("lanczos4", 1),
    ],
)
def test_opencv_resizes(name, levels):
    flag = getattr(cv2, "INTER_" + name.upper().replace("-", "_"))
    for image, size in seeded(40):
        expected = cv2.resize(image, size, interpolation=flag)
        check(f"resize {size[0]}x{size[1]} like=opencv-{name}", image, expected, levels)
    for image, size in seeded(10, dtype=np.float32):
        expected = cv2.resize(image, size, interpolation=flag)
        check(f"resize {size[0]}x{size[1]} like=opencv-{name}", image, expected, 2e-5)


@pytest.mark.parametrize(("name", "order"), [("linear", 1), ("spline", 3)])
def test_scipy_zooms(name, order):
    for image, (width, height) in seeded(20, channels=(1,), dtype=np.float32):
        plane = image[..., 0]
        zoom = np.divide((height, width), plane.shape)
        expected = ndimage.zoom(plane, zoom, order=order, mode="mirror")
        check(f"resize {width}x{height} like=scipy-{name}", plane, expected, 2e-5)


def test_skimage_resizes():
    for image, (width, height) in seeded(20, dtype=np.float32):
        text = f"resize {width}x{height} like=skimage-linear"
        check(text, image, transform.resize(image, (height, width)), 2e-5)
        blurred = transform.resize(
            image, (height, width), anti_aliasing=True, anti_aliasing_sigma=(0.6, 1.3, 0)
        )
        check(text + " sigma=1.3,0.6", image, blurred, 2e-5)


def test_pillows_transform_is_a_warp_with_its_own_cubic_and_a_hard_edge():
    for image, (width, height) in seeded(20, channels=(1,), dtype=np.float32):
        matrix = np.array([[0.91, 0.23, -3.1], [-0.17, 1.13, 2.3]])
        theirs = Image.fromarray(image[..., 0]).transform(
            (width, height), Image.AFFINE, matrix.ravel(), Image.BICUBIC
        )
        # Pillow has pixel centres on halves.
        matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
        text = f"warp {','.join(map(str, matrix.ravel()))} size={width}x{height} convention=inverse"
        text += " mode=bicubic a=-1 padding=border edge=0.5"
        u, v = np.tensordot(
            matrix, [*np.indices((height, width))[::-1], np.ones((height, width))], 1
        )
        on_edge = np.isclose(u % 1, 0.5) | np.isclose(v % 1, 0.5)
        ours = warplens.Pipeline(text)(image[..., 0], layout="hw")
        assert np.abs(ours - np.asarray(theirs))[~on_edge].max() <= 2e-5


def test_a_scale_samples_at_its_inverse():
    for image, size in seeded(30):
        scale = (size[0] + 40) / 100
        check(f"resize scale={scale}", image, cv2.resize(image, None, fx=scale, fy=scale))


@pytest.mark.parametrize("name", PILLOW_FILTERS)
def test_pillow_resizes(name):
    for image, size in seeded(40, channels=(1, 2, 3, 4)):
        picture = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image)
        expected = np.asarray(picture.resize(size, getattr(Image, name.upper())))
        check(f"resize {size[0]}x{size[1]} like=pillow-{name}", image, expected)


@pytest.mark.parametrize("name", ["nv12", "nv21", "i420", "yuyv", "uyvy"])
def test_yuv_is_cvtcolor(name):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        width, height = rng.integers(2, 40, 2) * 2
        shape = (height, width, 2) if "y" in name else (height * 3 // 2, width)
        frame = rng.integers(0, 256, shape, np.uint8)
        expected = cv2.cvtColor(frame, getattr(cv2, f"COLOR_YUV2RGB_{name.upper()}"))
        check(f"yuv {name} like=opencv", frame, expected)


def test_a_homography_is_warp_perspective():
    for image, size in seeded(15, dtype=np.float32):
        rng = np.random.default_rng(size)
        matrix = np.eye(3) + rng.uniform(-1, 1, (3, 3)) * [[0.3, 0.3, 9]] * [[1], [1], [0]]
        matrix[2, :2] = rng.uniform(-0.002, 0.002, 2)
        expected = cv2.warpPerspective(
            image, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        numbers = ",".join(map(str, matrix.ravel()))
        check(f"warp {numbers} convention=inverse size={size[0]}x{size[1]}", image, expected, 1e-4)


def test_values_are_numpys():
    for image, _ in seeded(6, channels=(3,)):
        floats = (image[..., ::-1] / np.float32(255) - np.float32(0.4)) / np.float32([0.2, 0.3, 2])
        text = "channels reverse | normalize divide=255 mean=0.4 std=0.2,0.3,2 | to "
        check(text + "float16 nchw", image, floats.astype(np.float16).transpose(2, 0, 1)[None])
        steps = np.rint(floats / np.float32(0.02)) - 3
        check(text + "int8 scale=0.02 zero=-3", image, steps.clip(-128, 127).astype(np.int8))
        check("channels grey", image, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
        check("turn 90 | flip vertical", image, np.rot90(image, -1)[::-1])


def test_a_mistake_names_its_stage_and_the_nearest_word():
    with pytest.raises(ValueError, match=r"stage 2.*opencv-linear"):
        warplens.Pipeline("flip both | resize 9x9 like=opencv-liner")


@pytest.mark.parametrize("library", ["opencv", "warplens"])
@pytest.mark.parametrize(
    "text",
    [
        "yolo 32x32 | to float16",
        "imagenet 16",
        "crop -3,2,30,50 fill=7 | turn 270 | channels 2,2,0 | pad 64x64 | to int8 chw scale=2",
        "slice 16x24 | resize scale=0.75 like=opencv-area | channels grey | to nhwc",
    ],
)
def test_copied_code_gives_the_tensor(program, tmp_path, library, text):
    image = np.random.default_rng(1).integers(0, 256, (37, 53, 3), np.uint8)
    np.save(tmp_path / "image.npy", image)
    command = [program, "apply", "image.npy", "--pipeline", text, "--code", library, "-o", "x.npy"]
    code = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
    names = {"image": image}
    exec(code, names)
    np.testing.assert_array_equal(names["output"], np.load(tmp_path / "x.npy"), strict=True)


def test_an_include_that_runs_upward_does_not_compile(root):
    commands = (root / "build/release/compile_commands.json").read_text().split('"command": "')
    for folder, upward in [
        ("warplens_core", "gpu/pipeline/pipeline.h"),
        ("warplens_io", "app/document/document.h"),
        ("warplens_ui_model", "ui/widgets/theme.h"),
    ]:
        command = next(one for one in commands if f"/{folder}.dir/" in one.split("\n")[0])
        paths = [Path(word[2:]) for word in command.split() if word.startswith("-I")]
        assert (root / upward).exists()
        assert any((path / "gpu/core/error.h").exists() for path in paths)
        assert not any((path / upward).exists() for path in paths), folder
