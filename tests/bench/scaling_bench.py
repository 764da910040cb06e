"""Checks that ten times the pixels cost at most twelve times as much; see docs/performance.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_GROWTH = 12
# In a virtual machine, memory that the host has yet to back can triple the time of a large run.
RUNS = 7
SIZES = ("3652x2739", "11547x8660")
TURN = "0.98 0.17 0 -0.17 0.98 0"
WORK = {
    "load png": ["info", "in.png"],
    "load jpg": ["info", "in.jpg"],
    "load tif": ["info", "in.tif"],
    "load npy": ["info", "in.npy"],
    "warp": ["warp", "in.npy", "--matrix", TURN, "-o", "out/a.npy"],
    "slice": ["slice", "in.npy", "--tile", "640", "-o", "out/a.npy"],
    "export png": ["convert", "in.npy", "-o", "out/a.png"],
    "export tiles": ["slice", "in.npy", "--tile", "640", "-o", "out/tiles"],
}


def cost(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{command} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def measure(cli: str, size: str) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tiled = ["--matrix", "1.1 0.1 0 0 1.1 0", "--padding", "wrap", "--size", size]
        cost([cli, "warp", "sample:chart", *tiled, "-o", "in.npy"], folder)
        for extension in ("png", "jpg", "tif"):
            cost([cli, "convert", "in.npy", "-o", f"in.{extension}"], folder)
        return {
            label: min(cost([cli, *words], folder) for _ in range(RUNS))
            for label, words in WORK.items()
        }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/release")
    cli = str((parser.parse_args().build / "bin" / "warplens-cli").resolve())
    small, large = (measure(cli, size) for size in SIZES)
    worst = 0.0
    for label in WORK:
        (seconds, memory), (more_seconds, more_memory) = small[label], large[label]
        worst = max(worst, more_seconds / seconds, more_memory / memory)
        print(
            f"{label:13} {seconds:5.2f} to {more_seconds:5.2f} s ({more_seconds / seconds:4.1f}x)"
            f"  {memory:4.0f} to {more_memory:4.0f} MB ({more_memory / memory:4.1f}x)"
        )
    return 0 if worst <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
