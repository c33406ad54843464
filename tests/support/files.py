"""Writing charts and cases, and reading what a run leaves."""

import csv
import json

import numpy as np
import yaml
from PIL import Image

# What each letter of a chart stands for, unless the test says otherwise.
LETTERS = {
    "k": ("#8b5a2b", {"length": "20 mm"}),
    "a": ("#d03020", {"length": "24 mm"}),
    "b": ("#ffd700", {"length": "22 mm"}),
    "c": ("#2060c0", {"length": "19 mm"}),
    "p": ("#303030", {"length": "20 mm", "type": "purl"}),
    "t": ("#30a050", {"length": "20 mm", "type": "tuck"}),
    "m": ("#a040c0", {"type": "miss"}),
    "r": ("#60a0e0", {"length": "20 mm", "move": 1}),
    "l": ("#204070", {"length": "20 mm", "move": -1}),
    "y": ("#e08020", {"length": "20 mm", "yarn": "second"}),
    ".": ("#ffffff", {"type": "none"}),
}


def write_chart(path, rows):
    """Draws rows of letters, top row first, as a PNG or BMP."""
    pixels = [[list(bytes.fromhex(LETTERS[letter][0][1:])) for letter in row] for row in rows]
    Image.fromarray(np.array(pixels, dtype=np.uint8)).save(path)
    return path


def write_case(folder, rows=("kkkk",) * 4, *, name="case", zones=None, **sections):
    """Writes NAME.png and NAME.yaml, and returns the latter.

    `zones={"k": {"length": "21 mm"}}` changes a letter's zone. Other arguments are keys of the
    case, such as `support="table"` or `chart={"size": [8, 8]}`.
    """
    image = write_chart(folder / f"{name}.png", rows)
    stitches = {}
    for letter in sorted(set("".join(rows))):
        colour, zone = LETTERS[letter]
        stitches[colour] = {"name": letter, **zone, **(zones or {}).get(letter, {})}
    case = {"yarn": {"diameter": "1.2 mm"}, "stitches": stitches, **sections}
    case["chart"] = {"image": image.name, **sections.get("chart", {})}
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(case, allow_unicode=True), encoding="utf-8")
    return path


def read_summary(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def read_columns(path):
    """A CSV of numbers, as an array for each heading. An empty cell is NaN."""
    with path.open(newline="", encoding="utf-8") as file:
        reader = csv.DictReader(file)
        rows = list(reader)
        return {
            name: np.array([float(row[name] or "nan") for row in rows])
            for name in reader.fieldnames
        }


def read_widths(folder):
    return read_columns(folder / "widths.csv")


def folder_bytes(folder, pattern="**/*"):
    return sum(path.stat().st_size for path in folder.glob(pattern) if path.is_file())
