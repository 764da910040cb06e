"""The module that existing scripts import. No test here would pass on NaN."""

import itertools
import multiprocessing
import subprocess
import sys

import grid_sampler_cuda
import numpy as np
import pytest
import warplens
from grid_sampler_cuda import create_test_grid, create_test_input, grid_sampler

pytestmark = pytest.mark.filterwarnings("ignore:grid_sampler runs on the CPU")

MODES = ("nearest", "bilinear", "bicubic")
PADDINGS = ("zeros", "border", "reflection")
A = np.arange(1, 10).reshape(1, 1, 3, 3)
B = np.array([[[[1.0, 2], [3, 4]]]])


def at(image, points, **options):
    return grid_sampler(image, [[points]], **options).ravel().tolist()


def centres(count):
    line = (2 * np.arange(count) + 1) / count - 1
    return np.stack(np.meshgrid(line, line), axis=-1)[None]


@pytest.mark.parametrize("mode", MODES)
def test_pixel_centres_give_exact_values(mode):
    image = create_test_input(2, 3, 4, 4)
    result = grid_sampler(image, centres(4).repeat(2, axis=0), mode)
    assert result.dtype == np.float32
    assert result.tolist() == image.tolist()


@pytest.mark.parametrize(
    ("padding", "expected"),
    [("zeros", [0.25, 0.5, 0.75, 1]), ("border", [1, 2, 3, 4]), ("reflection", [2.5] * 4)],
)
def test_the_paddings_outside_the_image(padding, expected):
    outside = [(-2, -2), (2, -2), (-2, 2), (2, 2)]
    assert at(B, outside, padding_mode=padding, align_corners=True) == expected


def test_both_alignments():
    diagonal = [(-1, -1), (0, 0), (1, 1)]
    assert at(A, diagonal, align_corners=True) == [1, 5, 9]
    assert at(A, diagonal) == [0.25, 5, 2.25]


@pytest.mark.parametrize("scale", [1e-10, 1e10, 0, -1])
def test_extreme_magnitudes(scale):
    assert at(B * scale, [(-1, -1)]) == [pytest.approx(scale / 4, rel=1e-6, abs=0)]


def test_ten_identity_passes_lose_almost_nothing():
    result = image = np.arange(1, 17).reshape(1, 1, 4, 4)
    for _ in range(10):
        result = grid_sampler(result, create_test_grid(1, 4, 4), align_corners=True)
    assert np.abs(result - image).max() <= 2e-5


@pytest.mark.parametrize(
    ("mode", "padding", "aligned"), list(itertools.product(MODES, PADDINGS, (0, 1)))
)
def test_agrees_with_pytorch(recorded, mode, padding, aligned):
    result = grid_sampler(recorded["source"], recorded["grid"], mode, padding, bool(aligned))
    # The last row of the second item has the coordinates that are not finite.
    expected = recorded[f"grid/{mode}/{padding}/{aligned}"]
    assert np.abs(result - expected)[:, :, :3].max() < 1e-5
    np.testing.assert_allclose(result, expected, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1e-3, 1, 1e3, 1e6])
def test_reruns_are_identical(scale):
    random = np.random.default_rng(1)
    image = random.uniform(-scale, scale, (2, 3, 40, 50))
    grid = random.uniform(-1, 1, (2, 30, 20, 2))
    first = grid_sampler(image, grid)
    assert 0.5 * scale < np.abs(first).max() <= scale
    assert all((grid_sampler(image, grid) == first).all() for _ in range(3))


@pytest.mark.parametrize("dtype", [bool, np.uint8, ">u2", np.int64, np.float16, ">f4", np.float32])
def test_any_real_type_and_any_strides(dtype):
    image = np.arange(128).reshape(4, 8, 2, 2).astype(dtype).T[:, ::-1, ::-2]
    grid = np.broadcast_to(np.asfortranarray(centres(4)), (2, 4, 4, 2))
    assert grid_sampler(image, grid).tolist() == image.astype(float).tolist()


def test_the_helpers():
    assert create_test_input().shape == (1, 3, 4, 4)
    assert create_test_input(2, 3, 4, 5)[1, 2, 3, 4] == 1234
    assert create_test_grid(1, 1, 3).tolist() == [[[[-1, 0], [0, 0], [1, 0]]]]
    corners = grid_sampler(create_test_input(1, 2, 3, 3), create_test_grid())
    assert corners.ravel().tolist() == [0, 0.5, 5, 5.5, 25, 25.5, 30, 30.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((A[0], create_test_grid()), "input: .* 4 axes"),
        ((A, create_test_grid()[..., :1]), "grid: its shape"),
        ((A.repeat(2, axis=0), create_test_grid()), "batch is 1, but the input's is 2"),
        ((A, create_test_grid(), "area"), 'mode: "area" is not one of'),
        ((A, create_test_grid(), "nearest", "wrap"), "padding_mode"),
        ((A * 1j, create_test_grid()), "real numbers"),
    ],
)
def test_bad_arguments_are_value_errors(arguments, message):
    with pytest.raises(ValueError, match=message):
        grid_sampler(*arguments)


def test_without_a_gpu_it_warns_once():
    script = "from grid_sampler_cuda import *\n"
    script += "print(grid_sampler(create_test_input(), create_test_grid()).max())\n" * 2
    folder = grid_sampler_cuda.__path__[0] + "/.."
    done = subprocess.run(
        [sys.executable, "-W", "always", "-c", script],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["58.25"] * 2
    assert done.stderr.count("runs on the CPU") == (0 if warplens.has_gpu() else 1)


def test_a_gpu_that_fails_is_an_error_and_not_a_cpu_run(monkeypatch):
    real = warplens.grid_sample

    def failing_on_the_gpu(*arguments, backend="auto"):
        if backend == "cuda":
            raise RuntimeError("the GPU could not allocate memory")
        return real(*arguments, backend=backend)

    monkeypatch.setattr(warplens._core, "gpu_is_absent", lambda: False)
    monkeypatch.setattr(warplens, "grid_sample", failing_on_the_gpu)
    with pytest.raises(RuntimeError, match="could not allocate"):
        at(B, [(0, 0)])


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_worker_computes_although_its_parent_has_the_gpu():
    assert at(B, [(0, 0)]) == [2.5]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(at, (B, [(0, 0)])).get(timeout=60) == [2.5]
