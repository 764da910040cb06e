"""Pipelines on seeded sizes, against libraries that are too large for CI.

pip install pytest opencv-python torch torchvision onnx onnxruntime ultralytics transformers
pytest tests/peers/test_pipeline_peers.py
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import torch.nn.functional as F
import transformers
from PIL import Image
from torchvision import models
from torchvision.transforms import v2
from ultralytics.data.augment import LetterBox
from ultralytics.utils.ops import scale_boxes
from warplens import Pipeline

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / os.environ.get("WARPLENS_BUILD", "build/release") / "bin/warplens-cli"
sys.path.append(str(ROOT / "tests/python"))
from test_pipelines import check, seeded  # noqa: E402


def planes(image):
    return torch.from_numpy(image).permute(2, 0, 1)[None]


def pixels(tensor):
    return tensor[0].permute(1, 2, 0).numpy()


@pytest.mark.parametrize("mode", ["bilinear", "bicubic", "lanczos"])
def test_torchvision_resizes(mode):
    for image, (width, height) in seeded(60):
        resize = v2.Resize((height, width), getattr(v2.InterpolationMode, mode.upper()))
        text = f"resize {width}x{height} like=torchvision-{mode}"
        check(text, image, pixels(resize(planes(image))))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("nearest", {}),
        ("nearest-exact", {}),
        ("area", {}),
        *[(mode, {}) for mode in ("bilinear", "bicubic")],
        *[(f"{mode}-aligned", {"align_corners": True}) for mode in ("bilinear", "bicubic")],
        *[(f"{mode}-antialias", {"antialias": True}) for mode in ("bilinear", "bicubic")],
    ],
)
def test_interpolate(name, options):
    mode = name.split("-")[0] if options else name
    for image, (width, height) in seeded(25, dtype=np.float32):
        expected = F.interpolate(planes(image), (height, width), mode=mode, **options)
        check(f"resize {width}x{height} like=torch-{name}", image, pixels(expected), 2e-5)


def test_the_short_side_and_the_centre_crop():
    for image, (side, _) in seeded(40, channels=(3,)):
        most = side + 20
        chain = v2.Compose([v2.Resize(side, max_size=most), v2.CenterCrop(side // 2 + 9)])
        if min(image.shape[:2]) * most < max(image.shape[:2]):
            continue
        text = f"resize short={side} max={most} like=torchvision-bilinear"
        text += f" | center-crop {side // 2 + 9} offset=round"
        check(text, image, pixels(chain(planes(image))))


@pytest.mark.parametrize(
    ("side", "weights"), [(224, models.ResNet18_Weights), (299, models.Inception_V3_Weights)]
)
def test_the_imagenet_preset(side, weights):
    chain = weights.IMAGENET1K_V1.transforms()
    for image, _ in seeded(4, channels=(3,)):
        check(f"imagenet {side}", image, chain(Image.fromarray(image)).numpy()[None], 1e-5)


@pytest.mark.parametrize(
    "coordinates",
    ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"],
)
@pytest.mark.parametrize(
    ("mode", "attribute", "setting"),
    [
        *[
            ("nearest", f'nearest_mode = "{rule}"', f"nearest={rule}")
            for rule in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
        ],
        ("linear", "antialias = 0", ""),
        ("linear", "antialias = 1", "antialias=true"),
        ("cubic", "antialias = 0", ""),
        ("cubic", "cubic_coeff_a = -0.5", "a=-0.5"),
        ("cubic", "antialias = 1", "antialias=true"),
    ],
)
def test_onnx_runtime(coordinates, mode, attribute, setting):
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 19]>
        resize (float[1, ?, ?, ?] x, int64[4] to) => (float[1, ?, ?, ?] y) {{
            y = Resize <mode = "{mode}", coordinate_transformation_mode = "{coordinates}",
                        {attribute}> (x, , , to) }}""")
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for image, (width, height) in seeded(12, dtype=np.float32):
        sizes = np.array([1, image.shape[2], height, width])
        (expected,) = session.run(None, {"x": planes(image).contiguous().numpy(), "to": sizes})
        text = f"resize {width}x{height} like=onnx-{mode} coordinates={coordinates} {setting}"
        check(text + " | to nchw", image, expected, 2e-5)


@pytest.mark.parametrize(
    ("options", "setting"),
    [({}, ""), ({"auto": True}, "stride=32"), ({"center": False}, "align=top-left")],
)
def test_ultralytics_letterbox(options, setting):
    for image, size in seeded(60, channels=(3,)):
        width, height = (side + 70 for side in size)
        expected = LetterBox((height, width), **options)(image=image)
        check(f"letterbox {width}x{height} {setting}", image, expected)


