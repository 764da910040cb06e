"""Undistortion against OpenCV, from recipes and from the files that calibrations are kept in."""

import json
import subprocess

import cv2
import numpy as np
import pytest

WIDTH, HEIGHT = 160, 120
K = np.array([[140.0, 0, 82.5], [0, 145, 57.25], [0, 0, 1]])
NEW_K = np.array([[110.0, 0, 75], [0, 112, 61], [0, 0, 1]])
LENS = np.array(
    [-0.3, 0.1, 2e-3, -1e-3, 0.01, 0.05, 0.02, 0.01, 3e-3, 1e-3, -2e-3, 1e-3, 0.02, -0.03]
)
TURN = cv2.Rodrigues(np.array([0.02, -0.03, 0.01]))[0]
CAMERA_INFO = f"""image_width: {WIDTH}
image_height: {HEIGHT}
camera_name: left
camera_matrix:
  rows: 3
  cols: 3
  data: {K.ravel().tolist()}
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: {LENS[:5].tolist()}
rectification_matrix:
  rows: 3
  cols: 3
  data: {TURN.ravel().tolist()}
projection_matrix:
  rows: 3
  cols: 4
  data: {np.c_[NEW_K, [-9, 0, 0]].ravel().tolist()}
"""


@pytest.fixture
def sampled(cli):
    """Where a grid samples: what it makes of a picture that holds its own coordinates."""
    np.save("places.npy", np.dstack(np.mgrid[:HEIGHT, :WIDTH][::-1]).astype(np.float32))

    def run(grid):
        with open("grid.pipeline", "w") as file:
            file.write(f"sample {grid} padding=border")
        cli("apply places.npy --pipeline grid.pipeline -o sampled.npy --force")
        return np.load("sampled.npy")

    return run


def assert_same_places(places, maps):
    expected = np.clip(np.dstack(maps), 0, [WIDTH - 1, HEIGHT - 1])
    np.testing.assert_allclose(places, expected, rtol=0, atol=1e-4)


def maps_of(lens, turn=None, new=K, module=cv2):
    turn = np.eye(3) if turn is None else turn
    return module.initUndistortRectifyMap(K, lens, turn, new, (WIDTH, HEIGHT), cv2.CV_32FC1)


def recipe(lens, **more):
    return json.dumps(
        {"base": "undistort", "camera_matrix": K.tolist(), "distortion": lens.tolist(), **more}
    )


@pytest.mark.parametrize("count", [4, 5, 8, 12, 14])
def test_each_model_samples_where_opencv_does(sampled, count):
    lens = LENS[:count]
    assert_same_places(sampled(recipe(lens)), maps_of(lens))
    turned = recipe(lens, new_camera_matrix=NEW_K.tolist(), rectification=TURN.tolist())
    assert_same_places(sampled(turned + " align-corners=true"), maps_of(lens, TURN, NEW_K))


def test_a_fisheye_from_kalibr(sampled, tmp_path):
    (tmp_path / "chain.yaml").write_text(
        "cam0:\n  camera_model: pinhole\n  intrinsics: [140, 145, 82.5, 57.25]\n"
        f"  distortion_model: equidistant\n  distortion_coeffs: {LENS[:4].tolist()}\n"
        f"  resolution: [{WIDTH}, {HEIGHT}]\n"
    )
    assert_same_places(sampled("chain.yaml"), maps_of(LENS[:4], module=cv2.fisheye))


@pytest.mark.parametrize("name", ["camera.yml", "camera.json", "camera.xml"])
def test_opencvs_own_files(sampled, name):
    file = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    file.write("calibration_time", "Mon 1 Jan 12:00:00")
    file.write("camera_matrix", K)
    file.write("distortion_coefficients", LENS[:8, None])
    file.release()
    assert_same_places(sampled(name), maps_of(LENS[:8]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ros_camera_info(sampled, tmp_path, encoding):
    (tmp_path / "left.yaml").write_text(CAMERA_INFO, encoding, newline="\r\n")
    assert_same_places(sampled("left.yaml"), maps_of(LENS[:5], TURN, NEW_K))


def test_an_echoed_camera_info(sampled, tmp_path):
    (tmp_path / "echo.yaml").write_text(
        f"header:\n  frame_id: camera\nheight: {HEIGHT}\nwidth: {WIDTH}\n"
        f"distortion_model: plumb_bob\nD: {LENS[:5].tolist()}\nK: {K.ravel().tolist()}\n"
        f"R: {np.eye(3).ravel().tolist()}\nP: {[0.0] * 12}\nroi:\n  height: 0\n  width: 0\n---\n"
    )
    assert_same_places(sampled("echo.yaml"), maps_of(LENS[:5]))


def test_the_picture_is_cv2_undistorts(cli):
    noise = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    picture = cv2.GaussianBlur(noise, (0, 0), 1)
    np.save("picture.npy", picture)
    cli(f"sample picture.npy --grid {recipe(LENS[:5]).replace(' ', '')} -o straight.npy")
    # OpenCV rounds each coordinate by up to 1/64 px, and both sides round their values.
    steepest = sum(np.abs(np.diff(picture.astype(int), axis=axis)).max() for axis in (0, 1))
    difference = np.load("straight.npy").astype(int) - cv2.undistort(picture, K, LENS[:5])
    assert np.abs(difference).max() <= 1 + steepest / 64


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CAMERA_INFO, "calibrated at 160x120, but the picture is"),
        (CAMERA_INFO.replace("plumb_bob", "fov"), '"fov" is not one of'),
        (CAMERA_INFO.replace("[-0.3, ", "[0, -0.3, "), "and it has 6"),
        (f"K: {K.T.tolist()}\nD: [0, 0, 0, 0]", "camera matrix is not"),
        ("a: {K: [1, 1, 0, 0]}\nb: {K: [2, 2, 0, 0]}", "several cameras"),
        ("names: [cat]", "no 3x3 camera matrix"),
        ("K: [1, 2", "not valid YAML"),
    ],
    ids=range(7),
)
def test_a_bad_calibration_is_refused_with_its_cause(program, tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    command = [program, "apply", "sample:chart", "--pipeline", "sample bad.yaml", "-o", "out.npy"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert cause in done.stderr
