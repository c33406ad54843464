"""What is stored and measured of a program's fabric."""

import csv

import h5py
import pytest

from knitsim_post import Run
from support.files import read_summary, read_widths, write_case
from support.knitted import flat_tube, stripes, write_program_case

QUICK = {"solver": {"tolerance_scale": 3}}


def knit(knitsim, name, lines):
    return knitsim.relax(write_program_case(knitsim.folder, lines, name=name, **QUICK), name)


def test_a_chart_has_no_loop_numbers_and_one_surface(knitsim):
    with h5py.File(knitsim.relax(write_case(knitsim.folder, **QUICK)) / "result.h5") as file:
        assert set(file["stitches/loop"]) == {-1} and set(file["stitches/surface"]) == {0}


def test_a_flat_tube_is_two_surfaces_and_measures_as_one_side(knitsim):
    tube = knit(knitsim, "tube", flat_tube(12, 12))
    listed = list(csv.DictReader(knitsim("loops", "tube.yaml").stdout.splitlines()))
    with h5py.File(tube / "result.h5") as file:
        pairs = zip(file["stitches/loop"], file["stitches/surface"], strict=True)
        surfaces = {loop: surface for loop, surface in pairs if loop >= 0}
    assert surfaces == {int(row["loop"]): "fb".index(row["bed"]) for row in listed}

    summary, sheet = read_summary(tube), read_summary(knit(knitsim, "sheet", stripes(12, (1, 12))))
    assert summary["stitches"] == 2 * sheet["stitches"] == 2 * 12 * 12
    for key in ("body_width_mm", "length_mm", "grams_per_m2"):
        assert summary[key] == pytest.approx(sheet[key], rel=0.08), key
    assert max(read_widths(tube)["width_mm"]) == pytest.approx(summary["width_mm"])
    assert len(Run(tube).outlines) == 1


def test_floats_add_yarn_and_no_stitches(knitsim):
    lines = stripes(9, (1, 10))
    missed = lines.index("knit - f4 1", 30)
    folder = knit(knitsim, "out", lines[:missed] + lines[missed + 1 :])
    run = Run(folder)
    assert list(run.read("stitches/loop")).count(-1) == 1
    assert run.summary["stitches"] == sum(zone.stitches for zone in run.zones) == 9 * 10 - 1
    assert sum(zone.mass_g for zone in run.zones) == pytest.approx(run.summary["grams"])
    assert all(zone.wales_per_10cm for zone in run.zones)
    assert (run.chart_file, run.program_file) == (None, folder / "program.k")
