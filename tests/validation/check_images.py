"""Checks `knitsim chart --grid` against Pillow on a folder of images, within 1 a channel.

    python tests/validation/check_images.py FOLDER

A BMP is compared with a PNG in a `ref` folder if one fits its name, as in Jason Summers' BMP Suite.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.program import PROGRAM, run

TRANSPARENT = -1000
SUITE_REFERENCES = {"pal8nonsquare": "pal8nonsquare-e", "rgb32": "rgb24", "rgb32bf": "rgb24"}


def reference_of(image: Path, references: list[Path]) -> Path:
    name = SUITE_REFERENCES.get(image.stem, image.stem)
    fitting = [path for path in references if name.startswith(path.stem)]
    if image.suffix.lower() != ".bmp" or not fitting:
        return image
    return max(fitting, key=lambda path: len(path.stem))


def expected_pixels(path: Path) -> NDArray[np.int64]:
    with Image.open(path) as image:
        if image.mode.startswith("I"):  # 16-bit grey, which converting would clip
            return np.dstack([np.rint(np.asarray(image) / 257).astype(np.int64)] * 3)
        rgba = np.asarray(image.convert("RGBA"), dtype=np.int64)
    return np.where(rgba[..., 3:] < 128, TRANSPARENT, rgba[..., :3])


def decoded_pixels(path: Path) -> NDArray[np.int64]:
    def channels(word: str) -> list[int]:
        return [TRANSPARENT] * 3 if word == "transparent" else list(bytes.fromhex(word))

    rows = run(PROGRAM, "chart", path, "--grid").stdout.splitlines()
    return np.array([[channels(word) for word in row.split()] for row in rows])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    images = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".bmp", ".png"))
    references = [path for path in images if path.parent.name == "ref"]
    wrong = 0
    for image in images:
        decoded, expected = decoded_pixels(image), expected_pixels(reference_of(image, references))
        if decoded.shape != expected.shape or np.abs(decoded - expected).max() > 1:
            print(f"wrong: {image}")
            wrong += 1
    print(f"{len(images) - wrong} of {len(images)} images decode correctly")
    return int(wrong > 0 or not images)


if __name__ == "__main__":
    sys.exit(main())
