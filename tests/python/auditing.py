"""Runs `warplens-cli audit`, and plants the corpus's bugs. WARPLENS_CLI names another program."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import tomllib

ROOT = Path(__file__).parents[2]
KERNELS = ROOT / "tests/audit/kernels"
CORPUS = tomllib.loads((ROOT / "tests/audit/corpus.toml").read_text())["kernel"]
PROGRAM = os.environ.get("WARPLENS_CLI", str(ROOT / "build/release/bin/warplens-cli"))


def run_audit(*words, **options):
    line = [PROGRAM, "audit", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


def audit(*words):
    done = run_audit(*words, "--json")
    report = json.loads(done.stdout or "{}")
    assert "passed" in report, done.stderr
    assert done.returncode == (0 if report["passed"] else 1 if report["causes"] else 2)
    return report


def planted(kernel, bug, folder):
    """A copy of the kernel's file, with the bug in it if there is one."""
    text = (KERNELS / kernel["file"]).read_text()
    for old, new in bug["replace"] if bug else []:
        assert text.count(old) == 1
        text = text.replace(old, new)
    folder.mkdir(exist_ok=True)
    (folder / kernel["file"]).write_text(text)
    return folder / kernel["file"]


def source_options(kind, folder):
    """Only a source that is not the usual one has to be given, for its type and its channels."""
    channels = {"rgba8": (4,), "grey8": (), "rgb32f": (3,), "grey32f": ()}.get(kind)
    if channels is None:
        return []
    values = np.random.default_rng(1).random((150, 210, *channels), np.float32)
    np.save(
        folder / "source.npy", values if kind.endswith("f") else (values * 256).astype(np.uint8)
    )
    return ["--source", folder / "source.npy"]


def audit_corpus_file(kernel, bug, folder, *more):
    file = planted(kernel, bug, folder)
    return audit(file, "--meant", kernel["meant"], *source_options(kernel["source"], folder), *more)
