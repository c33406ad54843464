"""Charts as chart programs draw them, from an array of indices into a palette."""

import numpy as np
from PIL import Image

WHITE, RED, BLUE, BLACK = (255, 255, 255), (200, 0, 0), (30, 80, 190), (0, 0, 0)
GREY = (128, 128, 128)


def _rule(pixels, axis, side, width, colour, every, outer):
    """`outer` says whether the first and the last line are drawn."""
    count = pixels.shape[axis] // side
    for number in range(0 if outer[0] else every, count + outer[1], every):
        np.moveaxis(pixels, axis, 0)[number * side : number * side + width] = colour


def draw(
    stitches,
    cell,
    *,
    palette=(WHITE, RED, BLUE),
    line=0,
    ink=GREY,
    outer=(True, True),
    heavy=None,
    margin=(0, 0, 0, 0),
    paper=WHITE,
    scale=1,
    resample=Image.Resampling.NEAREST,
):
    """`heavy` is (every, width, colour), and `margin` is (left, top, right, bottom)."""
    pixels = np.array(palette, dtype=np.uint8)[stitches].repeat(cell[1], 0).repeat(cell[0], 1)
    closing = line * outer[1]
    pixels = np.pad(pixels, ((0, closing), (0, closing), (0, 0)))
    for every, width, colour in [(1, line, ink)] + ([heavy] if heavy else []):
        for axis in (0, 1):
            _rule(pixels, axis, cell[1 - axis], width, colour, every, outer)
    left, top, right, bottom = margin
    size = (left + pixels.shape[1] + right, top + pixels.shape[0] + bottom)
    image = Image.new("RGB", size, paper)
    image.paste(Image.fromarray(pixels), (left, top))
    return image.resize([round(side * scale) for side in size], resample)
