"""`knitsim size`, judged by what `measure` and widths.csv say of the folder that it leaves."""

import re

import numpy as np
import pytest
import yaml
from PIL import Image

from support import ROOT
from support.files import read_summary, read_widths, write_case

QUICK = {"solver": {"tolerance_scale": 10}}
TAPER = "height_mm,width_mm\n0,70.5\n16,70.5\n48,42.5\n"


def size(knitsim, case, *flags, out="out", **options):
    found = knitsim.json("size", case, "-o", out, *flags, **options)
    return found, read_summary(knitsim.folder / out)


def grid(folder):
    """The written chart's colours, cast-on first."""
    pixels = np.array(Image.open(folder / "chart.png").convert("RGB"))[::-1]
    return [["".join(f"{channel:02x}" for channel in pixel) for pixel in row] for row in pixels]


def test_counts_land_within_a_stitch_and_the_case_gives_that_fabric_again(knitsim):
    case = write_case(knitsim.folder, ["k"], **QUICK)
    found, run = size(knitsim, case, "--width", "6 cm", "--length", "45mm")
    assert abs(run["body_width_mm"] - 60) <= run["body_width_mm"] / run["wales"]
    assert abs(run["length_mm"] - 45) <= run["length_mm"] / run["courses"]
    assert found["zones"] == [{"name": "k", "length_mm": 20}]
    assert found["width_error_mm"] == pytest.approx(run["body_width_mm"] - 60)
    assert (found["width_mm"], found["body_width_mm"]) == (run["width_mm"], run["body_width_mm"])
    again = knitsim.relax("out/case.yaml", "again", ranks=2)
    assert read_summary(again)["state_hash"] == run["state_hash"]
    assert "--overwrite" in knitsim("size", case, "-o", "out", "--width", "5cm", expect=2).stderr


def test_repeats_stay_whole(knitsim):
    case = write_case(knitsim.folder, ["kkpp" * 2] * 2 + ["kppk" * 2], **QUICK)
    _, run = size(knitsim, case, "--width", "60mm", "--length", "35mm")
    assert (run["wales"] % 4, run["courses"] % 3) == (0, 0)
    assert abs(run["body_width_mm"] - 60) <= 4 * run["body_width_mm"] / run["wales"]
    assert abs(run["length_mm"] - 35) <= 3 * run["length_mm"] / run["courses"]


def test_a_rib_has_the_width_in_its_body(knitsim):
    case = write_case(knitsim.folder, ["kkpp"], chart={"size": [4, 30]}, **QUICK)
    _, run = size(knitsim, case, "--width", "100mm")
    assert abs(run["body_width_mm"] - 100) <= 2 * run["body_width_mm"] / run["wales"]
    assert run["width_mm"] > 115


def test_a_tube_has_the_girth_in_its_body(knitsim):
    case = write_case(knitsim.folder, ["kp"], chart={"size": [4, 12], "tube": True}, **QUICK)
    _, run = size(knitsim, case, "--width", "80mm")
    assert abs(run["body_width_mm"] - 80) <= 2 * run["body_width_mm"] / run["wales"]


def test_a_wider_piece_needs_stitches_longer_in_proportion(knitsim):
    case = write_case(knitsim.folder, ["k" * 12] * 12, **QUICK)
    width = 1.046 * read_summary(knitsim.relax(case, "before"))["body_width_mm"]
    found, _ = size(knitsim, case, "--width", f"{width}mm", "--vary", "lengths")
    assert found["zones"][0]["length_mm"] == pytest.approx(1.046 * 20, rel=0.01)


# A compressible yarn's stitches keep their proportions, so only counts can change a piece's.
@pytest.mark.parametrize(("fill", "width", "length"), [(0, 62, 47), (0.07, 130, 100)])
def test_free_stitch_lengths_land_within_one_percent_on_any_rank_count(
    knitsim, fill, width, length
):
    case = write_case(knitsim.folder, ["k"], yarn={"diameter": "1.2 mm", "fill": fill}, **QUICK)
    flags = ("--width", f"{width}mm", "--length", f"{length}mm", "--vary", "both")
    found, run = size(knitsim, case, *flags)
    assert (run["body_width_mm"], run["length_mm"]) == pytest.approx((width, length), rel=0.01)
    written = yaml.safe_load((knitsim.folder / "out/case.yaml").read_text())
    assert written["stitches"]["#8b5a2b"]["length"] == f"{found['zones'][0]['length_mm']:g} mm"
    assert size(knitsim, case, *flags, out="shared", ranks=3)[0] == found


def test_a_picture_is_scaled_and_its_welt_stays_a_rib(knitsim):
    case = write_case(knitsim.folder, ["a" * 26] * 20 + ["kp" * 13] * 10, **QUICK)
    _, run = size(knitsim, case, "--width", "50mm", "--length", "50mm")
    rows = grid(knitsim.folder / "out")
    welt = [row for row in rows if row == ["8b5a2b", "303030"]]
    assert welt == rows[: len(welt)]
    assert abs(len(welt) - run["courses"] / 3) <= 1
    assert run["wales"] % 2 == 0


