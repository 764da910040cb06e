"""warplens-cli check over files and folders."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from explaining import MEANT, deployed, photo
from PIL import Image

IMAGE = photo()


def checked(explain, *arguments, meant=MEANT):
    done = explain.run("check", *arguments, "--meant", meant, "--json")
    report = json.loads(done.stdout)
    assert done.returncode == (not report["passed"])
    return report["results"]


def checked_pair(explain, output, *options, meant=MEANT):
    Image.fromarray(IMAGE).save("a.png")
    np.save("a.npy", output)
    return checked(explain, "a.png", "a.npy", *options, meant=meant)[0]


def test_folders_pair_by_stem_and_one_failure_stops_nothing(explain):
    odd = "e <&\x01>"
    for folder in ("in", "out"):
        Path(folder).mkdir()
    for name in ("a", "b", "c", "d", odd):
        Image.fromarray(IMAGE).save(f"in/{name}.png")
    Path("in/notes.txt").write_text("no picture")
    for name, mistakes in (("a", ()), ("b", ("fill",)), (odd, ("channel-order",)), ("f", ())):
        np.save(f"out/{name}.npy", deployed(IMAGE, *mistakes))
    Path("out/d.npy").write_bytes(Path("out/a.npy").read_bytes()[:500])

    results = checked(explain, "in", "out", "--junit", "report.xml")
    assert [one["passed"] for one in results] == [True] + [False] * 5
    assert [one["causes"] for one in results] == [[], ["fill"], [], [], ["channel-order"], []]
    assert results[1]["max_error"] == pytest.approx(14 / 255)
    assert "out has no output c" in results[2]["error"]
    assert "d.npy" in results[3]["error"]
    assert "in has no source f" in results[5]["error"]
    suite = ElementTree.parse("report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("6", "5")
    assert suite[4].get("name") == "e <&?>"
    assert suite[1].find("failure").get("message") == "fill"


def test_an_unbiased_level_passes_unless_exact(explain):
    assert checked_pair(explain, deployed(IMAGE))["passed"]
    assert checked_pair(explain, deployed(IMAGE), "--exact")["causes"] == ["arithmetic"]
    assert checked_pair(explain, explain.applied(MEANT, "a.png"), "--exact")["passed"]


def test_a_biased_level_fails(explain):
    assert checked_pair(explain, deployed(IMAGE, "truncation"))["causes"] == ["truncation"]
    meant = MEANT.replace("160x160", "160x160 fill=115")
    assert checked_pair(explain, deployed(IMAGE), meant=meant)["causes"] == ["fill"]


@pytest.mark.parametrize("value", [np.nan, np.inf, 2])
def test_one_wrong_value_fails(explain, value):
    output = deployed(IMAGE)
    output[0, 1, 80, 80] = value
    assert not checked_pair(explain, output)["passed"]


def test_narrow_types_pass_within_their_own_steps(explain):
    assert checked_pair(explain, deployed(IMAGE).astype(np.float16), meant=f"{MEANT} | to float16")[
        "passed"
    ]
    quantised = (np.rint(deployed(IMAGE) / 0.01) - 50).astype(np.int8)
    meant = f"{MEANT} | to int8 scale=0.01 zero=-50"
    assert checked_pair(explain, quantised, meant=meant)["passed"]
    assert not checked_pair(explain, quantised + 1, meant=meant)["passed"]


def test_empty_folders_do_not_pass(explain):
    for folder in ("in", "out"):
        Path(folder).mkdir()
    assert explain.run("check", "in", "out", "--meant", MEANT).returncode == 2


@pytest.mark.parametrize("rows", [1, 150])
def test_nodata_does_not_widen_a_float_sources_level(explain, rows):
    heights = IMAGE[..., 0] / np.float32(50)
    heights[:rows] = -9999
    np.save("a.npy", heights)
    for output, passes in ((heights[:, ::-1], True), (heights[:, ::-1] + 0.1, False)):
        np.save("b.npy", output)
        assert checked(explain, "a.npy", "b.npy", meant="flip horizontal")[0]["passed"] == passes


def test_an_integer_output_is_not_forgiven_its_step_where_floats_were_meant(explain):
    assert not checked_pair(explain, np.rint(deployed(IMAGE)).astype(np.int8))["passed"]


def test_channels_last_where_planes_were_meant(explain):
    assert checked_pair(explain, deployed(IMAGE)[0])["passed"]
    assert checked_pair(explain, deployed(IMAGE).transpose(0, 2, 3, 1))["causes"] == [
        "wrong-layout"
    ]
