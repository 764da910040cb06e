import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warplens

IMAGE = np.random.default_rng(3).random((3, 20, 30), np.float32)
GRID = np.random.default_rng(4).uniform(-1.2, 1.2, (1, 5, 6, 2))


def sessions(tmp_path):
    return sorted(tmp_path.glob("data/warplens/warplens/shown/*/shown.warplens"))


def test_one_window_serves_all_calls_and_its_sessions_compute_the_same(windows, cli, tmp_path):
    matrix = [[0.5, 0.1, 2], [0, 0.7, 1]]
    warped = warplens.warp_affine(IMAGE, matrix, (9, 8), padding="wrap")
    warplens.show(IMAGE, matrix=matrix, theirs=warped, padding="wrap")
    warplens.show(IMAGE, GRID, mode="bicubic", align_corners=True)
    assert len(windows()) == 1
    sampled = warplens.grid_sample(IMAGE[None], GRID, "bicubic", align_corners=True)[0]
    for session, expected in zip(sessions(tmp_path), (warped, sampled), strict=True):
        cli(f"run {session} --force -o out.npy")
        assert np.abs(np.load("out.npy") - expected).max() < 1e-4


def test_what_was_meant_becomes_the_sessions_pipeline(windows, cli, tmp_path):
    meant = "flip both | normalize divide=2"
    warplens.show(IMAGE, theirs=IMAGE[:, ::-1, ::-1] / 2, meant=meant)
    cli(f"check {sessions(tmp_path)[0]}")
    with pytest.raises(ValueError, match="letterbox"):
        warplens.show(IMAGE, meant="leterbox 8x8")


def test_calls_at_once_share_a_window_and_align_corners_reaches_theta(windows, cli, tmp_path):
    theta = [[0.5, 0, 0], [0, 0.5, 0]]
    options = {"matrix": theta, "convention": "theta", "align_corners": True}
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: warplens.show(IMAGE, **options), range(3)))
    assert len(windows()) == 1
    cli(f"run {sessions(tmp_path)[0]} -o out.npy")
    expected = warplens.warp_affine(IMAGE, theta, convention="theta-aligned")
    assert np.abs(np.load("out.npy") - expected).max() < 1e-4


def test_a_window_that_was_killed_is_replaced(windows):
    warplens.show(IMAGE)
    os.kill(windows()[0], signal.SIGKILL)
    while os.path.exists(f"/proc/{windows()[0]}"):
        time.sleep(0.01)
    warplens.show(IMAGE)
    assert len(windows()) == 2


def test_old_arrays_are_removed_unless_a_session_keeps_them(windows, tmp_path):
    warplens.show(IMAGE)
    first = sessions(tmp_path)[0]
    first.with_name("keep").touch()
    for _ in range(25):
        warplens.show(IMAGE)
    assert len(sessions(tmp_path)) == 21
    assert first.exists()


def test_a_folder_that_others_can_enter_is_not_used(windows, tmp_path):
    folder = tmp_path / f"run/warplens-{os.geteuid()}"
    folder.mkdir()
    folder.chmod(0o755)
    with pytest.raises(RuntimeError, match="only you can reach"):
        warplens.show(IMAGE)
    assert windows() == sessions(tmp_path) == []


def test_mistakes_are_raised_in_the_script(windows, monkeypatch):
    with pytest.raises(ValueError, match="mode"):
        warplens.show(IMAGE, GRID, mode="area")
    with pytest.raises(ValueError, match="not for a grid"):
        warplens.show(IMAGE, GRID, fill=3)
    with pytest.raises(ValueError, match="its batch is 3"):
        warplens.show(IMAGE, GRID.repeat(3, axis=0))
    monkeypatch.delenv("QT_QPA_PLATFORM")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(RuntimeError, match="there is no display"):
        warplens.show(IMAGE)
    monkeypatch.setenv("WARPLENS_PROGRAM", "no-such-program")
    with pytest.raises(RuntimeError, match="pip does not install"):
        warplens.show(IMAGE)
