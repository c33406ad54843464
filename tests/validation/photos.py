"""The contours that `knitsim-post compare` finds in real photographs. DATA/photos holds them.

photo_masks.json has a model-labelled polygon for each, in pixels, without yarn ends or knots.
"""

import json
from pathlib import Path

import cv2
import numpy as np

from knitsim_post import read_photo, shape, trace_photo
from validation.bench import Bench, error_percent, markdown, verdict

MASKS = Path(__file__).with_name("photo_masks.json")
LIMIT = 5


def versions(picture, mask):
    """The photograph as it might also have been taken, each time with its mask."""
    low, high = mask.min(axis=0).astype(int), mask.max(axis=0).astype(int)
    for margins in ((15, 15, 15, 15), (-150, 200, 150, 150), (-90, 120, -90, -200)):
        (left, top), (right, bottom) = low - margins[:2], high + margins[2:]
        part = picture[top:bottom, left:right]
        yield part, np.clip(mask - (left, top), 0, np.array(part.shape[1::-1]) - 1)
    for degrees in (20, 135, 250):
        turn = cv2.getRotationMatrix2D(mask.mean(axis=0), degrees, 0.9)
        turned = cv2.warpAffine(
            picture, turn, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
        )
        yield turned, mask @ turn[:, :2].T + turn[:, 2]
    for scale in (0.3, 3):
        resized = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        yield resized, mask * scale
    lamp = np.linspace(0.4, 1.1, picture.shape[1])[:, None]
    for light in ((1.2, 1, 0.6), (0.7, 0.9, 1.3), 0.3, lamp):
        yield np.clip(picture * np.array(light), 0, 255).astype(np.uint8), mask


def score(picture, mask) -> dict:
    contour = trace_photo(picture).contour
    return {
        "area": error_percent(shape.area(contour), shape.area(mask)),
        "overlap": shape.overlap(contour, mask),
    }


def measure(bench: Bench) -> dict:
    photos = {}
    for name, corners in json.loads(MASKS.read_text()).items():
        picture, mask = read_photo(bench.data / "photos" / name), np.array(corners, float)
        photos[name] = [score(*each) for each in [(picture, mask), *versions(picture, mask)]]
    worst = max(abs(each["area"]) for scores in photos.values() for each in scores)
    return {"photos": photos, "worst": worst, "met": worst <= LIMIT}


def tables(result) -> str:
    rows = [
        [
            f"`{name}`",
            f"{taken['area']:+.1f}%",
            f"{taken['overlap']:.1%}",
            f"{max((each['area'] for each in altered), key=abs):+.1f}%",
            f"{min(each['overlap'] for each in altered):.1%}",
        ]
        for name, (taken, *altered) in result["photos"].items()
    ]
    headings = ["Photograph", "Error in area", "Overlap", "Altered: worst error", "Least overlap"]
    return f"{markdown(headings, rows)}\n\nThe greatest error is {verdict(result['worst'], LIMIT)}."
