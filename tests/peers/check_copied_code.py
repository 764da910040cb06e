"""Runs the code that "Copy as" gives in real OpenCV and PyTorch, and compares the pictures.

pip install numpy opencv-python torch
python tests/peers/check_copied_code.py build/release/bin/warplens-cli
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

# No coordinate comes near a tie, so nearest must agree at every pixel too.
MATRICES = {
    "forward": "0.83,0.31,-3.21,-0.27,0.74,9.43",
    "inverse": "1.31,-0.43,-7.775,0.37,1.49,-11.135",
    "theta": "1.41,0.33,0.13,-0.29,1.63,-0.21",
    "theta-aligned": "1.4,0.28,0.09,-0.27,1.65,-0.2",
}
MODES = ("nearest", "bilinear", "bicubic")
PADDINGS = ("constant", "border", "reflect", "reflect101", "wrap")
# The bound for a float32 warp of values from 0 to 1; see docs/semantics.md.
TOLERANCE = 2e-6 + 0.002


def main(cli: str, folder: Path) -> int:
    image = np.random.default_rng(1).random((31, 43, 3), dtype=np.float32)
    source, result = folder / "source.npy", folder / "result.npy"
    np.save(source, image)
    inputs = {"opencv": image, "pytorch": torch.from_numpy(image).permute(2, 0, 1)[None]}
    outcomes = []
    for convention, mode, padding in itertools.product(MATRICES, MODES, PADDINGS):
        command = [cli, "warp", str(source), "--matrix", MATRICES[convention], "--size", "50x37"]
        command += ["--convention", convention, "--mode", mode, "--padding", padding]
        command += ["--fill", "0.1,0.5,0.9", "--backend", "reference", "--force", "-o", str(result)]
        for library, given in inputs.items():
            code = subprocess.run([*command, "--code", library], check=True, capture_output=True)
            names: dict[str, Any] = {"image": given}
            exec(code.stdout, names)
            theirs = names["output"]
            if library == "pytorch":
                theirs = theirs[0].permute(1, 2, 0).numpy()
            errors = np.abs(theirs - np.load(result)).max(axis=2)
            differing = float((errors > TOLERANCE).mean())
            outcomes.append(differing == 0)
            if differing > 0:
                print(f"{library} {convention} {mode} {padding}: {differing:.2%} of pixels differ")
    print(f"{sum(outcomes)} passed, {len(outcomes) - sum(outcomes)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1], Path(scratch)))
