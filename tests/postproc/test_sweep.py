"""`knitsim-post sweep`, over real runs."""

import csv
import json
from xml.etree import ElementTree

import pytest

from knitsim_post.sweep import Sweep
from support.files import read_summary, write_case
from support.post import HOSTILE_NAME, post

LENGTHS = {"run-2": "19 mm", "run-9": "21 mm", "run-10": "23 mm"}
LENGTH_KEY = f"stitches.{HOSTILE_NAME}.length"


@pytest.fixture(scope="module")
def array(module_knitsim):
    """What a job array leaves: finished runs, one that died, and logs."""
    folder = module_knitsim.folder
    for name, length in LENGTHS.items():
        case = write_case(folder, zones={"k": {"name": HOSTILE_NAME, "length": length}})
        module_knitsim.relax(case, f"array/{name}")
    (folder / "array/run-11").mkdir()
    (folder / "array/run-11/case.yaml").touch()
    (folder / "array/slurm-1.out").touch()
    return folder / "array"


def read_table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_table_has_the_varied_key_and_each_result(array, tmp_path):
    printed = post("sweep", *array.iterdir(), "-o", tmp_path / "lengths.svg")
    *finished, dead = read_table(tmp_path / "lengths.csv")
    assert list(dead)[:3] == ["run", LENGTH_KEY, "status"]
    assert [row[LENGTH_KEY] for row in finished] == list(LENGTHS.values())
    assert [float(row["width_mm"]) for row in finished] == pytest.approx(
        [read_summary(array / name)["width_mm"] for name in LENGTHS], rel=1e-5
    )
    assert dead["status"] == "no result" and "run-11" in printed.stderr
    assert LENGTH_KEY in printed.stdout
    assert f"{LENGTH_KEY} (mm)" in ElementTree.parse(tmp_path / "lengths.svg").getroot().itertext()


def test_parent_folder_stands_for_its_runs(array, tmp_path):
    rows = json.loads(post("sweep", array, "-o", tmp_path, "--json").stdout)
    assert [row["run"] for row in rows] == [str(array / name) for name in [*LENGTHS, "run-11"]]
    assert (tmp_path / "sweep.png").is_file()


def test_folder_named_like_a_formula_stays_text(array, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+$x^$").symlink_to(array / "run-2")
    post("sweep", "=1+$x^$")
    assert read_table(tmp_path / "sweep.csv")[0]["run"] == "'=1+$x^$"


def test_unknown_axis_lists_the_keys_that_vary(array, tmp_path):
    assert LENGTH_KEY in post("sweep", array, "--by", "colour", "-o", tmp_path, expect=2).stderr


def test_no_finished_run_is_an_error(array, tmp_path):
    assert "none of these" in post("sweep", array / "run-11", "-o", tmp_path, expect=2).stderr


def test_curves_are_named_by_the_keys_that_were_set_and_not_those_derived(tmp_path):
    rows = [
        {"length": length, "diameter": d, "count": f"{d}00", "status": "converged", "width_mm": 50}
        for length in ("19 mm", "21 mm")
        for d in ("1", "2")
    ]
    Sweep(rows, ["diameter", "count", "length"], by="length").draw(tmp_path / "plot.svg")
    texts = ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
    assert [text for text in texts if " = " in text] == ["diameter = 1", "diameter = 2"]
