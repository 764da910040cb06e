"""Both sides of the verdict, for every type: what is right passes, and what is planted fails."""

import json
import subprocess
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest
import warplens
from scipy import ndimage

INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
FLOATS = ["bfloat16", "float16", "float32", "float64"]
SIDE = 96


def to_bfloat16(values, truncate=False):
    """Held in float32."""
    bits = values.astype(np.float32).view(np.uint32)
    rounded = bits if truncate else bits + 0x7FFF + (bits >> 16 & 1)
    return np.where(np.isnan(values), np.nan, (rounded & 0xFFFF0000).view(np.float32))


def stored(values, kind):
    if kind == "bfloat16":
        return to_bfloat16(values).astype(np.float32)
    if kind in INTEGERS:
        limits = np.iinfo(kind)
        return np.rint(values).clip(limits.min, limits.max).astype(kind)
    return values.astype(kind)


def save(name, array, kind):
    """Returns the file's name."""
    if kind != "bfloat16":
        np.save(f"{name}.npy", array)
        return f"{name}.npy"
    data = (array.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": array.shape, "data_offsets": [0, len(data)]}
    header = json.dumps({"x": entry}).encode()
    Path(f"{name}.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + data)
    return f"{name}.safetensors"


def nodata_of(kind):
    if kind in INTEGERS:
        limits = np.iinfo(kind)
        return limits.min if limits.min < 0 else min(limits.max, 2**32 - 1)
    return -65504 if kind == "float16" else -3.3e38


def scene(rng, kind, nodata):
    """Smooth, as photographs and terrain are, so that a shift is a small error."""
    smooth = ndimage.gaussian_filter(rng.random((SIDE, SIDE)), 2)
    unit = (smooth - smooth.min()) / np.ptp(smooth)
    values = 10 + 100 * unit if kind in INTEGERS else 2 * unit - 0.7
    if nodata == "one":
        values[40, 50] = nodata_of(kind)
    elif nodata == "most":
        values[:, 30:] = nodata_of(kind)
    return stored(values, kind)


def resampled(source, matrix, precision=np.float64, outside="nearest"):
    """By SciPy, from coordinates of this precision."""
    y, x = np.indices(source.shape, precision)
    (a, b, c), (d, e, f) = np.array(matrix, precision)
    where = [d * x + e * y + f, a * x + b * y + c]
    return ndimage.map_coordinates(source.astype(np.float64), where, order=1, mode=outside)


def small_turn(rng):
    cos, sin = 0.9 * np.cos(angle := rng.uniform(0.05, 0.2)), 0.9 * np.sin(angle)
    return np.array([[cos, sin, rng.uniform(-3, 3)], [-sin, cos, rng.uniform(3, 9)]])


def planted(right, source, matrix, kind):
    """Faults in the float64 result. None touches a pixel that nodata has had a say in."""
    size = {"bfloat16": 0.03, "float16": 0.004}.get(kind, 0.001)
    ordinary = resampled(source == stored(np.array([nodata_of(kind)], float), kind), matrix) == 0
    lost = right.copy()
    lost[10:13, 10:13] = 0
    shifted = resampled(source, matrix + np.array([[0, 0, 0], [0, 0, 0.5]]))
    faults = {
        "bias": right - 0.5 if kind in INTEGERS else right + size,
        "gain": right * (1.02 if kind in INTEGERS else 1 + size),
        "shift": shifted,
        "lost region": lost,
    }
    return {name: np.where(ordinary, wrong, right) for name, wrong in faults.items()}


@pytest.fixture
def verdict(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        done = subprocess.run([program, *words, "--json"], capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        found = json.loads(done.stdout)
        assert found["passed"] == (done.returncode == 0)
        assert found["bound"]
        return found

    return run


@pytest.fixture
def check(verdict):
    """The session of a warp, or of other settings, against `theirs`."""

    def run(source, theirs, kind=None, *, side=(), **settings):
        if "warp" in settings:
            usual = {"convention": "inverse", "padding": "border"}
            settings["warp"] = usual | settings["warp"]
        file = {"path": save("theirs", theirs, kind)}
        session = {"format": "warplens-session", "version": 1, **settings}
        session["source"] = {"path": save("source", source, kind)}
        session["sides"] = [{"backend": "cpu"}, {"file": file, **dict(side)}]
        Path("s.warplens").write_text(json.dumps(session))
        return verdict("check", "s.warplens")

    return run


@pytest.mark.parametrize("nodata", ["none", "one", "most"])
@pytest.mark.parametrize("kind", INTEGERS + FLOATS)
def test_a_session_passes_a_right_result_and_fails_each_planted_fault(check, kind, nodata):
    rng = np.random.default_rng([(INTEGERS + FLOATS).index(kind), len(nodata)])
    source, matrix = scene(rng, kind, nodata), small_turn(rng)
    warp = {"matrix": matrix.tolist()}
    for precision in (np.float64, np.float32):
        found = check(source, stored(resampled(source, matrix, precision), kind), kind, warp=warp)
        assert found["passed"], found
    for name, wrong in planted(resampled(source, matrix), source, matrix, kind).items():
        assert not check(source, stored(wrong, kind), kind, warp=warp)["passed"], name


@pytest.mark.parametrize("nodata", ["none", "one", "most"])
@pytest.mark.parametrize("kind", INTEGERS + FLOATS)
def test_two_results_get_one_verdict_from_the_command_python_and_a_session(verdict, kind, nodata):
    rng = np.random.default_rng([(INTEGERS + FLOATS).index(kind), len(nodata), 1])
    source, matrix = scene(rng, kind, nodata), small_turn(rng)
    right = resampled(source, matrix)
    first = stored(right, kind)

    def passes(second, second_kind):
        names = [save("a", first, kind), save("b", second, second_kind)]
        found = verdict("diff", *names)
        session = {"format": "warplens-session", "version": 1, "source": {"path": names[0]}}
        session["sides"] = [{"file": {"path": name}} for name in names]
        Path("s.warplens").write_text(json.dumps(session))
        others = [verdict("check", "s.warplens")]
        if "bfloat16" not in (kind, second_kind):
            others.append(warplens.diff(first, second))
        for other in others:
            keys = ("passed", "mismatches", "max_error", "tolerance", "bound", "worst")
            assert [other[key] for key in keys] == [found[key] for key in keys]
        return found["passed"]

    assert passes(right, "float64")
    another_way = np.floor(right + 0.5) if kind in INTEGERS else right / 7 * 3 / 3 * 7
    assert passes(stored(another_way, kind), kind)
    for name, wrong in planted(right, source, matrix, kind).items():
        assert not passes(stored(wrong, kind), kind), name


def test_a_mask_is_never_within_rounding_of_nothing(check):
    for kind in ("bool", "uint8"):
        mask = np.eye(SIDE, dtype=kind)
        for shift in (3, 0.3):
            warp = {"matrix": [[1, 0, shift], [0, 1, 0]]}
            right = np.rint(resampled(mask, warp["matrix"])).astype(kind)
            assert check(mask, right, warp=warp)["passed"]
            assert not check(mask, np.zeros_like(mask), warp=warp)["passed"]
        halving = {"like": "opencv-linear", "size": [SIDE * 3 // 4] * 2}
        assert not check(mask, np.zeros([SIDE * 3 // 4] * 2, kind), warp=halving)["passed"]


@pytest.mark.parametrize("kind", ["uint8", "uint16", "int16", "int32"])
def test_truncation_is_called_a_bias_however_much_is_fill(check, kind):
    rng = np.random.default_rng(2)
    source = scene(rng, kind, "none")
    matrix = small_turn(rng) * 4
    exact = resampled(source, matrix, outside="grid-constant")
    assert (exact == 0).mean() > 0.9
    warp = {"matrix": matrix.tolist(), "padding": "constant"}
    assert check(source, np.rint(exact).astype(kind), warp=warp)["bias"] is None
    found = check(source, exact.astype(kind), warp=warp)
    assert not found["passed"] and "biased" in found["bias"]["text"]
    assert found["bias"]["size"] == pytest.approx(-0.5, abs=0.1)
    assert check(source, exact.astype(kind), warp=warp, rounding="truncate")["passed"]
    assert warplens.diff(exact, exact.astype(kind)).bias["size"] == pytest.approx(-0.5, abs=0.1)


def test_rounding_applies_to_every_integer_type(cli):
    np.save("source.npy", np.array([[-10, 21]], np.int16))
    warp = "warp source.npy --matrix 1,0,0.1,0,1,0 --convention inverse --size 1x1 --force -o o.npy"
    for rounding, expected in (("round", -7), ("truncate", -6), ("none", pytest.approx(-6.9))):
        cli(f"{warp} --rounding {rounding}")
        result = np.load("o.npy")
        assert result.dtype == (np.float32 if rounding == "none" else np.int16)
        assert result.item() == expected


def test_cutting_the_low_bits_off_a_float_is_a_bias(verdict):
    values = np.random.default_rng(3).normal(size=(SIDE, SIDE)).astype(np.float32)
    exact = save("exact", values, "float32")
    assert verdict("diff", exact, save("b", to_bfloat16(values), "bfloat16"))["passed"]
    found = verdict("diff", exact, save("b", to_bfloat16(values, truncate=True), "bfloat16"))
    assert not found["passed"] and "nearer to zero" in found["bias"]["text"]


@pytest.mark.parametrize("size", [(48, 48), (48, 96), (67, 41), (192, 192), (250, 131)])
def test_the_small_lean_of_opencvs_resize_is_no_bias(check, size):
    source = np.random.default_rng(4).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    x, y = SIDE / size[0], SIDE / size[1]
    theirs = cv2.resize(source, size)
    warp = {"matrix": [[x, 0, x / 2 - 0.5], [0, y, y / 2 - 0.5]], "size": size}
    assert check(source, theirs, warp=warp)["passed"]
    for like in ("opencv-linear", "torch-bilinear"):
        assert check(source, theirs, warp={"like": like, "size": size})["passed"]
    truncated = cv2.resize(source.astype(np.float32), size).astype(np.uint8)
    for settings in (warp, {"like": "torch-bilinear", "size": size}):
        assert not check(source, truncated, warp=settings)["passed"]


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize("nodata", [-9999, -3.4e38, np.nan])
def test_our_own_kernels_pass_among_scattered_nodata(verdict, mode, nodata):
    rng = np.random.default_rng(5)
    source = rng.normal(500, 30, (700, 700)).astype(np.float32)
    source[rng.random(source.shape) < 0.05] = nodata
    np.save("source.npy", source)
    matrix = " ".join(map(str, small_turn(rng).ravel()))
    for words in (["warp", "--matrix", matrix], ["sample", "--grid", "swirl"]):
        found = verdict(*words, "source.npy", "--mode", mode, "--check", "--force", "-o", "o.npy")
        assert found["passed"] and found["compared"] == ["SIMD", "Reference"]


def test_nodata_loosens_neither_a_grid_nor_a_resize_nor_its_own_neighbours(check):
    rng = np.random.default_rng(6)
    source = scene(rng, "float32", "none") + 500
    source[::2, ::2] = -3.4e38
    beside = np.where(source > 0, source - 1, source)
    assert check(source, source, warp={})["passed"]
    assert check(source, beside, warp={})["mismatches"] == (source > 0).sum()

    source = scene(rng, "float32", "one")
    grid = rng.uniform(-1, 1, (1, 40, 40, 2)).astype(np.float32)
    np.save("grid.npy", grid)
    sample = {
        "operation": "grid",
        "grid": {"recipe": {"base": "file", "file": {"path": "grid.npy"}}},
    }
    x, y = np.moveaxis(((grid[0] + 1) * SIDE - 1) / 2, -1, 0)
    sampled = ndimage.map_coordinates(source, [y, x], order=1, mode="grid-constant")
    resize = {"warp": {"like": "torch-bilinear", "size": [64, 64]}}
    for settings, right in ((sample, sampled), (resize, cv2.resize(source, (64, 64)))):
        assert check(source, right, **settings)["passed"]
        assert not check(source, right + np.float32(0.001), **settings)["passed"]


def test_a_tie_is_one_of_the_two_pixels(check):
    source = np.random.default_rng(7).integers(1, 256, (SIDE, SIDE), np.uint8)
    halving = {"matrix": [[2, 0, 0.5], [0, 2, 0.5]], "mode": "nearest", "size": [48, 48]}
    assert check(source, source[::2, ::2], warp=halving)["classes"]["tie"] > 2000
    assert check(source, source[::2, ::2] * 0, warp=halving)["mismatches"] == 48 * 48


@pytest.mark.parametrize("kind", ["int32", "int64", "float64"])
def test_values_that_float32_would_round_are_compared_as_stored(check, kind):
    source = (np.arange(SIDE * SIDE).reshape(SIDE, SIDE) + 2**30 + 1).astype(kind)
    for mode in ["nearest"] if kind == "float64" else ["nearest", "bilinear"]:
        flip = {"matrix": [[-1, 0, SIDE - 1], [0, 1, 0]], "mode": mode}
        assert check(source, source[:, ::-1], warp=flip)["max_error"] == 0
        rounded = source[:, ::-1].astype(np.float32).astype(kind)
        assert not check(source, rounded, warp=flip)["passed"]


def test_an_old_session_keeps_its_batch_channels_first(check, program):
    batch = np.random.default_rng(11).random((2, 8, 8, 5), np.float32)
    assert check(batch, batch[:, :, :3, :4], warp={"size": [4, 3]})["max_error"] == 0
    subprocess.run([program, "run", "s.warplens", "-o", "o.npy"], check=True)
    assert np.array_equal(np.load("o.npy"), batch[:, :, :3, :4])


def test_noise_near_zero_after_a_normalisation_passes(check):
    image = np.random.default_rng(8).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    image[:40] = (124, 116, 104)
    mean, std = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    for kind in (np.float32, np.float16):
        exact = (image / 255 - mean) / std
        stepwise = (image.astype(kind) / kind(255) - mean.astype(kind)) / std.astype(kind)
        assert warplens.diff(exact.astype(np.float32), stepwise)
        assert not warplens.diff(exact.astype(np.float32), stepwise + kind(1 / 255 / 0.229))
        values = {"gain": (1 / 255 / std).tolist(), "bias": (-mean / std).tolist()}
        assert check(image, exact.astype(kind), side={"values": values}, warp={})["passed"]
    centred = image / 127.5 - 1
    centred[:40] = 0
    assert warplens.diff(centred.astype(np.float32), (centred + 1e-7).astype(np.float32))


def test_small_values_are_not_lost_beside_large_ones():
    faint = np.random.default_rng(9).uniform(1e-7, 2e-7, (SIDE, SIDE)).astype(np.float32)
    for nodata in (-1, 255, -9999):
        faint[:, 5:] = nodata
        assert not warplens.diff(faint, np.where(faint == nodata, faint, 0))


def test_check_says_what_it_compared_and_run_says_what_it_did_not(check, program):
    source = scene(np.random.default_rng(10), "uint8", "none")
    assert check(source, source // 2, warp={})["compared"] == ["SIMD", "theirs.npy"]
    words = [program, "run", "s.warplens", "--check", "-o", "o.npy"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "compared: SIMD with Reference" in done.stdout
    assert "warplens-cli check" in done.stderr


def test_a_diff_of_wide_types_copies_neither_array():
    a = np.zeros((2000, 2000), np.int16)
    b = a + 1
    tracemalloc.start()
    assert warplens.diff(a, b[::-1]).mismatches == a.size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a.nbytes / 10


def judged(verdict, source, theirs, pipeline):
    np.save("source.npy", source)
    np.save("theirs.npy", theirs)
    session = {"format": "warplens-session", "version": 2, "source": {"path": "source.npy"}}
    session |= {"pipeline": [pipeline], "sides": [{}, {"file": {"path": "theirs.npy"}}]}
    Path("judged.warplens").write_text(json.dumps(session))
    return verdict("check", "judged.warplens")["passed"]


@pytest.mark.parametrize("kind", ["int16", "float64"])
def test_opencv4s_arithmetic_on_types_that_are_blended_as_floats(verdict, kind):
    # Half a pixel is exact in its 32nds, and OpenCV rounds a half to even.
    source = stored(scene(np.random.default_rng(2), kind, None), kind)
    wide = source.astype(float)
    theirs = stored((wide + np.hstack([wide[:, 1:], wide[:, -1:]])) / 2, kind)
    text = "warp 1,0,0.5,0,1,0 convention=inverse padding=border arithmetic=opencv4"
    assert judged(verdict, source, theirs, text)


def test_a_resized_mask_of_zeros_and_ones_is_not_forgiven_a_level(verdict):
    blobs = ndimage.gaussian_filter(np.random.default_rng(1).random((SIDE, SIDE)), 3)
    mask = (blobs > 0.5).astype(np.uint8)
    right = cv2.resize(mask, (70, 70))
    assert judged(verdict, mask, right, "resize 70x70")
    assert not judged(verdict, mask, np.roll(right, 1, axis=1), "resize 70x70")


@pytest.mark.parametrize("seed", range(4))
def test_a_whole_pipeline_passes_by_another_road_and_fails_when_planted(verdict, seed):
    rng = np.random.default_rng(seed)
    image = np.dstack([scene(rng, "uint8", None) for _ in range(3)])
    width, height = rng.integers(30, 80, 2).tolist()
    text = f"resize {width}x{height} | pad 0,3,0,3 fill=114 | normalize divide=255 | to float16 chw"

    def tensor(small, fill=114, divisor=255):
        padded = np.pad(small, ((3, 3), (0, 0), (0, 0)), constant_values=fill)
        return (padded * (1 / divisor)).astype(np.float16).transpose(2, 0, 1)

    floats = cv2.resize(image.astype(np.float32), (width, height))
    assert judged(verdict, image, tensor(cv2.resize(image, (width, height))), text)
    assert judged(verdict, image, tensor(np.rint(floats)), text)
    lost = np.rint(floats)
    lost[5:7, 5:7] = 0
    faults = {
        "fill": tensor(np.rint(floats), fill=115),
        "gain": tensor(np.rint(floats), divisor=256),
        "truncation": tensor(np.floor(floats)),
        "channels": tensor(np.rint(floats))[::-1],
        "shift": tensor(np.roll(np.rint(floats), 1, axis=0)),
        "lost region": tensor(lost),
    }
    assert [name for name, wrong in faults.items() if judged(verdict, image, wrong, text)] == []


def test_a_cast_of_normalised_values_to_integers_is_no_rounding(program, tmp_path):
    picture = np.random.default_rng(3).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    floats = picture / np.float32(255)
    assert not warplens.diff(floats, np.rint(floats).astype(np.uint8)).passed
    assert warplens.diff(floats * 100, np.rint(floats * 100).astype(np.uint8)).passed

    np.save(tmp_path / "source.npy", picture)
    for output, status in [(floats, 1), (np.rint(floats).astype(np.int8), 0)]:
        np.save(tmp_path / "output.npy", output)
        line = ["check", "source.npy", "output.npy", "--meant", "normalize divide=255 | to int8"]
        assert subprocess.run([program, *line], cwd=tmp_path, check=False).returncode == status


def test_a_mask_that_differs_is_not_blamed_on_its_type(program, tmp_path):
    mask = np.random.default_rng(4).integers(0, 4, (SIDE, SIDE), np.uint8)
    np.save(tmp_path / "mask.npy", mask)
    np.save(tmp_path / "output.npy", mask[::-1].astype(np.float32))
    line = ["explain", "mask.npy", "output.npy", "--meant", "flip horizontal", "--json"]
    done = subprocess.run([program, *line], cwd=tmp_path, check=False, capture_output=True)
    causes = json.loads(done.stdout)["causes"]
    assert causes and "normalization" not in causes
