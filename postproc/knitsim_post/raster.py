"""OpenCV's operations on pictures and masks, as the tracing of a photograph uses them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]

_BINS = 32


def scaled(picture: Image, longest: int) -> Image:
    """A copy whose longer side has the given number of pixels."""
    scale = longest / max(picture.shape[:2])
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def resized(image: Image, like: Image) -> Image:
    """A copy in floats with as many rows and columns as another image."""
    method = cv2.INTER_AREA if len(like) < len(image) else cv2.INTER_LINEAR
    return cv2.resize(image.astype(np.float32), like.shape[1::-1], interpolation=method)


def blur(image: Image, sigma: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def depth(mask: Mask) -> Image:
    """How far each pixel lies inside a mask, which is taken to go on beyond the frame."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def framed_depth(mask: Mask) -> Image:
    """The same for a mask that ends at the frame."""
    return depth(np.pad(mask, 1))[1:-1, 1:-1]


def erode(mask: Mask, radius: float) -> Mask:
    return depth(mask) > radius


def dilate(mask: Mask, radius: float) -> Mask:
    return ~erode(~mask, radius)


def opened(mask: Mask, radius: float) -> Mask:
    return dilate(erode(mask, radius), radius)


def closed(mask: Mask, radius: float) -> Mask:
    margin = int(radius) + 2  # or the mask would be joined to a frame that it comes near
    return ~opened(~np.pad(mask, margin), radius)[margin:-margin, margin:-margin]


def borders(mask: Mask) -> Sequence[Image]:
    """The outer borders of a mask's parts, by Suzuki and Abe's border following."""
    return cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def filled(mask: Mask) -> Mask:
    solid = np.zeros(mask.shape, np.uint8)
    cv2.drawContours(solid, borders(mask), -1, (1,), cv2.FILLED)
    return solid > 0


def hull(mask: Mask) -> Mask:
    corners = cv2.convexHull(np.vstack(borders(mask)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, (1,)) > 0


def parts(mask: Mask) -> Image:
    """Numbers a mask's connected parts from 1."""
    return cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)[1]


def joined_to(mask: Mask, seeds: Mask) -> Mask:
    """The parts of a mask that hold a seed."""
    labels = parts(mask)
    seeded = np.zeros(labels.max() + 1, bool)
    seeded[labels[seeds & mask]] = True
    return np.asarray(seeded[labels])


def largest(mask: Mask) -> Mask:
    labels = parts(mask)
    return np.asarray(mask & (labels == np.bincount(labels[mask], minlength=1).argmax()))


def frame(like: Image, width: int) -> Mask:
    """The band round a picture's edge."""
    band = np.ones(like.shape[:2], bool)
    band[width:-width, width:-width] = False
    return band


def meets_frame(mask: Mask) -> bool:
    return bool(mask[frame(mask, 1)].any())


def window(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The rows and columns that hold a mask, and a margin round it."""
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.s_[max(0, y - margin) : y + height + margin, max(0, x - margin) : x + width + margin]


def size(mask: Mask) -> float:
    """The side of a square of the same area."""
    return float(np.sqrt(np.count_nonzero(mask)))


def belonging(colours: Image, inside: Mask, outside: Mask) -> Image:
    """From 0 for a colour that is found only in the outside sample, to 1 for only in the inside."""
    low, high = colours.min(axis=(0, 1)), colours.max(axis=(0, 1))
    bins = ((colours - low) / (high - low + 0.1) * _BINS).astype(int) @ (_BINS**2, _BINS, 1)

    def share(where: Mask) -> Image:
        counts = np.bincount(bins[where], minlength=_BINS**3).astype(np.float32)
        smooth = blur(counts.reshape(_BINS, _BINS, _BINS), 0.7)
        return np.asarray(smooth.ravel() / (where.sum() + 1) + 1e-9)

    return np.asarray((share(inside) / (share(inside) + share(outside)))[bins])
