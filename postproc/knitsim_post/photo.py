"""Finding a fabric's contour in a photograph.

Lighting changes slowly across a picture and a fabric's edge is sharp, so the fabric is taken to be
the largest area that sharp changes of colour enclose. Its edge is then put halfway between the
colours found just inside and just outside. Neither step asks which of the two is lighter.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from .common import Floats, InputError
from .shape import resample, simplify

Image: TypeAlias = NDArray[Any]

# Lengths are in pixels of a copy whose longer side has this many.
_WORKING_SIZE = 1200
_BLURS = (1.5, 3.0, 6.0, 10.0)  # a coarser one sees through a coarser texture
_SHADOW_WIDTH = 14
_LEAST_CONTRAST = 0.05  # of log brightness; a weaker step is not an edge
_LEAST_SHARE = 0.01  # of the picture's area
_SUBPIXELS = 3

_ADVICE = "Photograph the whole piece from above, on a plain background of another colour"


def read_photo(path: str | os.PathLike[str]) -> Image:
    """The picture as RGB bytes, turned as its EXIF data says."""
    data = np.frombuffer(Path(path).read_bytes(), np.uint8)
    try:
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR)
    except cv2.error:
        picture = None
    if picture is None:
        raise InputError(f"{path}: not a picture that can be read. Save it as JPEG or PNG")
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)


def scaled(picture: Image, longest: int) -> Image:
    """A copy whose longer side has the given number of pixels."""
    scale = longest / max(picture.shape[:2])
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _blur(image: Image, sigma: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def _depth(mask: Image) -> Image:
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _erode(mask: Image, radius: float) -> Image:
    return _depth(mask) > radius


def _dilate(mask: Image, radius: float) -> Image:
    return ~_erode(~mask, radius)


def _borders(mask: Image) -> Sequence[Image]:
    """The outer borders of a mask's parts, by Suzuki and Abe's border following."""
    return cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _fill(like: Image, borders: Sequence[Image]) -> Image:
    mask = np.zeros(like.shape, np.uint8)
    cv2.drawContours(mask, borders, -1, (1,), cv2.FILLED)
    return mask > 0


def _frame(image: Image, width: int) -> Image:
    sides = (image[:width], image[-width:], image[:, :width], image[:, -width:])
    return np.concatenate([side.ravel() for side in sides])


def _step(colours: Image, blur: float) -> Image:
    """The size of the sudden change in colour that would give each pixel's gradient."""
    smooth = _blur(colours, blur)
    squares = sum(cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) ** 2 for dx in (0, 1))
    return np.asarray(np.sqrt(np.sum(squares, axis=2) * 2 * np.pi) * blur)


def _is_sharp(colours: Image, border: Floats) -> bool:
    """An edge is the same step at any blur, while a pool of light grows with it."""
    small = scaled(colours, _WORKING_SIZE // 4)
    x, y = (resample(border, 200) * small.shape[1::-1]).astype(int).T
    sharpest_nearby = cv2.dilate(_step(small, 1.5), np.ones((11, 11), np.uint8))
    return bool(np.median(sharpest_nearby[y, x]) > np.median(_step(small, 6)[y, x]) / 2)


def _enclosed(colours: Image, blur: float) -> Image:
    """The largest area inside edges that stand out from the texture round the picture's frame."""
    step = _step(colours, blur)
    edges = step > max(_LEAST_CONTRAST, 2.3 * float(np.percentile(_frame(step, 24), 75)))
    solid = _fill(edges, _borders(_dilate(edges, blur)))
    thin = 4 * blur + 4  # a line that encloses nothing, or a tail of yarn
    solid = _erode(solid, blur) & _dilate(_erode(solid, thin + blur), 2 * thin)
    return _fill(solid, sorted(_borders(solid), key=cv2.contourArea)[-1:])


def _local_mean(colours: Image, where: Image, reach: float) -> Image:
    """At each pixel, the mean colour of the nearest pixels of a mask."""
    weight = where.astype(np.float32)[..., None]
    sums = scaled(np.dstack([colours * weight, weight]), _WORKING_SIZE // 4)
    sums = _blur(sums, reach / 4) + 1e-4 * _blur(sums, reach)
    return cv2.resize(sums[..., :3] / (sums[..., 3:] + 1e-12), where.shape[::-1])


def _coverage(colours: Image, rough: Image, blur: float) -> Image:
    """How much of each pixel is fabric, from 0 to 1, given a mask that is a little too large."""
    depth, margin = _depth(rough), 4 * blur + _SHADOW_WIDTH
    margin = min(margin, float(depth.max()) / 2)
    inside = _local_mean(colours, depth > margin, margin / 2)
    outside = _local_mean(colours, ~rough, margin / 2)
    contrast = inside - outside
    seen = np.sum((_blur(colours, blur / 1.5) - outside) * contrast, axis=2)
    # Where two zones meet, or only texture tells fabric from ground, the rough mask decides.
    unevenness = _local_mean((_blur(colours, 4) - inside) ** 2, depth > margin / 2, margin / 2)
    doubt = _LEAST_CONTRAST**2 + 10 * np.sum(unevenness, axis=2)
    share = (seen + doubt * (depth > 2 * blur)) / (np.sum(contrast**2, axis=2) + doubt)
    return np.where(depth > margin, 1, np.where(rough, share, 0)).astype(np.float32)


def _trace(coverage: Image) -> Floats:
    """The border at half coverage, less fibres and the gaps between loops."""
    fine = scaled(coverage, _SUBPIXELS * _WORKING_SIZE) > 0.5
    radius = 3 * _SUBPIXELS
    fine = _fill(fine, _borders(_erode(_dilate(fine, radius), radius)))
    fine = _dilate(_erode(fine, radius / 2), radius / 2)
    border = max(_borders(fine), key=cv2.contourArea).reshape(-1, 2)
    return np.asarray((border + 0.5) / fine.shape[::-1], dtype=float)


def find_contour(picture: Image) -> Floats:
    """The fabric's outline in an RGB or grey picture of bytes, in pixels, with y down."""
    if picture.ndim == 2:
        picture = np.dstack([picture] * 3)
    # In logarithms, shade changes no contrast. The offset tames the noise of dark pixels.
    levels = scaled(np.ascontiguousarray(picture[..., :3]), _WORKING_SIZE).astype(np.float32)
    colours = np.log(levels + 50)
    masks = {blur: _enclosed(colours, blur) for blur in _BLURS}
    # Edges are thicker at a coarser blur, which must not pass for a larger find.
    sizes = {blur: float(_erode(mask, 3 * blur).mean()) for blur, mask in masks.items()}
    whole = [blur for blur, mask in masks.items() if not _frame(mask, 1).any()]
    if max(sizes.values()) < _LEAST_SHARE:
        raise InputError(f"found no fabric. {_ADVICE}")
    largest = max((sizes[blur] for blur in whole), default=0)
    if largest < max(_LEAST_SHARE, max(sizes.values()) / 2):
        raise InputError(f"found no fabric clear of the picture's edges. {_ADVICE}")
    blur = next(blur for blur in whole if sizes[blur] >= 0.9 * largest)
    border = _trace(_coverage(levels / 200, masks[blur], blur))
    if not _is_sharp(colours, border):
        raise InputError(f"found no fabric, only light and shade. {_ADVICE}")
    return simplify(border * picture.shape[1::-1] - 0.5, 3e-4)
