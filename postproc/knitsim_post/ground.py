"""Telling what lies in a photograph from the ground that it lies on.

The ground is learnt from the picture's frame. A thing differs from it in hue, in brightness or in
texture. A shadow differs only by being darker.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from . import raster
from .raster import Image, Mask

BRIGHTNESS, HUE, COLOUR, TEXTURE = 0, slice(1, 3), slice(0, 3), 3
# No ground is taken to be more even than this, in each feature.
_LEAST_SPREAD = np.array([0.012, 0.008, 0.008, 0.15], np.float32)
_ALIKE = np.array([0.4, 0.12, 0.12, 0.8], np.float32)
_FIRMNESS = (1e-3, 4e-3, 4e-3, 0.3)  # light varies across a table, and its hue and texture hardly
_PATTERN_CROSSINGS = 24
_STANDS_OUT = 4  # standard deviations
_LEAST_STEP = 0.02  # of log brightness; a weaker one is not an edge
_DEEPEST_SHADOW = 1.5  # of log brightness
_SHADOW_TINT = 0.2  # of hue for each unit of that: shade is lit by the room and not by the lamp


def colours(picture: Image) -> Image:
    """Log brightness, in which shade changes no contrast, and two of hue, which it leaves alone."""
    red, green, blue = cv2.split(picture.astype(np.float32))
    grey = (red + green + blue) / 3 + 20  # the offset tames the noise of dark pixels
    return np.dstack([np.log(grey), (red - green) / grey, ((red + green) / 2 - blue) / grey])


def features(picture: Image) -> Image:
    """The colours and the log of the texture, at half the picture's size."""
    half = raster.scaled(picture.astype(np.float32), max(picture.shape) // 2)
    brightness = np.log(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32) + 40)
    # Stitches vary in every direction. Edges and the grain of wood vary in one.
    corners = cv2.cornerMinEigenVal(raster.blur(brightness, 1.2), 7)
    strength = np.log(np.sqrt(np.maximum(raster.resized(corners, half), 0)) / 0.002 + 1)
    texture = cv2.medianBlur(np.clip(50 * strength, 0, 255).astype(np.uint8), 13)
    return np.dstack([colours(raster.blur(half, 1)), texture.astype(np.float32) / 50])


def _some(rows: Image, count: int) -> Image:
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)])


def _likeness(looks: Image, others: Image) -> Image:
    """For each row of features, the share of the other rows that are much like it."""
    one, other = looks / _ALIKE, _some(others, 600) / _ALIKE
    squares = (one**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * one @ other.T
    return np.asarray(np.exp(-np.minimum(squares, 50) / 2).mean(axis=1))


def bare_frame(seen: Image, fabric: Mask | None = None) -> Mask:
    """The parts of the frame that have its commonest look, less any that is known as fabric's."""
    bare = raster.frame(seen, 4)
    looks = seen[bare]
    share = _likeness(looks, looks)
    if fabric is not None:
        share -= 3 * _likeness(looks, seen[fabric])
    alike = _likeness(looks, looks[[share.argmax()]]) > 0.1
    bare[bare] = alike & (share >= min(0, share.max()))
    return bare


def _fit(seen: Image, seeds: Mask) -> tuple[Image, Image]:
    """The ground's features everywhere, as polynomials, and their spread about those."""
    small = seen[1::3, 1::3]
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in small.shape[:2]), indexing="ij")
    powers = [(i, degree - i) for degree in range(5) for i in range(degree + 1)]
    terms = np.dstack([x**i * y**j for i, j in powers])
    seeds = seeds[1::3, 1::3] if seeds[1::3, 1::3].any() else raster.frame(small, 1)
    bare = seeds
    # The fit is stiff at first, and bends more as the ground is followed inwards.
    for count in (3, 6, 6, 6, 10, 15, 15):
        known, values = _some(terms[bare][:, :count], 4000), _some(small[bare], 4000)
        stiffness = len(known) * np.diag(np.arange(count) > 0)
        model = np.empty_like(small)
        for feature, firmness in enumerate(_FIRMNESS):
            weights = np.linalg.solve(
                known.T @ known + firmness * stiffness, known.T @ values[:, feature]
            )
            model[..., feature] = terms[..., :count] @ weights
        off = np.abs(small - model)
        spread = np.maximum(1.48 * np.median(off[bare], axis=0), _LEAST_SPREAD)
        alike = (off < 2.5 * spread).all(axis=2)
        grown = alike & raster.joined_to(raster.opened(raster.closed(alike, 1), 2) | seeds, seeds)
        bare = grown if grown.any() else bare
    return raster.resized(model, seen), spread


