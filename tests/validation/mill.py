"""One mill's finished cotton fabrics, from a calibration on a single setting of its jersey.

DATA/mill/finished.csv has the columns structure, count_ne, stitch_length_mm, wales_per_10cm (of one
face) and grams_per_m2.
"""

import csv

import numpy as np
import yaml
from PIL import Image

from support import ROOT
from support.files import read_summary
from support.knitout import interlock, write_program
from support.repeats import REPEATS
from validation.bench import Bench, error_percent, markdown, mean_size

CASE = ROOT / "inputs/yarns/cotton-finished.yaml"
COLOURS = {"k": (255, 255, 255), "p": (0, 0, 0), "t": (255, 0, 0)}
FITTED = ("jersey", 28, 2.6)

# The mill's name: the repeats that it may stand for, their faces, and the target in percent.
STRUCTURES = {
    "jersey": (["jersey"], 1, 5),
    "pique": (["pique", "lacoste"], 1, 10),
    "rib": (["rib-1x1"], 2, 20),
}
INTERLOCK_LIMIT, INTERLOCK_SIDE = 12, 40


def read_settings(bench: Bench, structure: str) -> list[dict]:
    with (bench.data / "mill/finished.csv").open(newline="", encoding="utf-8-sig") as file:
        return [
            row
            for row in csv.DictReader(file)
            if row["structure"] == structure
            and (structure, float(row["count_ne"]), float(row["stitch_length_mm"])) != FITTED
        ]


def errors_at(bench: Bench, faces: int, setting: dict, *more: str) -> tuple[float, float]:
    keys = [*more, f"yarn.count=Ne {setting['count_ne']}"]
    keys += [
        f"stitches.{zone}.length={setting['stitch_length_mm']} mm"
        for zone in ("knit", "purl", "tuck")
    ]
    gauge = bench.json("gauge", CASE, *(word for key in keys for word in ("--set", key)))
    return (
        error_percent(gauge["wales_per_10cm"] / faces, float(setting["wales_per_10cm"])),
        error_percent(gauge["grams_per_m2"], float(setting["grams_per_m2"])),
    )


def write_repeat(bench: Bench, repeat: str) -> str:
    pixels = [[COLOURS[letter] for letter in row] for row in REPEATS[repeat]]
    Image.fromarray(np.array(pixels, dtype=np.uint8)).save(bench.work / f"{repeat}.png")
    return f"{repeat}.png"


def repeat_errors(bench: Bench, structure: str, repeat: str, *keys: str) -> list[tuple]:
    """In wales and in weight, at each setting of a structure. `keys` are further KEY=VALUE."""
    image, faces = f"chart.image={write_repeat(bench, repeat)}", STRUCTURES[structure][1]
    return [errors_at(bench, faces, s, image, *keys) for s in read_settings(bench, structure)]


def score(bench: Bench, structure: str, repeat: str) -> dict:
    errors = repeat_errors(bench, structure, repeat)
    return score_of(structure, repeat, errors, STRUCTURES[structure][2])


def interlock_errors(bench: Bench, setting: dict) -> tuple[float, float]:
    """No chart draws interlock, so a program knits a swatch, which is measured in its middle."""
    case = {
        key: value
        for key, value in yaml.safe_load(CASE.read_text()).items()
        if key not in ("chart", "stitches")
    }
    case["yarn"]["count"] = f"Ne {setting['count_ne']}"
    length = {"length": f"{setting['stitch_length_mm']} mm"}
    path = write_program(
        bench.work, interlock(INTERLOCK_SIDE, INTERLOCK_SIDE), program=length, **case
    )
    folder = bench.relax(path, "interlock")
    middle = f"{INTERLOCK_SIDE // 4 + 1}:{3 * INTERLOCK_SIDE // 4}"
    size = bench.json("measure", folder, "--wales", middle, "--courses", middle)
    return (
        error_percent(50 * INTERLOCK_SIDE / size["width_mm"], float(setting["wales_per_10cm"])),
        error_percent(read_summary(folder)["grams_per_m2"], float(setting["grams_per_m2"])),
    )


def score_of(structure: str, repeat: str, errors: list[tuple[float, float]], limit: float) -> dict:
    wales, weight = (mean_size(column) for column in zip(*errors, strict=True))
    return {"structure": structure, "repeat": repeat, "settings": len(errors), "limit": limit} | {
        "wales": wales,
        "weight": weight,
        "met": max(wales, weight) <= limit,
    }


def measure(bench: Bench) -> dict:
    scores = [
        score(bench, name, repeat) for name, entry in STRUCTURES.items() for repeat in entry[0]
    ]
    errors = [interlock_errors(bench, setting) for setting in read_settings(bench, "interlock")]
    scores.append(score_of("interlock", "a program", errors, INTERLOCK_LIMIT))
    met = {found["structure"] for found in scores if found["met"]}
    return {"scores": scores, "met": met == {*STRUCTURES, "interlock"}}


def tables(result) -> str:
    headings = ["The mill's", "Simulated as", "Settings", "Wales", "Weight", "Target", "Met"]
    forms = ["{structure}", "{repeat}", "{settings}", "{wales:.1f}%", "{weight:.1f}%", "{limit}%"]
    rows = [
        [*(form.format(**found) for form in forms), "yes" if found["met"] else "no"]
        for found in result["scores"]
    ]
    return markdown(headings, rows)
