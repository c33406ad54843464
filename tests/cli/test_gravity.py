"""Fabric curls and hangs as fabric does. `-s` shows the figures."""

import numpy as np
import pytest

from support.files import read_columns, read_summary, write_case
from support.geometry import centres, curl

STITCH_LENGTH, TEX, GRAVITY = 22.42, 500, 9.80665


def worsted(knitsim, rows, size, support):
    zones = {letter: {"length": f"{STITCH_LENGTH} mm"} for letter in "kp"}
    yarn = {"count": f"{TEX} tex", "preset": "wool", "diameter": "1.257 mm"}
    sections = {"chart": {"size": size}, "yarn": yarn, "support": support}
    return write_case(knitsim.folder, rows, zones=zones, name=support, **sections)


def test_on_a_table_a_tall_strip_curls_to_the_back_and_a_wide_one_to_the_face(knitsim):
    def strip(name, size):
        case = write_case(knitsim.folder, ["k"], chart={"size": size}, support="table")
        folder = knitsim.relax(case, name)
        assert read_summary(folder)["links_broken"] == 0
        return curl(folder)

    assert max(strip("tall", [6, 20])[0]) < -20
    assert min(strip("wide", [14, 8])[1]) > 20


def test_a_worsted_swatch_rolls_all_four_edges_and_not_its_middle(knitsim):
    folder = knitsim.relax(worsted(knitsim, ["k"], [24, 32], "table"))
    sides, ends = curl(folder)
    assert max(sides) < -45
    assert min(ends) > 45
    assert np.ptp(centres(folder)[12:20, 8:16, 2]) < STITCH_LENGTH / 4


@pytest.mark.parametrize("rows", [["k", "p"], ["kp"]], ids=["garter", "rib"])
def test_a_balanced_structure_lies_flat_on_a_table(knitsim, rows):
    folder = knitsim.relax(worsted(knitsim, rows, [24, 32], "table"))
    assert read_summary(folder)["links_broken"] == 0
    assert np.ptp(centres(folder)[2:-2, 2:-2, 2]) < STITCH_LENGTH / 4


@pytest.mark.parametrize("rows", [["k", "p"], ["kp"]], ids=["garter", "rib"])
def test_a_hanging_panel_stretches_as_a_frictionless_tensile_test_says(knitsim, rows):
    free, hanging = (worsted(knitsim, rows, [24, 90], support) for support in ("free", "hanging"))
    rest, hung = (read_summary(knitsim.relax(case, case.stem)) for case in (free, hanging))
    weight = 1e-9 * TEX * rest["yarn_length_mm"] * GRAVITY
    load = f"{weight / rest['body_width_mm']} N/mm"
    test = ("--direction", "wale", "--max-load", load, "--set", "yarn.friction=0")
    knitsim("tensile", free, *test, "-o", "curve.csv")
    # Each course bears those below it, so the panel takes the mean strain up to the whole load.
    strain = read_columns(knitsim.folder / "curve.csv")["strain"]
    expected = np.trapezoid(strain) / (len(strain) - 1)
    stretch = hung["length_mm"] / rest["length_mm"] - 1
    print(f"it hangs {stretch:.1%} longer, for {expected:.1%} by the tensile test")
    assert stretch == pytest.approx(expected, rel=0.3)
