import contextlib
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    return ROOT / "build/release/bin/warplens-cli"


@pytest.fixture(scope="session")
def recorded():
    """What real PyTorch gave; see make_fixtures.py."""
    arrays = {}
    for line in (ROOT / "tests/fixtures/pytorch.txt").read_text().splitlines()[1:]:
        name, rank, *numbers = line.split()
        shape = [int(length) for length in numbers[: int(rank)]]
        arrays[name] = np.array(numbers[int(rank) :], np.float32).reshape(shape)
    return arrays


@pytest.fixture
def cli(program, tmp_path, monkeypatch):
    """Runs warplens-cli in the test's folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        done = subprocess.run([program, *line.split()], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def explain(program, tmp_path, monkeypatch):
    # A GPU host runs some of these tests with no scikit-image.
    from explaining import Explainer

    monkeypatch.chdir(tmp_path)
    return Explainer(program)


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """Lets `show` open windows, unseen and apart from the user's own. Lists their processes."""
    (tmp_path / "run").mkdir(mode=0o700)
    for name, folder in (("RUNTIME_DIR", "run"), ("DATA_HOME", "data"), ("CONFIG_HOME", "config")):
        monkeypatch.setenv(f"XDG_{name}", str(tmp_path / folder))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    log = tmp_path / "windows"
    log.touch()
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\necho $$ >>"{log}"\nexec "{ROOT}/build/release/bin/warplens"\n')
    launcher.chmod(0o700)
    monkeypatch.setenv("WARPLENS_PROGRAM", str(launcher))

    def started():
        return [int(line) for line in log.read_text().split()]

    yield started
    for process in started():
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
