"""Finding a fabric's contour in a photograph, and saying when it is in doubt.

`ground` finds what lies on the table, `pieces` chooses the fabric, `edge` places its edge, and
`yarn_ends` cuts off what trails from it.
"""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from . import edge, ground, pieces, raster, yarn_ends
from .common import Floats, InputError
from .raster import Image, Mask
from .shape import resample, simplify

Point: TypeAlias = tuple[float, float]

_WORKING_SIZE = 1200  # pixels along the longer side of the copy that is traced
_NARROWEST = 48  # of those, along its shorter side
_POINTING_ERROR = 8  # pixels of the features, which have half that size
_TEXTURE_BLUR = 6  # pixels by which texture is seen beyond an edge
_RIVAL = 0.6  # of the chosen piece's merit
_MOST_FAINT = 0.2  # of the contour's length, or of the piece's area

_ADVICE = "Photograph the whole piece from above, on a plain background of another colour"


@dataclass(frozen=True)
class Tracing:
    """A fabric's outline in pixels, with y down, and any reasons to doubt it."""

    contour: Floats
    cropped: bool
    warnings: list[str]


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


def _around(at: Point, picture: Image, seen: Image) -> Mask:
    """The features' pixels that lie near a point of the picture."""
    height, width = picture.shape[:2]
    if not (0 <= at[0] < width and 0 <= at[1] < height):
        raise InputError(
            f"the point {at[0]:g},{at[1]:g} is outside the picture's {width} x {height} pixels. "
            "Count from its top left corner"
        )
    spot = np.zeros(seen.shape[:2], bool)
    spot[int(at[1] / height * seen.shape[0]), int(at[0] / width * seen.shape[1])] = True
    return raster.dilate(spot, _POINTING_ERROR)


def _cut_sides(piece: Mask) -> list[str]:
    sides = {"top": piece[0], "bottom": piece[-1], "left": piece[:, 0], "right": piece[:, -1]}
    return [name for name, side in sides.items() if side.sum() > 0.03 * raster.size(piece)]


def _rivals(found: list[pieces.Piece], picture: Image) -> Iterator[str]:
    scale = len(picture) / len(found[0].mask)
    places = [
        f"{piece.centre[1] * scale:.0f},{piece.centre[0] * scale:.0f}"
        for piece in found
        if piece.merit > _RIVAL * found[0].merit
    ]
    if len(places) > 1:
        yield (
            f"{len(places)} things could be the fabric. Took the one at {places[0]}. "
            f"For another, give --at {' or --at '.join(places[1:])}"
        )


def _doubts(scene: ground.Scene, piece: Mask, with_ends: Mask, faint: Mask) -> Iterator[str]:
    rim = piece & ~raster.erode(piece, 1.5)
    fabric = scene.things & (raster.resized(piece, scene.things) > 0.5)
    if max(faint[rim].mean(), (fabric & ~scene.distinct).sum() / (fabric.sum() + 1)) > _MOST_FAINT:
        yield "the piece is hard to tell from its background. Use a plain one of another colour"
    whole, size = raster.joined_to(with_ends, piece), raster.size(piece)
    stitches = raster.joined_to(scene.textured, fabric) & scene.things
    stitches = raster.resized(stitches, piece) > 0.5
    left_out = raster.depth((whole | stitches) & ~piece) - _TEXTURE_BLUR
    radius = yarn_ends.WIDEST_END * size
    if ((left_out > radius) & raster.dilate(piece, 2 * radius + _TEXTURE_BLUR)).any():
        yield "left out something broad that touches the piece. If it is not fabric, move it away"
    loops = raster.filled(whole) & ~whole & ~piece
    if raster.size(raster.joined_to(loops, raster.dilate(piece, 3))) > 0.1 * size:
        yield "yarn loops back to the piece, and may count as fabric where it touches. Move it away"


def trace_photo(
    picture: Image, *, at: Point | None = None, like: ArrayLike | None = None
) -> Tracing:
    """Finds the fabric in an RGB or grey picture of bytes.

    `at` is a pixel (x, y) of the piece that is meant. `like` is an outline of about its shape, at
    any scale: straps as narrow as that has are not taken for yarn ends.
    """
    if picture.ndim == 2:
        picture = np.dstack([picture] * 3)
    working = raster.scaled(np.ascontiguousarray(picture[..., :3]), _WORKING_SIZE)
    nothing = f"found no fabric{f' at {at[0]:g},{at[1]:g}' if at is not None else ''}"
    if min(working.shape[:2]) < _NARROWEST:
        raise InputError(f"{nothing} in so narrow a picture. {_ADVICE}")
    seen = ground.features(working)
    scene, found = pieces.locate(seen, None if at is None else _around(at, picture, seen))
    if not found:
        raise InputError(f"{nothing}. {_ADVICE}")
    rough = raster.resized(pieces.extent(scene, found[0]), working) > 0.5
    covered, faint = edge.coverage(working, yarn_ends.without_eyelets(edge.carve(working, rough)))
    with_ends = yarn_ends.without_eyelets(covered > 0.5)
    body = raster.erode(with_ends, 8) & (raster.resized(found[0].mask, working) > 0.5)
    if not body.any() or raster.filled(with_ends).all():
        raise InputError(f"{nothing}. {_ADVICE}")
    piece = yarn_ends.trim(with_ends, body, None if like is None else np.asarray(like, dtype=float))
    border, sides = edge.border(covered * (piece | ~with_ends), piece), _cut_sides(piece)
    if found[0].texture < 0.5 and not edge.is_sharp(working, resample(border, 200)):
        raise InputError(f"{nothing}, only light and shade. {_ADVICE}")
    doubts = [*_rivals(found, picture), *_doubts(scene, piece, with_ends, faint)]
    if sides:
        doubts.insert(
            0,
            f"the frame cuts the piece ({', '.join(sides)}), so only the part in view is measured. "
            "Leave a margin all round",
        )
    return Tracing(simplify(border * picture.shape[1::-1] - 0.5, 3e-4), bool(sides), doubts)


def find_contour(
    picture: Image, *, at: Point | None = None, like: ArrayLike | None = None
) -> Floats:
    """The contour that `trace_photo` finds. Its doubts become Python's warnings."""
    tracing = trace_photo(picture, at=at, like=like)
    for doubt in tracing.warnings:
        warnings.warn(doubt, stacklevel=2)
    return tracing.contour
