"""--report, read back with Python's own HTML parser, and repeated in a real shell."""

import base64
import io
import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import cv2
import numpy as np
import pytest
from auditing import CORPUS, planted
from PIL import Image

HALF = "resize 80x60"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = Path(path).read_text(encoding="utf-8")
        self.tags, self.texts, self.text = [], {}, ""
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data
        if self.tags:
            tag, attributes = self.tags[-1]
            self.texts.setdefault(attributes.get("id", tag), data)

    def picture(self, name):
        uri = next(a["src"] for tag, a in self.tags if tag == "img" and a["alt"].startswith(name))
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(uri.split(",")[1])))).astype(int)


@pytest.fixture
def call(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda *words: subprocess.run([program, *words], capture_output=True, check=False)


@pytest.fixture
def reported(call, tmp_path):
    """Checks what must hold for every report, and gives it."""

    def run(status, *words, repeats=True):
        done = call(*words, "--report", "r.html", "--force")
        assert done.returncode == status, done.stderr
        page = Page("r.html")
        assert not {tag for tag, _ in page.tags} & {"script", "link", "iframe", "object", "form"}
        for _, attributes in page.tags:
            assert not any(name.startswith("on") for name in attributes)
            assert attributes.get("src", "data:").startswith("data:")
            assert attributes.get("href", "#").startswith("#")
        assert "default-src 'none'" in page.source
        assert "url(" not in page.source
        assert str(tmp_path) not in page.text
        if repeats:
            again = subprocess.run(
                ["sh", "-c", page.texts["command"]], capture_output=True, check=False
            )
            assert again.returncode == status, again.stderr
            assert again.stdout.splitlines()[-1] == done.stdout.splitlines()[-1]
        return page

    return run


@pytest.fixture
def photo(call):
    noise = np.random.default_rng(1).integers(0, 256, (30, 40, 3), np.uint8)
    pixels = cv2.resize(noise, (160, 120), interpolation=cv2.INTER_CUBIC)
    Image.fromarray(pixels).save("photo.png")
    return pixels


def test_a_fault_stands_out_and_agreement_is_calm(reported, photo, tmp_path):
    right = cv2.resize(photo, (80, 60))
    near = right + np.random.default_rng(2).uniform(-0.5, 0.5, right.shape).astype(np.float32)
    np.save("b.npy", near)
    page = reported(0, "check", tmp_path / "photo.png", "b.npy", "--meant", HALF)
    assert page.texts["h1"] == "B is what was meant."
    assert page.picture("Heatmap").max() < 64
    assert (page.picture("Side A") == right).all()
    assert (page.picture("The source") == photo).all()
    exact = reported(1, "check", "photo.png", "b.npy", "--meant", HALF, "--exact")
    assert exact.texts["h1"].startswith("B is not")

    near[41, 7, 2] = right[41, 7, 2] + 300.0
    np.save("b.npy", near)
    page = reported(1, "check", "photo.png", "b.npy", "--meant", HALF)
    heat = page.picture("Heatmap").sum(axis=2)
    assert np.argwhere(heat > 150).tolist() == [[41, 7]]
    assert "x 7, y 41" in page.text
    assert "channel 2" in page.text


def test_explain_gives_the_cause_its_fix_and_both_pipelines(reported, photo):
    np.save("b.npy", cv2.resize(photo, (80, 60))[..., ::-1])
    page = reported(0, "explain", "photo.png", "b.npy", "--meant", HALF)
    assert page.texts["h1"] == "B is not what was meant: it swaps red and blue."
    for words in ("cv2.resize", HALF, "channels reverse", "One level of the source"):
        assert words in page.text
    np.save("b.npy", np.zeros((9, 9, 3), np.uint8))
    assert reported(1, "explain", "photo.png", "b.npy").texts["h1"] == "B is not explained."


def test_names_stay_text_and_the_command_keeps_their_bytes(reported, photo):
    name = os.fsdecode(b"-<img src=x onerror=a>'\"$(touch made)`&amp;\r\n\xff\xe2\x80\xae.npy")
    np.save(name, cv2.resize(photo, (80, 60)))
    page = reported(0, "check", "photo.png", Path(name).absolute(), "--meant", HALF)
    assert "<img src=x onerror=a>'\"$(touch made)`&amp;\\x0d\n\\xff\\xe2\\x80\\xae.npy" in page.text
    assert not Path("made").exists()


def test_the_worst_item_and_channel_of_a_feature_batch_are_shown(reported):
    features = np.random.default_rng(3).normal(size=(3, 9, 20, 24)).astype(np.float16)
    np.save("in.npy", features)
    theirs = features[..., ::-1].copy()
    theirs[0, 1, 2, 3] += 1
    theirs[2, 6, 10:, :] = np.nan
    np.save("b.npy", theirs)
    layouts = ["--layout", "nchw", "--output-layout", "nchw"]
    page = reported(1, "check", "in.npy", "b.npy", "--meant", "flip horizontal", *layouts)
    assert "x 0, y 10 of item 2" in page.text
    shown = page.picture("Side A")[..., 0].ravel()
    assert np.corrcoef(shown, features[2, 6, :, ::-1].ravel())[0, 1] > 0.99
    assert (page.picture("Heatmap").sum(axis=2) > 0).sum() == 10 * 24


def test_a_yuv_source_and_a_normalised_output_look_like_the_picture(call, reported, photo):
    frame = cv2.cvtColor(photo, cv2.COLOR_RGB2YUV_I420)
    frame.tofile("frame.yuv")
    colour = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_I420)
    np.save("b.npy", ((colour / np.float32(255) - 0.5) / 0.25).transpose(2, 0, 1))
    meant = "yuv i420 like=opencv | normalize divide=255 mean=0.5 std=0.25 | to chw"
    page = reported(0, "check", "frame.yuv", "b.npy", "--meant", meant, "--raw-shape", "180x160")
    for name in ("The source", "Side A", "Side B"):
        assert (page.picture(name) == colour).all()


