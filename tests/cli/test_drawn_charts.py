"""Charts as chart programs draw them, and knitted patterns that only look so."""

import numpy as np
import pytest
import yaml
from PIL import Image, ImageDraw

from support import ROOT
from support.drawn_charts import BLACK, BLUE, GREY, RED, WHITE, draw
from support.files import read_summary

SMOOTH = Image.Resampling
MOTIF = np.random.default_rng(1).integers(0, 2, (12, 8))
YOKE = np.random.default_rng(2).integers(0, 3, (23, 17))
COURSE, WALE = np.mgrid[:12, :8]
WHITE_ON_WHITE = draw(
    MOTIF, (15, 15), line=1, ink=WHITE, margin=(3, 33, 4, 4), scale=1.11, resample=SMOOTH.BOX
)
NAMES = ["#ffffff", "#c80000", "#1e50be"]


def init(knitsim, image, name="chart.png"):
    """Saves the image and the case that `init` prints. Returns that process."""
    image.save(knitsim.folder / name)
    done = knitsim("init", name)
    (knitsim.folder / "case.yaml").write_text(done.stdout, encoding="utf-8")
    return done


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def size(knitsim, *settings):
    report = knitsim.json("check", "case.yaml", *sets(*settings))
    return report["wales"], report["courses"]


def assert_reads(knitsim, image, stitches, name="chart.png"):
    """`init`, `chart` and the printed case agree with the stitches. Needle for needle: where each
    colour is purled, the case makes the loops that the chart with a pixel a stitch does."""
    done = init(knitsim, image, name)
    courses, wales = stitches.shape
    assert done.stderr == ""
    assert f"# Read as {wales} x {courses} stitches, because" in done.stdout
    assert set(yaml.safe_load(done.stdout)["stitches"]) == {NAMES[i] for i in np.unique(stitches)}
    assert knitsim("chart", name).stdout.startswith(f"{wales} x {courses} (wales x courses)")
    draw(stitches, (1, 1)).save(knitsim.folder / "true.png")
    true = sets("chart.image=true.png", "chart.cell=1", "chart.crop=null")
    purled = sets("stitches.c80000.type=purl")
    loops = knitsim("loops", "case.yaml", *purled)
    assert loops.stdout == knitsim("loops", "case.yaml", *purled, *true).stdout


@pytest.mark.parametrize(
    ("cell", "line", "keys"),
    [((20, 15), 0, {"cell": [20, 15]}), ((20, 20), 1, {"cell": 20, "crop": [0, 0, 160, 240]})],
)
def test_the_printed_case_runs_and_is_stored_as_it_ran(knitsim, cell, line, keys):
    chart = yaml.safe_load(init(knitsim, draw(MOTIF, cell, line=line)).stdout)["chart"]
    assert chart == {"image": chart["image"], **keys}
    assert knitsim("check", "case.yaml", ranks=2).stderr == ""
    summary = read_summary(knitsim.relax("case.yaml", "out"))
    assert (summary["status"], summary["wales"], summary["courses"]) == ("converged", 8, 12)
    stored = yaml.safe_load((knitsim.folder / "out/case.yaml").read_text())["chart"]
    assert keys.items() <= stored.items()
    assert ("crop" in stored) == ("crop" in keys)


DRAWINGS = {
    "tall": {"cell": (12, 18)},
    "small": {"cell": (8, 6)},
    "scaled": {"cell": (20, 15), "scale": 0.67},
    "smoothed": {"cell": (20, 15), "scale": 1.13, "resample": SMOOTH.BICUBIC},
    "margin": {"cell": (15, 15), "margin": (9, 31, 4, 17), "paper": GREY},
    "white margin": {"cell": (15, 15), "margin": (6, 6, 6, 6)},
    "no closing line": {"cell": (10, 10), "line": 1, "outer": (True, False)},
    "no outer lines": {"cell": (16, 12), "line": 3, "outer": (False, False)},
    "thick lines": {"cell": (9, 9), "line": 3},
    "heavy fives": {"cell": (14, 11), "line": 1, "heavy": (5, 3, BLACK)},
    "red tens": {"cell": (12, 12), "line": 1, "heavy": (10, 1, RED)},
    "lines of a stitch's colour": {"cell": (12, 12), "line": 2, "ink": BLUE},
    "white lines": {"cell": (15, 15), "line": 2, "ink": WHITE, "heavy": (5, 3, RED)},
    "a margin of whole cells": {"cell": (20, 20), "line": 1, "margin": (40, 20, 20, 0)},
    "dropped lines": {"cell": (20, 20), "line": 1, "scale": 0.83},
    "antialiased": {"cell": (40, 30), "line": 3, "scale": 0.43, "resample": SMOOTH.BOX},
    "rippled": {"cell": (20, 20), "line": 1, "scale": 1.37, "resample": SMOOTH.LANCZOS},
}


