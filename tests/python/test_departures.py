"""explain --meant: each planted mistake is named, and its fix gives what was meant."""

import cv2
import numpy as np
import pytest
from explaining import MEANT, bilinear, decoded, deployed, fix_of, nv12_of, photo

IMAGE = photo()
LEVEL = 1.001 / 255
ALONE = [
    "half-pixel",
    "align-corners",
    "offset",
    "orientation",
    "filter",
    "fill",
    "channel-order",
    "normalization",
    "truncation",
]
PAIRS = [
    ("half-pixel", "fill"),
    ("filter", "channel-order"),
    ("orientation", "normalization"),
    ("offset", "truncation"),
    ("align-corners", "channel-order"),
    ("fill", "normalization"),
]


@pytest.mark.parametrize("mistakes", [(one,) for one in ALONE] + PAIRS, ids="+".join)
def test_mistakes_in_a_letterbox(explain, mistakes):
    answer = explain(IMAGE, deployed(IMAGE, *mistakes), "--meant", MEANT)
    assert sorted(answer["causes"]) == sorted(mistakes)
    for cause in mistakes:
        assert np.abs(fix_of(answer, cause, IMAGE) - deployed(IMAGE)).max() <= LEVEL


def test_a_correct_output_draws_no_cause(explain):
    assert explain(IMAGE, deployed(IMAGE), "--meant", MEANT)["causes"] == []


def test_the_largest_effect_comes_first(explain):
    output = deployed(IMAGE, "truncation", "fill", "channel-order")
    assert explain(IMAGE, output, "--meant", MEANT)["causes"] == [
        "channel-order",
        "fill",
        "truncation",
    ]


@pytest.mark.parametrize(
    ("options", "causes"),
    [
        ({}, []),
        ({"red": 0.2126, "blue": 0.0722}, ["yuv-matrix"]),
        ({"is_full": True}, ["yuv-range"]),
        ({"swaps": True}, ["yuv-swapped"]),
        ({"red": 0.2126, "blue": 0.0722, "is_full": True}, ["yuv-matrix", "yuv-range"]),
    ],
)
def test_mistakes_in_decoding_a_frame(explain, options, causes):
    frame = nv12_of(IMAGE)
    answer = explain(frame, deployed(decoded(frame, **options)), "--meant", f"yuv nv12 | {MEANT}")
    assert answer["causes"] == causes
    for cause in causes:
        assert np.abs(fix_of(answer, cause, frame) - deployed(decoded(frame))).max() <= LEVEL


def test_a_wrong_decoding_and_a_wrong_fill_are_named_together(explain):
    frame = nv12_of(IMAGE)
    output = deployed(decoded(frame, swaps=True), "fill")
    assert explain(frame, output, "--meant", f"yuv nv12 | {MEANT}")["causes"] == [
        "yuv-swapped",
        "fill",
    ]


def test_blended_chroma(explain):
    frame, meant = nv12_of(IMAGE), f"yuv nv12 chroma=bilinear | {MEANT}"
    assert explain(frame, deployed(decoded(frame)), "--meant", meant)["causes"] == ["yuv-chroma"]


def test_the_other_pixel_at_a_tie(explain):
    meant = "resize 200x125 like=pillow-nearest"
    answer = explain(IMAGE, IMAGE[::2, ::2], "--meant", meant)
    assert answer["causes"] == ["tie-rule"]
    answer = explain(IMAGE, IMAGE[1::2, 1::2], "--meant", meant)
    assert answer["causes"] == []


@pytest.mark.parametrize("border", [cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT])
def test_another_padding_is_an_edge(explain, border):
    matrix = np.array([[0.6, 0.2, 5], [-0.2, 0.6, 30]])
    meant = "warp 0.6,0.2,5,-0.2,0.6,30 size=220x160 fill=114"
    answer = explain(
        IMAGE, cv2.warpAffine(IMAGE, matrix, (220, 160), borderMode=border), "--meant", meant
    )
    assert answer["causes"] == ["edge"]
    right = cv2.warpAffine(IMAGE, matrix, (220, 160), borderValue=(114,) * 3)
    assert np.abs(fix_of(answer, "edge", IMAGE).astype(int) - right).max() <= 1
    assert explain(IMAGE, right, "--meant", meant)["causes"] == []


