"""Packs that Python's zipfile makes from the description in docs/formats.md, good and bad."""

import json
import os
import stat
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

MANIFEST = {"format": "warplens-pack", "version": 1}
SESSION = {"format": "warplens-session", "version": 2, "source": {"path": "sample:ramp"}}


def pack(*entries, manifest=None, **session):
    with zipfile.ZipFile("p.warplenspack", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", json.dumps(manifest or MANIFEST))
        archive.writestr("session.warplens", json.dumps(SESSION | session))
        for name, content in entries:
            archive.writestr(name, content)


@pytest.fixture
def given(program, tmp_path, monkeypatch):
    """Gives the pack to a command, which must leave nothing in or near its temporary folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    Path("temporary").mkdir()

    def run(command, *more):
        before = set(tmp_path.rglob("*"))
        done = subprocess.run(
            [program, command, "p.warplenspack", *more],
            capture_output=True,
            text=True,
            check=False,
            env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        )
        run.made = {path.name for path in set(tmp_path.rglob("*")) - before}
        return done.returncode, done.stderr

    return run


def refused(given, message):
    status, printed = given("check")
    assert (status, message in printed, given.made) == (2, True, set()), printed


@pytest.mark.parametrize("name", ["../../x", "a/../../../x", "..\\x", "a//x", "./x", "{here}/x"])
def test_a_name_cannot_leave_the_folder(given, tmp_path, name):
    pack((name.format(here=tmp_path), "x"))
    refused(given, "no plain path")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_links_and_doubled_names_are_refused(given, tmp_path):
    link = zipfile.ZipInfo("a")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    pack((link, str(tmp_path)), ("a/x", "x"))
    refused(given, "is a link")
    pack(("a", "1"), ("a.b", "1"), ("a/x", "2"))
    refused(given, "both a file and a folder")
    pack(("a", "1"), ("a", "2"))
    refused(given, "twice")


@pytest.mark.parametrize(
    "session",
    [
        {"source": {"path": "../../../near.png"}},
        {"source": {"path": "/near.png"}},
        {"pipeline": "sample ../grid.npy"},
        {"sides": [{}, {"file": {"path": "../pack2/b.npy"}}]},
        {"sides": [{}, {"code": {"files": ["../k.cu"]}}]},
        {"sides": [{}, {"code": {"files": ["k.cu"], "include_folders": [".."]}}]},
        {"detections": {"file": "../d.json"}},
        {"dataset": {"labels": "l.json", "images": ".."}},
        {"dataset": {"labels": "l.json", "images": "images"}},
    ],
)
def test_the_session_cannot_name_a_file_outside(given, session):
    labels = {"images": [{"id": 1, "file_name": "../../a.png", "width": 1, "height": 1}]}
    pack(("l.json", json.dumps(labels)), **session)
    refused(given, "outside the pack")


def test_sizes_are_held_to_the_limit_and_to_what_was_said(given):
    def claim(size):
        data = bytearray(Path("p.warplenspack").read_bytes())
        at = data.index(b"PK\1\2")
        while (at := data.find(b"PK\1\2", at + 1)) > 0:
            if data[at + 46 : at + 49] == b"big":
                struct.pack_into("<I", data, at + 24, size)
        Path("p.warplenspack").write_bytes(data)

    pack(*[(f"big{i}", bytes(1000)) for i in range(9)])
    claim(4_000_000_000)
    refused(given, "the limit for a pack is 32")
    claim(10)
    refused(given, "is damaged")
    Path("p.warplenspack").write_bytes(Path("p.warplenspack").read_bytes()[:-30])
    refused(given, "cut short")
    pack(manifest=MANIFEST | {"version": 2})
    refused(given, "update Warplens")


def test_only_audit_runs_the_code_in_a_pack(given, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef f(image):\n    return image[:, ::-1]\n"
    code = {"files": ["code/s.py"], "entry": "f"}
    pack(
        ("code/", ""), ("code/s.py", script), pipeline="flip horizontal", sides=[{}, {"code": code}]
    )
    refused(given, "only an audit runs")
    assert (given("run", "-o", "out.npy")[0], given.made) == (0, {"out.npy"})
    assert (given("audit", "--report", "r.html")[0], given.made) == (0, {"ran", "r.html"})
    assert "warplens-cli audit p.warplenspack<" in Path("r.html").read_text()
