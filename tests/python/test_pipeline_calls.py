"""The ways to call a Pipeline, on NumPy arrays."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from warplens import Pipeline, Planes, grid_sample


def noise(*shape):
    return np.random.default_rng(len(shape)).integers(0, 256, shape, np.uint8)


def test_a_list_gives_a_batch_and_out_is_filled():
    pipeline = pickle.loads(pickle.dumps(Pipeline("letterbox 16x16")))
    frames = [noise(20, 30, 3), noise(41, 17, 3)]
    out = np.empty((2, 16, 16, 3), np.uint8)
    assert pipeline(frames, out=out) is out
    assert np.array_equal(out, [pipeline(frame) for frame in frames])
    assert pipeline(frames[:1]).shape == (1, 16, 16, 3)


@pytest.mark.parametrize("last", ["to float16 nchw", "to bfloat16", "flip both"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_a_second_frame_of_a_kind_gives_what_a_first_would(last, dtype):
    text, frame = f"resize 5x4 | {last}", noise(3, 9, 3).astype(dtype)
    warm = Pipeline(text)
    for image in (frame, frame // 2, frame[::-1]):
        for layout in ("hwc", "chw"):
            found, expected = warm(image, layout=layout), Pipeline(text)(image, layout=layout)
            assert found.dtype == expected.dtype
            assert np.array_equal(found, expected)


def test_each_tile_is_the_crop_at_its_origin():
    pipeline, frame = Pipeline("slice 16x12 | normalize divide=255 | to nchw"), noise(30, 40, 3)
    tiles = zip(pipeline(frame), pipeline.origins(frame), strict=True)
    for tile, (x, y) in tiles:
        expected = frame[y : y + 12, x : x + 16].transpose(2, 0, 1) / np.float32(255)
        assert np.array_equal(tile, expected)


def test_matrices_make_one_item_each_and_there_may_be_none():
    pipeline, frame = Pipeline("warp size=4x5"), noise(20, 30, 3)
    crops = pipeline(frame, matrices=[[[1, 0, -x], [0, 1, -3]] for x in range(3)])
    assert np.array_equal(crops, [frame[3:8, x : x + 4] for x in range(3)])
    assert pipeline(frame, matrices=np.empty((0, 2, 3))).shape == (0, 5, 4, 3)


def test_planes_may_lie_apart():
    frame = noise(18, 16)
    nv12, i420 = Pipeline("yuv nv12"), Pipeline("yuv i420")
    assert np.array_equal(nv12(Planes(frame[:12], frame[12:].reshape(6, 8, 2))), nv12(frame))
    assert np.array_equal(i420(Planes(frame[:12], *frame[12:].reshape(2, 6, 8))), i420(frame))
    assert np.array_equal(
        nv12(np.stack([frame] * 2)[:, None], layout="nchw")[1, 0], nv12(frame)[..., 0]
    )


def test_threads_share_one_pipeline_over_more_sizes_than_it_keeps():
    pipeline = Pipeline("resize 5x5 like=opencv-nearest")
    frames = [np.full((9, 9 + n, 3), n % 256, np.uint8) for n in range(600)]
    with ThreadPoolExecutor(4) as pool:
        assert [result[2, 2, 0] for result in pool.map(pipeline, frames)] == [
            n % 256 for n in range(600)
        ]


@pytest.mark.parametrize(
    ("text", "image", "options", "message"),
    [
        ("flip both", [noise(8, 9, 3), noise(9, 9, 3)], {}, "one size"),
        ("resize 4x4", [noise(8, 9, 3), noise(8, 9)], {}, "type or channels"),
        ("flip both", [], {}, "no frames"),
        ("warp", noise(8, 9, 3), {"matrices": np.eye(3)}, r"\(N, 2, 3\)"),
        ("warp", [noise(8, 9, 3)] * 2, {"matrices": [np.eye(3)] * 3}, "3 for 2 frames"),
        ("warp", noise(8, 9, 3), {"matrices": [np.eye(3), np.zeros((3, 3))]}, "number 1"),
        ("yuv nv12", Planes(noise(8, 8), noise(4, 6)), {}, "4 rows of 8"),
        ("yuv nv12", noise(2, 18, 16), {}, "pass a list"),
        ("yuv i420", Planes(noise(8, 8), noise(4, 8)), {}, "has three"),
        ("flip both", Planes(noise(8, 8), noise(4, 8)), {}, "must start with yuv"),
        ("to float16", noise(8, 9, 3), {"out": np.empty((8, 9, 3), np.float32)}, "float16"),
    ],
)
def test_what_cannot_work_is_named(text, image, options, message):
    with pytest.raises(ValueError, match=message):
        Pipeline(text)(image, **options)


def test_grid_sample_keeps_float16_and_channels_last():
    features = noise(1, 5, 6, 8).astype(np.float16).transpose(0, 3, 1, 2)
    grid = np.random.default_rng(1).uniform(-1, 1, (1, 4, 7, 2))
    ours = grid_sample(features, grid)
    assert ours.transpose(0, 2, 3, 1).flags.c_contiguous
    wide = grid_sample(features, grid, out=np.empty(ours.shape, np.float32))
    np.testing.assert_array_equal(ours, wide.astype(np.float16), strict=True)
