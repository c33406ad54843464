"""Telling a piece of fabric from the yarn that trails from it, by shape alone.

The mask is opened with ever larger discs. A corner wears away a little at each step, however sharp
it is. A strand goes all at once, and so does a knot when its neck parts.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from . import raster
from .common import Floats
from .raster import Image, Mask
from .shape import area

# Widths are shares of the piece's size, which is the root of its area.
WIDEST_END = 0.08
_WIDEST_KNOT = 1.75  # times that: yarn is doubled where it is tied off
_GROWTH = 1.25  # of the disc, at each step
_REACH = 2  # radii. A corner of 15 degrees loses 1.3 in a step
_JUTTING = 0.3  # the hollows beside a knot, as a share of its area
_FEWEST_EYELETS = 8
_LEAST_STRAP = 0.004  # of the piece's area


def without_eyelets(mask: Mask) -> Mask:
    """Fills the holes that come in numbers, as in lace. A few large ones may be loops of yarn."""
    holes = raster.filled(mask) & ~mask
    labels = raster.parts(holes)
    areas = np.bincount(labels[holes], minlength=_FEWEST_EYELETS + 1)
    return np.asarray(mask | holes & (areas <= 3 * np.sort(areas)[-_FEWEST_EYELETS])[labels])


def _limbs(mask: Mask, body: Mask, widest: float) -> Iterator[tuple[float, Mask]]:
    """For each disc, its width and what it takes off all at once."""
    depth = raster.framed_depth(mask)
    deepest = depth[body].max()
    heart = raster.largest(body & (depth > 0.9 * deepest))
    size = raster.size(raster.joined_to(raster.opened(mask, deepest / 4), heart))
    last = min(_WIDEST_KNOT * widest * size, deepest) / 2
    steps = int(np.log(max(last / 2, 1)) / np.log(_GROWTH))
    left, strands = mask, np.zeros_like(mask)

    def beyond(radius: float) -> Image:
        return raster.depth(~raster.joined_to(depth > radius, heart)) - radius

    for radius in last / _GROWTH ** np.arange(steps, -1, -1):
        reach = beyond(radius)
        lost = left & (reach > 1)
        left = left & ~lost
        limbs = raster.joined_to(lost, reach > _REACH * radius + 2)
        if limbs.any() and 2 * radius > widest * size:
            limbs = raster.joined_to(limbs, depth > radius)  # too wide for yarn, but on a neck
        if limbs.any():
            # A disc that only just fails to enter a strand leaves a stump. A larger one does not.
            stumps = mask & (beyond(min(3 * radius, last)) > 0.5) & raster.dilate(limbs, radius + 1)
            strands |= limbs | stumps
            yield 2 * radius / size, limbs | stumps
    # What is short and juts out is a stub if it is thin, and a knot if yarn trails from it.
    # A corner does not jut: its flanks run straight on.
    rest, trailing = mask & ~strands, raster.dilate(strands, 2)
    labels = raster.parts(rest & (reach > 1))
    for label in np.unique(labels[(reach > last / 2) & (labels > 0)]):
        part = labels == label
        length = reach[part].max()
        width = 2 * depth[part & (reach > length / 3)].max()
        jut = (raster.hull(rest & raster.dilate(part, last)) & ~rest).sum() / part.sum()
        stub = length > 0.7 * last and width < widest * size and jut > 2 * _JUTTING
        knot = trailing[part].any() and jut > _JUTTING
        if length < 4 * last and (stub or knot):
            yield 2 * last / size, part


def _widest_end(outline: Floats) -> float:
    """How wide a strand can be cut off a piece of this shape without harm to its straps."""
    corners = (outline - outline.min(axis=0)) * min(
        400 / np.sqrt(area(outline)), 2000 / np.ptp(outline, axis=0).max()
    )
    mask = np.zeros(np.ptp(corners, axis=0).astype(int)[::-1] + 2, np.uint8)
    cv2.fillPoly(mask, [np.rint(corners).astype(np.int32)], (1,))
    piece = raster.filled(raster.closed(mask > 0, 4))
    for width, limbs in _limbs(piece, piece, WIDEST_END):
        if raster.largest(limbs).sum() > _LEAST_STRAP * piece.sum():
            return min(WIDEST_END, width / 2.5)
    return WIDEST_END


def trim(mask: Mask, body: Mask, like: Floats | None) -> Mask:
    """The piece without its ends, and with its holes filled.

    `body` is roughly where it lies in the mask, and `like` is its expected outline.
    """
    box, kept = raster.window(mask, 2), mask.copy()
    widest = WIDEST_END if like is None else _widest_end(like)
    for _, limbs in _limbs(mask[box], body[box], widest):
        kept[box] &= ~limbs
    return raster.filled(raster.joined_to(kept, raster.largest(kept & body)))