def step(image: Image, blur: float) -> Image:
    """The size of the sudden change that would give each pixel's gradient."""
    smooth = np.atleast_3d(raster.blur(image, blur))
    squares = sum(cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) ** 2 for dx in (0, 1))
    return np.asarray(np.sqrt(np.atleast_3d(squares).sum(axis=2) * 2 * np.pi) * blur)


@dataclass(frozen=True)
class Scene:
    """A picture's features less those of its ground, and what stands out."""

    contrast: Image
    things: Mask
    textured: Mask
    distinct: Mask  # in colour alone


def _shadows(dark: Mask, things: Mask, darkness: Image) -> Mask:
    """Of what is merely dark, the part that is a rim to something else. The rest is plain cloth."""
    labels = raster.parts(raster.opened(dark | things, 3))
    depth = raster.framed_depth(labels > 0)
    shadows = dark.copy()
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:] > 0.005 * labels.size) + 1:
        part = labels == label
        inner = part & (depth > 0.4 * depth[part].max())
        cloth = inner & dark
        if cloth.sum() > 0.08 * inner.sum():
            low, high = np.percentile(darkness[cloth], [20, 80])
            alike = (darkness > 0.75 * low) & (darkness < 1.25 * high)
            shadows &= ~(alike & raster.dilate(part, 3))
    return shadows


def _edgeless(contrast: Image, seeds: Mask) -> Mask:
    """Where the colour changes no faster than in the ground's grain, or only gradually."""
    level = np.ones_like(seeds)
    for feature in (BRIGHTNESS, HUE):
        *steps, broad = (step(contrast[..., feature], blur) for blur in (0.7, 2, 5))
        for fine, softness in zip(steps, (0.3, 0.6), strict=True):
            grain = max(_LEAST_STEP, 2 * np.percentile(fine[seeds], 75))
            level &= fine < np.maximum(grain, softness * broad)
    return level


def survey(seen: Image, seeds: Mask) -> Scene:
    """What stands out from the ground, of which the seeds are a sample."""
    model, spread = _fit(seen, seeds)
    contrast, limit = seen - model, _STANDS_OUT * spread
    darkness = -contrast[..., BRIGHTNESS]
    tint = _SHADOW_TINT * np.maximum(darkness, 0)[..., None]
    # Each of these stands out from 1 up.
    hue = np.linalg.norm(contrast[..., HUE] / (limit[HUE] + tint), axis=2)
    texture, light = (contrast[..., which] / limit[which] for which in (TEXTURE, BRIGHTNESS))
    black = darkness > _DEEPEST_SHADOW
    things = (hue > 1) | (texture > 1) | (light > 1) | black
    dark = (light < -1) & ~things
    # Light, shade and stains can be reached from bare ground without crossing an edge.
    mild = (np.abs(texture) < 0.6) & (hue < 2.5) & (light < 3) & ~black
    level = raster.opened(mild & _edgeless(contrast, seeds), 2)
    soft = raster.joined_to(level, raster.erode(~things & ~dark, 3))
    things, dark = things & ~soft, dark & ~soft
    things |= dark & ~_shadows(dark, things, darkness)
    # What crosses the frame again and again is a pattern on the ground, such as a mat's grid.
    rings = (raster.frame(things, 1), raster.frame(things, 9) & ~raster.frame(things, 8))
    if max(raster.parts(things & ring).max() for ring in rings) >= _PATTERN_CROSSINGS:
        things = raster.opened(things, 5)
    return Scene(contrast, things, texture > 1, (hue > 1) | (np.abs(light) > 1))
