"""The validation command, and the calibrated case. The measured data is not needed."""

import json
import sys

import numpy as np
import pytest
from PIL import Image

from support import ROOT
from support.files import read_summary
from support.program import run
from validation import error_bar, knitdb
from validation.bench import Bench
from validation.run import ITEMS, with_tables

COMMAND = [sys.executable, ROOT / "tests/validation/run.py"]


def test_jersey_meets_munden_and_the_figures_are_kept(tmp_path):
    first = run(*COMMAND, tmp_path, "--out", tmp_path, "--only", "munden").stdout
    assert "target of 3%: met" in first
    assert (tmp_path / "munden.json").exists()
    assert run(*COMMAND, tmp_path, "--out", tmp_path, "--only").stdout == first


def test_missing_data_is_named_before_anything_runs(tmp_path):
    assert "finished.csv" in run(*COMMAND, tmp_path, "--out", tmp_path, expect=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_error_bar_is_counted_on_saved_figures(tmp_path):
    """The patterns that set the scatter are exact, so the others must not raise it."""
    command = [*COMMAND, tmp_path, "--out", tmp_path / "out", "--only", "error-bar"]
    (tmp_path / "mill").mkdir()
    (tmp_path / "mill/finished.csv").write_text(
        "structure,count_ne,stitch_length_mm,wales_per_10cm,grams_per_m2\njersey,28,2.61,144,158\n"
    )
    assert "needs the figures of densities" in run(*command, expect=2).stderr

    exact = {"width": 100, "length": 80}
    swatches = [
        {"name": name, "fitted": name == "e", "simulated": exact, "measured": exact | measured}
        for name, measured in zip("abcde", [{}, {"width": 140}, {}, {}, {"length": 9}], strict=True)
    ]
    saved = {"knitdb": swatches, "knitdb-programs": swatches}
    saved["densities"] = [{"simulated": 15, "measured": 14}, {"simulated": 28, "measured": 14}]
    (tmp_path / "out/work").mkdir(parents=True)
    for item, rows in saved.items():
        (tmp_path / f"out/{item}.json").write_text(json.dumps({"swatches": rows}))
    result = error_bar.measure(Bench(tmp_path, tmp_path / "out/work"))
    assert result["derived"] == {"scatter": 0, "uncalibrated": 1}
    assert result["default_mill"][0]["off"] > 0.05 > result["mill"][0]["off"]
    tables = error_bar.tables(result)
    assert "covers 14 of 16 (88%)" in tables
    assert "covers 6 of 8 (75%)" in tables
    assert not result["met"]
    assert "| 2 of 4 (50%) | 4 of 4 (100%) | 6 of 8 (75%) |" in tables
    assert "| 1 of 2 (50%) |  | 1 of 2 (50%) |" in tables


def test_the_page_has_a_place_for_every_item():
    page = (ROOT / "docs/validation.md").read_text(encoding="utf-8")
    for name in ITEMS:
        assert page.count("## ") == with_tables(page, name, "new").count("## ")
        assert f"<!-- {name} -->\n\nnew\n" in with_tables(page, name, "new")


@pytest.mark.parametrize(
    ("seed", "wales", "courses"),
    [(0, 14, 14), *(pytest.param(seed, 84, 88, marks=pytest.mark.long) for seed in (1, 2, 3))],
)
def test_the_calibrated_yarn_knits_a_random_picture(knitsim, tmp_path, seed, wales, courses):
    grain = seed + 1
    coarse = np.random.default_rng(seed).random((courses, wales)) < 0.5
    pixels = coarse.repeat(grain, axis=0).repeat(grain, axis=1)[:courses, :wales]
    Image.fromarray(pixels).save(tmp_path / "random.png")
    folder = knitsim.relax(knitdb.CASE, "out", "--set", "chart.image=random.png", timeout=900)
    assert read_summary(folder)["links_broken"] == 0
