"""Made-up photographs of a known outline. No camera took any of them."""

import cv2
import numpy as np

SIZE = (1000, 800)
LIGHT, DARK = (215, 205, 185), (55, 60, 80)
YARN_WIDTH, EYELET_RADIUS = 14, 14


def waisted_panel():
    """An outline in mm, about 300 x 400, with no symmetry."""
    y = np.linspace(0, 400, 60)
    half = 150 - 0.08 * y - 25 * np.exp(-(((y - 230) / 70) ** 2))
    return np.vstack([np.column_stack([half, y]), np.column_stack([0.05 * y - half, y])[::-1]])


def in_pixels(outline, degrees, mm_per_pixel):
    """The outline, turned anticlockwise and put near the middle of the picture."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turned = (outline - outline.mean(axis=0)) @ np.array([[cos, sin], [-sin, cos]])
    return turned / mm_per_pixel * (1, -1) + np.array(SIZE) / 2 + (21, -9)


def _coverage(polygon, strands, holes):
    def fine(points):
        return np.rint((np.array(points) + 0.5) * 4 - 0.5).astype(np.int32)

    mask = np.zeros((4 * SIZE[1], 4 * SIZE[0]), np.uint8)
    if polygon is not None:
        cv2.fillPoly(mask, [fine(polygon)], 255)
    for centre in holes:
        cv2.circle(mask, fine(centre), 4 * EYELET_RADIUS, 0, cv2.FILLED)
    cv2.polylines(mask, [fine(strand) for strand in strands], False, 255, 4 * YARN_WIDTH)
    return cv2.resize(mask, SIZE, interpolation=cv2.INTER_AREA)[..., None] / 255


def _grain(random, sigma):
    noise = cv2.GaussianBlur(random.normal(size=SIZE[::-1]), (0, 0), sigma)
    return (noise / noise.std())[..., None]


def photograph(
    polygon,
    fabric,
    ground,
    *,
    patch=None,
    grain=0.04,
    shadow=0.0,
    cast=(7, 6),
    strands=(),
    holes=(),
    seed=1,
):
    """RGB bytes of ribbed fabric on a grainy ground, with a lamp at one corner and sensor noise.

    `patch` is the colour of the fabric's upper half, and `cast` the shadow's shift and blur.
    The fabric and the ground may each be a colour or a picture.
    """
    random = np.random.default_rng(seed)
    y, x = np.indices(SIZE[::-1])[..., None]
    cover = _coverage(polygon, strands, holes)
    cloth = np.where(y < SIZE[1] / 2, patch or fabric, fabric)
    cloth = cloth * (1 + 0.25 * np.sin(0.6 * x + 0.2 * y) * np.sin(0.8 * y - 0.2 * x))
    shifted = np.roll(cover, (cast[0], cast[0]), (0, 1))
    shade = 1 - shadow * cv2.GaussianBlur(shifted, (0, 0), cast[1])[..., None]
    table = np.array(ground) * shade * (1 + grain * _grain(random, 1.5))
    lamp = 0.35 + 0.75 * np.exp(-((x - 150) ** 2 + (y - 100) ** 2) / 600**2)
    lit = cv2.GaussianBlur((cover * cloth + (1 - cover) * table) * lamp, (0, 0), 0.8)
    return np.clip(lit + random.normal(0, 3, lit.shape), 0, 255).astype(np.uint8)


def drawing(*polygons, strands=(), width=24, fabric=(20, 110, 70), ground=(214, 204, 190)):
    """RGB bytes of flat shapes, and of strands of a width, with no texture, shade or noise."""
    mask = np.zeros(SIZE[::-1], np.uint8)
    for polygon in polygons:
        cv2.fillPoly(mask, [np.rint(polygon).astype(np.int32)], 1)
    cv2.polylines(mask, [np.array(strand, np.int32) for strand in strands], False, 1, width)
    return np.where(mask[..., None], fabric, ground).astype(np.uint8)


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
