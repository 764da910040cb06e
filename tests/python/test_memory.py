"""Memory grows as the job needs. Each of these jobs would take gigabytes if it did not."""

import os
import subprocess

import numpy as np
import pytest
from PIL import Image

MEGABYTES_AT_REST = 80


@pytest.fixture
def measured(program, tmp_path, monkeypatch):
    """Runs warplens-cli, and gives its exit status and its peak memory beyond the usual, in MB."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        # A direct child would start with this large process's peak to its name.
        timed = ["/usr/bin/time", "--format=%M", "--output=peak", program, *line.split()]
        with open("printed", "w") as printed:
            status = subprocess.run(timed, stdout=printed, check=False).returncode
        with open("peak") as peak:
            return status, int(peak.read().split()[-1]) / 1000 - MEGABYTES_AT_REST

    return run


def test_a_plan_of_a_million_tiles_is_printed_as_it_comes(measured):
    status, megabytes = measured("slice --plan --source-size 1000x1000 --tile 1x1 --json")
    assert status == 0 and megabytes < 10
    assert os.path.getsize("printed") > 20e6


@pytest.mark.parametrize("size", [(2_000_000, 1), (1, 2_000_000)])
def test_a_long_resize_needs_little_more_than_its_output(measured, size):
    source = np.random.default_rng(0).integers(0, 256, (5, 7), np.uint8)
    np.save("source.npy", source)
    line = f"warp source.npy --like pillow-bicubic --size {size[0]}x{size[1]} -o out.npy"
    status, megabytes = measured(line)
    assert status == 0 and megabytes < 60
    assert np.array_equal(np.load("out.npy"), Image.fromarray(source).resize(size, Image.BICUBIC))


def test_what_cannot_fit_is_refused_before_it_is_allocated(measured):
    for like in ("pillow-lanczos", "opencv-cubic"):
        status, megabytes = measured(
            f"warp sample:chart --like {like} --size 9000000x9000000 -o o.npy"
        )
        assert status == 2 and megabytes < 20
