"""Recovering a known outline from synthetic photographs."""

import numpy as np
import pytest

from knitsim_post import shape
from knitsim_post.common import InputError
from knitsim_post.photo import find_contour
from support.photographs import DARK, LIGHT, in_pixels, photograph, waisted_panel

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


def test_fabric_cut_off_by_the_frame_is_refused():
    picture = photograph(in_pixels(waisted_panel(), 0, mm_per_pixel=0.7), DARK, LIGHT)
    with pytest.raises(InputError, match="found no fabric"):
        find_contour(picture[:, :620])