def test_folders_list_every_pair_and_show_the_worst(reported, photo, tmp_path):
    for folder in ("in", "out"):
        Path(folder).mkdir()
    right = cv2.resize(photo, (80, 60))
    for name, output in {"good": right, "swapped": right[..., ::-1], "lost": None}.items():
        Image.fromarray(photo).save(f"in/{name}.png")
        if output is not None:
            np.save(f"out/{name}.npy", output)
    page = reported(1, "check", tmp_path / "in", tmp_path / "out", "--meant", HALF)
    assert page.texts["h1"] == "2 of 3 pairs failed."
    table = page.text[page.text.index("All pairs") :]
    assert table.index("lost") < table.index("swapped") < table.index("good")
    assert [tag for tag, _ in page.tags].count("article") == 1


def test_a_session_is_explained_in_its_report(call, reported, photo):
    np.save("b.npy", cv2.resize(photo, (80, 60))[..., ::-1])
    session = f"""{{"format": "warplens-session", "version": 2, "source": {{"path": "photo.png"}},
        "pipeline": "{HALF}", "sides": [{{}}, {{"file": {{"path": "b.npy"}}}}]}}"""
    Path("s.warplens").write_text(session)
    assert reported(1, "check", "s.warplens").texts["h1"] == "A and B differ: B swaps red and blue."
    assert b"also reads" in call("check", "s.warplens", "--report", "b.npy", "--force").stderr


def test_agreeing_with_guessed_stages_is_no_pass(reported, photo):
    np.save("b.npy", photo[..., ::-1])
    session = """{"format": "warplens-session", "version": 2, "source": {"path": "photo.png"},
        "pipeline": "channels reverse", "stages_are_guessed": true,
        "sides": [{}, {"file": {"path": "b.npy"}}]}"""
    Path("s.warplens").write_text(session)
    assert "red and blue swapped" in reported(1, "check", "s.warplens").texts["h1"]


def test_an_audit_shows_the_line_and_a_case_that_fails(reported, tmp_path):
    kernel = planted(CORPUS[0], CORPUS[0]["bug"][1], tmp_path / "src")
    page = reported(1, "audit", kernel, "--meant", "yolo 64x64", repeats=False)
    assert page.texts["h1"].endswith("emulated on the CPU: fill.")
    assert page.texts["command"] == f"warplens-cli audit src/{kernel.name} --meant 'yolo 64x64'"
    assert "pad_value" in page.text
    assert "source_pitch" in page.text
    assert page.picture("Side A")[0, 0].tolist() == [114] * 3
    assert page.picture("Side B")[0, 0].tolist() == [255] * 3


@pytest.mark.parametrize("command", ["check", "explain", "audit"])
def test_a_bad_path_is_found_first_and_nothing_is_lost(call, command):
    Path("old.html").write_text("old")
    Path("in.cu").write_text("input")
    Path("link.html").symlink_to("in.cu")
    words = [command, "in.cu", "missing.cu", "--meant", HALF, "--report"]
    for more, status, message in (
        (["old.html"], 2, b"pass --force"),
        (["nowhere/r.html"], 3, b"cannot be written"),
        (["link.html", "--force"], 2, b"also reads"),
    ):
        done = call(*words, *more)
        assert (done.returncode, message in done.stderr) == (status, True), done.stderr
    assert (Path("old.html").read_text(), Path("in.cu").read_text()) == ("old", "input")
