"""Choosing the fabric among the things in a photograph, and settling its extent."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from . import ground, raster
from .ground import BRIGHTNESS, COLOUR, HUE, TEXTURE, Scene
from .raster import Image, Mask
from .yarn_ends import without_eyelets

_LEAST_SHARE = 0.01  # of the picture's area
_CUT_SIZE = 400  # pixels along the copy that GrabCut works on
_WEIGHTS = np.array([1, 2, 2, 0.2], np.float32)  # hue is the surest feature, and texture is blurred


@dataclass(frozen=True)
class Piece:
    """A thing broad enough to be fabric."""

    mask: Mask
    centre: tuple[int, int]  # the row and column that lie deepest inside it
    texture: float  # over the ground's
    merit: float


def _pieces(scene: Scene, point: Mask | None) -> list[Piece]:
    """The likeliest first: broad, textured and clear of the frame. With a point, those at it."""
    solid = without_eyelets(raster.closed(scene.things, 1.5))
    depth = raster.framed_depth(solid)
    deepest = (depth if point is None else depth[point]).max()
    labels = raster.parts(raster.opened(solid, max(3, deepest / 3)))
    found = []
    for label in np.flatnonzero(np.bincount(labels.ravel())[1:] > _LEAST_SHARE * labels.size) + 1:
        mask = labels == label
        if point is None or raster.filled(mask)[point].any():
            centre = divmod(int((depth * mask).argmax()), mask.shape[1])
            texture = float(np.median(scene.contrast[..., TEXTURE][mask]))
            merit = depth[centre] * (1 + np.clip(texture, 0, 1)) / (1 + raster.meets_frame(mask))
            found.append(Piece(mask, centre, texture, float(merit)))
    return sorted(found, key=lambda piece: -piece.merit)


def _on_sheet(seen: Image, sheet: Mask) -> Scene | None:
    """What lies on a thing that is smooth at its rim and textured within, such as paper."""
    depth, texture = raster.framed_depth(raster.filled(sheet)), seen[..., TEXTURE]
    rim, within = (depth > 8) & (depth < 16), depth > 16
    if not within.any():
        return None
    if np.percentile(texture[rim], 75) > min(1, np.percentile(texture[within], 97) - 1):
        return None
    scene = ground.survey(seen, rim)
    return replace(scene, things=scene.things & (depth > 4))


def _is_backdrop(piece: Piece, middle: Mask) -> bool:
    """Whether a thing is rather the ground, seen round a fabric that fills the frame."""
    if not raster.meets_frame(piece.mask) or piece.mask[middle].mean() > 0.5:
        return False
    if abs(piece.texture) > 0.3:
        return piece.texture < 0
    rim = piece.mask & (raster.framed_depth(piece.mask) <= 1)
    return bool(raster.frame(rim, 1)[rim].mean() > 0.4)


def locate(seen: Image, point: Mask | None) -> tuple[Scene, list[Piece]]:
    """The scene and its pieces, the likeliest first."""
    middle = ~raster.frame(seen, min(seen.shape[:2]) // 4) if point is None else point
    # The ground is what fills most of the frame, unless that is the fabric itself.
    views = []
    for fabric in (None, middle):
        scene = ground.survey(seen, ground.bare_frame(seen, fabric))
        views.append((scene, pieces := _pieces(scene, point)))
        if pieces and not _is_backdrop(pieces[0], middle):
            break
    else:
        scene, pieces = views[0]
    inner = _on_sheet(seen, pieces[0].mask) if pieces else None
    if inner and (on_it := _pieces(inner, point)):
        return inner, on_it
    return scene, pieces


def _strengths(scene: Scene) -> tuple[Image, Image]:
    """How far each pixel is from the ground in colour, and in hue alone."""
    weighted = scene.contrast * _WEIGHTS
    colour, hue = (np.linalg.norm(weighted[..., which], axis=2) for which in (COLOUR, HUE))
    return colour, hue


def _unstained(scene: Scene, piece: Mask) -> Mask:
    """The things, less the stains and shadows that are smoother and fainter than the stitches."""
    stitches = piece & scene.textured
    if stitches.sum() < 0.1 * piece.sum():
        return scene.things
    colour, hue = _strengths(scene)
    texture = scene.contrast[..., TEXTURE] / np.median(scene.contrast[..., TEXTURE][stitches])
    stains = (texture < 0.4) & (colour < 0.4 * np.median(colour[stitches]))
    depth = raster.framed_depth(piece)
    least_hue = np.percentile(hue[depth > depth.max() / 3], 5)
    shadows = (texture < 0.9) & (hue < 0.6 * least_hue) & (scene.contrast[..., BRIGHTNESS] < 0)
    return np.asarray(scene.things & ~stains & ~shadows)


def _three_channels(contrast: Image) -> Image:
    """The features' main components, as the bytes that GrabCut takes."""
    _, axes = cv2.PCACompute(contrast.reshape(-1, 4), np.empty(0), maxComponents=3)
    channels: Image = contrast @ axes.T
    channels -= channels.min(axis=(0, 1))
    channels *= 250 / max(channels.max(), 0.6)
    # A drawing's flat colours would give its Gaussians no width.
    channels += np.random.default_rng(0).normal(2, 1, channels.shape)
    return np.asarray(np.clip(channels, 0, 255), np.uint8)


def extent(scene: Scene, piece: Piece) -> Mask:
    """The piece and its yarn, as GrabCut parts them from the ground and the shadows."""
    things = raster.closed(_unstained(scene, piece.mask), 1.5)
    solid = without_eyelets(things)
    body = raster.largest(piece.mask & raster.opened(solid, 3))
    if not body.any():
        return piece.mask
    depth = raster.depth(solid) * raster.joined_to(solid, body)
    box = raster.window(body, int(0.15 * raster.size(body)))
    contrast = scene.contrast[box] * _WEIGHTS
    channels = _three_channels(raster.scaled(contrast, min(_CUT_SIZE, max(contrast.shape))))
    # Blurring has made everything too large, so the rim starts as ground unless it is as bold
    # as the stitches within.
    deep = depth > depth[body].max() / 3
    bold = scene.distinct & (depth > 0)
    for strength in _strengths(scene):
        bold &= strength > 0.9 * np.percentile(strength[deep], 15)
    likely = raster.resized((things & ((depth > 4) | bold))[box], channels) > 0.5
    if not 0.001 < likely.mean() < 0.999:
        return piece.mask
    labels = np.where(likely, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[likely & (raster.resized(depth[box], channels) > depth[body].max() / 2)] = cv2.GC_FGD
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(channels, labels, (0, 0, 0, 0), *models, 2, cv2.GC_INIT_WITH_MASK)
    cut = things & (depth > 0)
    cut[box] = raster.resized(np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)), cut[box]) > 0.5
    return raster.joined_to(cut, body)
