"""Scores and distances, on polygons for which they are known exactly."""

from math import log10

import cv2
import numpy as np
import pytest

from knitsim_post import shape
from knitsim_post.common import InputError
from support.photographs import waisted_panel

RIGHT_TRIANGLE = np.array([[0, 0], [1, 0], [0, 1]], float)
# From its normalised moments: n20 = n02 = 1/9, n11 = -1/18, n30 = n03 = -2 n21 = -2 n12 = 2^1.5/135
RIGHT_TRIANGLE_HU = [2 / 9, 1 / 81, 4 / 729, 4 / 18225, -16 / 66430125, -4 / 164025, 0]


def rectangle(width, height):
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def rectangle_hu(ratio):
    return [(ratio + 1 / ratio) / 12, ((ratio - 1 / ratio) / 12) ** 2, 0, 0, 0, 0, 0]


def test_moments_match_their_closed_forms():
    assert shape.hu_moments(rectangle(300, 100)) == pytest.approx(rectangle_hu(3), abs=1e-7)
    assert shape.hu_moments(RIGHT_TRIANGLE) == pytest.approx(RIGHT_TRIANGLE_HU, rel=1e-5, abs=1e-12)


@pytest.mark.parametrize(
    ("polygon", "moments"),
    [(rectangle(1, 3), rectangle_hu(3)), (RIGHT_TRIANGLE, RIGHT_TRIANGLE_HU)],
)
def test_score_sums_the_absolute_differences(polygon, moments):
    pairs = zip(rectangle_hu(2)[:2], moments[:2], strict=True)
    exact = sum(abs(1 / log10(a) - 1 / log10(b)) for a, b in pairs)
    assert shape.hu_score(rectangle(2, 1), polygon) == pytest.approx(exact, rel=1e-5)
    assert shape.hu_score(polygon, rectangle(2, 1)) == pytest.approx(exact, rel=1e-5)


def test_score_agrees_with_opencv_when_all_seven_moments_count():
    hook = np.array([[0, 0], [9, 0], [9, 1], [1, 1], [1, 4], [0, 4]], np.float32)
    mirrored = np.array([[0, 0], [-7, 0], [-7, 1], [-1, 1], [-1, 5], [0, 5]], np.float32)
    assert np.abs([shape.hu_moments(hook), shape.hu_moments(mirrored)]).min() > 1e-5
    expected = cv2.matchShapes(hook, mirrored, cv2.CONTOURS_MATCH_I1, 0)
    assert shape.hu_score(hook, mirrored) == pytest.approx(expected, rel=1e-5)


def test_score_ignores_place_size_rotation_and_direction():
    moved = shape.Placement(0.7, np.array([1e6, -40]))(3.5 * waisted_panel())[::-1]
    assert shape.hu_score(moved, waisted_panel()) < 1e-6


def test_outline_without_area_is_refused():
    with pytest.raises(InputError, match="enclose an area"):
        shape.hu_moments([[0, 0], [1, 1], [2, 2]])


@pytest.mark.parametrize("angle", [0.1, 1.9, -2.8])
def test_alignment_undoes_a_rigid_motion(angle):
    moved = shape.Placement(angle, np.array([500.0, 80]))(waisted_panel())
    placement = shape.align(moved, waisted_panel(), shape.best_turn(moved, waisted_panel()))
    assert placement(moved) == pytest.approx(waisted_panel(), abs=0.1)
    assert placement.undo(placement(moved)) == pytest.approx(moved)


def test_symmetric_outline_is_turned_as_little_as_possible():
    turned = shape.Placement(0.3, np.zeros(2))(rectangle(100, 60))
    assert shape.best_turn(turned, rectangle(100, 60)) == pytest.approx(-0.3, abs=1e-3)


def test_distances_and_overlap_of_nested_squares():
    inner, outer = rectangle(100, 100), rectangle(110, 110) - 5
    mean, greatest = shape.separation(inner, outer)
    corner_mean = 2.5 * (np.sqrt(2) + np.arcsinh(1))
    assert mean == pytest.approx((5 + (100 * 5 + 10 * corner_mean) / 110) / 2, rel=1e-3)
    assert greatest == pytest.approx(5 * np.sqrt(2))
    assert shape.overlap(inner, outer) == pytest.approx(1 / 1.21, abs=1e-3)
