"""Scores `warplens-cli explain` on seeded cases from explain_cases.py, half of them with no matrix.

    python tests/peers/check_explain.py [--seed N] [--cases N] [--photos FILE...] [--keep DIR]

It fails if fewer than 95% are right, or if any wrong answer is called explained.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from explain_cases import CV_MODES, CV_PADDINGS, NORMALISATIONS, Array, Case, make_case, size_of
from PIL import Image

PROGRAM = Path(__file__).parents[2] / "build/release/bin/warplens-cli"
MATRIX_CAUSES = {"half-pixel", "align-corners", "inverted-matrix", "swapped-axes", "flipped"}
Answer = dict[str, Any]


def sample_photos() -> list[Array]:
    from skimage import data

    return [
        data.astronaut(),
        data.coffee(),
        data.chelsea(),
        data.rocket(),
        np.dstack([data.camera()] * 3),
    ]


def errors_of(case: Case, answer: Answer, order: str, values: Array, given: bool) -> list[str]:
    """What an answer that says `explained` has wrong."""
    truth = case.truth
    if truth.kind.startswith("foreign"):
        return ["verdict"]
    if len(answer["matrix"]) != 2:
        return ["matrix"]
    width, height = size_of(case.pixels)
    corners = np.array([[0, width - 1, 0, width - 1], [0, 0, height - 1, height - 1], [1, 1, 1, 1]])
    apart = np.abs((np.array(answer["matrix"]) - truth.matrix[:2]) @ corners).max()
    named = set(answer["causes"]) & MATRIX_CAUSES
    expected_cause = truth.cause if given or truth.cause not in MATRIX_CAUSES else None
    fill = None if truth.fill is None else truth.fill[:: 1 if order == "same" else -1]
    holds = {
        "matrix": apart <= (0.5 if truth.mode == "nearest" else 0.05),
        "mode": truth.mode in answer["mode"],
        "padding": truth.padding in [None, *answer["padding"]],
        "arithmetic": truth.arithmetic in [None, *answer["arithmetic"]],
        "rounding": truth.rounding in answer["rounding"],
        "channel_order": order in answer["channel_order"],
        "gain": np.allclose(answer["gain"], values[0], rtol=2e-3, atol=0),
        "bias": bool(np.all(np.abs(answer["bias"] - values[1]) < 0.2 * values[0])),
        "fill": not set(answer["padding"]) <= {"constant", "hard"}
        or (fill is not None and np.allclose(answer["fill"], fill, atol=0.5)),
        "causes": expected_cause in answer["causes"] if expected_cause else not named,
        "defects": answer["defects"] == ([case.defect] if case.defect else []),
    }
    return [name for name, held in holds.items() if not held]


def false_ties(case: Case, answer: Answer, order: str) -> list[str]:
    """The fields that list a value with which the library itself gives other pixels."""
    truth = case.truth
    ties = []
    if len(answer["channel_order"]) > 1 and np.any(case.source[..., 0] != case.source[..., 2]):
        ties.append("channel_order")
    if truth.arithmetic is None:
        return ties
    options = {"mode": CV_MODES, "padding": CV_PADDINGS, "rounding": ("round", "truncate", "none")}
    rows, columns = np.indices(case.pixels.shape[:2])
    sampled = np.dstack([columns, rows, np.ones_like(rows)]) @ truth.matrix[:2].T
    rim = np.any((sampled < 2) | (sampled > np.subtract(size_of(case.source), 3)), axis=2)
    for name, known in options.items():
        # Unrounded, and only at the rim: a library takes other code for some paddings, in which a
        # half may round down.
        base = replace(truth, rounding="none") if name == "padding" else truth
        right = case.remake(base).astype(float)
        for value in set(answer[name]) & set(known):
            other = replace(base, **{name: value})
            if value == "constant" and answer["fill"]:
                other = replace(other, fill=tuple(answer["fill"][:: 1 if order == "same" else -1]))
            errors = np.abs(case.remake(other) - right)
            if (errors[rim] if name == "padding" else errors).max(initial=0) > 0.1:
                ties.append(name)
    if truth.mode != "nearest" and len(answer["arithmetic"]) > 1:
        ties.append("arithmetic")
    return ties


def judge(random: np.random.Generator, case: Case, given: bool, stem: Path) -> tuple[str, str]:
    order = ("same", "reversed")[random.integers(2)]
    chosen = random.integers(len(NORMALISATIONS))
    values = np.array([np.broadcast_to(row, 3) for row in NORMALISATIONS[chosen]])
    output = case.pixels[..., :: 1 if order == "same" else -1]
    if chosen > 0:
        output = output.astype(np.float32) * values[0].astype(np.float32) + values[1].astype(
            np.float32
        )
    Image.fromarray(case.source).save(f"{stem}.png", compress_level=0)
    np.save(
        f"{stem}.npy",
        np.ascontiguousarray(output.transpose(2, 0, 1)[None] if random.integers(2) else output),
    )
    command = [str(PROGRAM), "explain", f"{stem}.png", f"{stem}.npy", "--json"]
    if given:
        command += ["--matrix", str(np.linalg.inv(case.meant)[:2].tolist())]
    answer = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if answer["verdict"] != "explained":
        is_right = case.truth.kind.startswith("foreign") and answer["verdict"] == "unexplained"
        return "right" if is_right else "missed", answer["verdict"]
    if errors := errors_of(case, answer, order, values, given):
        return "wrongly explained", str({name: answer.get(name) for name in errors})
    ties = false_ties(case, answer, order)
    return "false tie" if ties else "right", str({name: answer[name] for name in ties})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=400)
    parser.add_argument("--photos", type=Path, nargs="+", help="default: scikit-image's samples")
    parser.add_argument("--keep", type=Path, help="a folder to leave the cases in")
    arguments = parser.parse_args()
    photos = [
        np.asarray(Image.open(path).convert("RGB")) for path in arguments.photos or []
    ] or sample_photos()
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.cases):
            random = np.random.default_rng([arguments.seed, number])
            case = make_case(random, photos[random.integers(len(photos))], number)
            given = (number + number // 20) % 2 == 0
            stem = (arguments.keep or Path(scratch)) / str(number)
            outcome, detail = judge(random, case, given, stem)
            outcomes[outcome] += 1
            if outcome != "right":
                truth = case.truth
                print(
                    f"{number}: {outcome}: {truth.kind}, {'given' if given else 'blind'},",
                    truth.mode,
                    truth.padding,
                    truth.arithmetic,
                    truth.rounding,
                    detail,
                    flush=True,
                )
    print(f"Seed {arguments.seed}:", dict(outcomes))
    is_good = outcomes["right"] >= 0.95 * arguments.cases and not outcomes["wrongly explained"]
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
