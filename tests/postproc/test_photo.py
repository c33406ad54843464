"""Recovering a known outline from synthetic photographs."""

import numpy as np
import pytest

from knitsim_post import shape
from knitsim_post.common import InputError
from knitsim_post.photo import find_contour, trace_photo
from support.photographs import (
    DARK,
    LIGHT,
    SIZE,
    box,
    drawing,
    in_pixels,
    photograph,
    waisted_panel,
)

GREEN, WOOD, WHITE = (40, 150, 110), (190, 125, 85), (235, 232, 225)
SWATCH = box(300, 200, 700, 600)
ENDS = [[(695, 205), (760, 130), (900, 150)], [(320, 595), (300, 700), (330, 820)]]
Y, X = np.indices(SIZE[::-1])[..., None]

SCENES = {
    "light on dark": (17, LIGHT, DARK, {}),
    "dark on light": (-128, DARK, LIGHT, {}),
    "equal brightness": (90, (190, 80, 80), (70, 140, 80), {}),
    "one zone lighter and one darker": (40, LIGHT, (125, 125, 125), {"patch": DARK}),
    "one faint zone": (5, (170, 160, 150), LIGHT, {"patch": DARK}),
    "rough ground": (63, LIGHT, (90, 70, 50), {"grain": 0.2}),
    "cast shadow": (-30, DARK, LIGHT, {"shadow": 0.35}),
}


@pytest.mark.parametrize("scene", SCENES)
def test_outline_is_recovered_within_one_percent(scene):
    degrees, fabric, ground, options = SCENES[scene]
    truth = in_pixels(waisted_panel(), degrees, mm_per_pixel=0.7)
    found = find_contour(photograph(truth, fabric, ground, **options))
    size = np.sqrt(shape.area(truth))
    mean, greatest = shape.separation(found, truth)
    assert shape.area(found) == pytest.approx(shape.area(truth), rel=0.01)
    assert mean < 0.002 * size
    assert greatest < 0.01 * size


def test_ruler_beside_the_fabric_is_ignored():
    truth = in_pixels(waisted_panel(), 0, mm_per_pixel=0.7)
    picture = photograph(truth, LIGHT, DARK)
    picture[100:, 60:120] = (250, 240, 60)
    assert shape.overlap(find_contour(picture), truth) > 0.99


def spotlight():
    y, x = np.indices((300, 400))
    return (60 + 160 * np.exp(-((x - 200) ** 2 + (y - 150) ** 2) / 60**2)).astype(np.uint8)


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.full((300, 400), 128, np.uint8),
        lambda: np.zeros((1, 1, 3), np.uint8),
        lambda: np.random.default_rng(0).integers(0, 256, (300, 400, 3), dtype=np.uint8),
        spotlight,
        lambda: photograph(None, DARK, LIGHT),
        lambda: photograph(None, LIGHT, DARK, grain=0.2),
        lambda: photograph(in_pixels(waisted_panel(), 0, mm_per_pixel=15), DARK, LIGHT),
    ],
    ids=["blank", "one pixel", "noise", "spotlight", "lit table", "rough table", "crumb"],
)
def test_empty_picture_has_no_fabric(make):
    with pytest.raises(InputError, match="found no fabric"):
        find_contour(make())


def assert_traced(tracing, truth, *, warning=None):
    assert shape.overlap(tracing.contour, truth) > 0.98
    assert np.ptp(tracing.contour, axis=0) == pytest.approx(np.ptp(truth, axis=0), rel=0.02)
    assert (
        [warning in doubt for doubt in tracing.warnings] == [True]
        if warning
        else not tracing.warnings
    )


EYELETS = [(x, y) for x in range(320, 700, 40) for y in range(220, 600, 40)]
WITH_ENDS = {
    "hard shadow on wood": (GREEN, WOOD, {"shadow": 0.6, "cast": (28, 2)}),
    "grey with a shadow on white": ((100, 100, 98), WHITE, {"shadow": 0.35, "cast": (25, 4)}),
    "stripes": (np.where((Y + 20) // 40 % 2, (190, 40, 40), (120, 120, 118)), WHITE, {}),
    "lace": (GREEN, WOOD, {"holes": EYELETS}),
    "cutting mat": (LIGHT, np.where((X % 47 < 2) | (Y % 47 < 2), WHITE, (30, 100, 75)), {}),
    "paper on a table": (
        GREEN,
        np.where((abs(X - 500) < 420) & (abs(Y - 400) < 330), WHITE, WOOD),
        {"grain": 0},
    ),
}


@pytest.mark.parametrize("scene", WITH_ENDS)
def test_yarn_ends_and_shadows_are_left_out(scene):
    fabric, ground, options = WITH_ENDS[scene]
    assert_traced(trace_photo(photograph(SWATCH, fabric, ground, strands=ENDS, **options)), SWATCH)


def test_knot_is_left_out_with_its_end():
    strands = [[(700, 600), (740, 650), (800, 820)]]
    assert_traced(trace_photo(drawing(SWATCH, box(705, 610, 755, 660), strands=strands)), SWATCH)


def test_ground_inside_a_loop_of_yarn_is_not_fabric():
    loop = [(695, 205), (780, 130), (880, 220), (820, 380), (695, 400)]
    tracing = trace_photo(drawing(SWATCH, strands=[loop], width=14))
    assert_traced(tracing, SWATCH, warning="loops back")


def test_sharp_corners_are_kept():
    shawl = np.array([(80, 250), (920, 250), (500, 560)], float)
    assert_traced(trace_photo(drawing(shawl, strands=[[(500, 255), (560, 80)]], width=14)), shawl)


def test_straps_are_kept_where_they_are_expected():
    left = [(300, 720), (300, 380), (370, 320), (370, 90), (394, 90), (394, 320)]
    vest = np.array(left + [(1000 - x, y) for x, y in left[::-1]], float)
    picture = drawing(vest, strands=[[(695, 715), (900, 650)]], width=6)
    assert_traced(trace_photo(picture, like=vest / 3), vest)


def test_swatch_that_fills_the_frame_is_found():
    picture = photograph(SWATCH, GREEN, WOOD)[192:609, 292:709]
    assert_traced(trace_photo(picture), SWATCH - (292, 192))


@pytest.mark.parametrize(
    ("right", "bottom", "sides"), [(1000, 800, "(left)"), (680, 560, "(bottom, left, right)")]
)
def test_fabric_cut_by_the_frame_is_traced_with_a_warning(right, bottom, sides):
    tracing = trace_photo(photograph(SWATCH, GREEN, WOOD)[150:bottom, 400:right])
    assert_traced(tracing, box(0, 50, min(right, 700) - 400, min(bottom, 600) - 150), warning=sides)
    assert tracing.cropped


def test_pointing_chooses_among_swatches_that_yarn_joins():
    small, large = box(80, 250, 380, 550), box(520, 200, 920, 600)
    picture = drawing(small, large, strands=[[(370, 260), (530, 210)]], width=12)
    with pytest.warns(UserWarning, match="2 things could be the fabric"):
        assert shape.overlap(find_contour(picture), large) > 0.98
    assert_traced(trace_photo(picture, at=(100, 500)), small)
    with pytest.raises(InputError, match="found no fabric at 450,700"):
        trace_photo(picture, at=(450, 700))


def test_fabric_of_the_colour_of_its_ground_is_found_with_a_warning():
    tracing = trace_photo(photograph(SWATCH, LIGHT, LIGHT, grain=0))
    assert shape.overlap(tracing.contour, SWATCH) > 0.93
    assert "hard to tell" in tracing.warnings[0]