def test_other_weights_for_grey(explain):
    meant = "channels grey | resize 150x100"
    grey = np.floor(IMAGE @ [0.2126, 0.7152, 0.0722] + 0.5).astype(np.uint8)
    answer = explain(IMAGE, cv2.resize(grey, (150, 100)), "--meant", meant)
    assert answer["causes"] == ["grey-weights"]
    right = cv2.resize(cv2.cvtColor(IMAGE, cv2.COLOR_RGB2GRAY), (150, 100))
    assert np.array_equal(fix_of(answer, "grey-weights", IMAGE), right)
    swapped = cv2.resize(cv2.cvtColor(IMAGE, cv2.COLOR_BGR2GRAY), (150, 100))
    assert explain(IMAGE, swapped, "--meant", meant)["causes"] == ["channel-order"]


def test_a_stretch_for_a_letterbox_and_another_size(explain):
    stretched = cv2.resize(IMAGE, (160, 160))
    assert explain(IMAGE, stretched, "--meant", "letterbox 160x160")["causes"] == ["other-matrix"]
    assert explain(IMAGE, stretched, "--meant", "resize 128x128")["causes"] == ["size"]


def test_tiles_that_are_normalised_in_another_way(explain):
    tiles = np.stack([IMAGE[y : y + 125, x : x + 200] for y in (0, 125) for x in (0, 200)])
    meant = "slice 200x125 overlap=0 | normalize divide=255"
    assert explain(IMAGE, tiles / np.float32(256) - 0.5, "--meant", meant)["causes"] == [
        "normalization"
    ]


def test_without_meant_the_usual_letterbox_leads(explain):
    answer = explain(IMAGE, deployed(IMAGE, "half-pixel", "fill"))
    assert answer["causes"] == ["half-pixel", "fill"]
    assert "Ultralytics" in answer["findings"][0]["text"]
    answer = explain(IMAGE, deployed(IMAGE))
    assert answer["causes"] == []
    assert "Ultralytics" in answer["findings"][0]["text"]


def test_a_range_test_that_is_too_strict_leaves_the_filter_alone(explain):
    y, x = np.mgrid[:160, :220]
    u, v = 1.9137 * x - 0.4021 * y + 7.31, 0.4021 * x + 1.9137 * y - 30.17
    inside = (u >= 1) & (v >= 1) & (u <= 398) & (v <= 248)
    output = (np.floor(bilinear(IMAGE, u, v) + 0.5) * inside[..., None]).astype(np.uint8)
    answer = explain(IMAGE, output)
    assert (answer["mode"], answer["causes"]) == (["bilinear"], ["edge"])
    assert np.mean(explain.applied(answer["pipeline"]) != output) < 0.005


@pytest.mark.parametrize("fill", [114, -1, 0.5])
def test_a_fill_that_is_written_after_the_normalisation_replays(explain, fill):
    np.save("source.npy", IMAGE)
    output = explain.applied(MEANT)
    output[..., :30, :] = output[..., 130:, :] = fill
    answer = explain(IMAGE, output, "--meant", MEANT)
    assert answer["causes"] == ["fill"]
    assert np.array_equal(explain.applied(answer["pipeline"]), output)


def test_mistakes_in_quantising(explain):
    meant = f"{MEANT} | to int8 scale=0.008 zero=-14"
    scaled = deployed(IMAGE) / 0.008
    truncated = (np.floor(scaled) - 14).astype(np.int8)
    assert explain(IMAGE, truncated, "--meant", meant)["causes"] == ["truncation"]
    answer = explain(IMAGE, np.rint(scaled).astype(np.int8), "--meant", meant)
    assert answer["findings"][0]["text"].startswith("The zero point is off by +14.")


@pytest.mark.parametrize("order", [(0, 0, 2, 3), (1, 0, 2, 3)])
def test_wrong_items_draw_no_other_cause(explain, order):
    batch = np.stack([photo(name) for name in ("coffee", "astronaut", "chelsea", "rocket")])
    output = np.concatenate([deployed(batch[item]) for item in order])
    assert explain(batch, output, "--meant", MEANT)["causes"] == ["batch-item"]


def test_opencvs_nearest_is_another_filter_and_no_offset(explain):
    output = cv2.resize(IMAGE, (150, 110), interpolation=cv2.INTER_NEAREST)
    assert explain(IMAGE, output, "--meant", "resize 150x110")["causes"] == ["filter"]