@pytest.mark.parametrize("style", DRAWINGS)
def test_a_drawn_chart_is_read_stitch_for_stitch(knitsim, style):
    name = "chart.bmp" if len(style) % 2 else "chart.png"
    assert_reads(knitsim, draw(YOKE, **DRAWINGS[style]), YOKE, name)


@pytest.mark.parametrize("stitches", [WALE // 2 % 2, (WALE + COURSE) % 2, COURSE // 3 % 2])
def test_a_grey_grid_shows_the_stitches_of_a_plain_pattern(knitsim, stitches):
    assert_reads(knitsim, draw(stitches, (20, 15), line=1), stitches)


def test_numbers_and_ticks_in_the_margin_are_left_out(knitsim):
    image = draw(YOKE, (16, 16), line=1, margin=(12, 30, 40, 12))
    pen = ImageDraw.Draw(image)
    pen.text((60, 5), "Yoke, size M", fill=BLACK)
    for course in range(23):
        pen.line([285, 38 + 16 * course, 289, 38 + 16 * course], fill=BLACK)
        pen.text((294, 33 + 16 * course), str(23 - course), fill=BLACK)
    assert_reads(knitsim, image, YOKE)


def knitted_patterns():
    y, x = np.mgrid[:96, :72]
    blocks = np.random.default_rng(3).integers(0, 2, (48, 36))
    sett = np.array([0, 1, 1, 2, 3, 2, 1, 1, 0, 3, 0, 2])
    warp, weft = sett[x // 6], sett[y // 8]
    yield from (x // 2 % 2, x // 4 % 2, y // 6 % 3, x // 4 % 2 + y // 8 % 2)
    for wide, high in [(4, 4), (6, 8), (12, 12), (18, 16)]:
        pane = (x % wide == 0) | (y % high == 0)
        checks = (x // wide + y // high) % 2
        yield from (checks, pane * 1, np.where(pane, 4, checks), x // wide % 2 + y // high % 2)
        yield np.where(pane, 1, 2 * ((x % wide == wide // 2) & (y % high == high // 2)))
        yield np.where(x % wide == 0, 4, y // high % 2)
    yield (x // 6 + y // 6) % 5 // 2
    yield np.maximum(warp, weft) * 4 + np.minimum(warp, weft)
    yield ((x >= 6) & (x < 30) & (y >= 12) & (y < 48)) ^ ((x >= 18) & (x < 60) & (y >= 36)) * 1
    yield from (blocks[y // 2, x // 2], blocks[y // 4, x // 4])


def test_knitted_blocks_and_lines_stay_a_pixel_a_stitch(knitsim):
    palette = [WHITE, RED, BLUE, GREY, BLACK] + [(20 * i, 200, 0) for i in range(11)]
    for number, stitches in enumerate(knitted_patterns()):
        case = init(knitsim, draw(stitches, (1, 1), palette=palette)).stdout
        assert list(yaml.safe_load(case)["chart"]) == ["image"], number


def test_every_shipped_chart_stays_a_pixel_a_stitch(knitsim):
    images = [path for path in (ROOT / "inputs").rglob("*") if path.suffix in (".png", ".bmp")]
    assert len(images) > 20
    for image in images:
        assert list(yaml.safe_load(knitsim("init", image).stdout)["chart"]) == ["image"], image


def dotted(radius):
    image = draw(0 * MOTIF, (20, 20), line=1)
    for y, x in 20 * np.argwhere(MOTIF) + 10:
        ImageDraw.Draw(image).ellipse([x - radius, y - radius, x + radius, y + radius], fill=BLACK)
    return image


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (draw((WALE + COURSE) % 2, (20, 15)), "`chart.cell: [20, 15]`;"),
        (draw(MOTIF, (4, 3)), "`chart.cell: [4, 3]`;"),
        (draw(0 * MOTIF, (20, 20), line=1), "`chart.crop: [0, 0, 160, 240]`"),
        (draw(WALE % 2, (20, 20), line=1, ink=RED), "`chart.cell: 20`"),
        (draw(MOTIF, (10, 10), margin=(25, 3, 14, 7)), "The margin has the colour of a stitch"),
        (draw(np.pad(MOTIF, 1), (20, 20), line=1).crop((8, 7, 192, 274)), "cuts through cells"),
        (dotted(2), "hold a symbol"),
        (dotted(4), "hold a symbol"),
    ],
)
def test_where_the_evidence_is_not_plain_the_advice_is_true(knitsim, tmp_path, image, words):
    done = init(knitsim, image)
    assert "8 x 12 stitches" in done.stderr
    assert words in done.stderr
    assert size(knitsim) == image.size
    advice = done.stderr.partition("looks like")[2]
    assert advice in knitsim("chart", "chart.png").stderr
    assert advice in knitsim("check", "case.yaml").stderr
    taken = done.stdout.replace("# cell:", "cell:").replace("# crop:", "crop:")
    (tmp_path / "case.yaml").write_text(taken)
    assert size(knitsim) == (8, 12)
    assert ("symbol" in knitsim("check", "case.yaml").stderr) == ("symbol" in words)


@pytest.mark.parametrize(
    ("image", "count", "words"),
    [
        (draw(np.pad(MOTIF, 1), (20, 15)), (10, 14), "The blank border is counted as stitches"),
        (draw(MOTIF, (20, 15), margin=(33, 3, 50, 7)), (8, 12), "may have been left out"),
        (WHITE_ON_WHITE, (8, 14), "The blank border is counted as stitches"),
        (draw(MOTIF, (10, 20)), (8, 12), "each may be several like stitches"),
    ],
)
def test_a_count_that_is_in_doubt_comes_with_a_warning(knitsim, image, count, words):
    assert words in init(knitsim, image).stderr
    assert size(knitsim) == count


def test_a_case_with_no_cell_keeps_its_meaning_and_is_advised(knitsim):
    init(knitsim, draw(MOTIF, (20, 15)))
    assert size(knitsim, "chart.cell=null") == (160, 180)
    for setting in ("chart.cell=null", "chart.cell=5", "chart.crop=[0, 0, 100, 180]"):
        assert "8 x 12 stitches" in knitsim("check", "case.yaml", *sets(setting)).stderr
    assert knitsim("check", "case.yaml", *sets("chart.cell=1")).stderr == ""


def test_a_cell_alone_will_do_for_a_grid_with_a_closing_line(knitsim):
    init(knitsim, draw(MOTIF, (20, 20), line=2))
    assert size(knitsim, "chart.crop=null") == (8, 12)
    assert knitsim("check", "case.yaml", *sets("chart.crop=null")).stderr == ""


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["chart.cell=null", "chart.crop=null"], ["#808080", "set `chart.cell: 20`"]),
        (["chart.cell=10", "chart.crop=null"], ["does not divide", "set `chart.cell: 20`"]),
        (["chart.cell=19.9"], ["cropped to 160 x 240 pixels", "does not divide"]),
        (["chart.crop=[2, 0, 160, 240]"], ["161 x 241 pixels", "is no part of it"]),
        (["chart.crop=[5, 5, 0, 0]"], ["is no part of it"]),
        (["stitches.c80000=null"], ["#c80000: ", " cells, first at pixel x=30, y=9"]),
    ],
)
def test_a_refusal_names_the_remedy(knitsim, settings, words):
    init(knitsim, draw(MOTIF, (20, 20), line=1))
    message = knitsim("check", "case.yaml", *sets(*settings), expect=2).stderr
    assert all(word in message for word in words), message


def test_a_crop_needs_no_cell(knitsim):
    init(knitsim, draw(YOKE, (1, 1)))
    assert size(knitsim, "chart.crop=[2, 3, 10, 5]") == (10, 5)


def test_a_crop_stays_with_its_image_through_a_calibration(knitsim, tmp_path):
    init(knitsim, draw(0 * MOTIF + (WALE == 0), (20, 20), line=1, margin=(30, 30, 5, 5)))
    draw(WALE[:4, :4] % 2, (20, 20), line=1).save(tmp_path / "small.png")
    (tmp_path / "swatches.csv").write_text("chart,wales_per_10cm\nsmall.png,19\n")
    knitsim("calibrate", "case.yaml", "swatches.csv", "-o", "fit", "--fit", "stitch_length")
    report = knitsim.json("check", "fit/calibrated.yaml")
    assert (report["wales"], report["courses"]) == (4, 4)
