"""Preprocessing as people call it from real libraries, each with its true matrix.

A matrix takes output pixels to source pixels, and follows from the library's documented geometry.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import onnxruntime
import torch
import torch.nn.functional as F
import transformers
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage
from skimage import color, transform
from torchvision.transforms import v2
from ultralytics.data.augment import LetterBox

Array = Any
MEAN, STD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)


@dataclass
class Made:
    output: Array
    #: None for what must stay unexplained.
    matrix: Array | None
    is_nearest: bool = False
    #: What must be named, where no pipeline can give the pixels.
    cause: str | None = None


def shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def scaling(x: float, y: float) -> Array:
    return np.diag([x, y, 1.0])


def centres(source: Any, output: Any) -> Array:
    return shift(-0.5, -0.5) @ origin(source, output) @ shift(0.5, 0.5)


def origin(source: Any, output: Any) -> Array:
    return scaling(source[0] / output[0], source[1] / output[1])


def corners(source: Any, output: Any) -> Array:
    return origin(np.subtract(source, 1), np.subtract(output, 1))


def floored(source: Any, output: Any) -> Array:
    return shift(-0.5, -0.5) @ origin(source, output)


class Catalogue:
    def __init__(self, image: Array, random: np.random.Generator) -> None:
        self.image, self.picture = image, Image.fromarray(image)
        self.bytes = torch.from_numpy(image).permute(2, 0, 1)
        self.floats = self.bytes[None] / 255
        self.source = self.picture.size
        self.size = (int(random.integers(96, 260)), int(random.integers(96, 260)))
        self.side = int(random.integers(3, 9)) * 32
        self.stretch = centres(self.source, self.size)
        zoom = max(self.size) / min(self.source) * random.uniform(0.9, 1.6)
        turn = cv2.getRotationMatrix2D(np.divide(self.source, 2), random.uniform(-40, 40), zoom)
        self.forward = shift(*np.subtract(self.size, self.source) / 2) @ np.vstack(
            [turn, [0, 0, 1]]
        )
        self.inverse = np.linalg.inv(self.forward)
        self.tilt = np.array([[1, 0, 0], [0, 1, 0], [*random.uniform(-6e-4, 6e-4, 2), 1]])

    def resized(self, image: Array | None = None, flag: int = cv2.INTER_LINEAR) -> Array:
        return cv2.resize(self.image if image is None else image, self.size, interpolation=flag)

    def short_crop(self, short: int, side: int, halve: Callable[[int], int]) -> Array:
        size = [int(short * length / min(self.source)) for length in self.source]
        return centres(self.source, size) @ shift(*(halve(length - side) for length in size))

    def opencv(self) -> dict[str, Callable[[], Made]]:
        image, (width, height) = self.image, self.source
        box = image[height // 7 : height - 11, width // 5 : width - 30]
        middle = (width * 3 // 4, height * 3 // 4)
        factor = round(self.side / width, 2)

        def flagged(name: str) -> Callable[[], Made]:
            return lambda: Made(self.resized(flag=getattr(cv2, f"INTER_{name}")), self.stretch)

        def warped(flag: int, border: int) -> Callable[[], Made]:
            return lambda: Made(
                cv2.warpAffine(
                    image,
                    self.forward[:2],
                    self.size,
                    flags=flag,
                    borderMode=border,
                    borderValue=(114,) * 3,
                ),
                self.inverse,
                flag == cv2.INTER_NEAREST,
            )

        tilted = self.inverse @ self.tilt
        return {
            f"cv2 {name}": flagged(name)
            for name in ("LINEAR", "CUBIC", "AREA", "LANCZOS4", "LINEAR_EXACT")
        } | {
            "cv2 NEAREST": lambda: Made(
                self.resized(flag=cv2.INTER_NEAREST), floored(self.source, self.size), True
            ),
            "cv2 fx": lambda: Made(
                cv2.resize(image, None, fx=factor, fy=factor), centres((1, 1), (factor, factor))
            ),
            "cv2 crop": lambda: Made(
                self.resized(box),
                shift(width // 5, height // 7) @ centres(box.shape[1::-1], self.size),
            ),
            "cv2 flip": lambda: Made(
                self.resized(cv2.flip(image, 1)),
                shift(width - 1, 0) @ scaling(-1, 1) @ self.stretch,
            ),
            "cv2 rotate": lambda: Made(
                self.resized(cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE)),
                np.array([[0, 1, 0], [-1, 0, height - 1], [0, 0, 1]])
                @ centres((height, width), self.size),
            ),
            "cv2 square pad": lambda: Made(
                self.resized(
                    cv2.copyMakeBorder(
                        image,
                        0,
                        max(width - height, 0),
                        0,
                        max(height - width, 0),
                        cv2.BORDER_CONSTANT,
                    )
                ),
                centres([max(self.source)] * 2, self.size),
            ),
            "cv2 twice": lambda: Made(self.resized(cv2.resize(image, middle)), self.stretch),
            "cv2 grey first": lambda: Made(
                self.resized(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)), self.stretch
            ),
            "cv2 grey last": lambda: Made(
                cv2.cvtColor(self.resized(), cv2.COLOR_BGR2GRAY), self.stretch
            ),
            "cv2 blob": lambda: Made(
                cv2.dnn.blobFromImage(image, 1 / 127.5, self.size, (127.5,) * 3, True), self.stretch
            ),
            "cv2 Caffe mean": lambda: Made(
                cv2.dnn.blobFromImage(image, 1, self.size, (104, 177, 123)), self.stretch
            ),
            "cv2 float16": lambda: Made(
                ((self.resized() / np.float32(255) - MEAN) / STD).astype(np.float16), self.stretch
            ),
            "cv2 int8": lambda: Made(
                np.clip(
                    np.rint((self.resized() / np.float32(255) - MEAN) / STD / np.float32(0.021))
                    - 5,
                    -128,
                    127,
                ).astype(np.int8),
                self.stretch,
            ),
            "cv2 warp linear": warped(cv2.INTER_LINEAR, cv2.BORDER_CONSTANT),
            "cv2 warp cubic": warped(cv2.INTER_CUBIC, cv2.BORDER_REPLICATE),
            "cv2 warp nearest": warped(cv2.INTER_NEAREST, cv2.BORDER_REFLECT_101),
            "cv2 perspective": lambda: Made(
                cv2.warpPerspective(image, np.linalg.inv(tilted), self.size), tilted
            ),
        }

    def pillow(self) -> dict[str, Callable[[], Made]]:
        picture, edges = self.picture, shift(0.5, 0.5) @ self.inverse @ shift(-0.5, -0.5)

        def resized(name: str) -> Callable[[], Made]:
            return lambda: Made(
                np.asarray(picture.resize(self.size, Image.Resampling[name])),
                self.stretch,
                name == "NEAREST",
            )

        def turned(name: str) -> Callable[[], Made]:
            return lambda: Made(
                np.asarray(
                    picture.transform(
                        self.size,
                        Image.Transform.AFFINE,
                        edges[:2].ravel().tolist(),
                        Image.Resampling[name],
                    )
                ),
                self.inverse,
            )

        def padded() -> Made:
            inner = ImageOps.contain(picture, self.size).size
            start = [
                round((room - length) / 2) for room, length in zip(self.size, inner, strict=True)
            ]
            return Made(
                np.asarray(ImageOps.pad(picture, self.size, color=(128, 128, 128))),
                centres(self.source, inner) @ shift(-start[0], -start[1]),
            )

        return {f"Pillow {filter.name}": resized(filter.name) for filter in Image.Resampling} | {
            "Pillow transform bilinear": turned("BILINEAR"),
            "Pillow transform bicubic": turned("BICUBIC"),
            "Pillow pad": padded,
            "Pillow grey": lambda: Made(
                np.asarray(picture.convert("L").resize(self.size)), self.stretch
            ),
        }

    def pytorch(self) -> dict[str, Callable[[], Made]]:
        shape, side = self.size[::-1], self.side

        def interpolated(mode: str, matrix: Array, **options: bool) -> Callable[[], Made]:
            return lambda: Made(
                F.interpolate(self.floats, shape, mode=mode, **options).numpy(),
                matrix,
                "nearest" in mode,
            )

        def classifier(image: Any) -> Callable[[], Made]:
            steps = [
                v2.Resize(side + 32),
                v2.CenterCrop(side),
                v2.ToImage(),
                v2.ToDtype(torch.float32, scale=True),
                v2.Normalize(MEAN.tolist(), STD.tolist()),
            ]
            return lambda: Made(
                v2.Compose(steps)(image).numpy(),
                self.short_crop(side + 32, side, lambda margin: round(margin / 2)),
            )

        def sampled() -> Made:
            units = [
                shift(-1, -1) @ scaling(2 / w, 2 / h) @ shift(0.5, 0.5)
                for w, h in (self.source, self.size)
            ]
            theta = torch.tensor(units[0] @ self.inverse @ np.linalg.inv(units[1]))[
                None, :2
            ].float()
            grid = F.affine_grid(theta, [1, 3, *shape], False)
            return Made(F.grid_sample(self.floats, grid, align_corners=False).numpy(), self.inverse)

        def letterboxed(auto: bool) -> Made:
            output = LetterBox((side, side), auto=auto)(image=self.image)
            inner = [round(length * side / max(self.source)) for length in self.source]
            start = [
                (room - length) // 2
                for room, length in zip(output.shape[1::-1], inner, strict=True)
            ]
            return Made(
                output[None, ..., ::-1].transpose(0, 3, 1, 2) / np.float32(255),
                centres(self.source, inner) @ shift(-start[0], -start[1]),
            )

        return {
            "torch bilinear": interpolated("bilinear", self.stretch),
            "torch bicubic": interpolated("bicubic", self.stretch),
            "torch aligned": interpolated(
                "bilinear", corners(self.source, self.size), align_corners=True
            ),
            "torch antialias": interpolated("bicubic", self.stretch, antialias=True),
            "torch area": interpolated("area", self.stretch),
            "torch nearest": interpolated("nearest", floored(self.source, self.size)),
            "torch nearest-exact": interpolated("nearest-exact", self.stretch),
            "torch affine_grid": sampled,
            "torchvision on a picture": classifier(self.picture),
            "torchvision on bytes": classifier(self.bytes),
            "torchvision grey": lambda: Made(
                v2.Resize(shape)(v2.Grayscale()(self.floats)).numpy(), self.stretch
            ),
            "Ultralytics": lambda: letterboxed(False),
            "Ultralytics auto": lambda: letterboxed(True),
        }

    def processors(self) -> dict[str, Callable[[], Made]]:
        def processed(name: str, matrix: Array) -> Callable[[], Made]:
            processor = getattr(transformers, f"{name}ImageProcessor")
            return lambda: Made(np.asarray(processor()(self.picture)["pixel_values"][0]), matrix)

        def square(side: int) -> Array:
            return centres(self.source, (side, side))

        return {
            f"transformers {name}": processed(name, matrix)
            for name, matrix in {
                "ViT": square(224),
                "Siglip": square(224),
                "Blip": square(384),
                "Segformer": square(512),
                "DeiT": square(256) @ shift(16, 16),
                "CLIP": self.short_crop(224, 224, lambda margin: margin // 2),
                "MobileNetV2": self.short_crop(256, 224, lambda margin: margin // 2),
            }.items()
        }

    def runtimes(self) -> dict[str, Callable[[], Made]]:
        shape = self.size[::-1]
        aligned = corners(self.source, self.size)

        def onnx(matrix: Array, mode: str, coordinates: str, **options: Any) -> Callable[[], Made]:
            node = helper.make_node(
                "Resize",
                ["x", "", "", "sizes"],
                ["y"],
                mode=mode,
                coordinate_transformation_mode=coordinates,
                **options,
            )
            x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
            graph = helper.make_graph(
                [node],
                "resize",
                [x],
                [y],
                [numpy_helper.from_array(np.array([1, 3, *shape], np.int64), "sizes")],
            )
            model = helper.make_model(
                graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)]
            )
            return lambda: Made(
                onnxruntime.InferenceSession(model.SerializeToString()).run(
                    None, {"x": self.floats.contiguous().numpy()}
                )[0],
                matrix,
                mode == "nearest",
            )

        def zoomed(order: int) -> Callable[[], Made]:
            factors = (*np.divide(shape, self.source[::-1]), 1)
            return lambda: Made(
                ndimage.zoom(self.image.astype(np.float32), factors, order=order, mode="mirror"),
                aligned,
            )

        return {
            "ONNX linear": onnx(self.stretch, "linear", "half_pixel"),
            "ONNX asymmetric": onnx(origin(self.source, self.size), "linear", "asymmetric"),
            "ONNX cubic -0.5": onnx(aligned, "cubic", "align_corners", cubic_coeff_a=-0.5),
            "ONNX cubic -0.6": onnx(self.stretch, "cubic", "half_pixel", cubic_coeff_a=-0.6),
            "ONNX antialias": onnx(self.stretch, "linear", "half_pixel", antialias=1),
            "ONNX nearest": onnx(
                floored(self.source, self.size), "nearest", "asymmetric", nearest_mode="floor"
            ),
            "SciPy linear": zoomed(1),
            "SciPy spline": zoomed(3),
            "skimage resize": lambda: Made(transform.resize(self.image, shape), self.stretch),
            "skimage warp": lambda: Made(
                transform.warp(self.image, self.inverse, output_shape=shape), self.inverse
            ),
            "skimage grey": lambda: Made(
                transform.resize(color.rgb2gray(self.image), shape, anti_aliasing=False),
                self.stretch,
            ),
        }

    def mistakes(self) -> dict[str, Callable[[], Made]]:
        even = self.image[: self.source[1] // 2 * 2, : self.source[0] // 2 * 2]

        def swapped() -> Made:
            frame = cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420)
            return Made(
                self.resized(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_YV12)), None, cause="yuv-swapped"
            )

        def compressed() -> Made:
            file = io.BytesIO()
            Image.fromarray(self.resized()).save(file, "JPEG", quality=60)
            return Made(np.asarray(Image.open(file)), None)

        small = Image.fromarray(self.resized())
        return {
            "YV12 for I420": swapped,
            "gamma": lambda: Made(
                np.rint(255 * (self.resized() / 255) ** 0.85).astype(np.uint8), None
            ),
            "blur": lambda: Made(cv2.GaussianBlur(self.resized(), (5, 5), 1.2), None),
            "sharpening": lambda: Made(np.asarray(small.filter(ImageFilter.SHARPEN)), None),
            "compression": compressed,
        }

    def all(self) -> dict[str, Callable[[], Made]]:
        return (
            self.opencv()
            | self.pillow()
            | self.pytorch()
            | self.processors()
            | self.runtimes()
            | self.mistakes()
        )
