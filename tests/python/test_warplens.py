"""The warplens module on NumPy arrays."""

import multiprocessing
import threading
import time

import cv2
import numpy as np
import pytest
import warplens

RANDOM = np.random.default_rng(2)
IMAGE = RANDOM.integers(0, 256, (40, 56, 3), np.uint8)
SHIFT = [[1, 0, 2], [0, 1, 3]]
PLANE, WIDE = np.zeros((8, 8), np.float32), np.zeros((8, 8), np.float64)


def shifted(image, fill=0):
    result = np.full_like(image, fill)
    result[3:, 2:] = image[:-3, :-2]
    return result


@pytest.mark.parametrize("backend", ["auto", "cpu", "reference"])
def test_a_warp_agrees_with_opencv(backend):
    matrix = cv2.getRotationMatrix2D((20, 20), 25, 1.2)
    ours = warplens.warp_affine(IMAGE, matrix, (33, 21), fill=(1, 2, 3), backend=backend)
    theirs = cv2.warpAffine(IMAGE, matrix, (33, 21), borderValue=(1, 2, 3))
    assert ours.dtype == np.uint8
    assert np.abs(ours.astype(int) - theirs).max() <= 1


@pytest.mark.parametrize(
    "arrange",
    [
        lambda a: a[..., 0],
        lambda a: a.transpose(2, 0, 1),
        lambda a: a.transpose(2, 0, 1)[None].astype(np.uint16),
        lambda a: np.stack([a, a]).astype(np.float64),
        lambda a: a[..., ::-1],
        lambda a: a[..., :1],
        lambda a: np.broadcast_to(a, (2, *a.shape)),
        np.asfortranarray,
    ],
)
def test_layouts_types_and_strides(arrange):
    assert np.array_equal(warplens.warp_affine(arrange(IMAGE), SHIFT), arrange(shifted(IMAGE)))
    tiles, boxes = warplens.slice_image(arrange(IMAGE), (32, 24), 0.25)
    assert boxes.tolist() == [[0, 0, 32, 24], [24, 0, 56, 24], [0, 16, 32, 40], [24, 16, 56, 40]]
    assert tiles.dtype == arrange(IMAGE).dtype
    assert np.array_equal(tiles, [arrange(IMAGE[y0:y1, x0:x1]) for x0, y0, x1, y1 in boxes])


def test_out_is_filled_in_place_and_its_gaps_are_left():
    canvas = np.full((50, 60, 3), 7, np.uint8)
    out = canvas[5:45, 2:58]
    assert warplens.warp_affine(IMAGE, SHIFT, out=out) is out
    assert np.array_equal(out, shifted(IMAGE))
    out[:] = 7
    assert (canvas == 7).all()


def test_out_may_have_its_channels_reversed():
    out = np.zeros_like(IMAGE)
    warplens.warp_affine(IMAGE, SHIFT, out=out[..., ::-1])
    assert np.array_equal(out, shifted(IMAGE)[..., ::-1])