@pytest.mark.parametrize("auto", [False, True])
def test_ultralytics_scale_boxes(auto):
    random = np.random.default_rng(0)
    pipeline = Pipeline("letterbox 640x640" + " stride=32" * auto)
    for width, height in random.integers(50, 2000, (200, 2)).tolist():
        padded = LetterBox(auto=auto)(image=np.zeros((height, width, 3), np.uint8))[..., 0]
        # From an output that is cut to the stride, scale_boxes may guess another scale than
        # LetterBox used. So it is told where LetterBox has put the picture.
        rows, columns = (np.flatnonzero((padded == 0).any(axis)) for axis in (1, 0))
        known = (len(rows) / height, len(columns) / width), (columns[0], rows[0])
        boxes = np.sort(random.uniform(0, padded.shape[::-1], (50, 2, 2)), axis=1).reshape(50, 4)
        ours = pipeline.to_source(boxes, (width, height), clip=True)
        theirs = scale_boxes(padded.shape, boxes, (height, width), known if auto else None)
        assert np.abs(ours - theirs).max() < 1e-9


def applied(folder, image, pipeline, *options):
    np.save(folder / "image.npy", image)
    command = [PROGRAM, "apply", "image.npy", "--layout", "hwc", "--pipeline", pipeline, *options]
    done = subprocess.run(
        [*command, "--force", "-o", "x.npy"], cwd=folder, check=False, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return np.load(folder / "x.npy"), done.stdout


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *[
            (name, {})
            for name in ("ViT", "DeiT", "Beit", "CLIP", "Bit", "Siglip", "Blip", "ConvNext")
        ],
        *[(name, {}) for name in ("MobileNetV2", "Segformer", "Detr", "RTDetr", "Sam")],
        ("ConvNext", {"size": {"shortest_edge": 224}}),
        ("CLIP", {"size": {"shortest_edge": 50}, "crop_size": {"height": 61, "width": 61}}),
        ("ViT", {"resample": 0, "do_normalize": False}),
        ("ViT", {"resample": 1}),
    ],
)
def test_transformers(tmp_path, name, settings):
    processor = getattr(transformers, name + "ImageProcessor")(**settings)
    processor.save_pretrained(tmp_path)
    assert name in json.loads((tmp_path / "preprocessor_config.json").read_text()).get(
        "image_processor_type"
    )
    for width, height in np.random.default_rng(len(name)).integers(150, 900, (3, 2)):
        image = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
        expected = processor(Image.fromarray(image), return_tensors="pt")["pixel_values"].numpy()
        ours, _ = applied(tmp_path, image, "preprocessor_config.json")
        np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-5, strict=True)


@pytest.mark.parametrize("name", ["CLIP", "Bit", "Siglip", "Blip", "Sam"])
def test_transformers_on_grey(tmp_path, name):
    processor = getattr(transformers, name + "ImageProcessor")()
    (tmp_path / "named.json").write_text(
        json.dumps({"image_processor_type": type(processor).__name__})
    )
    image = np.random.default_rng(1).integers(0, 256, (150, 260), np.uint8)
    expected = processor(Image.fromarray(image), return_tensors="pt")["pixel_values"].numpy()
    ours, _ = applied(tmp_path, image[..., None], "named.json")
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-5, strict=True)


@pytest.mark.parametrize("library", ["opencv", "torchvision"])
@pytest.mark.parametrize(
    ("text", "tolerance"),
    [
        ("yolo 32x32 | to float16", 0),
        ("clip 16", 1e-5),
        ("resize short=20 like=torchvision-bicubic | center-crop 31x15 | to int8 scale=2", 0),
        ("normalize divide=255 | resize scale=0.7 like=torch-bicubic | turn 90", 2e-5),
        ("normalize divide=255 | resize 20x9 like=onnx-cubic a=-0.5 | flip both", 2e-5),
        ("slice 16x24 | resize 9x9 like=pillow-box | channels 2,2,0 | pad 1,2,3,4 fill=9", 0),
        ("normalize divide=255 | warp 1,0.1,2,0,1,3,0.002,0,1 padding=border", 1e-4),
    ],
)
def test_copied_code(tmp_path, library, text, tolerance):
    image = np.random.default_rng(1).integers(0, 256, (37, 53, 3), np.uint8)
    ours, code = applied(tmp_path, image, text, "--code", library)
    names = {"image": image if library == "opencv" else planes(image)}
    exec(code, names)
    np.testing.assert_allclose(np.asarray(names["output"]), ours, 0, tolerance, strict=True)
    with pytest.raises(AssertionError, match="image must be"):
        exec(code, {"image": image.swapaxes(0, 1) if library == "opencv" else torch.tensor(image)})
