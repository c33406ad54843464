"""Comparing two outlines. Each is a closed polygon, given as an (n, 2) array of its corners."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .common import Floats, InputError

# A symmetric shape's higher moments are zero but for noise, whose sign and logarithm would rule
# the score. OpenCV's matchShapes draws the line at the same value.
_VANISHING_MOMENT = 1e-5
_RASTER_PIXELS = 3000
_SETTLING_STEPS = 25


def _swept_areas(polygon: Floats) -> Floats:
    """The signed area of the triangle that each side makes with the origin."""
    (x, y), (next_x, next_y) = polygon.T, np.roll(polygon, -1, axis=0).T
    return np.asarray((x * next_y - next_x * y) / 2)


def area(polygon: Floats) -> float:
    return abs(float(_swept_areas(polygon - polygon[0]).sum()))


def centroid(polygon: Floats) -> Floats:
    local = polygon - polygon[0]
    areas = _swept_areas(local)
    return np.asarray(polygon[0] + areas @ (local + np.roll(local, -1, axis=0)) / (3 * areas.sum()))


def hu_moments(polygon: ArrayLike) -> Floats:
    """Hu's seven invariants of the area inside a polygon, exact but for rounding."""
    corners = np.asarray(polygon, dtype=float)
    if corners.ndim != 2 or corners.shape[1] != 2 or len(corners) < 3 or not area(corners) > 0:
        raise InputError("an outline must be an (n, 2) array of corners that enclose an area")
    unit = (corners - centroid(corners)) / np.sqrt(area(corners))
    return np.asarray(cv2.HuMoments(cv2.moments(unit.astype(np.float32))), dtype=float).ravel()


def hu_score(first: ArrayLike, second: ArrayLike) -> float:
    """The sum of |1/m(first) - 1/m(second)| over Hu's moments h, with m = sign(h) log10|h|.

    It is 0 for equal shapes, whatever their place, size and rotation.
    """
    moments = np.array([hu_moments(first), hu_moments(second)])
    kept = moments[:, (np.abs(moments) > _VANISHING_MOMENT).all(axis=0)]
    terms = np.sign(kept) / np.log10(np.abs(kept))
    return float(np.abs(terms[0] - terms[1]).sum())


def resample(polygon: Floats, count: int) -> Floats:
    """Points at equal steps round the perimeter."""
    closed = np.vstack([polygon, polygon[:1]])
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1)))
    steps = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(steps, along, axis) for axis in closed.T])


def simplify(polygon: Floats, tolerance: float) -> Floats:
    """Drops the corners that move the outline by less than a share of its size."""
    epsilon = tolerance * float(np.sqrt(area(polygon)))
    kept = cv2.approxPolyDP(polygon.astype(np.float32), epsilon, closed=True)
    return np.asarray(kept, dtype=float).reshape(-1, 2)


def _nearest(points: Floats, polygon: Floats) -> Floats:
    """For each point, the nearest one on the polygon's sides."""
    sides = np.roll(polygon, -1, axis=0) - polygon
    squares = np.maximum((sides**2).sum(axis=1), np.finfo(float).tiny)
    found = []
    for batch in np.array_split(points, len(points) // 256 + 1):
        dx, dy = batch[:, :1] - polygon[:, 0], batch[:, 1:] - polygon[:, 1]
        share = np.clip((dx * sides[:, 0] + dy * sides[:, 1]) / squares, 0, 1)
        side = ((dx - share * sides[:, 0]) ** 2 + (dy - share * sides[:, 1]) ** 2).argmin(axis=1)
        found.append(polygon[side] + share[np.arange(len(batch)), side, None] * sides[side])
    return np.vstack(found)


def _distances(points: Floats, polygon: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points - _nearest(points, polygon), axis=1))


@dataclass(frozen=True)
class Placement:
    """A turn about the origin (radians, anticlockwise), and then a shift."""

    angle: float
    shift: Floats

    def __call__(self, points: Floats) -> Floats:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + self.shift)

    def undo(self, points: Floats) -> Floats:
        return Placement(-self.angle, np.zeros(2))(points - self.shift)


def _placement(angle: float, source: Floats, target: Floats) -> Placement:
    return Placement(angle, target - Placement(angle, np.zeros(2))(source))


def _settle(moving: Floats, fixed: Floats, angle: float, count: int) -> tuple[Placement, float]:
    """Iterated closest points, from a first angle. Returns the mean distance left, too."""
    points = resample(moving, count)
    centre = points.mean(axis=0)
    placement = _placement(angle, centroid(moving), centroid(fixed))
    for _ in range(_SETTLING_STEPS):
        targets = _nearest(placement(points), fixed)
        (xx, xy), (yx, yy) = (points - centre).T @ targets
        placement = _placement(float(np.arctan2(xy - yx, xx + yy)), centre, targets.mean(axis=0))
    return placement, float(_distances(placement(points), fixed).mean())


def best_turn(moving: Floats, fixed: Floats) -> float:
    """Roughly the angle that lays one outline on the other; of equally good ones, the least."""
    rough = simplify(fixed, 2e-3)
    fits = [_settle(moving, rough, np.radians(angle), 120) for angle in range(-180, 180, 15)]
    good_enough = 1.02 * min(misfit for _, misfit in fits) + 2e-4 * np.sqrt(area(fixed))
    return min((fit.angle for fit, misfit in fits if misfit <= good_enough), key=abs)


def align(moving: Floats, fixed: Floats, angle: float) -> Placement:
    """The rigid motion, near a given turn, that lays one outline best on the other."""
    return _settle(moving, simplify(fixed, 2e-4), angle, 500)[0]


def separation(first: Floats, second: Floats) -> tuple[float, float]:
    """The mean and the greatest (Hausdorff) distance between two outlines, taken both ways."""
    means, greatest = [], []
    for one, other in ((first, second), (second, first)):
        along = _distances(resample(one, 2000), other)
        means.append(along.mean())
        greatest.append(max(along.max(), _distances(one, other).max()))
    return float(np.mean(means)), float(max(greatest))


def overlap(first: Floats, second: Floats) -> float:
    """The area inside both outlines over the area inside either."""
    both = np.vstack([first, second])
    low, scale = both.min(axis=0), (_RASTER_PIXELS - 1) / np.ptp(both, axis=0)
    masks = [np.zeros((_RASTER_PIXELS, _RASTER_PIXELS), np.uint8) for _ in range(2)]
    for mask, polygon in zip(masks, (first, second), strict=True):
        cv2.fillPoly(mask, [np.rint((polygon - low) * scale).astype(np.int32)], (1,))
    return float(np.count_nonzero(masks[0] & masks[1]) / np.count_nonzero(masks[0] | masks[1]))