def test_a_table_shapes_the_chart_however_it_was_saved(knitsim):
    case = write_case(knitsim.folder, ["k"], **QUICK)
    (knitsim.folder / "plain.csv").write_text(TAPER)
    found, run = size(knitsim, case, "--widths", "plain.csv")
    widths = read_widths(knitsim.folder / "out")
    wanted = np.interp(widths["height_mm"], [0, 16, 48], [70.5, 70.5, 42.5])
    assert np.abs(widths["width_mm"] - wanted).max() <= run["width_mm"] / run["wales"]
    assert "ffffff" in grid(knitsim.folder / "out")[-1]
    assert run["links_broken"] == 0

    saved = "\ufeffSleeve, left\r\n\r\nWidth (cm);Height (cm)\r\n4,25;4,8\r\n7,05;1,6\r\n7,05;0\r\n"
    (knitsim.folder / "saved.csv").write_bytes(saved.encode())
    assert size(knitsim, case, "--widths", "saved.csv", out="saved")[0] == found


def test_a_table_sets_the_stitch_length_of_each_zone(knitsim):
    name = '<b>=1+1&"é"'
    rows = ["a" * 8] * 14 + ["k" * 8] * 14
    zones = {"a": {"length": "20 mm", "name": name}}
    case = write_case(knitsim.folder, rows, zones=zones, **QUICK)
    (knitsim.folder / "flare.csv").write_text("height_mm,width_mm\n20,41\n100,47\n")
    found, run = size(knitsim, case, "--widths", "flare.csv", "--vary", "lengths")
    widths = read_widths(knitsim.folder / "out")
    measured = np.interp([20, 100], widths["height_mm"], widths["width_mm"])
    assert measured == pytest.approx([41, 47], rel=0.01)
    lengths = {zone["name"]: zone["length_mm"] for zone in found["zones"]}
    assert lengths[name] > 1.05 * lengths["k"]
    assert (run["wales"], run["courses"]) == (8, 28)


def test_an_impossible_size_gets_a_range_that_can_be_reached(knitsim):
    case = write_case(knitsim.folder, ["k" * 8] * 8, **QUICK)
    flags = ("--vary", "lengths", "--width")
    refusal = knitsim("size", case, "-o", "out", *flags, "400mm", expect=2, ranks=2).stderr
    assert not (knitsim.folder / "out").exists()
    ((least, most),) = re.findall(r"range is about ([\d.]+) to ([\d.]+) mm in width", refusal)
    middle = (float(least) + float(most)) / 2
    assert size(knitsim, case, *flags, f"{middle}mm")[1]["body_width_mm"] == pytest.approx(
        middle, 0.01
    )


def test_a_size_of_too_many_stitches_is_outside_the_range_that_it_is_given(knitsim):
    flags = ("--width", "400m", "--length", "500m")
    refusal = knitsim("size", write_case(knitsim.folder), "-o", "out", *flags, expect=2).stderr
    assert "nearest" not in refusal
    ((width, most),) = re.findall(r"at a width of ([\d.]+) mm, [\d.]+ to (\d+) mm", refusal)
    assert float(width) == pytest.approx(400_000)
    assert float(width) * float(most) / (20 / 4.1 * 20 / 5.3) == pytest.approx(2e9, rel=0.01)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "--width, --length or --widths"),
        (("--width", "400"), "needs a unit"),
        (("--width", "1mm"), "reachable range"),
        (("--width", "1km", "--length", "1km", "--vary", "both"), "reachable range"),
        (("--width", "4cm", "--vary", "yarn"), "counts, lengths or both"),
        (("--width", "4cm", "--widths", "table.csv"), "Give one"),
        (("--length", "4cm", "--widths", "table.csv"), "goes up to 48 mm"),
        (("--width", "4cm", "--size", "M"), "choose from a table"),
        (("--widths", "absent.csv"), "absent.csv: cannot read"),
    ],
)
def test_refusals_name_the_cause(knitsim, flags, message):
    (knitsim.folder / "table.csv").write_text(TAPER)
    case = write_case(knitsim.folder)
    assert message in knitsim("size", case, "-o", "out", *flags, expect=2).stderr


@pytest.mark.long
@pytest.mark.parametrize("vary", ["counts", "both"])
@pytest.mark.parametrize("case", ["swatch.yaml", "structures/rib-2x2.yaml"])
def test_a_panel_of_400_by_500(knitsim, case, vary):
    flags = ("--width", "400mm", "--length", "500mm", "--vary", vary)
    _, run = size(knitsim, ROOT / "inputs" / case, *flags, timeout=3000)
    repeat = 4 if "rib" in case else 1
    allowed = (repeat * 400 / run["wales"], 500 / run["courses"]) if vary == "counts" else (4, 5)
    assert abs(run["body_width_mm"] - 400) <= allowed[0]
    assert abs(run["length_mm"] - 500) <= allowed[1]
