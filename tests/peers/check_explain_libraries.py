"""Scores `warplens-cli explain`, with no hints, on the calls in library_pipelines.py.

    python tests/peers/check_explain_libraries.py [--seed N] [--photos FILE...] [--keep DIR]

It fails if fewer than 90% are right, or if any answer is wrong.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from library_pipelines import Array, Catalogue, Made
from PIL import Image
from skimage import data

PROGRAM = Path(__file__).parents[2] / "build/release/bin/warplens-cli"


def run(*arguments: object) -> Any:
    done = subprocess.run(
        [PROGRAM, *map(str, arguments), "--json"], capture_output=True, check=False
    )
    return json.loads(done.stdout or "{}")


def distance(found: Array, true: Array, size: tuple[int, int]) -> float:
    width, height = size
    corners = np.array([[0, width - 1, 0, width - 1], [0, 0, height - 1, height - 1], [1] * 4])
    a, b = (np.vstack([matrix, [0, 0, 1]])[:3] @ corners for matrix in (found, true))
    return float(np.abs(a / a[2] - b / b[2]).max())


def replays(answer: Any, source: Path, output: Path) -> bool:
    """To within a level, on all but the rim's share of the values."""
    again = output.with_suffix(".again.npy")
    run("apply", source, "--pipeline", answer["pipeline"], "-o", again, "--force")
    if not again.exists():
        return False
    ours, theirs = np.load(again), np.load(output)
    if ours.shape != theirs.shape or (ours.dtype != theirs.dtype and theirs.dtype != np.float64):
        return False
    level = max(np.abs(answer["gain"]).max(), theirs.dtype.kind in "iu")
    beyond = np.abs(ours.astype(float) - theirs) > 1.15 * level
    return bool(beyond.mean() <= (0.05 if "on the rim" in answer["summary"] else 0.002))


def judge(made: Made, source: Path, output: Path) -> tuple[str, str]:
    answer = run("explain", source, output)
    said = f"{answer.get('summary')} {answer.get('pipeline') or ''} {answer.get('causes')}"
    has_fit = answer.get("verdict") in ("explained", "close")
    colour_causes = [
        c for c in answer.get("causes", []) if c.startswith(("yuv-", "jpeg-", "orient"))
    ]
    if colour_causes or made.cause:
        return "right" if colour_causes == [
            made.cause
        ] else "wrong" if colour_causes else "missed", said
    if made.matrix is None:
        return "wrong" if has_fit else "right", said
    if not has_fit:
        return "missed", said
    facts = run("info", output)
    apart = distance(answer["matrix"], made.matrix, (facts["width"], facts["height"]))
    if apart > (0.501 if made.is_nearest else 0.05):
        return "wrong", f"{apart:.3f} px off. {said}"
    return ("right", said) if replays(answer, source, output) else ("wrong", f"No replay. {said}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--photos", type=Path, nargs="+", help="default: scikit-image's samples")
    parser.add_argument("--keep", type=Path, help="a folder to leave the cases in")
    arguments = parser.parse_args()
    photos = [Image.open(path).convert("RGB") for path in arguments.photos or []] or [
        Image.fromarray(photo)
        for photo in (
            data.immunohistochemistry(),
            data.hubble_deep_field(),
            data.retina(),
            data.stereo_motorcycle()[0],
        )
    ]
    random = np.random.default_rng(arguments.seed)
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for number, name in enumerate(Catalogue(np.array(photos[0]), random).all()):
            size = (
                (1920, 1080)
                if random.random() < 0.2
                else (int(random.integers(380, 900)), int(random.integers(300, 700)))
            )
            photo = photos[random.integers(len(photos))].resize(size, Image.Resampling.LANCZOS)
            made = Catalogue(np.array(photo), random).all()[name]()
            source = (arguments.keep or Path(scratch)) / f"{number}.png"
            photo.save(source, compress_level=0)
            np.save(source.with_suffix(".npy"), np.ascontiguousarray(made.output))
            outcome, said = judge(made, source, source.with_suffix(".npy"))
            outcomes[outcome] += 1
            if outcome != "right":
                print(f"{number} {name}, from {size}: {outcome}: {said}", flush=True)
    print(f"Seed {arguments.seed}:", dict(outcomes))
    return 0 if outcomes["right"] >= 0.9 * outcomes.total() and not outcomes["wrong"] else 1


if __name__ == "__main__":
    sys.exit(main())
