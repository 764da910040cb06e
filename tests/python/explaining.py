"""A deployment written with OpenCV and NumPy, into which mistakes can be planted."""

import json
import subprocess

import cv2
import numpy as np
from PIL import Image
from skimage import data

SIDE = 160
MEANT = f"letterbox {SIDE}x{SIDE} | normalize divide=255 | to float32 nchw"


def photo(name="coffee"):
    return np.array(
        Image.fromarray(getattr(data, name)()).resize((400, 250), Image.Resampling.LANCZOS)
    )


def bilinear(image, x, y):
    """At the points, with the edge repeated, and not rounded."""
    x, y = np.clip(x, 0, image.shape[1] - 1), np.clip(y, 0, image.shape[0] - 1)
    left, top = x.astype(int), y.astype(int)
    right, low = np.minimum(left + 1, image.shape[1] - 1), np.minimum(top + 1, image.shape[0] - 1)
    a, b = (x - left)[..., None], (y - top)[..., None]
    upper = image[top, left] * (1 - a) + image[top, right] * a
    return upper * (1 - b) + (image[low, left] * (1 - a) + image[low, right] * a) * b


def deployed(image, *mistakes):
    """MEANT on a picture that is wider than high, but for the mistakes, named by their causes."""
    if "orientation" in mistakes:
        image = image[::-1]
    height = round(image.shape[0] * SIDE / image.shape[1])
    across, down = image.shape[1] / SIDE, image.shape[0] / height
    y, x = np.mgrid[:height, :SIDE]
    points = (x + 0.5) * across - 0.5, (y + 0.5) * down - 0.5
    if "half-pixel" in mistakes:
        points = x * across, y * down
    if "align-corners" in mistakes:
        points = x * (image.shape[1] - 1) / (SIDE - 1), y * (image.shape[0] - 1) / (height - 1)
    small = np.floor(bilinear(image, *points) + (0 if "truncation" in mistakes else 0.5) + 1e-9)
    if "filter" in mistakes:
        small = cv2.resize(image, (SIDE, height), interpolation=cv2.INTER_AREA)
    top = (SIDE - height) // 2 + (2 if "offset" in mistakes else 0)
    boxed = np.full((SIDE, SIDE, 3), 128 if "fill" in mistakes else 114, np.float32)
    boxed[top : top + height] = small
    if "channel-order" in mistakes:
        boxed = boxed[..., ::-1]
    values = boxed / 127.5 - 1 if "normalization" in mistakes else boxed / 255
    return np.ascontiguousarray(values.transpose(2, 0, 1)[None])


def nv12_of(image):
    planar = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
    chroma = planar[len(image) :].reshape(2, -1).T.reshape(-1, image.shape[1])
    return np.vstack([planar[: len(image)], chroma])


def decoded(frame, red=0.299, blue=0.114, is_full=False, swaps=False):
    """By the standards' formulas."""
    height = len(frame) * 2 // 3
    chroma = frame[height:].reshape(height // 2, -1, 2).repeat(2, 0).repeat(2, 1) - 128.0
    u, v = np.moveaxis(chroma[..., :: -1 if swaps else 1], 2, 0) * (1 if is_full else 255 / 224)
    luma = frame[:height] * 1.0 if is_full else (frame[:height] - 16.0) * 255 / 219
    r, b = luma + v * (2 - 2 * red), luma + u * (2 - 2 * blue)
    rgb = np.dstack([r, (luma - red * r - blue * b) / (1 - red - blue), b])
    return np.clip(np.floor(rgb + 0.5), 0, 255).astype(np.uint8)


class Explainer:
    def __init__(self, program):
        self.program = program

    def run(self, *arguments):
        return subprocess.run(
            [self.program, *arguments], capture_output=True, text=True, check=False
        )

    def __call__(self, source, output, *options):
        if not isinstance(source, str):
            np.save("source.npy", source)
            source = "source.npy"
        np.save("output.npy", output)
        done = self.run("explain", source, "output.npy", "--json", *options)
        answer = json.loads(done.stdout)
        assert done.returncode == (answer["verdict"] != "explained"), done.stderr
        return answer

    def applied(self, pipeline, source="source.npy"):
        done = self.run("apply", source, "--pipeline", pipeline, "-o", "again.npy", "--force")
        assert done.returncode == 0, done.stderr
        return np.load("again.npy")


def fix_of(answer, cause, image):
    code = next(one["code"] for one in answer["findings"] if one["cause"] == cause)
    scope = {"image": image}
    exec(code, scope)
    return scope["output"]
