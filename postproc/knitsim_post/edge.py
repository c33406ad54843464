"""Placing a fabric's edge to a fraction of a pixel, given a mask that is a few pixels out."""

import cv2
import numpy as np

from . import ground, raster
from .common import Floats
from .raster import Image, Mask

_BAND = 8  # pixels by which the edge may move
_SUBPIXELS = 3


def carve(picture: Image, rough: Mask) -> Mask:
    """Takes out the colours that are far commoner round the mask than in it, as in narrow gaps."""
    box = raster.window(rough, 5 * _BAND)
    seen = ground.colours(raster.blur(picture[box].astype(np.float32), 1))
    # The gaps lie behind yarn, so the fabric is sampled in its middle and along its very edge.
    depth = raster.framed_depth(rough[box])
    inside = (depth > depth.max() / 3) | (depth > _BAND / 2) & (depth < _BAND)
    outside = raster.dilate(rough[box], 5 * _BAND) & ~rough[box]
    carved = rough.copy()
    carved[box] &= raster.blur(raster.belonging(seen, inside, outside), 1) > 0.25
    # A light and a dark stripe may blur into the ground's colour along their seam.
    return raster.closed(carved, 2) & rough


def _local_mean(values: Image, where: Mask) -> Image:
    """At each pixel, the mean values of the nearest pixels of a mask."""
    weight = where.astype(np.float32)[..., None]
    sums = raster.scaled(np.dstack([values * weight, weight]), max(where.shape) // 4)
    sums = raster.blur(sums, _BAND / 4) + 1e-4 * raster.blur(sums, _BAND)
    return np.atleast_3d(raster.resized(sums[..., :-1] / (sums[..., -1:] + 1e-12), where))


def _squared(vectors: Image) -> Image:
    return np.asarray(np.einsum("ijk,ijk->ij", vectors, vectors))


def coverage(picture: Image, rough: Mask) -> tuple[Image, Mask]:
    """How much of each pixel is fabric, from 0 to 1, and where an edge would be hard to see.

    The edge is halfway between the colours found just inside and just outside.
    """
    inward = raster.depth(rough) - raster.depth(~rough)
    levels, smooth = (raster.blur(picture.astype(np.float32), sigma) for sigma in (1, 2))
    inner, outer = inward > _BAND / 2, inward < -_BAND / 2
    inside, outside = _local_mean(levels, inner), _local_mean(levels, outer)

    def scatter(colours: Image, about: Image, where: Mask) -> Image:
        return _local_mean(_squared(colours - about)[..., None], where)[..., 0]

    contrast = inside - outside
    seen = np.einsum("ijk,ijk->ij", levels - outside, contrast)
    # Where two zones meet, or only texture tells fabric from ground, the rough mask decides.
    grain = 2 + scatter(levels, outside, outer)
    doubt = 4 * grain + 15 * scatter(smooth, inside, inner)
    expected = np.clip(0.5 + inward / _BAND, 0, 1)
    share = (seen + doubt * expected) / (_squared(contrast) + doubt)
    faint = scatter(levels, outside, inner) < 4 * grain
    return np.where(np.abs(inward) > _BAND, rough, share).astype(np.float32), faint


def border(covered: Image, piece: Mask) -> Floats:
    """A piece's border at half coverage, less fibres and the gaps between loops.

    It is in shares of the picture's width and height.
    """
    rows, columns = box = raster.window(piece, _BAND)
    own = np.where(raster.erode(piece, 1.5), 1, covered * raster.dilate(piece, 1.5))[box]
    fine = cv2.resize(own.astype(np.float32), None, fx=_SUBPIXELS, fy=_SUBPIXELS) > 0.5
    fine = raster.opened(raster.filled(raster.closed(fine, 3 * _SUBPIXELS)), _SUBPIXELS)
    corners = max(raster.borders(fine), key=cv2.contourArea).reshape(-1, 2)
    pixels = (corners + 0.5) / _SUBPIXELS + (columns.start, rows.start)
    return np.asarray(pixels / piece.shape[::-1], dtype=float)


def is_sharp(picture: Image, outline: Floats) -> bool:
    """An edge is the same step at any blur, while a pool of light grows with it."""
    small = ground.colours(raster.scaled(picture, max(picture.shape) // 4))
    x, y = (outline * small.shape[1::-1]).astype(int).T
    sharpest_nearby = cv2.dilate(ground.step(small, 1.5), np.ones((11, 11), np.uint8))
    return bool(np.median(sharpest_nearby[y, x]) > np.median(ground.step(small, 6)[y, x]) / 2)