def test_an_empty_batch_gives_an_empty_result():
    none = np.zeros((0, 3, 8, 8), np.float32)
    assert warplens.warp_affine(none, SHIFT, (5, 4)).shape == (0, 3, 4, 5)
    assert warplens.slice_image(none, 4, 0)[0].shape == (4, 0, 3, 4, 4)
    assert warplens.grid_sample(np.ones((1, 3, 8, 8)), np.zeros((1, 0, 1, 2))).shape == (1, 3, 0, 1)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_a_large_tile_is_padded_and_no_value_is_rounded(dtype):
    image = IMAGE.astype(dtype) + dtype(np.iinfo(dtype).max // 2 if dtype is np.int64 else 0)
    tiles, boxes = warplens.slice_image(image, 64, fill=(1, 1.7, 3))
    assert boxes.tolist() == [[0, 0, 56, 40]]
    assert np.array_equal(tiles[0, :40, :56], image)
    assert tiles[0, 63, 0].tolist() == tiles[0, 0, 63].tolist() == [1, 2, 3]


def test_no_tile_size_means_sahis_choice():
    slicing = pytest.importorskip("sahi.slicing")
    _, boxes = warplens.slice_image(np.zeros((1300, 1900), np.uint8))
    assert boxes.tolist() == slicing.get_slice_bboxes(1300, 1900)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int16", ">i4", "int64", "float16", "float64"])
def test_nearest_keeps_every_bit_and_the_type(dtype):
    size = np.dtype(dtype).itemsize
    noise = np.random.default_rng(1).integers(0, 2 if dtype == "bool" else 256, 6 * 7 * 3 * size)
    image = noise.astype(np.uint8).view(dtype).reshape(6, 7, 3)
    fill = 2**60 + 1 if dtype == "int64" else 1
    expected = np.full_like(image, fill)
    expected[:, 2:] = image[:, :-2]
    moved = warplens.warp_affine(image, [[1, 0, 2], [0, 1, 0]], mode="nearest", fill=fill)
    assert moved.dtype == image.dtype and moved.tobytes() == expected.tobytes()

    planes = image.transpose(2, 0, 1)[None]
    corners = np.array([[[[1, 1], [-1, 1]]]], np.float32)
    sampled = warplens.grid_sample(planes, corners, "nearest", align_corners=True)
    assert sampled.tobytes() == planes[:, :, -1:, [-1, 0]].tobytes()


@pytest.mark.parametrize("shape", [(8, 16, 16, 3), (2, 64, 64, 2), (2, 64, 64, 6), (2, 48, 64, 6)])
def test_a_batch_that_may_be_channels_last_is_not_guessed_at(shape):
    with pytest.raises(ValueError, match="layout"):
        warplens.warp_affine(np.zeros(shape, np.float32), SHIFT, (5, 4))


@pytest.mark.parametrize("shape", [(2, 512, 7, 7), (2, 64, 96, 160), (2, 3, 8, 90), (1, 9, 2, 2)])
def test_feature_maps_are_channels_first(shape):
    assert warplens.warp_affine(np.zeros(shape), SHIFT, (5, 4)).shape == (*shape[:2], 4, 5)


def test_a_diff_locates_the_worst_pixel():
    other = IMAGE.copy()
    other[7, 9, 2] ^= 4
    heatmap = np.empty((40, 56), np.float32)
    found = warplens.diff(IMAGE, other, out=heatmap)
    assert (found.passed, found.max_error, found["mismatches"]) == (False, 4, 1)
    assert found.worst == {"x": 9, "y": 7, "channel": 2, "item": 0}
    assert np.argwhere(heatmap).tolist() == [[7, 9]]
    assert warplens.diff(IMAGE, other, tolerance=4)
    floats = IMAGE.astype(np.float32)
    assert warplens.diff(floats, floats * np.float32(1 + 2e-6))
    assert not warplens.diff(floats, floats + np.float32(0.002))


def test_a_diff_of_float64_follows_the_definition():
    a, heatmap = np.zeros((2, 2, 1, 2)), np.empty((1, 2), np.float32)
    b = np.array([1, 0, 3, 0, 0, 0.5, -4, 0]).reshape(a.shape)
    for dtype in (np.float32, np.float64):
        found = warplens.diff(a.astype(dtype), b.astype(dtype), 0.5, out=heatmap)
        assert dict(found) == {
            "passed": False,
            "max_error": 4,
            "mean_error": 8.5 / 8,
            "rms_error": pytest.approx((26.25 / 8) ** 0.5),
            "mismatches": 2,
            "tolerance": 0.5,
            "bound": "0.5, as given",
            "bias": None,
            "layout": "nchw",
            "worst": {"x": 0, "y": 0, "channel": 1, "item": 1},
        }
        assert heatmap.tolist() == [[4, -0.5]]


def test_a_diff_sees_what_float32_would_hide():
    assert warplens.diff([[2**60]], [[2**60 + 1]]).max_error == 1
    assert not warplens.diff([[1e50]], [[-1e50]])
    assert not warplens.diff([[0]], [[2**24 + 1]], tolerance=2**24)
    assert warplens.diff([[0.0]], [[0.1]], tolerance=0.1)
    assert warplens.diff([[1e-50]], [[1.00000000001e-50]])
    assert not warplens.diff([[1e-50]], [[1.0000001e-50]])
    for dtype in (np.float32, np.float64):
        odd = np.array([[np.nan, np.inf, 1]], dtype)
        assert warplens.diff(odd, odd).passed
        found = warplens.diff(odd, np.array([[np.nan, np.inf, np.nan]], dtype))
        assert (found.mismatches, found.max_error) == (1, np.inf)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: warplens.warp_affine(IMAGE, np.zeros((2, 3))), "matrix"),
        (lambda: warplens.warp_affine(IMAGE, np.ones((3, 3))), "matrix: it must be 2 by 3"),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, (0, 5)), "size"),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, (2.5, 5)), "size"),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, fill=300), "fill: 300 does not fit"),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, backend="gpu"), "backend"),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, out=IMAGE), "overlaps"),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, out=IMAGE / 2), "out: it must be uint8"),
        (
            lambda: warplens.warp_affine(IMAGE, SHIFT, out=np.broadcast_to(IMAGE, IMAGE.shape)),
            "read-only",
        ),
        (lambda: warplens.warp_affine(IMAGE[:0], SHIFT), "image"),
        (lambda: warplens.warp_affine(None, SHIFT), "image"),
        (lambda: warplens.slice_image(IMAGE, 8, overlap=1), "overlap"),
        (lambda: warplens.diff(IMAGE, IMAGE[1:]), "b: its shape"),
        (lambda: warplens.diff(IMAGE, IMAGE, tolerance="a"), "tolerance"),
        (lambda: warplens.diff(PLANE, PLANE + 1, out=PLANE), "overlaps"),
        (lambda: warplens.warp_affine(np.zeros((13, 9, 9)), SHIFT), "give layout="),
        (lambda: warplens.warp_affine(IMAGE, [[1, 2], [3, 4], [5, 7]]), "matrix: it must be 2 by"),
        (lambda: warplens.warp_affine(IMAGE, [[1, 0, 0], [0, 1]]), "matrix: "),
        (lambda: warplens.warp_affine(IMAGE, SHIFT, mode=cv2.INTER_LINEAR), 'mode: "1" is not'),
        (lambda: warplens.slice_image(IMAGE, overlap=0.5), "overlap: it needs a tile size"),
        (lambda: warplens.slice_image(WIDE, 4, 0, out=WIDE.reshape(4, 4, 4)), "overlaps"),
        (lambda: warplens.slice_image(WIDE, 4, backend=None), "is not one of auto"),
        (lambda: warplens.slice_image(WIDE.astype(np.int8), 9, fill=200), "200 does not fit"),
    ],
)
def test_bad_arguments_are_value_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.skipif(warplens.has_gpu(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_a_runtime_error():
    with pytest.raises(RuntimeError, match=r"NVIDIA|CUDA"):
        warplens.warp_affine(IMAGE, SHIFT, backend="cuda")


def test_other_threads_run_during_a_call():
    out = np.zeros((2000, 2000), np.float32)
    options = {"mode": "bicubic", "padding": "border", "backend": "reference", "out": out}
    worker = threading.Thread(
        target=warplens.warp_affine, args=(np.ones((9, 9)), SHIFT), kwargs=options
    )
    worker.start()
    saw_it_half_done = False
    while worker.is_alive():
        saw_it_half_done |= out[0, 0] > 0 and out[-1, -1] == 0
        time.sleep(0.001)
    assert saw_it_half_done


def large_sum(_):
    return int(warplens.warp_affine(np.ones((900, 900), np.uint8), SHIFT).sum())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_can_compute():
    assert large_sum(0) == 897 * 898
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(large_sum, range(4)).get(60) == [897 * 898] * 4
