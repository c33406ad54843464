"""knitsim-post replaces no input, no file of a run, and no other that it was not told to."""

import os
import shutil

import pytest
from PIL import Image

from support.post import post
from support.runs import contents


@pytest.fixture
def refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tape.csv").write_text("course,width_mm\n3,40\n15,50\n")

    def refusal(*words):
        before = contents(tmp_path)
        done = post(*words, expect=2)
        assert contents(tmp_path) == before and not done.stdout
        return done.stderr

    return refusal


@pytest.mark.parametrize("name", ["chart.png", "preview.png", "frames/000000.h5"])
def test_the_files_of_any_run(refused, panel, tmp_path, name):
    shutil.copytree(panel, "another")
    (tmp_path / "symbolic.png").symlink_to(panel / name)
    os.link(panel / name, "hard.png")
    for output in panel / name, f"another/{name}", "symbolic.png", "hard.png":
        for command in ("report",), ("compare", "--widths", "tape.csv"), ("sweep",):
            assert f"{name} of the run" in refused(*command, panel, "-o", output)


def test_an_input_under_the_default_name(refused, panel):
    Image.new("RGB", (40, 40)).save(panel / "compare.png")
    assert "is an input" in refused("compare", panel, "--photo", "panel/compare.png")
    assert "did not write it" in refused("compare", panel, "--widths", "tape.csv")


def test_the_second_file_of_a_sweep(refused, panel):
    assert "widths.csv of the run" in refused("sweep", panel, "-o", panel / "widths.png")
    assert "tape.csv would be replaced" in refused("sweep", panel, "-o", "tape.png")


def test_a_default_name_replaces_only_its_own_kind(refused, panel):
    (panel / "report.html").write_text("<p>mine</p>")
    assert "did not write it" in refused("report", panel)
    post("report", panel, "-o", panel / "report.html")
    post("report", panel)
    for command in [("sweep",), ("compare", "--widths", "tape.csv")] * 2:
        post(*command, panel)
