import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def program():
    return ROOT / "build/release/bin/warplens-cli"


@pytest.fixture
def cli(program, tmp_path, monkeypatch):
    """Runs warplens-cli in the test's folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        done = subprocess.run([program, *line.split()], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
