"""Reading what `knitsim size` designs: its chart, and its schedule as a knitter would."""

import itertools
import re

import numpy as np
import yaml
from PIL import Image


def read_zones(folder, key):
    """One key of each stitch's zone, from the cast-on up."""
    stitches = yaml.safe_load((folder / "case.yaml").read_text())["stitches"]
    pixels = np.array(Image.open(folder / "chart.png").convert("RGB"))[::-1]
    return np.array([[stitches[f"#{bytes(p).hex()}"].get(key, 0) for p in row] for row in pixels])


def read_stitches(folder):
    return read_zones(folder, "type") != "none"


def follow_schedule(text):
    """The stitches of each course that these words knit, for a piece with no neck."""
    count = int(re.search(r"^Cast on (\d+) stitches", text, re.M)[1])
    counts = []
    for line in text.splitlines():
        if straight := re.fullmatch(r"  Knit (\d+) courses?", line):
            counts += [count] * int(straight[1])
        elif shaping := re.fullmatch(r"  (\D+) (\d+)(.*): (\d+) stitches", line):
            verb, amount, rest, total = shaping.groups()
            places = re.search(r"at each (?:of (\d+) seams|side)", rest)
            change = int(amount) * (1 if "a pair" in rest else int(places[1] or 2))
            rhythm = re.search(r"every (.*), (\d+) times", rest)
            intervals = (re.findall(r"\d+", rhythm[1]) or [1]) if rhythm else [0]
            for interval in itertools.islice(
                itertools.cycle(intervals), int(rhythm[2]) if rhythm else 1
            ):
                counts += [count] * int(interval)
                count += change if verb in ("Increase", "Cast on") else -change
            assert count == int(total), line
    return counts