@pytest.mark.parametrize("mistakes", [(), ("fill",), ("channel-order",), ("normalization",)])
def test_a_wrong_matrix_seen_from_the_rgb_source_hides_no_other_mistake(explain, mistakes):
    output = deployed(decoded(nv12_of(IMAGE), red=0.2126, blue=0.0722), *mistakes)
    assert explain(IMAGE, output, "--meant", MEANT)["causes"] == ["yuv-matrix", *mistakes]


def test_a_tie_rule_and_a_normalisation_together_and_their_fix(explain):
    answer = explain(
        IMAGE, IMAGE[::2, ::2] / np.float32(255), "--meant", "resize 200x125 like=pillow-nearest"
    )
    assert sorted(answer["causes"]) == ["normalization", "tie-rule"]
    assert np.array_equal(fix_of(answer, "tie-rule", IMAGE), IMAGE[1::2, 1::2])


def test_an_edge_and_the_channel_order_together(explain):
    matrix = np.array([[0.6, 0.2, 5], [-0.2, 0.6, 30]])
    output = cv2.warpAffine(IMAGE, matrix, (220, 160), borderMode=cv2.BORDER_REPLICATE)[..., ::-1]
    answer = explain(IMAGE, output, "--meant", "warp 0.6,0.2,5,-0.2,0.6,30 size=220x160")
    assert sorted(answer["causes"]) == ["channel-order", "edge"]


def assert_named_and_mended(explain, source, output, meant, causes, right, level=LEVEL):
    answer = explain(source, output, "--meant", meant)
    assert sorted(answer["causes"]) == sorted(causes)
    for cause in causes:
        assert np.abs(fix_of(answer, cause, source).astype(float) - right).max() <= level


def test_grey_weights_and_a_normalisation_together(explain):
    grey = np.floor(IMAGE @ [0.2126, 0.7152, 0.0722] + 0.5).astype(np.uint8)
    right = cv2.resize(cv2.cvtColor(IMAGE, cv2.COLOR_RGB2GRAY), (150, 100))
    output = cv2.resize(grey, (150, 100)) / np.float32(255)
    assert_named_and_mended(
        explain,
        IMAGE,
        output,
        "channels grey | resize 150x100",
        ["grey-weights", "normalization"],
        right,
        0,
    )


def test_chroma_and_a_fill_together(explain):
    frame = nv12_of(IMAGE)
    chroma = cv2.resize(frame[250:].reshape(125, 200, 2).astype(np.float32), (400, 250)) - 128
    luma, (u, v) = (frame[:250] - 16.0) * 255 / 219, np.moveaxis(chroma, 2, 0) * 255 / 224
    red, blue = luma + 1.402 * v, luma + 1.772 * u
    blended = np.dstack([red, (luma - 0.299 * red - 0.114 * blue) / 0.587, blue])
    output = deployed(np.clip(np.floor(blended + 0.5), 0, 255), "fill")
    assert_named_and_mended(
        explain,
        frame,
        output,
        f"yuv nv12 | {MEANT}",
        ["yuv-chroma", "fill"],
        deployed(decoded(frame)),
    )


def test_a_size_and_damage_together(explain):
    output = cv2.resize(IMAGE, (160, 160))
    output[60:90, 50:100] = 0
    answer = explain(IMAGE, output, "--meant", "resize 128x128")
    assert answer["causes"] == ["size", "defect"]
    assert np.array_equal(fix_of(answer, "size", IMAGE), cv2.resize(IMAGE, (128, 128)))


def test_a_wrong_item_and_a_fill_together(explain):
    batch = np.stack([photo(name) for name in ("coffee", "astronaut", "chelsea")])
    output = np.concatenate([deployed(batch[item], "fill") for item in (0, 1, 1)])
    right = np.concatenate([deployed(item) for item in batch])
    assert_named_and_mended(explain, batch, output, MEANT, ["batch-item", "fill"], right)


def test_another_arithmetic_and_a_layout_together(explain):
    frame = nv12_of(IMAGE)
    frame[:40] = 0
    output = deployed(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12)).transpose(0, 2, 3, 1)
    assert_named_and_mended(
        explain,
        frame,
        output,
        f"yuv nv12 | {MEANT}",
        ["arithmetic", "wrong-layout"],
        deployed(decoded(frame)),
    )


def test_swapped_chroma_seen_from_the_rgb_source_has_a_fix(explain):
    output = deployed(decoded(nv12_of(IMAGE), swaps=True))
    assert_named_and_mended(explain, IMAGE, output, MEANT, ["yuv-swapped"], deployed(IMAGE))
