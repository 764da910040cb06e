"""The scripts in installer/, on a pretend system whose programs only answer and keep a log."""

import os
import subprocess
from pathlib import Path

import pytest

INSTALLER = Path(__file__).parents[2] / "installer"


@pytest.fixture
def system(tmp_path):
    """Runs setup.sh's functions where nothing is installed, and gives the result and the log."""
    log = tmp_path / "log"
    log.touch()
    usual = {
        "dpkg-query": "exit 1",
        "apt-cache": "echo '  Candidate: 4:99.1-1'",
        "apt-get": f'echo "apt-get $*" >>{log}',
        "sudo": 'exec "$@"',
        "cmake": f'echo cmake version 3.25.1; echo "cmake $*" >>{log}',
        "c++": "echo 12",
        "nvcc": "echo release 13.0",
    }

    def run(command, programs):
        for name, script in (usual | programs).items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f'source "$0"; {command}', INSTALLER / "setup.sh"],
            env={"PATH": f"{tmp_path}:{os.defpath}"},
            capture_output=True,
            text=True,
        )
        return done, log.read_text()

    return run


OLD_QT = "[ $2 = qt6-base-dev ] && echo '  Candidate: 6.2.4+dfsg-2ubuntu1' || true"


@pytest.mark.parametrize(
    ("programs", "message"),
    [
        ({"cmake": "echo cmake version 3.9.6"}, "cmake 3.9.6, where 3.25 or later"),
        ({"c++": "echo 11"}, "g++ 11, where 12 or later"),
        ({"apt-cache": OLD_QT}, "qt6-base-dev 6.2.4, where 6.4 or later"),
        # A fresh system knows no versions until its lists have been fetched.
        ({"apt-cache": f'grep -q update "${{0%/*}}/log" || exit 0; {OLD_QT}'}, "6.2.4"),
    ],
)
def test_what_is_too_old_is_named_before_anything_is_installed(system, programs, message):
    done, log = system("install_build_packages", programs)
    assert done.returncode == 1
    assert message in done.stderr
    assert "apt-get install" not in log


def test_a_new_enough_system_gets_the_packages_with_waylands(system):
    done, log = system("install_build_packages", {})
    assert done.returncode == 0, done.stderr
    assert log.count("apt-get install") == 1
    assert "qt6-wayland" in log.split()


@pytest.mark.parametrize(("release", "installs"), [("12.4", True), ("11.8", False)])
def test_the_compiler_that_nvcc_asks_for_is_installed(system, release, installs):
    nvcc = f"[ $1 = --version ] && echo release {release} && exit\n"
    nvcc += "echo 'gcc versions later than 13 are not supported!' >&2; exit 1"
    done, log = system("install_build_packages", {"nvcc": nvcc})
    assert done.returncode == 0, done.stderr
    assert ("g++-13" in log.split()) == installs
